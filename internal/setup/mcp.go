package setup

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// MCPYieldAfter is the server's default --yield-after. It is under the shortest default timeout, Codex's 60 s.
const MCPYieldAfter = 50 * time.Second

// longestCall stands for no timeout, which the clients cannot be given.
const longestCall = 24 * time.Hour

const (
	confinedWarning = `# Commands can write only to the project, temporary folders and caches; --writable DIR adds a folder.
# They can read all that you can, and use the network. Do not add this server to dsh: see dshell setup.`
	unconfinedWarning = `# With --sandbox=off, commands run with your full rights: a client's own sandbox does not cover them.
# Do not add this server to dsh: see dshell setup.`
)

const mcpText = `$WARNING

# Claude Code: run this.
claude mcp add-json --scope user dshell $CLAUDE

# Codex: add this to ~/.codex/config.toml. It gives the shell few of your variables; to pass on
# more, add a line such as env_vars = ["SSH_AUTH_SOCK", "JAVA_HOME"].
[mcp_servers.dshell]
command = $PATH
args = $ARGS$TOML_TIMEOUT

# Gemini CLI: merge this into ~/.gemini/settings.json. It starts no server in a folder that you have not
# trusted. It withholds SSH_AUTH_SOCK and variables that look like secrets; to pass one on, add
# "env":{"SSH_AUTH_SOCK":"$SSH_AUTH_SOCK"}.
{"mcpServers":{"dshell":{"command":$PATH,"args":$ARGS$JSON_TIMEOUT}}}

# opencode: merge this into ~/.config/opencode/opencode.json.
{"mcp":{"dshell":{"type":"local","command":$ARGV$JSON_TIMEOUT}}}

# VS Code: merge this into the project's .vscode/mcp.json.
{"servers":{"dshell":{"type":"stdio","command":$PATH,"args":$ARGS,"cwd":"${workspaceFolder}"}}}
`

// MCP returns the configuration for each known client, with comments that say where it goes.
func MCP(shell Shell) string {
	args := append([]string{"mcp"}, shell.Flags...)
	var jsonTimeout, tomlTimeout string
	timeout := clientTimeout(shell.YieldAfter)
	if timeout > 0 {
		jsonTimeout = fmt.Sprintf(`,"timeout":%d`, timeout.Milliseconds())
		tomlTimeout = fmt.Sprintf("\ntool_timeout_sec = %.0f", timeout.Seconds())
	}
	warning := confinedWarning
	if slices.Contains(shell.Flags, "--sandbox=off") {
		warning = unconfinedWarning
	}
	return strings.NewReplacer(
		"$WARNING", warning,
		"$CLAUDE", shellWord(fmt.Sprintf(`{"type":"stdio","command":%s,"args":%s%s}`, quote(shell.Path), quoteAll(args), jsonTimeout)),
		"$PATH", quote(shell.Path),
		"$ARGS", quoteAll(args),
		"$ARGV", quoteAll(append([]string{shell.Path}, args...)),
		"$JSON_TIMEOUT", jsonTimeout,
		"$TOML_TIMEOUT", tomlTimeout,
	).Replace(mcpText)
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
