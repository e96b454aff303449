package idiom

// This file says how a loop counts, and what else stands in the loop around
// it: the facts that an interchange needs and that no run can show.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// A Level is a counted loop as one level of a nest. Its counter starts at the
// sum of Slopes times the counters around it, plus a term that varies only in
// VariesIn and the loops around that.
type Level struct {
	// Step is 0 if it is no constant.
	Step     int64
	Slopes   map[*ir.Loop]int64
	VariesIn *ir.Loop
	// Second is another induction variable.
	Second *ir.Value
	// Conditional says that an iteration of the parent can skip the loop.
	Conditional bool
	// Before and After say where the parent has statements besides loop control.
	Before, After bool
	// Shared is a value of those statements that the loop's body uses.
	Shared *ir.Value
}

// Level describes a loop, and gives nil if it has no counter.
func (a *Analyzer) Level(found *Idioms, loop *ir.Loop) *Level {
	counter := found.counter(loop)
	if counter == nil || found.Inductions[counter].Start == nil {
		return nil
	}
	l := &leveller{Level{Step: found.Inductions[counter].constantStep, Slopes: map[*ir.Loop]int64{}}, a, found, loop}
	for _, phi := range loop.Header.Phis() {
		if phi != counter && found.Inductions[phi] != nil && !found.isAccumulator(phi) {
			l.Second = phi
		}
	}
	if loop.Parent != nil {
		l.Conditional = slices.ContainsFunc(loop.Parent.Latches, func(b *ir.Block) bool { return !loop.Header.Dominates(b) })
		l.findStatements()
		l.addTerm(found.Inductions[counter].Start, 1)
		for _, step := range found.Inductions[counter].steps {
			l.addOpaque(step, maxExpressionDepth)
		}
	}
	return &l.Level
}

// Rounded lists the instructions of the reductions whose result depends on their order.
func (found *Idioms) Rounded() (instructions []*ir.Value) {
	rounds := func(update Update) bool {
		return (update.Operator == "+" || update.Operator == "*") && !ir.IsInteger(strings.TrimPrefix(update.Arithmetic, atomic))
	}
	for operand, update := range found.Registers {
		if operand.Value.Op == "phi" && rounds(update) {
			instructions = append(instructions, operand.User)
		}
	}
	for access, update := range found.Memory {
		if rounds(update) {
			instructions = append(instructions, access)
		}
	}
	return instructions
}

func (found *Idioms) isAccumulator(phi *ir.Value) bool {
	return slices.ContainsFunc(phi.Users, func(user *ir.Value) bool { return found.Registers[Operand{user, phi}].Operator != "" })
}

type leveller struct {
	Level
	*Analyzer
	found *Idioms
	loop  *ir.Loop
}

// control finds what the parent, the loop and those inside it compute only to count and to stop.
func (l *leveller) control() map[*ir.Value]bool {
	control := map[*ir.Value]bool{}
	var include func(v *ir.Value)
	include = func(v *ir.Value) {
		if v != nil && !control[v] && l.loop.Parent.Contains(v.Block) && !l.hasEffect(v) {
			control[v] = true
			for _, operand := range v.Operands {
				include(operand)
			}
		}
	}
	for _, b := range l.loop.Parent.Blocks {
		if b.IsHeader() && (b.Loop == l.loop.Parent || l.loop.Contains(b)) {
			if counter := l.found.counter(b.Loop); counter != nil {
				include(b.Loop.Exiting()[0].Terminator())
			}
		}
	}
	return control
}

func (l *leveller) findStatements() {
	control := l.control()
	for _, b := range l.loop.Parent.Blocks {
		if l.loop.Contains(b) {
			continue
		}
		for _, v := range b.Instrs[len(b.Phis()):] {
			if !control[v] && v.Op != "br" {
				l.Before, l.After = l.Before || b.Order < l.loop.Header.Order, l.After || b.Order > l.loop.Header.Order
			}
			if l.Shared == nil && l.reachesBody(v, control, map[*ir.Value]bool{}) {
				l.Shared = v
			}
		}
	}
}

func (l *leveller) reachesBody(v *ir.Value, control, seen map[*ir.Value]bool) bool {
	seen[v] = true
	return slices.ContainsFunc(v.Users, func(user *ir.Value) bool {
		switch {
		case seen[user] || !l.loop.Parent.Contains(user.Block):
			return false
		case user.Op != "phi":
			return l.loop.Contains(user.Block) && (!control[user] || !control[v])
		}
		return user != l.found.counter(user.Block.Loop) && l.reachesBody(user, control, seen)
	})
}

// addTerm adds a multiple of a value to the counter's start.
func (l *leveller) addTerm(v *ir.Value, factor int64) {
	v = v.Original()
	if v.Block == nil || v.Block.Loop == nil {
		return
	}
	switch around := v.Block.Loop; {
	case l.Step == 0:
		l.addOpaque(v, maxExpressionDepth)
	case v == l.found.counter(around) && around.Contains(l.loop.Header) && l.found.Inductions[v].constantStep != 0:
		l.Slopes[around] += factor
	case v.Op == "sext" || v.Op == "zext" || v.Op == "trunc":
		l.addTerm(v.Operands[0], factor)
	case v.Op == "add":
		l.addTerm(v.Operands[0], factor)
		l.addTerm(v.Operands[1], factor)
	case v.Op == "sub":
		l.addTerm(v.Operands[0], factor)
		l.addTerm(v.Operands[1], -factor)
	case v.Op == "mul":
		for i, operand := range v.Operands {
			if n, constant := operand.Original().Int(); constant {
				l.addTerm(v.Operands[1-i], factor*n)
				return
			}
		}
		fallthrough
	default:
		l.addOpaque(v, maxExpressionDepth)
	}
}

// addOpaque notes the loops in which a term varies. Where the parent has no
// statements, the run confirms that what the term reads does not change.
func (l *leveller) addOpaque(v *ir.Value, depth int) {
	if v = v.Original(); v.Block == nil {
		return
	}
	if depth > 0 && (v.IsArithmetic() || v.Op == "load" && !l.Before) {
		for _, operand := range v.Operands {
			l.addOpaque(operand, depth-1)
		}
		return
	}
	around := l.loop.Parent
	for around != nil && !around.Contains(v.Block) {
		around = around.Parent
	}
	if around != nil && (l.VariesIn == nil || around.Depth > l.VariesIn.Depth) {
		l.VariesIn = around
	}
}
