// This file tests that no peer, however broken, harms the server or the others.

package socket

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/headroom/headroom/kernel/jupyter/internal/testpeer"
)

var must = testpeer.Must

// patientLimits never time out, unless a test shortens one.
func patientLimits() limits {
	l := defaultLimits
	l.handshake, l.patience, l.lonePatience, l.linger = time.Hour, time.Hour, time.Hour, testpeer.Timeout
	return l
}

func newEndpoint(t *testing.T) Endpoint {
	return Endpoint{"unix", filepath.Join(testpeer.SocketDir(t), "socket")}
}

func echo(frames [][]byte, reply Reply) { reply(frames) }

func startRouter(t *testing.T, at Endpoint, l limits, deliver func([][]byte, Reply)) *Router {
	t.Helper()
	r, err := newRouter(at, l, deliver)
	must(t, err)
	t.Cleanup(r.Close)
	return r
}

func (s *server) connect(t *testing.T) net.Conn {
	return testpeer.Connect(t, s.listener.Addr().Network(), s.listener.Addr().String())
}

func (r *Router) dial(t *testing.T, identity string) *testpeer.Peer {
	return testpeer.Open(t, r.connect(t), zmq4.Dealer, identity)
}

func expect(t *testing.T, p *testpeer.Peer, want string) {
	t.Helper()
	if got := string(bytes.Join(p.Receive(), []byte("|"))); got != want {
		t.Fatalf("received %.60q, want %.60q", got, want)
	}
}

func expectEcho(t *testing.T, r *Router) {
	t.Helper()
	p := r.dial(t, "")
	p.Send("", "hello")
	expect(t, p, "|hello")
}

func expectHangUp(t *testing.T, conn net.Conn) {
	t.Helper()
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Fatal("the connection stayed open")
	}
}

func TestSilentConnectionDoesNotBlockOthers(t *testing.T) {
	r := startRouter(t, newEndpoint(t), patientLimits(), echo)
	r.connect(t)
	expectEcho(t, r)
}

func TestSilentConnectionIsClosed(t *testing.T) {
	l := patientLimits()
	l.handshake = 10 * time.Millisecond
	expectHangUp(t, startRouter(t, newEndpoint(t), l, echo).connect(t))
}

func TestMalformedInputEndsOnlyItsConnection(t *testing.T) {
	const (
		hugeLength = "\x00\x00\x10\x00\x00\x00\x00\x00" // 16 TiB
		ready      = "\x04\x1c\x05READY\x0bSocket-Type\x00\x00\x00\x06DEALER"
	)
	greeting := "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL" + strings.Repeat("\x00", 48)
	l := patientLimits()
	l.message = 1000
	r := startRouter(t, newEndpoint(t), l, echo)
	for name, input := range map[string]string{
		"not ZMTP":               strings.Repeat("GET / HTTP/1.1\r\n", 4),
		"huge handshake":         greeting + "\x06" + hugeLength,
		"unknown socket type":    greeting + strings.Replace(ready, "DEALER", "WHEELS", 1),
		"truncated metadata":     greeting + "\x04\x08\x05READY\x01x",
		"huge frame":             greeting + ready + "\x02" + hugeLength,
		"length that overflows":  greeting + ready + "\x02" + strings.Repeat("\xff", 8),
		"frames that add up":     greeting + ready + strings.Repeat("\x01\xff"+strings.Repeat("x", 255), 4),
		"endless empty frames":   greeting + ready + strings.Repeat("\x01\x00", 100),
		"command without a name": greeting + ready + "\x04\x00",
	} {
		t.Run(name, func(t *testing.T) {
			conn := r.connect(t)
			_, err := io.WriteString(conn, input)
			must(t, err)
			expectHangUp(t, conn)
			expectEcho(t, r)
		})
	}
}

func TestMessageLargerThanTheBacklogGetsThrough(t *testing.T) {
	l := patientLimits()
	l.backlog = 1 << 10
	p := startRouter(t, Endpoint{"tcp", "127.0.0.1:0"}, l, echo).dial(t, "")
	large := strings.Repeat("0123456789", 400_000)
	p.Send(large)
	p.Send("next")
	expect(t, p, large)
	expect(t, p, "next")
}

func TestStaleFileIsReplaced(t *testing.T) {
	for name, leave := range map[string]func(path string) error{
		"empty file": func(path string) error { return os.WriteFile(path, nil, 0o600) },
		"socket": func(path string) error {
			listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
			if err != nil {
				return err
			}
			listener.SetUnlinkOnClose(false)
			return listener.Close()
		},
	} {
		t.Run(name, func(t *testing.T) {
			at := newEndpoint(t)
			must(t, leave(at.Address))
			expectEcho(t, startRouter(t, at, patientLimits(), echo))
		})
	}
}

func TestFileInUseIsSpared(t *testing.T) {
	live, document := newEndpoint(t), newEndpoint(t)
	r := startRouter(t, live, patientLimits(), echo)
	must(t, os.WriteFile(document.Address, []byte("precious"), 0o600))
	for _, at := range []Endpoint{live, document} {
		if usurper, err := NewRouter(at, echo); err == nil {
			usurper.Close()
			t.Errorf("listened over %s", at.Address)
		}
	}
	expectEcho(t, r)
}

func FuzzInbox(f *testing.F) {
	f.Add([]byte("\x01\x02ab\x00\x00"))
	f.Add([]byte("\x02\x00\x00\x00\x00\x00\x00\x00\x01x"))
	f.Add([]byte("\x02\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, input []byte) {
		const limit = 300
		in := newInbox(bytes.NewReader(input))
		for in.fill(limit) == nil {
			passed := in.checked.Next(in.checked.Len())
			if len(passed) > limit || !bytes.HasPrefix(input, passed) {
				t.Fatalf("passed %q of %q", passed, input)
			}
			input = input[len(passed):]
		}
	})
}
