// Package request carries a request from a command in one of dshell's shells to the session, and the answer back.
//
// A shell function runs dshell's own program with Variable set, and gives it the request's words on its standard
// input, each ending in NUL. The program sends them on over a Unix socket, as one JSON value, and prints the answer.
// If the program is interrupted, its connection ends, and that cancels the request.
package request

import (
	"bytes"
	"context"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"

	"dshell/internal/socket"
)

// Variable holds the socket's name in the program's environment. A program that serves requests must then call Main.
const Variable = "DSHELL_REQUEST"

// statusUnreachable is the program's status if it gets no answer. It is that of dshell's refusals.
const statusUnreachable = 125

// An Answer is what the command prints, and its status.
type Answer struct {
	Output, Errors []byte
	Status         int
}

// A Handler answers a request. Session is the id of the shell that leads the session that it came from.
type Handler func(ctx context.Context, session int, words []string) Answer

// Serve answers the requests that carry token, each in a goroutine of its own, until the returned Closer is closed.
func Serve(name, token string, handle Handler) (io.Closer, error) {
	listener, err := socket.Listen(name)
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			go answer(connection, token, handle)
		}
	}()
	return listener, nil
}

func answer(connection io.ReadWriteCloser, token string, handle Handler) {
	defer connection.Close()
	var fields [][]byte // the token, the session, and then the words
	if json.NewDecoder(connection).Decode(&fields) != nil || len(fields) < 3 || subtle.ConstantTimeCompare(fields[0], []byte(token)) != 1 {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, connection) // an error is an end too
		cancel()
	}()
	session, _ := strconv.Atoi(string(fields[1])) // 0 is no shell's
	var words []string
	for _, field := range fields[2:] {
		words = append(words, string(field))
	}
	_ = json.NewEncoder(connection).Encode(handle(ctx, session, words)) // the program may have been interrupted
}

// Main is the program's main function, and returns its status.
func Main() int {
	reply, err := ask(os.Getenv(Variable), os.Stdin)
	if err != nil {
		fmt.Fprintln(os.Stderr, "dshell: the session cannot be reached from here:", err)
		return statusUnreachable
	}
	_, _ = os.Stdout.Write(reply.Output) // a reader that has gone wants no more
	_, _ = os.Stderr.Write(reply.Errors)
	return reply.Status
}

func ask(name string, words io.Reader) (reply Answer, err error) {
	text, err := io.ReadAll(words)
	if err != nil {
		return reply, err
	}
	connection, err := socket.Dial(name)
	if err != nil {
		return reply, err
	}
	defer connection.Close()
	if err := json.NewEncoder(connection).Encode(bytes.Split(bytes.TrimSuffix(text, []byte{0}), []byte{0})); err != nil {
		return reply, err
	}
	err = json.NewDecoder(connection).Decode(&reply)
	return reply, err
}
