package proxy

import (
	"errors"
	"testing"

	"dshell/proxy/output"
	"dshell/proxy/shell"
)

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
	return job, job.Read(999, false, func(output.Omission) string { return "" }).Text
}

func TestPanicEndsTheCallAndSparesTheSession(t *testing.T) {
	var fault any
	s := start(t, Config{Fault: func(recovered any) { fault = recovered }})
	run(t, s, "kept=yes")
	job, _ := run(t, s, "read -p 'Go? '")
	s.handleEvent(job.shell, func() { panic("defect") })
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

func TestNumbersOfOverlappingJobsStayLow(t *testing.T) {
	s := start(t, Config{})
	var previous *Job
	for i := range maxClimb + 2 {
		job, err := s.Run(t.Context(), "read -r")
		if err != nil {
			t.Fatal(err)
		}
		if number := job.HandBack(); number != i%maxClimb+1 {
			t.Fatalf("call %d is job %d", i+1, number)
		}
		if previous != nil {
			previous.Stop()
			previous.Close()
		}
		previous = job
	}
}
