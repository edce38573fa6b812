package watch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"dshell/proxy/findings"
)

// maxLine is far more than a record takes.
const maxLine = 1 << 20

// Read calls take for each record in r, and complain for each line that is not a record.
func Read(r io.Reader, take func(findings.Record), complain func(error)) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	number := 1
	for ; lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		var record findings.Record
		err := json.Unmarshal(line, &record)
		switch {
		case record.Version > findings.FormatVersion:
			complain(fmt.Errorf("line %d has format version %d; read it with a newer dshell", number, record.Version))
		case err != nil:
			complain(fmt.Errorf("line %d is not a record in UTF-8 JSON: %w", number, err))
		case record.Version < 1:
			complain(fmt.Errorf("line %d is not one of dshell's records: it has no version", number))
		default:
			take(record)
		}
	}
	if err := lines.Err(); err != nil {
		complain(fmt.Errorf("line %d: %w", number, err))
	}
}
