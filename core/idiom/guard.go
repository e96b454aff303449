package idiom

// This file covers the reductions that branch on their accumulator: a minimum
// or maximum, and && or ||. The branch's outcome depends on the order of the
// iterations, so it may decide nothing but the accumulator and its position.

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// A guard is a branch or select that depends on the accumulator.
type guard struct {
	choice *ir.Value
	// region holds the blocks that run or not as the branch goes, and join is where both ways meet.
	region []*ir.Block
	join   *ir.Block

	// candidate is what a minimum or maximum is compared with. If that is taken
	// when the comparison holds, the reduction is whenTrue.
	candidate *ir.Value
	whenTrue  trace.Operator
	unsigned  bool
	// taken says that the candidate is indeed taken on one arm: 0 if the comparison holds, else 1.
	taken bool
	arm   int
}

const maxRegionBlocks = 32

var opposite = map[trace.Operator]trace.Operator{"min": "max", "max": "min"}

// compare takes a comparison of the accumulator.
func (c *chain) compare(comparison, member *ir.Value) {
	candidate, whenTrue := comparison.Operands[1], trace.Operator("")
	switch relation := comparison.Detail[min(1, len(comparison.Detail)):]; relation {
	case "lt", "le":
		whenTrue = "max"
	case "gt", "ge":
		whenTrue = "min"
	}
	if candidate == member {
		candidate, whenTrue = comparison.Operands[0], opposite[whenTrue]
	}
	c.require(whenTrue != "")
	for _, choice := range comparison.Users {
		g := c.addGuard(choice)
		g.candidate, g.whenTrue = candidate, whenTrue
		g.unsigned = comparison.Op == "icmp" && (comparison.Detail[0] == 'u' || isWidenedUnsigned(member))
		c.require(choice.Op == "br" || choice.Op == "select" && choice.Operands[0] == comparison)
		if c.address == nil {
			continue
		}
		for _, b := range g.region {
			for _, v := range b.Instrs {
				if v.Op == "load" && c.same(v, c.seed) {
					c.add(v)
				} else if v.Op == "store" && c.same(v.Operands[1], c.address) && c.takesCandidate(v, v.Operands[0], b) {
					c.ends = append(c.ends, v)
				}
			}
		}
	}
}

// shortCircuit takes the branch of ok = ok && test.
func (c *chain) shortCircuit(branch *ir.Value) {
	g := c.addGuard(branch)
	if c.broken || len(g.join.Phis()) != 1 {
		c.broken = true
		return
	}
	result := g.join.Phis()[0]
	shortcut := result.From(branch.Block)
	if shortcut == nil || (shortcut.Name == "true") != (branch.Targets[0] == g.join) {
		c.broken = true
		return
	}
	c.applyLogical(shortcut)
	c.add(result)
	c.decided[result], g.taken = true, true
}

func (c *chain) addGuard(choice *ir.Value) *guard {
	g := &guard{choice: choice}
	c.guards = append(c.guards, g)
	if choice.Op == "br" {
		g.region, g.join = regionOf(choice.Block)
		c.require(g.join != nil)
	}
	return g
}

// regionOf walks forward from a branch until all ways meet. It gives no join
// if some way first leaves the loop, or enters another.
func regionOf(branch *ir.Block) (region []*ir.Block, join *ir.Block) {
	var frontier []*ir.Block
	order := func(b *ir.Block) int {
		if b.IsHeader() && b.Loop == branch.Loop {
			return len(b.Function.Reachable) // the next iteration comes last
		}
		return b.Order
	}
	for b := branch; len(region) <= maxRegionBlocks && len(b.Succs) > 0; region = append(region, b) {
		for _, succ := range b.Succs {
			if succ.Loop != branch.Loop || order(succ) <= b.Order {
				return nil, nil
			}
			if !slices.Contains(frontier, succ) {
				frontier = append(frontier, succ)
			}
		}
		if len(frontier) == 1 {
			return region, frontier[0]
		}
		slices.SortFunc(frontier, func(a, b *ir.Block) int { return order(a) - order(b) })
		b, frontier = frontier[0], frontier[1:]
	}
	return nil, nil
}

// armOf says on which arm of the guard a value arrives at a phi, a select or a store, or gives -1.
func (g *guard) armOf(user, value *ir.Value, from *ir.Block) int {
	switch {
	case g.choice.Op == "select":
		if user == g.choice {
			return slices.Index(user.Operands[1:], value)
		}
	case from == g.choice.Block && user.Op == "phi":
		return slices.Index(g.choice.Targets, user.Block)
	case slices.Contains(g.region, from):
		return slices.IndexFunc(g.choice.Targets, func(arm *ir.Block) bool { return len(arm.Preds) == 1 && arm.Dominates(from) })
	}
	return -1
}

