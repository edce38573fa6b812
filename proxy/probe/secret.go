package probe

var (
	secretForms = anyOf(`\b(pass ?(word|phrase|code)|pin|token|secret|otp|verification code)\b.*[:?>] *$`)
	choiceForms = anyOf(`\by(es)?/no?\b`, `\? *$`)
)

// AsksForSecret reports whether a job that waits for input seems to want it hidden. Line is the cursor's.
//
// A harness turns the terminal's echo off for good, so that flag tells nothing. But bash's `read -s` leaves
// another trace in the modes, which is echoWasTurnedOff, and most programs read a password from /dev/tty.
func AsksForSecret(state JobState, line string, raw, echoWasTurnedOff bool) bool {
	line = endOf(line)
	if secretForms.MatchString(line) {
		return true
	}
	readsTerminalItself := state.Waits == OnlyInput && state.Stdin == NotOnStdin
	return !raw && (echoWasTurnedOff || readsTerminalItself && promptIn(line) != noPrompt && !choiceForms.MatchString(line))
}
