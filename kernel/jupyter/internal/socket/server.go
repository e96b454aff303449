// Package socket is the listening side of the two ZeroMQ patterns that a kernel
// needs: a [Router] and a [Publisher].
//
// zmq4 speaks ZMTP here, but never touches the network. Its own sockets shake
// hands inside the accept loop, write to all peers under one lock, believe any
// frame length and close without flushing, so one client can stall or kill the
// process. Here each peer has its own goroutines and its own bounded buffers.
//
// This file accepts peers and sees them off.
package socket

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
)

// Endpoint is an address in the terms of [net.Listen].
type Endpoint struct {
	Network string // "tcp" or "unix"
	Address string
}

// limits bounds what one peer can cost in memory and in time.
type limits struct {
	message int // bytes in a message received
	lead    int // bytes by which a paced publisher may run ahead of a peer
	backlog int // bytes kept for a peer that has stopped reading

	handshake    time.Duration
	patience     time.Duration // how long a peer that reads nothing may hold up others
	lonePatience time.Duration // the same, when there are no others
	linger       time.Duration // how long Close tries to flush
}

var defaultLimits = limits{
	message: 128 << 20,
	lead:    64 << 10,
	backlog: 64 << 20,

	handshake:    10 * time.Second,
	patience:     time.Second,
	lonePatience: 5 * time.Second,
	linger:       time.Second,
}

// acceptRetry is the pause after a failed accept, such as for want of descriptors.
const acceptRetry = 50 * time.Millisecond

// server is what routers and publishers share: a listener and its peers.
type server struct {
	listener net.Listener
	limits   limits
	running  sync.WaitGroup

	mu     sync.Mutex
	peers  map[*peer]struct{}
	closed bool
}

func listen(at Endpoint, limits limits) (*server, error) {
	if at.Network == "unix" {
		removeStale(at.Address)
	}
	listener, err := net.Listen(at.Network, at.Address)
	if err != nil {
		return nil, err
	}
	return &server{listener: listener, limits: limits, peers: map[*peer]struct{}{}}, nil
}

// removeStale removes what a killed process left at path. It spares a socket in
// use and a file with contents; listening then fails, and says why.
func removeStale(path string) {
	file, err := os.Lstat(path)
	if err != nil {
		return
	}
	if conn, err := net.Dial("unix", path); err == nil {
		conn.Close()
		return
	}
	if file.Mode().Type() == fs.ModeSocket || file.Mode().IsRegular() && file.Size() == 0 {
		os.Remove(path)
	}
}

// accept starts to take peers. Each that completes its handshake is handed to
// converse on a goroutine of its own, and disconnected when converse returns.
func (s *server) accept(kind zmq4.SocketType, converse func(*peer)) {
	s.running.Go(func() {
		for {
			conn, err := s.listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil {
				time.Sleep(acceptRetry)
				continue
			}
			s.running.Go(func() { s.host(newPeer(conn, s.limits), kind, converse) })
		}
	})
}

func (s *server) host(p *peer, kind zmq4.SocketType, converse func(*peer)) {
	defer p.close()
	if !s.admit(p) {
		return
	}
	defer s.forget(p)
	s.running.Go(p.outbox.drain)
	if p.shakeHands(kind) == nil {
		converse(p)
	}
}

func (s *server) admit(p *peer) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.peers[p] = struct{}{}
	}
	return !s.closed
}

func (s *server) forget(p *peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.peers, p)
}

// Close stops listening, delivers what has been sent to the peers that will take
// it, and disconnects them all.
func (s *server) Close() {
	s.listener.Close()
	s.mu.Lock()
	s.closed = true
	peers := slices.Collect(maps.Keys(s.peers))
	s.mu.Unlock()

	ctx, cancel := context.WithTimeout(context.Background(), s.limits.linger)
	defer cancel()
	for _, p := range peers {
		p.outbox.await(ctx, 0, s.limits.linger)
		p.close()
	}
	s.running.Wait()
}
