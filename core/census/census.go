// Package census counts what a run did in sequence: where its time went, how
// often each loop ran, and which code never did. It looks at no addresses.
package census

import (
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

// A Census is told of a run's loops, each time with the ticks so far, by a Taker or by a clock. Its fields are valid after End.
type Census struct {
	Ticks uint64
	Loops []Loop
	// Tree is the whole run, with each loop under those that it ran inside.
	Tree *Context

	program   *trace.Program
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
func New(p *trace.Program) *Census {
	c := &Census{program: p, Loops: trace.Apart[Loop](len(p.Loops)), Tree: &Context{}, weight: 1, covered: make([]bool, len(p.Blocks))}
	c.open = append(trace.Apart[invocation](0), invocation{Loop: &Loop{}, place: c.places.begin(c.Tree), iterationBegan: notYet})
	c.innermost = &c.open[0]
	return c
}

// Adapt takes a Cover or an Opaque as its op is translated, which is when it first runs. It says whether the step is needed each time.
func (c *Census) Adapt(step trace.Step) bool {
	if step.Kind == trace.Cover {
		c.covered[step.A] = true
	}
	return step.Kind == trace.Opaque
}

// CallUnknown takes an Opaque.
func (c *Census) CallUnknown(site uint32) { include(&c.innermost.opaque, site) }

func include(set *map[uint32]bool, member uint32) {
	if *set == nil {
		*set = map[uint32]bool{}
	}
	(*set)[member] = true
}

// End follows the end of every loop.
func (c *Census) End(now uint64) { c.Ticks, c.Tree.Ticks, c.places = now, now, places{} }

// BeginLoop takes a Loop.
func (c *Census) BeginLoop(loop uint32, now uint64) {
	l := &c.Loops[loop]
	place, isNew := c.places.enter(c.innermost.place, loop, l.open == 0)
	if l.open++; isNew {
		include(&c.innermost.inner, loop)
	}
	c.open = append(c.open, invocation{Loop: l, place: place, began: now, iterationBegan: notYet})
	c.innermost = &c.open[len(c.open)-1]
}

// Iterate takes an Iter.
func (c *Census) Iterate(now uint64) {
	in := c.innermost
	if in.iterations > 0 {
		in.Costs.AddRun(now-in.iterationBegan, c.weight)
	}
	in.iterations, in.iterationBegan = in.iterations+1, now
}

// IterateQuickly is Iterate for a hot loop. It does nothing, and says so, if that would need a call.
func (c *Census) IterateQuickly(now uint64) bool {
	in := c.innermost
	if !in.Costs.AddSmall(now - in.iterationBegan) {
		return false
	}
	in.iterations, in.iterationBegan = in.iterations+1, now
	return true
}

// EndLoop takes an End.
func (c *Census) EndLoop(failedTest bool, now uint64) {
	in := c.innermost
	c.open, c.innermost = c.open[:len(c.open)-1], &c.open[len(c.open)-2]
	trips := in.iterations
	if trips > 0 && failedTest {
		trips--
	} else if trips > 0 {
		in.Costs.AddRun(now-in.iterationBegan, c.weight)
	}
	in.Invocations, in.Iterations = in.Invocations+c.weight, in.Iterations+c.weight*trips
	in.Trips.AddRun(trips, c.weight)
	if in.open--; in.open == 0 {
		ticks := c.weight * (now - in.began)
		if in.Ticks += ticks; in.place.ownsContext {
			in.place.context.Ticks += ticks
		}
	}
}

// Repeat counts one iteration for all. The first has just begun, and the last is left open. It returns the ticks then.
func (c *Census) Repeat(r *trace.Repeat, began uint64) (now uint64) {
	now, c.weight = began, uint64(r.Count)
	for i := range r.Body {
		switch now += r.Body[i].Ticks; r.Body[i].Kind {
		case trace.Loop:
			c.BeginLoop(r.Body[i].A, now)
		case trace.Iter:
			c.Iterate(now)
		case trace.End:
			c.EndLoop(r.Body[i].A == trace.FailedTest, now)
		}
	}
	in, more, whole := c.innermost, uint64(r.Count-1), now-began+r.Iter.Ticks
	in.Costs.AddRun(whole, more)
	c.weight, in.iterations, in.iterationBegan = 1, in.iterations+more, began+more*whole
	return now + more*whole
}
