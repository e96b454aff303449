package percolate

// This file has move-cj.

import (
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

// MoveJump moves a jump or return of e.To up a path, as Route describes, unless the route is blocked.
// Each node that a jump leaves becomes two, one for each outcome; the likelier one keeps the original operations.
// It gives the nodes that the jump left first, which may now be empty.
func (p *Percolator) MoveJump(jump *vliw.Op, e *vliw.Edge, to *vliw.Node) (r Route, left []*vliw.Node) {
	if r = p.Route(jump, e, to); r.Rule != Free {
		return r, nil
	}
	if n := e.To; jump.Kind == vliw.Return && n.Tree.Jump != jump {
		r.block(EndsFunction, n.Tree.Jump, n)
		return r, nil
	}
	for {
		halves := p.raise(jump, e)
		if left == nil {
			left = halves
		}
		if e.From == to {
			break
		}
		e = e.From.Preds[0]
	}
	p.done(MoveJump, func() Entry { return p.entry(jump, r) })
	return r, left
}

// raise makes a leaf into the fork or return that its node had.
func (p *Percolator) raise(jump *vliw.Op, e *vliw.Edge) []*vliw.Node {
	p.split(e)
	n := e.To
	for i, arg := range jump.Args {
		jump.Args[i] = e.Before(arg)
	}
	var halves []*vliw.Node
	var then, otherwise *vliw.Edge
	if jump.Kind == vliw.Jump {
		halves = []*vliw.Node{n, p.Clone(n)}
		if jump.Taken < 0.5 {
			slices.Reverse(halves)
		}
		position := slices.IndexFunc(slices.Collect(n.Tree.Parts()), func(part *vliw.Edge) bool { return part.Jump == jump })
		then, otherwise = p.half(e, halves[0], position, true), p.half(e, halves[1], position, false)
		p.Size++
	}
	p.DropTree(e)
	*e = vliw.Edge{From: e.From, Jump: jump, Then: then, Else: otherwise}
	return halves
}

// half settles the fork at a position in a node's tree, and gives a leaf like e that leads to the node.
func (p *Percolator) half(e *vliw.Edge, n *vliw.Node, position int, taken bool) *vliw.Edge {
	fork := slices.Collect(n.Tree.Parts())[position]
	kept, dropped, share := fork.Then, fork.Else, fork.Jump.Taken
	if !taken {
		kept, dropped, share = dropped, kept, 1-share
	}
	p.DropTree(dropped)
	p.Size--
	next := kept.To
	kept.Link(nil)
	*fork = *kept
	fork.Link(next)
	n.Flow *= share
	leaf := p.CloneTree(e, e.From)
	leaf.Link(n)
	return leaf
}
