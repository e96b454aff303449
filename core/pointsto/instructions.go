package pointsto

// This file says how addresses flow through each instruction but a call.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

func (in *instance) value(v *ir.Value) *node {
	v = v.Original()
	switch {
	case v.Op == ir.OpGlobal:
		return &in.symbol(in.module, v.Symbol()).address
	case v.Op == ir.OpConstant && !strings.ContainsAny(v.Name, "@("):
		return &node{}
	case in.values[v] != nil:
	case v.Op == ir.OpConstant:
		in.values[v] = in.named(in.module, v.Name)
	case v.Op == "getelementptr" && v.Block == nil:
		in.values[v] = in.element(v)
	default:
		in.values[v] = &node{}
	}
	return in.values[v]
}

// union gives all that some values may point to.
func (in *instance) union(values []*ir.Value) *node {
	all := &node{}
	for _, v := range values {
		in.flow(in.value(v), all)
	}
	return all
}

// follow returns what the result may point to, or nil if that is nothing.
func (in *instance) follow(v *ir.Value) *node {
	operand := func(i int) *node { return in.value(v.Operands[i]) }
	switch v.Op {
	case "alloca":
		return in.allocate(&object{})
	case "getelementptr":
		return in.element(v)
	case "load":
		return in.load(operand(0), in.module.SizeOf(v.Type))
	case "store":
		in.store(operand(0), operand(1), in.module.SizeOf(v.OperandTypes[0]))
	case "atomicrmw", "cmpxchg":
		size := in.module.SizeOf(v.OperandTypes[1])
		old := in.load(operand(0), size)
		in.flow(in.union(v.Operands[1:]), old)
		in.store(in.blurred(old), operand(0), size)
		return old
	case "call", "invoke", "callbr":
		return in.call(v)
	case "ret":
		in.flow(in.union(v.Operands), in.result)
	case "ptrtoint", "ptrtoaddr":
		return in.number(v)
	case "inttoptr":
		in.flow(operand(0), in.escaped)
		return in.input()
	case "select":
		return in.union(v.Operands[1:])
	case "phi", "bitcast", "freeze", "trunc", "zext", "sext", "extractvalue", "insertvalue":
		return in.union(v.Operands)
	case "landingpad", "resume", "va_arg":
		in.flow(in.union(v.Operands), in.escaped)
		return in.unknown
	case "icmp", "fcmp", "br", "switch", "indirectbr", "fadd", "fsub", "fmul", "fdiv":
	default:
		return in.blurred(in.union(v.Operands))
	}
	return nil
}

func (in *instance) element(gep *ir.Value) *node {
	offset, terms := in.module.Steps(gep)
	if strings.HasPrefix(gep.Name, "%incdec.ptr") { // p++ would else find the offsets one by one
		terms = append(terms, ir.Term{Index: gep.Operands[1], Stride: offset})
	}
	isVector := slices.ContainsFunc(gep.OperandTypes, func(typ string) bool { return typ[0] == '<' })
	element := in.shifted(in.value(gep.Operands[0]), func(o Offsets) Offsets {
		if isVector {
			return anyOffsets
		}
		for _, term := range terms {
			o = o.stepped(term.Stride)
		}
		return o.moved(offset)
	})
	for _, term := range terms {
		in.watch(in.value(term.Index), func(r Region) {
			if r.Object&distance != 0 {
				in.add(element, Region{r.object(), anyOffsets})
			}
		})
	}
	return element
}

// number follows an address that becomes an integer. Unless that is only compared, or
// subtracted from another, it escapes: branches and tables can copy it where no value flows.
func (in *instance) number(v *ir.Value) *node {
	pointer, number := in.value(v.Operands[0]), &node{}
	if slices.ContainsFunc(v.Users, func(user *ir.Value) bool {
		return user.Op != "icmp" && (user.Op != "sub" || user.Operands[0].Op != user.Operands[1].Op)
	}) {
		in.expose(pointer, number)
	} else {
		in.watch(pointer, func(r Region) { in.add(number, Region{r.Object | distance, anyOffsets}) })
	}
	return number
}

func (a *analysis) expose(pointer, number *node) {
	a.flow(pointer, a.escaped)
	a.add(number, Region{outside | distance, anyOffsets})
}

// input is a value that may have come through text or a file.
func (a *analysis) input() *node {
	a.flowOnce(a.printed, a.escaped)
	return a.unknown
}
