package perfect

// This file keeps the loop's own body, from which iterations are copied a block at a time.

import (
	"slices"

	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/vliw"
)

// A template's nodes are Final while it lasts, so that compaction stops at them. A leaf that
// leads to one is a frontier: its copies give the body's registers their values, and it
// closes the loop once for each iteration before its own.
type template struct {
	*support.Loop
	g *vliw.Graph
	// ops are the body's, by Place.
	ops map[int32]*vliw.Op
	// proved is how the graph told accesses apart before.
	proved func(a, b *vliw.Op, acrossSeam bool) bool
	// written has the body's registers, and live those of them that are needed at a node.
	written map[vliw.Reg]bool
	live    map[*vliw.Node][]vliw.Reg
	// invariants counts the other registers that it reads.
	invariants int
	// preds counts the leaves that led to the body's nodes, and to those after its exits, before any unwinding.
	preds map[*vliw.Node]int
}

func newTemplate(loop *support.Loop) (*template, error) {
	g, body := loop.Graph, loop.Nodes
	if slices.ContainsFunc(body, func(n *vliw.Node) bool { return slices.ContainsFunc(n.Ops, (*vliw.Op).ReturnsTwice) }) {
		return nil, errReturnsTwice
	}
	t := &template{Loop: loop, g: g, ops: map[int32]*vliw.Op{}, proved: g.Apart, written: map[vliw.Reg]bool{}, live: map[*vliw.Node][]vliw.Reg{},
		preds: map[*vliw.Node]int{}}
	g.Apart = t.apart
	for _, n := range body {
		n.Final = true
		for _, op := range n.Issued() {
			t.written[op.Dest], op.Place, t.ops[op.ID] = op.Dest != 0, op.ID, op
		}
		for _, e := range n.Leaves() {
			t.preds[e.To] = len(e.To.Preds)
			for _, c := range e.Copies {
				t.written[c.Dest] = true
			}
		}
	}
	read := map[vliw.Reg]bool{}
	for _, n := range body {
		for _, op := range n.Issued() {
			for _, arg := range op.Args {
				if arg.Reg != 0 && !t.written[arg.Reg] {
					read[arg.Reg] = true
				}
			}
		}
	}
	t.invariants = len(read)
	t.findLive()
	return t, nil
}

// detach forgets the leaves that unwinding led here, which would keep all of a rejected pattern in memory.
// Those of the chosen one return with the graph's Recount.
func (t *template) detach() {
	for n, count := range t.preds {
		n.Preds = slices.Delete(n.Preds, count, len(n.Preds))
	}
}

func (t *template) release() {
	for _, n := range t.Nodes {
		n.Final = false
	}
	t.g.Apart = t.proved
}

// apart adds what the tests before the loop have shown.
func (t *template) apart(a, b *vliw.Op, acrossSeam bool) bool {
	distance := t.iteration(b) - t.iteration(a)
	return t.proved(a, b, acrossSeam) || !a.Vague && !b.Vague && max(distance, -distance) < t.Separated(t.ops[a.Place], t.ops[b.Place])
}

// findLive works back from the body's own reads, and from what the loop knows to be needed after each exit.
func (t *template) findLive() {
	var before func(n *vliw.Node, r vliw.Reg)
	after := func(n *vliw.Node, r vliw.Reg) {
		if t.Holds(n) && !slices.ContainsFunc(n.Ops, func(op *vliw.Op) bool { return op.Dest == r }) {
			before(n, r)
		}
	}
	before = func(n *vliw.Node, r vliw.Reg) {
		if !t.written[r] || slices.Contains(t.live[n], r) {
			return
		}
		t.live[n] = append(t.live[n], r)
		for _, e := range n.Preds {
			if e.Before(r.Use()).Reg == r {
				after(e.From, r)
			}
		}
	}
	for _, n := range t.Nodes {
		for _, op := range n.Issued() {
			for _, arg := range op.Args {
				before(n, arg.Reg)
			}
		}
		for _, e := range n.Leaves() {
			for _, c := range e.Copies {
				after(n, c.Source.Reg)
			}
		}
	}
	for _, e := range t.Exits {
		for _, r := range t.LiveOut(e) {
			after(e.From, r)
		}
		t.live[e.To] = append(t.live[e.To], t.LiveOut(e)...)
		for _, c := range e.Copies {
			t.live[e.To] = append(t.live[e.To], c.Dest)
		}
	}
}

// start gives the frontier of the first iteration, and the copies that must come before it.
func (t *template) start() (frontier *vliw.Edge, entry []vliw.Copy) {
	frontier = t.g.NewNode(nil).Tree
	for _, r := range t.live[t.Nodes[0]] {
		own := t.g.Like(r)
		entry, frontier.Copies = append(entry, vliw.Copy{Dest: own, Source: r.Use()}), append(frontier.Copies, vliw.Copy{Dest: r, Source: own.Use()})
	}
	frontier.Link(t.Nodes[0])
	return frontier, entry
}

// unwind copies the node at a frontier, with new registers.
func (t *template) unwind(frontier *vliw.Edge) {
	g, closed := t.g, frontier.Closes
	values := &vliw.Edge{Copies: frontier.Copies}
	n := g.NewNode(frontier.To)
	trips := make([]int32, t.Source.Depth)
	trips[t.Source.Depth-1] = int32(len(closed))
	adopt := func(op *vliw.Op) {
		for i, arg := range op.Args {
			op.Args[i] = values.Before(arg)
		}
		op.Trips = trips
	}
	var results []vliw.Copy
	for _, original := range frontier.To.Ops {
		op := g.CloneOp(original)
		if adopt(op); op.Dest != 0 {
			op.Dest = g.Like(op.Dest)
			results = append(results, vliw.Copy{Dest: original.Dest, Source: op.Dest.Use()})
		}
		g.Add(n, op)
	}
	n.Tree = g.CloneTree(frontier.To.Tree, n)
	for e := range n.Tree.Parts() {
		if e.Jump != nil {
			adopt(e.Jump)
			continue
		}
		copies := vliw.Compose(vliw.Compose(values.Copies, results), e.Copies)
		g.SetCopies(e, slices.DeleteFunc(slices.Clone(copies), func(c vliw.Copy) bool { return !slices.Contains(t.live[e.To], c.Dest) }))
		if t.Holds(e.To) {
			e.Closes = slices.Concat(closed, e.Closes)
		}
	}
	frontier.Copies, frontier.Closes, frontier.Seam = nil, nil, false
	frontier.Link(n)
}

// iteration gives the number of an unwound operation's iteration.
func (t *template) iteration(op *vliw.Op) int { return int(op.Trips[t.Source.Depth-1]) }
