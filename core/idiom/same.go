package idiom

// This file decides whether two expressions have one value, as the two h[k] of
// h[k] = h[k] + 1 do. No optimizer has merged them, since that would also
// remove accesses that the source makes.

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
)

const (
	maxExpressionDepth = 12
	maxBlocksBetween   = 16
)

func (a *Analyzer) same(x, y *ir.Value) bool { return a.sameWithin(x, y, maxExpressionDepth) }

func (a *Analyzer) sameWithin(x, y *ir.Value, depth int) bool {
	x, y = x.Original(), y.Original()
	switch {
	case x == y || x.Block == nil && y.Block == nil && x.Name == y.Name:
		return true
	case depth == 0 || x.Block == nil || y.Block == nil || x.Op != y.Op || x.Type != y.Type || x.Detail != y.Detail:
		return false
	case x.IsCall() && (x.Callee != y.Callee || !a.isPure(x)):
		return false
	case x.Op == "phi":
		return a.sameChoice(x, y, depth)
	case !x.IsCall() && x.Op != "load" && !x.IsArithmetic():
		return false
	}
	return slices.EqualFunc(x.Operands, y.Operands, func(x, y *ir.Value) bool { return a.sameWithin(x, y, depth-1) }) &&
		(x.IsArithmetic() || a.undisturbed(x, y) || a.undisturbed(y, x))
}

// sameChoice compares two conditional expressions, as a macro such as ABS leaves them.
func (a *Analyzer) sameChoice(x, y *ir.Value, depth int) bool {
	first, second := choiceOf(x), choiceOf(y)
	return first != nil && second != nil &&
		slices.EqualFunc(first, second, func(x, y *ir.Value) bool { return a.sameWithin(x, y, depth-1) })
}

// choiceOf gives the condition and both arms of a phi that closes a plain diamond.
func choiceOf(phi *ir.Value) []*ir.Value {
	arms := phi.Block.Preds
	if len(arms) != 2 || len(arms[0].Preds) != 1 || !slices.Equal(arms[0].Preds, arms[1].Preds) {
		return nil
	}
	branch := arms[0].Preds[0].Terminator()
	if branch.Op != "br" || len(branch.Targets) != 2 || len(branch.Operands) != 1 {
		return nil
	}
	return []*ir.Value{branch.Operands[0], phi.From(branch.Targets[0]), phi.From(branch.Targets[1])}
}

// undisturbed reports whether the second read follows the first closely, with
// nothing between them that writes through the same variable or calls out.
func (a *Analyzer) undisturbed(first, second *ir.Value) bool {
	disturbs := func(v *ir.Value) bool {
		if v.Op != "store" {
			return a.hasEffect(v)
		}
		return slices.ContainsFunc(first.Operands, func(pointer *ir.Value) bool { return mayOverlap(v.Operands[1], pointer) })
	}
	if first.Block == second.Block {
		return first.Index < second.Index && !slices.ContainsFunc(first.Block.Instrs[first.Index:second.Index], disturbs)
	}
	from, rest := first.Block, first.Block.Instrs[first.Index:]
	if !from.Dominates(second.Block) && len(from.Preds) == 1 { // an arm of a conditional expression
		from = from.Preds[0]
	}
	if !from.Dominates(second.Block) || from.Loop != second.Block.Loop ||
		slices.ContainsFunc(rest, disturbs) || slices.ContainsFunc(second.Block.Instrs[:second.Index], disturbs) {
		return false
	}
	between := slices.Clone(second.Block.Preds)
	for i := 0; i < len(between); i++ {
		b := between[i]
		if b == from {
			continue
		}
		if i > maxBlocksBetween || slices.ContainsFunc(b.Instrs, disturbs) {
			return false
		}
		for _, pred := range b.Preds {
			if !slices.Contains(between, pred) {
				between = append(between, pred)
			}
		}
	}
	return true
}

// mayOverlap holds for pointers into one object, unless they name different members of it.
func mayOverlap(x, y *ir.Value) bool {
	x, y = x.Original(), y.Original()
	xo, yo := x.Object(), y.Object()
	if xo != yo && (xo.Op != "load" || yo.Op != "load" || !mayOverlap(xo.Operands[0], yo.Operands[0])) {
		return false
	}
	return !isMember(x) || !isMember(y) || x.Detail != y.Detail || x.Operands[2].Name == y.Operands[2].Name
}

func isMember(v *ir.Value) bool {
	return v.Op == "getelementptr" && len(v.Operands) == 3 && v.Detail[0] == '%'
}
