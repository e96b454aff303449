package timeline

// This file feeds the recorder's clock. A jump takes over the mark of the moment
// that it goes back to, and one event may hold both a jump and accesses. So
// while rows are being recorded, events are cut after each jump, and the mark
// is brought up to date between the pieces.

import (
	"errors"
	"slices"

	"github.com/headroom/headroom/core/trace"
)

// A cut is an op that jumps, as a sequence of ops that do so only at their ends.
type cut struct {
	pieces       []piece
	beginsTarget bool
}

type piece struct {
	op         uint32
	failedTest bool
}

func jumps(step trace.Step) bool {
	switch step.Kind {
	case trace.Loop, trace.Iter, trace.End, trace.Call, trace.Return, trace.Unwind:
		return true
	}
	return false
}

// cutOps returns a copy of the program that has the pieces as further ops.
func cutOps(p *trace.Program, targets []Target) (*trace.Program, []cut, error) {
	longer, cuts := *p, make([]cut, len(p.Ops))
	longer.Ops = slices.Clip(p.Ops)
	for op, steps := range p.Ops {
		if !slices.ContainsFunc(steps, jumps) {
			continue
		}
		c, first := &cuts[op], 0
		for i, step := range steps {
			if !jumps(step) && i+1 < len(steps) {
				continue
			}
			c.pieces = append(c.pieces, piece{uint32(len(longer.Ops)), step.Kind == trace.End && step.A == trace.FailedTest})
			longer.Ops, first = append(longer.Ops, steps[first:i+1]), i+1
			c.beginsTarget = c.beginsTarget || step.Kind == trace.Unwind ||
				slices.ContainsFunc(targets, func(t Target) bool { return t.beginsAt(step.Kind, step.A) })
		}
	}
	if len(longer.Ops) > trace.MaxOps {
		return nil, nil, errors.New("the program has too much code for a timeline; trace fewer of its files")
	}
	return &longer, cuts, nil
}

// Consume implements trace.Sink.
func (r *Recorder) Consume(events []trace.Event) error {
	fed := 0
	for i, event := range events {
		if r.unfinished == 0 {
			return nil
		}
		if int(event.Op()) >= len(r.cuts) {
			return trace.ErrCorrupt
		}
		if c := &r.cuts[event.Op()]; c.beginsTarget || len(r.open) > 0 && len(c.pieces) > 0 {
			if err := r.feed(events[fed:i], c, event.Payload()); err != nil {
				return err
			}
			fed = i + 1
		}
	}
	return r.clock.Consume(events[fed:])
}

func (r *Recorder) feed(before []trace.Event, c *cut, payload uint64) error {
	if err := r.clock.Consume(before); err != nil {
		return err
	}
	for _, p := range c.pieces {
		r.failedTest = p.failedTest
		if err := r.clock.Consume([]trace.Event{trace.NewEvent(p.op, payload)}); err != nil {
			return err
		}
		r.clock.Remark(r.mark)
	}
	r.failedTest = false
	return nil
}

// Finish implements trace.Sink.
func (r *Recorder) Finish() error { return r.clock.Finish() }
