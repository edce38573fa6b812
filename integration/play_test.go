package integration

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// A scenario is what the model must read, call by call, from a fresh shell.
type scenario struct {
	name       string
	flags, env []string
	needs      []string // programs
	traits     trait
	steps      []step
}

type trait int

const (
	terminal trait = 1 << iota // its commands need one
	kernel                     // only the kernel can tell that it waits, or that it does not
	input                      // its commands read input, which a blind shell does not give them
	linux
	newBash // 4.1 or later
	oldBash
	rawBytes // Node cannot send it
	ends     // the shell does
)

// A step is a call. The command may be a function of the last result.
// Want is the exact text, a pattern, or a function of the text.
type step struct{ command, want any }

func holds(text string, want any) bool {
	switch want := want.(type) {
	case *regexp.Regexp:
		return want.MatchString(text)
	case func(string) bool:
		return want(text)
	}
	return text == want
}

// like returns a pattern in which a dot matches line breaks too.
func like(pattern string) *regexp.Regexp { return regexp.MustCompile("(?s)" + pattern) }

func lacks(parts ...string) func(string) bool {
	return func(text string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
	}
}

func both(a, b any) func(string) bool {
	return func(text string) bool { return holds(text, a) && holds(text, b) }
}

func fits(text string) bool {
	return len(utf16.Encode([]rune(text))) <= 16000 && lacks("<response clipped>", "\ufffd")(text)
}

var (
	anything          = lacks("__dshell", "__DSH", "7770")
	refused           = like(`^dshell: .*\[exit code: 125\]$`)
	refusedForHistory = like(`^dshell: .*history expansion.*set \+o histexpand.*\[exit code: 125\]$`)
	waiting           = like(`dshell: [^\n]*waiting for input.*dshell_stop\.$`)
	asOldBash         = []string{"--as-bash", "3.2"}
	remember          = step{"export KEPT=yes; mkdir sub; cd sub", ""}
	remembered        = step{`echo "$KEPT ${PWD##*/}"`, "yes sub"}
	next              = step{"echo next", "next"}
	failing           = step{"(exit 3)", "[exit code: 3]"}
)

// stored writes body through a quoted here-document, and checks every byte of the file.
func stored(body string) step {
	return step{
		"cat > stored <<'STORED_END'\n" + body + "\nSTORED_END\n{ sha256sum || shasum -a 256; } < stored 2>/dev/null",
		fmt.Sprintf("%x  -", sha256.Sum256([]byte(body+"\n"))),
	}
}

// stoppedBy is the result of a command that errexit stops.
func stoppedBy(output string, status int) *regexp.Regexp {
	return like(fmt.Sprintf(`^%sdshell: errexit[^\n]*\n\[exit code: %d\]$`, output, status))
}

func (s scenario) play(t *testing.T, call func(string) string) {
	need(t, s.needs...)
	var text string
	for _, step := range s.steps {
		command, ok := step.command.(string)
		if !ok {
			command = step.command.(func(string) string)(text)
		}
		text = call(command)
		lost := strings.Contains(text, "timed out") || s.traits&ends == 0 && strings.Contains(text, "[shell ")
		if lost || !holds(text, step.want) {
			t.Fatalf("call %.300q\nwant %.300q\ngot  %.600q", command, fmt.Sprint(step.want), text)
		}
	}
}

// playAll plays each scenario that has none of the given traits.
func playAll(t *testing.T, b realBash, without trait, open func(*testing.T, scenario) func(string) string) {
	if b.old() {
		without |= newBash
	} else {
		without |= oldBash
	}
	if runtime.GOOS != "linux" {
		without |= linux | kernel
	}
	for _, s := range slices.Concat(same, history, exact, endings, survival, interaction, nesting, output) {
		if s.traits&without == 0 {
			t.Run(s.name, func(t *testing.T) {
				t.Parallel()
				s.play(t, open(t, s))
			})
		}
	}
}

func TestScenariosWithClient(t *testing.T) {
	eachBash(t, func(t *testing.T, b realBash) {
		for _, side := range []struct {
			name    string
			env     []string
			without trait
		}{
			{"pty", nil, 0},
			{"pipes", []string{noPTY}, terminal},
			{"portable", []string{portable}, kernel},
			{"portable-pipes", []string{portable, noPTY}, terminal | kernel | input},
		} {
			t.Run(side.name, func(t *testing.T) {
				t.Parallel()
				playAll(t, b, side.without, func(t *testing.T, s scenario) func(string) string {
					l := launch{bash: b, flags: s.flags, env: slices.Concat(side.env, s.env)}
					current := l.start(t)
					return func(command string) string {
						result := current.Call(command)
						if result.Exited {
							current = l.start(t)
						} else if !result.Ended || !result.Prompted {
							t.Fatalf("call %.300q came back unframed: %.600q", command, result)
						}
						return result.String()
					}
				})
			})
		}
	})
}

func TestScenariosWithHarness(t *testing.T) {
	eachBash(t, func(t *testing.T, b realBash) {
		sandboxes := map[string]trait{"none": 0}
		if runtime.GOOS == "linux" && b == bashes[0] {
			sandboxes["bwrap"], sandboxes["landlock"] = 0, terminal
		}
		for name, without := range sandboxes {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				if name == "bwrap" {
					need(t, "bwrap")
				}
				playAll(t, b, without|rawBytes, func(t *testing.T, s scenario) func(string) string {
					argv := append([]string{dshell, "--shell", b.path}, s.flags...)
					return harnessSetup{argv: argv, env: s.env, sandbox: strings.TrimPrefix(name, "none")}.open(t)
				})
			})
		}
	})
}
