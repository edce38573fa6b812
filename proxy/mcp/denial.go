package mcp

import (
	"slices"
	"strings"

	"dshell/proxy/calls"
)

// denials are what programs print when the sandbox stops them. The kernel tells only the program, so its words
// are all that there is to go by.
var denials = []string{"ermission denied", "peration not permitted", "EACCES", "EPERM", "the permissions", "no new privileges"}

// loginDenial is ssh's, as in "Permission denied (publickey)" and "Permission denied, please try again".
var loginDenial = strings.NewReplacer("denied (publickey", "", "denied (password", "", "denied, please", "")

const statusNotExecutable = 126

// sandboxNote returns the note for a reply that shows a denial, or "". A failure gets it each time. Other replies
// get it once for each shell: `| tail` hides a failure, but the words may also be a file's text.
func (s *shell) sandboxNote(reply calls.Reply, writable string) string {
	if writable == "" || reply.Status == statusNotExecutable || s.knowsSandbox && !failed(reply) || !showsDenial(reply.Text) {
		return ""
	}
	s.knowsSandbox = true
	return "dshell: the sandbox may have denied that. Commands can write only to " + writable + ", and sudo does not work. " +
		"Stay within those, or ask the user to start dshell mcp with --writable DIR or --sandbox off."
}

func showsDenial(text string) bool {
	has := func(text string) bool {
		return slices.ContainsFunc(denials, func(denial string) bool { return strings.Contains(text, denial) })
	}
	return has(text) && has(loginDenial.Replace(text))
}
