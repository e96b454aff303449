package disambiguate

// This file gives each integer and pointer its form. What has none becomes a
// symbol, with such facts as its instruction gives.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// A reading is a way to take bits for an integer. Readings are bits, so one also serves as a set.
type reading uint8

const (
	signed reading = 1 << iota
	unsigned
)

// A number is a form that equals a value modulo the size of its type, and outright in the exact readings.
// An exact pointer is one whose offset has not wrapped.
type number struct {
	form
	exact reading
}

const (
	wordBits = 64
	// Wrapping is followed to the bit in types up to this width.
	narrowBits = 32
	// A product by more than this is taken for a hash, which programs let overflow whatever their language says.
	hashMultiplier = 1 << 20
)

func rangeOf(width int, as reading) interval {
	switch {
	case width == 0 || width >= wordBits-1 && as == signed:
		return everything
	case width >= wordBits-1:
		return interval{0, infinity}
	case as == signed:
		return interval{-1 << (width - 1), 1<<(width-1) - 1}
	}
	return interval{0, 1<<width - 1}
}

// safeRange leaves out the infinite ends of a word's range.
func safeRange(width int, as reading) interval {
	const most = 1 << (wordBits - 2)
	whole := rangeOf(width, as)
	return interval{max(whole.low, -most), min(whole.high, most)}
}

// number takes the type along, since constants and some instructions do not know theirs.
func (an *Analysis) number(v *ir.Value, typ string) number {
	v = v.Original()
	if n, found := an.numbers[v]; found {
		return n
	}
	n, width := an.compute(v, typ), ir.Bits(typ)
	if n.lost || len(n.terms) > maxTerms {
		n = an.unknown(v, typ)
	}
	if !ir.IsPointer(typ) && width > 0 {
		span := n.span()
		for _, as := range []reading{signed, unsigned} {
			if safeRange(width, as).holds(span) {
				n.exact |= as
			}
		}
		if n.exact&signed != 0 && span.low >= 0 {
			n.exact |= unsigned
		}
	}
	an.numbers[v] = n
	return n
}

// read gives a value outright, by what is known in a block.
func (an *Analysis) read(v *ir.Value, typ string, as reading, at *ir.Block) form {
	n, width := an.number(v, typ), ir.Bits(typ)
	want := safeRange(width, as)
	if n.exact == signed && as == unsigned {
		want.high = infinity
	}
	if n.exact&as != 0 || an.proves(n.form, want, at) {
		return n.form
	}
	if width <= narrowBits {
		return an.remainder(n.form, rangeOf(width, as), v, wrapped)
	}
	s, isNew := an.derived(typ+strconv.Itoa(int(as)), n.form)
	if isNew {
		s.kind, s.value, s.span = wrapped, v, rangeOf(width, as)
	}
	return s.form()
}

func (an *Analysis) proves(f form, in interval, at *ir.Block) bool {
	return !f.lost && in.holds(f.span()) || an.confines(f, in, an.guardOf(at).known(), func(s *symbol) []fact { return s.facts })
}

// remainder gives the one member of an interval that differs from f by a multiple of the interval's length.
func (an *Analysis) remainder(f form, in interval, name *ir.Value, k kind) form {
	length := in.high - in.low + 1
	if f.lost || in.holds(f.span()) {
		return f
	} else if f.step()%length == 0 {
		return constant(in.low + ((f.constant%length-in.low)%length+length)%length)
	}
	s, isNew := an.derived("remainder", f, constant(in.low), constant(length))
	if isNew {
		quotient, _ := an.derived("quotient", f, constant(in.low), constant(length))
		s.kind, s.value, s.span, s.facts = k, name, in, stated(equal(s.form(), f.plus(quotient.form(), -length)))
	}
	return s.form()
}

// naturalReading guesses from its users whether a value is signed. Either is right, but the other needs a conversion.
func naturalReading(v *ir.Value) reading {
	var found reading
	const enough = 16
	for users, seen := slices.Clip(v.Users), 0; seen < min(len(users), enough); seen++ {
		switch user := users[seen]; {
		case user.IsCopy() || user.Op == "phi":
			users = append(users, user.Users...)
		case user.Op == "sext" || user.Op == "icmp" && user.Detail[0] == 's' || strings.Contains(user.Text, " nsw "):
			return signed
		case user.Op == "zext" || user.Op == "udiv" || user.Op == "urem" || user.Op == "lshr" || user.Op == "icmp" && user.Detail[0] == 'u':
			found = unsigned
		}
	}
	return max(found, signed)
}

