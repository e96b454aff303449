package support

// This file writes a body's integers and pointers as linear forms, and finds its inductions.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/vliw"
)

// A loopAtom is an operand as it is at the head, or with a version above 0 some value that the iteration makes.
// A narrow integer stands for its sign extension.
type loopAtom struct {
	vliw.Operand
	typ     string
	version int
}

// A loopTerm is times × atom × factor. The factor is invariant, or else the zero value, which means 1.
type loopTerm struct {
	atom, factor loopAtom
	times        int64
}

// A loopForm is a sum. If it is inexact, it gives a narrow integer's own bits and not its sign extension.
type loopForm struct {
	terms    []loopTerm
	constant int64
	inexact  bool
}

func (a loopAtom) compare(b loopAtom) int {
	return cmp.Or(cmp.Compare(a.Reg, b.Reg), cmp.Compare(a.version, b.version), cmp.Compare(a.Constant, b.Constant), cmp.Compare(a.typ, b.typ))
}

func (a loopAtom) form() loopForm { return loopForm{terms: []loopTerm{{atom: a, times: 1}}} }

// plus gives f + times × other.
func (f loopForm) plus(other loopForm, times int64) loopForm {
	sum := loopForm{slices.Clone(f.terms), f.constant + times*other.constant, f.inexact || other.inexact}
	for _, t := range other.terms {
		at, found := slices.BinarySearchFunc(sum.terms, t, func(a, b loopTerm) int { return cmp.Or(a.atom.compare(b.atom), a.factor.compare(b.factor)) })
		if !found {
			sum.terms = slices.Insert(sum.terms, at, loopTerm{t.atom, t.factor, 0})
		}
		sum.terms[at].times += times * t.times
	}
	sum.terms = slices.DeleteFunc(sum.terms, func(t loopTerm) bool { return t.times == 0 })
	return sum
}

// by multiplies by an invariant, unless a term would have three factors.
func (f loopForm) by(factor loopAtom) (loopForm, bool) {
	if factor == (loopAtom{}) {
		return f, true
	}
	product := loopForm{inexact: f.inexact}.plus(factor.form(), f.constant)
	for _, t := range f.terms {
		if t.factor != (loopAtom{}) {
			return f, false
		}
		product = product.plus(loopForm{terms: []loopTerm{{t.atom, factor, t.times}}}, 1)
	}
	return product, true
}

func (f loopForm) equals(other loopForm) bool {
	return f.constant == other.constant && slices.Equal(f.terms, other.terms)
}

func (f loopForm) isZero() bool { return f.equals(loopForm{}) }

// lastOperandType reads the type of an index, or of a cast's or comparison's operands.
func lastOperandType(op *vliw.Op) string {
	words := strings.Fields(op.Template)
	if op.Name == vliw.Index {
		return words[len(words)-2]
	}
	return words[len(strings.Fields(op.Name))]
}

// A loopSurvey holds the forms of a body as it was when it was made.
type loopSurvey struct {
	*Loop
	written  map[vliw.Reg]bool
	versions int
	// results has what each operation gives, addresses where each access goes, and compared the sides of each icmp.
	results, addresses map[*vliw.Op]loopForm
	compared           map[*vliw.Op][2]loopForm
	// steps has what an iteration adds to each induction.
	steps map[vliw.Reg]loopForm
	spans map[vliw.Reg]loopSpan
	// above has the dominators, and position the index of the node being surveyed.
	above    []int
	position int
}

type loopValues map[vliw.Reg]loopForm

// survey looks twice if the first look bounds a counter.
func (l *Loop) survey() *loopSurvey {
	s := l.surveyWith(nil)
	if spans := s.findSpans(); len(spans) > 0 {
		return l.surveyWith(spans)
	}
	return s
}

func (l *Loop) surveyWith(spans map[vliw.Reg]loopSpan) *loopSurvey {
	s := &loopSurvey{Loop: l, spans: spans, above: l.dominators(), written: l.Written(), results: map[*vliw.Op]loopForm{}, addresses: map[*vliw.Op]loopForm{},
		compared: map[*vliw.Op][2]loopForm{}, steps: map[vliw.Reg]loopForm{}}
	after := map[*vliw.Edge]loopValues{}
	for i, n := range l.Nodes {
		values := loopValues{}
		if s.position = i; i > 0 {
			values = s.merge(n.Preds, after)
		}
		for _, op := range n.Ops {
			if s.note(op, values); op.Dest != 0 && linearWidth(op.Type) > 0 {
				values[op.Dest] = s.results[op]
			}
		}
		for _, e := range n.Leaves() {
			if after[e] = values; n.Tree != e || len(e.Copies) > 0 {
				after[e] = maps.Clone(values)
			}
			for _, c := range e.Copies {
				if typ := l.Graph.TypeOf(c.Dest); linearWidth(typ) > 0 {
					after[e][c.Dest] = values.read(c.Source, typ)
				}
			}
		}
	}
	next := s.merge(l.Latches, after)
	for _, r := range l.carried() {
		if typ := l.Graph.TypeOf(r); linearWidth(typ) > 0 {
			step := next.read(r.Use(), typ).plus(loopValues{}.read(r.Use(), typ), -1)
			if !slices.ContainsFunc(step.terms, func(t loopTerm) bool { return s.varies(t.atom) }) {
				s.steps[r] = step
			}
		}
	}
	s.proveExact()
	return s
}

