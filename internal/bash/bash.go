// Package bash finds the real bash and asks it for its version.
package bash

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"dshell/histexpand"
)

// Find returns the path of the named bash, or with no name of the system's. It is never dshell itself.
func Find(name string) (string, error) {
	candidates := []string{name}
	if name == "" {
		candidates = []string{"/bin/bash", "bash"}
	}
	var problem error
	for _, candidate := range candidates {
		path, err := exec.LookPath(candidate)
		if err == nil && isSelf(path) {
			err = fmt.Errorf("%s is dshell itself", path)
		}
		if err == nil {
			return path, nil
		}
		problem = err
	}
	return "", fmt.Errorf("%w; give --shell the path of a real bash", problem)
}

func isSelf(path string) bool {
	self, _ := os.Executable()
	selfInfo, selfErr := os.Stat(self)
	info, err := os.Stat(path)
	return selfErr == nil && err == nil && os.SameFile(selfInfo, info)
}

// Version runs the bash at path to learn its version.
func Version(path string) (histexpand.Version, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	command := exec.CommandContext(ctx, path, "-c", `echo "$BASH_VERSION"`)
	command.Env, command.WaitDelay = WithVariable(os.Environ(), "BASH_ENV", ""), time.Second
	text, _ := command.Output() // a failure leaves no version to parse
	version, err := histexpand.ParseVersion(string(text))
	if err != nil {
		return version, fmt.Errorf("%s is not a bash; give --shell the path of one", path)
	}
	return version, nil
}

// WithVariable returns env with one variable set.
func WithVariable(env []string, name, value string) []string {
	others := slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
	return append(others, name+"="+value)
}
