package support

// This file opens an innermost loop of a sequential graph for the passes that
// prepare it. They leave empty nodes behind, which Sweep removes.

import (
	"maps"
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/vliw"
)

// MaxLoopNodes is the size of the largest body that can be opened.
const MaxLoopNodes = 2000

// A Loop is an innermost loop with at most one operation in each node.
type Loop struct {
	Graph  *vliw.Graph
	Source *ir.Loop
	// Nodes has the head first, and each node after those that lead to it in an iteration.
	Nodes []*vliw.Node
	// Entry is the one leaf that leads to the head from outside.
	Entry          *vliw.Edge
	Latches, Exits []*vliw.Edge
	// AllPaths says that every operation will run in every iteration, so even a rare one is worth hoisting.
	AllPaths bool

	analysis *disambiguate.Analysis
	index    map[*vliw.Node]int
	liveOut  map[*vliw.Edge][]vliw.Reg
	places   map[*vliw.Op]loopPlace
	setUp    map[expression]vliw.Operand
	// apart has the iterations within which a test has shown that two accesses do not meet.
	apart map[[2]*vliw.Op]int
}

// An Opener opens many loops of one graph, each in a time that does not grow with the graph.
type Opener struct {
	graph    *vliw.Graph
	analysis *disambiguate.Analysis
	// readers has, for each register, two of the innermost loops that read it, or one loop twice.
	readers map[vliw.Reg][2]*ir.Loop
}

// NewOpener serves until something other than preparing its loops changes the graph. With a nil analysis any two accesses may meet.
func NewOpener(g *vliw.Graph, analysis *disambiguate.Analysis) *Opener {
	o := &Opener{g, analysis, map[vliw.Reg][2]*ir.Loop{}}
	inBody := map[*vliw.Node]*ir.Loop{}
	for loop, body := range g.Bodies() {
		for _, n := range body {
			inBody[n] = loop
		}
	}
	note := func(read vliw.Operand, loop *ir.Loop) {
		if two, known := o.readers[read.Reg]; !known {
			o.readers[read.Reg] = [2]*ir.Loop{loop, loop}
		} else if two[0] != loop {
			o.readers[read.Reg] = [2]*ir.Loop{two[0], loop}
		}
	}
	for _, n := range g.Nodes() {
		for _, op := range n.Issued() {
			for _, arg := range op.Args {
				note(arg, inBody[n])
			}
		}
		for _, e := range n.Preds {
			for _, c := range e.Copies {
				note(c.Source, inBody[n])
				if note(c.Source, inBody[e.From]); e.Seam && !e.Repeats(inBody[n]) {
					note(c.Source, nil)
				}
			}
		}
	}
	return o
}

// Open puts a node before a body from Graph.Bodies, for the code that sets it up.
// It gives nil for a body that is too large, or that has a second cycle made with goto.
func (o *Opener) Open(body []*vliw.Node) *Loop {
	g, analysis := o.graph, o.analysis
	if len(body) == 0 || len(body) > MaxLoopNodes {
		return nil
	}
	head := body[0]
	l := &Loop{Graph: g, Source: head.Loop, Nodes: slices.Clone(body), analysis: analysis, setUp: map[expression]vliw.Operand{}, apart: map[[2]*vliw.Op]int{}}
	l.number()
	for i, n := range body {
		for _, e := range n.Leaves() {
			switch at, inside := l.index[e.To]; {
			case e.To == head && e.Repeats(l.Source):
				l.Latches = append(l.Latches, e)
			case !inside || e.To == head && len(e.Closes) > 0:
				l.Exits = append(l.Exits, e)
			case at <= i || len(e.Closes) > 0:
				return nil
			}
		}
		if i > 0 && slices.ContainsFunc(n.Preds, func(e *vliw.Edge) bool { return !l.Holds(e.From) }) {
			return nil
		}
	}
	pre := g.NewNode(&vliw.Node{Loop: l.Source.Parent})
	for _, e := range slices.Clone(head.Preds) {
		if slices.Contains(l.Latches, e) {
			continue
		}
		if e.Link(pre); e.From == nil {
			pre.Flow = max(pre.Flow, 1)
		} else {
			pre.Flow += e.From.Flow * e.Share()
		}
		pre.Head = pre.Head || len(e.Closes) > 0
	}
	l.Entry = pre.Tree
	l.Entry.Link(head)
	l.findLiveOuts(o.readers)
	return l
}

