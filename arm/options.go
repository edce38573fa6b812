package arm

import (
	"slices"
	"strings"
)

// parkedFlags are off between commands, because they would act on dshell's own lines.
const parkedFlags = "aeuvxHET"

// Options are the shell's options that dshell keeps for it between commands, or needs to know.
type Options struct {
	Flags    string // those of parkedFlags that are on
	Pipefail bool
	Editor   string // "emacs", "vi" or ""

	Extglob, Restricted bool
	// History says that `!` has its usual meaning under the flag H. With history off, bash expands
	// nothing. With histchars set, the rule does not know what it would do.
	History bool
}

// parseOptions reads $- and SHELLOPTS.
func parseOptions(flags, names string) Options {
	on := strings.Split(names, ":")
	options := Options{
		Flags:      keepFlags(flags, func(flag rune) bool { return strings.ContainsRune(parkedFlags, flag) }),
		Restricted: strings.Contains(flags, "r"),
		Pipefail:   slices.Contains(on, "pipefail"),
		History:    slices.Contains(on, "history") && !slices.Contains(on, "histchars"),
	}
	for _, editor := range []string{"emacs", "vi"} {
		if slices.Contains(on, editor) {
			options.Editor = editor
		}
	}
	return options
}

func keepFlags(flags string, keep func(rune) bool) string {
	return strings.Map(func(flag rune) rune {
		if keep(flag) {
			return flag
		}
		return -1
	}, flags)
}

// Histexpand reports whether the shell would expand history in a typed line.
func (o Options) Histexpand() bool { return o.History && strings.Contains(o.Flags, "H") }

// WithoutHistexpand returns the options with history expansion off.
func (o Options) WithoutHistexpand() Options {
	o.Flags = strings.ReplaceAll(o.Flags, "H", "")
	return o
}

// WithStrictModeOf returns the options with -e, -u and pipefail as they are in other.
func (o Options) WithStrictModeOf(other Options) Options {
	strict := func(flag rune) bool { return flag == 'e' || flag == 'u' }
	o.Flags = keepFlags(o.Flags, func(flag rune) bool { return !strict(flag) }) + keepFlags(other.Flags, strict)
	o.Pipefail = other.Pipefail
	return o
}

// flags returns the argument with which `set` turns the flags on.
func (o Options) flags() string {
	if o.Flags == "" {
		return "+v" // a lone dash would end the options
	}
	return "-" + o.Flags
}

// WithoutTracing returns the options with `set -T` off.
func (o Options) WithoutTracing() Options {
	o.Flags = strings.ReplaceAll(o.Flags, "T", "")
	return o
}

// Has reports whether any of the flags is on.
func (o Options) Has(flags string) bool { return strings.ContainsAny(o.Flags, flags) }
