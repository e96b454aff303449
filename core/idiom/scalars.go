package idiom

// This file lists the variables whose values can pass from one iteration to the next.

import (
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// Scalars describes the named header phis that the loop itself reads.
func (found *Idioms) Scalars(loop *ir.Loop) (scalars []trace.Scalar) {
	for _, phi := range loop.Header.Phis() {
		scalar := trace.Scalar{Variable: RegisterName(phi), Pointer: ir.IsPointer(phi.Type)}
		if scalar.Variable == "" || !usedBy(throughPhis([]*ir.Value{phi}, loop), loop.Contains) {
			continue
		}
		if induction := found.Inductions[phi]; induction != nil && !induction.Provisional {
			scalar.Step = induction.constantStep
		}
		scalars = append(scalars, scalar)
	}
	return scalars
}
