package support

// This file computes linear forms before a loop, as they are on entry.

import (
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

// compute sets up a pure operation before the loop, once.
func (l *Loop) compute(op *vliw.Op) vliw.Operand {
	x, _ := expressionOf(op)
	if _, known := l.setUp[x]; !known {
		l.setUp[x] = l.before(op)
	}
	return l.setUp[x]
}

func (l *Loop) binary(name, typ string, a, b vliw.Operand) vliw.Operand {
	return l.compute(l.Graph.NewOp(l.Graph.BinaryForm(name, typ), nil, a, b))
}

func (l *Loop) convert(a loopAtom, typ string) vliw.Operand {
	name := "sext"
	if a.typ == typ {
		return a.Operand
	} else if linearWidth(a.typ) > linearWidth(typ) {
		name = "trunc"
	}
	return l.compute(l.Graph.NewOp(l.Graph.CastForm(name, a.typ, typ), nil, a.Operand))
}

// atEntry folds in the numbers that registers are known to enter the loop with.
func (l *Loop) atEntry(f loopForm) loopForm {
	folded := loopForm{constant: f.constant}
	for _, t := range f.terms {
		part := t.atom.form()
		if t.atom.Reg != 0 {
			part = loopValues{}.read(l.initial(t.atom.Reg), t.atom.typ)
		}
		part, _ = part.by(t.factor) // it has one atom at most
		folded = folded.plus(part, t.times)
	}
	return folded
}

// integer sets up the value that a form has on entry.
func (l *Loop) integer(f loopForm, typ string) vliw.Operand {
	f = l.atEntry(f)
	sum := wrappedInteger(f.constant, typ)
	for _, t := range f.terms {
		part := l.convert(t.atom, typ)
		if t.factor != (loopAtom{}) {
			part = l.binary("mul", typ, part, l.convert(t.factor, typ))
		}
		if t.times != 1 && t.times != -1 {
			part = l.binary("mul", typ, part, wrappedInteger(t.times, typ))
		}
		switch {
		case t.times == -1:
			sum = l.binary("sub", typ, sum, part)
		case sum == vliw.Integer(0):
			sum = part
		default:
			sum = l.binary("add", typ, part, sum)
		}
	}
	return sum
}

// advance makes one operation that adds a form's value on entry to an integer or a pointer.
func (l *Loop) advance(base vliw.Operand, typ string, by loopForm) *vliw.Op {
	g := l.Graph
	switch by = l.atEntry(by); {
	case typ != "ptr":
		return g.NewOp(g.BinaryForm("add", typ), nil, base, l.integer(by, typ))
	case len(by.terms) == 0:
		op := g.NewOp(g.DisplaceForm(), nil, base)
		op.Offset = by.constant
		return op
	}
	if t := by.terms[0]; len(by.terms) == 1 && by.constant == 0 && t.factor == (loopAtom{}) && t.times > 0 && t.times < 1<<32 {
		return g.NewOp(g.IndexForm(t.atom.typ, t.times), nil, base, t.atom.Operand)
	}
	return g.NewOp(g.IndexForm("i64", 1), nil, base, l.integer(by, "i64"))
}

// pointer sets up an address as it is on entry, but for a displacement.
func (l *Loop) pointer(address loopForm) (base vliw.Operand, offset int64) {
	address = l.atEntry(address)
	at := slices.IndexFunc(address.terms, func(t loopTerm) bool { return t.atom.typ == "ptr" })
	base = address.terms[at].atom.Operand
	for i := range address.terms {
		if i != at {
			base = l.compute(l.advance(base, "ptr", loopForm{terms: address.terms[i : i+1]}))
		}
	}
	return base, address.constant
}
