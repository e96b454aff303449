// Package census counts what a run did in sequence: where its time went, how
// often each loop ran, and which code never did. It looks at no addresses.
package census

import (
	"maps"
	"math"
	"slices"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/stats"
	"github.com/headroom/headroom/core/trace"
)

// Iterations that cost less than cheap, and invocations of fewer trips than fewTrips, are counted in plain arrays.
const (
	cheap    = 1024
	fewTrips = 128
	never    = 1 << 63
)

// Loop holds one loop's counts.
type Loop struct {
	Invocations uint64
	Iterations  uint64
	// Ticks include inner loops and calls, once however deep the loop recurses.
	Ticks uint64
	// Trips has a value for each invocation, and Costs the ticks of each trip.
	Trips, Costs stats.Histogram

	tallies *tallies
	inner   map[uint32]bool // the loops that began directly inside this one
	opaque  map[uint32]bool // the sites of unknown calls made directly in it
}

// tallies count a loop's iterations by cost and its invocations by trips, until Finish adds them to its histograms.
type tallies struct {
	open  int
	trips [fewTrips]uint64
	costs [cheap]uint64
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
	contexts  int
	// weight is how many iterations of a Repeat the steps stand for, and else 1.
	weight uint64

	keys    map[placeKey]uint64
	entered map[uint64]*place // by reachedBy
	// recent holds some of those, by their low bits, and else the whole run's.
	recent [1 << 12]*place
}

type invocation struct {
	*place
	*tallies
	iterations            uint64
	began, iterationBegan uint64
}

// A Context is a loop as it ran inside one chain of others. A loop that
// recurses stays in the context where it began.
type Context struct {
	Loop     uint32
	Ticks    uint64
	Children []*Context
}

// maxContexts bounds the tree, which could grow with every order in which
// loops nest. Loops that come later count as part of their parents.
const maxContexts = 1 << 16

type placeKey struct {
	context   *Context
	loop      uint32
	outermost bool // no other invocation of the loop is open
}

// A place is a loop in a context. All that must be noted when one loop begins inside
// another follows from the outer one's place, so it is done once for each.
type place struct {
	placeKey
	// A loop that begins here is reached by key + 2*loop, plus 1 if it is outermost.
	key, reachedBy uint64
	ticks          uint64
}

// New returns an empty census.
func New(p *trace.Program, m *machine.Machine) *Census {
	c := &Census{program: p, machine: m, Loops: make([]Loop, len(p.Loops)), Tree: &Context{}, weight: 1, covered: make([]bool, len(p.Blocks))}
	c.code = trace.NewCode(p, m, c.adapt)
	c.part = trace.Part{Code: &c.code, Step: c.step, Repeat: c.repeat, Hot: c.hot}
	c.engine = trace.NewEngine(&c.part)
	c.nest = trace.NewNest(p, c)
	whole := &place{placeKey: placeKey{context: c.Tree}, reachedBy: math.MaxUint64}
	c.open, c.keys, c.entered = []invocation{{place: whole, iterationBegan: never}}, map[placeKey]uint64{}, map[uint64]*place{}
	c.innermost = &c.open[0]
	for i := range c.recent {
		c.recent[i] = whole
	}
	return c
}

// Part lets another sink's engine feed the census, in place of Consume.
func (c *Census) Part() *trace.Part { return &c.part }

