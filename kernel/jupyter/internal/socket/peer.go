// This file is one connection: zmq4 as a codec between an inbox and an outbox.

package socket

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// sendBuffer keeps the operating system from absorbing megabytes of messages,
// which would hide how far behind a peer is.
const sendBuffer = 64 << 10

type peer struct {
	limits limits
	inbox  *inbox
	outbox *outbox

	// mu keeps messages whole. Receiving needs it too, because zmq4 answers a
	// PING from inside RecvMsg. Nobody waits for the network while holding it.
	mu    sync.Mutex
	codec *zmq4.Conn
}

func newPeer(conn net.Conn, limits limits) *peer {
	if buffered, ok := conn.(interface{ SetWriteBuffer(int) error }); ok {
		_ = buffered.SetWriteBuffer(sendBuffer) // without it, pacing is only coarser
	}
	return &peer{limits: limits, inbox: newInbox(conn), outbox: newOutbox(conn)}
}

// bufferedConn is the connection as zmq4 sees it.
type bufferedConn struct {
	net.Conn
	inbox  *inbox
	outbox *outbox
}

func (c bufferedConn) Read(data []byte) (int, error)  { return c.inbox.Read(data) }
func (c bufferedConn) Write(data []byte) (int, error) { return c.outbox.Write(data) }

func (p *peer) shakeHands(kind zmq4.SocketType) (err error) {
	defer func() {
		// zmq4 panics on an unknown socket type and on truncated metadata.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("malformed handshake: %v", cause)
		}
	}()
	conn := p.outbox.conn
	if err := conn.SetReadDeadline(time.Now().Add(p.limits.handshake)); err != nil {
		return err
	}
	p.codec, err = zmq4.Open(bufferedConn{conn, p.inbox, p.outbox}, null.Security(), kind, nil, true, nil)
	if err != nil {
		return err
	}
	return conn.SetReadDeadline(time.Time{})
}

// identity is the name that the peer gave itself, or "".
func (p *peer) identity() string { return p.codec.Peer.Meta["Identity"] }

// receive hands each message to deliver, until the connection ends or breaks a limit.
func (p *peer) receive(deliver func(frames [][]byte)) {
	for p.inbox.fill(p.limits.message) == nil {
		p.mu.Lock()
		message, err := p.codec.RecvMsg()
		p.mu.Unlock()
		switch {
		case err != nil:
			return
		case message.Type == zmq4.CmdMsg:
			p.boundBacklog() // it may have been a PING, whose answer is now queued
		default:
			deliver(message.Frames)
		}
	}
}

// send queues a message. As in ZeroMQ, one to a peer that has gone is lost.
func (p *peer) send(frames [][]byte) {
	p.boundBacklog()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.codec.SendMsg(zmq4.NewMsgFrom(frames...)) != nil {
		p.close()
	}
}

// boundBacklog disconnects a peer that is both far behind and not reading.
// Either alone is normal: after a huge message, or in a busy client.
func (p *peer) boundBacklog() {
	if !p.outbox.await(context.Background(), p.limits.backlog, p.limits.patience) {
		p.close()
	}
}

func (p *peer) close() { p.outbox.close() }
