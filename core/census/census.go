// Package census counts what a run did in sequence: where its time went, how
// often each loop ran, and which code never did. It looks at no addresses.
package census

import (
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/stats"
	"github.com/headroom/headroom/core/trace"
)

// Loop holds one loop's counts.
type Loop struct {
	Invocations uint64
	Iterations  uint64
	// Ticks include inner loops and calls, once however deep the loop recurses.
	Ticks uint64
	// Trips has a value for each invocation, and Costs the ticks of each trip.
	Trips, Costs stats.Histogram

	open   int             // invocations
	inner  map[uint32]bool // the loops that began directly inside this one
	opaque map[uint32]bool // the sites of unknown calls made directly in it
}

// A Census is a trace.Sink. Its fields are valid after Finish.
type Census struct {
	Ticks uint64
	// Accesses counts reads and writes of memory.
	Accesses uint64
	Loops    []Loop
	// Tree is the whole run, with each loop under those that it ran inside.
	Tree *Context

	program   *trace.Program
	machine   *machine.Machine
	code      trace.Code
	part      trace.Part
	engine    *trace.Engine
	nest      trace.Nest
	open      []invocation // the first stands for the whole run
	innermost *invocation
	covered   []bool // by block
	places    places
	// weight is how many iterations of a Repeat the steps stand for, and else 1.
	weight uint64
}

type invocation struct {
	*Loop
	place                 *place
	iterations            uint64
	began, iterationBegan uint64
}

// notYet is when an iteration began if none has. No histogram has room for the cost that this gives.
const notYet = 1 << 63

// New returns an empty census.
func New(p *trace.Program, m *machine.Machine) *Census {
	c := &Census{program: p, machine: m, Loops: make([]Loop, len(p.Loops)), Tree: &Context{}, weight: 1, covered: make([]bool, len(p.Blocks))}
	c.code = trace.NewCode(p, m, c.adapt)
	c.part = trace.Part{Code: &c.code, Step: c.step, Repeat: c.repeat, Hot: c.hot}
	c.engine = trace.NewEngine(&c.part)
	c.nest = trace.NewNest(p, c)
	c.open = []invocation{{Loop: &Loop{}, place: c.places.begin(c.Tree), iterationBegan: notYet}}
	c.innermost = &c.open[0]
	return c
}

// Part lets another sink's engine feed the census, in place of Consume.
func (c *Census) Part() *trace.Part { return &c.part }

// adapt leaves in Tag how many accesses an instruction counts as.
func (c *Census) adapt(step trace.Step, in *trace.Instruction) bool {
	switch step.Kind {
	case trace.Read, trace.Write, trace.Release:
		in.Kind, in.Plain, in.Quick, in.Tag = trace.Work, true, trace.Work, 1
	case trace.Loop, trace.Iter, trace.End:
		in.Plain, in.Quick = true, in.Kind
	case trace.Call, trace.Return:
		in.Quick = in.Kind
	case trace.Cover:
		c.covered[step.A] = true // an op is translated when it first occurs
		return false
	case trace.Use, trace.Define, trace.Copy, trace.Clear, trace.Send, trace.Receive, trace.Free, trace.Static:
		return false
	}
	return !step.Crossing
}

// Consume implements trace.Sink.
func (c *Census) Consume(events []trace.Event) error {
	return c.ConsumePacked(trace.Packed{Events: events})
}

// ConsumePacked implements trace.PackedSink.
func (c *Census) ConsumePacked(events trace.Packed) error { return c.engine.Run(events) }

func (c *Census) step(in *trace.Instruction, payload uint64) error {
	c.Ticks, c.Accesses = c.Ticks+in.Ticks, c.Accesses+uint64(in.Tag)
	switch in.Kind {
	case trace.Ticks:
		c.Ticks += payload
	case trace.Bulk:
		c.Ticks += c.machine.Bulk(machine.Class(in.A), c.nest.SizeOf(in))
	case trace.Opaque:
		include(&c.innermost.opaque, in.A)
	default:
		return c.nest.Follow(in, payload)
	}
	return nil
}

func include(set *map[uint32]bool, member uint32) {
	if *set == nil {
		*set = map[uint32]bool{}
	}
	(*set)[member] = true
}

// Finish implements trace.Sink.
func (c *Census) Finish() error {
	c.nest.Close()
	c.Tree.Ticks = c.Ticks
	c.engine, c.places = nil, places{}
	return nil
}

// BeginLoop implements trace.Follower.
func (c *Census) BeginLoop(loop uint32) {
	l := &c.Loops[loop]
	place, isNew := c.places.enter(c.innermost.place, loop, l.open == 0)
	if l.open++; isNew {
		include(&c.innermost.inner, loop)
	}
	c.open = append(c.open, invocation{Loop: l, place: place, began: c.Ticks, iterationBegan: notYet})
	c.innermost = &c.open[len(c.open)-1]
}

// Iterate implements trace.Follower.
func (c *Census) Iterate() {
	if c.innermost.iterations > 0 {
		c.addCost(c.innermost)
	}
	c.innermost.next(c.Ticks)
}

func (in *invocation) next(ticks uint64) { in.iterations, in.iterationBegan = in.iterations+1, ticks }

func (c *Census) addCost(in *invocation) { in.Costs.AddRun(c.Ticks-in.iterationBegan, c.weight) }

// EndLoop implements trace.Follower.
func (c *Census) EndLoop(failedTest bool) {
	in := c.innermost
	c.open, c.innermost = c.open[:len(c.open)-1], &c.open[len(c.open)-2]
	trips := in.iterations
	if trips > 0 && failedTest {
		trips--
	} else if trips > 0 {
		c.addCost(in)
	}
	in.Invocations, in.Iterations = in.Invocations+c.weight, in.Iterations+c.weight*trips
	in.Trips.AddRun(trips, c.weight)
	if in.open--; in.open == 0 {
		ticks := c.weight * (c.Ticks - in.began)
		if in.Ticks += ticks; in.place.ownsContext {
			in.place.context.Ticks += ticks
		}
	}
}

// Enter implements trace.Follower.
func (c *Census) Enter(uint32) {}

// Leave implements trace.Follower.
func (c *Census) Leave() {}
