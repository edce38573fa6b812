package output

import "fmt"

// Repaint returns bytes that draw, on a real terminal, what the command's terminal shows. It marks nothing as read.
// A screen is drawn from the top, with its cursor and without colours. Ordinary text is drawn from the start of
// the real cursor's line, and ends with the unfinished line.
func (l *Log) Repaint() (paint []byte) {
	t := l.terminal
	if t.inAlternate {
		paint = append(paint, "\x1b[?1049h"...)
	}
	if t.applicationKeys {
		paint = append(paint, "\x1b[?1h"...)
	}
	s := t.currentScreen()
	if s != nil {
		return s.repaint(paint)
	}
	return t.flow.repaint(paint)
}

func (s *screen) repaint(paint []byte) []byte {
	paint = append(paint, "\x1b[H\x1b[2J"...)
	for y, line := range s.lines() {
		if line != "" {
			paint = fmt.Appendf(paint, "\x1b[%dH%s", y+1, line)
		}
	}
	if s.region != (region{0, s.height - 1}) {
		paint = fmt.Appendf(paint, "\x1b[%d;%dr", s.top+1, s.bottom+1)
	}
	at := s.cursor()
	return fmt.Appendf(paint, "\x1b[%d;%dH", at.y+1, min(at.x+1, s.width))
}

func (f *flow) repaint(paint []byte) []byte {
	f.catchUp()
	f.rowAt(f.y)
	first := 0
	for first < f.y && f.rows[first].isBlank() {
		first++
	}
	for y, r := range f.rows[first:] {
		if y > 0 && !f.rows[first+y-1].wrapped {
			paint = append(paint, "\r\n"...)
		}
		paint = r.appendText(paint, 0)
	}
	below := len(f.rows) - 1 - f.y
	if below > 0 {
		paint = fmt.Appendf(paint, "\x1b[%dA", below)
	}
	if below > 0 || f.x != len(f.row().cells) {
		paint = fmt.Appendf(paint, "\x1b[%dG", f.x+1)
	}
	return paint
}
