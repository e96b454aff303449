package support

// This file removes what a body computes twice, or computes the same in every iteration.

import (
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

// ShareExpressions reads through copies, and reuses a result that every path has computed already.
func (l *Loop) ShareExpressions() {
	g, within, above := l.Graph, l.writtenWithin(), l.dominators()
	// A steady operand has one value from its definition to the end of the iteration.
	changes := func(o vliw.Operand) bool { return within[o.Reg] && !g.WrittenOnce(o.Reg) }
	same, computed := map[vliw.Reg]vliw.Operand{}, map[expression][]int{}
	through := func(o *vliw.Operand) {
		if original, known := same[o.Reg]; known {
			*o = original
		}
	}
	for i, n := range l.Nodes {
		for _, op := range n.Issued() {
			for at := range op.Args {
				through(&op.Args[at])
			}
		}
		if len(n.Ops) > 0 && g.WrittenOnce(n.Ops[0].Dest) && !slices.ContainsFunc(n.Ops[0].Args, changes) {
			if x, ok := expressionOf(n.Ops[0]); ok {
				if at := slices.IndexFunc(computed[x], func(earlier int) bool { return dominatesInLoop(above, earlier, i) }); at >= 0 {
					l.replace(n, l.Nodes[computed[x][at]].Ops[0].Dest.Use())
				} else {
					computed[x] = append(computed[x], i)
				}
			}
		}
		for _, e := range n.Leaves() {
			if slices.Contains(l.Exits, e) { // its copies read what LiveOut lists
				continue
			}
			e.Copies = slices.Clone(e.Copies)
			for at := range e.Copies {
				through(&e.Copies[at].Source)
			}
			for _, c := range e.Copies {
				if e.To != l.Nodes[0] && g.WrittenOnce(c.Dest) && !changes(c.Source) {
					same[c.Dest] = c.Source
				}
			}
		}
	}
	l.sweep()
}

// HoistInvariants moves before the loop what gives the same result in every iteration.
func (l *Loop) HoistInvariants() {
	written, ops := l.Written(), l.Ops()
	for _, n := range l.Nodes {
		if len(n.Ops) == 0 || !l.AllPaths && n.Flow < l.Entry.From.Flow {
			continue
		}
		op := n.Ops[0]
		if !op.MaySpeculate() || !l.Graph.WrittenOnce(op.Dest) || slices.ContainsFunc(op.Args, func(o vliw.Operand) bool { return written[o.Reg] }) ||
			op.Kind == vliw.Load && slices.ContainsFunc(ops, func(other *vliw.Op) bool { return l.mayChange(other, op) }) {
			continue
		}
		l.Graph.Remove(n, op)
		op.Speculative, op.Adrift, written[op.Dest] = op.Kind != vliw.Pure, true, false
		l.before(op)
	}
}

// mayChange reports whether an operation can write what a load reads, in any iteration.
func (l *Loop) mayChange(op, load *vliw.Op) bool {
	if op.Kind != vliw.Store {
		return op.Kind == vliw.Call
	}
	return l.MayMeet(op, load) || l.MayMeet(load, op) || l.Distance(op, load) > 0 || l.Distance(load, op) > 0
}
