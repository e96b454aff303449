package support

// This file proves from its test that a narrow counter does not wrap, so that what is indexed by it has a linear form.

import (
	"github.com/headroom/headroom/core/vliw"
)

// unwrapped is the version of an atom that stands for a counter's zero extension.
const unwrapped = -1

// A loopSpan bounds a counter at the head, and once it has passed its test.
type loopSpan struct {
	atHead, passed [2]int64
	test           *vliw.Node
}

// proveExact clears the signed counters that their tests stop before the end of their types.
func (s *loopSurvey) proveExact() {
	for exit, compare := range s.exitTests() {
		test, _ := s.testOf(compare, exit == exit.From.Tree.Then)
		if test.predicate == "" || test.counter.constant != 0 || test.counter.inexact || test.counter.terms[0].atom.version != 0 {
			continue
		}
		counter, strict, inclusive := test.counter.terms[0].atom, "slt", "sle"
		bound, fixed := test.bound.Int()
		if !test.up { // the complement mirrors the type's range
			bound, strict, inclusive = ^bound, "sgt", "sge"
		}
		top := int64(1)<<(linearWidth(counter.typ)-1) - 1
		if test.predicate == strict && (counter.typ == test.typ || fixed && bound <= top) || test.predicate == inclusive && fixed && bound < top {
			s.steps[counter.Reg] = loopForm{constant: s.steps[counter.Reg].constant}
		}
	}
}

// findSpans bounds the narrow counters that start at a number and move by 1 towards an unsigned bound.
func (s *loopSurvey) findSpans() map[vliw.Reg]loopSpan {
	spans := map[vliw.Reg]loopSpan{}
	for exit, compare := range s.exitTests() {
		test, _ := s.testOf(compare, exit == exit.From.Tree.Then)
		if test.predicate == "" || test.counter.constant != 0 || linearWidth(test.typ) > 32 || test.counter.terms[0].atom != (loopAtom{Operand: test.counter.terms[0].atom.Operand, typ: test.typ}) {
			continue
		}
		r, top := test.counter.terms[0].atom.Reg, int64(1)<<linearWidth(test.typ)-1
		first, starts := s.initial(r).Int()
		bound, fixed := test.bound.Int()
		switch bound &= top; {
		case !starts || first < 0:
		case test.up && test.predicate == "ult" && !fixed:
			spans[r] = loopSpan{[2]int64{first, top}, [2]int64{first, top - 1}, exit.From}
		case test.up && test.predicate == "ult":
			spans[r] = loopSpan{[2]int64{first, max(first, bound)}, [2]int64{first, bound - 1}, exit.From}
		case test.up && test.predicate == "ule" && fixed && bound < top:
			spans[r] = loopSpan{[2]int64{first, max(first, bound+1)}, [2]int64{first, bound}, exit.From}
		case !test.up && test.predicate == "ugt" && fixed:
			spans[r] = loopSpan{[2]int64{min(first, bound), first}, [2]int64{bound + 1, first}, exit.From}
		}
	}
	return spans
}

// zeroExtended gives the form of a narrow value's zero extension in the node being surveyed, if that cannot wrap.
func (s *loopSurvey) zeroExtended(f loopForm, typ string) (loopForm, bool) {
	const small = 1 << 30
	if len(f.terms) != 1 {
		return f, false
	}
	t := f.terms[0]
	span, bounded := s.spans[t.atom.Reg]
	if !bounded || t.atom.version != 0 || t.atom.typ != typ || t.factor != (loopAtom{}) || max(t.times, -t.times, f.constant, -f.constant) > small {
		return f, false
	}
	ends := span.atHead
	if dominatesInLoop(s.above, s.index[span.test], s.position) {
		ends = span.passed
	}
	for _, end := range ends {
		if value := t.times*end + f.constant; value < 0 || value>>linearWidth(typ) != 0 {
			return f, false
		}
	}
	t.atom.version = unwrapped
	return loopForm{terms: []loopTerm{t}, constant: f.constant}, true
}
