package support

// This file makes inductions cheap: addresses become pointers that step, a
// counter that only ends the loop goes, and what is left is no recurrence.

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/vliw"
)

// reduceStrength gives accesses that move together one pointer, from which each has a displacement.
func (l *Loop) reduceStrength() {
	l.locate()
	g, within := l.Graph, l.writtenWithin()
	for _, group := range l.accessGroups() {
		place, flow := l.places[group[0]], 0.0
		for _, n := range l.Nodes {
			if len(n.Ops) > 0 && slices.Contains(group, n.Ops[0]) {
				flow += n.Flow
			}
		}
		// A pointer steps in every iteration, which a rare access does not repay.
		address, step := place.address, place.step
		if !place.regular || step.isZero() || !l.AllPaths && 2*flow < l.Nodes[0].Flow-l.Entry.From.Flow {
			continue
		}
		pointer, origin := address.terms[0].atom.Reg, int64(0)
		if len(address.terms) > 1 || within[pointer] {
			start, offset := l.pointer(address)
			pointer, origin = g.NewReg("p", "ptr"), address.constant-offset
			l.copyLast(l.Entry, vliw.Copy{Dest: pointer, Source: start})
			next := l.advance(pointer.Use(), "ptr", step)
			next.Source = group[0].Source
			l.first(next)
			for _, e := range l.Latches {
				l.copyLast(e, vliw.Copy{Dest: pointer, Source: next.Dest.Use()})
			}
		}
		for _, op := range group {
			op.Args[0], op.Offset = pointer.Use(), l.places[op].address.constant-origin
		}
	}
	l.sweep()
}

// A loopTest goes on while a counter, which moves by 1 in some direction, compares so with a bound.
type loopTest struct {
	counter   loopForm
	bound     vliw.Operand
	typ       string
	predicate string
	up        bool
}

// dropCounters ends the loop on a pointer's last value, where that leaves a counter dead.
func (l *Loop) dropCounters() {
	// Finding the last value takes up to this many operations. No loop runs long enough to wrap a short stride.
	const setUpOps, maxStride = 8, 1 << 16
	if l.Nodes[0].Flow < setUpOps*l.Entry.From.Flow {
		return
	}
	s, g, within := l.survey(), l.Graph, l.writtenWithin()
	for exit, compare := range s.exitTests() {
		fork := exit.From.Tree
		test, ok := s.testOf(compare, exit == fork.Then)
		needed := l.needed(compare)
		if !ok || needed[test.counter.terms[0].atom.Reg] {
			continue
		}
		for _, pointer := range slices.Sorted(maps.Keys(s.steps)) {
			step := s.steps[pointer]
			if g.TypeOf(pointer) != "ptr" || !needed[pointer] || within[pointer] || len(step.terms) > 0 || step.isZero() || max(step.constant, -step.constant) > maxStride {
				continue
			}
			trips := l.trips(test, 1<<62/maxStride)
			end := l.compute(l.advance(pointer.Use(), "ptr", loopForm{}.plus(trips, step.constant)))
			compare.Form, compare.Args = g.BinaryForm("icmp ne", "ptr"), []vliw.Operand{pointer.Use(), end}
			if exit == fork.Then {
				compare.Form = g.BinaryForm("icmp eq", "ptr")
			}
			delete(s.compared, compare)
			break
		}
	}
	l.sweep()
}

// exitTests yields the exits that every iteration tries, each with the operation that decides it.
func (s *loopSurvey) exitTests() iter.Seq2[*vliw.Edge, *vliw.Op] {
	return func(yield func(*vliw.Edge, *vliw.Op) bool) {
		last, ops := s.commonDominator(s.above, s.Latches), s.Ops()
		for _, exit := range s.Exits {
			jump := exit.From.Tree.Jump
			if jump == nil || len(jump.Args) != 1 || !dominatesInLoop(s.above, s.index[exit.From], last) {
				continue
			}
			at := slices.IndexFunc(ops, func(op *vliw.Op) bool { return op.Dest != 0 && op.Dest == jump.Args[0].Reg })
			if at >= 0 && s.Graph.WrittenOnce(ops[at].Dest) && !yield(exit, ops[at]) {
				return
			}
		}
	}
}

