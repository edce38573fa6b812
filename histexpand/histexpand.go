// Package histexpand says whether an interactive bash would apply history expansion to a
// wrapper line, and where. It does no I/O.
//
// Before 4.1 the expander does not know $'…'. It ends the quote at the first \' in the command,
// and reads what follows as unquoted text.
package histexpand

import (
	"strings"
	"unicode/utf8"

	"dshell/wrapper"
)

// A Shell is the part of a shell's state that decides.
type Shell struct {
	Version Version
	Enabled bool // history expansion is on
	Extglob bool
}

// A Designator is a ! that bash would act on.
type Designator struct {
	Text   string `json:"text"`   // the ! and a little of what follows it
	Line   int    `json:"line"`   // in the command, from 1
	Column int    `json:"column"` // in characters, from 1
}

// A Fate is what bash would do with the line.
type Fate string

// The fates of a line.
const (
	Intact    Fate = "intact"
	Dropped   Fate = "dropped"
	Rewritten Fate = "rewritten"
	// Lost is one of the two above. Which, depends on the history list.
	Lost Fate = "dropped or rewritten"
)

// A Verdict is the answer for one line.
type Verdict struct {
	Fate        Fate
	Count       int          // how many designators there are
	Designators []Designator // the first of them
}

// Judge returns the verdict on call, naming at most limit designators.
func Judge(call wrapper.Call, shell Shell, limit int) Verdict {
	verdict := Verdict{Fate: Intact}
	if !shell.Enabled || !shell.Version.Before(4, 1) || !strings.Contains(call.Command, "!") {
		return verdict
	}
	head, body, tail := call.Parts()
	scan := newScanner(head+body+tail, shell.Extglob)
	place := position{body: body, line: 1, column: 1}
	for at := range scan.designators() {
		verdict.Count++
		offset := at - len(head)
		if len(verdict.Designators) < limit && offset >= 0 && offset < len(body) {
			place.advanceTo(offset)
			verdict.Designators = append(verdict.Designators, Designator{excerpt(body[offset:]), place.line, place.column})
		}
	}
	if verdict.Count > 0 {
		verdict.Fate = scan.fate()
	}
	if verdict.Fate == Intact {
		return Verdict{Fate: Intact}
	}
	return verdict
}

const maxExcerpt = 12

// excerpt returns the ! and the word after it, cut short because it may be part of a secret.
func excerpt(body string) string {
	word := body[:min(len(body), maxExcerpt)]
	if i := strings.IndexFunc(word, func(r rune) bool { return r <= ' ' || r == 0x7f || r == '\\' }); i >= 0 {
		word = word[:i]
	}
	return strings.ToValidUTF8(word, "")
}

// A position follows the quoted command, counting lines and columns of the unquoted one.
type position struct {
	body                 string
	offset, line, column int
}

func (p *position) advanceTo(offset int) {
	for p.offset < offset {
		rest := p.body[p.offset:]
		_, size := utf8.DecodeRuneInString(rest)
		if rest[0] == '\\' {
			size = 2
		}
		p.offset += size
		p.column++
		if strings.HasPrefix(rest, `\n`) {
			p.line, p.column = p.line+1, 1
		}
	}
}
