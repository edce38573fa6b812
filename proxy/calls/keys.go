package calls

import (
	"cmp"
	"fmt"
	"strings"
)

// The names of keys are tmux's.
var (
	plainKeys = map[string]string{
		"Enter": "\r", "Space": " ", "Tab": "\t", "Escape": "\x1b", "BSpace": "\x7f", "BTab": "\x1b[Z",
		"F1": "\x1bOP", "F2": "\x1bOQ", "F3": "\x1bOR", "F4": "\x1bOS",
	}
	cursorKeys = map[string]byte{"Up": 'A', "Down": 'B', "Right": 'C', "Left": 'D', "Home": 'H', "End": 'F'}
	tildeKeys  = map[string]int{
		"IC": 2, "Insert": 2, "DC": 3, "Delete": 3, "PPage": 5, "PageUp": 5, "PgUp": 5, "NPage": 6, "PageDown": 6, "PgDn": 6,
		"F5": 15, "F6": 17, "F7": 18, "F8": 19, "F9": 20, "F10": 21, "F11": 23, "F12": 24,
	}
)

// The modifiers, as xterm counts them.
const (
	shift = 1 << iota
	meta
	control
)

// modifierPrefixes are tmux's, and those that people write. They are matched in any case.
var modifierPrefixes = map[string]int{
	"s-": shift, "m-": meta, "c-": control, "^": control,
	"shift-": shift, "shift+": shift, "alt-": meta, "alt+": meta, "meta-": meta, "ctrl-": control, "ctrl+": control, "control-": control, "control+": control,
}

// otherNames are usual names of keys that tmux lacks.
var otherNames = map[string]string{"Esc": "Escape", "Return": "Enter", "Backspace": "BSpace", "Del": "Delete"}

// cutModifiers returns the name of a key without its modifiers.
func cutModifiers(word string) (name string, modifiers int) {
	for prefix, modifier := range modifierPrefixes {
		isTmuxForm := len(prefix) == 2 // where case matters, so that "c-a" is text
		if len(word) > len(prefix) && strings.EqualFold(word[:len(prefix)], prefix) && (!isTmuxForm || word[0] < 'a') {
			name, modifiers = cutModifiers(word[len(prefix):])
			return name, modifiers | modifier
		}
	}
	return cmp.Or(otherNames[word], word), 0
}

// keyBytes returns what a terminal sends for the key that word names, or else word itself.
func keyBytes(word string, applicationKeys bool) string {
	name, modifiers := cutModifiers(word)
	switch final, number := cursorKeys[name], tildeKeys[name]; {
	case final != 0 && modifiers != 0:
		return fmt.Sprintf("\x1b[1;%d%c", 1+modifiers, final)
	case final != 0 && applicationKeys:
		return "\x1bO" + string(final)
	case final != 0:
		return "\x1b[" + string(final)
	case number != 0 && modifiers != 0:
		return fmt.Sprintf("\x1b[%d;%d~", number, 1+modifiers)
	case number != 0:
		return fmt.Sprintf("\x1b[%d~", number)
	case name == "Tab" && modifiers == shift:
		return plainKeys["BTab"]
	}
	key, named := plainKeys[name]
	if !named {
		key = name
		// A caret before anything but a letter or the like, as in ^1, is text.
		if len(name) > 1 || len(name) == 1 && word[0] == '^' && name[0] < '?' {
			return word
		}
	}
	if modifiers&shift != 0 && !named {
		key = strings.ToUpper(key)
	}
	if modifiers&control != 0 && key == "?" {
		key = "\x7f"
	} else if modifiers&control != 0 && len(key) == 1 && (key[0] >= '@' || key == " ") {
		key = string(key[0] & 0x1f)
	}
	if modifiers&meta != 0 {
		key = "\x1b" + key
	}
	return key
}
