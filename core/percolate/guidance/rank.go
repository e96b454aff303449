package guidance

// This file ranks each operation by the longest chain of latencies that must follow it in its region.

import "github.com/headroom/headroom/core/vliw"

// nearby is how many later accesses a store is compared with.
const nearby = 16

// What lies below a node: the highest rank that cannot pass a jump, and the accesses along the likeliest path.
type below struct {
	effects  int32
	accesses *laterAccess
}

type laterAccess struct {
	op   *vliw.Op
	next *laterAccess
}

type ranker struct {
	g *vliw.Graph
	// wanted has the highest rank among each register's readers.
	wanted map[vliw.Reg]int32
}

func rank(g *vliw.Graph, root *vliw.Node) { ranker{g, map[vliw.Reg]int32{}}.node(root) }

func (r ranker) node(n *vliw.Node) below {
	b := r.tree(n.Tree)
	for _, op := range n.Ops {
		op.Rank = int32(r.g.LatencyOf(op)) + r.wanted[op.Dest]
		if op.Kind >= vliw.Load {
			for later, seen := b.accesses, 0; later != nil && seen < nearby; later, seen = later.next, seen+1 {
				if later.op.Rank >= op.Rank && r.g.Interferes(op, later.op, false) {
					op.Rank = later.op.Rank + 1
				}
			}
			b.accesses = &laterAccess{op, b.accesses}
		}
		if r.want(op); !op.MaySpeculate() {
			b.effects = max(b.effects, op.Rank)
		}
	}
	return b
}

func (r ranker) want(op *vliw.Op) {
	for _, arg := range op.Args {
		if arg.Reg != 0 {
			r.wanted[arg.Reg] = max(r.wanted[arg.Reg], op.Rank)
		}
	}
}

func (r ranker) tree(e *vliw.Edge) (b below) {
	switch {
	case e.Then != nil:
		likely, other := r.tree(e.Then), r.tree(e.Else)
		if e.Jump.Taken < 0.5 {
			likely, other = other, likely
		}
		b = below{max(likely.effects, other.effects), likely.accesses}
	case e.Jump == nil:
		if !e.To.IsRoot() {
			b = r.node(e.To)
		}
		return b
	}
	b.effects++
	e.Jump.Rank = b.effects
	r.want(e.Jump)
	return b
}