// Prepare runs the passes that save operations, in their best order. SpreadInductions may follow.
func (l *Loop) Prepare() {
	for again := true; again; {
		l.ShareExpressions()
		l.HoistInvariants()
		again = l.forwardLoads()
	}
	l.reduceStrength()
	l.dropCounters()
}

func (l *Loop) number() {
	l.index = make(map[*vliw.Node]int, len(l.Nodes))
	for i, n := range l.Nodes {
		l.index[n] = i
	}
}

// Holds reports whether a node is in the body.
func (l *Loop) Holds(n *vliw.Node) bool {
	_, inside := l.index[n]
	return inside
}

// Ops lists the body's operations and jumps in order.
func (l *Loop) Ops() (ops []*vliw.Op) {
	for _, n := range l.Nodes {
		ops = append(ops, n.Issued()...)
	}
	return ops
}

// leaves lists the leaves that stay in the loop.
func (l *Loop) leaves() (leaves []*vliw.Edge) {
	for _, n := range l.Nodes[1:] {
		leaves = append(leaves, n.Preds...)
	}
	return append(leaves, l.Latches...)
}

// Written gives the registers that an iteration may write.
func (l *Loop) Written() map[vliw.Reg]bool {
	written := l.writtenWithin()
	for _, r := range l.carried() {
		written[r] = true
	}
	return written
}

// writtenWithin leaves out what only the latches write.
func (l *Loop) writtenWithin() map[vliw.Reg]bool {
	written := map[vliw.Reg]bool{}
	for _, op := range l.Ops() {
		written[op.Dest] = op.Dest != 0
	}
	for _, n := range l.Nodes[1:] {
		for _, e := range n.Preds {
			for _, c := range e.Copies {
				written[c.Dest] = true
			}
		}
	}
	return written
}

// carried lists the registers that a latch writes.
func (l *Loop) carried() (regs []vliw.Reg) {
	for _, e := range l.Latches {
		for _, c := range e.Copies {
			regs = append(regs, c.Dest)
		}
	}
	slices.Sort(regs)
	return slices.Compact(regs)
}

// LiveOut lists the loop's registers that are needed when an exit is taken, before its copies.
func (l *Loop) LiveOut(exit *vliw.Edge) []vliw.Reg { return l.liveOut[exit] }

func (l *Loop) findLiveOuts(readers map[vliw.Reg][2]*ir.Loop) {
	candidates := slices.DeleteFunc(slices.Sorted(maps.Keys(l.Written())), func(r vliw.Reg) bool {
		two, isRead := readers[r]
		return r == 0 || !isRead || two == [2]*ir.Loop{l.Source, l.Source}
	})
	// An exit that comes straight back in may leave a carried register as it is.
	if slices.ContainsFunc(l.carried(), func(r vliw.Reg) bool { return !l.setOnEntry(r) }) {
		candidates = slices.Compact(slices.Sorted(slices.Values(append(candidates, l.carried()...))))
	}
	l.liveOut = map[*vliw.Edge][]vliw.Reg{}
	for _, e := range l.Exits {
		for _, r := range candidates {
			if isReadAfter(e, r, map[*vliw.Node]bool{}) {
				l.liveOut[e] = append(l.liveOut[e], r)
			}
		}
	}
}

func (l *Loop) setOnEntry(r vliw.Reg) bool {
	return !slices.ContainsFunc(l.Entry.From.Preds, func(e *vliw.Edge) bool { return e.Before(r.Use()).Reg == r })
}

func isReadAfter(e *vliw.Edge, r vliw.Reg, seen map[*vliw.Node]bool) bool {
	if slices.ContainsFunc(e.Copies, func(c vliw.Copy) bool { return c.Source.Reg == r }) {
		return true
	}
	n := e.To
	if e.Before(r.Use()).Reg != r || seen[n] {
		return false
	}
	if seen[n] = true; slices.ContainsFunc(n.Issued(), func(op *vliw.Op) bool { return op.Reads(r) }) {
		return true
	}
	return !slices.ContainsFunc(n.Ops, func(op *vliw.Op) bool { return op.Dest == r }) &&
		slices.ContainsFunc(n.Leaves(), func(next *vliw.Edge) bool { return isReadAfter(next, r, seen) })
}

