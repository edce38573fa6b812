package proxy

import (
	"errors"
	"testing"

	"dshell/arm"
	"dshell/proxy/output"
	"dshell/proxy/shell"
)

func TestClassify(t *testing.T) {
	const ordinary, exit, set = "ordinary", "exit", "set"
	for command, want := range map[string]string{
		"exit": exit, " exit 3;\n": exit, "# done\nexit $?": exit, "builtin exit": exit, "logout": exit,
		"exit; :": ordinary, "a || exit": ordinary, "(exit)": ordinary, "exit &": ordinary, "echo exit": ordinary, "exit 'open": ordinary, "exit && exit": ordinary,
		"set -e": set, "set -eu\nset -o pipefail # why": set, "set -e && shopt -s nullglob": set, "set -e; ls": ordinary, "set -e | cat": ordinary, "offset=1": ordinary,
	} {
		got := ordinary
		if kind, keepsOptions := classify(command); kind == arm.LastExit {
			got = exit
		} else if keepsOptions {
			got = set
		}
		if got != want {
			t.Errorf("%q is taken for %s", command, got)
		}
	}
}

func start(t *testing.T, config Config) *Session {
	config.Argv = []string{"/bin/bash", "--noprofile", "--norc", "-i"}
	s, err := Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func run(t *testing.T, s *Session, command string) (*Job, string) {
	t.Helper()
	job, err := s.Run(t.Context(), command)
	if err != nil {
		t.Fatal(err)
	}
	job.Wait(t.Context(), Until{})
	return job, job.Read(999, func(output.Omission) string { return "" }).Text
}

func TestPanicEndsTheCallAndSparesTheSession(t *testing.T) {
	var fault any
	s := start(t, Config{Fault: func(recovered any) { fault = recovered }})
	run(t, s, "kept=yes")
	job, _ := run(t, s, "read -p 'Go? '")
	s.happen(job.shell, func() { panic("defect") })
	if result := job.Wait(t.Context(), Until{}); result.State != Exited || result.Cause != shell.Unknown || fault != "defect" {
		t.Errorf("got %+v after %v", result, fault)
	}
	if _, text := run(t, s, "echo $kept"); text != "yes\n" {
		t.Errorf("got %q", text)
	}
}

func TestLimitOnJobs(t *testing.T) {
	if testing.Short() {
		t.Skip("this test is slow")
	}
	s := start(t, Config{})
	var last *Job
	for range MaxJobs {
		last, _ = run(t, s, "read -p 'Go? '")
	}
	if _, err := s.Run(t.Context(), ":"); !errors.Is(err, ErrTooManyJobs) {
		t.Fatalf("got %v", err)
	}
	last.Stop()
	if _, text := run(t, s, "echo next"); text != "next\n" {
		t.Errorf("got %q", text)
	}
}
