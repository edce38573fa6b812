package calls

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"dshell/internal/printable"
	"dshell/proxy"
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
	misplacedNote   = "a dshell_* call works only at the start of a command."
	noJobsNote      = "no job is running. `jobs` lists those started with &."
	noInputNote     = "the job had already ended, so it got no input."
	notBegunNote    = "the command has not begun yet. Send dshell_wait."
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

func notRunNote(err error, nested string) string {
	switch {
	case errors.Is(err, proxy.ErrTooManyJobs):
		return fmt.Sprintf("nothing was run, because %d jobs are running. See dshell_jobs, and end one with dshell_stop --job N.", proxy.MaxJobs)
	case errors.Is(err, proxy.ErrBusy) && nested != "":
		return "nothing was run, because the nested " + printable.Line(nested) + " is busy with a job, and another shell would not be the same. " +
			"Send dshell_input, dshell_wait or dshell_stop; there, start a server with &."
	case errors.Is(err, proxy.ErrBusy):
		return "nothing was run, because this shell is busy with a job, and its state cannot be copied. Send dshell_input, dshell_wait or dshell_stop."
	}
	return "nothing was run, because no new shell could be had (" + printable.Line(err.Error()) + "). Send it again, or first stop a job."
}

// handBackNote words a job that runs on. Only its first note lists the calls.
func handBackNote(number int, result proxy.Result, first bool, age time.Duration) string {
	subject := "job " + strconv.Itoa(number)
	if first && result.Program != "" {
		subject += " (" + printable.Line(result.Program) + ")"
	}
	var note, calls string
	switch result.State {
	case proxy.NeedsInput:
		if note = subject + " is waiting for input."; !result.Sure {
			note = subject + " seems to be waiting for input."
		}
		calls = "dshell_input 'TEXT' (adds Enter), dshell_keys KEY..., dshell_eof, dshell_wait or dshell_stop."
		if result.Keys && !first {
			note = strings.TrimSuffix(note, ".") + "; dshell_keys also works."
		}
		if result.NoTerminal && first {
			note += " " + noTerminalNote
		}
	case proxy.Serving:
		note, calls = subject+" is "+activity(result)+".", "dshell_wait [--until REGEX] [SECONDS] for new output, or dshell_stop."
	default:
		note = fmt.Sprintf("%s is still running after %s.", subject, rounded(age))
		calls = "dshell_wait [--until REGEX] [SECONDS], dshell_input 'TEXT', dshell_keys KEY... or dshell_stop."
	}
	switch {
	case result.Stopped && result.State == proxy.NeedsInput:
		return subject + " is stopped for using the terminal from the background, where no input reaches it. Send dshell_stop."
	case first && result.Blocks:
		return note + " Send " + calls
	case first:
		return note + " Other commands run beside it. For the job, send " + calls
	}
	return note
}

func matchNote(awaited, matched bool) string {
	switch {
	case matched:
		return " A line has matched."
	case awaited:
		return " No line has matched."
	}
	return ""
}

func activity(result proxy.Result) string {
	switch {
	case len(result.Ports) == 1:
		return "listening on port " + numbers(result.Ports)
	case len(result.Ports) > 1:
		return "listening on ports " + numbers(result.Ports)
	case result.State == proxy.Serving:
		return "watching for changes"
	}
	return ""
}

func numbers(list []int) string {
	const most = 12
	text := strings.Trim(strings.ReplaceAll(fmt.Sprint(list[:min(len(list), most)]), " ", ", "), "[]")
	if len(list) > most {
		text += "…"
	}
	return text
}

func rounded(age time.Duration) time.Duration {
	if age < 10*time.Second {
		return age.Round(100 * time.Millisecond)
	}
	return age.Round(time.Second)
}

// excerpt returns the start of a command, on one line.
func excerpt(command string, length int) string {
	text := []rune(strings.Join(strings.Fields(command), " "))
	if len(text) > length {
		text = append(text[:length], '…')
	}
	return printable.Line(string(text))
}

