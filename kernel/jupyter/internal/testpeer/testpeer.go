// Package testpeer is a ZeroMQ client for tests. It reads only when asked to, so a
// test can make it as slow, or as frozen, as it likes.
package testpeer

import (
	"net"
	"os"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// Timeout turns a hang into a failure. No passing test waits for it.
const Timeout = 30 * time.Second

// Peer is one connection, closed when the test ends.
type Peer struct {
	*zmq4.Conn
	t *testing.T
}

// SocketDir is like t.TempDir, whose paths can be too long for a socket's address.
func SocketDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "ipc") //nolint:usetesting // see above
	Must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// Connect waits for a listener, and says nothing to it.
func Connect(t *testing.T, network, address string) net.Conn {
	t.Helper()
	var conn net.Conn
	Eventually(t, "a listener at "+address, func() bool {
		conn, _ = net.Dial(network, address)
		return conn != nil
	})
	t.Cleanup(func() { conn.Close() })
	Must(t, conn.SetDeadline(time.Now().Add(Timeout)))
	return conn
}

// Open shakes hands.
func Open(t *testing.T, conn net.Conn, kind zmq4.SocketType, identity string) *Peer {
	t.Helper()
	codec, err := zmq4.Open(conn, null.Security(), kind, zmq4.SocketIdentity(identity), false, nil)
	Must(t, err)
	return &Peer{codec, t}
}

// Send sends one message.
func (p *Peer) Send(frames ...string) {
	p.t.Helper()
	Must(p.t, p.SendMsg(zmq4.NewMsgFromString(frames)))
}

// Receive waits for one message.
func (p *Peer) Receive() [][]byte {
	p.t.Helper()
	message, err := p.RecvMsg()
	Must(p.t, err)
	return message.Frames
}

// Await receives from a channel.
func Await[T any](t *testing.T, channel <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-channel:
	case <-time.After(Timeout):
		t.Fatal("timed out")
	}
	return value
}

// Eventually waits until a condition holds.
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(start) > Timeout {
			t.Fatal("timed out waiting for " + what)
		}
	}
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
