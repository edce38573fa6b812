package probe

import (
	"strings"
	"testing"
	"time"
)

func TestNameFrom(t *testing.T) {
	for line, want := range map[string]string{
		"/usr/bin/git add -p":              "git",
		"-bash":                            "bash",
		"bash -euo pipefail ./ci/build.sh": "build.sh",
		"sh -c make":                       "sh",
		"python3 -q":                       "python3",
		"python3 -c pass":                  "python3",
		"/venv/bin/python3.12 /venv/bin/pip install":  "pip",
		"python3 -X dev -m http.server":               "http.server",
		"node -r ./setup.js server.js":                "server.js",
		"node /app/node_modules/.bin/vite":            "vite",
		"node /app/node_modules/vite/bin/vite.js":     "vite",
		"node /app/node_modules/@11ty/eleventy/a.cjs": "eleventy",
		"node (vitest)":                               "vitest",
		"nginx: master process":                       "nginx",
		"java -cp lib -jar target/app.jar":            "app.jar",
	} {
		if got := nameFrom(strings.Fields(line)); got != want {
			t.Errorf("%s: %q, want %q", line, got, want)
		}
	}
}

func TestParseInterval(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"4": 4 * time.Second, "0.5s": time.Second / 2, "2m": 2 * time.Minute, "infinity": 365 * 24 * time.Hour, "soon": 0, "": 0,
	} {
		if got := parseInterval(text); got != want {
			t.Errorf("%q: %v, want %v", text, got, want)
		}
	}
}
