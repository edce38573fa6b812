package wrapper

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"
)

// ErrQuoting reports text that is not the inside of one $'…' string.
var ErrQuoting = errors.New("not a single $'…' string")

var harnessEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\r", `\r`, "\n", `\n`)

// Quote returns text as the harness quotes it: only backslash, ', CR and LF are escaped.
func Quote(text string) string {
	return "$'" + harnessEscapes.Replace(text) + "'"
}

var namedEscapes = [256]byte{
	'a': '\a', 'b': '\b', 'e': 0x1b, 'E': 0x1b, 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t', 'v': '\v',
	'\\': '\\', '\'': '\'', '"': '"', '?': '?',
}

// Decode returns the bytes that bash makes of the inside of a $'…' string.
// A NUL is kept, where bash would cut the string short. \u and \U give UTF-8.
func Decode(body []byte) (string, error) {
	var out strings.Builder
	out.Grow(len(body))
	for {
		literal, rest, escaped := bytes.Cut(body, []byte{'\\'})
		if bytes.IndexByte(literal, '\'') >= 0 || escaped && len(rest) == 0 {
			return "", ErrQuoting
		}
		out.Write(literal)
		if !escaped {
			return out.String(), nil
		}
		body = rest[decodeEscape(&out, rest):]
	}
}

// decodeEscape decodes what follows a backslash, and returns how many bytes that took.
func decodeEscape(out *strings.Builder, s []byte) int {
	kind := s[0]
	switch {
	case namedEscapes[kind] != 0:
		out.WriteByte(namedEscapes[kind])
		return 1
	case kind >= '0' && kind <= '7':
		value, n := number(s, 8, 3)
		out.WriteByte(byte(value))
		return n
	case bytes.HasPrefix(s, []byte("x{")):
		value, n := number(s[2:], 16, len(s))
		out.WriteByte(byte(value))
		if bytes.HasPrefix(s[2+n:], []byte("}")) {
			n++
		}
		return 2 + n
	case kind == 'x':
		if value, n := number(s[1:], 16, 2); n > 0 {
			out.WriteByte(byte(value))
			return 1 + n
		}
	case kind == 'u' || kind == 'U':
		width := 4
		if kind == 'U' {
			width = 8
		}
		if value, n := number(s[1:], 16, width); n > 0 {
			out.WriteRune(rune(min(value, utf8.MaxRune+1)))
			return 1 + n
		}
	case bytes.HasPrefix(s, []byte(`c\\`)):
		out.WriteByte('\\' & 0x1f)
		return 3
	case bytes.HasPrefix(s, []byte("c?")):
		out.WriteByte(0x7f)
		return 2
	case kind == 'c' && len(s) > 1 && s[1] != '\'' && s[1] != '\\':
		out.WriteByte(s[1] & 0x1f)
		return 2
	}
	out.WriteByte('\\')
	out.WriteByte(kind)
	return 1
}

// number reads up to width digits, and returns their value and count.
func number(s []byte, base, width int) (value uint32, n int) {
	for ; n < min(width, len(s)); n++ {
		digit := strings.IndexByte("0123456789abcdefABCDEF", s[n])
		if digit >= 16 {
			digit -= 6
		}
		if digit < 0 || digit >= base {
			break
		}
		value = value*uint32(base) + uint32(digit)
	}
	return value, n
}
