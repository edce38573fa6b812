package mcp

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"

	"dshell/proxy/calls"
)

// BenchmarkFrontEnd times a call's way in and out with no shell behind it.
func BenchmarkFrontEnd(b *testing.B) {
	const line = `one line of ordinary source text, fifty bytes long\n`
	for name, command := range map[string]string{"small": "echo hi", "64KB": strings.Repeat(line, 1300), "1MB": strings.Repeat(line, 20_000)} {
		b.Run(name, func(b *testing.B) {
			serverIn, requests := io.Pipe()
			replies, serverOut := io.Pipe()
			defer requests.Close()
			noShell := func() (*calls.Handler, error) { return nil, io.ErrClosedPipe }
			go func() { _ = Serve(b.Context(), serverIn, serverOut, Options{Start: noShell}) }()
			lines := bufio.NewScanner(replies)
			fmt.Fprintln(requests, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}`)
			lines.Scan()
			request := []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"bash","arguments":{"command":"` + command + "\"}}}\n")
			b.ReportAllocs()
			for b.Loop() {
				if _, err := requests.Write(request); err != nil || !lines.Scan() || !strings.Contains(lines.Text(), io.ErrClosedPipe.Error()) {
					b.Fatal(err, lines.Text())
				}
			}
		})
	}
}
