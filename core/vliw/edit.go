package vliw

// This file changes a graph's shape. These methods keep Preds, Size and the
// counts of writers right; a pass that sets fields itself ends with Recount.

import (
	"maps"
	"slices"
)

// Link points a leaf at a node, or with nil at none.
func (e *Edge) Link(to *Node) {
	if old := e.To; old != nil {
		last := old.Preds[len(old.Preds)-1]
		old.Preds[e.slot], last.slot = last, e.slot
		old.Preds = old.Preds[:len(old.Preds)-1]
	}
	if e.To = to; to != nil {
		e.slot, to.Preds = len(to.Preds), append(to.Preds, e)
	}
}

// Add puts an operation into a node.
func (g *Graph) Add(n *Node, op *Op) {
	n.Ops = append(n.Ops, op)
	g.registers[op.Dest].writers++
	g.Size++
}

// Remove takes an operation out of a node.
func (g *Graph) Remove(n *Node, op *Op) {
	at := slices.Index(n.Ops, op)
	n.Ops = slices.Delete(n.Ops, at, at+1)
	g.registers[op.Dest].writers--
	g.Size--
}

// SetCopies replaces a leaf's copies.
func (g *Graph) SetCopies(e *Edge, copies []Copy) {
	for _, c := range e.Copies {
		g.registers[c.Dest].writers--
	}
	for _, c := range copies {
		g.registers[c.Dest].writers++
	}
	e.Copies = copies
}

// Compose gives the copies that do at once what two lists do in turn.
func Compose(first, second []Copy) []Copy {
	if len(first) == 0 {
		return second
	} else if len(second) == 0 {
		return first
	}
	both := make([]Copy, 0, len(first)+len(second))
	for _, c := range first {
		if !slices.ContainsFunc(second, func(later Copy) bool { return later.Dest == c.Dest }) {
			both = append(both, c)
		}
	}
	for _, c := range second {
		if c.Source = (&Edge{Copies: first}).Before(c.Source); c.Source.Reg != c.Dest {
			both = append(both, c)
		}
	}
	return both
}

// CloneOp copies an operation, which still writes the same register.
func (g *Graph) CloneOp(op *Op) *Op {
	g.lastOp++
	clone := *op
	clone.ID, clone.Args = g.lastOp, slices.Clone(op.Args)
	return &clone
}

// CloneTree copies a tree of jumps for a node. Its leaves lead where the original's do.
func (g *Graph) CloneTree(e *Edge, from *Node) *Edge {
	clone := &Edge{From: from, Closes: e.Closes, Seam: e.Seam}
	if e.Jump != nil {
		clone.Jump = g.CloneOp(e.Jump)
		g.Size++
	}
	if e.Then != nil {
		clone.Then, clone.Else = g.CloneTree(e.Then, from), g.CloneTree(e.Else, from)
	}
	g.SetCopies(clone, slices.Clone(e.Copies))
	clone.Link(e.To)
	return clone
}

// DropTree unlinks a tree of jumps that is no longer wanted.
func (g *Graph) DropTree(tree *Edge) {
	for e := range tree.Parts() {
		if e.Jump != nil {
			g.Size--
		}
		g.SetCopies(e, nil)
		e.Link(nil)
	}
}

// Clone copies a node. Nothing leads to the copy yet.
func (g *Graph) Clone(n *Node) *Node {
	clone := g.NewNode(n)
	for _, op := range n.Ops {
		g.Add(clone, g.CloneOp(op))
	}
	clone.Head, clone.Final, clone.Tree = n.Head, n.Final, g.CloneTree(n.Tree, clone)
	return clone
}

// CloneAll copies nodes, and gives the copy of each. An edge among them leads to a copy too, if inside says so.
func (g *Graph) CloneAll(nodes []*Node, inside func(*Edge) bool) map[*Node]*Node {
	clones := make(map[*Node]*Node, len(nodes))
	for _, n := range nodes {
		clones[n] = g.Clone(n)
	}
	for _, n := range nodes {
		for _, e := range clones[n].Leaves() {
			if clones[e.To] != nil && inside(e) {
				e.Link(clones[e.To])
			}
		}
	}
	return clones
}

