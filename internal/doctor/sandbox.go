package doctor

import (
	"context"
	"os"
	"os/exec"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Sandbox is what became of a command under the default sandbox of `dshell mcp`.
type Sandbox struct {
	Outcome SandboxOutcome `json:"outcome"`
	Detail  string         `json:"detail,omitempty"` // the server's answer or the error, unless the sandbox works
}

// A SandboxOutcome is one of the three constants.
type SandboxOutcome string

// Only SandboxFails makes the report not OK: a user of the harness needs no sandbox from dshell.
const (
	SandboxWorks       SandboxOutcome = "works"
	SandboxUnavailable SandboxOutcome = "unavailable"
	SandboxFails       SandboxOutcome = "fails"
)

// sandboxTrial writes inside the project, then opens a file outside it. Anyone may open /dev/random for writing
// and that changes nothing, so only the sandbox can be the reason for a failure.
const sandboxTrial = `echo x >inside && ! (: >>/dev/random) 2>/dev/null && echo confined`

// trySandbox runs the trial through a real server, in a scratch project.
func trySandbox(dshell, bash string) Sandbox {
	result, err := callServer(exec.Command(dshell, "mcp", "--mode=enforce", "--sandbox=workspace", "--log=", "--shell", bash), sandboxTrial)
	if err != nil {
		return Sandbox{SandboxUnavailable, err.Error()}
	}
	text := result.Content[0].(*sdk.TextContent).Text
	switch {
	case result.IsError:
		return Sandbox{SandboxUnavailable, strings.TrimPrefix(text, "dshell: ")}
	case text != "confined":
		return Sandbox{SandboxFails, text}
	}
	return Sandbox{Outcome: SandboxWorks}
}

func callServer(server *exec.Cmd, command string) (result *sdk.CallToolResult, err error) {
	server.Dir, err = os.MkdirTemp("", "dshell-doctor-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(server.Dir)
	// With no real home, the server creates no caches.
	server.Env = append(os.Environ(), "HOME="+server.Dir+"/.home", "XDG_STATE_HOME=", "DSHELL_WRITABLE=")
	ctx, cancel := context.WithTimeout(context.Background(), dshellTimeout)
	defer cancel()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "doctor"}, nil).Connect(ctx, &sdk.CommandTransport{Command: server}, nil)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.CallTool(ctx, &sdk.CallToolParams{Name: "bash", Arguments: map[string]string{"command": command}})
}

func (s Sandbox) String() string {
	switch s.Outcome {
	case SandboxWorks:
		return "Sandbox of dshell mcp: works. A command could write inside its project, and not outside."
	case SandboxUnavailable:
		return "Sandbox of dshell mcp: unavailable: " + s.Detail
	}
	return "Sandbox of dshell mcp: fails its trial, which gave: " + s.Detail
}
