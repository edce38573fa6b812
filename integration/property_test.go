package integration

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"dshell/histexpand"
	"dshell/internal/corpus"
	"dshell/internal/doctor"
	"dshell/wrapper"
)

// scale chooses between a test's quick size and its full one.
func scale(quick, full int) int {
	if *long {
		return full
	}
	return quick
}

func randomBytes(random *rand.Rand, n int) string {
	const special = "'\"\\!\t\n\r\x1b\x03\x04\x01\x7f$`#{}%"
	var text strings.Builder
	for text.Len() < n {
		switch random.IntN(4) {
		case 0:
			text.WriteByte(byte(1 + random.IntN(255)))
		case 1:
			text.WriteByte(special[random.IntN(len(special))])
		case 2:
			text.WriteString([]string{"é", "完", "😀", "printf '%s\\n' $'", "'; st=$?; "}[random.IntN(5)])
		default:
			text.WriteByte(byte('a' + random.IntN(26)))
		}
	}
	return text.String()
}

// Each command writes out a string of random bytes. The oracle is what the same bash writes
// when it gets the command as an argument, with no terminal in the way.
func TestAnyBytesInAnySplits(t *testing.T) {
	slow(t)
	eachSide(t, func(t *testing.T, l launch) {
		for seed, setup := range []string{"LC_ALL=C.UTF-8", "LC_ALL=C", `exec "$BASH" --norc -i`} {
			l.home = newHome(t)
			s := l.with("--arm").start(t)
			s.expect(setup, like(atNewPrompt+"$"))
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			for i := range scale(25, 600) {
				text := randomBytes(random, []int{8, 200, 5000}[random.IntN(3)])
				command := "printf %s '" + strings.ReplaceAll(text, "'", `'\''`) + "' > got"
				call := wrapper.New(command, fmt.Sprint(i))
				for line := call.Line() + "\r"; line != ""; {
					n := min(len(line), 1+random.IntN(1+len(line)))
					s.Type(line[:n])
					line = line[n:]
					time.Sleep(time.Duration(random.IntN(100)) * time.Microsecond)
				}
				result := s.Await(call)
				got, _ := os.ReadFile(l.home + "/got")
				oracle := exec.Command(l.bash.path, "-c", strings.TrimSuffix(command, "> got"))
				oracle.Env = []string{"LC_ALL=C"}
				want, err := oracle.Output()
				if must(t, err); result.String() != "" || string(got) != string(want) {
					t.Fatalf("%s, command %d: result %q\nwant %.300q\ngot  %.300q", setup, i, result, want, got)
				}
			}
		}
	})
}

func TestDecodeAsBashDoes(t *testing.T) {
	eachBash(t, func(t *testing.T, b realBash) {
		parts := strings.Fields(`\\ \' \" \? \a \b \e \E \f \n \r \t \v \2 \17 \101 \377 \8 \x \x4 \x41 \xfF \x{41} \z \cA \cz a 7 f é`)
		if !b.version.Before(4, 4) {
			parts = append(parts, `\u`, `\u00e9`, `\U0001F600`, `\c\\`)
		}
		random := rand.New(rand.NewPCG(3, 3))
		var bodies []string
		for len(bodies) < scale(1000, 20_000) {
			var body string
			for range 1 + random.IntN(4) {
				body += parts[random.IntN(len(parts))]
			}
			if text, _ := wrapper.Decode([]byte(body)); !strings.ContainsAny(text, "\x00\x01\x7f") {
				bodies = append(bodies, body)
			}
		}
		oracle := exec.Command(b.path)
		oracle.Env, oracle.Stdin = []string{"LC_ALL=C.UTF-8"}, strings.NewReader(`printf '%s\0' $'`+strings.Join(bodies, `' $'`)+`'`)
		output, err := oracle.Output()
		must(t, err)
		for i, want := range strings.Split(string(output), "\x00")[:len(bodies)] {
			if got, err := wrapper.Decode([]byte(bodies[i])); got != want || err != nil {
				t.Errorf("$'%s': got %q, %v; want %q", bodies[i], got, err, want)
			}
		}
	})
}

func TestHistoryRuleAgreesWithBash(t *testing.T) {
	slow(t)
	eachBash(t, func(t *testing.T, b realBash) {
		random := rand.New(rand.NewPCG(5, 5))
		for _, extglob := range []bool{false, true} {
			commands := make([]string, scale(3000, 100_000))
			for i := range commands {
				commands[i] = corpus.Random(random)
			}
			c, err := doctor.Calibrate(b.path, histexpand.Shell{Version: b.version, Enabled: true, Extglob: extglob}, commands)
			must(t, err)
			t.Logf("extglob %v: %d of %d agree; bash loses %d", extglob, c.Agreed, c.Commands, c.Lost)
			if c.Agreed != len(commands) {
				t.Errorf("%d misses: %q\n%d false refusals: %q", len(c.Misses), c.Misses[:min(9, len(c.Misses))],
					len(c.FalseRefusals), c.FalseRefusals[:min(9, len(c.FalseRefusals))])
			}
		}
	})
}