// Insert puts an empty node on a leaf, after its copies.
func (g *Graph) Insert(e *Edge) *Node {
	n := g.NewNode(e.From)
	if e.From != nil {
		n.Flow *= e.Share()
	}
	n.Tree.Link(e.To)
	n.Tree.Closes, n.Tree.Seam, e.Closes, e.Seam = e.Closes, e.Seam, nil, false
	e.Link(n)
	return n
}

// Vacate moves all that a node holds into a new node after it, which it returns.
func (g *Graph) Vacate(n *Node) *Node {
	below := g.NewNode(n)
	below.Ops, below.Tree, n.Ops, n.Tree = n.Ops, n.Tree, nil, &Edge{From: n}
	for e := range below.Tree.Parts() {
		e.From = below
	}
	n.Tree.Link(below)
	return below
}

// Bypass takes an empty node, which must not lead to itself, out of the graph.
func (g *Graph) Bypass(n *Node) {
	out := n.Tree
	out.To.Head = out.To.Head || n.Head
	for len(n.Preds) > 0 {
		in := n.Preds[len(n.Preds)-1]
		g.SetCopies(in, slices.Clone(Compose(in.Copies, out.Copies)))
		in.Closes, in.Seam = slices.Concat(in.Closes, out.Closes), in.Seam || out.Seam
		in.Link(out.To)
	}
	g.DropTree(out)
}

// dropEmpty bypasses every empty node that is not Final, whatever latencies need.
func (g *Graph) dropEmpty() {
	g.Timed = false
	for _, n := range g.Nodes() {
		if n.IsEmpty() && !n.Final && n.Tree.To != n {
			g.Bypass(n)
		}
	}
}

// Recount forgets the nodes that cannot run, and works out Preds, From, Size and the counts of writers anew.
func (g *Graph) Recount() {
	nodes := g.Nodes()
	for r := range g.registers {
		g.registers[r].writers = 0
	}
	for _, n := range nodes {
		n.Preds = nil
	}
	g.Size = 0
	count := func(tree *Edge, from *Node) {
		for e := range tree.Parts() {
			to, copies := e.To, e.Copies
			e.From, e.To, e.Copies = from, nil, nil
			e.Link(to)
			if g.SetCopies(e, copies); e.Jump != nil {
				g.Size++
			}
		}
	}
	count(g.Entry, nil)
	for _, n := range nodes {
		count(n.Tree, n)
		for _, op := range n.Ops {
			g.registers[op.Dest].writers++
			g.Size++
		}
	}
}

// Renumber gives the nodes the IDs 1, 2, 3 and so on in the order of Nodes, for people to read.
func (g *Graph) Renumber() {
	for i, n := range g.Nodes() {
		n.ID, g.lastNode = int32(i+1), int32(i+1)
	}
}

// Copy gives a graph that shares nothing that changes with this one, and has the same IDs.
func (g *Graph) Copy() *Graph {
	c := *g
	c.registers, c.labels, c.forms = slices.Clone(g.registers), slices.Clip(g.labels), maps.Clone(g.forms)
	nodes := g.Nodes()
	copies := make(map[*Node]*Node, len(nodes))
	for _, n := range nodes {
		copies[n] = &Node{ID: n.ID, Loop: n.Loop, Flow: n.Flow, Head: n.Head, Final: n.Final}
	}
	copyOp := func(op *Op) *Op {
		twin := *op
		twin.Args = slices.Clone(op.Args)
		return &twin
	}
	var copyTree func(e *Edge) *Edge
	copyTree = func(e *Edge) *Edge {
		twin := &Edge{To: copies[e.To], Copies: slices.Clone(e.Copies), Closes: e.Closes, Seam: e.Seam}
		if e.Jump != nil {
			twin.Jump = copyOp(e.Jump)
		}
		if e.Then != nil {
			twin.Then, twin.Else = copyTree(e.Then), copyTree(e.Else)
		}
		return twin
	}
	for _, n := range nodes {
		for _, op := range n.Ops {
			copies[n].Ops = append(copies[n].Ops, copyOp(op))
		}
		copies[n].Tree = copyTree(n.Tree)
	}
	c.Entry = copyTree(g.Entry)
	c.Recount()
	return &c
}
