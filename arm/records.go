package arm

import (
	"bytes"
	"strconv"
	"strings"
)

// Records are what a shell has printed to Paths.Records. Each record is a list of fields with a NUL before each:
// the token, the kind, the contents, and then the token with a dot and a last NUL. No field can hold a NUL.
type Records struct {
	// State is the newest checkpoint, unparsed, since few are ever needed.
	State []byte
	// Frozen has the id of the frozen copy of each checkpoint, in order, or 0 for a checkpoint that is whole by itself.
	Frozen []int
	// Definitions are what a frozen copy has printed.
	Definitions []byte
	Tables      []JobTable
	Pipelines   []Pipeline
}

// A Pipeline is one that has succeeded although a stage has failed.
type Pipeline struct {
	Statuses []int
	// Commands are the starts of the simple commands that last ran, as bash prints them. The stages are among the last.
	Commands []string
}

const (
	// maxRecord bounds a record's size.
	maxRecord = 256 << 20
	// maxKept bounds the tables and pipelines that wait to be taken.
	maxKept = 64
)

// A RecordReader finds the records in a stream, however that is cut up, and ignores all else.
type RecordReader struct {
	start, end []byte
	unfinished []byte
	records    Records
}

// NewRecordReader returns a RecordReader for records that carry token.
func NewRecordReader(token string) *RecordReader {
	return &RecordReader{start: []byte("\x00" + token + "\x00"), end: []byte("\x00" + token + ".\x00")}
}

// Write takes the next bytes. They are only lent.
func (r *RecordReader) Write(p []byte) {
	if len(r.unfinished) == 0 && bytes.IndexByte(p, 0) < 0 {
		return // a prompt hook's output
	}
	searched := max(0, len(r.unfinished)-len(r.end))
	r.unfinished = append(r.unfinished, p...)
	for {
		i := bytes.Index(r.unfinished[searched:], r.end)
		if i < 0 {
			break
		}
		r.add(r.unfinished[:searched+i])
		r.unfinished, searched = bytes.Clone(r.unfinished[searched+i+len(r.end):]), 0
	}
	if len(r.unfinished) > maxRecord {
		r.unfinished = nil
	}
}

// Take returns the records since the last time.
func (r *RecordReader) Take() Records {
	records := r.records
	r.records = Records{}
	return records
}

// add takes the text before a record's end.
func (r *RecordReader) add(text []byte) {
	var record []byte
	// An interrupt may have cut earlier records short. Searching forwards is many times faster.
	for found := true; found; {
		_, text, found = bytes.Cut(text, r.start)
		if found {
			record = text
		}
	}
	kind, contents, _ := bytes.Cut(record, []byte{0})
	switch string(kind) {
	case "state":
		if fields := bytes.SplitN(contents, []byte{0}, fieldFrozen+2); len(fields) > fieldFrozen {
			frozen, _ := strconv.Atoi(string(fields[fieldFrozen])) // mostly empty
			r.records.State, r.records.Frozen = contents, append(r.records.Frozen, frozen)
		}
	case "definitions":
		r.records.Definitions = contents
	case "jobs":
		if table, ok := parseJobTable(strings.Split(string(contents), "\x00")); ok {
			r.records.Tables = keepLast(r.records.Tables, table)
		}
	case "pipeline":
		fields := strings.Split(string(contents), "\x00")
		n, _ := strconv.Atoi(fields[0])
		if n > 0 && n < len(fields) {
			r.records.Pipelines = keepLast(r.records.Pipelines, Pipeline{numbersIn(strings.Join(fields[1:1+n], " ")), fields[1+n:]})
		}
	}
}

func keepLast[T any](list []T, item T) []T {
	return append(list[max(0, len(list)-maxKept+1):], item)
}
