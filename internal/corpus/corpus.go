// Package corpus holds commands with what bash 3.2.48 was recorded to do with their wrapper lines.
package corpus

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"math/rand/v2"
	"strings"
)

//go:embed history-expansion.jsonl
var recorded []byte

// A Record is a command and its outcome: "intact", "dropped" or "altered".
type Record struct {
	Command string `json:"command"`
	Bash32  string `json:"bash32"`
}

// Records returns the corpus. The first 42 look like an agent's commands; the rest are random.
func Records() ([]Record, error) {
	var records []Record
	for decoder := json.NewDecoder(bytes.NewReader(recorded)); decoder.More(); {
		var record Record
		if err := decoder.Decode(&record); err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

var fragments = []string{
	"!", "!", "!", "!", "'", "'", "'", `"`, `"`, `\`, `\`, "#", " ", " ", "\t", "\n", "\r", "=", "[", "]", "[!", "${", "${!", "}",
	"(", ")", "!(", "$", "^", "*", "%", "-", ":", "?", ";", "&", "|", "<", ">", "`", "{", "a", "x", "p", "s", "1", "0", "é", "完",
}

// Random returns a new command, dense in the characters that the expander cares about.
func Random(random *rand.Rand) string {
	var command strings.Builder
	command.WriteString("echo ")
	for range 1 + random.IntN(14) {
		command.WriteString(fragments[random.IntN(len(fragments))])
	}
	return command.String()
}
