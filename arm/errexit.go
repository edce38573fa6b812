package arm

import "strings"

// lookAround bounds how much of a word's surroundings is read, which keeps the scan linear.
const lookAround = 120

// mayUseErrexit reports whether command sets errexit, or runs text that cannot be seen from here.
// It errs towards yes.
func mayUseErrexit(command string) bool {
	always := func(_, _ string) bool { return true }
	return strings.Contains(command, "errexit") ||
		hasWord(command, "source", always) || hasWord(command, "eval", always) ||
		hasWord(command, ".", startsCommand) || hasWord(command, "set", setsErrexit)
}

// hasWord reports whether word stands in text before a blank, at a place that test accepts.
func hasWord(text, word string, test func(before, after string) bool) bool {
	for at := 0; ; {
		i := strings.Index(text[at:], word)
		if i < 0 {
			return false
		}
		before := text[max(0, at+i-lookAround) : at+i]
		at += i + len(word)
		after := text[at:min(len(text), at+lookAround)]
		starts := before == "" || strings.Contains(" \t\n;&|(){'\"\\`", before[len(before)-1:])
		if starts && after != "" && (after[0] == ' ' || after[0] == '\t') && test(before, after) {
			return true
		}
	}
}

func startsCommand(before, _ string) bool {
	before = strings.TrimRight(before, " \t\\")
	switch before[strings.LastIndexAny(before, " \t\n;&|(){")+1:] {
	case "", "if", "then", "else", "do", "builtin", "command":
		return true
	}
	return false
}

func setsErrexit(_, after string) bool {
	if end := strings.IndexAny(after, "\n;&|"); end >= 0 {
		after = after[:end]
	}
	for word := range strings.FieldsSeq(after) {
		if word = strings.TrimLeft(word, `'"`); strings.Contains(word, "$") || strings.HasPrefix(word, "-") && strings.Contains(word, "e") {
			return true
		}
	}
	return false
}
