package instrument

// This file says which operations of the machine an instruction stands for.

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
)

var classes = map[string]machine.Class{
	"add": machine.IntegerAdd, "sub": machine.IntegerAdd, "mul": machine.IntegerMultiply,
	"udiv": machine.IntegerDivide, "sdiv": machine.IntegerDivide, "urem": machine.IntegerDivide, "srem": machine.IntegerDivide,
	"shl": machine.Shift, "lshr": machine.Shift, "ashr": machine.Shift,
	"and": machine.Logical, "or": machine.Logical, "xor": machine.Logical, "fneg": machine.Logical,
	"icmp": machine.Compare, "fcmp": machine.Compare, "select": machine.Select,
	"fadd": machine.FloatAdd, "fsub": machine.FloatAdd, "fmul": machine.DoubleMultiply, "fdiv": machine.DoubleDivide, "frem": machine.DoubleDivide,
	"load": machine.Load, "store": machine.Store, "atomicrmw": machine.Load, "cmpxchg": machine.Load, "va_arg": machine.Load,
	"br": machine.Branch, "switch": machine.Branch, "indirectbr": machine.Branch, "ret": machine.Branch,
	"extractelement": machine.Select, "insertelement": machine.Select, "shufflevector": machine.Select,
}

var singlePrecision = map[machine.Class]machine.Class{machine.DoubleMultiply: machine.SingleMultiply, machine.DoubleDivide: machine.SingleDivide}

var bitPreserving = []string{"bitcast", "ptrtoint", "ptrtoaddr", "inttoptr", "addrspacecast"}

func (p *planner) charge(v *ir.Value) {
	class, costs := classes[v.Op]
	switch {
	case v.Op == "getelementptr":
		for _, index := range v.Operands[1:] {
			if _, constant := index.Original().Int(); !constant {
				p.work(machine.AddressAdd, 1)
			}
		}
	case v.IsCast() && !slices.Contains(bitPreserving, v.Op):
		p.work(machine.Convert, 1)
	case v.Op == "br" && len(v.Targets) == 1 && v.Targets[0].Order > v.Block.Order: // falls through
	case costs:
		if single, differs := singlePrecision[class]; differs && v.Type == "float" {
			class = single
		}
		p.work(class, 1)
	}
}
