package inner

// pipes stand in for a terminal.
type pipes struct {
	options Options
	in, out *pipe
	reader  *Reader
	writer  *Writer // nil after EndInput
}

func openPipes(options Options) (*pipes, error) {
	in, err := newPipe(options, toBash)
	if err != nil {
		return nil, err
	}
	out, err := newPipe(options, fromBash)
	if err != nil {
		in.close()
		return nil, err
	}
	return &pipes{options: options, in: in, out: out, reader: out.reader(), writer: NewWriter(in.file())}, nil
}

func (p *pipes) ends() (in, out int)           { return p.in.theirs, p.out.theirs }
func (p *pipes) Output() *Reader               { return p.reader }
func (p *pipes) Paths() (input, output string) { return p.in.path, p.out.path }
func (p *pipes) Modes() Modes                  { return Modes{} }
func (p *pipes) SetBulk(bool)                  {}
func (p *pipes) Resize(int, int)               {}
func (p *pipes) Foreground() (int, uint64)     { return 0, p.in.inode }

func (p *pipes) Type(keys []byte) int {
	if p.writer == nil {
		return 0
	}
	return p.writer.Send(keys)
}

func (p *pipes) EndInput() {
	if p.writer != nil {
		p.writer.Discard()
		p.writer = nil
		_ = p.in.ours.Close()
	}
}

// Renew leaves background jobs with the old input, and so unable to take an answer.
func (p *pipes) Renew() {
	if fresh, err := newPipe(p.options, toBash); err == nil {
		p.EndInput()
		p.in.close()
		p.in, p.writer = fresh, NewWriter(fresh.file())
	}
}

func (p *pipes) Close() {
	p.EndInput()
	p.in.close()
	p.reader.Close()
	p.out.closeTheirs()
}
