package interchange

// This file puts the pieces of an invocation in their new order.

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/core/trace"
)

// A visitor takes the new order. The piece is none for the events that only make the loops.
type visitor func(piece int32, events []trace.Event)

// An order lists the iterations of one part of an invocation.
type order struct {
	*buffer
	part part
	// leaves are the iterations that have none inside them in this part.
	leaves []int32
	visit  visitor
	one    [1]trace.Event
}

// orders gives the parts of the buffered invocation.
func (b *buffer) orders() (parts []order) {
	for p, r := range [partCount]role{head, body, tail} {
		deepest := b.innermost()
		for r != body && deepest >= 0 && !b.statements[deepest][r] {
			deepest--
		}
		o := order{buffer: b, part: part(p)}
		for id, piece := range b.pieces {
			childless := r != body && (piece.tail == none || int(piece.tail) <= id+2 && piece.innerTest == piece.tail-1 || int(piece.tail) == id+1)
			if level := int(piece.level); id != whole && piece.role <= body && (level == deepest || level < deepest && childless) {
				o.leaves = append(o.leaves, int32(id))
			}
		}
		if r == body {
			o.sort()
		}
		if r == body || len(o.leaves) > 0 {
			parts = append(parts, o)
		}
	}
	return parts
}

// key says where an iteration stands in the loop that is now at a depth.
func (o *order) key(leaf int32, depth int) int64 {
	level := depth
	switch {
	case o.part != swapped:
		return int64(o.iterationAt(leaf, depth))
	case depth == 0:
		level = o.innermost()
	case depth == o.innermost():
		level = 0
	}
	counter := o.pieces[o.iterationAt(leaf, level)].counter
	if o.step(level) < 0 {
		return -counter
	}
	return counter
}

// sort goes from the innermost depth outwards. The innermost needs no pass, as the run was in its order.
func (o *order) sort() {
	if len(o.leaves) == 0 {
		return
	}
	keys := make([]int64, len(o.leaves))
	for depth := o.innermost() - 1; depth >= 0; depth-- {
		for i, leaf := range o.leaves {
			keys[i] = o.key(leaf, depth)
		}
		least := slices.Min(keys)
		width := uint64(slices.Max(keys) - least)
		if width > 4*uint64(len(keys)) {
			slices.SortStableFunc(o.leaves, func(a, b int32) int { return cmp.Compare(o.key(a, depth), o.key(b, depth)) })
			continue
		}
		next := make([]int32, width+2)
		for _, key := range keys {
			next[key-least+1]++
		}
		for i := range width + 1 {
			next[i+1] += next[i]
		}
		for i, leaf := range slices.Clone(o.leaves) {
			o.leaves[next[keys[i]-least]] = leaf
			next[keys[i]-least]++
		}
	}
}

func (b *buffer) walk(parts []order, visit visitor) {
	visit(whole, b.eventsOf(whole))
	for _, o := range parts {
		o.visit = visit
		o.loop(o.leaves, 0, whole)
	}
}

// loop makes one invocation. Its own control is borrowed from the first iteration that it holds.
func (o *order) loop(leaves []int32, depth int, owner int32) {
	o.emit(o.derived.begins[o.part][depth])
	for len(leaves) > 0 {
		count, key := 1, o.key(leaves[0], depth)
		for count < len(leaves) && o.key(leaves[count], depth) == key {
			count++
		}
		o.emit(o.derived.iterate)
		o.iteration(leaves[:count], depth)
		leaves = leaves[count:]
	}
	if failing := o.pieces[owner].innerTest; failing == none {
		o.emit(o.derived.end)
	} else {
		o.emit(o.derived.iterate)
		o.visit(none, o.eventsOf(failing))
		o.emit(o.derived.endAfterTest)
	}
}

func (o *order) iteration(leaves []int32, depth int) {
	id := o.iterationAt(leaves[0], depth)
	if o.pieces[id].role == body {
		o.visit(id, o.eventsOf(id))
		return
	}
	if !o.side(id, before) {
		if failing := o.pieces[o.pieces[id].owner].innerTest; failing != none { // the test that the head began with
			o.visit(none, o.eventsOf(failing))
		}
		o.moves(id)
	}
	if id != leaves[0] {
		o.loop(leaves, depth+1, id)
	}
	if rest := o.pieces[id].tail; rest != none && !o.side(rest, after) {
		o.moves(rest)
	}
}

// side takes a head or a tail, unless it has statements that belong to another part.
func (o *order) side(id int32, home part) bool {
	switch {
	case o.isControl(id):
		o.visit(none, o.eventsOf(id))
	case o.part == home:
		o.visit(id, o.eventsOf(id))
	default:
		return false
	}
	return true
}

func (o *order) moves(id int32) {
	if events := o.eventsOf(id); len(events) > 0 && o.derived.onlyMoves(events[len(events)-1]) {
		o.visit(none, events[len(events)-1:])
	}
}

func (o *order) emit(op uint32) {
	o.one[0] = trace.NewEvent(op, 0)
	o.visit(none, o.one[:])
}
