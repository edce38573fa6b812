package probe

import (
	"testing"
	"time"
)

func TestWatch(t *testing.T) {
	const never = time.Duration(-1)
	for name, test := range map[string]struct {
		sight   Sight
		clues   Clues
		doubted bool
		change  func(*Sight, *Clues, time.Time)
		want    time.Duration
	}{
		"blocked in read":          {sight: Sight{Waits: Surely}, want: 100 * time.Millisecond},
		"blocked amid chatter":     {sight: Sight{Waits: Surely}, change: printing, doubted: true, want: 100 * time.Millisecond},
		"working":                  {sight: Sight{Waits: No}, clues: Clues{LastLine: "Go? "}, want: never},
		"woken again and again":    {sight: Sight{Waits: Surely}, change: func(s *Sight, _ *Clues, _ time.Time) { s.Wakeups++ }, want: never},
		"one reader after another": {sight: Sight{Waits: Surely}, change: func(s *Sight, _ *Clues, _ time.Time) { s.PID++ }, want: never},
		"polls and has asked":      {sight: Sight{Waits: Perhaps}, clues: Clues{LastLine: "(gdb) "}, want: 150 * time.Millisecond},
		"asked, but doubted":       {sight: Sight{Waits: Perhaps}, clues: Clues{LastLine: "Step: "}, doubted: true, want: 5 * time.Second},
		"polls and prints":         {sight: Sight{Waits: Perhaps}, clues: Clues{LastLine: "Step: "}, change: printing, want: never},
		"polls and computes": {
			sight: Sight{Waits: Perhaps}, clues: Clues{LastLine: "> "}, want: never,
			change: func(s *Sight, _ *Clues, _ time.Time) { s.CPU += 40 * time.Millisecond },
		},
		"polls in raw mode":   {sight: Sight{Waits: Perhaps}, clues: Clues{Raw: true, LastLine: "[###  ] 50%"}, want: never},
		"rests in raw mode":   {sight: Sight{Waits: Perhaps, Patient: true}, clues: Clues{Raw: true}, want: 150 * time.Millisecond},
		"socket, no question": {sight: Sight{Waits: Perhaps, Patient: true}, clues: Clues{LastLine: "Connecting... "}, want: never},
		"redrawn screen":      {sight: Sight{Waits: Perhaps}, clues: Clues{Screen: true}, change: printing, want: time.Second},
		"unknown and silent":  {sight: Sight{Waits: Unknown}, want: never},
		"unknown and raw":     {sight: Sight{Waits: Unknown}, clues: Clues{Raw: true}, want: 150 * time.Millisecond},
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

func printing(_ *Sight, clues *Clues, now time.Time) { clues.LastOutput = now }
