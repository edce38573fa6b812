package arm

import "fmt"

// These functions return the texts of dshell's own commands, which have the kind Chore or Retirement.

// Retire is for a shell that has got a successor. If cleansUp is set, it runs the EXIT action that the
// last command has set, which ended with status. It closes the descriptors.
func Retire(cleansUp bool, status int, descriptors []int) string {
	text := `{ \__dshell_retire ` + joinNumbers(descriptors) + `; } 2>/dev/null`
	if cleansUp {
		return fmt.Sprintf(`{ \__dshell_clean_up %d "$@"; } 19>&2 2>/dev/null; %s`, status, text)
	}
	return text
}

// Reap asks for a list of the jobs, with the statuses of the given children, which have ended.
func Reap(children []int) string { return `\__dshell_list_jobs -l ` + joinNumbers(children) }

// Foreground gives the terminal to the job with that number in the shell's table, and ends with the job's status.
func Foreground(slot int) string { return fmt.Sprintf(`\builtin fg %%%d >/dev/null`, slot) }

// JobFunctions defines the functions that let a successor use the jobs of earlier shells.
func (s *Shell) JobFunctions() string { return s.load(jobsScript) }

// Reserve makes a successor number its own jobs from highest+1 on, and tells it the process ids of the earlier jobs.
// It leaves the placeholder's id in $!, and lists the jobs.
func Reserve(highest int, earlier []int) string {
	return fmt.Sprintf(`\__dshell_reserve %d '%s'`, highest, joinNumbers(earlier))
}
