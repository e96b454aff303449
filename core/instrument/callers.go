package instrument

// This file ties the standard library's larger functions, which are not
// inlined, to the user's lines that lead to them.

import (
	"iter"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// maxCallers bounds the lines that are remembered for one function. Beyond it, none is.
const maxCallers = 256

// findCallers fills Program.Callers, and in.callersOf with 1 + each library function's index there.
func (in *Instrumenter) findCallers() {
	reached := map[string][]trace.Site{}
	var order []string
	for _, m := range in.modules {
		for _, f := range m.Functions {
			if f.Subprogram.InLibrary() {
				continue
			}
			for call, callee := range libraryCalls(f) {
				caller := in.callerSite(call)
				for queue := []*ir.Function{callee}; len(queue) > 0; queue = queue[1:] {
					symbol := queue[0].Symbol
					if len(reached[symbol]) > maxCallers || slices.Contains(reached[symbol], caller) {
						continue
					}
					if reached[symbol] = append(reached[symbol], caller); len(reached[symbol]) == 1 {
						order = append(order, symbol)
					}
					for _, next := range libraryCalls(queue[0]) {
						queue = append(queue, next)
					}
				}
			}
		}
	}
	for _, symbol := range order {
		if len(reached[symbol]) <= maxCallers {
			in.program.Callers = append(in.program.Callers, reached[symbol])
			in.callersOf[symbol] = uint32(len(in.program.Callers))
		}
	}
}

func libraryCalls(f *ir.Function) iter.Seq2[*ir.Value, *ir.Function] {
	return func(yield func(*ir.Value, *ir.Function) bool) {
		for _, b := range f.Reachable {
			for _, v := range b.Instrs {
				if v.IsCall() && v.Callee.Definition != nil && v.Callee.Definition.Subprogram.InLibrary() && !yield(v, v.Callee.Definition) {
					return
				}
			}
		}
	}
}

// callerSite names a call by its line and by the object that it is about.
func (in *Instrumenter) callerSite(call *ir.Value) trace.Site {
	at := call.Location()
	site := trace.Site{Position: positionOf(at)}
	for i, operand := range call.Operands {
		if site.Variable == "" && ir.IsPointer(call.OperandTypes[i]) && !strings.Contains(call.Arguments[i], "sret(") {
			site.Variable = in.place(operand, call.Block.Function.Module, 0, false).Variable
		}
	}
	return site
}
