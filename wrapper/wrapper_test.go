package wrapper

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for body, want := range map[string]string{
		`a\\b\'c\r\n`: "a\\b'c\r\n", `\a\b\e\E\f\t\v\"\?`: "\a\b\x1b\x1b\f\t\v\"?", `\1018\7\777`: "A8\a\xff", `\x4g\x41B\xz`: "\x04gAB\\xz",
		`\x{41}}\x{141`: "A}A", `\u00e9f\U0001F600\uz`: "éf😀\\uz", `\cA\c?\c\\`: "\x01\x7f\x1c", `\z\c`: `\z\c`, `\xAa\18`: "\xaa\x018", `a\0b`: "a\x00b", "\xff\t": "\xff\t",
	} {
		if got, err := Decode([]byte(body)); got != want || err != nil {
			t.Errorf("$'%s': got %q, %v; want %q", body, got, err, want)
		}
	}
	for _, body := range []string{`a'b`, `a\`, `\\'`, `\c'`} {
		if _, err := Decode([]byte(body)); !errors.Is(err, ErrQuoting) {
			t.Errorf("$'%s': got %v", body, err)
		}
	}
}

const short = `printf '%s\n' $'S'; eval -- $'echo \'a\''; st=$?; printf '%s%s\n' $'E:' "$st"`

func TestParse(t *testing.T) {
	if got, err := Parse([]byte(short)); got != (Call{"S", "E:", "st", "echo 'a'"}) || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
	for old, changed := range map[string]string{
		"printf '%s\\n' $'S": " printf '%s\\n' $'S", "eval --": "echo --", `"$st"`: `"$other"`, `$st"`: `$st"; rm x`, "st=$?": "1t=$?",
		`\'a`: `'; rm x; : $'a`, "$'E:'": "$'E'':'", "'; st=": "'; a; st=",
	} {
		if got, err := Parse([]byte(strings.Replace(short, old, changed, 1))); !errors.Is(err, ErrNotWrapper) {
			t.Errorf("with %s: got %+v", changed, got)
		}
	}
}

