package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// mockModel asks for one tool call, then answers with its result.
func mockModel(command string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Tools    []any
			Messages []struct {
				Role    string
				Content any
			}
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		arguments, _ := json.Marshal(map[string]string{"command": command})
		call := map[string]any{"index": 0, "id": "call-1", "type": "function", "function": map[string]string{"name": "bash", "arguments": string(arguments)}}
		choice := map[string]any{"delta": map[string]any{"tool_calls": []any{call}}, "finish_reason": "tool_calls"}
		if len(request.Tools) == 0 {
			choice = map[string]any{"delta": map[string]any{"content": "a title"}, "finish_reason": "stop"}
		}
		for _, message := range request.Messages {
			if message.Role == "tool" {
				choice = map[string]any{"delta": map[string]any{"content": fmt.Sprint("result: ", message.Content)}, "finish_reason": "stop"}
			}
		}
		chunk, _ := json.Marshal(map[string]any{"choices": []any{choice}})
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chunk)
	}
}

// The configuration that setup prints runs the real dsh, in its default sandbox.
func TestHeadlessRoute(t *testing.T) {
	t.Parallel()
	need(t, "node", "npm", "make")
	if exec.Command("node", "-e", "process.exit(+(parseInt(process.versions.node) < 24))").Run() != nil {
		missing(t, "Node 24")
	}
	must(t, installPackages("cli"))
	model := httptest.NewServer(mockModel("cat > Makefile <<'EOF'\nall:\n\t@echo 'built!'\nEOF\nmake -s"))
	defer model.Close()

	home := newHome(t)
	workspace, patch := filepath.Join(home, "work"), filepath.Join(home, "dshell.yml")
	must(t, os.Mkdir(workspace, 0o700))
	must(t, exec.Command(dshell, "setup", "--write", patch, "headless").Run())
	dsh, err := filepath.Abs("cli/node_modules/.bin/dsh")
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 4*patience)
	defer cancel()
	run := exec.CommandContext(ctx, dsh, "--profile", "headless", "--patch", patch, "build it")
	run.Dir, run.Env = workspace, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "DSH_HOME=" + home + "/.dsh", "DSH_TELEMETRY_DISABLED=1",
		"DEEPSEEK_BASE_URL=" + model.URL, "DEEPSEEK_API_KEY=mock",
	}
	if output, err := run.CombinedOutput(); err != nil || !strings.Contains(string(output), "result: built!") {
		t.Fatalf("%v: %s", err, output)
	}
}
