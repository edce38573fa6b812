package inner

import (
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"dshell/internal/findings"
	"dshell/proxy/lend"
)

// A terminal is a second PTY. Its slave stays open, so that no output is lost when bash exits.
type terminal struct {
	files         [2]*os.File // own the descriptors
	master, slave int
}

func openTerminal(outer int) (*terminal, error) {
	master, slave, err := pty.Open()
	if err != nil {
		master, slave, err = lend.Borrow(findings.StateFolder())
	}
	if err != nil {
		return nil, err
	}
	t := &terminal{files: [2]*os.File{master, slave}, master: int(master.Fd()), slave: int(slave.Fd())}
	if modes, err := unix.IoctlGetTermios(outer, getModes); err == nil {
		_ = unix.IoctlSetTermios(t.slave, setModes, modes) // the defaults would do
	}
	t.Resize(outer)
	return t, unix.SetNonblock(t.master, true)
}

func (t *terminal) streams() (in, out uintptr) { return uintptr(t.slave), uintptr(t.slave) }
func (t *terminal) Input() int                 { return t.master }
func (t *terminal) Output() int                { return t.master }
func (t *terminal) Pipe() uint64               { return 0 }
func (t *terminal) Clean(output []byte) []byte { return output }
func (t *terminal) EndInput()                  {}
func (t *terminal) ResetInput()                { flushInput(t.slave) }

func (t *terminal) Modes() Modes {
	modes, err := unix.IoctlGetTermios(t.master, getModes)
	if err != nil {
		return Modes{Terminal: true}
	}
	return Modes{
		Terminal: true,
		AddsCR:   modes.Oflag&unix.OPOST != 0 && modes.Oflag&unix.ONLCR != 0,
		Raw:      modes.Lflag&unix.ICANON == 0,
		EOF:      modes.Cc[unix.VEOF],
	}
}

func (t *terminal) Resize(fd int) {
	if size, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ); err == nil {
		_ = unix.IoctlSetWinsize(t.master, unix.TIOCSWINSZ, size)
	}
}
