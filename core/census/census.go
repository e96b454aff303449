// Package census counts what a run did in sequence: where its time went, how
// often each loop ran, and which code never did. It looks at no addresses.
package census

import (
	"maps"
	"slices"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/stats"
	"github.com/headroom/headroom/core/trace"
)

// cheap bounds the costs of iterations that are counted in a plain array.
const cheap = 256

// Loop holds one loop's counts.
type Loop struct {
	Invocations uint64
	Iterations  uint64
	// Ticks include inner loops and calls, once however deep the loop recurses.
	Ticks uint64
	// Trips has a value for each invocation, and Costs the ticks of each trip.
	Trips, Costs stats.Histogram

	open       int
	tally      *[cheap]uint64  // iterations by cost, until Finish adds them to Costs
	inner      map[uint32]bool // the loops that began directly inside this one
	lastParent uint32          // 1 + the loop that this one was last recorded in
	opaque     map[uint32]bool // the sites of unknown calls made directly in it
}

// A Census is a trace.Sink. Its fields are valid after Finish.
type Census struct {
	Ticks uint64
	// Accesses counts reads and writes of memory.
	Accesses uint64
	Loops    []Loop
	// Tree is the whole run, with each loop under those that it ran inside.
	Tree *Context

	program  *trace.Program
	machine  *machine.Machine
	code     trace.Code
	nest     trace.Nest
	open     []invocation
	covered  []bool // by block
	contexts int
}

type invocation struct {
	loop                  uint32
	iterations            uint64
	began, iterationBegan uint64
	context               *Context
	tally                 *[cheap]uint64
	outermost             bool // no other invocation of the loop is open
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

// New returns an empty census.
func New(p *trace.Program, m *machine.Machine) *Census {
	c := &Census{program: p, machine: m, Loops: make([]Loop, len(p.Loops)), Tree: &Context{}, covered: make([]bool, len(p.Blocks))}
	c.code = trace.NewCode(p, m, c.adapt)
	c.nest = trace.NewNest(p, c)
	return c
}

func (c *Census) adapt(step trace.Step, in *trace.Instruction) bool {
	switch step.Kind {
	case trace.Read, trace.Write, trace.Release:
		in.Quick, in.Tag = trace.Work, 1
	case trace.Iter:
		in.Quick = trace.Iter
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
	return c.code.Run(events, &trace.Interpreter{Step: c.step, Hot: c.hot, Repeat: c.repeat})
}

func (c *Census) repeat(r *trace.Repeat) bool {
	if !c.nest.InLoop() {
		return false
	}
	c.Ticks += r.Iter.Ticks
	c.Iterate()
	var body uint64
	for _, column := range r.Body {
		body, c.Accesses = body+column.Ticks, c.Accesses+uint64(r.Count)*uint64(column.Tag)
	}
	in, more, whole := &c.open[len(c.open)-1], uint64(r.Count-1), body+r.Iter.Ticks
	c.Loops[in.loop].Costs.AddRun(whole, more)
	in.iterations, in.iterationBegan = in.iterations+more, c.Ticks+more*whole
	c.Ticks = in.iterationBegan + body
	return true
}

// hot takes work, accesses, and the iterations that are cheap to count.
func (c *Census) hot(events []trace.Event, at int, in *trace.Instruction) (int, *trace.Instruction) {
	ticks, accesses := c.Ticks, c.Accesses
	for in.Quick == trace.Work || in.Quick == trace.Iter && c.nest.InLoop() && c.open[len(c.open)-1].iterate(ticks+in.Ticks) {
		ticks, accesses = ticks+in.Ticks, accesses+uint64(in.Tag)
		if !in.Last {
			in = in.Next()
		} else if at++; uint(at) < uint(len(events)) {
			in = c.code.First(events[at])
		} else {
			break
		}
	}
	c.Ticks, c.Accesses = ticks, accesses
	return at, in
}

func (c *Census) step(in *trace.Instruction, payload uint64) error {
	c.Ticks, c.Accesses = c.Ticks+in.Ticks, c.Accesses+uint64(in.Tag)
	switch in.Kind {
	case trace.Ticks:
		c.Ticks += payload
	case trace.Bulk:
		c.Ticks += c.machine.Bulk(machine.Class(in.A), c.nest.SizeOf(in))
	case trace.Opaque:
		if n := len(c.open); n > 0 {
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
		if l := &c.Loops[i]; l.tally != nil {
			for cost, count := range l.tally {
				l.Costs.AddRun(uint64(cost), count)
			}
		}
	}
	return nil
}

// BeginLoop implements trace.Follower.
func (c *Census) BeginLoop(loop uint32) {
	l, context := &c.Loops[loop], c.Tree
	if n := len(c.open); n > 0 {
		parent := &c.open[n-1]
		if context = parent.context; l.lastParent != parent.loop+1 {
			l.lastParent = parent.loop + 1
			include(&c.Loops[parent.loop].inner, loop)
		}
	}
	if l.tally == nil {
		l.tally = new([cheap]uint64)
	}
	if l.open == 0 {
		context = c.child(context, loop)
	}
	c.open = append(c.open, invocation{loop: loop, began: c.Ticks, context: context, tally: l.tally, outermost: l.open == 0})
	l.open++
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
	if in := &c.open[len(c.open)-1]; !in.iterate(c.Ticks) {
		c.Loops[in.loop].Costs.Add(c.Ticks - in.iterationBegan)
		in.iterations, in.iterationBegan = in.iterations+1, c.Ticks
	}
}

// iterate begins an iteration, unless the one before was too long for the tally.
func (in *invocation) iterate(ticks uint64) bool {
	if cost := ticks - in.iterationBegan; in.iterations > 0 {
		if cost >= cheap {
			return false
		}
		in.tally[cost]++
	}
	in.iterations, in.iterationBegan = in.iterations+1, ticks
	return true
}

// EndLoop implements trace.Follower.
func (c *Census) EndLoop(failedTest bool) {
	in := &c.open[len(c.open)-1]
	c.open = c.open[:len(c.open)-1]
	l, trips := &c.Loops[in.loop], in.iterations
	if trips > 0 && failedTest {
		trips--
	} else if trips > 0 && !in.iterate(c.Ticks) {
		l.Costs.Add(c.Ticks - in.iterationBegan)
	}
	l.open--
	l.Invocations++
	l.Iterations += trips
	l.Trips.Add(trips)
	if in.outermost {
		l.Ticks += c.Ticks - in.began
		if in.context.Loop == in.loop && in.context != c.Tree {
			in.context.Ticks += c.Ticks - in.began
		}
	}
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
