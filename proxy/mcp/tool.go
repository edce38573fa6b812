package mcp

import (
	"context"
	"encoding/json"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"dshell/proxy/calls"
)

// subagentAdvice is needed because a client's subagents share its one server, and tell the server nothing.
const subagentAdvice = "\nAll agents share the default shell. If you are a subagent or work in a worktree, " +
	"give every call your own `shell` name, and the first your folder as an absolute `workdir`."

const outputSchema = `{"type":"object","properties":{` +
	`"output":{"type":"string","description":"The same as the text"},` +
	`"state":{"type":"string","enum":["exited","running","needs input","serving"]},` +
	`"status":{"type":"integer","description":"Only once the command has exited"},` +
	`"job":{"type":"integer"},"folder":{"type":"string"},"saved":{"type":"string","description":"The file that has the whole output"}` +
	`},"required":["output","state"]}`

var inputSchema = fmt.Sprintf(`{"type":"object","properties":{`+
	`"command":{"type":"string","description":"The bash command, or a dshell_* call"},`+
	`"shell":{"type":"string","description":"A name. Each shell has its own state and jobs, and runs beside the others. At most %d; a bare exit ends one."},`+
	`"workdir":{"type":"string","description":"A folder to change to first; the shell stays there. Absolute, or relative to the project, not to the shell's current folder."},`+
	`"yield_after":{"type":"number","description":"Seconds after which a command that still runs is handed back as a job"}`+
	`},"required":["command"],"additionalProperties":false}`, MaxShells)

func bashTool() *sdk.Tool {
	return &sdk.Tool{
		Name: "bash", Description: calls.Description + subagentAdvice,
		InputSchema: json.RawMessage(inputSchema), OutputSchema: json.RawMessage(outputSchema),
		// Even in the sandbox, a command can delete the project and reach the network.
		Annotations: &sdk.ToolAnnotations{Title: "Persistent bash", DestructiveHint: new(true), OpenWorldHint: new(true)},
		// Without this, Claude Code's model must spend a turn on searching for the tool.
		Meta: sdk.Meta{"anthropic/alwaysLoad": true},
	}
}

// wantsPlainText reports whether a client is to get no structured content. Given any, Claude Code shows its model
// that as escaped JSON in place of the text.
func wantsPlainText(client *sdk.Implementation) bool {
	return client != nil && client.Name == "claude-code"
}

// cutsLines reports whether a client is known to drop the end of a result that has many lines.
func cutsLines(client *sdk.Implementation) bool { return client != nil && client.Name == "opencode" }

// hideOutputSchema is middleware that promises no structured content to a client that will get none.
func hideOutputSchema(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		result, err := next(ctx, method, request)
		list, isList := result.(*sdk.ListToolsResult)
		if isList && err == nil && wantsPlainText(request.(*sdk.ListToolsRequest).ClientInfo()) {
			tool := bashTool()
			tool.OutputSchema = nil
			list.Tools = []*sdk.Tool{tool}
		}
		return result, err
	}
}
