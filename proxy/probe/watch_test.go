package probe

import (
	"testing"
	"time"
)

func TestWatch(t *testing.T) {
	const never = time.Duration(-1)
	for name, test := range map[string]struct {
		sight   JobState
		clues   Clues
		doubted bool
		change  func(*JobState, *Clues, time.Time)
		want    time.Duration
	}{
		"blocked in read":          {sight: JobState{Waits: OnlyInput}, want: 100 * time.Millisecond},
		"blocked amid chatter":     {sight: JobState{Waits: OnlyInput}, change: printing, doubted: true, want: 100 * time.Millisecond},
		"working":                  {sight: JobState{Waits: No}, clues: Clues{LastLine: "Go? "}, want: never},
		"woken again and again":    {sight: JobState{Waits: OnlyInput}, change: func(s *JobState, _ *Clues, _ time.Time) { s.Wakeups++ }, want: never},
		"one reader after another": {sight: JobState{Waits: OnlyInput}, change: func(s *JobState, _ *Clues, _ time.Time) { s.PID++ }, want: never},
		"polls and has asked":      {sight: JobState{Waits: InputOrEvent}, clues: Clues{LastLine: "(gdb) "}, want: 150 * time.Millisecond},
		"asked, but doubted":       {sight: JobState{Waits: InputOrEvent}, clues: Clues{LastLine: "Step: "}, doubted: true, want: 5 * time.Second},
		"polls and prints":         {sight: JobState{Waits: InputOrEvent}, clues: Clues{LastLine: "Step: "}, change: printing, want: never},
		"polls and computes": {
			sight: JobState{Waits: InputOrEvent}, clues: Clues{LastLine: "> "}, want: never,
			change: func(s *JobState, _ *Clues, _ time.Time) { s.CPU += 40 * time.Millisecond },
		},
		"polls in raw mode":   {sight: JobState{Waits: InputOrEvent}, clues: Clues{Raw: true, LastLine: "[###  ] 50%"}, want: never},
		"rests in raw mode":   {sight: JobState{Waits: InputOrEvent, LongTimeout: true}, clues: Clues{Raw: true}, want: 150 * time.Millisecond},
		"socket, no question": {sight: JobState{Waits: InputOrEvent, LongTimeout: true}, clues: Clues{LastLine: "Connecting... "}, want: never},
		"redrawn screen":      {sight: JobState{Waits: InputOrEvent}, clues: Clues{Screen: true}, change: printing, want: time.Second},
		"unknown and silent":  {sight: JobState{Waits: Unknown}, want: never},
		"unknown and raw":     {sight: JobState{Waits: Unknown}, clues: Clues{Raw: true}, want: 150 * time.Millisecond},
	} {
		watch, start, got := Watch{Doubted: test.doubted}, time.Unix(1000, 0), never
		for age := time.Duration(0); age < 9*time.Second && got == never; age += 50 * time.Millisecond {
			if test.change != nil {
				test.change(&test.sight, &test.clues, start.Add(age))
			}
			if watch.Waiting(test.sight, test.clues, start.Add(age)) {
				got = age
			}
		}
		if got != test.want {
			t.Errorf("%s: waiting from %v, want %v", name, got, test.want)
		}
	}
}

func printing(_ *JobState, clues *Clues, now time.Time) { clues.LastOutput = now }
