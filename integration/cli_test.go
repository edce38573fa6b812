package integration

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"dshell/proxy/calls"
)

// bootPatience bounds a whole run of the dsh command.
const bootPatience = 3 * time.Minute

// A modelRequest is what the harness sends to the model.
type modelRequest struct {
	Tools []struct {
		Function struct{ Name, Description string }
	}
	Messages []struct {
		Role    string
		Content any
	}
}

func (r modelRequest) toolResults() (results []string) {
	for _, message := range r.Messages {
		if message.Role == "tool" {
			results = append(results, fmt.Sprint(message.Content))
		}
	}
	return results
}

// mockModel calls the bash tool with each command in turn, then passes on the request that has all the results.
func mockModel(commands []string, last chan<- modelRequest) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request modelRequest
		_ = json.NewDecoder(r.Body).Decode(&request)
		choice := map[string]any{"delta": map[string]any{"content": "done"}, "finish_reason": "stop"}
		switch n := len(request.toolResults()); {
		case len(request.Tools) == 0: // it wants a title
		case n < len(commands):
			arguments, _ := json.Marshal(map[string]string{"command": commands[n]})
			function := map[string]string{"name": "bash", "arguments": string(arguments)}
			call := map[string]any{"index": 0, "id": fmt.Sprint("call-", n), "type": "function", "function": function}
			choice = map[string]any{"delta": map[string]any{"tool_calls": []any{call}}, "finish_reason": "tool_calls"}
		default:
			last <- request
		}
		chunk, _ := json.Marshal(map[string]any{"choices": []any{choice}})
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chunk)
	}
}

// A dshUser has the real dsh command, a home with a workspace, and a mock model that makes known calls.
type dshUser struct {
	t        *testing.T
	home     string
	env      []string
	commands []string
	wants    []*regexp.Regexp
	last     chan modelRequest
}

func newDshUser(t *testing.T) *dshUser {
	u := &dshUser{t: t, home: newHome(t), last: make(chan modelRequest, 1)}
	must(t, os.Mkdir(u.path("work"), 0o700))
	u.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + u.home, "DSH_TELEMETRY_DISABLED=1", "DEEPSEEK_API_KEY=mock"}
	u.expect("cat > Makefile <<'EOF'\nall:\n\t@echo 'built!'\nEOF\nmake -s", `^built!$`)
	u.expect("touch ~/outside 2>/dev/null || echo confined", `^confined$`)
	u.expect("seq 20000", `(?s)^1\n.*\n2500\n.*dshell: .*\n20000$`) // needs the --max-output of setUp
	for range 5 {
		u.expect("echo again", `^again$`) // would get the repeat reminder
	}
	return u
}

func (u *dshUser) path(name string) string { return filepath.Join(u.home, name) }

func (u *dshUser) write(name, text string, mode os.FileMode) {
	must(u.t, os.MkdirAll(filepath.Dir(u.path(name)), 0o700))
	must(u.t, os.WriteFile(u.path(name), []byte(text), mode))
}

func (u *dshUser) expect(command, pattern string) {
	u.commands, u.wants = append(u.commands, command), append(u.wants, regexp.MustCompile(pattern))
}

// denyTerminals makes dsh choose a sandbox that denies a second PTY. On macOS that is its only one.
func (u *dshUser) denyTerminals() {
	if runtime.GOOS == "linux" {
		u.write("bin/bwrap", "#!/bin/sh\nexit 1\n", 0o700) // Landlock is next in line
		u.env[0] = "PATH=" + u.path("bin") + ":" + os.Getenv("PATH")
	}
	u.expect("(: <>/dev/ptmx) 2>/dev/null || echo denied", `^denied$`)
}

const hasTerminal = "test -t 0 && test -t 1 && echo terminal || echo none"

func (u *dshUser) setUp(route string) string {
	config, err := exec.Command(dshell, "setup", route, "--max-output", "40000", "--exempt", "'\"\\ #: \x7f\n😀").Output()
	must(u.t, err)
	return string(config)
}

// dsh returns the command, which ends with the test at the latest.
func (u *dshUser) dsh(args ...string) *exec.Cmd {
	model := httptest.NewServer(mockModel(u.commands, u.last))
	u.t.Cleanup(model.Close)
	ctx, cancel := context.WithTimeout(u.t.Context(), bootPatience)
	u.t.Cleanup(cancel)
	path, err := filepath.Abs("cli/node_modules/.bin/dsh")
	must(u.t, err)
	dsh := exec.CommandContext(ctx, path, args...)
	dsh.Dir, dsh.Env = u.path("work"), append(slices.Clone(u.env), "DEEPSEEK_BASE_URL="+model.URL)
	return dsh
}

// checkModel waits for the model's last request, and checks all that it has read.
func (u *dshUser) checkModel() {
	var request modelRequest
	select {
	case request = <-u.last:
	case <-time.After(bootPatience):
		u.t.Fatal("the model never got all its results")
	}
	for i, result := range request.toolResults() {
		if !u.wants[i].MatchString(result) {
			u.t.Errorf("call %q\nwant %s\ngot  %.300q", u.commands[i], u.wants[i], result)
		}
	}
	if text := fmt.Sprint(request.Messages); strings.Contains(text, "Repeated tool call") {
		u.t.Error("the model was told not to repeat a call")
	}
	if !strings.Contains(fmt.Sprint(request.Tools), "{bash "+calls.Description+"}") {
		u.t.Errorf("the tool does not have dshell's description: %.2000v", request.Tools)
	}
}

