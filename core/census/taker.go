package census

// This file takes a census of a run that no clock follows.

import (
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/trace"
)

// A Taker is a trace.PackedSink. Its fields are valid after Finish.
type Taker struct {
	Census *Census
	// Accesses counts reads and writes of memory.
	Accesses uint64

	now     uint64
	machine *machine.Machine
	engine  trace.Engine
	nest    trace.Nest
}

// NewTaker returns one that has seen nothing.
func NewTaker(p *trace.Program, m *machine.Machine) *Taker {
	t := &Taker{Census: New(p), machine: m}
	t.engine, t.nest = trace.Engine{Code: trace.NewCode(p, m, t.adapt), Step: t.step, Repeat: t.repeat}, trace.NewNest(p, t)
	return t
}

// adapt turns an access into work, and leaves in Tag that it was one.
func (t *Taker) adapt(step trace.Step, in *trace.Instruction) bool {
	switch step.Kind {
	case trace.Read, trace.Write, trace.Release:
		in.Kind, in.Plain, in.Tag = trace.Work, true, 1
	case trace.Loop, trace.Iter, trace.End:
		in.Plain = true
	case trace.Cover, trace.Opaque:
		return t.Census.Adapt(step)
	case trace.Use, trace.Define, trace.Copy, trace.Clear, trace.Send, trace.Receive, trace.Free, trace.Static:
		return false
	}
	return !step.Crossing
}

// Consume implements trace.Sink.
func (t *Taker) Consume(events []trace.Event) error {
	return t.ConsumePacked(trace.Packed{Events: events})
}

// ConsumePacked implements trace.PackedSink.
func (t *Taker) ConsumePacked(events trace.Packed) error { return t.engine.Run(events) }

func (t *Taker) step(in *trace.Instruction, payload uint64) error {
	t.now, t.Accesses = t.now+in.Ticks, t.Accesses+uint64(in.Tag)
	switch in.Kind {
	case trace.Work:
	case trace.Ticks:
		t.now += payload
	case trace.Bulk:
		t.now += t.machine.Bulk(machine.Class(in.A), t.nest.SizeOf(in))
	case trace.Opaque:
		t.Census.CallUnknown(in.A)
	default:
		return t.nest.Follow(in, payload)
	}
	return nil
}

func (t *Taker) repeat(r *trace.Repeat) bool {
	if !t.nest.InLoop() {
		return false
	}
	t.now += r.Iter.Ticks
	t.Iterate()
	t.now = t.Census.Repeat(r, t.now)
	for i := range r.Body {
		t.Accesses += uint64(r.Count) * uint64(r.Body[i].Tag)
	}
	return true
}

// Finish implements trace.Sink.
func (t *Taker) Finish() error {
	t.nest.Close()
	t.Census.End(t.now)
	return nil
}

// BeginLoop implements trace.Follower.
func (t *Taker) BeginLoop(loop uint32) { t.Census.BeginLoop(loop, t.now) }

// Iterate implements trace.Follower.
func (t *Taker) Iterate() { t.Census.Iterate(t.now) }

// EndLoop implements trace.Follower.
func (t *Taker) EndLoop(failedTest bool) { t.Census.EndLoop(failedTest, t.now) }

// Enter implements trace.Follower.
func (t *Taker) Enter(uint32) {}

// Leave implements trace.Follower.
func (t *Taker) Leave() {}
