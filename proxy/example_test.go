package proxy_test

import (
	"context"
	"fmt"
	"log"

	"dshell/proxy"
	"dshell/proxy/output"
)

// A command that asks a question is left as a job, and another runs beside it with the same state.
func Example() {
	ctx := context.Background()
	session, err := proxy.Start(ctx, proxy.Config{Argv: []string{"/bin/bash", "--noprofile", "--norc", "-i"}})
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()
	show := func(job *proxy.Job) {
		result := job.Wait(ctx, proxy.Until{})
		view := job.Read(1000, false, func(output.Omission) string { return "[cut]" })
		fmt.Printf("%s %d %q\n", result.State, result.Status, view.Text)
		job.Close()
	}

	var jobs []*proxy.Job
	for _, command := range []string{"greeting=hello", `read -p 'Name? ' name; echo "$greeting $name"`, "echo $greeting; exit 3"} {
		job, err := session.Run(ctx, command)
		if err != nil {
			fmt.Println(err)
			return
		}
		show(job)
		jobs = append(jobs, job)
	}
	jobs[1].Type("Ada")
	show(jobs[1])
	// Output:
	// exited 0 ""
	// needs input 0 "Name? "
	// exited 3 "hello\n"
	// exited 0 "hello Ada\n"
}