// before puts an operation last among those that set the loop up.
func (l *Loop) before(op *vliw.Op) vliw.Operand {
	n := l.Graph.Insert(l.Entry)
	l.Graph.Add(n, op)
	l.Entry = n.Tree
	return op.Dest.Use()
}

// first puts an operation at the start of the body.
func (l *Loop) first(op *vliw.Op) {
	l.Nodes = slices.Insert(l.Nodes, 1, l.Graph.Vacate(l.Nodes[0]))
	l.Graph.Add(l.Nodes[0], op)
	l.number()
}

// copyLast adds copies to a leaf, after those that it has.
func (l *Loop) copyLast(e *vliw.Edge, copies ...vliw.Copy) {
	l.Graph.SetCopies(e, slices.Clone(vliw.Compose(e.Copies, copies)))
}

// copyFirst adds a copy after a node's operation.
func (l *Loop) copyFirst(n *vliw.Node, dest vliw.Reg, source vliw.Operand) {
	l.Graph.SetCopies(n.Tree, slices.Clone(vliw.Compose([]vliw.Copy{{Dest: dest, Source: source}}, n.Tree.Copies)))
}

// replace turns a node's operation into a copy.
func (l *Loop) replace(n *vliw.Node, value vliw.Operand) {
	op := n.Ops[0]
	l.Graph.Remove(n, op)
	l.copyFirst(n, op.Dest, value)
}

// initial gives the constant that a register enters the loop with, or else the register.
func (l *Loop) initial(r vliw.Reg) vliw.Operand {
	o := r.Use()
	for e := l.Entry; ; e = e.From.Preds[0] {
		if o = e.Before(o); o.Reg == 0 {
			return o
		}
		if e.From == nil || len(e.From.Preds) != 1 || slices.ContainsFunc(e.From.Ops, func(op *vliw.Op) bool { return op.Dest == o.Reg }) {
			return r.Use()
		}
	}
}

// dominators gives, by index, the last node that every path from the head passes before each node.
func (l *Loop) dominators() []int {
	above := make([]int, len(l.Nodes))
	for i := 1; i < len(above); i++ {
		above[i] = l.commonDominator(above, l.Nodes[i].Preds)
	}
	return above
}

func (l *Loop) commonDominator(above []int, edges []*vliw.Edge) int {
	common := l.index[edges[0].From]
	for _, e := range edges[1:] {
		for other := l.index[e.From]; other != common; {
			common, other = above[max(common, other)], min(common, other)
		}
	}
	return common
}

func dominatesInLoop(above []int, a, b int) bool {
	for b > a {
		b = above[b]
	}
	return a == b
}

// needed finds the registers that effects and exits depend on, if one operation, which may be nil, read nothing.
func (l *Loop) needed(ignored *vliw.Op) map[vliw.Reg]bool {
	sources, needed := map[vliw.Reg][]vliw.Operand{}, map[vliw.Reg]bool{0: true}
	var work []vliw.Operand
	for _, op := range l.Ops() {
		if !op.MaySpeculate() {
			work = append(work, op.Args...)
		} else if op != ignored {
			sources[op.Dest] = append(sources[op.Dest], op.Args...)
		}
	}
	for _, e := range l.leaves() {
		for _, c := range e.Copies {
			sources[c.Dest] = append(sources[c.Dest], c.Source)
		}
	}
	for _, e := range l.Exits {
		for _, r := range l.liveOut[e] {
			work = append(work, r.Use())
		}
	}
	for ; len(work) > 0; work = work[1:] {
		if r := work[0].Reg; !needed[r] {
			needed[r], work = true, append(work, sources[r]...)
		}
	}
	return needed
}

// sweep removes the body's dead operations and copies.
func (l *Loop) sweep() {
	needed := l.needed(nil)
	for _, n := range l.Nodes {
		if len(n.Ops) > 0 && n.Ops[0].MaySpeculate() && !needed[n.Ops[0].Dest] {
			l.Graph.Remove(n, n.Ops[0])
		}
	}
	for _, e := range l.leaves() {
		l.Graph.SetCopies(e, slices.DeleteFunc(slices.Clone(e.Copies), func(c vliw.Copy) bool { return !needed[c.Dest] }))
	}
}
