package vliw

// This file finds the values that something needs. It starts from stores, calls
// and jumps and works back, so a cycle of operations that feed only each other is dead.

import "slices"

// Liveness tells what a graph needed when it was computed.
type Liveness struct {
	g      *Graph
	ops    []bool
	copies map[copyAt]bool
	atRoot map[*Node][]Reg
	seen   map[useAt]bool
	// only is the writer of each register that has one: an operation in a node, or a leaf.
	only []writer
	work []use
}

// The keys of the maps hold no pointers, since a large graph has millions and the collector would scan them all.
type (
	copyAt struct {
		node, pred int32
		dest       Reg
	}
	useAt struct {
		node int32
		reg  Reg
	}
)

func (e *Edge) copyTo(dest Reg) copyAt { return copyAt{e.To.ID, int32(e.slot), dest} }
func (u use) key() useAt               { return useAt{u.node.ID, u.reg} }

// A use needs a register's value as it is when a node begins.
type use struct {
	node *Node
	reg  Reg
}

type writer struct {
	node *Node
	op   *Op
	edge *Edge
}

// Liveness computes what is needed. Only a register with several writers costs a walk through the graph.
func (g *Graph) Liveness() *Liveness {
	l := &Liveness{g: g, ops: make([]bool, g.OpIDs()), copies: map[copyAt]bool{}, atRoot: map[*Node][]Reg{},
		seen: map[useAt]bool{}, only: make([]writer, g.Regs())}
	nodes := g.Nodes()
	for _, n := range nodes {
		for _, op := range n.Issued() {
			if l.only[op.Dest] = (writer{node: n, op: op}); !op.MaySpeculate() {
				l.needOp(n, op)
			}
		}
		for _, e := range n.Preds {
			for _, c := range e.Copies {
				l.only[c.Dest] = writer{edge: e}
			}
		}
	}
	for len(l.work) > 0 {
		u := l.work[len(l.work)-1]
		l.work = l.work[:len(l.work)-1]
		l.follow(u)
	}
	return l
}

// Needs reports whether an operation does anything that matters.
func (l *Liveness) Needs(op *Op) bool { return l.ops[op.ID] }

// At lists the registers with several writers whose values are needed at a root, unless it is Final and follows only a Final node.
func (l *Liveness) At(root *Node) []Reg { return l.atRoot[root] }

func (l *Liveness) needOp(n *Node, op *Op) {
	if l.ops[op.ID] {
		return
	}
	l.ops[op.ID] = true
	for _, arg := range op.Args {
		if arg.Reg != 0 {
			l.work = append(l.work, use{n, arg.Reg})
		}
	}
}

func (l *Liveness) follow(u use) {
	if w := l.only[u.reg]; l.g.WrittenOnce(u.reg) && w.op != nil {
		l.needOp(w.node, w.op)
		return
	} else if l.g.WrittenOnce(u.reg) {
		l.through(w.edge, u.reg)
		return
	}
	// Walks meet only at forks and roots, so only those are remembered. Nothing asks about a root within Final code.
	n := u.node
	withinFinal := n.Final && len(n.Preds) == 1 && n.Preds[0].From != nil && n.Preds[0].From.Final
	isRoot := n.IsRoot() && !withinFinal
	if isRoot || n.Tree.Then != nil {
		if l.seen[u.key()] {
			return
		}
		if l.seen[u.key()] = true; isRoot {
			l.atRoot[u.node] = append(l.atRoot[u.node], u.reg)
		}
	}
	for _, e := range u.node.Preds {
		l.through(e, u.reg)
	}
}

// through needs a register's value as it is after a leaf's copies.
func (l *Liveness) through(e *Edge, r Reg) {
	if source := e.Before(r.Use()); source.Reg != r {
		if l.copies[e.copyTo(r)] {
			return
		}
		l.copies[e.copyTo(r)], r = true, source.Reg
	}
	if r == 0 || e.From == nil {
		return
	}
	for _, op := range e.From.Ops {
		if op.Dest == r {
			l.needOp(e.From, op)
			return
		}
	}
	l.work = append(l.work, use{e.From, r})
}

// Sweep removes dead operations and copies, and then empty nodes as dropEmpty does.
func (g *Graph) Sweep() {
	l := g.Liveness()
	for _, n := range g.Nodes() {
		n.Ops = slices.DeleteFunc(n.Ops, func(op *Op) bool { return !l.Needs(op) })
		for _, e := range n.Preds {
			e.Copies = slices.DeleteFunc(slices.Clone(e.Copies), func(c Copy) bool { return !l.copies[e.copyTo(c.Dest)] })
		}
	}
	g.Recount()
	g.dropEmpty()
}
