package ir

// This file has what those who reason about integers share: widths, comparisons, and the calls that only compute.

import (
	"slices"
	"strconv"
	"strings"
)

// Bits gives the width of a pointer, or of an integer type of up to 64 bits, and 0 for any other type.
func Bits(typ string) int {
	if IsPointer(typ) {
		return 64
	}
	if digits, ok := strings.CutPrefix(typ, "i"); ok {
		if bits, _ := strconv.Atoi(digits); bits <= 64 {
			return bits
		}
	}
	return 0
}

// Wrapped gives the signed value of a number's low bits.
func Wrapped(n int64, bits int) int64 { return n << (64 - bits) >> (64 - bits) }

// A Relation is the predicate of an icmp without its sign: eq, ne, lt, le, gt or ge.
type Relation string

// RelationOf takes any text that ends in a predicate, such as "slt" or "icmp slt".
func RelationOf(predicate string) Relation { return Relation(predicate[len(predicate)-2:]) }

var (
	negated = map[Relation]Relation{"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
	swapped = map[Relation]Relation{"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}
)

// Negated holds wherever the relation does not.
func (r Relation) Negated() Relation { return negated[r] }

// Swapped holds of the operands in the other order.
func (r Relation) Swapped() Relation { return swapped[r] }

// mathFunctions write errno and nothing else. Each has a twin for float.
var mathFunctions = strings.Fields("sqrt cbrt hypot pow exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan atan2 " +
	"sinh cosh tanh erf erfc fmod fabs floor ceil round lround rint trunc fmin fmax ldexp copysign abs labs llabs")

// CallsMath recognizes a call of sqrt or its like. The types tell a program's own log or round, in another file, from the library's.
func (v *Value) CallsMath() bool {
	if !v.IsCall() || v.Callee.Definition != nil || v.Name == "" || len(v.Operands) == 0 || slices.ContainsFunc(v.OperandTypes, IsPointer) {
		return false
	}
	name := v.Callee.Symbol()
	return slices.Contains(mathFunctions, name) || slices.Contains(mathFunctions, strings.TrimSuffix(name, "f"))
}

// FindsErrno recognizes the call that gives errno's address.
func (v *Value) FindsErrno() bool {
	return v.IsCall() && (v.Callee.Symbol() == "__errno_location" || v.Callee.Symbol() == "__error")
}
