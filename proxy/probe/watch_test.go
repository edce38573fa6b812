package probe

import (
	"testing"
	"time"
)

func TestWatch(t *testing.T) {
	start := time.Unix(1000, 0)
	relay := JobState{Waits: InputOrEvent, LongTimeout: true, Occupied: true, Relays: true}
	for name, test := range map[string]struct {
		state     JobState
		clues     Clues
		doubted   bool
		hasServed bool
		change    func(*JobState, *Clues, time.Time)
		want      time.Duration
		verdict   Verdict // if it matters
	}{
		"blocked in read":          {state: JobState{Waits: OnlyInput}, want: 100 * time.Millisecond},
		"blocked amid chatter":     {state: JobState{Waits: OnlyInput}, change: printing, doubted: true, want: 100 * time.Millisecond},
		"working":                  {state: JobState{Waits: No}, clues: Clues{LastLine: "Go? "}, want: never},
		"woken again and again":    {state: JobState{Waits: OnlyInput}, change: func(s *JobState, _ *Clues, _ time.Time) { s.Wakeups++ }, want: never},
		"one reader after another": {state: JobState{Waits: OnlyInput}, change: func(s *JobState, _ *Clues, _ time.Time) { s.PID++ }, want: never},
		"polls and has asked":      {state: JobState{Waits: InputOrEvent}, clues: Clues{LastLine: "(gdb) "}, want: 150 * time.Millisecond},
		"asked, but doubted":       {state: JobState{Waits: InputOrEvent}, clues: Clues{LastLine: "Step: "}, doubted: true, want: 5 * time.Second},
		"polls and prints":         {state: JobState{Waits: InputOrEvent}, clues: Clues{LastLine: "Step: "}, change: printing, want: never},
		"polls and computes": {
			state: JobState{Waits: InputOrEvent}, clues: Clues{LastLine: "> "}, want: never,
			change: computing,
		},
		"polls in raw mode":   {state: JobState{Waits: InputOrEvent}, clues: Clues{Raw: true, LastLine: "[###  ] 50%"}, want: never},
		"rests in raw mode":   {state: JobState{Waits: InputOrEvent, LongTimeout: true}, clues: Clues{Raw: true}, want: 150 * time.Millisecond},
		"socket, no question": {state: JobState{Waits: InputOrEvent, LongTimeout: true}, clues: Clues{LastLine: "Connecting... "}, want: never},
		"redrawn screen":      {state: JobState{Waits: InputOrEvent}, clues: Clues{Screen: true}, change: printing, want: time.Second},
		"unknown and silent":  {state: JobState{Waits: Unknown}, want: never},
		"unknown and raw":     {state: JobState{Waits: Unknown}, clues: Clues{Raw: true}, want: 150 * time.Millisecond},

		"blocked beside a timer":             {state: JobState{Waits: OnlyInput, HasTimers: true}, want: time.Second, verdict: Asks},
		"asks beside a thread that computes": {state: JobState{Waits: OnlyInput, Running: true}, clues: Clues{LastLine: "Go? "}, change: computing, want: time.Second},
		"label, awaits a reply":              {state: JobState{Waits: InputOrEvent, Occupied: true}, clues: Clues{LastLine: "Building: "}, want: 10 * time.Second},
		"label, doubted":                     {state: JobState{Waits: InputOrEvent, Occupied: true}, clues: Clues{LastLine: "Building: "}, doubted: true, want: never},
		"short timeout":                      {state: JobState{Waits: OnlyInput, TimeLimit: 4 * time.Second}, want: never},
		"long timeout":                       {state: JobState{Waits: OnlyInput, TimeLimit: time.Minute}, want: 100 * time.Millisecond},
		"screen under a long timeout":        {state: JobState{Waits: InputOrEvent, TimeLimit: time.Minute}, clues: Clues{Screen: true}, want: never},
		"daemon draws the screen":            {state: JobState{OnSocket: true}, clues: Clues{Raw: true, Screen: true}, want: 150 * time.Millisecond},
		"silent on a pipe":                   {state: JobState{Waits: Unknown, Unprompted: true}, want: 3 * time.Second, verdict: SeemsToAsk},
		"silent on a pipe, doubted":          {state: JobState{Waits: Unknown, Unprompted: true}, doubted: true, want: never},
		"prompt on a pipe, doubted":          {state: JobState{Waits: Unknown, Unprompted: true}, clues: Clues{LastLine: "Name: "}, doubted: true, want: 5 * time.Second},
		"relay at a prompt":                  {state: relay, clues: Clues{Raw: true, LastLine: "❯ "}, want: 150 * time.Millisecond},
		"relay at an odd prompt":             {state: relay, clues: Clues{Raw: true, LastLine: "dev ⚡ "}, want: 600 * time.Millisecond},
		"relay at a label":                   {state: relay, clues: Clues{Raw: true, LastLine: "Name: "}, want: 600 * time.Millisecond},
		"silent relay":                       {state: relay, clues: Clues{Raw: true}, want: never},
		"relay at work":                      {state: relay, clues: Clues{Raw: true, LastLine: "Building... "}, want: never},
		"relay at an old prompt, doubted":    {state: relay, clues: Clues{Raw: true, LastLine: "$ "}, doubted: true, want: never},
		"relay at a fresh prompt, doubted":   {state: relay, clues: Clues{Raw: true, LastLine: "$ ", LastOutput: start}, doubted: true, want: 600 * time.Millisecond},
		"screen that reads nothing":          {clues: Clues{Raw: true, Screen: true}, change: redrawing, want: time.Second, verdict: SeemsToAsk},
		"screen that reads nothing, doubted": {clues: Clues{Raw: true, Screen: true}, doubted: true, want: never},
		"screen that computes":               {clues: Clues{Raw: true, Screen: true}, change: computing, want: never},
		"status row":                         {clues: Clues{Screen: true}, change: redrawing, want: never},
		"raw only because of sudo":           {state: JobState{Waits: Unknown, NotRaw: true}, clues: Clues{Raw: true}, want: never},
		"question under sudo":                {state: JobState{Waits: Unknown, NotRaw: true}, clues: Clues{Raw: true, LastLine: "Go? "}, want: 150 * time.Millisecond},
		"known server":                       {state: JobState{Serving: true}, hasServed: true, want: 400 * time.Millisecond, verdict: Serves},
		"known server that rebuilds":         {state: JobState{Serving: true}, hasServed: true, change: computing, want: never},
		"known server that reruns":           {state: JobState{Serving: true, Reruns: true}, hasServed: true, want: never},
		"idle server":                        {state: JobState{Serving: true}, want: 3 * time.Second, verdict: Serves},
		"server with shortcuts":              {state: JobState{Waits: OnlyInput, LongTimeout: true, Serving: true}, clues: Clues{Raw: true, Screen: true}, want: 3 * time.Second, verdict: Serves},
		"server that prints":                 {state: JobState{Serving: true}, change: printing, want: never},
		"server that computes":               {state: JobState{Serving: true}, change: computing, want: never},
		"server that runs programs":          {state: JobState{Serving: true}, change: func(s *JobState, _ *Clues, _ time.Time) { s.Processes++ }, want: never},
	} {
		watch, got := Watch{Doubted: test.doubted, HasServed: test.hasServed}, never
		for age := time.Duration(0); age < 12*time.Second && got == never; age += 50 * time.Millisecond {
			if test.change != nil {
				test.change(&test.state, &test.clues, start.Add(age))
			}
			if verdict := watch.Observe(test.state, test.clues, start.Add(age)); verdict != Working {
				got = age
				if test.verdict != Working && verdict != test.verdict {
					t.Errorf("%s: %s, want %s", name, verdict, test.verdict)
				}
			}
		}
		if got != test.want {
			t.Errorf("%s: a verdict after %v, want %v", name, got, test.want)
		}
	}
}

func printing(_ *JobState, clues *Clues, now time.Time) { clues.LastOutput = now }

func computing(state *JobState, _ *Clues, _ time.Time) { state.CPU += 40 * time.Millisecond }

func redrawing(state *JobState, clues *Clues, now time.Time) {
	state.PID++
	state.Processes++
	clues.LastOutput = now
}

func TestLongRestDoesNotHideARebuild(t *testing.T) {
	var watch Watch
	state, now := JobState{Serving: true}, time.Unix(1000, 0)
	watch.Observe(state, Clues{}, now)
	now = now.Add(time.Minute)
	if verdict := watch.Observe(state, Clues{}, now); verdict != Serves {
		t.Fatalf("at rest it %s", verdict)
	}
	clues := Clues{LastOutput: now}
	for range 20 {
		now, state.CPU = now.Add(100*time.Millisecond), state.CPU+80*time.Millisecond
		if verdict := watch.Observe(state, clues, now); verdict != Working {
			t.Fatalf("after computing for %v it %s", state.CPU, verdict)
		}
	}
}
