// This file is the tests' Jupyter client, and the small language that it speaks to.

package jupyter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"

	"github.com/headroom/headroom/kernel/jupyter/internal/testpeer"
)

var must = testpeer.Must

// kernelVariable, set to a connection file, makes the test binary a kernel.
const kernelVariable = "JUPYTER_TEST_KERNEL"

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	if file := os.Getenv(kernelVariable); file != "" {
		fmt.Print(Serve(context.Background(), file, toyInfo, toy{}))
		return
	}
	os.Unsetenv("JPY_PARENT_PID")
	m.Run()
}

var toyInfo = Info{Implementation: "toy", Version: "1", Banner: "Toy", Language: Language{Name: "toy", FileExtension: ".toy"}}

// toy is a language whose cells are a verb and an argument.
type toy struct {
	other func(out *Output) // runs the cells whose verb is unknown
}

func plain(text string) Bundle { return Bundle{"text/plain": text} }

func (h toy) Execute(ctx context.Context, code string, out *Output) error {
	switch verb, argument, _ := strings.Cut(code, " "); verb {
	case "print":
		fmt.Fprint(out.Stdout(), argument)
	case "value":
		out.Result(plain(argument))
	case "fail":
		return errors.New(argument)
	case "reject":
		return fmt.Errorf("wrapped: %w", &Error{Name: "Rejected", Value: argument, Traceback: []string{"line 1", "^"}})
	case "panic":
		panic(argument)
	case "wait":
		fmt.Fprint(out.Stdout(), "waiting")
		<-ctx.Done()
		return ctx.Err()
	default:
		h.other(out)
	}
	return nil
}

// Complete offers the word before the cursor, doubled.
func (toy) Complete(_ context.Context, code string, cursor int) Completion {
	start := strings.LastIndex(code[:cursor], " ") + 1
	switch word := code[start:cursor]; word {
	case "":
		return Completion{}
	case "panic":
		panic("in completion")
	default:
		return Completion{Matches: []string{word + word}, Start: start, End: cursor}
	}
}

// Inspect shows what follows the cursor.
func (toy) Inspect(_ context.Context, code string, cursor int, detailed bool) Bundle {
	if cursor == len(code) {
		return nil
	}
	return plain(fmt.Sprint(code[cursor:], " ", detailed))
}

// IsComplete takes the code for its verdict.
func (toy) IsComplete(_ context.Context, code string) Completeness { return Completeness(code) }

func ipcConnection(t *testing.T) connection {
	return connection{
		Transport: "ipc", IP: filepath.Join(testpeer.SocketDir(t), "kernel"),
		ShellPort: 1, ControlPort: 2, IOPubPort: 3, StdinPort: 4, HeartbeatPort: 5,
		Key: "secret", SignatureScheme: "hmac-sha256",
	}
}

func writeConnection(t *testing.T, c connection) string {
	file := filepath.Join(t.TempDir(), "connection.json")
	must(t, os.WriteFile(file, encodeJSON(c), 0o600))
	return file
}

// serve runs a kernel until the test ends, and yields what Serve returns.
func serve(t *testing.T, c connection, handler Handler) <-chan error {
	file := writeConnection(t, c)
	result, finished := make(chan error, 1), make(chan struct{})
	go func() {
		defer close(finished)
		result <- Serve(t.Context(), file, toyInfo, handler)
	}()
	t.Cleanup(func() { <-finished })
	return result
}

type client struct {
	t                     *testing.T
	connection            connection
	session               session
	shell, control, iopub *testpeer.Peer
}

// start runs a kernel and returns a client that has subscribed to it.
func start(t *testing.T, handler Handler) *client {
	t.Parallel()
	c := ipcConnection(t)
	serve(t, c, handler)
	return connect(t, c).subscribe()
}

func connect(t *testing.T, to connection) *client {
	c := &client{t: t, connection: to, session: newSession(to)}
	c.shell, c.control = c.dial(to.ShellPort, zmq4.Dealer), c.dial(to.ControlPort, zmq4.Dealer)
	return c
}

