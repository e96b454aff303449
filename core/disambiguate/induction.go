package disambiguate

// This file gives phis their forms. One that each iteration moves by the same
// step is its start plus the step times the loop's counter.

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
)

// mostTrips is more iterations than one invocation of a loop has time for.
const mostTrips = 1 << 44

func (an *Analysis) counterOf(loop *ir.Loop) *symbol {
	if an.counters[loop.Index] == nil {
		an.counters[loop.Index] = an.fresh(symbol{kind: counter, loop: loop, origins: []origin{{loop: loop}}, span: interval{0, mostTrips}})
	}
	return an.counters[loop.Index]
}

// merged first makes the phi a symbol, which is what any cycle through it meets.
func (an *Analysis) merged(phi *ir.Value) number {
	itself := an.unknown(phi, phi.Type)
	an.numbers[phi] = itself
	s, b := itself.terms[0].symbol, phi.Block
	if b.IsHeader() {
		n, isInduction := an.induction(phi)
		if !isInduction {
			return itself
		}
		if n.exact&itself.exact != 0 {
			s.facts = stated(equal(itself.form, n.form))
		}
		return n
	}
	if slices.ContainsFunc(b.Preds, func(pred *ir.Block) bool { return pred.Order >= b.Order }) {
		return itself
	}
	if n, agree := an.agreed(phi, b.Preds); agree {
		return n
	}
	if len(b.Preds) == 2 && !ir.IsPointer(phi.Type) {
		x, y := an.number(phi.From(b.Preds[0]), phi.Type), an.number(phi.From(b.Preds[1]), phi.Type)
		if x.exact&y.exact&itself.exact&signed != 0 {
			s.choose(x.form, y.form, an.between(b.Preds[0], b), an.between(b.Preds[1], b))
		}
	}
	return itself
}

// agreed gives the number that a phi gets from all of these blocks, if they have one.
func (an *Analysis) agreed(phi *ir.Value, preds []*ir.Block) (number, bool) {
	n := an.number(phi.From(preds[0]), phi.Type)
	for _, pred := range preds[1:] {
		other := an.number(phi.From(pred), phi.Type)
		if n.exact &= other.exact; !n.equals(other.form) {
			return n, false
		}
	}
	return n, true
}

// A walk finds how far values lie from one phi of a header. An exact distance was covered without overflow.
type walk struct {
	*Analysis
	phi       *ir.Value
	loop      *ir.Loop
	distances map[*ir.Value]number
	steady    map[*ir.Value]bool
}

var nowhere = number{form: form{lost: true}}

func (an *Analysis) induction(phi *ir.Value) (number, bool) {
	loop := phi.Block.Loop
	w := walk{an, phi, loop, map[*ir.Value]number{phi: {exact: signed}}, map[*ir.Value]bool{}}
	step := w.common(phi, loop.Latches)
	entries := slices.DeleteFunc(slices.Clone(phi.Block.Preds), loop.Contains)
	if step.lost || len(entries) == 0 {
		return nowhere, false
	}
	n, agree := an.agreed(phi, entries)
	if ir.IsPointer(phi.Type) && step.exact == 0 {
		n.exact = 0
	} else if !ir.IsPointer(phi.Type) {
		if n.exact = step.exact; n.exact == 0 && step.isConstant() {
			n.exact = w.stopsInTime(step.constant)
		}
		if n.exact != 0 {
			n.form = an.read(phi.From(entries[0]), phi.Type, n.exact, phi.Block.Dominator())
		}
	}
	n.form = n.plus(an.multiply(step.form, an.counterOf(loop).form()), 1)
	return n, agree && !n.lost
}

func (w *walk) common(phi *ir.Value, preds []*ir.Block) number {
	first := w.distance(phi.From(preds[0]))
	for _, pred := range preds[1:] {
		other := w.distance(phi.From(pred))
		if first.exact &= other.exact; !first.equals(other.form) {
			return nowhere
		}
	}
	return first
}

func (w *walk) distance(v *ir.Value) number {
	v = v.Original()
	if n, found := w.distances[v]; found {
		return n
	}
	if w.distances[v] = nowhere; w.loop.Contains(v.Block) {
		w.distances[v] = w.derive(v)
	}
	return w.distances[v]
}

