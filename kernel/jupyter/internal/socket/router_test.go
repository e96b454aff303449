// This file tests who gets a reply.

package socket

import (
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/headroom/headroom/kernel/jupyter/internal/testpeer"
)

func TestClientsWithOneIdentityGetOnlyTheirOwnReplies(t *testing.T) {
	r := startRouter(t, newEndpoint(t), patientLimits(), echo)
	first, second := r.dial(t, "twin"), r.dial(t, "twin")
	for range 2 {
		first.Send("first")
		expect(t, first, "first")
		second.Send("second")
		expect(t, second, "second")
	}
}

func TestReplyFollowsAClientThatReconnects(t *testing.T) {
	replies := make(chan Reply, 1)
	r := startRouter(t, newEndpoint(t), patientLimits(), func(_ [][]byte, reply Reply) { replies <- reply })
	join := func(identity string) (*testpeer.Peer, Reply) {
		p := r.dial(t, identity)
		p.Send("request")
		return p, testpeer.Await(t, replies)
	}
	old, replyToOld := join("client")
	old.Close()
	testpeer.Eventually(t, "the hang-up", func() bool { return r.peerCount() == 0 })
	reconnected, _ := join("client")
	join("stranger")

	replyToOld([][]byte{[]byte("late")})
	expect(t, reconnected, "late")
}

func (s *server) peerCount() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.peers)
}

func TestFrozenClientDoesNotStallReplies(t *testing.T) {
	l := patientLimits()
	l.linger = time.Millisecond
	answered := make(chan struct{}, 2)
	r := startRouter(t, newEndpoint(t), l, func(frames [][]byte, reply Reply) {
		reply(frames)
		answered <- struct{}{}
	})
	r.dial(t, "frozen").Send(strings.Repeat("x", 1<<20))
	testpeer.Await(t, answered)
	expectEcho(t, r)
}

func TestPongDoesNotSplitAMessage(t *testing.T) {
	p := startRouter(t, newEndpoint(t), patientLimits(), echo).dial(t, "")
	large := strings.Repeat("x", 1<<20)
	p.Send(large)
	must(t, p.SendCmd(zmq4.CmdPing, []byte{0, 0}))
	expect(t, p, large)
	if pong, err := p.RecvMsg(); err != nil || pong.Type != zmq4.CmdMsg {
		t.Fatalf("received %v, %v; want a command", pong, err)
	}
}