func (c *Census) adapt(step trace.Step, in *trace.Instruction) bool {
	switch step.Kind {
	case trace.Read, trace.Write, trace.Release:
		in.Plain, in.Quick, in.Tag = true, trace.Work, 1
	case trace.Iter:
		in.Plain, in.Quick = true, trace.Iter
	case trace.Loop, trace.End:
		in.Plain = true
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

func (c *Census) repeat(r *trace.Repeat) bool {
	if !c.nest.InLoop() {
		return false
	}
	c.Ticks += r.Iter.Ticks
	c.Iterate()
	began := c.Ticks
	c.weight = uint64(r.Count)
	for _, column := range r.Body {
		switch c.Ticks, c.Accesses = c.Ticks+column.Ticks, c.Accesses+c.weight*uint64(column.Tag); column.Kind {
		case trace.Loop:
			c.BeginLoop(column.A)
		case trace.Iter:
			c.Iterate()
		case trace.End:
			c.EndLoop(column.A == trace.FailedTest)
		}
	}
	body := c.Ticks - began
	c.Ticks, c.weight = began, 1
	in, more, whole := &c.open[len(c.open)-1], uint64(r.Count-1), body+r.Iter.Ticks
	c.Loops[in.loop].Costs.AddRun(whole, more)
	in.iterations, in.iterationBegan = in.iterations+more, c.Ticks+more*whole
	c.Ticks = in.iterationBegan + body
	return true
}

// hot takes work, accesses, and the iterations that are cheap to count.
func (c *Census) hot(events []trace.Event) (err error) {
	ticks, accesses := c.Ticks, c.Accesses
	for _, event := range events {
		for in := c.code.First(event); ; in = in.Next() {
			if in.Quick == trace.Work || in.Quick == trace.Iter && c.innermost.iterateCheaply(ticks+in.Ticks) {
				ticks, accesses = ticks+in.Ticks, accesses+uint64(in.Tag)
			} else {
				c.Ticks, c.Accesses = ticks, accesses
				if in, err = c.code.Take(in, event, c.part.Step); err != nil {
					return err
				}
				ticks, accesses = c.Ticks, c.Accesses
			}
			if in.Last {
				break
			}
		}
	}
	c.Ticks, c.Accesses = ticks, accesses
	return nil
}

func (c *Census) step(in *trace.Instruction, payload uint64) error {
	c.Ticks, c.Accesses = c.Ticks+in.Ticks, c.Accesses+uint64(in.Tag)
	switch in.Kind {
	case trace.Ticks:
		c.Ticks += payload
	case trace.Bulk:
		c.Ticks += c.machine.Bulk(machine.Class(in.A), c.nest.SizeOf(in))
	case trace.Opaque:
		if n := len(c.open); n > 1 {
			include(&c.Loops[c.open[n-1].loop].opaque, in.A)
		}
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
	for i := range c.Loops {
		if l := &c.Loops[i]; l.tallies != nil {
			for cost, count := range l.tallies.costs {
				l.Costs.AddRun(uint64(cost), count)
			}
			for trips, count := range l.tallies.trips {
				l.addInvocations(uint64(trips), count)
			}
			l.tallies = nil
		}
	}
	for _, p := range c.entered {
		if p.outermost {
			c.Loops[p.loop].Ticks += p.ticks
		}
		if p.outermost && p.context.Loop == p.loop && p.context != c.Tree {
			p.context.Ticks += p.ticks
		}
	}
	c.engine, c.keys, c.entered = nil, nil, nil
	return nil
}

func (l *Loop) addInvocations(trips, count uint64) {
	l.Invocations, l.Iterations = l.Invocations+count, l.Iterations+count*trips
	l.Trips.AddRun(trips, count)
}

// BeginLoop implements trace.Follower.
func (c *Census) BeginLoop(loop uint32) {
	l, outer := &c.Loops[loop], c.open[len(c.open)-1].place
	if l.tallies == nil {
		l.tallies = &tallies{}
	}
	reachedBy := outer.key + 2*uint64(loop)
	if l.tallies.open == 0 {
		reachedBy++
	}
	recent := &c.recent[reachedBy%uint64(len(c.recent))]
	if (*recent).reachedBy != reachedBy {
		if c.entered[reachedBy] == nil {
			c.entered[reachedBy] = c.enter(outer, loop, reachedBy)
		}
		*recent = c.entered[reachedBy]
	}
	c.open = append(c.open, invocation{place: *recent, tallies: l.tallies, began: c.Ticks, iterationBegan: never})
	c.innermost = &c.open[len(c.open)-1]
	l.tallies.open++
}

// enter notes the first time that a loop begins in a place. Equal places share a key, so recursion makes few.
func (c *Census) enter(outer *place, loop uint32, reachedBy uint64) *place {
	p := &place{placeKey: placeKey{outer.context, loop, reachedBy%2 == 1}, reachedBy: reachedBy}
	if len(c.open) > 1 {
		include(&c.Loops[outer.loop].inner, loop)
	}
	if p.outermost {
		p.context = c.child(outer.context, loop)
	}
	if c.keys[p.placeKey] == 0 {
		const spread = 1<<32 + 2*1237 // keys lie far apart, and differ in their low bits too
		c.keys[p.placeKey] = uint64(len(c.keys)+1) * spread
	}
	p.key = c.keys[p.placeKey]
	return p
}

func (c *Census) child(parent *Context, loop uint32) *Context {
	for _, child := range parent.Children {
		if child.Loop == loop {
			return child
		}
	}
	if c.contexts == maxContexts {
		return parent
	}
	c.contexts++
	child := &Context{Loop: loop}
	parent.Children = append(parent.Children, child)
	return child
}

// Iterate implements trace.Follower.
func (c *Census) Iterate() {
	in := &c.open[len(c.open)-1]
	if in.iterations > 0 {
		c.addCost(in)
	}
	in.iterations, in.iterationBegan = in.iterations+1, c.Ticks
}

// iterateCheaply begins an iteration if the one before was short enough for the tally.
func (in *invocation) iterateCheaply(ticks uint64) bool {
	cost := ticks - in.iterationBegan
	if cost >= cheap {
		return false
	}
	in.costs[cost]++
	in.iterations, in.iterationBegan = in.iterations+1, ticks
	return true
}

func (c *Census) addCost(in *invocation) {
	if cost := c.Ticks - in.iterationBegan; cost < cheap {
		in.costs[cost] += c.weight
	} else {
		c.Loops[in.loop].Costs.AddRun(cost, c.weight)
	}
}

// EndLoop implements trace.Follower.
func (c *Census) EndLoop(failedTest bool) {
	in := &c.open[len(c.open)-1]
	c.open, c.innermost = c.open[:len(c.open)-1], &c.open[len(c.open)-2]
	trips := in.iterations
	if trips > 0 && failedTest {
		trips--
	} else if trips > 0 {
		c.addCost(in)
	}
	in.open--
	in.ticks += c.weight * (c.Ticks - in.began)
	c.Loops[in.loop].addInvocations(trips, c.weight)
}

// Enter implements trace.Follower.
func (c *Census) Enter(uint32) {}

// Leave implements trace.Follower.
func (c *Census) Leave() {}

// Within returns a loop and every loop that ran inside it, or inside those.
func (c *Census) Within(loop uint32) map[uint32]bool {
	within := map[uint32]bool{loop: true}
	for queue := []uint32{loop}; len(queue) > 0; queue = queue[1:] {
		for inner := range c.Loops[queue[0]].inner {
			if !within[inner] {
				within[inner], queue = true, append(queue, inner)
			}
		}
	}
	return within
}

// Recurses reports whether a loop began inside itself, given the loops Within it.
func (c *Census) Recurses(loop uint32, within map[uint32]bool) bool {
	for inner := range within {
		if c.Loops[inner].inner[loop] {
			return true
		}
	}
	return false
}

// Unmodelled names the unknown functions that some loops called.
func (c *Census) Unmodelled(loops map[uint32]bool) []string {
	names := map[string]bool{}
	for loop := range loops {
		for site := range c.Loops[loop].opaque {
			names[c.program.Sites[site].Variable] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// NeverRan lists the lines of a loop on which nothing ran, and those that ran
// but for some assignment or call, such as the one in if (rare) x = y.
func (c *Census) NeverRan(loop uint32) (wholly, partly []int) {
	ran, missed := map[int]bool{}, map[int]bool{}
	for _, id := range c.program.Loops[loop].Blocks {
		block := &c.program.Blocks[id]
		for _, line := range block.Lines {
			ran[line] = ran[line] || c.covered[id]
		}
		for _, line := range block.Effects {
			missed[line] = missed[line] || !c.covered[id]
		}
	}
	wholly, partly = []int{}, []int{}
	for _, line := range slices.Sorted(maps.Keys(ran)) {
		if !ran[line] {
			wholly = append(wholly, line)
		} else if missed[line] {
			partly = append(partly, line)
		}
	}
	return wholly, partly
}
