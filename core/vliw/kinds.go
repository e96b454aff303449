package vliw

// This file says how freely each instruction may move.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
)

// MaxAccessBytes is the widest load or store that may move.
const MaxAccessBytes = 256

var (
	pureOpcodes    = strings.Fields("fneg freeze select extractvalue insertvalue extractelement insertelement shufflevector")
	hintIntrinsics = strings.Fields("assume expect lifetime dbg experimental.noalias prefetch donothing")
	pureIntrinsics = strings.Fields("abs smax smin umax umin ctpop ctlz cttz bswap bitreverse fshl fshr sadd uadd ssub usub smul umul " +
		"fabs copysign minnum maxnum minimum maximum floor ceil trunc rint nearbyint round lround llround is.fpclass fma fmuladd " +
		"sqrt sin cos tan exp exp2 log log2 log10 pow powi threadlocal.address")
)

// IsPlainAccess reports whether an instruction becomes a Load or a Store.
func IsPlainAccess(v *ir.Value) bool {
	if v.Op != "load" && v.Op != "store" || v.HasFlag("volatile") || v.HasFlag("atomic") || v.OperandTypes[len(v.Operands)-1] != "ptr" {
		return false
	}
	typ := v.Type
	if v.Op == "store" {
		typ = v.OperandTypes[0]
	}
	return v.Block.Function.Module.SizeOf(typ) <= MaxAccessBytes
}

func callsIntrinsic(v *ir.Value, names []string) bool {
	if !v.IsCall() {
		return false
	}
	called, isIntrinsic := strings.CutPrefix(v.Callee.Symbol(), "llvm.")
	return isIntrinsic && slices.ContainsFunc(names, func(name string) bool { return called == name || strings.HasPrefix(called, name+".") })
}

// isHint recognizes a call that only tells the optimizer something.
func isHint(v *ir.Value) bool { return callsIntrinsic(v, hintIntrinsics) }

// seesErrno reports whether a function can see the one thing that sqrt and its like write.
func seesErrno(f *ir.Function) bool {
	return slices.ContainsFunc(f.Reachable, func(b *ir.Block) bool { return slices.ContainsFunc(b.Instrs, (*ir.Value).FindsErrno) })
}

// Effects gives a test for the instructions of a function that are no plain access, and yet keep their order with every one.
func Effects(f *ir.Function) func(*ir.Value) bool {
	readsErrno := seesErrno(f)
	return func(v *ir.Value) bool {
		kind, _ := kindOf(v, readsErrno)
		return kind == Call && v.Op != "phi" && len(v.Targets) == 0 && !v.IsArithmetic() && !IsPlainAccess(v) && !isHint(v)
	}
}

func kindOf(v *ir.Value, readsErrno bool) (Kind, machine.Class) {
	class, known := machine.ClassOf(v.Op, v.Type)
	switch {
	case slices.Contains(pureOpcodes, v.Op) && known:
		return Pure, class
	case slices.Contains(pureOpcodes, v.Op):
		return Pure, machine.Logical
	case known:
		return Call, class
	case callsIntrinsic(v, pureIntrinsics):
		return Pure, machine.Call
	case v.CallsMath() && !readsErrno:
		return Quiet, machine.Call
	}
	return Call, machine.Call
}

var returnTwice = strings.Fields("setjmp sigsetjmp vfork getcontext savectx llvm.eh.sjlj.setjmp")

// ReturnsTwice recognizes a call of setjmp or its like.
func (f *Form) ReturnsTwice() bool {
	callee, isCall := strings.CutPrefix(f.Name, "call ")
	return isCall && slices.Contains(returnTwice, strings.TrimLeft(callee, "_"))
}
