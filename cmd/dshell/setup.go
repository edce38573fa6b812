package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"dshell/internal/printable"
	"dshell/internal/setup"
)

// runSetup prints the configuration for one of the harness's routes, for all, or for MCP clients.
// dshell's other flags go into it.
func runSetup(c *config) (int, error) {
	routes, forMCP := c.args, len(c.args) > 0 && c.args[0] == "mcp"
	switch {
	case forMCP:
		if _, err := c.serverBashArgs(c.args[1:]); err != nil {
			return 0, err
		}
	case hasFlag(c.flags, "sandbox") || hasFlag(c.flags, "writable"):
		return 0, misusef("--sandbox and --writable are for dshell setup mcp; dsh has a sandbox of its own")
	case len(routes) == 0 && c.write == "":
		routes = setup.Routes
	case len(routes) != 1 || !slices.Contains(setup.Routes, routes[0]):
		return 0, misusef("name one route: %s. For agents other than dsh, use: dshell setup mcp", strings.Join(setup.Routes, ", "))
	}
	shell, err := c.shellToSetUp()
	if err != nil {
		return 0, err
	}
	var text string
	if forMCP {
		text = clientConfigs(shell, c.args[1:])
	} else {
		text = harnessConfigs(shell, routes)
	}
	if c.write != "" {
		return 0, writeNew(c.write, text)
	}
	_, err = fmt.Print(text)
	return 0, err
}

func harnessConfigs(shell setup.Shell, routes []string) string {
	if setup.Hidden(shell.Path) {
		warn("the bwrap sandbox will hide " + shell.Path + ". Move it, as to ~/.local/bin, and run setup again.")
	}
	configs := make([]string, len(routes))
	for i, route := range routes {
		configs[i] = setup.Config(route, shell)
	}
	return strings.Join(configs, "\n---\n")
}

func clientConfigs(shell setup.Shell, bashArgs []string) string {
	if !hasFlag(shell.Flags, "yield-after") {
		shell.YieldAfter = setup.MCPYieldAfter
	}
	if len(bashArgs) > 0 {
		shell.Flags = slices.Concat(shell.Flags, []string{"--"}, bashArgs)
	}
	if strings.Contains(shell.Path+strings.Join(shell.Flags, ""), "$") {
		warn("Claude Code, Gemini CLI and VS Code can take a $ in a path or a flag for a variable, and have no escape for it.")
	}
	return setup.MCP(shell)
}

func hasFlag(flags []string, name string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "--"+name+"=") })
}

func warn(text string) { fmt.Fprintln(os.Stderr, "dshell: warning: "+printable.Line(text)) }

// shellToSetUp returns this binary and its flags, with paths that hold in any working folder.
func (c *config) shellToSetUp() (shell setup.Shell, err error) {
	shell = setup.Shell{Mode: c.mode, MaxOutput: c.calls.MaxOutput, YieldAfter: c.calls.YieldAfter}
	_, err = c.findBash()
	if err != nil {
		return shell, err
	}
	for _, flag := range c.flags {
		name, value, _ := strings.Cut(flag, "=")
		if name == "--writable" || name == "--log" && value != "" || name == "--shell" && strings.Contains(value, "/") {
			value, err = absolutePath(value)
			if err != nil {
				return shell, err
			}
			flag = name + "=" + value
		}
		if flag != "--arm=true" {
			shell.Flags = append(shell.Flags, flag)
		}
	}
	shell.Path, err = os.Executable()
	for _, text := range append([]string{shell.Path}, shell.Flags...) {
		if !utf8.ValidString(text) {
			return shell, misusef("a configuration file cannot hold %s, which is not UTF-8", text)
		}
	}
	return shell, err
}

func writeNew(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is left as it is; name a new file, or leave out --write and merge by hand", path)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	err = errors.Join(err, file.Close())
	if err == nil {
		fmt.Println("Wrote", printable.Line(path)+". Its first lines say how to use it.")
	}
	return err
}
