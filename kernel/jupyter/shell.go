// This file is the shell channel's queue: requests are served one at a time, the
// current one can be interrupted, and those behind a failed cell can be aborted.

package jupyter

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// shellQueueLength bounds memory only: further requests wait in their sockets.
	shellQueueLength = 256

	// subscriberWait is the longest that the first request waits for an audience.
	subscriberWait = time.Second

	// A burst of requests has ended after a silence of burstGap, or after longestBurst.
	burstGap     = 40 * time.Millisecond
	longestBurst = time.Second
)

type shell struct {
	queue   chan request
	current atomic.Pointer[context.CancelCauseFunc] // cancels the latest request
	doomed  []request                               // taken from the queue when a cell failed
}

func (s *shell) enqueue(ctx context.Context, r request) {
	select {
	case s.queue <- r:
	case <-ctx.Done():
	}
}

func (s *shell) next(ctx context.Context) (r request, ok bool) {
	if len(s.doomed) > 0 {
		r, s.doomed = s.doomed[0], s.doomed[1:]
	} else {
		select {
		case r = <-s.queue:
		case <-ctx.Done():
		}
	}
	return r, ctx.Err() == nil
}

// interrupt does nothing between requests: the latest is already cancelled.
func (s *shell) interrupt() {
	if cancel := s.current.Load(); cancel != nil {
		(*cancel)(errInterrupted)
	}
}

// abortQueued dooms the cells that were sent behind one that failed. A cell can fail
// before the rest of a "Run All" has arrived, so it waits for the burst to end. Call
// it before reporting the failure: a cell sent in answer to that must run.
func (s *shell) abortQueued() {
	deadline := time.After(longestBurst)
	for {
		select {
		case r := <-s.queue:
			r.aborted = true
			s.doomed = append(s.doomed, r)
		case <-time.After(burstGap):
			if len(s.queue) == 0 {
				return
			}
		case <-deadline:
			return
		}
	}
}

func (k *kernel) serveShell(ctx context.Context) {
	for first := true; ; first = false {
		r, ok := k.shell.next(ctx)
		if !ok {
			return
		}
		// Set before "busy" is published, so an interrupt in answer to it finds its mark.
		interruptible, cancel := context.WithCancelCause(ctx)
		k.shell.current.Store(&cancel)
		if first {
			k.awaitSubscriber(interruptible)
			k.publishStatus(nil, "starting")
		}
		k.answer(interruptible, r, shellRequests)
		cancel(nil)
	}
}

// awaitSubscriber saves the first cell's output. A client connects its channels in
// no fixed order, and what is published before it subscribes is lost.
func (k *kernel) awaitSubscriber(ctx context.Context) {
	select {
	case <-k.iopub.Subscribed():
	case <-time.After(subscriberWait):
	case <-ctx.Done():
	}
}
