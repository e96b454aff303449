package idiom

// This file finds loop counters that live in memory only because they are passed by reference.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// A Counter is a variable in memory that belongs to its loop: one declared in
// a for's own clause and stepped by a constant, or Fortran's DO variable.
type Counter struct {
	Object *ir.Value
	Type   string
	// Step is what the run has to confirm, as a callee may move the counter too. It is 0 where nothing can.
	Step int64
}

// CounterOf finds a loop's counter, if that is in memory.
func CounterOf(loop *ir.Loop) (Counter, bool) {
	if store := doVariableStore(loop); store != nil {
		return Counter{Object: store.Operands[1], Type: store.OperandTypes[0]}, true
	}
	for _, store := range loop.Latches[0].Instrs {
		if store.Op != "store" || len(loop.Latches) > 1 {
			continue
		}
		object, sum := store.Operands[1], store.Operands[0].Original()
		if sum.Op != "add" || object.Variable == nil || !object.Variable.Addressed || !isDeclaredBy(loop, object.Variable) && !followsCountdown(store) {
			continue
		}
		if step, constant := sum.Operands[1].Int(); constant && step != 0 && sum.Operands[0].Op == "load" && sum.Operands[0].Operands[0] == object {
			return Counter{object, sum.Type, step}, true
		}
	}
	return Counter{}, false
}

// followsCountdown holds for the step of a DO with a jump in it. Flang puts that after
// the count of the trips left, and all the user's statements before.
func followsCountdown(step *ir.Value) bool {
	latch := step.Block
	return latch.Function.IsFortran() && slices.ContainsFunc(latch.Loop.Header.Phis(), func(phi *ir.Value) bool {
		left := phi.From(latch)
		return phi.Variable == nil && left != nil && left.Original().Op == "sub" && left.Block == latch && left.Index < step.Index
	})
}

// isDeclaredBy holds for the i of for (int i = 0; ...).
func isDeclaredBy(loop *ir.Loop, variable *ir.Variable) bool {
	start, _ := loop.Extent()
	scope := variable.Node.Node("scope")
	return scope == start.Scope && scope.Kind() == "DILexicalBlock" && scope.Int("line") == start.Line && scope.Int("column") == start.Column &&
		strings.HasPrefix(loop.Header.Name, "%for.")
}

// doVariableStore finds the store of a header phi with which flang begins each iteration of a DO.
func doVariableStore(loop *ir.Loop) *ir.Value {
	if !loop.Header.Function.IsFortran() || len(loop.Blocks) < 2 {
		return nil
	}
	body := loop.Blocks[1].Instrs
	first := body[slices.IndexFunc(body, func(v *ir.Value) bool { return !v.IsCopy() && (!v.IsCall() || plainCallee(v) != "stacksave") })]
	if first.Op != "store" || first.Operands[1].Block != nil && first.Operands[1].Op != "alloca" {
		return nil
	}
	if value := first.Operands[0].Original(); value.Op != "phi" || value.Block != loop.Header || value.Variable != nil {
		return nil
	}
	return first
}
