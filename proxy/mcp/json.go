package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A command must run exactly as the client's user approved it. Go's JSON decoders are too forgiving for that: they
// match names in any case, let a repeated name win, and turn broken text into U+FFFD. These functions do not.

var (
	errNotObject  = errors.New("is not a JSON object")
	errNotString  = errors.New("is not a string")
	errNotUnicode = errors.New(`is not valid UTF-8; write other bytes as $'\xff'`)
)

// members returns an object's members by their exact names. With an error, it returns those that came before the fault.
func members(object []byte) (map[string]json.RawMessage, error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	first, _ := decoder.Token()
	if first != json.Delim('{') {
		return nil, errNotObject
	}
	found := map[string]json.RawMessage{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return found, err
		}
		name, _ := token.(string)
		if found[name] != nil {
			return found, fmt.Errorf("has %.64q twice", name)
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return found, err
		}
		found[name] = value
	}
	return found, nil
}

// cutString decodes the JSON string at the start of data, and returns what follows it.
func cutString(data []byte) (text string, rest []byte, err error) {
	rest, quoted := bytes.CutPrefix(data, []byte(`"`))
	if !quoted {
		return "", nil, errNotString
	}
	var out strings.Builder
	out.Grow(len(rest))
	for {
		plain := 0
		for plain < len(rest) && rest[plain] >= ' ' && rest[plain] != '"' && rest[plain] != '\\' {
			plain++
		}
		out.Write(rest[:plain])
		rest = rest[plain:]
		if len(rest) == 0 || rest[0] != '\\' {
			break
		}
		r, size, err := unescape(rest)
		if err != nil {
			return "", nil, err
		}
		out.WriteRune(r)
		rest = rest[size:]
	}
	switch {
	case len(rest) == 0 || rest[0] != '"':
		return "", nil, errNotString
	case !utf8.ValidString(out.String()):
		return "", nil, errNotUnicode
	}
	return out.String(), rest[1:], nil
}

// unescape decodes the escape at the start of data. A surrogate pair counts as one escape.
func unescape(data []byte) (r rune, size int, err error) {
	const letters, meanings = `nt"\/rbf`, "\n\t\"\\/\r\b\f"
	if len(data) > 1 {
		i := strings.IndexByte(letters, data[1])
		if i >= 0 {
			return rune(meanings[i]), 2, nil
		}
	}
	first, ok := codeUnit(data)
	if !ok {
		return 0, 0, errNotString
	}
	if !utf16.IsSurrogate(first) {
		return first, codeUnitSize, nil
	}
	second, _ := codeUnit(data[codeUnitSize:])
	r = utf16.DecodeRune(first, second)
	if r == utf8.RuneError {
		return 0, 0, errNotUnicode
	}
	return r, 2 * codeUnitSize, nil
}

const codeUnitSize = len(`\u0000`)

func codeUnit(data []byte) (unit rune, ok bool) {
	if len(data) < codeUnitSize || !bytes.HasPrefix(data, []byte(`\u`)) {
		return 0, false
	}
	number, err := strconv.ParseUint(string(data[2:codeUnitSize]), 16, 16)
	return rune(number), err == nil
}
