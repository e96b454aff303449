package idiom

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
)

// This file checks that a minimum or maximum in a narrow type can hold what it is compared with.

var narrowBits = map[string]int{"i1": 1, "i8": 8, "i16": 16, "i32": 32}

// mayNotFit holds for a rival that an accumulator, widened for the comparison, might cut short.
// After that the order of the updates matters.
func (c *chain) mayNotFit(rival *ir.Value) bool {
	bits := narrowBits[c.seed.Type]
	if bits == 0 || !slices.ContainsFunc(c.members, func(v *ir.Value) bool { return v.Op == "sext" || v.Op == "zext" }) {
		return false
	}
	least, most := rangeOf(rival, maxExpressionDepth)
	if c.unsigned {
		return least < 0 || most >= 1<<bits
	}
	return least < -1<<(bits-1) || most >= 1<<(bits-1)
}

// rangeOf bounds an integer by the narrow types that it comes from.
func rangeOf(v *ir.Value, depth int) (least, most int64) {
	const unknown = 1 << 40
	v = v.Original()
	if n, constant := v.Int(); constant {
		return max(n, -unknown), min(n, unknown)
	}
	switch {
	case depth == 0:
	case v.Op == "zext" || v.Op == "sext":
		bits := narrowBits[v.OperandTypes[0]]
		if bits > 0 && v.Op == "zext" {
			return 0, 1<<bits - 1
		} else if bits > 0 {
			return -1 << (bits - 1), 1<<(bits-1) - 1
		}
	case v.Op == "sub":
		low, high := rangeOf(v.Operands[0], depth/2)
		least, most = rangeOf(v.Operands[1], depth/2)
		return low - most, high - least
	case v.IsCall() && plainCallee(v) == "abs" && len(v.Operands) > 0:
		least, most = rangeOf(v.Operands[0], depth-1)
		return 0, max(-least, most)
	}
	return -unknown, unknown
}
