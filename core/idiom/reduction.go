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
	// typ is the accumulator's.
	typ string
	// loop bounds the chain of a register, and address is that of a location.
	loop    *ir.Loop
	address *ir.Value

	members  []*ir.Value
	isMember map[*ir.Value]bool
	// lanes is for the members that hold other values too.
	lanes map[*ir.Value]int
	fold
	// rivals are the values that may replace a minimum or maximum.
	rivals []*ir.Value
	broken bool
	// truth says that the accumulator is reduced to 0 or 1 on the way.
	truth  bool
	guards []*guard
	// decided holds the phis whose operands a guard has accounted for.
	decided map[*ir.Value]bool
	// ends are the stores and returns that the chain arrives at.
	ends []*ir.Value
}

// follow gives nil if the accumulator is used for anything else. A chain that only passes it on has no operator.
func (a *Analyzer) follow(seed *ir.Value, lane int, loop *ir.Loop, address *ir.Value) *chain {
	c := &chain{
		Analyzer: a, seed: seed, typ: seed.Type, loop: loop, address: address,
		isMember: map[*ir.Value]bool{}, lanes: map[*ir.Value]int{}, decided: map[*ir.Value]bool{},
	}
	c.addIn(seed, lane)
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
	c.require(!c.truth || strings.ContainsAny(string(c.operator), "&|") || c.operator == "^" && c.isBool())
	c.require(!c.isExtremum() || !slices.ContainsFunc(c.rivals, c.mayNotFit))
	if c.broken {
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

func (c *chain) add(v *ir.Value) { c.addIn(v, whole) }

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
	switch lane := c.laneOf(member); {
	case user.Op == "phi" || user.Op == "select" || user.IsCopy():
		c.require(user.Op != "select" || user.Operands[0] != member)
		c.addIn(user, lane)
	case strings.HasPrefix(user.Op, "insert") || strings.HasPrefix(user.Op, "extract"):
		c.repack(user, member)
	case user.Op == "store":
		c.require(c.address != nil && user.Operands[1] != member && c.same(user.Operands[1], c.address) && lane == c.laneOf(c.seed))
		c.ends = append(c.ends, user)
	case user.Op == "ret":
		c.require(c.seed.Op == ir.OpParam)
		c.ends = append(c.ends, user)
	case user.Op == "call":
		c.call(user, member)
	default:
		c.require(lane == whole)
		c.compute(user, member)
	}
}

// compute takes a use that needs the accumulator by itself.
func (c *chain) compute(user, member *ir.Value) {
	switch user.Op {
	case "sext", "zext", "fpext":
		c.add(user)
	case "trunc", "fptrunc":
		c.require(user.Type == c.seed.Type || user.Type == "i1")
		c.add(user)
	case "bitcast":
		if c.require(c.passesAsInteger(user)); !ir.IsInteger(user.Type) {
			c.typ = user.Type
		}
		c.add(user)
	case "cmpxchg":
		c.compareAndSwap(user)
	case "icmp", "fcmp":
		if user.Detail == "ne" && user.Operands[1].Name == "0" {
			c.truth = true
			c.add(user)
		} else {
			c.compare(user, member)
		}
	case "br":
		c.shortCircuit(user)
	default:
		c.require(!strings.HasSuffix(user.Op, "sub") || user.Operands[0] == member)
		c.apply(fold{operator: operators[user.Op]})
		c.add(user)
	}
}

// takesOneShare checks that a member holds the accumulator exactly once, on every path.
func (c *chain) takesOneShare(v *ir.Value) bool {
	switch {
	case v.Op == "load" || v.Op == ir.OpParam || isInsertion(v) || c.decided[v]:
		return true
	case v.Op == "cmpxchg":
		return c.isAsRead(v.Operands[1], map[*ir.Value]bool{}) && c.isMember[v.Operands[2]]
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

func (a *Analyzer) registerReduction(found *Idioms, phi *ir.Value) bool {
	loop := phi.Block.Loop
	c := a.followAll(phi, loop, nil)
	if c == nil || c.leaksIn(loop) {
		return false
	}
	update := Update{c.operator, loop, strings.Join(c.keeps(), ", "), c.arithmetic(c.typ)}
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

func (found *Idioms) markPositions(c *chain) {
	for _, store := range c.positionStores() {
		found.Positions[store] = true
	}
}

// isTruth holds for a value that is 0 or 1.
func isTruth(v *ir.Value) bool {
	return v.Type == "i1" || (v.IsCopy() || v.Op == "zext") && isTruth(v.Operands[0])
}
