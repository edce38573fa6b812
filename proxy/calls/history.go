package calls

import (
	"context"
	"strings"
	"time"

	"dshell/histexpand"
	"dshell/proxy/check"
	"dshell/proxy/findings"
	"dshell/wrapper"
)

// judge returns the verdict on history expansion. If that panics, the call proceeds.
func (c *call) judge(ctx context.Context, line wrapper.Call) (result check.Result) {
	defer func() {
		if fault := recover(); fault != nil {
			c.Handler.record(findings.OfFault(fault, time.Now()))
			result = check.Result{Verdict: histexpand.Verdict{Fate: histexpand.Intact}}
		}
	}()
	ctx, cancel := c.withDeadline(ctx, 0)
	defer cancel()
	history := c.session.History(ctx)
	if line.Start == "" {
		history.Enabled, line = false, check.Sample(line.Command) // no line was typed
	}
	result = c.options.Policy.Judge(line, history)
	c.record.Judge(result.Verdict, result.Shell.Version)
	return result
}

func (c *call) check(ctx context.Context, command string) {
	if command == "" {
		c.refuse(emptyCheckNote)
		c.Status = 2
		return
	}
	line := check.Sample(command)
	result := c.judge(ctx, line)
	c.record.Hazards = nil // nothing was at stake
	c.output(c.session.Fit(result.Explain(line), c.roomBefore(nil), describe))
	c.exit(0)
	if result.Refused {
		c.Status = 1
	}
}

// cutCheck returns what follows histexpand_check and the next character, if that is command's first word.
func cutCheck(command string) (rest string, found bool) {
	rest, found = strings.CutPrefix(strings.TrimLeft(command, blanks), callCheck)
	return rest[min(1, len(rest)):], found && (rest == "" || strings.Contains(blanks+";&|<>", rest[:1]))
}
