package mcp

import (
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"dshell/proxy"
	"dshell/proxy/calls"
)

// structured is a result's structured content. Some clients give the model this in place of the text, so it has the text too.
type structured struct {
	Output string      `json:"output"`
	State  proxy.State `json:"state"`
	Status *int        `json:"status,omitempty"`
	Job    int         `json:"job,omitempty"`
	Folder string      `json:"folder,omitempty"`
	Saved  string      `json:"saved,omitempty"`
}

// describe words a reply. The note, if any, goes between the output and the status.
func describe(reply calls.Reply, note string) structured {
	content := structured{State: reply.State, Job: reply.Job, Folder: reply.Folder, Saved: reply.Saved}
	if reply.SessionOver {
		content.State = proxy.Exited
	}
	if content.State == proxy.Exited {
		content.Status = &reply.Status
	}
	lines := []string{strings.TrimSuffix(reply.Text, "\n"), note}
	if reply.SessionOver {
		lines = append(lines, fmt.Sprintf("[shell exited: code %d]", reply.Status))
	} else if failed(reply) {
		lines = append(lines, fmt.Sprintf("[exit code: %d]", reply.Status))
	}
	content.Output = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
	return content
}

func failed(reply calls.Reply) bool { return reply.State == proxy.Exited && reply.Status != 0 }

func refusal(cause error) *sdk.CallToolResult {
	result := &sdk.CallToolResult{}
	result.SetError(fmt.Errorf("dshell: nothing was run, because %w", cause))
	return result
}