// takesCandidate checks that a value which replaces the accumulator is one that it was just compared with.
func (c *chain) takesCandidate(user, value *ir.Value, from *ir.Block) bool {
	for _, g := range c.guards {
		arm := g.armOf(user, value, from)
		if arm < 0 || g.candidate == nil || g.taken && g.arm != arm || !c.same(unconverted(value), unconverted(g.candidate)) {
			continue
		}
		g.taken, g.arm, c.rivals = true, arm, append(c.rivals, g.candidate)
		c.apply(fold{[]trace.Operator{g.whenTrue, opposite[g.whenTrue]}[arm], g.unsigned})
		return true
	}
	return false
}

// unconverted looks through the conversions that keep values in order.
func unconverted(v *ir.Value) *ir.Value {
	for v = v.Original(); v.IsCast() && slices.Contains([]string{"sext", "zext", "fpext", "fptrunc", "sitofp", "uitofp"}, v.Op); {
		v = v.Operands[0].Original()
	}
	return v
}

// isHarmless checks that a guard controls no effect but the update, and stores of its position.
func (c *chain) isHarmless(g *guard) bool {
	if !g.taken || c.isMember[g.candidate] {
		return false
	}
	for _, b := range g.region {
		if len(b.Succs) > 1 && len(c.keeps()) > 0 { // a position that is set for only some records depends on their order
			return false
		}
		for _, v := range b.Instrs {
			if c.hasEffect(v) && !slices.Contains(c.ends, v) && !c.storesPosition(g, v) {
				return false
			}
		}
	}
	return true
}

// storesPosition accepts a store, made with the update, to one place for each accumulator.
func (c *chain) storesPosition(g *guard, v *ir.Value) bool {
	if v.Op != "store" || g.candidate == nil || g.armOf(v, nil, v.Block) != g.arm {
		return false
	}
	own := variableIndexes(c.address)
	return !slices.ContainsFunc(variableIndexes(v.Operands[1]), func(index *ir.Value) bool {
		if c.loop != nil {
			return c.loop.Contains(index.Block)
		}
		return !slices.ContainsFunc(own, func(other *ir.Value) bool { return c.same(index, other) })
	})
}

// variableIndexes lists what an address is computed from, apart from fixed objects and constants.
func variableIndexes(address *ir.Value) (indexes []*ir.Value) {
	if address == nil {
		return nil
	}
	switch address = address.Original(); {
	case address.Block == nil || address.Op == "alloca" || address.Block.Loop == nil && address.IsCall():
	case address.Op == "getelementptr" || address.IsCast() || address.Op == "load" && ir.IsPointer(address.Type):
		for _, operand := range address.Operands {
			indexes = append(indexes, variableIndexes(operand)...)
		}
	default:
		indexes = append(indexes, address)
	}
	return indexes
}

// positions lists the registers other than the accumulator whose values a guard decides.
func (c *chain) positions() (decided []*ir.Value) {
	for _, g := range c.guards {
		candidates := []*ir.Value{g.choice}
		if g.join != nil {
			candidates = g.join.Phis()
		}
		for _, v := range candidates {
			if !c.isMember[v] && (v.Op == "select" || g.decides(v)) {
				decided = append(decided, v)
			}
		}
	}
	return decided
}

func (g *guard) decides(phi *ir.Value) bool {
	var values []*ir.Value
	for i, pred := range phi.Targets {
		if pred == g.choice.Block || slices.Contains(g.region, pred) {
			values = append(values, phi.Operands[i])
		}
	}
	return len(slices.Compact(values)) > 1
}

// leaksIn reports whether the loop reads a position, or sets it other than with the update, and so sees how a guard went.
func (c *chain) leaksIn(loop *ir.Loop) bool {
	for _, position := range c.positions() {
		web := throughPhis([]*ir.Value{position}, loop)
		if !slices.ContainsFunc(web, func(v *ir.Value) bool { return v.Block == loop.Header }) || usedBy(web, loop.Contains) ||
			slices.ContainsFunc(web, func(choice *ir.Value) bool { return !c.changesOnlyWithUpdate(choice, web, loop) }) {
			return true
		}
	}
	return false
}

func (c *chain) changesOnlyWithUpdate(choice *ir.Value, web []*ir.Value, loop *ir.Loop) bool {
	for i, value := range choice.Operands {
		var from *ir.Block
		if choice.Op == "phi" {
			from = choice.Targets[i]
		}
		unchanged := slices.Contains(web, value) || from == nil && i == 0 || from != nil && !loop.Contains(from)
		if !unchanged && !slices.ContainsFunc(c.guards, func(g *guard) bool { return g.armOf(choice, value, from) == g.arm }) {
			return false
		}
	}
	return true
}

func (c *chain) positionStores() (stores []*ir.Value) {
	for _, g := range c.guards {
		for _, b := range g.region {
			for _, v := range b.Instrs {
				if v.Op == "store" && !slices.Contains(c.ends, v) {
					stores = append(stores, v)
				}
			}
		}
	}
	return stores
}

// keeps names the variables, in registers or memory, that hold positions.
func (c *chain) keeps() (names []string) {
	for _, position := range c.positions() {
		names = append(names, cmp.Or(RegisterName(position), "?"))
	}
	for _, store := range c.positionStores() {
		names = append(names, cmp.Or(c.nameOf(store), "?"))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
