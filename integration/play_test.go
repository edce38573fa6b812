package integration

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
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
	terminal      trait = 1 << iota // its commands need one
	kernel                          // only the kernel can tell that it waits, or that it does not
	portableOnly                    // it is about what only Linux can do
	opensTerminal                   // its commands open one, which Landlock denies
	noTerminal                      // its commands must have none
	typed                           // it rests on the harness's line or words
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

// atNewPrompt matches all that a new shell prints: its complaints if it has no terminal, Apple's greeting, and its prompt.
const atNewPrompt = `^([^\n]*: (cannot set terminal process group|no job control)[^\n]*\n?)*(\nThe default.*support\.apple\.com[^\n]*\n?)?(dsh> )?`

var (
	noPlumbing        = lacks("__dshell", "__DSH", "7770")
	execBash          = step{`exec "$BASH" --noprofile --norc -i`, like(atNewPrompt + "$")}
	nestedEnded       = like("^(exit\n)?dshell: the nested (ba)?sh has ended[^\n]*$")
	chatterStarted    = like(`^(tick\n)*\[1\] \d+(\ntick)*$`)
	stoppedSilently   = like(`^\n*\[exit code: 130\]$`)
	refused           = like(`^dshell: .*\[exit code: 125\]$`)
	refusedForHistory = like(`^dshell: .*history expansion.*set \+o histexpand.*\[exit code: 125\]$`)
	waiting           = like(`dshell: job \d+[^\n]*waiting for input[^\n]*$`)
	stillRunning      = like(`dshell: job \d+[^\n]*still running[^\n]*$`)
	stopped           = like(`\[exit code: 130\]$`)
	shortYield        = []string{"--yield-after=2s"}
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

// prints accepts a result that is want, apart from dshell's own lines.
func prints(want string) func(string) bool {
	notes := regexp.MustCompile(`(?m)^dshell: .*\n?`)
	return func(text string) bool { return strings.TrimSpace(notes.ReplaceAllString(text, "")) == want }
}

// isGone is a step that waits until the process whose id is in file has ended.
func isGone(file string) step {
	return step{"until case $(ps -o stat= -p $(cat " + file + ")) in '' | Z*) ;; *) false ;; esac; do sleep 0.02; done", prints("")}
}

// jobStarted is the result of a command that has only started that job with &.
func jobStarted(number int) *regexp.Regexp { return like(fmt.Sprintf(`^\[%d\] \d+$`, number)) }

// nestedStarted is the result of a command that has started a shell with that name.
func nestedStarted(name string) *regexp.Regexp {
	return like(atNewPrompt + `\n?dshell: the next calls go to this ` + name + `[^\n]*$`)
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
		t.Logf("%.100q gave %.300q", command, text)
		lost := strings.Contains(text, "timed out") || s.traits&ends == 0 && strings.Contains(text, "[shell ")
		if lost || !holds(text, step.want) {
			t.Fatalf("call %.300q\nwant %.300q\ngot  %.600q", command, fmt.Sprint(step.want), text)
		}
	}
}

// sampleShare is how many scenarios there are for each one in a sample.
const sampleShare = 12

// isSampled picks by the test's name, so that each interface and each bash gets other scenarios.
func isSampled(name string) bool { return crc32.ChecksumIEEE([]byte(name))%sampleShare == 0 }

// playScenarios plays all the scenarios that have none of the given traits, or a sample of them.
func playScenarios(t *testing.T, b realBash, all bool, without trait, open func(*testing.T, scenario) func(string) string) {
	if b.old() {
		without |= newBash
	} else {
		without |= oldBash
	}
	if without&terminal == 0 {
		without |= noTerminal
	}
	if runtime.GOOS != "linux" {
		without |= linux | kernel
	}
	if without&kernel == 0 {
		without |= portableOnly
	}
	scenarios := slices.Concat(same, history, exact, output, scripts)
	if !testing.Short() {
		scenarios = slices.Concat(scenarios, endings, survival, keys, interaction, nesting, jobs, beside, telling, remote, stopping, lastResort, withoutTerminal)
	}
	for _, s := range scenarios {
		if slices.Contains(s.flags, "--as-bash") || strings.HasPrefix(strings.Join(s.flags, ""), "--as-bash") {
			s.traits |= typed
		}
		if s.traits&without == 0 && (all || isSampled(t.Name()+s.name)) {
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
			{"portable-pipes", []string{portable, noPTY}, terminal | kernel},
		} {
			t.Run(side.name, func(t *testing.T) {
				if len(side.env) > 0 {
					slow(t)
				}
				t.Parallel()
				playScenarios(t, b, side.name == "pty" || inCI && (b == bashes[0] || side.name == "pipes"), side.without, func(t *testing.T, s scenario) func(string) string {
					l := launch{bash: b, flags: s.flags, env: slices.Concat(side.env, s.env)}
					current := l.start(t)
					return func(command string) string {
						result := current.Call(command)
						if result.Exited {
							current = l.start(t)
						} else if !result.Ended && !result.HandedBack || !result.Prompted {
							t.Fatalf("call %.300q came back unframed: %.600q", command, result)
						}
						return result.String()
					}
				})
			})
		}
	})
}

func TestScenariosWithMCP(t *testing.T) {
	slow(t)
	eachBash(t, func(t *testing.T, b realBash) {
		playScenarios(t, b, inCI && b == bashes[0], typed|rawBytes, func(t *testing.T, s scenario) func(string) string {
			return launch{bash: b, flags: s.flags, env: s.env}.serve(t).text
		})
	})
}

func TestScenariosWithHarness(t *testing.T) {
	slow(t)
	eachBash(t, func(t *testing.T, b realBash) {
		sandboxes := map[string]trait{"none": 0}
		if runtime.GOOS == "linux" && b == bashes[0] {
			sandboxes["bwrap"], sandboxes["landlock"], sandboxes["landlock-lent"] = 0, terminal, opensTerminal
		}
		for name, without := range sandboxes {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				if name == "bwrap" {
					need(t, "bwrap")
				}
				sandbox, lent := strings.CutSuffix(strings.TrimPrefix(name, "none"), "-lent")
				var env []string
				if lent {
					home := newHome(t)
					runLender(t, home)
					env = []string{"XDG_STATE_HOME=" + home + "/.state"}
				}
				playScenarios(t, b, inCI && b == bashes[0], without|rawBytes, func(t *testing.T, s scenario) func(string) string {
					argv := append([]string{dshell, "--shell", b.path}, s.flags...)
					return harnessSetup{argv: argv, env: slices.Concat(env, s.env), sandbox: sandbox}.open(t)
				})
			})
		}
	})
}
