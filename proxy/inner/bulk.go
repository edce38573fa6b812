package inner

import "golang.org/x/sys/unix"

// Most of a terminal's cost is its output processing, so that is turned off while much plain text flows.
// The flag bulkMark, which means nothing by itself, shows that this was dshell's doing and not a program's.
// Programs and bash save and restore the modes, and the mark goes with them.
const bulkMark = unix.OFDEL

// SetBulk turns output processing off, or on again if dshell has turned it off. It does not wait for that.
func (t *terminal) SetBulk(on bool) {
	if !canPauseOutput {
		return
	}
	t.wantsBulk.Store(on)
	go func() {
		t.switching.Lock()
		defer t.switching.Unlock()
		if t.closed {
			return
		}
		// Each byte has to be read under the modes that it was written under, or CRs would be lost or made up.
		pauseOutput(t.slave, true)
		defer pauseOutput(t.slave, false)
		t.reader.Drain()
		settings := SettingsOf(t.slave)
		switch {
		case settings == nil:
			return
		case t.wantsBulk.Load() && settings.Oflag&unix.OPOST != 0 && settings.Lflag&unix.ICANON != 0:
			settings.Oflag = settings.Oflag&^unix.OPOST | bulkMark
		case !t.wantsBulk.Load() && settings.Oflag&bulkMark != 0:
			settings.Oflag = settings.Oflag&^bulkMark | unix.OPOST
		default:
			return
		}
		_ = unix.IoctlSetTermios(t.slave, setModes, settings) // the old modes are right too
	}()
}