func jobLine(info proxy.Info, result proxy.Result, saved string) string {
	line := fmt.Sprintf("job %d: %s | %s | %s", info.Number, excerpt(info.Command, 80), result.State, rounded(info.Age))
	if len(result.Ports) > 0 {
		line += " | " + activity(result)
	}
	if saved != "" {
		line += " | output in " + printable.Line(saved)
	}
	return line
}

func jobEndedNote(info proxy.Info, result proxy.Result, hasOutput bool) string {
	note := fmt.Sprintf("job %d (%s) has ended, with status %d.", info.Number, excerpt(info.Command, 30), result.Status)
	switch {
	case result.Cause >= shell.Unknown:
		note = fmt.Sprintf("job %d (%s) was lost with its shell.", info.Number, excerpt(info.Command, 30))
	case result.StartedShell != "":
		note = fmt.Sprintf("job %d has started a shell.", info.Number)
	}
	if hasOutput {
		note += " Its last output:"
	}
	return note
}

func jobStatusNote(number, status int) string {
	return fmt.Sprintf("job %d has ended, with status %d.", number, status)
}

func noSuchJobNote(number, status int, ended, named bool, running []int) string {
	note := "nothing is running."
	switch {
	case ended && (named || len(running) > 0):
		note = jobStatusNote(number, status)
	case named:
		note = fmt.Sprintf("there is no job %d.", number)
	}
	if len(running) > 0 {
		return note + " Still running, for --job N: " + numbers(running) + "."
	}
	return note + " Send an ordinary command."
}

// endNotes words how a command has ended, where its status does not say it all.
func endNotes(result proxy.Result, command string) []string {
	var sentences []string
	switch result.Cause {
	case shell.Errexit:
		sentences = append(sentences, "errexit stopped the command here.")
	case shell.Unknown:
		sentences = append(sentences, "the command's status is not known.")
	case shell.NotRun:
		sentences = append(sentences, "nothing was run, because the shell had just ended. Send the command again if it suits the next.")
	case shell.NotAShell:
		sentences = append(sentences, "nothing was run, because the shell does not answer. Check its start-up files.")
	case shell.Finished, shell.Exit:
	}
	if result.Malformed && hasHereDocumentInSubstitution(command) {
		sentences = append(sentences, hereDocumentNote)
	}
	if sentences = append(sentences, shellNotes(result)...); len(sentences) == 0 {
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
	if result.Successor != nil {
		notes = append(notes, takeoverNote(result.Successor, false))
	}
	return notes
}

// takeoverNote words a successor that has taken over before the call's command, or after it.
func takeoverNote(t *proxy.Takeover, before bool) string {
	note := "the shell exited"
	if t.Unresponsive {
		note = "the shell stopped answering"
	}
	switch {
	case t.Beside != 0:
		note = fmt.Sprintf("job %d goes on beside this new shell, which has its folder and the state from before its call.", t.Beside)
	case t.Carried == proxy.Everything:
		note += ", and a new one has its state."
	case t.Carried == proxy.Nothing:
		note += ", and a new one starts afresh: its folder, variables and functions are lost."
	case before:
		note += ". This new one has the state from before the last command, whose changes to folder and variables are lost."
	default:
		note += ". A new one has the state from before this command, whose changes to folder and variables are lost."
	}
	lost := t.Lost[:min(len(t.Lost), 8):min(len(t.Lost), 8)]
	if more := len(t.Lost) - len(lost); more > 0 {
		lost = append(lost, fmt.Sprint(more, " more"))
	}
	if t.FolderLost {
		lost = append(lost, "the folder, which is gone")
	}
	if t.Redirected {
		lost = append(lost, "redirections made with exec")
	}
	if len(t.Descriptors) > 0 {
		lost = append(lost, "open descriptors ("+numbers(t.Descriptors)+")")
	}
	if len(lost) > 0 {
		note += " Not carried over: " + printable.Line(strings.Join(lost, ", ")) + "."
	}
	return note
}