// named makes a symbol stand for a value, unless it stands for an equal one already.
func named(s *symbol, v *ir.Value, typ string) number {
	if s.as == 0 {
		if s.value, s.as = v, naturalReading(v); ir.IsPointer(typ) {
			s.kind, s.as = pointer, unsigned
		}
		s.span = rangeOf(ir.Bits(typ), s.as)
	}
	return number{s.form(), s.as}
}

func (an *Analysis) unknown(v *ir.Value, typ string) number {
	s := an.fresh(symbol{})
	s.changesIn(an.originOf(v.Block))
	return named(s, v, typ)
}

func (an *Analysis) compute(v *ir.Value, typ string) number {
	if n, isInteger := v.Int(); isInteger && ir.Bits(typ) > 0 {
		return number{constant(n), signed}
	}
	switch {
	case v.Name == "null":
		return number{exact: unsigned}
	case v.Op == ir.OpParam:
		n := an.unknown(v, typ)
		if passed, known := an.program.passed(an.function, v.Index); known && n.terms[0].span.holds(passed) && !ir.IsPointer(typ) {
			n.terms[0].span = passed
		}
		return n
	case v.Op == "getelementptr" && ir.IsPointer(v.OperandTypes[0]):
		base := an.number(v.Operands[0], typ)
		offset := an.offset(v)
		return number{base.plus(offset.form, 1), base.exact & offset.exact}
	case v.Block == nil || v.Block.Order < 0:
	case isThreadLocal(v):
		return an.number(v.Operands[0], typ)
	case v.Op == "load":
		return an.loaded(v)
	case v.Op == "phi" && ir.Bits(typ) > 0:
		return an.merged(v)
	case v.Op == "freeze":
	case v.IsArithmetic() || v.Op == "extractvalue" || isExtreme(v):
		if ir.Bits(typ) > 0 && ir.Bits(v.OperandTypes[0]) > 0 {
			if n, done := an.arithmetic(v); done {
				return n
			}
		}
		return an.pure(v, typ)
	}
	return an.unknown(v, typ)
}

func isThreadLocal(v *ir.Value) bool {
	return v.IsCall() && strings.HasPrefix(v.Callee.Symbol(), "llvm.threadlocal.")
}

func isExtreme(v *ir.Value) bool {
	return v.IsCall() && (strings.HasPrefix(v.Callee.Symbol(), "llvm.smax.") || strings.HasPrefix(v.Callee.Symbol(), "llvm.smin."))
}

// offset gives what a getelementptr adds.
func (an *Analysis) offset(gep *ir.Value) number {
	fixed, terms := an.function.Module.Steps(gep)
	sum := number{constant(fixed), unsigned}
	for _, t := range terms {
		index := an.number(t.Index, t.Type)
		if ir.Bits(t.Type) == 0 {
			return number{form: form{lost: true}}
		} else if ir.Bits(t.Type) < wordBits {
			index = number{an.read(t.Index, t.Type, signed, gep.Block), signed}
		}
		inBounds := an.fortran || strings.Contains(gep.Text, " inbounds ")
		if sum.form = sum.plus(index.form, t.Stride); index.exact&signed == 0 || !inBounds {
			sum.exact = 0
		}
	}
	return sum
}

// cannotOverflow holds where the language forbids it. Flang marks little of that.
func (an *Analysis) cannotOverflow(v *ir.Value) bool {
	if v.Op == "mul" && ir.Bits(v.Type) <= narrowBits && slices.ContainsFunc(v.Operands, func(operand *ir.Value) bool {
		n, _ := operand.Original().Int()
		return abs(n) > hashMultiplier
	}) {
		return false
	}
	return strings.Contains(v.Text, " nsw ") || an.fortran || isImplicitProduct(v) && strings.Contains(v.Text, " nuw i64 ")
}

// isImplicitProduct holds for the products that clang makes for variable-length arrays. It names those of the source.
func isImplicitProduct(v *ir.Value) bool {
	_, err := strconv.Atoi(strings.TrimPrefix(v.Name, "%"))
	return err == nil && v.Op == "mul"
}

