package interchange

// This file replays a run with a nest swapped.

import (
	"context"
	"errors"

	"github.com/headroom/headroom/core/trace"
)

const batchEvents = 1 << 13

// Swapped is a trace.Source: a run as it would have been with the nest
// swapped. It means something only if a Checker found the swap legal.
type Swapped struct {
	nest    *Nest
	derived *derived
	pass    Pass
}

// A Pass feeds the original run to sinks.
type Pass func(ctx context.Context, sinks ...trace.Sink) error

// Swap prepares the run.
func Swap(n *Nest, pass Pass) (*Swapped, error) {
	d, err := derive(n)
	return &Swapped{n, d, pass}, err
}

// Program implements trace.Source.
func (s *Swapped) Program() *trace.Program { return s.derived.Program }

// Play implements trace.Source. How the run ended is for the original to say.
func (s *Swapped) Play(ctx context.Context, sinks ...trace.Sink) (trace.Outcome, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &reorderer{}
	r.init(s.nest, s.derived, r)
	r.out, _ = trace.NewFanout(ctx, sinks)
	if err := s.pass(ctx, r); err != nil && !errors.Is(err, errStopped) {
		cancel()
		_ = r.out.Close() // it can only repeat that it was cancelled
		return trace.Outcome{}, err
	}
	return trace.Outcome{}, r.out.Close()
}

// errStopped says that the fanout knows the cause.
var errStopped = errors.New("a sink has stopped")

type reorderer struct {
	buffer
	out     *trace.Fanout
	batch   []trace.Event
	stopped bool
}

// Consume implements trace.Sink.
func (r *reorderer) Consume(events []trace.Event) error {
	if r.stopped {
		return errStopped
	}
	return r.consume(events)
}

// Finish implements trace.Sink.
func (r *reorderer) Finish() error {
	r.flush()
	return r.finish()
}

func (r *reorderer) observe(*trace.Step, uint64) {}

func (r *reorderer) outside(e trace.Event) {
	if r.batch = append(r.batch, e); len(r.batch) == batchEvents {
		r.flush()
	}
}

func (r *reorderer) invocation() error {
	r.walk(r.orders(), func(_ int32, events []trace.Event) {
		for _, e := range events {
			r.outside(e)
		}
	})
	return nil
}

func (r *reorderer) flush() {
	r.stopped = r.stopped || !r.out.Send(r.batch, func() {})
	r.batch = make([]trace.Event, 0, batchEvents)
}