func (w *walk) derive(v *ir.Value) number {
	switch v.Op {
	case "sext", "zext", "trunc": // C widens a char or short counter, adds, and narrows it again
		if ir.Bits(v.Type) >= ir.Bits(w.phi.Type) {
			return number{form: w.distance(v.Operands[0]).form}
		}
	case "load": // flang reads a DO variable back from memory to step it
		if store := w.stored(v); store != nil {
			return w.distance(store.Operands[0])
		}
	case "add":
		if n := w.moved(v, 0, 1); !n.lost {
			return n
		}
		return w.moved(v, 1, 1)
	case "sub":
		return w.moved(v, 0, -1)
	case "getelementptr":
		n := w.distance(v.Operands[0])
		if n.lost || slices.ContainsFunc(v.Operands[1:], w.mayVary) {
			break
		}
		if step := w.offset(v); !step.variesIn(w.loop) {
			if step.exact == 0 {
				n.exact = 0
			}
			return number{n.plus(step.form, 1), n.exact}
		}
	case "phi":
		if !v.Block.IsHeader() {
			return w.common(v, v.Block.Preds)
		}
	}
	return nowhere
}

// moved follows one operand of a sum, if the other is the same in every iteration.
func (w *walk) moved(sum *ir.Value, from int, sign int64) number {
	n, by := w.distance(sum.Operands[from]), sum.Operands[1-from]
	if n.lost || w.mayVary(by) {
		return nowhere
	}
	step := w.number(by, sum.Type)
	if !w.cannotOverflow(sum) || step.exact&signed == 0 {
		n.exact = 0
	}
	if step.variesIn(w.loop) {
		return nowhere
	}
	return number{n.plus(step.form, sign), n.exact}
}

// mayVary rules a step out by its shape, before its form could lead back to the phi.
func (w *walk) mayVary(v *ir.Value) bool {
	if _, seen := w.steady[v]; !seen {
		w.steady[v] = !w.loop.Contains(v.Block) || (v.IsArithmetic() || v.Op == "load") && !slices.ContainsFunc(v.Operands, w.mayVary)
	}
	return !w.steady[v]
}

// stopsInTime gives the reading in which a test before each step keeps the phi from wrapping, as i < n does for i++.
func (w *walk) stopsInTime(step int64) reading {
	for _, b := range w.loop.Exiting() {
		branch := b.Terminator()
		if !isConditional(branch) || slices.ContainsFunc(w.loop.Latches, func(latch *ir.Block) bool { return !b.Dominates(latch) }) {
			continue
		}
		if test := branch.Operands[0].Original(); test.Op == "icmp" && test.Block != nil {
			order := orderOf(test, w.loop.Contains(branch.Targets[0]))
			if as := max(w.stoppedBy(test, 0, order, step), w.stoppedBy(test, 1, order.Swapped(), step)); as != 0 {
				return as
			}
		}
	}
	return 0
}

func (w *walk) stoppedBy(test *ir.Value, side int, order ir.Relation, step int64) reading {
	tested, limit, compares := test.Operands[side].Original(), test.Operands[1-side], unsigned
	if test.Detail[0] == 's' {
		compares = signed
	}
	as := compares
	if tested.Op == "zext" {
		tested, as = tested.Operands[0].Original(), unsigned
	} else if tested.Op == "sext" && compares == signed {
		tested = tested.Operands[0].Original()
	}
	if tested != w.phi {
		return 0
	}
	if tested == test.Operands[side].Original() && (order == "lt" && step == 1 || order == "gt" && step == -1) {
		return as
	}
	if w.mayVary(limit) {
		return 0
	}
	limits, room := w.read(limit, test.OperandTypes[0], compares, nil).span(), safeRange(ir.Bits(w.phi.Type), as)
	switch {
	case abs(step) > ordinary:
	case step > 0 && (order == "lt" && limits.high <= room.high-step+1 || order == "le" && limits.high <= room.high-step),
		step < 0 && (order == "gt" && limits.low >= room.low-step-1 || order == "ge" && limits.low >= room.low-step),
		step == -1 && order == "ne" && limits == interval{}:
		return as
	}
	return 0
}
