package integration

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The official TypeScript SDK shares no code with the server. The checks are in mcp/client.mjs.
func TestMCPWithTheTypeScriptSDK(t *testing.T) {
	need(t, "node", "npm", "ps")
	must(t, installPackages("mcp"))
	script, err := filepath.Abs("mcp/client.mjs")
	must(t, err)
	eachBash(t, func(t *testing.T, b realBash) {
		options := launch{bash: b}.with("mcp", "--writable=.").options(t)
		node := exec.CommandContext(t.Context(), "node", append([]string{script}, options.Argv...)...)
		node.Dir, node.Env = options.Dir, append(os.Environ(), options.Env...)
		if output, err := node.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	})
}
