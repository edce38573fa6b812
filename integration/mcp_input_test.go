package integration

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// A wire is a running `dshell mcp` to which a test writes lines of its own.
type wire struct {
	t       *testing.T
	home    string
	input   io.Writer
	output  *os.File
	replies *bufio.Reader
}

func startWire(t *testing.T) wire {
	options := launch{}.with("mcp", "--writable=.").options(t)
	process := exec.Command(options.Argv[0], options.Argv[1:]...)
	process.Dir, process.Env = options.Dir, append(os.Environ(), options.Env...)
	input, err := process.StdinPipe()
	must(t, err)
	output, err := process.StdoutPipe()
	must(t, err)
	must(t, process.Start())
	t.Cleanup(func() {
		_ = input.Close()
		must(t, process.Wait())
	})
	w := wire{t, options.Dir, input, output.(*os.File), bufio.NewReader(output)}
	w.send(`{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`)
	w.expect(`"protocolVersion":"2025-03-26"`)
	return w
}

func (w wire) send(lines ...string) {
	_, err := io.WriteString(w.input, strings.Join(lines, "\n")+"\n")
	must(w.t, err)
}

// expect checks the server's next line.
func (w wire) expect(pattern string) {
	w.t.Helper()
	must(w.t, w.output.SetReadDeadline(time.Now().Add(patience)))
	line, err := w.replies.ReadBytes('\n')
	if err != nil || !json.Valid(line) || !like(pattern).Match(line) {
		w.t.Fatalf("want %s\ngot  %.500s, %v", pattern, line, err)
	}
}

func callWith(id int, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"bash","arguments":%s}}`, id, arguments)
}

func callOf(id int, command string) string {
	return callWith(id, fmt.Sprintf(`{"command":%q}`, command))
}

func cancellation(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
}

func TestMCPBadInputRunsNothingAndKeepsTheShell(t *testing.T) {
	t.Parallel()
	w := startWire(t)
	w.send(callOf(1, "kept=yes"))
	w.expect(`"status":0`)
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	tests := [][2]string{
		{"\r\nno message", `-32700.*"id":null`},
		{`{"jsonrpc":"2.0","id":"a","method":`, `-32700.*"id":"a"`},
		{callOf(2, "touch ran") + "}", `-32700.*"id":2`},
		{`{"jsonrpc":"1.0","id":2,"method":"ping"}`, `-32600.*"id":2`},
		{`{"jsonrpc":"2.0","id":2,"method":7}`, `-32600.*"id":2`},
		{`{"jsonrpc":"2.0","id":{},"method":"ping"}`, `-32600.*"id":null`},
		{`{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`, `-32600.*"id":9007199254740993`},
		{`[]`, `^\{.*-32600`},
		{`null`, `-32600`},
		{callWith(2, nested(2000)), `-32600.*"id":2`},
		{callWith(2, nested(1_000_000)), `-32700.*"id":2`},
		{callWith(2, `["touch ran"]`), `not a JSON object.*"isError":true`},
		{callWith(2, `{"command":null}`), `command.*not a string`},
		{callWith(2, `{"Command":"touch ran"}`), `Command.*is unknown`},
		{callWith(2, `{"command":"touch ran","yield_after":"5"}`), `yield_after.*number of seconds`},
		{callWith(2, `{"command":"touch ran","yield_after":-1}`), `yield_after.*number of seconds`},
		{callWith(2, `{"command":"touch ran","shell":5}`), `shell.*not a string`},
		{callWith(2, `{"command":":"},"arguments":{"command":"touch ran"}`), `arguments.*twice`},
	}
	// A long command takes another way through the server.
	for _, command := range []string{"touch ran #", "touch ran #" + strings.Repeat("x", 2000)} {
		tests = append(tests, [][2]string{
			{callWith(2, `{"command":":","COMMAND":"`+command+`"}`), `COMMAND.*is unknown`},
			{callWith(2, `{"command":"`+command+`","comm\u0061nd":":"}`), `command.*twice`},
			{callWith(2, `{"command":"`+command+"\xff\"}"), `not valid UTF-8`},
			{callWith(2, `{"command":"`+command+`\ud83d"}`), `not valid UTF-8`},
			{callWith(2, `{"command":"`+command+"\t\"}"), `-32700.*"id":2`},
			{callWith(2, `{"command":""},"_meta":{"command":"`+command+`"}`), `"status":0`},
			{strings.Replace(callOf(2, ""), `"name"`, `"_meta":{"command":"`+command+`"},"name"`, 1), `"status":0`},
		}...)
	}
	if !testing.Short() {
		tests = append(tests, [2]string{callOf(2, "") + strings.Repeat(" ", 113<<20), `longer than 112 MiB.*"id":2`})
	}
	for _, test := range tests {
		w.send(test[0])
		w.expect(test[1])
	}
	w.send(callOf(3, "echo $kept; ls"))
	w.expect(`"text":"yes"`)
}

func TestMCPRepeatedAndCancelledRequests(t *testing.T) {
	t.Parallel()
	w := startWire(t)
	w.send(callOf(1, "touch started; sleep 60"), callOf(1, "touch ran"), callOf(2, "touch ran"))
	w.expect(`the id 1 is still in use.*"id":null`)
	eventually(t, "the command has started", func() bool { return exists(w.home + "/started") })
	w.send(cancellation(2), cancellation(1), cancellation(99), callOf(3, "ls"))
	w.expect(`"id":3.*"text":"started"`)
	w.send(callOf(3, "echo again"))
	w.expect(`"id":3.*"text":"again"`)
}

func TestMCPBatches(t *testing.T) {
	t.Parallel()
	w := startWire(t)
	batch := func(messages ...string) string { return "[" + strings.Join(messages, ",") + "]" }
	w.send(batch(callOf(1, "n=1 #"+strings.Repeat("x", 2000)), cancellation(99), "7", callOf(2, "echo $n")))
	w.expect(`^\[\{"error":\{"code":-32600.*"id":1,.*"id":2,.*"text":"1".*\]\n`)
	w.send(batch(cancellation(99)), batch(callOf(3, "sleep 60"), callOf(4, "echo four")), cancellation(3))
	w.expect(`^\[\{"jsonrpc":"2.0","id":4,.*"text":"four"[^\]]*\][^\]]*\]\n`)
}

func TestMCPRequestsRunInOrder(t *testing.T) {
	t.Parallel()
	w := startWire(t)
	for i := 1; i <= 200; i++ {
		w.send(callOf(i, "echo $((++count))"))
	}
	for i := 1; i <= 200; i++ {
		w.expect(fmt.Sprintf(`"id":%d,.*"text":"%[1]d"`, i))
	}
}
