package disambiguate

// This file finds what is known in a block: the conditions of the branches that every path to it takes.

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
)

// A guard is what one branch established, on top of the guards before it.
type guard struct {
	facts  []fact
	before *guard
	// isLoopTest marks the guard that a loop's header puts on its body.
	isLoopTest bool
}

// The nearest guards count, and loops' tests from farther off.
const nearGuards, farGuards = 24, 500

func (g *guard) known() (facts []fact) {
	for passed := 0; g != nil && passed < farGuards; g, passed = g.before, passed+1 {
		if passed < nearGuards || g.isLoopTest {
			facts = append(facts, g.facts...)
		}
	}
	return facts
}

func (an *Analysis) guardOf(b *ir.Block) *guard {
	if b == nil || b.Order <= 0 {
		return nil
	}
	if g, found := an.guards[b]; found {
		return g
	}
	before := an.guardOf(b.Dominator())
	if g, found := an.guards[b]; found { // a condition above needed it
		return g
	}
	if an.guards[b] = before; len(b.Preds) != 1 || !isConditional(b.Preds[0].Terminator()) {
		return before
	}
	g := &guard{before: before, isLoopTest: b.Preds[0].IsHeader() && b.Preds[0].Loop.Contains(b)}
	an.guards[b] = g
	g.facts = stated(an.onEdge(b.Preds[0], b)...)
	return g
}

func isConditional(branch *ir.Value) bool {
	return branch.Op == "br" && len(branch.Targets) == 2 && branch.Targets[0] != branch.Targets[1]
}

func (an *Analysis) onEdge(from, to *ir.Block) []fact {
	branch := from.Terminator()
	if !isConditional(branch) {
		return nil
	}
	const depth = 6
	return an.implied(branch.Operands[0], branch.Targets[0] == to, depth)
}

func truthOf(v *ir.Value) (truth, known bool) {
	name := v.Original().Name
	return name == "true", name == "true" || name == "false"
}

// implied gives what follows from a condition's being true or false.
func (an *Analysis) implied(condition *ir.Value, truth bool, depth int) []fact {
	v := condition.Original()
	if depth == 0 || v.Block == nil {
		return nil
	}
	switch {
	case v.Op == "icmp":
		return an.compared(v, truth)
	case v.Op == "xor" && v.Operands[1].Name == "true":
		return an.implied(v.Operands[0], !truth, depth-1)
	case v.Op == "and" && truth, v.Op == "or" && !truth:
		return slices.Concat(an.implied(v.Operands[0], truth, depth-1), an.implied(v.Operands[1], truth, depth-1))
	case v.Op != "phi":
		return nil
	}
	// Clang ends && and || with a phi, and only one of its edges can have brought this value.
	var from *ir.Block
	for _, pred := range v.Block.Preds {
		if value, known := truthOf(v.From(pred)); known && value != truth {
			continue
		} else if from != nil || pred.Order >= v.Block.Order {
			return nil
		}
		from = pred
	}
	if from == nil {
		return nil
	}
	return slices.Concat(an.implied(v.From(from), truth, depth-1), an.between(from, v.Block))
}

// between gives what is known on a forward edge, beyond what is at its end.
func (an *Analysis) between(from, to *ir.Block) []fact {
	facts := an.onEdge(from, to)
	for g, common, taken := an.guardOf(from), an.guardOf(to.Dominator()), 0; g != nil && g != common && taken < nearGuards; g, taken = g.before, taken+1 {
		facts = append(facts, g.facts...)
	}
	return facts
}

// orderOf gives what holds of a comparison's operands if it has this result.
func orderOf(comparison *ir.Value, truth bool) ir.Relation {
	order := ir.RelationOf(comparison.Detail)
	if !truth {
		return order.Negated()
	}
	return order
}

func (an *Analysis) compared(comparison *ir.Value, truth bool) []fact {
	typ, left, right := comparison.OperandTypes[0], comparison.Operands[0], comparison.Operands[1]
	x, y := an.number(left, typ), an.number(right, typ)
	var difference form
	switch as := signed; {
	case ir.IsPointer(typ) && x.exact&y.exact != 0 && comparison.Detail[0] != 's':
		difference = x.minus(y.form)
	case ir.Bits(typ) == 0 || ir.IsPointer(typ):
		return nil
	default:
		if comparison.Detail[0] == 'u' || comparison.Detail[0] != 's' && x.exact&y.exact == unsigned {
			as = unsigned
		}
		difference = an.read(left, typ, as, comparison.Block).minus(an.read(right, typ, as, comparison.Block))
	}
	switch orderOf(comparison, truth) {
	case "eq":
		return []fact{{form: difference}}
	case "ne":
		return []fact{atMost(difference, -1).orAtLeast(difference, 1)}
	case "lt":
		return []fact{atMost(difference, -1)}
	case "le":
		return []fact{atMost(difference, 0)}
	case "gt":
		return []fact{atLeast(difference, 1)}
	}
	return []fact{atLeast(difference, 0)}
}
