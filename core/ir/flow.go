package ir

// This file finds a function's order of blocks, its dominators and its loops.

import (
	"slices"
	"strings"
)

// A Loop is a natural loop. A cycle that can be entered in the middle is not one, nor is a loop of the standard library.
type Loop struct {
	Header *Block
	Parent *Loop
	// Blocks includes those of inner loops, in reverse postorder.
	Blocks  []*Block
	Latches []*Block
	// Index is the place in Function.Loops, and Depth is 1 for an outermost loop.
	Index, Depth int
}

// Contains reports whether the block lies in the loop or in one inside it.
func (l *Loop) Contains(b *Block) bool {
	if b == nil {
		return false
	}
	around := b.Loop
	for around != nil && around.Depth > l.Depth {
		around = around.Parent
	}
	return around == l
}

// Exiting lists the blocks from which control can leave the loop.
func (l *Loop) Exiting() []*Block {
	return slices.DeleteFunc(slices.Clone(l.Blocks), func(b *Block) bool {
		return !slices.ContainsFunc(b.Succs, func(s *Block) bool { return !l.Contains(s) })
	})
}

// IsHeader reports whether the block starts each iteration of its loop.
func (b *Block) IsHeader() bool { return b.Loop != nil && b.Loop.Header == b }

// IsFatal reports whether the block leads straight to an exit, a crash or an exception.
func (b *Block) IsFatal() bool {
	const lookAhead = 6
	for range lookAhead {
		t := b.Terminator()
		if t.Op == "unreachable" || b.Instrs[len(b.Phis())].Op == "landingpad" || strings.HasPrefix(b.Name, "%eh") {
			return true
		}
		// A block that others reach too may be the loop's ordinary way out, which a later exit does not make fatal.
		if t.Op != "invoke" && len(t.Targets) != 1 || len(t.Targets[0].Preds) > 1 && len(t.Targets[0].Instrs) > 1 {
			break
		}
		b = t.Targets[0]
	}
	return false
}

// Dominates reports whether every path to the other block passes this one.
func (b *Block) Dominates(other *Block) bool { return b.enter <= other.enter && other.exit <= b.exit }

// Dominator gives the nearest other block that dominates this one. The entry has itself.
func (b *Block) Dominator() *Block { return b.dominator }

func (f *Function) analyze() {
	for _, b := range f.Blocks {
		for _, target := range b.Terminator().Targets {
			target.Edges = append(target.Edges, b)
		}
	}
	seen := map[*Block]bool{}
	var visit func(b *Block)
	visit = func(b *Block) {
		seen[b] = true
		for _, target := range b.Terminator().Targets {
			if n := len(target.Preds); n == 0 || target.Preds[n-1] != b {
				b.Succs, target.Preds = append(b.Succs, target), append(target.Preds, b)
			}
		}
		for _, succ := range slices.Backward(b.Succs) {
			if !seen[succ] {
				visit(succ)
			}
		}
		f.Reachable = append(f.Reachable, b)
	}
	visit(f.Blocks[0])
	slices.Reverse(f.Reachable)
	for i, b := range f.Reachable {
		b.Order = i
	}
	f.findDominators()
	f.findLoops()
}

// findDominators iterates to a fixed point, which reverse postorder reaches in a pass or two.
func (f *Function) findDominators() {
	entry := f.Reachable[0]
	entry.dominator = entry
	for changed := true; changed; {
		changed = false
		for _, b := range f.Reachable[1:] {
			var common *Block
			for _, pred := range b.Preds {
				if pred.dominator != nil {
					common = commonDominator(common, pred)
				}
			}
			changed, b.dominator = changed || common != b.dominator, common
		}
	}
	below := make([]int, len(f.Reachable)) // the size of each block's subtree
	for _, b := range slices.Backward(f.Reachable[1:]) {
		below[b.dominator.Order] += below[b.Order] + 1
	}
	next := make([]int, len(f.Reachable))
	entry.exit, next[0] = below[0], 1
	for _, b := range f.Reachable[1:] {
		b.enter = next[b.dominator.Order]
		b.exit, next[b.Order] = b.enter+below[b.Order], b.enter+1
		next[b.dominator.Order] = b.exit + 1
	}
}

func commonDominator(a, b *Block) *Block {
	for a != nil && a != b {
		if a.Order > b.Order {
			a = a.dominator
		} else {
			b = b.dominator
		}
	}
	return b
}

// findLoops meets outer headers first, so an inner loop takes its blocks over from the loop around it.
func (f *Function) findLoops() {
	for _, header := range f.Reachable {
		l := &Loop{Header: header, Parent: header.Loop, Index: len(f.Loops), Depth: 1}
		for _, pred := range header.Preds {
			if header.Dominates(pred) {
				l.Latches = append(l.Latches, pred)
			}
		}
		if len(l.Latches) == 0 || l.isHidden() {
			continue
		}
		if l.Parent != nil {
			l.Depth += l.Parent.Depth
		}
		header.Loop, l.Blocks = l, []*Block{header}
		for queue := slices.Clone(l.Latches); len(queue) > 0; queue = queue[1:] {
			if b := queue[0]; b.Loop != l {
				b.Loop, l.Blocks, queue = l, append(l.Blocks, b), append(queue, b.Preds...)
			}
		}
		slices.SortFunc(l.Blocks, func(a, b *Block) int { return a.Order - b.Order })
		f.Loops = append(f.Loops, l)
	}
}
