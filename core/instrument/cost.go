package instrument

// This file says which operations of the machine an instruction stands for.

import (
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
)

func (p *planner) charge(v *ir.Value) {
	class, costs := machine.ClassOf(v.Op, v.Type)
	switch {
	case v.Op == "getelementptr":
		for _, index := range v.Operands[1:] {
			if _, constant := index.Original().Int(); !constant {
				p.work(machine.AddressAdd, 1)
			}
		}
	case v.IsCast() && !v.KeepsBits():
		p.work(machine.Convert, 1)
	case v.Op == "br" && len(v.Targets) == 1 && v.Targets[0].Order > v.Block.Order: // falls through
	case costs:
		p.work(class, 1)
	}
}
