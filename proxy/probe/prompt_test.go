package probe

import "testing"

func TestLooksLikeShellPrompt(t *testing.T) {
	for _, line := range []string{
		"$ ", "# ", "% ", "$", "user@host:~$ ", "root@3f2a:/#", "[ada@box src]$ ", "bash-3.2$ ", "/ # ", "web01% ", "ada@mac ~ % ",
		"(venv) ada@box:~/2024$ ", "❯ ", "~/src main ❯ ", "➜  ~ ", "➜  app git:(main) ✗ ", "λ ", "ada@box ~/src> ",
	} {
		if !LooksLikeShellPrompt(line) || promptIn(line) != clearPrompt {
			t.Errorf("%q is not taken for a shell's prompt", line)
		}
	}
	for _, line := range []string{
		"", ">>> ", "> ", "(gdb) ", "(Pdb) ", "sqlite> ", "postgres=# ", "irb(main):001> ", "Password: ", "Name? ", "Building...",
		"50% ", "Receiving objects:  12.5% ", "##### ", "❯ Vanilla", "  ➜  Local:   http://localhost:5173/", "costs 5$",
	} {
		if LooksLikeShellPrompt(line) {
			t.Errorf("%q is taken for a shell's prompt", line)
		}
	}
}
