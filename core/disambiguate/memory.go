package disambiguate

// This file gives loads their forms. A load has the value of the store that it
// must see, or else a symbol that it shares with every load of that address
// since the last thing that may have written there. So a bound or a base in
// memory is the same in every iteration, unless the loop can change it.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/ir"
)

// searchLimit is how many blocks and writes the search for one load's version looks at.
const searchLimit = 1500

// A version of memory begins at a write, or else at the start of a block.
type version struct {
	block *ir.Block
	write *ir.Value
}

// A search goes back from a load.
type search struct {
	*Analysis
	load *reference
	left int
}

type searchKey struct {
	shape        int
	offset, size int64
	block        *ir.Block
}

func isOrdered(access *ir.Value) bool {
	return strings.Contains(access.Text, access.Op+" volatile ") || strings.Contains(access.Text, access.Op+" atomic ")
}

func mayWrite(v *ir.Value) bool {
	return v.Op == "store" || v.IsCall() || v.Op == "atomicrmw" || v.Op == "cmpxchg" || v.Op == "fence" || v.Op == "va_arg" || v.Op == "load" && isOrdered(v)
}

func (an *Analysis) writesOf(b *ir.Block) []*ir.Value {
	if an.writes[b.Order] == nil {
		an.writes[b.Order] = slices.DeleteFunc(slices.Clone(b.Instrs), func(v *ir.Value) bool { return !mayWrite(v) })
	}
	return an.writes[b.Order]
}

func (an *Analysis) loaded(load *ir.Value) number {
	itself := an.unknown(load, load.Type)
	if an.numbers[load] = itself; isOrdered(load) {
		return itself
	}
	if store := an.stored(load); store != nil {
		return an.number(store.Operands[0], load.Type)
	}
	since, index := an.versionOf(load), -1
	if since.write != nil {
		index = since.write.Index
	}
	s, isNew := an.derived(fmt.Sprint("load ", load.Type, since.block.Order, index), an.reference(load).address.form)
	n := named(s, load, load.Type)
	if s.changesIn(an.originOf(since.block)); isNew && an.isExtent(load) {
		s.kind = extent
	}
	return n
}

// stored gives the store whose value a load must get, or nil.
func (an *Analysis) stored(load *ir.Value) *ir.Value {
	store := an.versionOf(load).write
	if store == nil || store.Op != "store" || isOrdered(store) || isOrdered(load) || store.OperandTypes[0] != load.Type {
		return nil
	}
	if a, b := an.reference(store), an.reference(load); !a.address.equals(b.address.form) {
		return nil
	}
	return store
}

func (an *Analysis) versionOf(load *ir.Value) version {
	if found, known := an.versions[load]; known {
		return found
	}
	s := search{an, an.reference(load), searchLimit}
	found := s.before(load.Block, load.Index)
	an.versions[load] = found
	return found
}

// before climbs the dominator tree, for as long as nothing on any path between may write.
func (s *search) before(b *ir.Block, index int) version {
	writes := s.writesOf(b)
	end, _ := slices.BinarySearchFunc(writes, index, func(v *ir.Value, index int) int { return v.Index - index })
	for _, write := range slices.Backward(writes[:end]) {
		if s.clobbers(write) {
			return version{b, write}
		}
	}
	key := searchKey{s.load.shape, s.load.address.constant, s.load.size, b}
	found, known := s.searches[key]
	if !known {
		if found = (version{block: b}); b.Order > 0 && s.isQuiet(b.Dominator(), b) {
			found = s.before(b.Dominator(), len(b.Dominator().Instrs))
		}
		s.searches[key] = found
	}
	return found
}

func (s *search) isQuiet(from, to *ir.Block) bool {
	seen := map[*ir.Block]bool{from: true}
	for queue := slices.Clone(to.Preds); len(queue) > 0; queue = queue[1:] {
		if b := queue[0]; !seen[b] {
			if s.left--; s.left < 0 || slices.ContainsFunc(s.writesOf(b), s.clobbers) {
				return false
			}
			seen[b], queue = true, append(queue, b.Preds...)
		}
	}
	return true
}

func (s *search) clobbers(write *ir.Value) bool {
	if s.left--; s.left < 0 {
		return true
	}
	load := s.load
	if write.Op != "store" || isOrdered(write) {
		return !s.isDoVariable(load.access, write.Block) && slices.ContainsFunc(load.objects, func(o *object) bool { return s.mayChange(write, o, load.access.Type) })
	}
	target := s.placeOf(write)
	if s.apart(target, load.place) != unproved {
		return false
	}
	if !slices.Equal(target.objects, load.objects) && !s.isLoadedToo(target, load.place) {
		return true
	}
	// The store may have been here in an earlier iteration, but the load's symbol is new whenever its address is.
	store := s.reference(write)
	return store.shape != load.shape || overlapAt(load.address.minus(store.address.form), store.size, load.size) != Never
}

// isLoadedToo holds for two loads of a pointer, which may turn out to be one.
func (s *search) isLoadedToo(a, b *place) bool {
	return len(a.objects) == 1 && len(b.objects) == 1 && a.objects[0].root.Op == "load" && b.objects[0].root.Op == "load" &&
		pointerOf(a.objects[0].root).Object() == pointerOf(b.objects[0].root).Object()
}

// isDoVariable holds for an access to the counter of a Fortran loop around a block, which no callee may change.
func (an *Analysis) isDoVariable(access *ir.Value, b *ir.Block) bool {
	for loop := b.Loop; an.fortran && loop != nil; loop = loop.Parent {
		if c, inMemory := idiom.CounterOf(loop); inMemory && c.Step == 0 && c.Object == pointerOf(access) {
			return true
		}
	}
	return false
}
