package main

import (
	"fmt"
	"regexp"
	"time"
	"unicode/utf8"

	"dshell/internal/client"
)

// A player stands in for the model. It knows only what the results have told it.
type player struct {
	session *client.Session
	port    string // the project's server listens there
	last    string // the last result
	cost    cost
	err     error // the first thing that went wrong; no call is made after it
}

func (p *player) call(command string) {
	if p.err != nil {
		return
	}
	began := time.Now()
	p.last = p.session.Call(command).String()
	took := time.Since(began)
	p.cost.calls++
	p.cost.characters += utf8.RuneCountInString(command + p.last)
	p.cost.time += took
	if *verbose {
		fmt.Printf("$ %s    # %.2f s\n%s\n", command, took.Seconds(), p.last)
	}
}

// sees reports whether the last result matches the pattern.
func (p *player) sees(pattern string) bool {
	return regexp.MustCompile("(?s)" + pattern).MatchString(p.last)
}

// learn sends the commands in turn until a result matches the pattern. It sends none if the last result already does.
func (p *player) learn(pattern string, commands ...string) {
	for _, command := range commands {
		if !p.sees(pattern) {
			p.call(command)
		}
	}
	if p.err == nil && !p.sees(pattern) {
		p.err = fmt.Errorf("no result matched %q; the last was:\n%s", pattern, p.last)
	}
}
