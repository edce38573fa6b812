package printable

// Paint colours text if it is true.
type Paint bool

// Good is for what went well.
func (p Paint) Good(text string) string { return p.with("32", text) }

// Bad is for what went wrong.
func (p Paint) Bad(text string) string { return p.with("31", text) }

// Dim is for context.
func (p Paint) Dim(text string) string { return p.with("2", text) }

func (p Paint) with(code, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}
