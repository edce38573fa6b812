package terminal

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxRead is the length of the longest command that is read for its effect on the options.
const maxRead = 64 << 10

// A history follows the shell's options by reading its commands, since report mode cannot ask.
type history struct {
	enabled, extglob, errexit bool
	armed                     bool // the line being typed had the injection
	line                      []byte
}

// keys takes input that is not a call.
func (h *history) keys(p []byte) {
	if len(h.line) < maxRead {
		h.line = append(h.line, p...)
	}
	if !bytes.ContainsAny(p[len(p)-1:], "\r\n\x03\x15") {
		return
	}
	last := p[len(p)-1]
	if last == '\r' || last == '\n' {
		h.ran(string(h.line[:len(h.line)-1]))
	}
	h.enabled = h.enabled && !h.armed
	h.line, h.armed = nil, false
}

// ran takes a command that bash has run.
func (h *history) ran(command string) {
	mentions := func(word string) bool { return strings.Contains(command, word) }
	if len(command) > maxRead || !slices.ContainsFunc([]string{"set ", "shopt ", "exec "}, mentions) {
		return
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Subshell, *syntax.CmdSubst, *syntax.FuncDecl:
			return false
		case *syntax.CallExpr:
			words := make([]string, len(node.Args))
			for i, word := range node.Args {
				words[i] = word.Lit()
			}
			h.call(words)
		}
		return true
	})
}

func (h *history) call(words []string) {
	if len(words) < 2 {
		return
	}
	switch words[0] {
	case "builtin", "command":
		h.call(words[1:])
	case "set":
		h.set(words[1:])
	case "shopt":
		if slices.Contains(words, "extglob") && (words[1] == "-s" || words[1] == "-u") {
			h.extglob = words[1] == "-s"
		}
	case "exec":
		// A word that is no literal is most likely "$BASH" or "$SHELL".
		if words[1] == "" || strings.HasPrefix(path.Base(words[1]), "bash") {
			*h = history{enabled: true}
			h.set(words[2:])
		}
	}
}

func (h *history) set(args []string) {
	for i, arg := range args {
		if arg == "--" {
			return
		}
		if len(arg) < 2 || arg[0] != '-' && arg[0] != '+' || arg[1] == '-' {
			continue
		}
		names := func(letter, option string) bool {
			return strings.Contains(arg, letter) || strings.Contains(arg, "o") && i+1 < len(args) && args[i+1] == option
		}
		if names("H", "histexpand") {
			h.enabled = arg[0] == '-'
		}
		if names("e", "errexit") {
			h.errexit = arg[0] == '-'
		}
	}
}

// startsWithoutHistexpand reports whether bash's arguments turn history expansion off.
func startsWithoutHistexpand(args []string) bool {
	h := history{enabled: true}
	h.set(args)
	return !h.enabled
}
