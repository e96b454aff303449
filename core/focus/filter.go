package focus

// This file passes on the events of the region, and drops the rest.

import (
	"context"

	"github.com/headroom/headroom/core/trace"
)

// A filter follows the whole run's structure, and passes on what lies in the region.
type filter struct {
	*Source
	fanout *trace.Fanout
	nest   trace.Nest
	kept   []trace.Event
	// calls are the events of the open calls, each with its Call step alone.
	calls []trace.Event
	// depth counts open loops and calls, and floor is the depth inside the region, or 0 outside it.
	depth, floor int
	left         bool // the step in progress ended the region
	begun        uint64
	size         trace.Event
}

func (f *filter) Consume(events []trace.Event) error {
	f.kept = nil // the sinks still have the last batch
	for _, event := range events {
		switch op := event.Op(); {
		case int(op) >= len(f.structural):
			return trace.ErrCorrupt
		case f.structural[op]:
			if err := f.follow(event); err != nil {
				return f.send(err)
			}
		case f.floor > 0:
			f.kept = append(f.kept, event)
		case op == trace.SizeOp:
			f.size = event
		}
	}
	return f.send(nil)
}

func (f *filter) send(err error) error {
	if len(f.kept) > 0 && !f.fanout.Send(f.kept, func() {}) {
		return context.Canceled // the fanout has the cause
	}
	return err
}

// follow keeps an event whole, unless the region begins or ends within it.
func (f *filter) follow(event trace.Event) error {
	start, whole := len(f.kept), f.floor > 0
	for _, step := range f.program.Ops[event.Op()] {
		if step.Kind == trace.Work && f.floor == 0 {
			continue
		}
		alone := func() trace.Event { return trace.NewEvent(f.alone[step], event.Payload()) }
		if step.Kind == trace.Call {
			f.calls = append(f.calls, alone())
		}
		if err := f.nest.Follow(&trace.Instruction{Kind: step.Kind, A: step.A}, event.Payload()); err != nil {
			return err
		}
		switch {
		case f.left:
			if f.left, whole = false, false; step.Kind != trace.Unwind {
				f.kept = append(f.kept, alone())
			}
			if f.kept = append(f.kept, trace.NewEvent(f.alone[unwindAll], 0)); f.begun == f.invocations {
				return errEnough
			}
		case f.floor > 0:
			f.kept = append(f.kept, alone())
		case step.Kind == trace.Static:
			f.kept = append(f.kept, f.size, event)
		case f.opens(step):
			if f.floor, f.begun = f.depth, f.begun+1; step.Kind == trace.Loop && len(f.calls) > 0 {
				f.kept = append(f.kept, f.calls[len(f.calls)-1]) // the loop's registers need a frame
			}
			f.kept = append(f.kept, alone())
		}
	}
	if whole {
		f.kept = append(f.kept[:start], event)
	}
	return nil
}

func (f *filter) Finish() error { return nil }

func (f *filter) BeginLoop(uint32) { f.depth++ }
func (f *filter) Iterate()         {}
func (f *filter) EndLoop(bool)     { f.close() }
func (f *filter) Enter(uint32)     { f.depth++ }

func (f *filter) Leave() {
	f.calls = f.calls[:len(f.calls)-1]
	f.close()
}

func (f *filter) close() {
	if f.depth == f.floor {
		f.floor, f.left = 0, true
	}
	f.depth--
}
