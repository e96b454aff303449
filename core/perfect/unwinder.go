package perfect

// This file finds the pattern for one size of window.

import (
	"context"
	"math"
	"slices"

	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/percolate/guidance"
	"github.com/headroom/headroom/core/vliw"
)

// mostUnwound bounds the nodes below one that is being filled.
const mostUnwound = 700

type unwinder struct {
	*template
	*Pattern
	compactor *guidance.Compactor
	window    int
	// seen has the node that was filled for each description, and the registers that the description numbered.
	seen map[string]state
	describer
}

type state struct {
	node *vliw.Node
	regs []vliw.Reg
}

// An opening is a leaf of a finished node, with unscheduled code below it.
type opening struct {
	leaf   *vliw.Edge
	flight *vliw.Flight
	oldest int
}

func newUnwinder(t *template, rule guidance.Rule, window int, log *percolate.Log) *unwinder {
	u := &unwinder{template: t, window: window, seen: map[string]state{}, Pattern: &Pattern{Window: window, progress: map[*vliw.Edge]int{}}}
	u.firstOwn = vliw.Reg(t.g.Regs())
	if log != nil {
		u.log.Keep = log.Keep - len(log.Entries)
	}
	u.compactor = guidance.NewCompactor(&percolate.Percolator{Graph: t.g, Log: &u.log}, rule, guidance.Budget{})
	u.compactor.FirstOp = t.g.OpIDs()
	// Likelier paths go first, and then older iterations.
	u.compactor.Priority = func(op *vliw.Op, path float64) float64 { return math.Round(8*path)*1e6 - float64(t.iteration(op)) }
	return u
}

// run reports whether every path came to a known description, or left the loop, within the limits.
func (u *unwinder) run(ctx context.Context, limit int, effort *int) bool {
	start, entry := u.start()
	for open := []opening{{leaf: start, flight: &vliw.Flight{}}}; len(open) > 0; open = open[1:] {
		if *effort -= u.size + 1; u.Operations > limit || *effort < 0 || ctx.Err() != nil {
			return false
		}
		open = append(open, u.advance(open[0])...)
	}
	u.first, u.entry = start.To, entry
	return true
}

// advance fills the node after a leaf, and gives its own leaves, unless an earlier node will do.
func (u *unwinder) advance(o opening) (open []opening) {
	e := o.leaf
	u.tidy(e, nil)
	oldest := u.oldest(e)
	if oldest == math.MaxInt { // the loop is left
		u.progress[e] = 1
		return nil
	}
	u.progress[e] = oldest - o.oldest
	u.extend(e, oldest+u.window)
	u.tidy(e, nil)
	key := u.describe(u.template, e, o.flight, oldest)
	if earlier, known := u.seen[key]; known {
		var copies []vliw.Copy
		for i, r := range earlier.regs {
			if r != u.inputs[i] {
				copies = append(copies, vliw.Copy{Dest: r, Source: u.inputs[i].Use()})
			}
		}
		u.g.SetCopies(e, copies)
		e.Link(earlier.node)
		earlier.node.Head = true
		return nil
	}
	if e.To.IsRoot() { // nothing but copies was left, and the loop never ends
		u.unwind(e)
	}
	n := e.To
	u.seen[key], u.nodes = state{n, slices.Clone(u.inputs)}, append(u.nodes, n)
	// A jump may pass two iterations' worth of operations, which keeps the code after each exit short.
	u.compactor.Budget.Size = u.g.Size + 2*len(u.Loop.Nodes)
	u.compactor.Turn()
	u.compactor.Fill(n, o.flight)
	u.Registers = max(u.Registers, len(u.inputs)+u.invariants)
	u.Operations += max(len(n.Issued()), 1)
	next := o.flight.Next(u.g.Target, nil) // tidy takes the leaves' copies further down
	for _, leaf := range n.Leaves() {
		open = append(open, opening{leaf, next.Later(0), oldest})
	}
	return open
}

// oldest gives the earliest iteration that has anything left to do below a leaf.
func (u *unwinder) oldest(e *vliw.Edge) int {
	switch n := e.To; {
	case e.Jump != nil:
		return u.iteration(e.Jump)
	case u.Holds(n):
		return len(e.Closes)
	case n.IsRoot():
		return math.MaxInt
	case len(n.Ops) > 0:
		return u.iteration(n.Ops[0])
	default:
		return u.oldest(n.Tree)
	}
}

// extend unwinds the paths that the guidance follows, the likeliest first, up to an iteration.
func (u *unwinder) extend(top *vliw.Edge, end int) {
	type front struct {
		leaf  *vliw.Edge
		share float64
	}
	for fronts, room := []front{{top, 1}}, mostUnwound; len(fronts) > 0 && room > 0; {
		best := 0
		for i, f := range fronts {
			if f.share > fronts[best].share {
				best = i
			}
		}
		e, share := fronts[best].leaf, fronts[best].share
		fronts = slices.Delete(fronts, best, best+1)
		for ; e.Jump == nil && room > 0; e, room = e.To.Tree, room-1 {
			if u.Holds(e.To) && len(e.Closes) < end {
				u.unwind(e)
			} else if e.To.IsRoot() {
				break
			}
		}
		if e.Then == nil {
			continue
		}
		for i, way := range [2]float64{e.Jump.Taken, 1 - e.Jump.Taken} {
			if u.compactor.Rule.Follows(way, share*way) {
				fronts = append(fronts, front{[2]*vliw.Edge{e.Then, e.Else}[i], share * way})
			}
		}
	}
}

// tidy takes copies down to the ends of the unscheduled code, and removes what is dead
// on these paths. Code that does the same then looks the same.
func (u *unwinder) tidy(e *vliw.Edge, above []vliw.Copy) {
	values := &vliw.Edge{Copies: above}
	read := func(op *vliw.Op) {
		for i, arg := range op.Args {
			op.Args[i] = values.Before(arg)
		}
	}
	if e.Jump != nil {
		read(e.Jump)
		u.tidy(e.Then, above)
		u.tidy(e.Else, above)
		u.need(e.Jump.Args...)
		return
	}
	values.Copies = vliw.Compose(above, e.Copies)
	n := e.To
	if n.IsRoot() {
		u.g.SetCopies(e, slices.DeleteFunc(slices.Clone(values.Copies), func(c vliw.Copy) bool { return !u.written[c.Dest] }))
		for _, c := range e.Copies {
			u.need(c.Source)
		}
		return
	}
	u.g.SetCopies(e, nil)
	u.clock++
	entered := u.clock
	u.tidy(n.Tree, values.Copies)
	for _, op := range slices.Clone(n.Ops) {
		if op.MaySpeculate() && u.note(op.Dest).needed < entered {
			u.g.Remove(n, op)
			continue
		}
		read(op)
		u.need(op.Args...)
	}
	if n.IsEmpty() {
		u.g.Bypass(n)
	}
}
