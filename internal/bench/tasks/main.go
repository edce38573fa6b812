// Tasks plays ten whole tasks on real programs, and prints the calls, characters and seconds that each takes.
// Run it with scripts/tasks, which installs the Node programs. docs/tasks.md has the method.
package main

import (
	_ "embed"
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"dshell/internal/client"
)

var (
	dshell   = flag.String("dshell", "./dshell", "the binary to measure")
	bashPath = flag.String("bash", "/bin/bash", "the bash to measure it with")
	modules  = flag.String("modules", "internal/bench/tasks/tools/node_modules", "the installed Node programs")
	only     = flag.String("only", "", "play only the tasks whose names contain this")
	verbose  = flag.Bool("v", false, "print each call and its result")
)

// projects has the files of each task, in a folder with the task's name.
//
//go:embed projects.txtar
var projects []byte

func main() {
	flag.Parse()
	log.SetFlags(0)
	_ = os.Unsetenv("PYTHONUNBUFFERED") // an agent's shell does not have it
	var total cost
	fmt.Println("| Task | Calls | Characters | Seconds |\n| --- | --- | --- | --- |")
	for _, t := range tasks {
		if !strings.Contains(t.name, *only) {
			continue
		}
		spent, err := t.measure()
		if err != nil {
			log.Fatalf("tasks: %s: %v", t.name, err)
		}
		spent.printRow(t.name)
		total = cost{total.calls + spent.calls, total.characters + spent.characters, total.time + spent.time}
	}
	total.printRow("All")
}

// A cost is what it took to reach the right answer. The characters are those of the commands and the results.
type cost struct {
	calls, characters int
	time              time.Duration
}

func (c cost) printRow(name string) {
	fmt.Printf("| %s | %d | %d | %.1f |\n", name, c.calls, c.characters, c.time.Seconds())
}

// measure plays the task in a new project, a new home and a new shell.
func (t task) measure() (cost, error) {
	home, err := os.MkdirTemp("", "dshell-task-")
	if err != nil {
		return cost{}, err
	}
	defer os.RemoveAll(home)
	binary, errBinary := filepath.Abs(*dshell)
	installed, errModules := filepath.Abs(*modules)
	port, errPort := freePort()
	files := txtar.Parse([]byte(strings.ReplaceAll(string(projects), "@PORT@", port)))
	err = errors.Join(errBinary, errModules, errPort, txtar.Write(files, home), os.Symlink(installed, filepath.Join(home, "node_modules")))
	if err != nil {
		return cost{}, err
	}
	session, err := client.Start(client.Options{
		Argv: []string{binary, "--arm", "--shell", *bashPath},
		Dir:  filepath.Join(home, t.name),
		Env:  []string{"HOME=" + home, "LC_ALL=C.UTF-8", "XDG_STATE_HOME=" + home},
	})
	if err != nil {
		return cost{}, err
	}
	defer session.Close()
	result := session.Call("[ ! -e setup.sh ] || sh -e setup.sh")
	if !result.Ended || result.Status != 0 {
		return cost{}, fmt.Errorf("its set-up gave: %s", result)
	}
	p := &player{session: session, port: port}
	t.play(p)
	return p.cost, p.err
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}