func (v loopValues) read(o vliw.Operand, typ string) loopForm {
	if n, isNumber := o.Int(); isNumber {
		return loopForm{constant: n}
	} else if f, known := v[o.Reg]; known {
		return f
	}
	return loopAtom{Operand: o, typ: typ}.form()
}

func (s *loopSurvey) varies(a loopAtom) bool { return a.version > 0 || s.written[a.Reg] }

func (s *loopSurvey) unknown() loopForm {
	s.versions++
	return loopAtom{version: s.versions}.form()
}

func (s *loopSurvey) merge(edges []*vliw.Edge, after map[*vliw.Edge]loopValues) loopValues {
	merged := after[edges[0]]
	for _, e := range edges[1:] {
		for _, r := range slices.Concat(slices.Sorted(maps.Keys(merged)), slices.Sorted(maps.Keys(after[e]))) {
			typ := s.Graph.TypeOf(r)
			if a, b := merged.read(r.Use(), typ), after[e].read(r.Use(), typ); !a.equals(b) {
				merged[r] = s.unknown()
			} else if b.inexact {
				merged[r] = b
			}
		}
	}
	return merged
}

func (s *loopSurvey) note(op *vliw.Op, values loopValues) {
	if op.IsAccess() {
		s.addresses[op] = values.read(op.Args[0], "ptr").plus(loopForm{constant: op.Offset}, 1)
	}
	if strings.HasPrefix(op.Name, "icmp ") && op.Type == "i1" {
		typ := lastOperandType(op)
		s.compared[op] = [2]loopForm{values.read(op.Args[0], typ), values.read(op.Args[1], typ)}
	}
	if width := linearWidth(op.Type); width > 0 && op.Dest != 0 {
		f, ok := s.result(op, values)
		// Fortran forbids overflow, though flang does not say so.
		exact := op.Exact || op.Name == "sext" || s.Graph.Function.IsFortran() && (op.Name == "add" || op.Name == "sub" || op.Name == "mul")
		if f.inexact = width < 64 && (f.inexact || !exact); !ok {
			f = s.unknown()
		}
		s.results[op] = f
	}
}

func (s *loopSurvey) result(op *vliw.Op, values loopValues) (loopForm, bool) {
	arg := func(i int) loopForm { return values.read(op.Args[i], op.Type) }
	switch op.Name {
	case "add":
		return arg(0).plus(arg(1), 1), true
	case "sub":
		return arg(0).plus(arg(1), -1), true
	case "shl":
		bits, isNumber := op.Args[1].Int()
		return loopForm{}.plus(arg(0), 1<<uint64(bits)), isNumber && bits >= 0 && int(bits) < linearWidth(op.Type)-1
	case "mul":
		for i, o := range op.Args {
			if n, isNumber := o.Int(); isNumber {
				return loopForm{}.plus(arg(1-i), n), true
			}
		}
		if i := slices.IndexFunc(op.Args, func(o vliw.Operand) bool { return !s.written[o.Reg] }); i >= 0 {
			return arg(1 - i).by(loopAtom{Operand: op.Args[i], typ: op.Type})
		}
	case "sext", "trunc":
		from := lastOperandType(op)
		f := values.read(op.Args[0], from)
		return f, linearWidth(from) > 0 && (op.Name == "trunc" || !f.inexact)
	case "zext":
		from := lastOperandType(op)
		return s.zeroExtended(values.read(op.Args[0], from), from)
	case vliw.Displace:
		return arg(0).plus(loopForm{constant: op.Offset}, 1), true
	case vliw.Index:
		typ := lastOperandType(op)
		index := values.read(op.Args[1], typ)
		return arg(0).plus(index, op.Bytes), linearWidth(typ) > 0 && !index.inexact
	}
	return loopForm{}, false
}

// stepOf gives what an iteration adds to a form, if that is always the same.
func (s *loopSurvey) stepOf(f loopForm) (step loopForm, ok bool) {
	for _, t := range f.terms {
		if !s.varies(t.atom) {
			continue
		}
		own, isInduction := s.steps[t.atom.Reg]
		if own, ok = own.by(t.factor); !ok || !isInduction || own.inexact && t.atom.version != unwrapped {
			return step, false
		}
		step = step.plus(own, t.times)
	}
	return step, true
}
