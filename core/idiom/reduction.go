package idiom

// This file recognizes reductions. It follows an accumulator's old value
// forward through everything that uses it. If each use only folds something
// into it, always with one associative operator, and the result goes nowhere
// but back to the accumulator, the order of the updates does not matter.
//
// The accumulator is a register that a loop carries, a location in memory, or
// the parameter of a function such as max(a, b).

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

var operators = map[string]trace.Operator{
	"add": "+", "fadd": "+", "sub": "+", "fsub": "+", "mul": "*", "fmul": "*", "and": "&", "or": "|", "xor": "^",
	"max": "max", "umax": "max", "smax": "max", "fmax": "max", "fmaxf": "max", "fmaxl": "max", "maxnum": "max", "maximum": "max",
	"min": "min", "umin": "min", "smin": "min", "fmin": "min", "fminf": "min", "fminl": "min", "minnum": "min", "minimum": "min",
}

// A fold is how values are joined to an accumulator. Unsigned is the order of a minimum or maximum.
type fold struct {
	operator trace.Operator
	unsigned bool
}

// A chain is the set of values that stand for one accumulator.
type chain struct {
	*Analyzer
	seed *ir.Value
	// loop bounds the chain of a register, and address is that of a location.
	loop    *ir.Loop
	address *ir.Value

	members  []*ir.Value
	isMember map[*ir.Value]bool
	fold
	broken bool
	// truth says that the accumulator is reduced to 0 or 1 on the way.
	truth  bool
	guards []*guard
	// decided holds the phis whose operands a guard has accounted for.
	decided map[*ir.Value]bool
	// ends are the stores and returns that the chain arrives at.
	ends []*ir.Value
}

func (a *Analyzer) follow(seed *ir.Value, loop *ir.Loop, address *ir.Value) *chain {
	c := &chain{Analyzer: a, seed: seed, loop: loop, address: address, isMember: map[*ir.Value]bool{}, decided: map[*ir.Value]bool{}}
	c.add(seed)
	for i := 0; i < len(c.members) && !c.broken; i++ {
		for _, user := range c.members[i].Users {
			if user.Block.Order >= 0 && (loop == nil || loop.Contains(user.Block)) {
				c.through(user, c.members[i])
			}
		}
	}
	for _, member := range c.members {
		c.require(c.broken || c.takesOneShare(member))
	}
	for _, g := range c.guards {
		c.require(c.broken || c.isHarmless(g))
	}
	if c.broken || c.operator == "" || c.truth && !strings.ContainsAny(string(c.operator), "&|") && (c.operator != "^" || !c.isBool()) {
		return nil
	}
	return c
}

// isBool holds for an accumulator that is 0 or 1 from the start.
func (c *chain) isBool() bool {
	return slices.ContainsFunc(c.members, func(v *ir.Value) bool {
		return v.Op == "trunc" && v.Type == "i1" && v.Operands[0].Original() == c.seed
	})
}

func (c *chain) add(v *ir.Value) {
	if !c.isMember[v] {
		c.members, c.isMember[v] = append(c.members, v), true
	}
}

func (c *chain) require(condition bool) { c.broken = c.broken || !condition }

func (c *chain) apply(f fold) {
	c.require(f.operator != "" && (c.operator == "" || c.fold == f))
	c.fold = f
}

// isWidenedUnsigned holds for a value that even a signed comparison orders as an unsigned one.
func isWidenedUnsigned(v *ir.Value) bool {
	v = v.Original()
	return v.Op == "zext" || v.Op == "sext" && isWidenedUnsigned(v.Operands[0])
}

func (f fold) isExtremum() bool { return f.operator == "min" || f.operator == "max" }

// arithmetic is empty for the operators that work bit by bit, since those agree at any width.
func (f fold) arithmetic(typ string) string {
	switch {
	case f.unsigned:
		return trace.Unsigned + typ
	case strings.ContainsAny(string(f.operator), "&|^"):
		return ""
	}
	return typ
}

// through takes one use of a member.
func (c *chain) through(user, member *ir.Value) {
	switch user.Op {
	case "phi", "select", "sext", "zext", "trunc", "fpext", "fptrunc":
		c.require(user.Op != "select" || user.Operands[0] != member)
		c.require(!strings.HasSuffix(user.Op, "trunc") || user.Type == c.seed.Type || user.Type == "i1")
		c.add(user)
	case "bitcast":
		c.require(user.IsCopy())
		c.add(user)
	case "icmp", "fcmp":
		if user.Detail == "ne" && user.Operands[1].Name == "0" {
			c.truth = true
			c.add(user)
		} else {
			c.compare(user, member)
		}
	case "br":
		c.shortCircuit(user)
	case "store":
		c.require(c.address != nil && user.Operands[1] != member && c.same(user.Operands[1], c.address))
		c.ends = append(c.ends, user)
	case "ret":
		c.require(c.seed.Op == ir.OpParam)
		c.ends = append(c.ends, user)
	case "call":
		f := c.foldOf(user, slices.Index(user.Operands, member))
		f.unsigned = f.unsigned || f.isExtremum() && isWidenedUnsigned(member)
		c.apply(f)
		c.add(user)
	default:
		c.require(!strings.HasSuffix(user.Op, "sub") || user.Operands[0] == member)
		c.apply(fold{operator: operators[user.Op]})
		c.add(user)
	}
}

