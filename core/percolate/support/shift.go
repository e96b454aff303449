package support

// This file multiplies by a power of two with a shift, on a machine where that is sooner done.

import (
	"math/bits"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/vliw"
)

func multiplyByShifting(g *vliw.Graph, op *vliw.Op) {
	if op.Name != "mul" || g.Latency[machine.Shift] >= g.Latency[op.Class] {
		return
	}
	for i, arg := range op.Args {
		if factor, _ := arg.Int(); factor > 1 && bits.OnesCount64(uint64(factor)) == 1 {
			op.Form, op.Args = g.BinaryForm("shl", op.Type), []vliw.Operand{op.Args[1-i], vliw.Integer(int64(bits.TrailingZeros64(uint64(factor))))}
			return
		}
	}
}
