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
		if found.Inductions[phi] != nil {
			s := stepper{&Induction{}, found, phi, loop, map[*ir.Value]sum{phi: {}}}
			if step := s.offset(phi.From(loop.Latches[0])); len(step) == 1 && !s.Provisional {
				scalar.Step = step[""]
			}
		}
		scalars = append(scalars, scalar)
	}
	return scalars
}
