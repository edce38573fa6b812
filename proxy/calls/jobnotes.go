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
)

// handBackNote words a job that runs on. Only its first note lists the calls.
func handBackNote(info proxy.Info, result proxy.Result, first bool) string {
	subject := "job " + strconv.Itoa(info.Number)
	if first && result.Program != "" {
		subject += " (" + printable.Line(result.Program) + ")"
	}
	var note, calls string
	switch result.State {
	case proxy.NeedsInput:
		note, calls = subject+questionNote(info, result, first), "dshell_input 'TEXT' (adds Enter), dshell_keys KEY..., dshell_eof, dshell_wait or dshell_stop."
	case proxy.Serving:
		note, calls = subject+" is "+activity(result)+".", "dshell_wait [--until REGEX] [SECONDS] for new output, or dshell_stop."
	default:
		note = fmt.Sprintf("%s is still running after %s.", subject, rounded(info.Age))
		calls = "dshell_wait [--until REGEX] [SECONDS], dshell_input 'TEXT', dshell_keys KEY... or dshell_stop."
	}
	switch {
	case !first || result.Stopped && result.State == proxy.NeedsInput:
		return note
	case result.Blocks:
		return note + " Send " + calls
	}
	return note + " Other commands run beside it. For the job, send " + calls
}

// questionNote returns what follows the name of a job that waits for input.
func questionNote(info proxy.Info, result proxy.Result, first bool) string {
	note := " is waiting for input"
	if !result.Sure {
		note = " seems to be waiting for input"
	}
	switch {
	case result.Stopped && info.Origin == proxy.FromAmpersand:
		return " is stopped, waiting for input. Send dshell_input, dshell_keys or dshell_stop."
	case result.Stopped:
		return " is stopped for using the terminal from the background, where no input reaches it. Send dshell_stop."
	case result.AtPrompt:
		return note + " at a shell's prompt. Send dshell_enter to run the next calls there."
	case result.Secret:
		return note + ". The user can type a secret with `dshell attach` while you dshell_wait."
	case result.NoTerminal && first:
		return note + ". " + noTerminalNote
	case result.Keys && !first:
		return note + "; dshell_keys also works."
	}
	return note + "."
}

func filterNote(filter string) string {
	return "Nothing shows because " + printable.Line(filter) + " holds the output back; run it without that pipe to follow it."
}

func newsNotes(number, lines int, last []string) []string {
	notes := []string{fmt.Sprintf("job %d has printed %d new lines:", number, lines)}
	switch {
	case lines == 1:
		notes[0] = fmt.Sprintf("job %d has printed:", number)
	case lines > len(last):
		notes[0] = fmt.Sprintf("job %d has printed %d new lines, which dshell_wait --job %[1]d gives. Among the last:", number, lines)
	}
	for _, line := range last {
		notes = append(notes, "| "+line)
	}
	return notes
}

func receiverNote(info proxy.Info) string {
	return fmt.Sprintf("this input went to job %d (%s).", info.Number, excerpt(info.Command, 30))
}

// answerCall returns the call that gives text to a job.
func answerCall(number int, needsNumber bool, text string) string {
	text = strings.TrimSpace(text)
	name, argument := callInput, "'TEXT'"
	switch {
	case keyBytes(text, false) != text:
		name, argument = callKeys, "'"+text+"'"
	case len(text) <= 40 && text == printable.Line(text) && !strings.Contains(text, "'"):
		argument = "'" + text + "'"
	}
	if needsNumber {
		name += " --job " + strconv.Itoa(number)
	}
	return name + " " + argument
}

func answerNote(number int, needsNumber bool, command string) string {
	call := answerCall(number, needsNumber, command)
	if strings.HasPrefix(call, callKeys) {
		return fmt.Sprintf("that ran in the shell. For job %d, send %s, or dshell_input for a line.", number, call)
	}
	return fmt.Sprintf("that ran in the shell. To answer job %d, send %s, or dshell_keys for keys.", number, call)
}

func heldBackNote(number int, needsNumber bool, command string) string {
	return fmt.Sprintf("nothing was run, because job %d is waiting for input. To answer it, send %s. To run `%s` in the shell, send it again.",
		number, answerCall(number, needsNumber, command), command)
}

func noInputYetNote(info proxy.Info) string {
	if info.Origin == proxy.FromCall {
		return "the command has not begun yet. Send dshell_wait."
	}
	return fmt.Sprintf("job %d runs in the background, where no input reaches it. To answer it, start it as a call of its own, without &.", info.Number)
}

func enterNote(info proxy.Info, err error) string {
	switch {
	case err == nil:
		return fmt.Sprintf("the next calls go to the shell of job %d, until dshell_leave or `exit`.", info.Number)
	case errors.Is(err, proxy.ErrNoRelay):
		return fmt.Sprintf("job %d is not at a shell's prompt, so it was not entered. Use dshell_input.", info.Number)
	}
	return fmt.Sprintf("job %d was sent one line, and did not answer it as sh, bash or zsh would. It was not entered. Use dshell_input.", info.Number)
}

func leftNote(number int) string {
	if number == 0 {
		return "no shell was entered, so the next calls go to the local one as before."
	}
	return fmt.Sprintf("the next calls go to the local shell. While job %d runs, dshell_enter --job %[1]d returns there.", number)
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
		return "watching for changes or events"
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
	case result.Cause == shell.Unreaped:
		note = fmt.Sprintf("job %d (%s) has ended, with a status that is not known.", info.Number, excerpt(info.Command, 30))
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
	case ended && status != 0:
		note = fmt.Sprintf("nothing is running, since job %d has ended with status %d.", number, status)
	case named:
		note = fmt.Sprintf("there is no job %d.", number)
	}
	if len(running) > 0 {
		return note + " Still running, for --job N: " + numbers(running) + "."
	}
	return note + " Send an ordinary command."
}
