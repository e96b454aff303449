package support

// This file has run-time disambiguation for a whole loop. Accesses with one stride
// keep their distance, so one test before the loop tells whether they come near.

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/vliw"
)

const maxLoopTests = 64

// Separate tests, before the loop, that doubtful pairs do not meet within so many iterations. If one does, a copy of
// the loop as it is now runs instead. It gives the number of tests.
func (l *Loop) Separate(iterations int, wanted func(store, other *ir.Value) bool) int {
	l.locate()
	g, groups := l.Graph, l.accessGroups()
	var conditions []vliw.Operand
	for i, a := range groups {
		for _, b := range groups[:i] {
			x, y := l.places[a[0]], l.places[b[0]]
			if !x.regular || !y.regular || !x.step.equals(y.step) || len(x.step.terms) > 0 || len(conditions) == maxLoopTests || !l.deserveTest(a, b, wanted) {
				continue
			}
			reach := int64(iterations-1) * max(x.step.constant, -x.step.constant)
			baseA, lowA, highA := l.extent(a)
			baseB, lowB, highB := l.extent(b)
			test := g.NewOp(g.OverlapForm(highA-lowA+2*reach+highB-lowB-1), a[0].Source, baseA, baseB)
			test.Offset = highA + reach - lowB - 1
			conditions = append(conditions, l.before(test))
			for _, p := range a {
				for _, q := range b {
					l.apart[[2]*vliw.Op{p, q}], l.apart[[2]*vliw.Op{q, p}] = iterations, iterations
				}
			}
		}
	}
	if len(conditions) == 0 {
		return 0
	}
	fallback := l.renamedCopy()
	for _, condition := range conditions {
		n := g.Insert(l.Entry)
		fails := &vliw.Edge{From: n, Seam: true}
		l.Entry, n.Tree = n.Tree, &vliw.Edge{From: n, Jump: g.NewJump(l.Source.Header.Terminator(), failingShare, condition), Then: fails, Else: n.Tree}
		n.Tree.Jump.Guards, fails.To = true, fallback
	}
	l.Entry = g.Insert(l.Entry).Tree
	g.Recount()
	return len(conditions)
}

// deserveTest reports whether two groups have pairs that may meet, and all of those are wanted.
func (l *Loop) deserveTest(a, b []*vliw.Op, wanted func(store, other *ir.Value) bool) (deserve bool) {
	for _, p := range a {
		for _, q := range b {
			store, other := p, q
			if p.Kind != vliw.Store {
				store, other = q, p
			}
			if !l.mayChange(store, other) {
				continue
			}
			if deserve = wanted(store.Source, other.Source); !deserve {
				return false
			}
		}
	}
	return deserve
}

// extent sets up the bytes that a group touches in the first iteration.
func (l *Loop) extent(group []*vliw.Op) (base vliw.Operand, low, high int64) {
	base, low = l.pointer(l.places[group[0]].address)
	origin, high := l.places[group[0]].address.constant-low, low
	for _, op := range group {
		at := l.places[op].address.constant - origin
		low, high = min(low, at), max(high, at+op.Bytes)
	}
	return base, low, high
}

// renamedCopy copies the loop with registers of its own, so that this one's are still written once. It gives the way in.
func (l *Loop) renamedCopy() *vliw.Node {
	g, fresh, written := l.Graph, map[vliw.Reg]vliw.Reg{}, l.Written()
	rename := func(r *vliw.Reg) {
		if written[*r] && fresh[*r] == 0 {
			fresh[*r] = g.Like(*r)
		}
		if written[*r] {
			*r = fresh[*r]
		}
	}
	clones := g.CloneAll(l.Nodes, func(e *vliw.Edge) bool { return e.To != l.Nodes[0] || e.Repeats(l.Source) })
	for _, n := range l.Nodes {
		clones[n].Flow *= failingShare
		for _, op := range clones[n].Issued() {
			rename(&op.Dest)
			for i := range op.Args {
				rename(&op.Args[i].Reg)
			}
		}
		originals := n.Leaves()
		for i, e := range clones[n].Leaves() {
			if slices.Contains(l.Exits, originals[i]) {
				var back []vliw.Copy
				for _, r := range l.liveOut[originals[i]] {
					back = append(back, vliw.Copy{Dest: r, Source: r.Use()})
					rename(&back[len(back)-1].Source.Reg)
				}
				e.Copies = vliw.Compose(slices.DeleteFunc(back, func(c vliw.Copy) bool { return c.Source.Reg == c.Dest }), e.Copies)
				continue
			}
			for at := range e.Copies {
				rename(&e.Copies[at].Dest)
				rename(&e.Copies[at].Source.Reg)
			}
		}
	}
	in := g.NewNode(l.Entry.From)
	in.Flow, in.Tree.To, in.Tree.Seam = in.Flow*failingShare, clones[l.Nodes[0]], true
	for _, r := range l.carried() {
		in.Tree.Copies = append(in.Tree.Copies, vliw.Copy{Dest: fresh[r], Source: r.Use()})
	}
	return in
}

// Separated gives the iterations within which a test has shown that two accesses do not meet.
func (l *Loop) Separated(a, b *vliw.Op) int { return l.apart[[2]*vliw.Op{a, b}] }
