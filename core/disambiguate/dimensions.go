package disambiguate

// This file compares two references a subscript at a time, for those who trust that each stays in its own dimension.

import (
	"encoding/binary"
	"slices"

	"github.com/headroom/headroom/core/ir"
)

// A subscript picks among things of some type, or among rows of some length.
type subscript struct {
	form
	of     string
	length form
}

// An element is an array's address and its subscripts, of which the one that varies fastest comes first and is in bytes.
type element struct {
	array      form
	subscripts []subscript
}

func (an *Analysis) elementOf(access *ir.Value) (e element) {
	pointer := pointerOf(access).Original()
	if !an.program.OwnDimensions || pointer.Op != "getelementptr" || pointer.Block == nil {
		return e
	}
	if an.fortran {
		return an.fortranElement(pointer)
	}
	isRow := func(v *ir.Value) bool {
		return v.Op == "getelementptr" && v.Block != nil && len(v.Operands) == 2 && isImplicitProduct(v.Operands[1])
	}
	// Clang makes one getelementptr for each subscript and each member. The first that only moves a pointer is the leading subscript.
	for inside := true; inside && pointer.Op == "getelementptr" && pointer.Block != nil; {
		gep, isMember := pointer, len(pointer.Operands) == 3 && pointer.Operands[1].Name == "0"
		if !isMember && len(gep.Operands) != 2 {
			break
		}
		s := subscript{form: an.offset(gep).form, of: gep.Detail}
		if product := gep.Operands[1]; isRow(gep) && len(e.subscripts) > 0 {
			s.form, s.length = an.number(product.Operands[0], product.Type).form, an.number(product.Operands[1], product.Type).form
		}
		e.subscripts, pointer = append(e.subscripts, s), gep.Operands[0].Original()
		inside = isMember || isRow(pointer)
	}
	// a[0][k] is how programs walk through a whole matrix.
	if len(e.subscripts) < 2 || !slices.ContainsFunc(e.subscripts[1:], func(s subscript) bool { return !s.equals(form{}) }) {
		return element{}
	}
	e.array = an.number(pointer, "ptr").form
	return e
}

// fortranElement takes apart flang's sum of a subscript times a stride for each dimension. A constant first subscript has been folded.
func (an *Analysis) fortranElement(gep *ir.Value) (e element) {
	if len(gep.Operands) != 2 {
		return e
	}
	isOffset := func(v *ir.Value, op string) bool { return v.Op == op && v.Type == "i64" && v.HasFlag("nsw") }
	sum := gep.Operands[1]
	for ; isOffset(sum, "add"); sum = sum.Operands[1] {
		term := sum.Operands[0]
		if !isOffset(term, "mul") {
			return element{}
		}
		e.subscripts = append(e.subscripts, subscript{an.number(term.Operands[0], "i64").form, gep.Detail, an.number(term.Operands[1], "i64").form})
	}
	first, isConstant := sum.Int()
	if !isConstant || len(e.subscripts) == 0 {
		return element{}
	}
	if first != 0 || !e.subscripts[len(e.subscripts)-1].length.equals(constant(1)) {
		e.subscripts = append(e.subscripts, subscript{constant(first), gep.Detail, constant(1)})
	}
	slices.Reverse(e.subscripts)
	e.subscripts[0].form = e.subscripts[0].scaled(int64(an.function.Module.StrideOf(gep.Detail)))
	e.array = an.number(gep.Operands[0], "ptr").form
	return e
}

// apartFrom tells pairs with the same addresses but other subscripts apart, so that they share no answer.
func (e element) apartFrom(other element) string {
	if len(e.subscripts) != len(other.subscripts) {
		return ""
	}
	var key []byte
	for i, s := range e.subscripts {
		key = form{terms: other.subscripts[i].terms}.appendKey(form{terms: s.terms}.appendKey(key))
		key = binary.AppendVarint(key, other.subscripts[i].constant-s.constant)
	}
	return string(key)
}

// byDimensions gives an equation for each subscript, or nil unless both references see the same array in the same shape.
func (q *question) byDimensions() (equations []fact) {
	a, b := q.a.element, q.b.element
	if len(a.subscripts) < 2 || len(a.subscripts) != len(b.subscripts) || !q.asLater(b.array).equals(a.array) {
		return nil
	}
	for i, s := range a.subscripts {
		other := b.subscripts[i]
		apart := q.asLater(other.form).minus(s.form)
		if s.of != other.of || apart.lost || !q.asLater(other.length).equals(s.length) {
			return nil
		}
		equations = append(equations, fact{form: apart})
	}
	equations[0].in = window(q.a.size, q.b.size)
	return equations
}
