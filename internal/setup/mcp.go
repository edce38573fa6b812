package setup

import (
	"fmt"
	"time"
)

// MCPYieldAfter is the server's default --yield-after. It is under the shortest default timeout, Codex's 60 s.
const MCPYieldAfter = 50 * time.Second

// longestCall stands for no timeout, which the clients cannot be given.
const longestCall = 24 * time.Hour

const mcpText = `# dshell mcp has no sandbox, and a client's own sandbox does not cover it. Commands run with your full
# rights, held back only by the client's approval of each call. Do not add it to dsh: see dshell setup.

# Claude Code: run this.
claude mcp add-json --scope user dshell %s

# Codex: add this to ~/.codex/config.toml. It gives the shell few of your variables; to pass on
# more, add a line such as env_vars = ["SSH_AUTH_SOCK", "JAVA_HOME"].
[mcp_servers.dshell]
%s

# Gemini CLI: merge this into ~/.gemini/settings.json.
{"mcpServers":{"dshell":{%s}}}
`

// MCP returns the configuration for Claude Code, Codex and Gemini CLI, with comments that say where each goes.
func MCP(shell Shell) string {
	command, args := quote(shell.Path), quoteAll(append([]string{"mcp"}, shell.Flags...))
	json := fmt.Sprintf(`"command":%s,"args":%s`, command, args)
	toml := fmt.Sprintf("command = %s\nargs = %s", command, args)
	if timeout := clientTimeout(shell.YieldAfter); timeout > 0 {
		json += fmt.Sprintf(`,"timeout":%d`, timeout.Milliseconds())
		toml += fmt.Sprintf("\ntool_timeout_sec = %.0f", timeout.Seconds())
	}
	return fmt.Sprintf(mcpText, shellWord(`{"type":"stdio",`+json+"}"), toml, json)
}

// clientTimeout returns the time that a client must allow a call, or 0 if every client's default will do.
func clientTimeout(yieldAfter time.Duration) time.Duration {
	switch {
	case yieldAfter == 0:
		return longestCall
	case yieldAfter > MCPYieldAfter:
		return Deadline(yieldAfter)
	}
	return 0
}
