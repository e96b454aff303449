package depend

// This file profiles many iterations at once, an access at a time. One
// iteration goes the general way; those that follow it usually find their
// cells in the same state and the same zones, and only need counting.

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// restAfterMisses is how many Repeats of a loop are declined after one whose cells had little in common.
const restAfterMisses = 16

// A sweep is a Repeat in progress.
type sweep struct {
	*Profiler
	body          []trace.Column
	inner         *zone // the loop's earlier iterations
	first, stride uint64
	count, misses int
	crossed       int // how many boundaries lie before the present

	// boundaries are the steps of the loops in the body, but for their first Iters.
	boundaries []*trace.Instruction
	moving     []movingColumn
	places     []fixedPlace
	registers  []writtenSlot
	scattered  [4]scatteredPattern
}

type movingColumn struct {
	*trace.Column
	boundaries int // before it
}

// A fixedPlace or a writtenSlot has what it held when an iteration began.
type fixedPlace struct {
	cell   *shadow.Cell
	before shadow.Cell
}

type writtenSlot struct {
	slot   *register
	before register
}

func (d *Profiler) repeat(r *trace.Repeat) bool {
	rest := &r.Iter.Hints[0]
	if *rest > 0 || !d.nest.InLoop() || !d.memory.Prepare(r) {
		*rest -= min(*rest, 1)
		return false
	}
	s := &d.sweep
	s.Profiler, s.body, s.inner, s.count, s.misses = d, r.Body, &d.zones[d.top-1], r.Count, 0
	s.stride = 1 << s.inner.shift
	s.first = s.inner.next().from + s.stride
	if s.first <= d.stamp || s.first+uint64(r.Count)*s.stride > d.budget || r.Meetings.OutOfStep {
		return false
	}
	if s.sortColumns(); !s.fitsStride() {
		return false
	}
	budget := d.budget
	s.goTo(0, 0)
	s.inOrder()
	for left := s.moving; len(left) > 0; {
		together := 1
		for together < len(left) && left[together].GoesWith(left[0].Column) {
			together++
		}
		columns := left[:together]
		if writes := slices.ContainsFunc(columns, func(c movingColumn) bool { return c.Kind == trace.Write }); left[0].IsScattered() {
			s.scatter(columns, writes)
		} else {
			s.along(columns, writes)
		}
		left = left[together:]
	}
	s.goTo(r.Count-1, len(s.boundaries))
	if d.budget = budget; s.misses > len(s.moving)*(8+r.Count/8) {
		*rest = restAfterMisses
	}
	return true
}

func (s *sweep) isBoundary(column int) bool {
	kind := s.body[column].Kind
	return kind == trace.Loop || kind == trace.End || kind == trace.Iter && s.body[column-1].Kind != trace.Loop
}

func (s *sweep) sortColumns() {
	s.boundaries, s.moving, s.places, s.registers = s.boundaries[:0], s.moving[:0], s.places[:0], s.registers[:0]
	for i := range s.body {
		switch column := &s.body[i]; {
		case s.isBoundary(i):
			s.boundaries = append(s.boundaries, column.Instruction)
		case column.IsFixed():
			s.places = append(s.places, fixedPlace{cell: s.memory.Match(column.Address, column.Tag)})
		case column.IsAccess():
			s.moving = append(s.moving, movingColumn{column, len(s.boundaries)})
		case column.Kind.WritesSlot():
			s.registers = append(s.registers, writtenSlot{slot: &s.frame[column.B]})
		}
	}
	// Where columns share an array, the one that is ahead reaches each place first.
	slices.SortStableFunc(s.moving, func(a, b movingColumn) int {
		return cmp.Or(cmp.Compare(a.Stride, b.Stride), cmp.Compare(b.Address, a.Address)*cmp.Compare(a.Stride, 0))
	})
}

