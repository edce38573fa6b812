package output

import "bytes"

// This file decides when output goes to a screen, and when to the flow.
//
// A program takes the screen by switching to the alternate screen, by moving the cursor to an absolute position,
// or by clearing as curses does under TERM=dumb. The flow takes over again when the program leaves the alternate screen,
// when a line break scrolls the primary screen, or when that screen is cleared and the cursor is at its top left.

// text takes plain text. addsCR says that its LFs also return the cursor.
func (t *terminal) text(p []byte, addsCR bool) {
	// Under TERM=dumb, curses clears by printing a screenful of spaces. The text is taken in pieces
	// that are shorter than that, so that only their ends need be looked at.
	screenful := t.height*t.width - 1
	for len(p) > 0 {
		piece := p[:characterStart(p, min(len(p), max(screenful, minPiece)))]
		p = p[len(piece):]
		rest := bytes.TrimLeft(piece, " ")
		spaces := len(piece) - len(rest)
		t.blankRun += spaces
		if len(rest) > 0 && t.blankRun >= screenful && t.blankRun <= screenful+t.width && screenful >= minPiece && !t.inAlternate {
			t.print(piece[:spaces], addsCR)
			t.startDumbScreen()
			piece = rest
		}
		t.print(piece, addsCR)
		if len(rest) > 0 {
			t.blankRun = len(rest) - len(bytes.TrimRight(rest, " "))
		}
	}
}

// minPiece is the area of the smallest terminal on which a run of spaces is taken for a clear.
const minPiece = 64

// lineFeed goes down a row of the active screen, and leaves the screen if ordinary text seems to follow.
func (t *terminal) lineFeed(returns bool) {
	s := t.active
	scrolled := s.lineFeed(returns || s.dumb) && s.top == 0
	switch {
	case t.inAlternate:
		// Only bulk output scrolls for this long, and the flow is far faster. The result still shows as a screen.
		if returns && s.plainScrolls > t.height {
			t.leaveScreen()
		}
	case scrolled, s.dumb && returns:
		t.leaveScreen()
	}
}

// flowSequence follows a sequence in ordinary text, where it may take the screen.
func (t *terminal) flowSequence(s *sequence, afterFormFeed bool) {
	f := &t.flow
	if !s.isAbsoluteMove() {
		f.sequence(s)
		return
	}
	if afterFormFeed {
		// That is how vim clears under TERM=dumb.
		f.backlog = bytes.TrimSuffix(f.backlog, []byte{'\f'})
		t.clearFlow()
		t.takeScreen()
		t.active.sequence(s)
		return
	}
	f.catchUp()
	x, y := s.target(f.x)
	switch {
	case x == 0 && y == 0 && len(f.rows) == 0: // what follows a plain `clear` is ordinary text
		f.moveTo(0, 0)
	case t.flow.hasSaved: // a status row, such as apt's progress bar
		f.moveTo(x, y)
		f.inStatus = true
	case x == 0 && y == 0:
		t.homePending = true
	default:
		t.takeScreen()
		t.active.sequence(s)
	}
}

// screenSequence follows a sequence on the active screen, where it may give way to ordinary text.
func (t *terminal) screenSequence(s *sequence) {
	screen := t.active
	if s.restoresCursor() && t.flow.hasSaved && !t.inAlternate {
		screen.moveTo(0, t.flow.saved.y)
		t.leaveScreen()
		return
	}
	if s.savesCursor() && !t.inAlternate {
		t.flow.saved, t.flow.hasSaved = screen.cursor(), false
	}
	screen.sequence(s)
	clearsOrMoves := s.isAbsoluteMove() || s.csi && s.final == 'J'
	if clearsOrMoves && !t.inAlternate && screen.isBlank() && screen.cursor() == (position{}) {
		t.leaveScreen()
		t.flow.cleared, t.flow.hasSaved = true, false
	}
}

// clearFlow blanks the flow and sends its cursor to the top left.
func (t *terminal) clearFlow() {
	t.flow.catchUp()
	t.flow.clear()
	t.flow.position, t.homePending = position{}, false
}

// setAlternate switches to the alternate screen, or to ordinary text. The flow keeps its rows meanwhile.
func (t *terminal) setAlternate(on bool) {
	f := &t.flow
	switch {
	case on && t.inAlternate:
		return
	case t.inAlternate:
		t.currentScreen().flush()
		t.active = nil
	case t.active != nil:
		t.leaveScreen()
	}
	t.inAlternate, t.homePending = on, false
	if !on {
		return
	}
	f.catchUp()
	f.flushBeforeClear(everyRow)
	t.history.settleFrame(nil)
	if t.alternate == nil {
		t.alternate = newScreen(t.height, t.width, &t.history, &t.answers)
	}
	t.alternate.reset()
	t.alternate.setWrap(!t.noWrap)
	f.region, f.inStatus, f.positioned = t.alternate.region, false, true
	t.active = t.alternate
}

// takeScreen sends later output to a screen, which starts with what the flow shows.
func (t *terminal) takeScreen() {
	if t.active != nil {
		return
	}
	s, f := t.alternate, &t.flow
	if !t.inAlternate {
		if t.primary == nil {
			t.primary = newScreen(t.height, t.width, &t.history, &t.answers)
		}
		s = t.primary
	}
	f.catchUp()
	s.showsAll = s.showsAll || f.cleared
	if !s.showsAll && f.lastScreen == nil {
		f.flushBeforeClear(isOrdinary)
	}
	if f.scrolled == t.height && f.lastScreen != nil {
		f.lastScreen.flush()
	}
	s.setRegion(f.region)
	s.setWrap(!t.noWrap)
	s.overlay(f.scrolled, f.rows)
	if t.homePending {
		f.position, t.homePending = position{}, false
	}
	s.moveTo(f.x, f.y)
	f.restartAt(0)
	f.lastScreen, f.positioned = nil, true
	t.active, s.dumb, s.plainScrolls = s, false, 0
}

// leaveScreen sends later output to the flow. The screen keeps its rows, in case the program comes back to it.
func (t *terminal) leaveScreen() {
	s, f := t.active, &t.flow
	f.restartAt(s.cursor().y)
	f.region, f.lastScreen, t.active = s.region, s, nil
}

// startDumbScreen takes back the spaces with which curses has cleared the terminal, and takes the screen.
func (t *terminal) startDumbScreen() {
	if t.active == nil {
		t.flush()
		t.history.trimSpaces()
		t.clearFlow()
		t.takeScreen()
	}
	t.active.clear()
	t.active.moveTo(0, 0)
	t.active.dumb = true
}
