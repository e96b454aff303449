package perfect

// This file keeps the loop's own body, from which iterations are copied a block at a time.

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/vliw"
)

// A template's nodes are Final while it lasts, so that compaction stops at them. A leaf that
// leads to one is a frontier: its copies give the body's registers their values, and it
// closes the loop once for each iteration before its own.
type template struct {
	g         *vliw.Graph
	loop      *ir.Loop
	body      []*vliw.Node
	inBody    map[*vliw.Node]bool
	preheader *vliw.Node
	// written has the body's registers, and live those of them that are needed at a node.
	written map[vliw.Reg]bool
	live    map[*vliw.Node][]vliw.Reg
}

func newTemplate(g *vliw.Graph, body []*vliw.Node) (*template, error) {
	head := body[0]
	if slices.ContainsFunc(body[1:], func(n *vliw.Node) bool { return n.Head }) ||
		slices.ContainsFunc(head.Preds, func(e *vliw.Edge) bool { return e.Seam && len(e.Closes) == 0 && slices.Contains(body, e.From) }) {
		return nil, ErrInnerCycle
	}
	if slices.ContainsFunc(body, func(n *vliw.Node) bool { return slices.ContainsFunc(n.Ops, (*vliw.Op).ReturnsTwice) }) {
		return nil, ErrReturnsTwice
	}
	t := &template{g: g, loop: head.Loop, body: body, inBody: map[*vliw.Node]bool{}, written: map[vliw.Reg]bool{}, live: map[*vliw.Node][]vliw.Reg{}}
	t.preheader = g.NewNode(&vliw.Node{Loop: t.loop.Parent})
	for _, e := range slices.Clone(head.Preds) {
		if !e.Repeats(t.loop) {
			t.preheader.Head = t.preheader.Head || len(e.Closes) > 0
			e.Link(t.preheader)
		}
	}
	t.preheader.Tree.Link(head)
	for _, n := range body {
		t.inBody[n], n.Final = true, true
		for _, op := range n.Issued() {
			t.written[op.Dest], op.Place = op.Dest != 0, op.ID
		}
		for _, e := range n.Leaves() {
			for _, c := range e.Copies {
				t.written[c.Dest] = true
			}
		}
	}
	t.findLive()
	return t, nil
}

// release forgets whichever of the body and the patterns is not in use.
func (t *template) release() {
	for _, n := range t.body {
		n.Final = false
	}
	t.g.Recount()
}

func (t *template) findLive() {
	var before func(n *vliw.Node, r vliw.Reg)
	after := func(n *vliw.Node, r vliw.Reg) {
		if n != nil && !slices.ContainsFunc(n.Ops, func(op *vliw.Op) bool { return op.Dest == r }) {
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
	for _, n := range t.g.Nodes() {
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
}

// start gives the frontier of the first iteration, and the copies that must come before it.
func (t *template) start() (frontier *vliw.Edge, entry []vliw.Copy) {
	frontier = t.g.NewNode(nil).Tree
	for _, r := range t.live[t.body[0]] {
		own := t.g.Like(r)
		entry, frontier.Copies = append(entry, vliw.Copy{Dest: own, Source: r.Use()}), append(frontier.Copies, vliw.Copy{Dest: r, Source: own.Use()})
	}
	frontier.Link(t.body[0])
	return frontier, entry
}

// unwind copies the node at a frontier, with new registers, and gives it.
func (t *template) unwind(frontier *vliw.Edge) *vliw.Node {
	g, closed := t.g, frontier.Closes
	values := &vliw.Edge{Copies: frontier.Copies}
	n := g.NewNode(frontier.To)
	trips := make([]int32, t.loop.Depth)
	trips[t.loop.Depth-1] = int32(len(closed))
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
		if t.inBody[e.To] {
			e.Closes = slices.Concat(closed, e.Closes)
		}
	}
	frontier.Copies, frontier.Closes, frontier.Seam = nil, nil, false
	frontier.Link(n)
	return n
}

// iteration gives the number of an unwound operation's iteration.
func (t *template) iteration(op *vliw.Op) int { return int(op.Trips[t.loop.Depth-1]) }
