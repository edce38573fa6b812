package integration

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"dshell/internal/client"
)

// installPackages runs npm in a folder, unless its lock file is the one that was last installed.
func installPackages(folder string) error {
	lock, err := os.ReadFile(filepath.Join(folder, "package-lock.json"))
	stamp := filepath.Join(folder, "node_modules", ".installed")
	if installed, _ := os.ReadFile(stamp); err != nil || bytes.Equal(lock, installed) {
		return err
	}
	npm := exec.Command("npm", "ci", "--no-audit", "--no-fund", "--loglevel=error")
	npm.Dir = folder
	if output, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("npm ci: %w: %s", err, output)
	}
	return os.WriteFile(stamp, lock, 0o600)
}

// The bridge is one Node process that runs the published harness for all tests.
var bridge struct {
	sync.Mutex
	node     *exec.Cmd
	requests io.WriteCloser
	waiting  map[int]chan bridgeAnswer
}

type bridgeAnswer struct {
	ID          int
	Text, Error string
}

var startBridge = sync.OnceValue(func() error {
	if err := installPackages("harness"); err != nil {
		return err
	}
	node := exec.Command("node", "harness/bridge.mjs")
	node.Stderr = os.Stderr
	bridge.requests, _ = node.StdinPipe()
	answers, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		return err
	}
	bridge.node, bridge.waiting = node, map[int]chan bridgeAnswer{}
	go func() {
		for decoder := json.NewDecoder(answers); ; {
			var answer bridgeAnswer
			if decoder.Decode(&answer) != nil {
				return
			}
			bridge.Lock()
			bridge.waiting[answer.ID] <- answer
			bridge.Unlock()
		}
	}()
	return nil
})

func stopBridge() {
	if bridge.node != nil {
		_ = bridge.requests.Close()
		_ = bridge.node.Wait()
	}
}

func ask(t *testing.T, request map[string]any) bridgeAnswer {
	t.Helper()
	answers := make(chan bridgeAnswer, 1)
	bridge.Lock()
	id := len(bridge.waiting)
	request["id"], bridge.waiting[id] = id, answers
	bridge.Unlock()
	line, err := json.Marshal(request)
	must(t, err)
	_, err = bridge.requests.Write(append(line, '\n'))
	must(t, err)
	select {
	case answer := <-answers:
		if answer.Error != "" {
			t.Fatal(answer.Error)
		}
		return answer
	case <-time.After(2 * patience):
		t.Fatalf("the harness did not answer %.200s", line)
		panic("unreachable")
	}
}

// A harnessSetup says what the published harness is to run.
type harnessSetup struct {
	argv, env        []string
	sandbox          string
	timeout, silence time.Duration
	noProbe          bool // on a busy machine the harness cuts a plain bash's pipelines short
}

// open returns a function that makes one tool call, and gives the text that the model would read.
func (h harnessSetup) open(t *testing.T) func(command string) string {
	slow(t)
	need(t, "node", "npm")
	must(t, startBridge())
	env := map[string]string{}
	for _, entry := range h.env {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	if h.timeout == 0 {
		h.timeout = patience
	}
	id := ask(t, map[string]any{
		"verb": "open", "argv": h.argv, "env": env, "sandbox": h.sandbox,
		"timeoutMs": h.timeout.Milliseconds(), "silenceMs": h.silence.Milliseconds(), "noProbe": h.noProbe,
	}).ID
	t.Cleanup(func() { ask(t, map[string]any{"verb": "close", "shell": id}) })
	return func(command string) string {
		// The harness leaves its prompt in the result of a call that is handed back.
		return like("\n("+client.Prompt+")+$").ReplaceAllString(ask(t, map[string]any{"verb": "call", "shell": id, "command": command}).Text, "")
	}
}
