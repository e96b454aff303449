package idiom

// This file finds updates of memory that are not atomic in the source. In
// t = a[k]; a[j] += 2; a[k] = t + 1 each is a sum by itself, but where j is k one is lost.

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
)

// isInterleaved reports whether another update may hit the location between the chain's load and its store.
// Any other access that does is left to the run, which sees that it is no update.
func (c *chain) isInterleaved() bool {
	called := map[*ir.Function]bool{}
	var intrudes func(v *ir.Value) bool
	intrudes = func(v *ir.Value) bool {
		switch {
		case v.Op == "atomicrmw" || v.Op == "cmpxchg":
			return v != c.ends[0] && !c.isApart(v.Operands[0])
		case v.Op == "store":
			return !c.isApart(v.Operands[1]) && slices.ContainsFunc(c.memoryChains(v.Block.Function), func(other *chain) bool {
				return other.ends[0] == v && other.operator == c.operator && other.typ == c.typ
			})
		case !v.IsCall():
			return false
		}
		f := c.definition(v.Callee)
		if f == nil || called[f] {
			return v.Callee.Symbol() == ""
		}
		called[f] = true
		return slices.ContainsFunc(f.Reachable, func(b *ir.Block) bool { return slices.ContainsFunc(b.Instrs, intrudes) })
	}
	return slices.ContainsFunc(between(c.seed, c.ends[0]), intrudes)
}

// between lists what can run after one instruction and before another.
func between(first, last *ir.Value) []*ir.Value {
	if first.Block == last.Block && first.Index < last.Index {
		return first.Block.Instrs[first.Index+1 : last.Index]
	}
	all, seen := slices.Concat(first.Block.Instrs[first.Index+1:], last.Block.Instrs[:last.Index]), map[*ir.Block]bool{first.Block: true}
	for blocks := slices.Clone(last.Block.Preds); len(blocks) > 0; blocks = blocks[1:] {
		if b := blocks[0]; !seen[b] {
			seen[b], all, blocks = true, append(all, b.Instrs...), append(blocks, b.Preds...)
		}
	}
	return all
}

// isApart holds for an address that cannot be the chain's.
func (c *chain) isApart(address *ir.Value) bool {
	own, other := c.address.Object(), address.Object()
	isNamed := func(v *ir.Value) bool { return v.Op == ir.OpGlobal || v.Op == "alloca" }
	if isNamed(own) && isNamed(other) && own != other && (own.Op != other.Op || own.Op == "alloca" || own.Name != other.Name) {
		return true
	}
	if other.Op == "alloca" && other.Block.Function != c.seed.Block.Function {
		return true // a callee's own
	}
	m := c.seed.Block.Function.Module
	base, offset := withoutConstantOffset(c.address, m)
	otherBase, otherOffset := withoutConstantOffset(address, m)
	return offset != otherOffset && c.same(base, otherBase)
}

func withoutConstantOffset(address *ir.Value, m *ir.Module) (base *ir.Value, offset int64) {
	isVariable := func(index *ir.Value) bool { _, constant := index.Int(); return !constant }
	for base = address.Original(); base.Op == "getelementptr" && !slices.ContainsFunc(base.Operands[1:], isVariable); base = base.Operands[0].Original() {
		if base.Block != nil && base.Block.Function.Module != m {
			break
		}
		offset += m.ConstantOffset(base)
	}
	return base, offset
}
