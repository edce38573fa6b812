package doctor

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"dshell/histexpand"
	"dshell/proxy/check"
)

// A Calibration compares the history rule with a real bash.
type Calibration struct {
	Commands      int      `json:"commands"`
	Agreed        int      `json:"agreed"`
	Lost          int      `json:"lost"` // by this bash
	FalseRefusals []string `json:"false_refusals"`
	Misses        []string `json:"misses"`
}

// expandEach gives each line of its input to the expander, which runs nothing.
const expandEach = `set -H -o history; history -s 'stty -echo'; set +o history
while IFS= read -r line; do history -p -- "$line" 2>/dev/null; printf '\0'; done; exit`

// Calibrate asks the bash at path what it makes of each command's wrapper line, and compares that with the rule for shell.
func Calibrate(path string, shell histexpand.Shell, commands []string) (Calibration, error) {
	var lines bytes.Buffer
	for _, command := range commands {
		lines.WriteString(check.Sample(command).Line() + "\n")
	}
	args := []string{"--noprofile", "--norc"}
	if shell.Extglob {
		args = append(args, "-O", "extglob")
	}
	bash := exec.Command(path, append(args, "-i", "-c", expandEach)...)
	bash.Env = []string{"HISTFILE=" + os.DevNull, "LC_ALL=" + utf8Locale}
	bash.Stdin, bash.SysProcAttr = &lines, &syscall.SysProcAttr{Setsid: true} // away from the user's terminal
	output, err := bash.Output()
	answers := strings.Split(string(output), "\x00")
	if len(answers) != len(commands)+1 {
		return Calibration{}, errors.Join(fmt.Errorf("%s expanded only %d of %d lines", path, len(answers)-1, len(commands)), err)
	}
	c := Calibration{Commands: len(commands), FalseRefusals: []string{}, Misses: []string{}}
	for i, command := range commands {
		call := check.Sample(command)
		lost, refused := answers[i] != call.Line()+"\n", histexpand.Judge(call, shell, 1).Fate != histexpand.Intact
		if lost {
			c.Lost++
		}
		switch {
		case lost == refused:
			c.Agreed++
		case lost:
			c.Misses = append(c.Misses, command)
		default:
			c.FalseRefusals = append(c.FalseRefusals, command)
		}
	}
	return c, nil
}
