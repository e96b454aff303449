package plan

// This file deals each loop's iterations out to processors, as if it were the only parallel one.
// A loop that gets a pragma waits for nothing, so their costs say all, and no clock need follow memory.

import (
	"slices"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/trace"
)

// dealt sums a loop's invocations, but for those inside another of its own.
type dealt struct {
	// inBlocks and onDemand are the ticks under a static and a dynamic schedule.
	inBlocks, onDemand float64
	// escaped says that something other than its test ended it.
	escaped bool
	open    int
}

type invocation struct {
	loop      uint32
	started   bool
	began     uint64 // the present iteration
	stretches []stretch
}

// A dealer is a trace.PackedSink.
type dealer struct {
	loops []dealt
	// updates counts, by site, the writes that are part of a reduction.
	updates []float64
	program *trace.Program
	// procs is 0 for no limit.
	procs   int
	machine *machine.Machine
	engine  trace.Engine
	nest    trace.Nest
	open    []invocation
	now     uint64
	// weight is how many iterations of a Repeat the steps stand for, and else 1.
	weight float64
	free   earliestFirst
}

func newDealer(p *trace.Program, m *machine.Machine, procs int) *dealer {
	d := &dealer{loops: make([]dealt, len(p.Loops)), updates: make([]float64, len(p.Sites)), program: p, procs: procs, machine: m, weight: 1}
	d.engine, d.nest = trace.Engine{Code: trace.NewCode(p, m, d.adapt), Step: d.step, Repeat: d.repeat}, trace.NewNest(p, d)
	return d
}

func (d *dealer) adapt(step trace.Step, in *trace.Instruction) bool {
	in.Plain = slices.Contains([]trace.Kind{trace.Loop, trace.Iter, trace.End}, step.Kind) || step.Kind == trace.Write && d.program.Sites[step.A].Update != ""
	return in.Plain || !step.Crossing && slices.Contains([]trace.Kind{trace.Call, trace.Return, trace.Unwind, trace.Size, trace.Ticks, trace.Bulk}, step.Kind)
}

func (d *dealer) Consume(events []trace.Event) error {
	return d.ConsumePacked(trace.Packed{Events: events})
}

func (d *dealer) ConsumePacked(events trace.Packed) error { return d.engine.Run(events) }

func (d *dealer) Finish() error {
	d.nest.Close()
	return nil
}

func (d *dealer) step(in *trace.Instruction, payload uint64) error {
	switch d.now += in.Ticks; in.Kind {
	case trace.Ticks:
		d.now += payload
	case trace.Write:
		d.updates[in.A] += d.weight
	case trace.Bulk:
		d.now += d.machine.Bulk(machine.Class(in.A), d.nest.SizeOf(in))
	}
	return d.nest.Follow(in, payload)
}

// repeat takes one iteration for all, and leaves the last one open.
func (d *dealer) repeat(r *trace.Repeat) bool {
	if !d.nest.InLoop() {
		return false
	}
	_ = d.step(r.Iter, 0) // a Repeat's loops nest, so no step of it fails
	began := d.now
	d.weight = float64(r.Count)
	for _, column := range r.Body {
		_ = d.step(column.Instruction, 0)
	}
	d.weight = 1
	in, cost, more := &d.open[len(d.open)-1], d.now-began+r.Iter.Ticks, uint64(r.Count-1)
	in.add(stretch{float64(more), float64(cost)})
	in.began, d.now = in.began+more*cost, d.now+more*cost
	return true
}

func (d *dealer) Enter(uint32) {}
func (d *dealer) Leave()       {}

func (d *dealer) BeginLoop(loop uint32) {
	d.open = slices.Grow(d.open, 1)[:len(d.open)+1] // with the buffer of the last one at this depth
	in := &d.open[len(d.open)-1]
	in.loop, in.started, in.began, in.stretches = loop, false, d.now, in.stretches[:0]
	d.loops[loop].open++
}

func (d *dealer) Iterate() {
	in := &d.open[len(d.open)-1]
	if in.started {
		in.add(stretch{1, float64(d.now - in.began)})
		in.began = d.now
	}
	in.started = true
}

func (d *dealer) EndLoop(failedTest bool) {
	in := &d.open[len(d.open)-1]
	total, test := &d.loops[in.loop], float64(d.now-in.began)
	if d.open = d.open[:len(d.open)-1]; !failedTest {
		in.add(stretch{1, test})
		total.escaped, test = true, 0
	}
	if total.open--; total.open == 0 {
		total.inBlocks += d.weight * inBlocks(in.stretches, test, d.procs)
		total.onDemand += d.weight * d.onDemand(append(in.stretches, stretch{1, test}))
	}
}
