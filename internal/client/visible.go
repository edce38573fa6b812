package client

import (
	"regexp"
	"strings"
	"sync"
)

// Unlike the harness, this ends an unfinished sequence at the next line break.
var sequences = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b(?:\[[^@-~\r\n]*[@-~]?|\][^\a\x1b\r\n]*(?:\a|\x1b\\)?|[ -~])?`)
})

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\a", "")

// visible returns p as the harness shows it: with no sequences or BEL, and each CR a line break.
func visible(p []byte) string { return lineBreaks.Replace(string(sequences().ReplaceAll(p, nil))) }
