package support

// This file finds addresses that are a constant apart, such as those of a[i] and
// a[i+1], so that one computation and a displacement serve for both.

import (
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/vliw"
)

// A sum is a shape and a constant. It holds without wrapping, or else in 64 bits, where addresses wrap too.
type sum struct {
	shape    shapeID
	constant int64
}

// shapeID 0 is the number 0.
type shapeID int32

// A shape is an operand, or else left + factor*right.
type shape struct {
	operand     vliw.Operand
	left, right shapeID
	factor      int64
}

type anchor struct {
	pointer  vliw.Operand
	constant int64
}

type linear struct {
	shapes map[shape]shapeID
	sums   scoped[vliw.Reg, sum]
	// anchors has the first pointer of each shape.
	anchors scoped[shapeID, anchor]
}

func newLinear(undo *[]func()) linear {
	return linear{map[shape]shapeID{}, newScoped[vliw.Reg, sum](undo), newScoped[shapeID, anchor](undo)}
}

// linearWidth gives the bits of a type that has sums and linear forms, or 0.
func linearWidth(typ string) int {
	if typ == "i1" || ir.IsPointer(typ) && typ != "ptr" { // a truth, or a pointer into another address space
		return 0
	}
	return ir.Bits(typ)
}

func wrappedInteger(n int64, typ string) vliw.Operand {
	return vliw.Integer(ir.Wrapped(n, ir.Bits(typ)))
}

func (l *linear) intern(s shape) shapeID {
	if l.shapes[s] == 0 {
		l.shapes[s] = shapeID(len(l.shapes) + 1)
	}
	return l.shapes[s]
}

func (l *linear) sumOf(o vliw.Operand) sum {
	if constant, isConstant := o.Int(); isConstant {
		return sum{constant: constant}
	}
	if known, found := l.sums.entries[o.Reg]; found {
		return known
	}
	return sum{shape: l.intern(shape{operand: o})}
}

// plus gives a + factor*b.
func (l *linear) plus(a sum, factor int64, b sum) sum {
	total := sum{a.shape, a.constant + factor*b.constant}
	if a.shape == 0 && factor == 1 {
		total.shape = b.shape
	} else if b.shape != 0 {
		total.shape = l.intern(shape{left: a.shape, right: b.shape, factor: factor})
	}
	return total
}

// note learns an operation's sum. For an index, it gives an earlier pointer that the result is a constant away from.
func (l *linear) note(op *vliw.Op) (earlier vliw.Operand, apart int64, found bool) {
	result, isLinear := l.compute(op)
	if !isLinear {
		return earlier, 0, false
	}
	if l.sums.set(op.Dest, result); op.Name != vliw.Index {
		return earlier, 0, false
	}
	first, found := l.anchors.entries[result.shape]
	if !found {
		l.anchors.set(result.shape, anchor{op.Dest.Use(), result.constant})
	}
	return first.pointer, result.constant - first.constant, found
}

func (l *linear) compute(op *vliw.Op) (sum, bool) {
	if bits := linearWidth(op.Type); op.Kind != vliw.Pure || bits == 0 || bits < 64 && !op.Exact && op.Name != "sext" {
		return sum{}, false
	}
	arg := func(i int) sum { return l.sumOf(op.Args[i]) }
	switch op.Name {
	case "sext":
		return arg(0), true
	case vliw.Displace:
		return l.plus(arg(0), 1, sum{constant: op.Offset}), true
	case vliw.Index:
		return l.plus(arg(0), op.Bytes, arg(1)), true
	case "add":
		return l.plus(arg(0), 1, arg(1)), true
	case "sub":
		return l.plus(arg(0), -1, arg(1)), true
	case "mul":
		if x, y := arg(0), arg(1); x.shape == 0 {
			return l.plus(sum{}, x.constant, y), true
		} else if y.shape == 0 {
			return l.plus(sum{}, y.constant, x), true
		}
	case "shl":
		if by := arg(1); by.shape == 0 && uint64(by.constant) < 63 {
			return l.plus(sum{}, 1<<by.constant, arg(0)), true
		}
	}
	return sum{}, false
}
