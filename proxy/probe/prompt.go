package probe

import (
	"regexp"
	"strings"
)

// A promptKind says how much the cursor's line looks like a prompt.
type promptKind int

const (
	noPrompt   promptKind = iota
	weakPrompt            // such as "Name: ", which has the form of "Building: "
	clearPrompt
)

var (
	clearForms = regexp.MustCompile(`(?i)\?|> *$|[$#] +$|(^|[^0-9])% +$|\by(es)?/no?\b|pass(word|phrase).*: *$|\b(press|hit) +\W?(enter|return|any key)`)
	weakForms  = regexp.MustCompile(`: *$|[\])] +$`)
)

func promptIn(line string) promptKind {
	// A prompt ends its line, and the line may be megabytes long.
	const longest = 400
	line = line[max(len(line)-longest, 0):]
	switch {
	case strings.TrimSpace(line) == "":
		return noPrompt
	case clearForms.MatchString(line):
		return clearPrompt
	case weakForms.MatchString(line):
		return weakPrompt
	}
	return noPrompt
}