func TestStatusVariable(t *testing.T) {
	for name, valid := range map[string]bool{"_": true, "az09AZ": true, "": false, "0a": false, "a-b": false, "a:": false, "a{": false, "a`": false} {
		if _, err := Parse([]byte(Call{Variable: name}.Line())); (err == nil) != valid {
			t.Errorf("%q: got %v", name, err)
		}
	}
	for _, tail := range []string{`'; st=$?; printf '%s%s\n' $'E`, ` st=$?; printf '%s%s\n' $'E' "$st"`, `'; st`} {
		if _, err := Parse([]byte(`printf '%s\n' $'S'; eval -- $'` + tail)); err == nil {
			t.Errorf("%s is accepted", tail)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("echo 'a'\r\n\\", "n")
	f.Add(short, "'; st=$?; printf '%s%s\\n' $'")
	f.Fuzz(func(t *testing.T, command, nonce string) {
		want := New(command, nonce)
		if got, err := Parse([]byte(want.Line())); len(nonce) < 400 && (got != want || err != nil) {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(short))
	f.Add([]byte(strings.Replace(short, "echo", `\x{41}\u12\c\\\777`, 1)))
	f.Fuzz(func(t *testing.T, line []byte) {
		call, err := Parse(line)
		if err != nil || len(line) > maxEdge/2 {
			return
		}
		if again, err := Parse([]byte(call.Line())); again != call || err != nil {
			t.Errorf("%+v came back as %+v, %v", call, again, err)
		}
	})
}

// split returns the calls in a stream and the other bytes, feeding it in pieces of the given sizes.
func split(stream []byte, size func() int) (calls []Call, keys, replies string) {
	var s Splitter
	for len(stream) > 0 {
		n := min(len(stream), size())
		s.Feed(stream[:n], func(piece Piece) {
			switch piece.Kind {
			case Wrapped:
				calls = append(calls, piece.Call)
			case Keys:
				keys += string(piece.Bytes)
			case Reply:
				replies += string(piece.Bytes)
			}
		})
		stream = stream[n:]
	}
	return calls, keys + string(s.Peek()), replies
}

func TestSplitter(t *testing.T) {
	large := New(strings.Repeat("\x03\t'é", 3000), "n")
	small, _ := Parse([]byte(short))
	const others = "ls\r\x1b[Aprintf '%s\\n' $'a'\rprintf '%s\\n' $'a'; eval -- $'b'\nprin\x03x " + short + "\rpr"
	stream := []byte("\x1b[3;1R\x1b]11;x\x1b\\" + large.Line() + "\r\n" + short + "\n\x1b[?1;2c" + short + "\r" + others)
	random := rand.New(rand.NewPCG(1, 1))
	for _, most := range []int{1, 2, 7, 100, 5000, 1 << 30} {
		calls, keys, replies := split(stream, func() int { return 1 + random.IntN(most) })
		if !reflect.DeepEqual(calls, []Call{large, small, small}) || keys != others || replies != "\x1b[3;1R\x1b]11;x\x1b\\\x1b[?1;2c" {
			t.Errorf("pieces of up to %d: %d calls, keys %q, replies %q", most, len(calls), keys, replies)
		}
	}
}

func FuzzSplitter(f *testing.F) {
	f.Add([]byte("a\r"+short+"\r\n\x1b[1;1R"+short+"\npr"), uint8(3))
	f.Fuzz(func(t *testing.T, stream []byte, size uint8) {
		calls, keys, replies := split(stream, func() int { return 1 + int(size) })
		wantCalls, wantKeys, wantReplies := split(stream, func() int { return len(stream) })
		if len(stream) < maxEdge && (!reflect.DeepEqual(calls, wantCalls) || keys != wantKeys || replies != wantReplies) {
			t.Errorf("in pieces: %v %q %q; whole: %v %q %q", calls, keys, replies, wantCalls, wantKeys, wantReplies)
		}
		if !bytes.Contains(stream, []byte(evalOpening)) && len(keys)+len(replies) != len(stream) {
			t.Errorf("bytes are lost: %q %q", keys, replies)
		}
	})
}

func TestPeekedBytesComeOnce(t *testing.T) {
	var s Splitter
	var pieces []Piece
	collect := func(piece Piece) { pieces = append(pieces, piece) }
	s.Feed([]byte("pri"), collect)
	if got := s.Peek(); string(got) != "pri" || s.Undecided() {
		t.Fatalf("got %q", got)
	}
	s.Feed([]byte("x\r"+short[:5]), collect)
	s.Peek()
	s.Feed([]byte(short[5:]+"\r"), collect)
	if len(pieces) != 2 || string(pieces[0].Bytes) != "x\r" || pieces[1].Peeked != 5 || string(pieces[1].Bytes) != short+"\r" {
		t.Errorf("got %+v", pieces)
	}
}

func TestInterruptedLine(t *testing.T) {
	for cut := 1; cut < len(short); cut++ {
		for rest, cancelled := range map[string]bool{short[cut:]: true, short: false} {
			var s Splitter
			var pieces []Piece
			collect := func(piece Piece) { pieces = append(pieces, piece) }
			s.Feed([]byte(short[:cut]), collect)
			s.Interrupt()
			s.Feed([]byte(rest+"\r"), collect)
			if len(pieces) != 1 || pieces[0].Call.Command != "echo 'a'" || pieces[0].Cancelled != cancelled {
				t.Errorf("%q, then %q: got %+v", short[:cut], rest, pieces)
			}
		}
	}
}

func TestCommandsThatCannotRun(t *testing.T) {
	for command, want := range map[string]error{
		"a\x00b": ErrNUL, "\x00": ErrNUL, strings.Repeat("\n", MaxCommand): nil, strings.Repeat("x", MaxCommand+1): ErrTooLong, strings.Repeat("'", 2*MaxCommand): ErrTooLong,
	} {
		var s Splitter
		var pieces []Piece
		call := New(command, "n")
		for line := []byte(call.Line() + "\r" + short + "\r"); len(line) > 0; line = line[min(len(line), 65536):] {
			s.Feed(line[:min(len(line), 65536)], func(piece Piece) { pieces = append(pieces, piece) })
		}
		if len(pieces) != 2 || !errors.Is(pieces[0].Err, want) || pieces[0].Call.End != call.End || pieces[1].Err != nil {
			t.Errorf("%.9q: %d pieces, %v", command, len(pieces), pieces[0].Err)
		}
	}
}

var source = strings.Repeat("\tif (a < 'b') { print(\"c\\n\") } // some words\n", 20_000)

func BenchmarkQuote(b *testing.B) {
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		Quote(source)
	}
}

func BenchmarkSplitAndDecode(b *testing.B) {
	line := []byte(New(source, "n").Line() + "\r")
	b.SetBytes(int64(len(source)))
	for b.Loop() {
		split(line, func() int { return 4096 })
	}
}
