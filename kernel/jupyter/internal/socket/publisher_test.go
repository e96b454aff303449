// This file tests that subscribers lose nothing, and cost a bounded amount.

package socket

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/headroom/headroom/kernel/jupyter/internal/testpeer"
)

// flood is how many numbered messages overfill every buffer on the way.
const flood = 2000

func startPublisher(t *testing.T, l limits) *Publisher {
	pub, err := newPublisher(newEndpoint(t), l, func(prefix string) [][]byte { return [][]byte{[]byte("welcome " + prefix)} })
	must(t, err)
	t.Cleanup(pub.Close)
	return pub
}

func (pub *Publisher) subscriber(t *testing.T, prefix string) *testpeer.Peer {
	p := testpeer.Open(t, pub.connect(t), zmq4.Sub, "")
	p.Send("\x01" + prefix)
	expect(t, p, "welcome "+prefix)
	return p
}

func numbered(n int) string { return fmt.Sprintf("%01000d", n) }

// sendFlood closes its result when it has published everything.
func (pub *Publisher) sendFlood(ctx context.Context) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		for n := range flood {
			pub.Publish([][]byte{[]byte(numbered(n))})
			pub.Pace(ctx)
		}
	}()
	return done
}

func expectFlood(t *testing.T, p *testpeer.Peer) {
	t.Helper()
	for n := range flood {
		expect(t, p, numbered(n))
	}
}

func TestSubscriptionsFilterTopics(t *testing.T) {
	pub := startPublisher(t, patientLimits())
	p := pub.subscriber(t, "a")
	p.Send("")
	p.Send("\x00a")
	p.Send("\x01b")
	expect(t, p, "welcome b")
	for _, topic := range []string{"apple", "cherry", "banana"} {
		pub.Publish([][]byte{[]byte(topic)})
	}
	expect(t, p, "banana")
}

func TestSlowSubscriberHoldsBackThePublisher(t *testing.T) {
	pub := startPublisher(t, patientLimits())
	p := pub.subscriber(t, "")
	done := pub.sendFlood(t.Context())
	select {
	case <-done:
		t.Fatal("the publisher ran ahead")
	case <-time.After(200 * time.Millisecond):
	}
	expectFlood(t, p)
	testpeer.Await(t, done)
}

func TestFrozenSubscriberStallsNobodyAndLosesNothing(t *testing.T) {
	l := patientLimits()
	l.patience = 50 * time.Millisecond
	pub := startPublisher(t, l)
	frozen, healthy := pub.subscriber(t, ""), pub.subscriber(t, "")
	done := pub.sendFlood(t.Context())
	expectFlood(t, healthy)
	testpeer.Await(t, done)
	expectFlood(t, frozen)
}

func TestFrozenSubscriberIsDroppedPastTheBacklog(t *testing.T) {
	l := patientLimits()
	l.patience, l.lonePatience, l.backlog = 20*time.Millisecond, 20*time.Millisecond, 256<<10
	pub := startPublisher(t, l)
	pub.subscriber(t, "")
	testpeer.Await(t, pub.sendFlood(t.Context()))
	testpeer.Eventually(t, "the subscriber to be dropped", func() bool { return pub.peerCount() == 0 })
}

func TestCloseFlushes(t *testing.T) {
	pub := startPublisher(t, patientLimits())
	p := pub.subscriber(t, "")
	unpaced, cancel := context.WithCancel(t.Context())
	cancel()
	testpeer.Await(t, pub.sendFlood(unpaced))
	go pub.Close()
	expectFlood(t, p)
}
