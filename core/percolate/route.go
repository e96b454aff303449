package percolate

// This file has the rules of motion: what stops an operation on its way up, and how it must change to pass.

import (
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

// A Rule is a reason not to move.
type Rule uint8

// The rules. Free is none.
const (
	Free Rule = iota
	// NeedsResult: the node writes something that it reads.
	NeedsResult
	// SharesMemory: the node has an access or a call that it must follow.
	SharesMemory
	// HasEffect: a store or call never moves above a jump.
	HasEffect
	// EndsFunction: a return goes after everything else.
	EndsFunction
)

// A Route is what moving an operation up a path would take.
type Route struct {
	// Rule, unless it is Free, says why Blocker, which is in the node At, forbids the move.
	Rule    Rule
	Blocker *vliw.Op
	At      *vliw.Node
	// Args are the operands under the names that they have at the top. They last until the next Route.
	Args []vliw.Operand

	nodes                     int
	rename, speculative, seam bool
}

// Route follows an operation or jump of e.To up the leaf e, and then through sole predecessors, to a node.
func (p *Percolator) Route(op *vliw.Op, e *vliw.Edge, to *vliw.Node) Route {
	return p.route(op, e, to, false)
}

// onAllPaths says that every successor of the last node has the operation, so its jumps do not matter.
func (p *Percolator) route(op *vliw.Op, e *vliw.Edge, to *vliw.Node, onAllPaths bool) Route {
	p.args = append(p.args[:0], op.Args...)
	r := Route{Args: p.args}
	// The sole writer of a register comes before all its uses, so no old value of it can be wanted, unless paths join.
	shared := op.Dest != 0 && (!p.WrittenOnce(op.Dest) || len(e.To.Preds) > 1)
	for n := e.To; p.leaves(&r, op, n, shared); e = n.Preds[0] {
		r.cross(op, e, shared)
		if n = e.From; !p.enters(&r, op, n, shared, onAllPaths && n == to) || n == to {
			break
		}
	}
	return r
}

func (r *Route) block(rule Rule, blocker *vliw.Op, at *vliw.Node) bool {
	r.Rule, r.Blocker, r.At = rule, blocker, at
	return false
}

// leaves checks that the operation may run before the others of a node, which read before it writes.
func (p *Percolator) leaves(r *Route, op *vliw.Op, n *vliw.Node, shared bool) bool {
	for _, other := range n.Ops {
		switch {
		case other == op:
		case op.Kind == vliw.Return:
			return r.block(EndsFunction, other, n)
		case other.Kind == vliw.Load && p.Interferes(other, op, r.seam):
			return r.block(SharesMemory, other, n)
		}
	}
	if shared && !r.rename {
		r.rename = slices.ContainsFunc(n.Issued(), func(other *vliw.Op) bool { return other != op && other.Reads(op.Dest) })
	}
	return true
}

func (r *Route) cross(op *vliw.Op, e *vliw.Edge, shared bool) {
	r.nodes++
	r.seam = r.seam || e.Seam
	if len(e.Copies) == 0 {
		return
	}
	for i, arg := range r.Args {
		r.Args[i] = e.Before(arg)
	}
	r.rename = r.rename || shared && slices.ContainsFunc(e.Copies, func(c vliw.Copy) bool { return c.Dest == op.Dest || c.Source.Reg == op.Dest })
}

// enters checks that the operation may run in the same cycle as those of a node.
func (p *Percolator) enters(r *Route, op *vliw.Op, n *vliw.Node, shared, onAllPaths bool) bool {
	for _, other := range n.Ops {
		switch {
		case other.Dest != 0 && slices.Contains(r.Args, other.Dest.Use()):
			return r.block(NeedsResult, other, n)
		case other.Kind != vliw.Load && p.Interferes(other, op, r.seam):
			return r.block(SharesMemory, other, n)
		}
		r.rename = r.rename || shared && other.Dest == op.Dest
		r.speculative = r.speculative || other.Kind == vliw.Call // it may never return
	}
	if jump := n.Tree.Jump; jump != nil && op.Kind < vliw.Jump {
		if !op.MaySpeculate() && !onAllPaths {
			return r.block(HasEffect, jump, n)
		}
		r.rename, r.speculative = r.rename || shared, true // the old value may be live on another path
	}
	return true
}
