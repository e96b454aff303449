// Package snapshot stops a run at a chosen moment and describes it, as the
// 1990 paper's Figures 1 and 3 do. One pass finds the moment and another
// gathers only what bears on it, so memory does not grow with the run.
package snapshot

import (
	"github.com/headroom/headroom/core/trace"
)

// An access is a read or a write of memory, or the end of its life.
type access struct {
	kind          trace.Kind // Read, Write, Release or Free
	site          uint32
	address, size uint64
}

func (a access) writes() bool { return a.kind == trace.Write || a.kind == trace.Release }
func (a access) ends() bool   { return a.kind == trace.Free || a.kind == trace.Release }

func (a access) overlaps(b access) bool {
	return a.address < b.address+b.size && b.address < a.address+a.size
}

// A visitor follows a run's structure and its accesses, until it has seen enough.
type visitor interface {
	trace.Follower
	visit(access)
	done() bool
}

// A walk is the trace.Sink that feeds a visitor.
type walk struct {
	code    trace.Code
	nest    trace.Nest
	visitor visitor
	// before, if not nil, gets each event first.
	before trace.Sink
}

func newWalk(p *trace.Program, model trace.Model, v visitor) *walk {
	keep := func(_ trace.Step, in *trace.Instruction) bool {
		inRegister := (in.Kind == trace.Read || in.Kind == trace.Write) && p.Sites[in.A].Register
		return !inRegister && model.Adapt(p, in)
	}
	return &walk{code: trace.NewCode(p, nil, keep), nest: trace.NewNest(p, v), visitor: v}
}

func (w *walk) Consume(events []trace.Event) error {
	step := w.step
	for i := 0; i < len(events) && !w.visitor.done(); i++ {
		if w.before != nil {
			if err := w.before.Consume(events[i : i+1]); err != nil {
				return err
			}
		}
		if err := w.code.Interpret(events[i:i+1], step); err != nil {
			return err
		}
	}
	return nil
}

func (w *walk) step(in *trace.Instruction, payload uint64) error {
	switch in.Kind {
	case trace.Read, trace.Write, trace.Release, trace.Free:
		w.visitor.visit(access{in.Kind, in.A, payload, w.nest.SizeOf(in)})
		return nil
	}
	return w.nest.Follow(in, payload)
}

func (w *walk) Finish() error {
	if !w.visitor.done() {
		w.nest.Close()
	}
	return nil
}
