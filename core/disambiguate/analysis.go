// Package disambiguate says which loads and stores of a function can touch the
// same memory: by proof, by the user's assertion, and in a traced run.
package disambiguate

import "github.com/headroom/headroom/core/ir"

// An Overlap says whether two accesses touch a byte in common.
type Overlap uint8

// The answers. Always means the same address and size whenever both run.
const (
	Maybe Overlap = iota
	Never
	Always
)

// An Analysis answers questions about one function's loads and stores.
type Analysis struct{ function *ir.Function }

// Analyze prepares the questions. The work is done as they come, and kept.
func Analyze(f *ir.Function) *Analysis { return &Analysis{function: f} }

func pointerOf(access *ir.Value) *ir.Value { return access.Operands[len(access.Operands)-1] }

// Within compares a with a later b in the same iteration of every loop that holds both.
func (an *Analysis) Within(a, b *ir.Value) Overlap { return an.Anywhere(a, b) }

// Across compares a with b, distance iterations later in one invocation of a loop that holds both.
func (an *Analysis) Across(a, b *ir.Value, _ *ir.Loop, _ int) Overlap { return an.Anywhere(a, b) }

// Anywhere compares any two instances in one call of the function.
func (an *Analysis) Anywhere(a, b *ir.Value) Overlap {
	x, y := pointerOf(a).Object(), pointerOf(b).Object()
	if x != y && x.Op == "alloca" && y.Op == "alloca" {
		return Never
	}
	return Maybe
}

// Distances gives the least number of iterations, from 1 up, after which b can meet a.
func (an *Analysis) Distances(a, b *ir.Value, _ *ir.Loop) (least int, o Overlap) {
	return 1, an.Anywhere(a, b)
}

// Stride gives what each iteration adds to the address, if that is a constant.
func (an *Analysis) Stride(_ *ir.Value, _ *ir.Loop) (bytes int64, known bool) { return 0, false }

// Text spells a reference in the source's terms.
func (an *Analysis) Text(a *ir.Value) string { return "*" + pointerOf(a).Name }