// takesOneShare checks that a member holds the accumulator exactly once, on every path.
func (c *chain) takesOneShare(v *ir.Value) bool {
	switch {
	case v.Op == "load" || v.Op == ir.OpParam || c.decided[v]:
		return true
	case v.Op == "select":
		return c.accepts(v, v.Operands[1], nil) && c.accepts(v, v.Operands[2], nil)
	case v.Op != "phi":
		shares := 0
		for _, operand := range v.Operands {
			if c.isMember[operand] {
				shares++
			} else if c.truth && v.Op != "icmp" && !isTruth(operand) {
				return false
			}
		}
		return shares == 1
	}
	return !slices.ContainsFunc(v.Block.Preds, func(pred *ir.Block) bool {
		entersLoop := v == c.seed && !c.loop.Contains(pred)
		return !entersLoop && !c.accepts(v, v.From(pred), pred)
	})
}

// accepts checks one of the values that a phi or select chooses from.
func (c *chain) accepts(choice, value *ir.Value, from *ir.Block) bool {
	switch {
	case c.isMember[value]:
		return true
	case value.Name == "true" || value.Name == "false": // ok = test && ok
		c.applyLogical(value)
		return true
	}
	return c.takesCandidate(choice, value, from)
}

func (c *chain) applyLogical(shortcut *ir.Value) {
	c.apply(fold{operator: map[string]trace.Operator{"true": "||", "false": "&&"}[shortcut.Name]})
}

// foldOf says how a call folds its other arguments into one, if it does.
func (a *Analyzer) foldOf(call *ir.Value, argument int) fold {
	f := a.definition(call.Callee)
	if argument < 0 {
		return fold{}
	}
	if f == nil {
		name, _, _ := strings.Cut(strings.TrimPrefix(call.Callee.Symbol(), "llvm."), ".")
		if (name == "fmuladd" || name == "fma") && argument == 2 {
			return fold{operator: "+"}
		}
		if named := foldNamed(name); named.isExtremum() && a.harmless(call) {
			return named
		}
		return fold{}
	}
	if argument >= len(f.Params) || !a.isPure(call) {
		return fold{}
	}
	param := f.Params[argument]
	if _, known := a.summaries[param]; !known {
		a.summaries[param] = fold{}
		returns := slices.DeleteFunc(slices.Clone(f.Reachable), func(b *ir.Block) bool { return b.Terminator().Op != "ret" })
		if c := a.follow(param, nil, nil); c != nil && len(c.ends) == len(returns) && len(c.keeps()) == 0 {
			a.summaries[param] = c.fold
		}
	}
	return a.summaries[param]
}

func foldNamed(name string) fold { return fold{operators[name], strings.HasPrefix(name, "um")} }

func (a *Analyzer) registerReduction(found *Idioms, phi *ir.Value) bool {
	loop := phi.Block.Loop
	c := a.follow(phi, loop, nil)
	if c == nil || c.leaksIn(loop) {
		return false
	}
	update := Update{c.operator, loop, strings.Join(c.keeps(), ", "), c.arithmetic(phi.Type)}
	found.reductions[phi] = update
	found.markPositions(c)
	for _, member := range c.members {
		for _, user := range member.Users {
			if loop.Contains(user.Block) {
				found.Registers[Operand{user, member}] = update
			}
		}
	}
	return true
}

func (a *Analyzer) memoryReductions(found *Idioms, f *ir.Function) {
	claims := map[*ir.Value][]*chain{} // by store
	var stores []*ir.Value
	for _, b := range f.Reachable {
		for _, v := range b.Instrs {
			if v.Op == "atomicrmw" && isUnused(v) {
				named := foldNamed(v.Detail)
				found.Memory[v] = Update{Operator: named.operator, Arithmetic: named.arithmetic(v.Type)}
			}
		}
	}
	for _, c := range a.memoryChains(f) {
		stores, claims[c.ends[0]] = append(stores, c.ends[0]), append(claims[c.ends[0]], c)
	}
	for _, store := range stores {
		c := claims[store][0]
		// In x = x + x, each load by itself looks like the accumulator.
		if slices.ContainsFunc(claims[store], func(other *chain) bool { return !c.isMember[other.seed] }) {
			continue
		}
		if update, ok := c.memoryUpdate(store); ok {
			found.Memory[store] = update
			found.markPositions(c)
			for _, member := range c.members {
				if member.Op == "load" {
					found.Memory[member] = update
				}
			}
		}
	}
}

func (found *Idioms) markPositions(c *chain) {
	for _, store := range c.positionStores() {
		found.Positions[store] = true
	}
}

// isTruth holds for a value that is 0 or 1.
func isTruth(v *ir.Value) bool {
	return v.Type == "i1" || (v.IsCopy() || v.Op == "zext") && isTruth(v.Operands[0])
}

func isUnused(v *ir.Value) bool {
	return !slices.ContainsFunc(v.Users, func(user *ir.Value) bool { return !user.IsCopy() && !user.IsArithmetic() || !isUnused(user) })
}

func (c *chain) memoryUpdate(store *ir.Value) (Update, bool) {
	update := Update{Operator: c.operator, Keeps: strings.Join(c.keeps(), ", "), Arithmetic: c.arithmetic(c.seed.Type)}
	// Each load must feed one store: t = x outside a loop, and x = t + a[i] inside, is no sum.
	if store.Block.Loop != c.seed.Block.Loop || store.OperandTypes[0] != c.seed.Type || c.isInterleaved() {
		return update, false
	}
	// What a parameter points to is one place only within this call.
	viaParameter := slices.ContainsFunc(c.positionStores(), func(position *ir.Value) bool {
		object := position.Operands[1].Object()
		return object != c.address.Object() && object.Op != ir.OpGlobal && object.Op != "alloca"
	})
	if len(c.positions()) == 0 && !viaParameter {
		return update, true
	}
	for loop := store.Block.Loop; loop != nil && !c.leaksIn(loop); loop = loop.Parent {
		update.Within = loop
	}
	return update, update.Within != nil
}
