package sim

// This file is the clock itself, and the general step that its faster ways must agree with.

import (
	"errors"

	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// A cell of memory keeps the time of the last write in A, above its tag, and
// the latest time of any read since then in B.
const maxTime = 1 << (63 - shadow.TagBits)

// A moment is a parallel time, with the observer's mark of how it came about.
type moment struct {
	time Tick
	mark Mark
}

func later(a, b moment) moment {
	if b.time > a.time {
		return b
	}
	return a
}

// An origin is the first access of a dependence.
type origin struct {
	moment
	stamp uint64
	site  uint32
}

// A Clock is a trace.Sink that times one scenario. It must be closed.
type Clock struct {
	now        moment
	sequential Tick
	// stamp advances whenever a loop or an iteration begins, so comparing an
	// access's stamp with those of the open loops finds the loop that carries it.
	stamp uint64
	// earlierReads is all ones if a write waits for every read, and else zero.
	earlierReads uint64

	engine    trace.Engine
	nest      trace.Nest
	memory    *shadow.Memory
	directory *shadow.Directory
	slots     []origin
	ports     [trace.Ports]origin

	scenario Scenario
	program  *trace.Program
	detail   detail
	observer Observer
	counts   *census.Census // or nil
	drops    [][]*Drop      // by site
	statics  trace.Statics

	whole     invocation // the program, as the outermost loop
	loops     []invocation
	quickLoop *invocation // the innermost, if the hot loop can begin its iterations
	calls     []call
	firstCall []int // by function: 1 + the index of the call that began its latest recursive loop
	limited   processors
	watched   int // 1 + the index of the outermost open loop that a Drop of anti-dependences names
	saved     Tick
	result    Result
	lockstep  lockstep
	serial    serial
}

// New returns a clock at time 0. The observer may be nil.
func New(p *trace.Program, s Scenario, observer Observer) (*Clock, error) {
	c := &Clock{
		scenario: s, program: p, observer: observer, stamp: 1,
		detail:    detailFor(s, observer),
		drops:     make([][]*Drop, len(p.Sites)),
		firstCall: trace.Apart[int](len(p.Functions)),
		result:    Result{Loops: trace.Apart[LoopTime](len(p.Loops))},
		loops:     trace.Apart[invocation](0), calls: trace.Apart[call](0),
	}
	if s.Model == trace.Exact {
		c.earlierReads = ^uint64(0)
	}
	c.engine = trace.Engine{Code: trace.NewCode(p, s.Machine, c.adaptOwn), Step: c.step, Repeat: c.repeat}
	c.nest = trace.NewNest(p, c)
	c.slots = trace.Slots(&c.nest, c.slots)
	var err error
	c.memory, err = shadow.New(uintptr(c.detail))
	c.directory, c.engine.Hot = c.memory.Directory(), c.memory.Warming(&c.engine.Code, c.hot)
	return c, err
}

// Carry makes the clock take a census too, which saves reading the events twice. It must come before the first event.
func (c *Clock) Carry(counts *census.Census) { c.counts = counts }

// LimitMemory sets shadow.Memory.Limit.
func (c *Clock) LimitMemory(bytes uint64) { c.memory.Limit = bytes }

// Close releases the clock's memory. Its Result stays valid.
func (c *Clock) Close() { c.memory.Close() }

// Result is valid after Finish.
func (c *Clock) Result() Result { return c.result }

// Adapt fits an instruction to the scenario. A driver calls it from the function that it gives to trace.NewCode.
func (c *Clock) Adapt(step trace.Step, in *trace.Instruction) bool {
	observed := c.observer != nil && (step.Kind == trace.Call || step.Kind == trace.Return)
	if !c.scenario.Model.Adapt(c.program, in) || step.Crossing && c.scenario.Strategy&^Doacross == 0 && !observed {
		return false
	}
	switch in.Kind {
	case trace.Cover, trace.Opaque:
		return c.counts != nil && c.counts.Adapt(step)
	case trace.Read, trace.Write, trace.Release, trace.Use:
		c.drops[in.A] = c.dropsAt(in.A)
	}
	in.Plain = c.isPlain(in)
	c.admit(in)
	return true
}

// adaptOwn drops settled reads if the clock moves back only within loops. None of them then waits, or delays a write.
func (c *Clock) adaptOwn(step trace.Step, in *trace.Instruction) bool {
	onlyLoops := c.scenario.Model == trace.Exact && c.scenario.Strategy&(Recursive|Calls) == 0 && c.observer == nil
	settled := in.Kind == trace.Read && c.program.Sites[in.A].Settled
	return (!onlyLoops || !settled) && c.Adapt(step, in)
}

// isPlain holds for the instructions of an iteration that calls nothing and moves only scalars.
func (c *Clock) isPlain(in *trace.Instruction) bool {
	switch in.Kind {
	case trace.Read, trace.Write:
		in.Tag = shadow.TagOf(uint64(in.B))
		return in.Tag != shadow.NoTag && !c.program.Sites[in.A].Register
	case trace.Use, trace.Define, trace.Copy, trace.Clear, trace.Iter, trace.End:
		return true
	case trace.Loop:
		return c.scenario.Strategy&Dataflow == 0
	}
	return false
}

func (c *Clock) dropsAt(site uint32) []*Drop {
	var drops []*Drop
	for i := range c.scenario.Drops {
		if drop := &c.scenario.Drops[i]; drop.Sink == nil || drop.Sink(site) {
			drops = append(drops, drop)
		}
	}
	return drops
}

// Consume implements trace.Sink.
func (c *Clock) Consume(events []trace.Event) error {
	return c.ConsumePacked(trace.Packed{Events: events})
}

// ConsumePacked implements trace.PackedSink.
func (c *Clock) ConsumePacked(events trace.Packed) error {
	if err := c.engine.Run(events); err != nil {
		return err
	}
	if max(c.sequential, c.now.time, c.whole.finish.time) >= maxTime {
		return errors.New("the simulated time has passed 2^60 ticks; lower the costs or the input")
	}
	return c.memory.Err
}

func (c *Clock) step(in *trace.Instruction, payload uint64) error {
	c.work(in.Ticks)
	switch in.Kind {
	case trace.Read:
		c.read(in, payload)
	case trace.Write:
		c.write(in, payload)
	case trace.Use:
		c.wait(trace.Flow, &c.slots[c.nest.Base+in.B], in.A, 0)
	case trace.Define:
		c.slots[c.nest.Base+in.B] = origin{c.now, c.stamp, in.A}
	case trace.Copy:
		c.slots[c.nest.Base+in.B] = c.slots[c.nest.Base+in.A]
	case trace.Clear:
		c.slots[c.nest.Base+in.B] = origin{}
	case trace.Send:
		c.ports[in.A] = c.slots[c.nest.Base+in.B]
	case trace.Receive:
		c.slots[c.nest.Base+in.B], c.ports[in.A] = c.ports[in.A], origin{}
	case trace.Free:
		c.memory.Forget(payload, c.nest.SizeOf(in), nil)
	case trace.Release:
		c.memory.Forget(payload, c.nest.SizeOf(in), func(cell *shadow.Cell) { c.beforeWrite(cell, in.A, payload) })
	case trace.Ticks:
		c.work(payload)
	case trace.Bulk:
		c.work(c.scenario.Machine.Bulk(machine.Class(in.A), c.nest.SizeOf(in)))
	case trace.Opaque:
		c.counts.CallUnknown(in.A)
	case trace.Static:
		c.statics.Add(payload, c.nest.Size)
	default:
		return c.nest.Follow(in, payload)
	}
	return nil
}

func (c *Clock) work(ticks Tick) {
	c.sequential += ticks
	c.now.time += ticks
}

// Finish ends whatever the run left open, and fixes the result.
func (c *Clock) Finish() error {
	if c.nest.Close(); c.counts != nil {
		c.counts.End(c.sequential)
	}
	c.jump(trace.Unwind, 0, later(c.now, c.whole.finish))
	c.result.Sequential, c.result.Parallel, c.result.Pieces = c.sequential, c.now.time, c.memory.MostPieces
	return c.memory.Err
}