func (s *loopSurvey) testOf(compare *vliw.Op, leavesIfTrue bool) (test loopTest, ok bool) {
	sides, isComparison := s.compared[compare]
	side := slices.IndexFunc(compare.Args, func(o vliw.Operand) bool { return s.written[o.Reg] })
	if !isComparison || side < 0 || s.written[compare.Args[1-side].Reg] {
		return test, false
	}
	test = loopTest{counter: sides[side], bound: compare.Args[1-side], typ: lastOperandType(compare)}
	if len(test.counter.terms) != 1 || test.typ == "ptr" || linearWidth(test.typ) == 0 {
		return test, false
	}
	t := test.counter.terms[0]
	step, isInduction := s.steps[t.atom.Reg]
	if !isInduction || t.times != 1 || t.factor != (loopAtom{}) || len(step.terms) > 0 || step.constant != 1 && step.constant != -1 {
		return test, false
	}
	relation := ir.RelationOf(compare.Name)
	sign := strings.TrimSuffix(strings.TrimPrefix(compare.Name, "icmp "), string(relation))
	if side == 1 {
		relation = relation.Swapped()
	}
	if leavesIfTrue {
		relation = relation.Negated()
	}
	test.predicate, test.up = sign+string(relation), step.constant > 0
	if !test.up {
		relation = relation.Swapped()
	}
	if step.inexact && t.atom.typ != test.typ {
		return test, false
	}
	// An inclusive test never fails if the bound is the type's last value, unless overflow is ruled out.
	_, isNumber := test.bound.Int()
	exact := sign == "s" && !step.inexact && !test.counter.inexact && t.atom.typ == test.typ && (linearWidth(test.typ) < 64 || isNumber)
	return test, relation == "lt" || relation == "ne" || relation == "le" && exact && test.bound != vliw.Integer(1<<63-1) && test.bound != vliw.Integer(-1<<63)
}

// trips sets up the number of times that a test passes, or a limit if that is less.
func (l *Loop) trips(test loopTest, limit int64) loopForm {
	g, first := l.Graph, l.integer(test.counter, test.typ)
	low, high, inclusive := first, test.bound, int64(0)
	if !test.up {
		low, high = high, low
	}
	if strings.HasSuffix(test.predicate, "e") && test.predicate != "ne" {
		inclusive = 1
	}
	a, lowKnown := low.Int()
	if b, highKnown := high.Int(); lowKnown && highKnown && 0 <= a && a <= b && b < limit {
		return loopForm{constant: b - a + inclusive}
	}
	choose := func(condition, then, otherwise vliw.Operand) vliw.Operand {
		return l.compute(g.NewOp(g.SelectForm("i64"), nil, condition, then, otherwise))
	}
	count := high
	if !lowKnown || a != 0 {
		count = l.binary("sub", test.typ, high, low)
	}
	if test.typ != "i64" {
		count = l.compute(g.NewOp(g.CastForm("zext", test.typ, "i64"), nil, count))
	}
	if linearWidth(test.typ) > 32 {
		count = choose(l.binary("icmp ult", "i64", count, vliw.Integer(limit)), count, vliw.Integer(limit))
	}
	if test.predicate != "ne" {
		count = choose(l.binary("icmp "+test.predicate, test.typ, first, test.bound), count, vliw.Integer(-inclusive))
	}
	return loopValues{}.read(count, "i64").plus(loopForm{constant: inclusive}, 1)
}

// SpreadInductions computes each induction from its value d iterations before, where d is large enough that
// iterations can start so many cycles apart. It must come last, since the other passes no longer see inductions.
func (l *Loop) SpreadInductions(cycles float64) {
	s, g := l.survey(), l.Graph
	for _, r := range slices.Sorted(maps.Keys(s.steps)) {
		typ, step := g.TypeOf(r), s.steps[r]
		own := loopValues{}.read(r.Use(), typ)
		var updates []*vliw.Node
		for _, n := range l.Nodes {
			if len(n.Ops) > 0 && n.Ops[0].Type == typ && s.results[n.Ops[0]].equals(own.plus(step, 1)) {
				updates = append(updates, n)
			}
		}
		if len(updates) == 0 || l.writtenWithin()[r] {
			continue
		}
		update := updates[0].Ops[0]
		if len(updates) == 1 && update.Reads(r) && float64(g.LatencyOf(update)) <= cycles {
			continue
		}
		form := g.DisplaceForm()
		if typ != "ptr" {
			form = g.BinaryForm("add", typ)
		}
		ahead := int(math.Ceil(float64(g.LatencyOf(&vliw.Op{Form: form})) / cycles))
		next := l.advance(r.Use(), typ, loopForm{}.plus(step, int64(ahead)))
		next.Source = update.Source
		chain := []vliw.Reg{r}
		for d := 1; d < ahead; d++ {
			start := l.advance(r.Use(), typ, loopForm{}.plus(step, int64(d)))
			start.Dest = g.Like(r)
			chain = append(chain, l.before(start).Reg)
		}
		chain = append(chain, next.Dest)
		for _, n := range updates {
			l.replace(n, chain[1].Use())
		}
		l.first(next)
		for _, e := range l.Latches {
			copies := slices.DeleteFunc(slices.Clone(e.Copies), func(c vliw.Copy) bool { return c.Dest == r })
			for d := range ahead {
				copies = append(copies, vliw.Copy{Dest: chain[d], Source: chain[d+1].Use()})
			}
			g.SetCopies(e, copies)
		}
	}
	l.sweep()
}