func (an *Analysis) arithmetic(v *ir.Value) (n number, done bool) {
	typ := v.OperandTypes[0]
	operand := func(i int, as reading) form {
		if as == 0 {
			return an.number(v.Operands[i], typ).form
		}
		return an.read(v.Operands[i], typ, as, v.Block)
	}
	switch v.Op {
	case "sext":
		return number{operand(0, signed), signed}, true
	case "zext":
		return number{operand(0, unsigned), signed | unsigned}, true
	case "trunc", "ptrtoint":
		return number{form: operand(0, 0)}, true
	case "add", "sub", "mul":
		if an.cannotOverflow(v) {
			n.exact = signed
		}
		switch x, y := operand(0, n.exact), operand(1, n.exact); v.Op {
		case "add":
			n.form = x.plus(y, 1)
		case "sub":
			n.form = x.minus(y)
		default:
			n.form = an.multiply(x, y)
		}
		return n, !n.lost
	case "shl", "lshr", "ashr", "and", "or", "xor", "sdiv", "udiv", "srem", "urem":
		if y := operand(1, 0); y.isConstant() && abs(y.constant) <= 1<<narrowBits && an.number(v.Operands[1], typ).exact&signed != 0 {
			n, done = an.withConstant(v, y.constant, operand)
		}
	}
	return n, done && !n.lost
}

func isPowerOfTwo(n int64) bool { return n > 0 && n&(n-1) == 0 }

// withConstant follows the shifts, masks and divisions whose second operand is c.
func (an *Analysis) withConstant(v *ir.Value, c int64, operand func(int, reading) form) (number, bool) {
	low := func(bits int64) form { return an.remainder(operand(0, 0), interval{0, bits}, v, opaque) }
	isShift := 0 <= c && c < int64(min(ir.Bits(v.Type), narrowBits+1))
	switch op := v.Op; {
	case op == "shl" && isShift:
		return number{form: operand(0, 0).scaled(1 << c)}, true
	case op == "lshr" && isShift:
		return number{an.quotient(operand(0, unsigned), 1<<c, v, true), unsigned}, true
	case op == "ashr" && isShift:
		return number{an.quotient(operand(0, signed), 1<<c, v, true), signed}, true
	case op == "and" && isPowerOfTwo(c+1):
		return number{form: low(c)}, true
	case op == "and" && isPowerOfTwo(-c):
		return number{operand(0, 0).minus(low(-c - 1)), an.number(v.Operands[0], v.Type).exact}, true
	case op == "or" && isPowerOfTwo(c+1):
		return number{operand(0, 0).minus(low(c)).shifted(c), an.number(v.Operands[0], v.Type).exact}, true
	case op == "xor" && isPowerOfTwo(c+1):
		return number{operand(0, 0).plus(low(c), -2).shifted(c), an.number(v.Operands[0], v.Type).exact}, true
	case op == "xor" && c == -1:
		return number{form: constant(-1).minus(operand(0, 0))}, true
	case c <= 0:
	case op == "udiv":
		return number{an.quotient(operand(0, unsigned), c, v, true), unsigned}, true
	case op == "urem":
		return number{form: an.remainder(operand(0, unsigned), interval{0, c - 1}, v, opaque)}, true
	case op == "sdiv" || op == "srem":
		x := operand(0, signed)
		floors := an.proves(x, interval{0, infinity}, v.Block)
		if op == "sdiv" {
			return number{an.quotient(x, c, v, floors), signed}, true
		} else if floors {
			return number{form: an.remainder(x, interval{0, c - 1}, v, opaque)}, true
		}
		s, isNew := an.derived("srem", x, constant(c))
		if isNew {
			s.value, s.span, s.facts = v, interval{1 - c, c - 1}, stated(equal(s.form(), x.plus(an.quotient(x, c, nil, false), -c)))
		}
		return number{s.form(), signed}, !x.lost
	}
	return number{}, false
}

// quotient divides by a positive constant, and rounds down or else towards zero.
func (an *Analysis) quotient(x form, c int64, name *ir.Value, floors bool) form {
	if x.lost || x.step()%c == 0 && x.constant%c == 0 {
		return x.divided(c)
	} else if x.step()%c == 0 && floors {
		return form{terms: x.terms}.divided(c).shifted(floorDiv(x.constant, c))
	}
	s, isNew := an.derived("divide"+strconv.FormatBool(floors), x, constant(c))
	if s.value == nil {
		s.value = name
	}
	if left, span := x.plus(s.form(), -c), x.span(); isNew {
		if span.low > -infinity {
			s.span.low = floorDiv(span.low, c)
		}
		if span.high < infinity {
			s.span.high = span.high / c
		}
		if s.facts = stated(fact{form: left, in: interval{0, c - 1}}); !floors {
			s.facts = stated(fact{form: left, in: interval{1 - c, c - 1}}, atMost(x, -1).orAtLeast(left, 0), atMost(left, 0).orAtLeast(x, 1))
		}
	}
	return s.form()
}

