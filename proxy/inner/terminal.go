package inner

import (
	"os"
	"sync"
	"sync/atomic"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"dshell/proxy/lend"
)

// Settings are a terminal's modes, as a whole.
type Settings = unix.Termios

// SettingsOf returns those of the terminal at fd, or nil.
func SettingsOf(fd int) *Settings {
	settings, err := unix.IoctlGetTermios(fd, getModes)
	if err != nil {
		return nil
	}
	return settings
}

// A terminal is a second PTY. Its slave stays open, so that no output is lost when bash exits.
type terminal struct {
	reader        *Reader
	writer        *Writer
	master, slave int

	wantsBulk atomic.Bool
	switching sync.Mutex // is held while SetBulk works, and guards closed
	closed    bool
}

func openTerminal(options Options) (*terminal, error) {
	masterFile, slaveFile, err := pty.Open()
	if err != nil && options.Lenders != "" {
		masterFile, slaveFile, err = lend.Borrow(options.Lenders)
	}
	if err != nil {
		return nil, err
	}
	defer masterFile.Close()
	defer slaveFile.Close()
	t := &terminal{}
	t.master, err = Duplicate(int(masterFile.Fd()))
	if err != nil {
		return nil, err
	}
	t.slave, err = Duplicate(int(slaveFile.Fd()))
	if err != nil {
		_ = unix.Close(t.master)
		return nil, err
	}
	settings := options.Modes
	if settings == nil {
		settings = SettingsOf(t.slave)
	}
	if settings != nil {
		own := *settings
		if options.Silent {
			own.Lflag &^= unix.ECHO
		}
		_ = unix.IoctlSetTermios(t.slave, setModes, &own) // the defaults would do
	}
	t.Resize(options.Rows, options.Columns)
	file := Pollable(t.master)
	t.reader, t.writer = NewReader(file), NewWriter(file)
	return t, nil
}

// Duplicate returns a copy of fd that children do not inherit.
func Duplicate(fd int) (int, error) {
	duplicate, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 3)
	return duplicate, os.NewSyscallError("dup", err)
}

func (t *terminal) ends() (in, out int)           { return t.slave, t.slave }
func (t *terminal) Output() *Reader               { return t.reader }
func (t *terminal) Paths() (input, output string) { return "", "" }
func (t *terminal) Type(p []byte) int             { return t.writer.Send(p) }
func (t *terminal) EndInput()                     { t.Type([]byte{t.Modes().EOF}) }

func (t *terminal) Renew() {
	t.writer.Discard()
	flushInput(t.slave)
	_ = unix.SetNonblock(t.slave, false)
}

func (t *terminal) Modes() Modes {
	settings := SettingsOf(t.master)
	if settings == nil {
		return Modes{Terminal: true}
	}
	return Modes{
		Terminal:         true,
		AddsCR:           settings.Oflag&unix.OPOST != 0 && settings.Oflag&unix.ONLCR != 0,
		Raw:              settings.Lflag&unix.ICANON == 0,
		Bulk:             settings.Oflag&(bulkMark|unix.OPOST|unix.ONLCR) == bulkMark|unix.ONLCR,
		EchoWasTurnedOff: settings.Lflag&(unix.ECHO|unix.ECHOK) == 0,
		EOF:              settings.Cc[unix.VEOF],
	}
}

func (t *terminal) Foreground() (int, uint64) {
	group, _ := unix.IoctlGetInt(t.master, unix.TIOCGPGRP) // 0 stands for unknown
	return int(int32(group)), 0
}

func (t *terminal) Resize(rows, columns int) {
	_ = unix.IoctlSetWinsize(t.master, unix.TIOCSWINSZ, &unix.Winsize{Row: uint16(rows), Col: uint16(columns)})
}

func (t *terminal) Close() {
	t.writer.Discard()
	// A switch may be waiting for the caller's lock.
	go func() {
		t.switching.Lock()
		defer t.switching.Unlock()
		t.closed = true
		t.reader.Close()
		_ = unix.Close(t.slave)
	}()
}
