package trace

// This file feeds one run to several sinks at once.

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// A Fanout hands the same batches of events to several sinks, each on its own
// goroutine. Sources share it.
type Fanout struct {
	ctx    context.Context
	group  *errgroup.Group
	queues []chan *batch
}

type batch struct {
	Packed
	readers atomic.Int32
	done    func()
}

// BatchesInFlight is how far the fastest sink may run ahead of the slowest.
const BatchesInFlight = 32

// NewFanout starts the sinks. The context ends when one of them fails.
func NewFanout(ctx context.Context, sinks []Sink) (*Fanout, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	f := &Fanout{ctx: ctx, group: group}
	for _, sink := range sinks {
		queue := make(chan *batch, BatchesInFlight)
		f.queues = append(f.queues, queue)
		group.Go(func() error { return drain(ctx, queue, sink) })
	}
	return f, ctx
}

func drain(ctx context.Context, queue <-chan *batch, sink Sink) error {
	var unpacker Unpacker
	for b := range queue {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := unpacker.Feed(sink, b.Packed); err != nil {
			return err
		}
		b.release()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return sink.Finish()
}

func (b *batch) release() {
	if b.readers.Add(-1) == 0 {
		b.done()
	}
}

// Send queues events for every sink, and calls done when all have consumed
// them. Batches are done in the order sent. It returns false once the fanout
// has stopped; Close then says why.
func (f *Fanout) Send(events []Event, done func()) bool {
	return f.SendPacked(Packed{Events: events}, done)
}

// SendPacked is Send for events with gaps.
func (f *Fanout) SendPacked(events Packed, done func()) bool {
	b := &batch{Packed: events, done: done}
	b.readers.Store(int32(len(f.queues)) + 1)
	for _, queue := range f.queues {
		select {
		case queue <- b:
		case <-f.ctx.Done():
			return false
		}
	}
	b.release()
	return f.ctx.Err() == nil
}

// Close waits for the sinks to finish, and returns the first error.
func (f *Fanout) Close() error {
	for _, queue := range f.queues {
		close(queue)
	}
	return f.group.Wait()
}
