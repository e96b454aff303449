package idiom

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// This file finds the reductions whose accumulator lies in memory.

// atomic begins the Arithmetic of an update that the source makes indivisible.
const atomic = "atomic "

// IsAtomic holds for an update that threads can make as it is.
func IsAtomic(site *trace.Site) bool {
	return site.Update != "" && strings.HasPrefix(site.Arithmetic, atomic)
}

// memoryChains lists the chains that lead from a load to one store, in the function's order.
func (a *Analyzer) memoryChains(f *ir.Function) []*chain {
	chains, known := a.chains[f]
	if known {
		return chains
	}
	for _, b := range f.Reachable {
		for _, v := range b.Instrs {
			if v.Op != "load" || ir.IsPointer(v.Type) {
				continue
			}
			if c := a.followAll(v, nil, v.Operands[0]); c != nil && len(c.ends) == 1 {
				chains = append(chains, c)
			}
		}
	}
	a.chains[f] = chains
	return chains
}

func (a *Analyzer) memoryReductions(found *Idioms, f *ir.Function) {
	claims := map[*ir.Value][]*chain{} // by store
	var stores []*ir.Value
	for _, b := range f.Reachable {
		for _, v := range b.Instrs {
			if v.Op == "atomicrmw" && isUnused(v) {
				named := foldNamed(v.Detail)
				found.Memory[v] = Update{Operator: named.operator, Arithmetic: atomic + named.arithmetic(v.OperandTypes[1])}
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

func isUnused(v *ir.Value) bool {
	return !slices.ContainsFunc(v.Users, func(user *ir.Value) bool { return !user.IsCopy() && !user.IsArithmetic() || !isUnused(user) })
}

func (c *chain) memoryUpdate(store *ir.Value) (Update, bool) {
	update := Update{Operator: c.operator, Keeps: strings.Join(c.keeps(), ", "), Arithmetic: c.arithmetic(c.typ)}
	if strings.HasPrefix(store.Block.Name, "%atomic_op") { // where clang retries a compare-and-swap
		update.Arithmetic = atomic + update.Arithmetic
	}
	// Each load must feed one store: t = x outside a loop, and x = t + a[i] inside, is no sum.
	if store.Block.Loop != c.seed.Block.Loop || store.Op == "store" && store.OperandTypes[0] != c.seed.Type || c.isInterleaved() {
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

// compareAndSwap takes the end of an atomic update that has no instruction of its own, such as += on an _Atomic double.
// With one thread it is a store, since it expects the very value that was read. It also gives that value again.
func (c *chain) compareAndSwap(swap *ir.Value) {
	c.require(c.address != nil && c.same(swap.Operands[0], c.address))
	if !c.isMember[swap] {
		c.ends = append(c.ends, swap)
	}
	c.addIn(swap, 0)
}

// isAsRead holds for a member into which nothing has been folded.
func (c *chain) isAsRead(v *ir.Value, seen map[*ir.Value]bool) bool {
	if seen[v] || v == c.seed || v.Op == "cmpxchg" {
		return c.isMember[v]
	}
	seen[v] = true
	return c.isMember[v] && (v.Op == "bitcast" || v.Op == "phi" || v.Op == "extractvalue") &&
		!slices.ContainsFunc(v.Operands, func(operand *ir.Value) bool { return !c.isAsRead(operand, seen) })
}

// passesAsInteger holds for the casts that let compare-and-swap work on a floating-point number.
func (c *chain) passesAsInteger(cast *ir.Value) bool {
	return c.address != nil && (c.isAsRead(cast.Operands[0], map[*ir.Value]bool{}) || feedsOnlySwaps(cast))
}

func feedsOnlySwaps(v *ir.Value) bool {
	return !slices.ContainsFunc(v.Users, func(user *ir.Value) bool { return user.Op != "cmpxchg" && (!user.IsCopy() || !feedsOnlySwaps(user)) })
}