func (u *dshUser) checkLenderEnds() {
	eventually(u.t, "the lender has ended with the harness", func() bool {
		sockets, _ := filepath.Glob(u.path(".local/state/dshell/lend-*"))
		return len(sockets) == 0
	})
}

func (u *dshUser) runHeadless(patch string) {
	u.write("dshell.yml", patch, 0o600)
	if output, err := u.dsh("--profile", "headless", "--patch", u.path("dshell.yml"), "go").CombinedOutput(); err != nil {
		u.t.Fatalf("%v: %s", err, output)
	}
	u.checkModel()
	u.checkLenderEnds()
}

// The configurations that setup prints run the real dsh. The runs take turns, since each needs a whole core.
func TestRoutes(t *testing.T) {
	if testing.Short() {
		t.Skip("this test needs Node")
	}
	t.Parallel()
	need(t, "node", "npm", "make")
	if exec.Command("node", "-e", "process.exit(+(parseInt(process.versions.node) < 24))").Run() != nil {
		missing(t, "Node 24")
	}
	must(t, installPackages("cli"))

	t.Run("headless", func(t *testing.T) {
		u := newDshUser(t)
		u.expect(hasTerminal, `^terminal$`)
		u.runHeadless(u.setUp("headless"))
	})
	t.Run("headless with a lent terminal", func(t *testing.T) {
		u := newDshUser(t)
		u.denyTerminals()
		u.expect(hasTerminal, `^terminal$`)
		u.expect(`read -r name </dev/tty; echo "hello $name"`, `dshell_input`)
		u.expect("dshell_input Ada", `hello Ada$`)
		u.expect(dshell+" doctor", `(?m)^Terminal: lent`)
		u.runHeadless(u.setUp("headless"))
	})
	t.Run("headless without the lender's row", func(t *testing.T) {
		u := newDshUser(t)
		u.denyTerminals()
		u.expect(hasTerminal, `(?m)^none$`)
		patch, _, _ := strings.Cut(u.setUp("headless"), "    - id: dshell-lend")
		u.runHeadless(patch)
	})
	t.Run("web-0.1", testWebRoute)
}

func testWebRoute(t *testing.T) {
	u := newDshUser(t)
	u.denyTerminals()
	u.expect(hasTerminal, `^terminal$`)

	// These are the printed steps.
	rows := u.setUp("web-0.1")
	preset := u.path(".dsh/.agent-presets/dshell")
	must(t, os.CopyFS(preset, os.DirFS("cli/node_modules/@deepseek-ai/dsh/config/agent-presets/minimal")))
	shipped, err := os.ReadFile(preset + "/agent.cordis.yml")
	must(t, err)
	shellRow := regexp.MustCompile(`(?m)^- id: persistent-shell\n(( .*)?\n)*`)
	must(t, os.WriteFile(preset+"/agent.cordis.yml", shellRow.ReplaceAllLiteral(shipped, []byte(rows)), 0o600))
	lines := regexp.MustCompile(`(?m)^#       (.*\n)`).FindAllStringSubmatch(rows, -1)
	u.write(".dsh/settings.yaml", lines[0][1], 0o600)
	u.write(".dsh/profiles/web/cordis.patch.yml", lines[1][1], 0o600)

	log, err := os.Create(u.path("log"))
	must(t, err)
	defer log.Close()
	dsh := u.dsh("web", "--no-open", "--port", "0")
	dsh.Stdout, dsh.Stderr = log, log
	must(t, dsh.Start())
	var output, address []byte
	defer func() {
		// Even a harness that is killed takes its lender along.
		_ = dsh.Process.Signal(syscall.SIGKILL)
		_ = dsh.Wait()
		if output, _ = os.ReadFile(log.Name()); t.Failed() {
			t.Logf("dsh printed: %s", output)
		}
		u.checkLenderEnds()
	}()
	eventually(t, "the web app listens", func() bool {
		output, _ = os.ReadFile(log.Name())
		address = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).Find(output)
		return address != nil
	})
	post(t, string(address), "session.create", map[string]any{"sessionId": "test", "cwd": u.path("work")})
	post(t, string(address), "session.prompt", map[string]any{
		"sessionId": "test", "mode": "queue", "content": []any{map[string]string{"type": "text", "text": "go"}},
	})
	u.checkModel()
}

// post makes a request as the web app's page does.
func post(t *testing.T, address, method string, payload any) {
	body, err := json.Marshal(map[string]any{"type": "client-request", "rpcId": method, "method": method, "payload": payload})
	must(t, err)
	response, err := http.Post(address+"/api/"+method, "application/json", bytes.NewReader(body))
	must(t, err)
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); !bytes.Contains(answer, []byte(`"ok":true`)) {
		t.Fatalf("%s: %s: %s", method, response.Status, answer)
	}
}
