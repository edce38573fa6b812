package output

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// recordBuffer is how much output is held before it is written. Most commands print less, and never touch the disk.
// More would keep the command waiting through each write.
const recordBuffer = 32 << 10

// A record is one Log's bytes on their way to a file. In order, they are in the file, the spool and the buffer.
// The spool has no name, so that no command can read back what it is printing.
//
// A job can outlive any cap, and its latest output matters most. So a full record that has mostly been read
// starts again in a new file, with what is unread.
type record struct {
	store  *Store
	path   string // where the file is, or will be
	file   openFile
	spool  openFile
	buffer []byte

	readTo      int   // how many of the bytes came before the last Read
	err         error // why later bytes are missing
	lossWasRead bool  // all that is missing came before the last Read
}

// An openFile is a file and its size.
type openFile struct {
	*os.File
	size int
}

func (p openFile) from(offset int) io.Reader {
	if offset >= p.size {
		return bytes.NewReader(nil)
	}
	offset = max(offset, 0)
	return io.NewSectionReader(p.File, int64(offset), int64(p.size-offset))
}

func (p *openFile) add(from io.Reader) error {
	n, err := io.Copy(p.File, from)
	p.size += int(n)
	return err
}

func (p *openFile) close() {
	if p.File != nil {
		_ = p.Close() // any failure has already shown in a write
	}
	*p = openFile{}
}

func (r *record) saved() int { return r.file.size + r.spool.size }

// from reads the saved bytes from an offset on.
func (r *record) from(offset int) io.Reader {
	return io.MultiReader(r.file.from(offset), r.spool.from(offset-r.file.size))
}

func (r *record) write(p []byte) {
	if r.lossWasRead && len(p) > 0 {
		r.handOver()
	}
	if r.err != nil {
		return
	}
	r.buffer = append(r.buffer, p...)
	if len(r.buffer) >= recordBuffer {
		r.flush()
	}
}

// shrink frees the spare room of a buffer that bulk output has grown.
func (r *record) shrink() {
	if cap(r.buffer) >= recordBuffer {
		r.flush()
		r.buffer = nil
	}
}

// flush moves the buffer to the spool.
func (r *record) flush() {
	if r.err == nil && len(r.buffer) > 0 {
		r.err = r.spoolBuffer()
	}
	r.buffer = r.buffer[:0]
}

func (r *record) spoolBuffer() error {
	granted := r.store.reserve(r.saved(), len(r.buffer))
	if granted < len(r.buffer) && r.readTo > r.saved()/2 {
		r.store.release(granted)
		if err := r.restart(); err != nil {
			return err
		}
		granted = r.store.reserve(r.saved(), len(r.buffer))
	}
	n, err := 0, r.openSpool()
	if err == nil {
		n, err = r.spool.Write(r.buffer[:granted])
	}
	r.spool.size += n
	r.store.release(granted - n)
	if err == nil && n < len(r.buffer) {
		return ErrCapped
	}
	return err
}

func (r *record) openSpool() (err error) {
	if r.spool.File != nil {
		return nil
	}
	var path string
	r.spool.File, path, err = r.store.createUnnamed()
	if r.path == "" {
		r.path = path
	}
	return err
}

// restart goes on in a new file, which starts with the unread bytes.
func (r *record) restart() error {
	next := record{store: r.store, buffer: r.buffer, readTo: max(r.readTo-r.saved(), 0)}
	err := next.openSpool()
	if err == nil {
		err = next.spool.add(r.from(r.readTo))
	}
	if err != nil {
		next.spool.close()
		return err
	}
	r.handOver()
	r.store.charge(next.saved())
	*r = next
	return nil
}

// handOver hands the file, if there is one, to the Store, and leaves the record empty.
func (r *record) handOver() {
	r.store.release(r.saved())
	if r.file.File != nil {
		r.store.keep(r.path, r.file.size)
	}
	r.file.close()
	r.spool.close()
	*r = record{store: r.store}
}

// save writes all that it can, to the file if that has been named and else to the spool.
func (r *record) save() {
	r.flush()
	if r.err == nil && r.path == "" {
		r.err = r.openSpool()
	}
	if r.file.File != nil && r.spool.File != nil {
		r.appendSpool()
	}
}

// state returns the path that publish will give, the size of that file, and why it stops short if it does.
func (r *record) state() (path string, size int, err error) {
	err = r.err
	cause := errors.Unwrap(err)
	if cause != nil {
		err = cause // the path would only lengthen the note
	}
	if err != nil && r.saved() == 0 {
		return "", 0, err
	}
	return r.path, r.saved(), err
}

func (r *record) appendSpool() {
	before := r.saved()
	if err := r.file.add(r.spool.from(0)); err != nil {
		r.err = err
	}
	r.spool.close()
	r.store.release(before - r.saved())
}

// publish puts the saved bytes at the record's path, again if a command has removed the file. It returns the path, or "".
func (r *record) publish() (path string) {
	source := &r.spool
	if r.file.File != nil {
		source = &r.file
	}
	if source.File == nil || r.err != nil && r.saved() == 0 {
		return ""
	}
	if isAt(source.File, r.path) {
		return r.path
	}
	named, err := r.store.name(*source, r.path)
	if err != nil {
		return ""
	}
	if named.File != source.File {
		source.close()
	}
	r.spool, r.file = openFile{}, named
	return r.path
}

// markRead notes a Read, and brings a file that has been named up to date.
func (r *record) markRead() {
	if r.file.File != nil {
		r.save()
	}
	r.readTo, r.lossWasRead = r.saved()+len(r.buffer), r.err != nil
}

// unread returns at most the last n bytes since the last Read, and whether nothing earlier is unread.
func (r *record) unread(n int) (text []byte, whole bool) {
	if r.err != nil {
		return nil, r.lossWasRead
	}
	from := max(r.readTo, r.saved()+len(r.buffer)-n)
	text, err := io.ReadAll(r.from(from))
	return append(text, r.buffer[max(from-r.saved(), 0):]...), err == nil && from == r.readTo
}

func (r *record) close() {
	if r.file.File != nil {
		r.save()
	}
	if r.path != "" {
		r.handOver()
	}
	*r = record{err: fs.ErrClosed}
}