// fitsStride reports whether the loops in the body leave an iteration's stamps short of the next's. It changes nothing that lasts.
func (s *sweep) fitsStride() bool {
	stamp, budget, previous, current := s.stamp, s.budget, s.inner.previous, s.inner.next().from
	s.goTo(s.count-1, 0)
	s.goTo(s.count-1, len(s.boundaries))
	fits := s.stamp < s.first+uint64(s.count)*s.stride
	s.stamp, s.budget, s.inner.previous, s.inner.next().from = stamp, budget, previous, current
	s.crossed = 0
	return fits
}

// goTo makes the present a place in one of the iterations, past so many boundaries.
func (s *sweep) goTo(iteration, boundaries int) {
	began, current := s.first+uint64(iteration)*s.stride, s.inner.next()
	if boundaries < s.crossed || boundaries == 0 {
		for s.top > int(current.index) {
			s.endLoop()
		}
		s.stamp, s.crossed = current.from, 0
	}
	later := began - current.from // it may wrap
	s.stamp, s.inner.previous, current.from = s.stamp+later, began-s.stride, began
	for i := int(current.index) + 1; i <= s.top; i++ {
		z := &s.zones[i]
		z.from, z.start, z.previous = z.from+later, z.start+later, z.previous+later
	}
	for i := current.closed; i < s.zones[s.top].closed; i++ {
		s.closed[i].start += later
	}
	for s.crossed < boundaries {
		s.cross(s.boundaries[s.crossed])
	}
}

// cross spaces an iteration's stamps the same way in each, whatever the budget.
func (s *sweep) cross(in *trace.Instruction) {
	switch s.budget, s.crossed = maxStamp, s.crossed+1; in.Kind {
	case trace.Loop:
		s.BeginLoop(in.A)
	case trace.Iter:
		s.Iterate()
	case trace.End:
		s.endLoop()
	}
}

// inOrder takes the registers and the fixed places. It runs iterations until one
// leaves them as it found them, but a stride later, and lets the next stand for the rest.
func (s *sweep) inOrder() {
	if !slices.ContainsFunc(s.body, func(c trace.Column) bool { return c.Kind == trace.Use }) && len(s.places)+len(s.registers) == 0 {
		return
	}
	for i := 0; i < s.count; i++ {
		s.noteLater(1)
		settled := s.iteration(i, 1) &&
			!slices.ContainsFunc(s.places, func(p fixedPlace) bool { return *p.cell != p.before }) &&
			!slices.ContainsFunc(s.registers, func(r writtenSlot) bool { return *r.slot != r.before })
		if left := uint64(s.count - 1 - i); settled && left > 0 {
			s.iteration(i+1, left)
			s.noteLater(left - 1)
			for _, p := range s.places {
				*p.cell = p.before
			}
			for _, r := range s.registers {
				*r.slot = r.before
			}
			return
		}
	}
}

// noteLater notes what the places and registers hold, with the stamps of the Repeat so many iterations later.
func (s *sweep) noteLater(iterations uint64) {
	later := func(word uint64) uint64 {
		if word >= s.first {
			return word + iterations*s.stride
		}
		return word
	}
	for i, p := range s.places {
		s.places[i].before = shadow.Cell{A: later(p.cell.A), B: later(p.cell.B)}
	}
	for i, r := range s.registers {
		s.registers[i].before = register{later(r.slot.stamp), r.slot.site}
	}
}

// iteration counts one so many times. It reports false if it met a value from an iteration before the Repeat, whose distance grows.
func (s *sweep) iteration(iteration int, times uint64) (steady bool) {
	steady = true
	meet := func(stamp uint64) { steady = steady && (stamp < s.inner.from || stamp >= s.first) }
	places := s.places
	s.goTo(iteration, 0)
	for i := range s.body {
		switch column := &s.body[i]; {
		case s.isBoundary(i):
			s.cross(column.Instruction)
		case column.IsFixed():
			cell := places[0].cell
			meet(cell.A)
			s.touch(column.Instruction, cell, times)
			places = places[1:]
		case column.Kind == trace.Use:
			slot := &s.frame[column.B]
			meet(slot.stamp)
			s.use(column.Instruction, slot, times)
		case column.Kind.WritesSlot():
			s.move(column.Instruction)
		}
	}
	return steady
}
