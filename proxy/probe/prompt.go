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

// longestPrompt bounds how much of a line is examined. A prompt ends its line, which may be megabytes long.
const longestPrompt = 400

var (
	clearForms = anyOf(`\?`, `> *$`, `[$#] +$`, `\by(es)?/no?\b`, `pass(word|phrase).*: *$`, `\b(press|hit) +\W?(enter|return|any key)`)
	weakForms  = anyOf(`: *$`, `[\])] +$`)
	// unusualPrompt is a line that ends in a symbol and a space, as nearly any shell's theme does.
	unusualPrompt = anyOf(`[\pS*@&§·•›] $`)

	shellForms = anyOf(
		`[$#%] +$`,
		`^\$$`, `\w@[\w.-]+.*[$#]$`, // with no space after it
		`[❯➜➤➔→λ»▶\x{e0b0}] +$`, // themes; the last is Powerline's arrow
		`^➜  \S.* $`,            // Oh My Zsh
		`\w@[\w.-]+ [~/].*> $`,  // fish
	)
	// shellLookalikes are a percentage, a progress bar and psql's prompts.
	shellLookalikes = anyOf(`(^|[^\w.-])[\d.]+ ?% *$`, `## *$`, `^\w+[=(-][*!]?# $`)
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
}

func endOf(line string) string { return line[max(len(line)-longestPrompt, 0):] }

// LooksLikeShellPrompt reports whether the cursor's line has the form of a usual shell's prompt,
// such as "user@host:~$ " or "❯ ", and not that of another program's, such as ">>> " or "(gdb) ".
func LooksLikeShellPrompt(line string) bool {
	line = endOf(line)
	return shellForms.MatchString(line) && !shellLookalikes.MatchString(line)
}

func promptIn(line string) promptKind {
	line = endOf(line)
	switch {
	case strings.TrimSpace(line) == "":
		return noPrompt
	case clearForms.MatchString(line), LooksLikeShellPrompt(line):
		return clearPrompt
	case weakForms.MatchString(line):
		return weakPrompt
	}
	return noPrompt
}
