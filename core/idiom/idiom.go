// Package idiom recognizes, in a function's IR, the patterns that a loop may
// carry and still run in parallel: induction variables and reductions. It also
// says what each variable that a loop assigns in a register needs.
//
// Every rule errs towards no. A pattern that is missed leaves a flow
// dependence in the report; one that is seen wrongly would hide one.
package idiom

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// An Analyzer holds what is known across functions.
type Analyzer struct {
	// definition finds a function's body in any module, and harmless says
	// whether a library function writes nothing.
	definition func(callee *ir.Value) *ir.Function
	harmless   func(call *ir.Value) bool
	// nameOf gives the source's name for the target of a store.
	nameOf func(store *ir.Value) string

	pure      map[*ir.Function]bool
	summaries map[entry]summary
	chains    map[*ir.Function][]*chain
}

// NewAnalyzer takes what the tracer knows about callees and names.
func NewAnalyzer(definition func(*ir.Value) *ir.Function, harmless func(*ir.Value) bool, nameOf func(*ir.Value) string) *Analyzer {
	return &Analyzer{definition, harmless, nameOf, map[*ir.Function]bool{}, map[entry]summary{}, map[*ir.Function][]*chain{}}
}

// An Operand is one instruction's use of one value.
type Operand struct{ User, Value *ir.Value }

// An Update marks an access as part of a reduction.
type Update struct {
	Operator trace.Operator
	// Within is the outermost loop for which that holds. Nil leaves it to the run.
	Within *ir.Loop
	// Keeps names the variables that record where a minimum or maximum lay.
	Keeps string
	// Arithmetic is as in trace.Site.
	Arithmetic string
}

// Idioms are those of one function.
type Idioms struct {
	// Inductions are by header phi.
	Inductions map[*ir.Value]*Induction
	Registers  map[Operand]Update
	// Memory is by load, store or atomic instruction.
	Memory map[*ir.Value]Update
	// Positions holds the stores that record where a minimum or maximum lay.
	Positions map[*ir.Value]bool

	reductions map[*ir.Value]Update // by header phi
}

// Analyze finds a function's idioms.
func (a *Analyzer) Analyze(f *ir.Function) *Idioms {
	found := &Idioms{map[*ir.Value]*Induction{}, map[Operand]Update{}, map[*ir.Value]Update{}, map[*ir.Value]bool{}, map[*ir.Value]Update{}}
	for _, loop := range slices.Backward(f.Loops) { // inner loops first
		for _, phi := range loop.Header.Phis() {
			induction := found.induction(phi)
			if (induction == nil || induction.Provisional) && a.registerReduction(found, phi) {
				continue
			}
			if induction != nil {
				found.Inductions[phi] = induction
			}
		}
	}
	a.memoryReductions(found, f)
	return found
}

// isPure reports whether a call changes nothing that its caller can see.
func (a *Analyzer) isPure(call *ir.Value) bool {
	f := a.definition(call.Callee)
	if f == nil {
		return a.harmless(call)
	}
	if pure, known := a.pure[f]; known {
		return pure
	}
	a.pure[f] = false // for a recursive call
	a.pure[f] = !slices.ContainsFunc(f.Reachable, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Instrs, func(v *ir.Value) bool {
			return a.hasEffect(v) && (v.Op != "store" || v.Operands[1].Object().Op != "alloca")
		})
	})
	return a.pure[f]
}

func (a *Analyzer) hasEffect(v *ir.Value) bool {
	return v.Op == "store" || v.Op == "atomicrmw" || v.Op == "cmpxchg" || v.IsCall() && !a.isPure(v)
}
