package percolate

// This file has move-op and unify.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/vliw"
)

// MoveOp moves an operation of e.To up a path, as Route describes, unless the route is blocked.
// If the node there has the same operation already, the two are unified, and merged is true.
func (p *Percolator) MoveOp(op *vliw.Op, e *vliw.Edge, to *vliw.Node) (r Route, merged bool) {
	if r = p.Route(op, e, to); r.Rule != Free {
		return r, false
	}
	twin := p.twin(op, r.Args, to)
	p.lift(op, e, to, r, twin)
	transformation := MoveOp
	if twin != nil {
		transformation = Unify
	}
	p.done(transformation, func() Entry { return p.entry(op, r) })
	return r, twin != nil
}

func (p *Percolator) entry(op *vliw.Op, r Route) Entry {
	var notes []string
	if r.speculative && op.MaySpeculate() {
		notes = append(notes, "speculated")
	}
	if r.rename {
		notes = append(notes, "renamed")
	}
	return Entry{What: p.Text(op), Line: op.Line(), Nodes: r.nodes, Note: strings.Join(notes, ", ")}
}

func sameWork(a, b *vliw.Op, argsOfB []vliw.Operand) bool {
	return a.Form == b.Form && a.Offset == b.Offset && slices.Equal(a.Args, argsOfB)
}

// twin finds an operation whose result will do for another's all the way down.
func (p *Percolator) twin(op *vliw.Op, args []vliw.Operand, in *vliw.Node) *vliw.Op {
	for _, other := range in.Ops {
		if op.MaySpeculate() && sameWork(other, op, args) && p.WrittenOnce(other.Dest) {
			return other
		}
	}
	return nil
}

// lift takes the operation out of its node. It goes into the other, unless a twin does its work there.
func (p *Percolator) lift(op *vliw.Op, e *vliw.Edge, to *vliw.Node, r Route, twin *vliw.Op) {
	p.split(e)
	from, wanted := e.To, op.Dest
	p.Remove(from, op)
	copy(op.Args, r.Args)
	op.Speculative = op.Speculative || r.speculative && op.MaySpeculate() && op.Kind != vliw.Pure
	op.Adrift = op.Adrift || r.seam
	switch {
	case twin != nil: // what was known of either access held on its own path only
		op.Dest, twin.Vague = twin.Dest, true
	case r.rename:
		op.Dest = p.Like(wanted)
		fallthrough
	default:
		p.Add(to, op)
	}
	if op.Dest != wanted {
		for _, out := range from.Leaves() {
			p.SetCopies(out, slices.Clone(vliw.Compose([]vliw.Copy{{Dest: wanted, Source: op.Dest.Use()}}, out.Copies)))
		}
	}
}

// Unify moves an operation of e.To, and those like it in the other successors of e.From, up as one.
// It gives how many there were. A store or call moves only if every path has it.
func (p *Percolator) Unify(op *vliw.Op, e *vliw.Edge) (r Route, count int) {
	to, leaves := e.From, e.From.Leaves()
	args := slices.Clone(op.Args)
	for i, arg := range args {
		args[i] = e.Before(arg)
	}
	model := &vliw.Op{Form: op.Form, Offset: op.Offset, Args: args}
	alike := func(leaf *vliw.Edge) *vliw.Op {
		for _, other := range leaf.To.Ops {
			if leaf.To != to && other.Form == op.Form && sameWork(model, other, p.Route(other, leaf, to).Args) {
				return other
			}
		}
		return nil
	}
	having := slices.DeleteFunc(slices.Clone(leaves), func(leaf *vliw.Edge) bool { return alike(leaf) == nil })
	onAllPaths := len(having) == len(leaves) && !slices.ContainsFunc(to.Issued(), func(jump *vliw.Op) bool { return jump.Kind == vliw.Return })
	for _, leaf := range having {
		if r = p.route(alike(leaf), leaf, to, onAllPaths); r.Rule != Free {
			return r, 0
		}
	}
	// Nothing will be known of a unified store's address, so it cannot share a cycle with another.
	if at := slices.IndexFunc(to.Ops, func(other *vliw.Op) bool { return other.Kind == vliw.Store }); at >= 0 && op.Kind == vliw.Store {
		r.block(SharesMemory, to.Ops[at], to)
		return r, 0
	}
	if len(having) < 2 {
		return r, len(having)
	}
	var first *vliw.Op
	for _, leaf := range having {
		moved := alike(leaf)
		if first != nil { // it would stand in its twins' way
			p.Remove(to, first)
		}
		r = p.route(moved, leaf, to, onAllPaths)
		if r.rename = moved.Dest != 0; first != nil {
			p.Add(to, first)
		}
		if p.lift(moved, leaf, to, r, first); first == nil {
			first = moved
		}
	}
	p.done(Unify, func() Entry { return p.entry(first, r) })
	return r, len(having)
}
