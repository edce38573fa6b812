package calls

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"dshell/internal/printable"
	"dshell/proxy"
	"dshell/proxy/shell"
)

// These are bash's job builtins, for the jobs that are not children of the shell that asks. See jobs.bash in package arm.

// statusSuspended is what `fg` returns when its job goes back to the background, as after Ctrl-Z.
const statusSuspended = 128 + int(syscall.SIGTSTP)

func (c *call) answerBuiltin(ctx context.Context, name string, args []string) (status int) {
	jobs := c.jobs(ctx)
	switch name {
	case "jobs":
		return c.builtinJobs(jobs, args)
	case "wait":
		return c.builtinWait(ctx, jobs, args)
	case "disown":
		if slices.Contains(args, "-h") {
			return 0
		}
	}
	meant := jobs
	last := args[len(args)-1]
	if last != "-a" {
		job, _, found := c.resolve(jobs, last)
		if job == nil && !found || job == nil && name != "kill" {
			return c.complain(name, last, "no such job")
		}
		if job == nil {
			return c.complain(name, "("+last+")", "No such process")
		}
		meant = []*proxy.Job{job}
	}
	for _, job := range meant {
		switch name {
		case "kill":
			return c.builtinKill(job, args[:len(args)-1])
		case "fg":
			return c.builtinForeground(ctx, job)
		case "bg":
			job.Signal(syscall.SIGCONT)
			c.line(fmt.Sprintf("[%d]+ %s &", job.Info().Number, job.Info().Command))
		case "disown":
			job.Disown()
		}
	}
	return 0
}

// complain writes an error as bash would, and returns the usual status.
func (c *call) complain(builtin, word, problem string) (status int) {
	fmt.Fprintf(c.notes, "bash: %s: %s: %s\n", builtin, printable.Line(word), problem)
	return 1
}

// resolve returns the job that a specification or a process id means. For a process whose job is gone, it returns the status.
func (c *call) resolve(jobs []*proxy.Job, word string) (job *proxy.Job, status int, found bool) {
	spec, isSpec := strings.CutPrefix(word, "%")
	number, err := strconv.Atoi(spec)
	switch {
	case !isSpec:
		return c.session.ByProcess(number)
	case err == nil:
		job = byNumber(jobs, number)
	case len(jobs) == 0:
	case spec == "" || spec == "%" || spec == "+":
		job = jobs[len(jobs)-1]
	case spec == "-":
		job = jobs[max(0, len(jobs)-2)]
	default:
		part, anywhere := strings.CutPrefix(spec, "?")
		matches := slices.DeleteFunc(slices.Clone(jobs), func(job *proxy.Job) bool {
			at := strings.Index(job.Info().Command, part)
			return at < 0 || at > 0 && !anywhere
		})
		if len(matches) == 1 {
			job = matches[0]
		}
	}
	return job, 0, job != nil
}

func (c *call) builtinKill(job *proxy.Job, options []string) (status int) {
	options = slices.DeleteFunc(options, func(word string) bool { return word == "--" })
	signal := syscall.SIGTERM
	if len(options) > 0 {
		name := strings.TrimPrefix(options[len(options)-1], "-")
		number, err := strconv.Atoi(name)
		signal = syscall.Signal(number)
		if err != nil {
			signal = unix.SignalNum("SIG" + strings.TrimPrefix(strings.ToUpper(name), "SIG"))
		}
		const maxSignal = 64
		if err != nil && signal == 0 || signal < 0 || signal > maxSignal {
			return c.complain("kill", name, "invalid signal specification")
		}
	}
	info := job.Info()
	if info.Ended {
		return c.complain("kill", "%"+strconv.Itoa(info.Number), "no such job")
	}
	job.Signal(signal)
	return 0
}

