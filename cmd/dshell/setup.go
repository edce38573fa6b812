package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"dshell/internal/printable"
	"dshell/internal/setup"
)

// runSetup prints the harness configuration for one route or all. dshell's other flags go into it.
func runSetup(c *config) (int, error) {
	routes := c.args
	if len(routes) == 0 && c.write == "" {
		routes = setup.Routes
	} else if len(routes) != 1 || !slices.Contains(setup.Routes, routes[0]) {
		return 0, misusef("name one route: %s", strings.Join(setup.Routes, ", "))
	}
	shell, err := c.asHarnessShell()
	if err != nil {
		return 0, err
	}
	if setup.Hidden(shell.Path) {
		fmt.Fprintf(os.Stderr, "dshell: warning: the bwrap sandbox will hide %s. Move it, as to ~/.local/bin, and run setup again.\n", printable.Line(shell.Path))
	}
	configs := make([]string, len(routes))
	for i, route := range routes {
		if configs[i], err = setup.Config(route, shell); err != nil {
			return 0, err
		}
	}
	if c.write != "" {
		return 0, writeNew(c.write, configs[0])
	}
	fmt.Print(strings.Join(configs, "\n---\n"))
	return 0, nil
}

// asHarnessShell returns this binary and its flags, with paths that hold in any working folder.
func (c *config) asHarnessShell() (shell setup.Shell, err error) {
	shell = setup.Shell{Args: []string{"--arm"}, MaxOutput: c.calls.MaxOutput, YieldAfter: c.calls.YieldAfter}
	if _, err = c.findBash(); err != nil {
		return shell, err
	}
	for _, flag := range c.flags {
		name, value, _ := strings.Cut(flag, "=")
		if name == "--log" && value != "" || name == "--shell" && strings.Contains(value, "/") {
			if value, err = filepath.Abs(value); err != nil {
				return shell, err
			}
			flag = name + "=" + value
		}
		if flag != "--arm=true" {
			shell.Args = append(shell.Args, flag)
		}
	}
	shell.Path, err = os.Executable()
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
	if err = errors.Join(err, file.Close()); err == nil {
		fmt.Println("Wrote", printable.Line(path)+". Its first lines say how to use it.")
	}
	return err
}