// extracted gives the indexes of an extractvalue.
func extracted(v *ir.Value) string {
	_, indexes, _ := strings.Cut(v.Text, " "+v.Operands[0].Name+",")
	return indexes
}

// pure gives one symbol to all the instructions that do the same to the same operands.
func (an *Analysis) pure(v *ir.Value, typ string) number {
	function := v.Op + " " + v.Detail + " " + typ + " " + strings.Join(v.OperandTypes, " ")
	if v.IsCall() {
		function += v.Callee.Name
	} else if v.Op == "extractvalue" {
		function += extracted(v)
	}
	operands := make([]form, len(v.Operands))
	for i, operand := range v.Operands {
		n := an.number(operand, v.OperandTypes[i])
		operands[i], function = n.form, function+strconv.Itoa(int(n.exact))
	}
	s, isNew := an.derived(function, operands...)
	n := named(s, v, typ)
	if isNew && an.isExtent(v) {
		s.kind = extent
	}
	if !isNew || ir.Bits(typ) == 0 || ir.IsPointer(typ) {
		return n
	}
	// These facts go wherever the symbol does, so they must not rest on this block's guards.
	read := func(i int, as reading) form { return an.read(v.Operands[i], typ, as, nil) }
	switch {
	case v.Op == "urem":
		s.as, s.span, s.facts = unsigned, rangeOf(ir.Bits(typ), unsigned), stated(atLeast(read(1, unsigned).minus(n.form), 1))
	case v.Op == "srem":
		s.as, s.span = signed, rangeOf(ir.Bits(typ), signed)
		s.facts = stated(atMost(read(1, signed), -1).orAtLeast(read(1, signed).minus(n.form), 1), atMost(read(0, signed), -1).orAtLeast(n.form, 0))
	case v.Op == "and" && operands[1].isConstant() && operands[1].constant >= 0 && an.number(v.Operands[1], typ).exact&signed != 0:
		s.span = interval{0, operands[1].constant}
	case v.Op == "select":
		const depth = 2
		s.as, s.span = signed, rangeOf(ir.Bits(typ), signed)
		s.choose(read(1, signed), read(2, signed), an.implied(v.Operands[0], true, depth), an.implied(v.Operands[0], false, depth))
	case isExtreme(v):
		s.as, s.span = signed, rangeOf(ir.Bits(typ), signed)
		larger := read(0, signed).minus(read(1, signed))
		if strings.Contains(v.Callee.Name, "smin") {
			larger = larger.scaled(-1)
		}
		s.choose(read(0, signed), read(1, signed), []fact{atLeast(larger, 0)}, []fact{atMost(larger, 0)})
	}
	return named(s, v, typ)
}

// choose says that a symbol is x or y, and finds whether it is the lesser or the greater from what holds when it is each.
func (s *symbol) choose(x, y form, whenX, whenY []fact) {
	either := x.span().hull(y.span())
	s.span = interval{max(s.span.low, either.low), min(s.span.high, either.high)}
	isPositive := func(f form, facts []fact) bool {
		return slices.ContainsFunc(facts, func(known fact) bool {
			return known.or == nil && (known.parallels(f) && known.in.low > -infinity && f.minus(known.form).shifted(known.in.low).span().low >= 0 ||
				known.parallels(f.scaled(-1)) && known.in.high < infinity && f.plus(known.form, 1).shifted(-known.in.high).span().low >= 0)
		})
	}
	for _, sign := range []int64{1, -1} {
		if lead := x.minus(y).scaled(sign); isPositive(lead, whenX) && isPositive(lead.scaled(-1), whenY) {
			overX, overY := s.form().minus(x).scaled(sign), s.form().minus(y).scaled(sign)
			s.facts = stated(atLeast(overX, 0), atLeast(overY, 0), atMost(overX, 0).orAtLeast(overY.scaled(-1), 0))
			if sign > 0 {
				s.span.low = max(s.span.low, x.span().low, y.span().low)
			} else {
				s.span.high = min(s.span.high, x.span().high, y.span().high)
			}
			return
		}
	}
}