func (c *call) builtinWait(ctx context.Context, jobs []*proxy.Job, args []string) (status int) {
	// With no job named, a call that was handed back is not waited for: it may well be a server.
	meant := slices.DeleteFunc(slices.Clone(jobs), func(job *proxy.Job) bool {
		return job.Info().Origin != proxy.FromAmpersand || job.StartedBy(c.caller)
	})
	named := slices.DeleteFunc(slices.Clone(args), func(word string) bool { return strings.IndexAny(word, "%0123456789") != 0 })
	if len(named) > 0 {
		meant = nil
	}
	for _, word := range named {
		job, status, found := c.resolve(jobs, word)
		switch {
		case !found:
			c.complain("wait", word, "no such job")
			return statusNotFound
		case job == nil:
			return status
		}
		meant = append(meant, job)
	}
	if len(args) > 0 && strings.HasPrefix(args[0], "-") && strings.Contains(args[0], "n") {
		if len(meant) == 0 {
			return statusNotFound
		}
		meant = []*proxy.Job{firstToEnd(ctx, meant)}
	}
	room := c.room
	for _, job := range meant {
		c.room = room / len(meant)
		status = c.waitForEnd(ctx, job)
	}
	if len(args) == 0 {
		return 0
	}
	return status
}

func firstToEnd(ctx context.Context, jobs []*proxy.Job) *proxy.Job {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan *proxy.Job, len(jobs))
	for _, job := range jobs {
		go func() {
			job.Wait(ctx, proxy.Until{End: true})
			ended <- job
		}()
	}
	return <-ended
}

// waitForEnd gives a job's output once it has ended, and returns its status.
func (c *call) waitForEnd(ctx context.Context, job *proxy.Job) (status int) {
	if job.Listing().Suspended {
		return statusSuspended
	}
	result := job.Wait(ctx, proxy.Until{End: true})
	if ctx.Err() != nil || result.State != proxy.Exited {
		return statusSuspended
	}
	c.tell(job, result, "")
	return c.Status
}

// builtinForeground returns when the job has ended, or would be handed back.
func (c *call) builtinForeground(ctx context.Context, job *proxy.Job) (status int) {
	c.line(job.Info().Command)
	if !job.TakeInput() || job.Info().Origin == proxy.FromCall {
		job.Signal(syscall.SIGCONT)
	}
	result := c.wait(ctx, job, proxy.Until{}, 0)
	if ctx.Err() != nil {
		job.Signal(syscall.SIGINT) // the interrupt was for the foreground job
		return statusInterrupted
	}
	c.tell(job, result, "")
	if result.State != proxy.Exited {
		return statusSuspended
	}
	return c.Status
}

func (c *call) builtinJobs(jobs []*proxy.Job, args []string) (status int) {
	options, meant := "", jobs
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		options, args = options+args[0][1:], args[1:]
	}
	unknown := strings.Trim(options, "lpnrs-")
	if unknown != "" {
		c.complain("jobs", "-"+unknown[:1], "invalid option")
		return 2
	}
	if len(args) > 0 {
		meant = nil
	}
	for _, word := range args {
		job, _, _ := c.resolve(jobs, "%"+strings.TrimPrefix(word, "%"))
		if job != nil {
			meant = append(meant, job)
		} else {
			status = c.complain("jobs", word, "no such job")
		}
	}
	for _, job := range meant {
		listing, info := job.Listing(), job.Info()
		state, mark := jobState(listing), " +-"[min(len(jobs)-slices.Index(jobs, job), 3)%3]
		if state == "Running" && info.Origin != proxy.FromCall {
			info.Command += " &"
		}
		switch {
		case strings.Contains(options, "r") && state != "Running", strings.Contains(options, "s") && state != "Stopped":
		case strings.Contains(options, "p"):
			if listing.PID != 0 {
				c.line(strconv.Itoa(listing.PID))
			}
		case strings.Contains(options, "l"):
			c.line(fmt.Sprintf("[%d]%c %5d %-24s%s", info.Number, mark, listing.PID, state, info.Command))
		default:
			c.line(fmt.Sprintf("[%d]%c  %-24s%s", info.Number, mark, state, info.Command))
		}
	}
	return status
}

// jobState returns bash's word for a job's state.
func jobState(listing proxy.Listing) string {
	switch end := listing.Ending; {
	case listing.Suspended:
		return "Stopped"
	case end == nil:
		return "Running"
	case end.Cause == shell.Unreaped && listing.State != "" && listing.State != "Running":
		return listing.State
	case end.Status == 0:
		return "Done"
	case end.Status > 128 && end.Status < 128+32:
		name := syscall.Signal(end.Status - 128).String()
		return strings.ToUpper(name[:1]) + name[1:]
	default:
		return "Exit " + strconv.Itoa(end.Status)
	}
}
