// This file is the XPUB socket: every message to every subscriber. Where ZeroMQ
// drops messages for a slow subscriber, this slows the sender down.

package socket

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-zeromq/zmq4"
)

// The first byte of a message from a subscriber; the rest is a prefix of topics.
const (
	unsubscribe = 0
	subscribe   = 1
)

// maxSubscriptions bounds the memory of a subscriber, which proves no right to any.
const maxSubscriptions = 256

// Publisher broadcasts messages, whose first frame is their topic.
type Publisher struct {
	*server
	welcome    func(prefix string) [][]byte
	subscribed chan struct{}
	announce   func() // closes subscribed, once

	mu       sync.Mutex
	prefixes map[*peer][]string // no entry is empty
}

// NewPublisher listens at an endpoint. It answers each subscription with the
// message that welcome makes, and delivers all that is published after that.
func NewPublisher(at Endpoint, welcome func(prefix string) [][]byte) (*Publisher, error) {
	return newPublisher(at, defaultLimits, welcome)
}

func newPublisher(at Endpoint, limits limits, welcome func(string) [][]byte) (*Publisher, error) {
	limits.message = smallMessage
	server, err := listen(at, limits)
	if err != nil {
		return nil, err
	}
	pub := &Publisher{server: server, welcome: welcome, subscribed: make(chan struct{}), prefixes: map[*peer][]string{}}
	pub.announce = sync.OnceFunc(func() { close(pub.subscribed) })
	pub.accept(zmq4.XPub, func(p *peer) {
		p.receive(func(frames [][]byte) { pub.changeSubscription(p, frames[0]) })
		pub.mu.Lock()
		defer pub.mu.Unlock()
		delete(pub.prefixes, p)
	})
	return pub, nil
}

func (pub *Publisher) changeSubscription(p *peer, change []byte) {
	if len(change) == 0 || change[0] != subscribe && change[0] != unsubscribe {
		return
	}
	prefix := string(change[1:])
	pub.mu.Lock()
	defer pub.mu.Unlock()
	prefixes := slices.DeleteFunc(pub.prefixes[p], func(old string) bool { return old == prefix })
	if change[0] == subscribe && len(prefixes) < maxSubscriptions {
		prefixes = append(prefixes, prefix)
		p.send(pub.welcome(prefix))
		pub.announce()
	}
	pub.prefixes[p] = prefixes
	if len(prefixes) == 0 {
		delete(pub.prefixes, p)
	}
}

// Subscribed is closed once anyone has subscribed.
func (pub *Publisher) Subscribed() <-chan struct{} { return pub.subscribed }

// Publish queues a message for the subscribers to its topic, in one order for all.
func (pub *Publisher) Publish(frames [][]byte) {
	topic := string(frames[0])
	matches := func(prefix string) bool { return strings.HasPrefix(topic, prefix) }
	pub.mu.Lock()
	defer pub.mu.Unlock()
	for p, prefixes := range pub.prefixes {
		if slices.ContainsFunc(prefixes, matches) {
			p.send(frames)
		}
	}
}

// Pace waits until the subscribers have nearly caught up, or ctx ends. One that has
// stopped reading is left behind, and its messages kept until it reads again.
func (pub *Publisher) Pace(ctx context.Context) {
	pub.mu.Lock()
	subscribers := slices.Collect(maps.Keys(pub.prefixes))
	pub.mu.Unlock()

	// libzmq reads in bursts of 500 messages, so a slow client looks frozen for
	// seconds. It gets the benefit of the doubt if that costs no other client.
	patience := pub.limits.patience
	if len(subscribers) == 1 {
		patience = pub.limits.lonePatience
	}
	for _, p := range subscribers {
		p.outbox.await(ctx, pub.limits.lead, patience)
	}
}
