// This file is the ROUTER socket: requests from many peers, each reply to one.

package socket

import (
	"slices"
	"sync"

	"github.com/go-zeromq/zmq4"
)

// Router receives requests and routes their replies.
type Router struct {
	*server

	mu    sync.Mutex
	named []*peer // those that have an identity, oldest first
}

// Reply sends a message to whoever made a request.
type Reply func(frames [][]byte)

// NewRouter listens at an endpoint. Each peer's messages reach deliver in order, on
// that peer's goroutine; while deliver runs, no more of them are read.
func NewRouter(at Endpoint, deliver func(frames [][]byte, reply Reply)) (*Router, error) {
	return newRouter(at, defaultLimits, deliver)
}

func newRouter(at Endpoint, limits limits, deliver func([][]byte, Reply)) (*Router, error) {
	server, err := listen(at, limits)
	if err != nil {
		return nil, err
	}
	r := &Router{server: server}
	r.accept(zmq4.Router, func(asker *peer) {
		r.enrol(asker)
		defer r.withdraw(asker)
		reply := func(frames [][]byte) { r.recipient(asker).send(frames) }
		asker.receive(func(frames [][]byte) { deliver(frames, reply) })
	})
	return r, nil
}

func (r *Router) enrol(p *peer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p.identity() != "" {
		r.named = append(r.named, p)
	}
}

func (r *Router) withdraw(p *peer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.named = slices.DeleteFunc(r.named, func(other *peer) bool { return other == p })
}

// recipient is the connection that asked or, if that has closed, the newest with
// its identity. So a client that reconnects gets its reply, and two that share an
// identity get only their own. Evicting the older of the two would not do: ZeroMQ
// reconnects by itself, and they would evict each other for ever.
func (r *Router) recipient(asker *peer) *peer {
	if !asker.outbox.isClosed() {
		return asker
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, heir := range slices.Backward(r.named) {
		if heir != asker && heir.identity() == asker.identity() {
			return heir
		}
	}
	return asker
}
