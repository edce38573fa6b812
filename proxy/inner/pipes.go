package inner

import (
	"bytes"
	"regexp"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// pipes stand in for a terminal. Bash's ends stay open here too.
type pipes struct {
	in, bashIn, out, bashOut int
	inode                    uint64
}

func openPipes() (*pipes, error) {
	p := &pipes{}
	var err error
	if p.bashIn, p.in, err = NewPipe(false, true); err != nil {
		return nil, err
	}
	if p.out, p.bashOut, err = NewPipe(true, false); err != nil {
		return nil, err
	}
	var file unix.Stat_t
	err = unix.Fstat(p.bashIn, &file)
	p.inode = max(file.Ino, 1)
	return p, err
}

func (p *pipes) streams() (in, out uintptr) { return uintptr(p.bashIn), uintptr(p.bashOut) }
func (p *pipes) Input() int                 { return p.in }
func (p *pipes) Output() int                { return p.out }
func (p *pipes) Pipe() uint64               { return p.inode }
func (p *pipes) Modes() Modes               { return Modes{} }
func (p *pipes) Resize(int)                 {}

func (p *pipes) EndInput() {
	if p.in >= 0 {
		_ = unix.Close(p.in)
		p.in = -1
	}
}

func (p *pipes) ResetInput() {
	buffer := make([]byte, 4096)
	for n := 1; n > 0 && Readable(p.bashIn); {
		n, _ = unix.Read(p.bashIn, buffer)
	}
	if p.in < 0 {
		// Linux can open a pipe anew. Elsewhere commands read /dev/null, and have no need.
		p.in, _ = unix.Open("/proc/self/fd/"+strconv.Itoa(p.bashIn), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	}
}

// modesComplaint is what bash prints whenever a job dies of a signal and there is no terminal to restore.
var modesComplaint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:bash[\w.-]*|sh): \[\d+: \d+(?: \(\d+\))?\] tcsetattr: .*\n`)
})

func (p *pipes) Clean(output []byte) []byte {
	if !bytes.Contains(output, []byte("] tcsetattr: ")) {
		return output
	}
	return modesComplaint().ReplaceAll(output, nil)
}
