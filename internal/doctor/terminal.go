package doctor

import (
	"os"

	"github.com/creack/pty"

	"dshell/proxy/findings"
	"dshell/proxy/lend"
)

// A Terminal is where a shell that starts here gets the terminal for its commands.
type Terminal string

// The three cases.
const (
	Own  Terminal = "own"
	Lent Terminal = "lent"
	None Terminal = "none"
)

// findTerminal tries both ways to a terminal. Doctor mostly runs outside the sandbox, so it asks for a lender in any case.
func findTerminal() (terminal Terminal, lender bool) {
	lender = opened(lend.Borrow(findings.StateFolder()))
	switch {
	case opened(pty.Open()):
		return Own, lender
	case lender:
		return Lent, true
	}
	return None, false
}

func opened(master, slave *os.File, err error) bool {
	return err == nil && master.Close() == nil && slave.Close() == nil
}

func (r Report) describeTerminal() string {
	switch {
	case r.Terminal == Lent:
		return "Terminal: lent. None can be opened here, and dshell lend supplies them."
	case r.Terminal == None:
		return "Terminal: none. None can be opened here and no lender answers, so commands see pipes.\n" +
			"  To give them one, add the row dshell-lend that dshell setup prints."
	case r.Lender:
		return "Terminal: dshell's own. For a sandbox that denies one, a lender is running."
	}
	return "Terminal: dshell's own. For a sandbox that denies one, no lender is running now;\n" +
		"  the configuration that dshell setup prints starts one with the harness."
}
