package mcp

import (
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"dshell/proxy"
	"dshell/proxy/calls"
)

// MaxLines is the bound to set on a reply's output. opencode keeps only 2,000 lines, and the status and the notes
// come last. The bound holds for every client, since one that cuts results may go by any name.
const MaxLines = 1900

// uncut undoes the cut to MaxLines where it protects nothing: the command has succeeded, no note goes with its
// output, and all of that fits in room. Only plain text is restored, since the saved file has the raw bytes.
func uncut(reply calls.Reply, room int) calls.Reply {
	if reply.Saved == "" || reply.State != proxy.Exited || reply.Status != 0 {
		return reply
	}
	info, err := os.Stat(reply.Saved)
	if err != nil || info.Size() > int64(room) {
		return reply
	}
	saved, _ := os.ReadFile(reply.Saved) // an empty text matches nothing below
	whole := string(saved)
	head, rest, _ := strings.Cut(reply.Text, "\ndshell: ")
	_, tail, found := strings.Cut(rest, reply.Saved+"\n")
	if found && len(whole) > len(head)+len(tail) && strings.HasPrefix(whole, head) && strings.HasSuffix(whole, tail) && isPlain(whole) {
		reply.Text, reply.Saved = whole, ""
	}
	return reply
}

func isPlain(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
}