func (c *client) dial(port int, kind zmq4.SocketType) *testpeer.Peer {
	at := c.connection.endpoint(port)
	return testpeer.Open(c.t, testpeer.Connect(c.t, at.Network, at.Address), kind, c.session.id)
}

func (c *client) subscribe() *client {
	c.iopub = c.dial(c.connection.IOPubPort, zmq4.Sub)
	c.iopub.Send("\x01")
	expect(c.t, []message{c.receive(c.iopub)}, `iopub_welcome {"subscription":""}`)
	return c
}

// send returns the header of the request, by which its consequences are known.
func (c *client) send(on *testpeer.Peer, kind, content string) json.RawMessage {
	return c.sendFrames(on, c.session.encode(message{kind: kind, content: []byte(content)}))
}

func (c *client) sendFrames(on *testpeer.Peer, frames [][]byte) json.RawMessage {
	must(c.t, on.SendMsg(zmq4.NewMsgFrom(frames...)))
	return frames[len(frames)-signedParts]
}

func (c *client) sendCell(code string) json.RawMessage {
	return c.send(c.shell, "execute_request", string(encodeJSON(map[string]string{"code": code})))
}

func (c *client) receive(on *testpeer.Peer) message {
	c.t.Helper()
	m, err := c.session.decode(on.Receive())
	must(c.t, err)
	return m
}

// reply is the content of the next message, which must answer the request.
func (c *client) reply(on *testpeer.Peer, request json.RawMessage) json.RawMessage {
	c.t.Helper()
	m := c.receive(on)
	kind := strings.Replace(decoded[header](c.t, request).Type, "_request", "_reply", 1)
	if m.kind != kind || !slices.Equal(m.parent, request) {
		c.t.Fatalf("received %s for %s, want %s for %s", m.kind, m.parent, kind, request)
	}
	return m.content
}

// ask checks the reply to a request.
func (c *client) ask(on *testpeer.Peer, kind, content, want string) json.RawMessage {
	c.t.Helper()
	request := c.send(on, kind, content)
	c.expectReply(on, request, want)
	return request
}

func (c *client) expectReply(on *testpeer.Peer, request json.RawMessage, want string) {
	c.t.Helper()
	expectJSON(c.t, c.reply(on, request), want)
}

// broadcasts reads iopub up to the request's "idle", and returns what came after its "busy".
func (c *client) broadcasts(request json.RawMessage) []message {
	c.t.Helper()
	var seen []message
	for len(seen) < 2 || seen[len(seen)-1].kind != "status" {
		if m := c.receive(c.iopub); slices.Equal(m.parent, request) {
			seen = append(seen, m)
		}
	}
	last := len(seen) - 1
	expect(c.t, []message{seen[0], seen[last]}, `status {"execution_state":"busy"}`, `status {"execution_state":"idle"}`)
	return seen[1:last]
}

// outputs are the broadcasts of a cell, after the echo of its code.
func (c *client) outputs(code string) []message { return c.broadcasts(c.sendCell(code))[1:] }

// skipTo reads iopub up to a kind of message.
func (c *client) skipTo(kind string) {
	for c.receive(c.iopub).kind != kind {
		continue
	}
}

// expect compares messages with lines of the form "kind content".
func expect(t *testing.T, got []message, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d messages, want %q", len(got), want)
	}
	for i, line := range want {
		kind, content, _ := strings.Cut(line, " ")
		if got[i].kind != kind {
			t.Fatalf("got %s %s, want %s", got[i].kind, got[i].content, line)
		}
		expectJSON(t, got[i].content, content)
	}
}

func decoded[T any](t *testing.T, text []byte) (value T) {
	t.Helper()
	must(t, json.Unmarshal(text, &value))
	return value
}

func expectJSON(t *testing.T, got []byte, want string) {
	t.Helper()
	if !reflect.DeepEqual(decoded[any](t, got), decoded[any](t, []byte(want))) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func okReply(count int) string {
	return fmt.Sprintf(`{"status":"ok","execution_count":%d,"user_expressions":{}}`, count)
}
