package calls

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"dshell/internal/printable"
	"dshell/proxy"
	"dshell/proxy/script"
	"dshell/proxy/shell"
	"dshell/wrapper"
)

const notePrefix = "dshell: "

// NewShellNote is for the first call after the shell has ended, where no harness says so.
const NewShellNote = "the last shell has ended, so this is a new one, in the first folder and with none of the old state or jobs."

const (
	backgroundNote  = "background jobs printed this since the last call:"
	ownOutputNote   = "this call's output follows."
	interruptedNote = "nothing was run, because the call was interrupted while it arrived."
	cancelledNote   = "the wait was cancelled. Send dshell_wait for the job's output."
	emptyCheckNote  = "histexpand_check needs a command after it, unquoted."
	faultNote       = "a fault in dshell ended this call, and the command may have run. dshell_jobs shows whether it still does."
	misplacedNote   = "in an entered shell, a dshell_* call works only at the start of a command, and expands nothing."
	noJobsNote      = "no job is running."
	noInputNote     = "the job had already ended, so it got no input."
	undeliveredNote = "jobs had printed this for the call that was cancelled:"
	unstoppableNote = "it does not stop, even for SIGKILL."
	noTerminalNote  = "There is no terminal in this sandbox, so it sees a pipe and may act differently: if it should not read, " +
		"stop it and name a file or folder. The operator can give you a terminal with `dshell setup`, which runs `dshell lend`."
	hereDocumentNote = "bash 3.2 misreads quotes and brackets in a here-document inside $( ). Give it on standard input, as in " +
		"git commit -F - <<'EOF', or first read it: IFS= read -r -d '' text <<'EOF'."
)

func unsendableNote(err error) string {
	advice := "Split it over several calls."
	if errors.Is(err, wrapper.ErrNUL) {
		advice = `To write that byte, use printf '\0'.`
	}
	return fmt.Sprintf("nothing was run, because %v. %s", err, advice)
}

func malformedNote(err error) string {
	return "nothing was done, because " + printable.Line(err.Error()) + "."
}

func notRunNote(err error, shell proxy.Shell) string {
	const whileBusy = " is busy with a job, and another shell would not be the same. Send dshell_input, dshell_wait or dshell_stop; there, start a server with &."
	switch {
	case errors.Is(err, proxy.ErrConnectionLost):
		return "nothing was run, because the entered shell is gone. The next calls run in the local shell; send this one again only if it is meant for there."
	case errors.Is(err, proxy.ErrBusy) && shell.Entered != 0:
		return "nothing was run, because the entered shell" + whileBusy + " dshell_leave returns to the local shell."
	case errors.Is(err, proxy.ErrTooManyJobs):
		return fmt.Sprintf("nothing was run, because %d jobs are running. See dshell_jobs, and end one with dshell_stop --job N.", proxy.MaxJobs)
	case errors.Is(err, proxy.ErrBusy) && shell.Nested != "":
		return "nothing was run, because the nested " + printable.Line(shell.Nested) + whileBusy
	case errors.Is(err, proxy.ErrBusy):
		return "nothing was run, because this shell is busy with a job, and its state cannot be copied. Send dshell_input, dshell_wait or dshell_stop."
	}
	return "nothing was run, because no new shell could be had (" + printable.Line(err.Error()) + "). Send it again, or first stop a job."
}

// endNotes words how a command has ended, where its status does not say it all.
func endNotes(result proxy.Result, command string) []string {
	var sentences []string
	switch result.Cause {
	case shell.Errexit:
		sentences = append(sentences, "errexit stopped the command here.")
	case shell.Unknown:
		sentences = append(sentences, "the command's status is not known.")
	case shell.Unreaped:
		sentences = append(sentences, "the job has ended, but its status is not known.")
	case shell.NotRun:
		sentences = append(sentences, "nothing was run, because the shell had just ended. Send the command again if it suits the next.")
	case shell.NotAShell:
		sentences = append(sentences, "nothing was run, because the shell does not answer. Check its start-up files.")
	case shell.Finished, shell.Exit:
	}
	if result.Malformed && script.HasHereDocumentInSubstitution(command) {
		sentences = append(sentences, hereDocumentNote)
	}
	sentences = append(sentences, shellNotes(result)...)
	if len(sentences) == 0 {
		return nil
	}
	for i, sentence := range sentences[1:] {
		sentences[1+i] = strings.ToUpper(sentence[:1]) + sentence[1:]
	}
	return []string{strings.Join(sentences, " ")}
}

// shellNotes says which shell takes the next calls, if that has changed.
func shellNotes(result proxy.Result) (notes []string) {
	if result.EndedShell != "" {
		notes = append(notes, "the nested "+printable.Line(result.EndedShell)+" has ended, so the next calls go to the shell that started it.")
	}
	if result.StartedShell != "" {
		notes = append(notes, "the next calls go to this "+printable.Line(result.StartedShell)+", until `exit`.")
	}
	switch {
	case result.ConnectionLost:
		notes = append(notes, fmt.Sprintf("the entered shell of job %d has ended or lost its connection, and the status is the job's. Send dshell_leave to go on locally.", result.Left))
	case result.Left != 0:
		notes = append(notes, fmt.Sprintf("the entered shell of job %d has ended, so the next calls go to the shell that started that job.", result.Left))
	case result.Successor != nil:
		notes = append(notes, successionNote(result.Successor, false))
	}
	return notes
}

// successionNote words a successor that has taken over before the call's command, or after it.
// One that stands beside a job needs no words, unless it lacks something.
func successionNote(s *proxy.Succession, before bool) string {
	if s == nil {
		return ""
	}
	lost := s.Lost[:min(len(s.Lost), 8):min(len(s.Lost), 8)]
	more := len(s.Lost) - len(lost)
	if more > 0 {
		lost = append(lost, fmt.Sprint(more, " more"))
	}
	if s.Carried == proxy.UpToALoop {
		lost = append(lost, "the variables that a long loop has set")
	}
	if s.FolderLost {
		lost = append(lost, "the folder, which is gone")
	}
	if s.Redirected {
		lost = append(lost, "redirections made with exec")
	}
	if len(s.Descriptors) > 0 {
		lost = append(lost, "open descriptors ("+numbers(s.Descriptors)+")")
	}
	note := "the shell exited"
	if s.Unresponsive {
		note = "the shell stopped answering"
	} else if s.Beside {
		note = "a job has the last shell"
	}
	switch {
	case s.Carried == proxy.Nothing:
		note += ", and a new one starts afresh: its folder, variables and functions are lost."
	case s.Beside && len(lost) == 0:
		return ""
	case s.Carried == proxy.UpToAStep:
		note += ", and a new one has its state as of the last program that it started."
	case s.Carried != proxy.BeforeLastCommand:
		note += ", and a new one has its state."
	case before:
		note += ". This new one has the state from before the last command, whose changes to folder and variables are lost."
	default:
		note += ". A new one has the state from before this command, whose changes to folder and variables are lost."
	}
	if len(lost) > 0 {
		note += " Not carried over: " + printable.Line(strings.Join(lost, ", ")) + "."
	}
	return note
}

// failureNotes words the failures that a call's pipelines have hidden, in one note at most. Printed is its output.
func failureNotes(failures []script.Failure, printed string) []string {
	const most = 3
	var parts []string
	for _, failure := range failures {
		if len(parts) < most && !failure.MayBeBrokenPipe(printed) {
			parts = append(parts, fmt.Sprintf("%s failed with status %d", excerpt(cmp.Or(failure.Program, "a stage"), 20), failure.Status))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return []string{"before a pipe, " + strings.Join(parts, ", and ") + "."}
}
