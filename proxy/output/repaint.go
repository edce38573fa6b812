package output

import "fmt"

// Repaint returns bytes that draw, on a real terminal, what the command's terminal shows. It marks nothing as read.
// A screen is drawn from the top, with its cursor. Ordinary text is drawn from the start of the cursor's line,
// and ends with the unfinished line.
func (l *Log) Repaint() (paint []byte) {
	t := &l.terminal
	t.catchUp()
	if t.alternate {
		paint = append(paint, "\x1b[?1049h"...)
	}
	if t.isScreen() {
		paint = append(paint, "\x1b[H\x1b[2J"...)
	}
	t.row()
	for y, r := range t.rows {
		if y > 0 {
			paint = append(paint, "\r\n"...)
		}
		paint = r.appendText(paint, 0)
	}
	if below := len(t.rows) - 1 - t.y; below > 0 {
		paint = fmt.Appendf(paint, "\x1b[%dA", below)
	}
	if !t.isAtEnd() {
		paint = fmt.Appendf(paint, "\x1b[%dG", t.x+1)
	}
	return paint
}
