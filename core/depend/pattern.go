package depend

// This file takes a Repeat's moving accesses along their cells. One cell goes the
// general way, and becomes the pattern for all that are like it.

import (
	"unsafe"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// A window is the stamps that have one effect. It slides by slope from each iteration to the next.
type window struct{ from, span, slope uint64 }

// windowOf narrows a stamp's zone to its iteration where that matters.
func (s *sweep) windowOf(stamp uint64, z *zone, measured bool) window {
	switch {
	case z.index > s.inner.index:
		return window{stamp &^ lowBits, stampUnit, s.stride}
	case z.index == s.inner.index && stamp >= s.inner.start:
		return window{s.inner.strideAround(stamp).from, s.stride, s.stride}
	case z.index < s.inner.index:
		return s.alike(z, stamp, measured)
	}
	return window{}
}

// alike gives the stamps of the zone, or if distance matters, of the stamp's iteration.
func (p *past) alike(z *zone, stamp uint64, measured bool) window {
	switch {
	case !measured || !z.label.carried():
		return window{z.from, z.next().from - z.from, 0}
	case stamp >= z.start:
		return z.strideAround(stamp)
	}
	s, end := p.closedAt(z, stamp)
	if s.iterationAt(stamp) < s.lastIteration {
		return s.strideAround(stamp)
	}
	last := s.start + (s.lastIteration-s.firstIteration)<<s.shift
	return window{last, end - last, 0}
}

func (s *segment) strideAround(stamp uint64) window {
	return window{stamp - (stamp-s.start)&(1<<s.shift-1), 1 << s.shift, 0}
}

// holdsLike reports whether a cell's word lies in the window, with the low bits of another.
func (w window) holdsLike(word, other uint64) bool {
	return word-w.from < w.span && (word^other)&lowBits == 0
}

// A pattern is what some columns did to the cell of one iteration. Its zero value fits no cell.
type pattern struct {
	iteration     int
	before, after shadow.Cell
	written, read window
	// times counts the other cells that have gone the same way.
	times uint64
}

// along takes columns that go with each other.
func (s *sweep) along(columns []movingColumn, writes bool) {
	var p pattern
	for lane := range s.memory.Lanes(columns[0].Column, s.count) {
		for s.extend(&p, &lane, writes); lane.First < lane.End; s.extend(&p, &lane, writes) {
			s.takeCell(columns, p.iteration, &p.before, p.times)
			p = s.patternAt(columns, lane.First, (*shadow.Cell)(lane.Cell))
			lane.Skip(1)
		}
	}
	s.takeCell(columns, p.iteration, &p.before, p.times)
}

// takeCell passes a cell through the columns, and counts what that shows so many times.
func (s *sweep) takeCell(columns []movingColumn, iteration int, cell *shadow.Cell, times uint64) {
	if times == 0 {
		return
	}
	for _, column := range columns {
		s.goTo(iteration, column.boundaries)
		s.touch(column.Instruction, cell, times)
	}
}

// patternAt takes an iteration's access the general way. Its cell may be nil, or not match.
func (s *sweep) patternAt(columns []movingColumn, iteration int, cell *shadow.Cell) pattern {
	first := columns[0]
	if cell == nil || !cell.Has(first.Tag) {
		for _, column := range columns {
			s.goTo(iteration, column.boundaries)
			s.access(column.Instruction, column.At(iteration))
		}
		return pattern{}
	}
	s.misses++
	s.goTo(iteration, first.boundaries)
	p := pattern{
		iteration: iteration, before: *cell,
		written: s.windowOf(cell.A, s.zoneOf(cell.A, &first.Hints[writeZone]), true),
		read:    s.windowOf(cell.B, s.zoneOf(cell.B, &first.Hints[readZone]), first.Kind == trace.Write),
	}
	s.takeCell(columns, iteration, cell, 1)
	p.after = *cell
	return p
}

// A progression is a cell and what is added to it from each place of a lane to the next.
type progression struct{ first, step shadow.Cell }

// extend goes along a lane for as long as its cells fit the pattern. Loops leave evenly spaced
// stamps, so it takes them a progression at a time, which is cheaper to check than two windows.
func (s *sweep) extend(p *pattern, lane *shadow.Lane, writes bool) {
	for lane.First < lane.End {
		later, step, count := uint64(lane.First-p.iteration), uint64(lane.Step), lane.Left() // later may wrap
		from := progression{first: *(*shadow.Cell)(lane.Cell)}
		if count > 1 {
			second := (*shadow.Cell)(unsafe.Add(lane.Cell, lane.CellStep))
			from.step = shadow.Cell{A: (second.A - from.first.A) &^ lowBits, B: (second.B - from.first.B) &^ lowBits}
		}
		if stateAndTag(from.first) != stateAndTag(p.before) {
			return
		}
		count = s.within(p.written, later, step, from.first.A, from.step.A, count)
		if count = s.within(p.read, later, step, from.first.B, from.step.B, count); count == 0 {
			return
		}
		to := progression{shadow.Cell{A: from.first.A ^ p.before.A ^ p.after.A, B: p.after.B}, shadow.Cell{A: from.step.A}}
		if writes {
			to.first.A, to.step.A = p.after.A+later*s.stride, step*s.stride
		}
		if p.after.B > lowBits { // a read came last
			to.first.B, to.step.B = p.after.B+later*s.stride, step*s.stride
		}
		count -= replace(lane.Cell, lane.CellStep, count, &from, &to)
		p.times += uint64(count)
		lane.Skip(count)
	}
}

// within counts, up to a limit, the words of a progression that lie in a window.
// The first is so many iterations later than the window, and they are step iterations apart.
func (s *sweep) within(w window, later, step, word, wordStep uint64, limit int) int {
	w.from += later * w.slope
	offset, drift := word-w.from, wordStep-step*w.slope
	room := w.span - 1 - offset
	switch {
	case offset >= w.span, w.slope != 0 && int64(w.from-s.inner.start) < 0: // it has slid out of the even iterations
		return 0
	case drift == 0:
		return limit
	case int64(drift) < 0:
		room, drift = offset, -drift
	}
	return int(min(uint64(limit), room/drift+1))
}

// replace puts one progression in place of another, and returns how many cells are left when one differs.
func replace(cells unsafe.Pointer, cellStep, left int, from, to *progression) int {
	a, b, newA, newB := from.first.A, from.first.B, to.first.A, to.first.B
	for offset := 0; left > 0; left, offset = left-1, offset+cellStep {
		cell := (*shadow.Cell)(unsafe.Add(cells, offset))
		if cell.A != a || cell.B != b {
			break
		}
		cell.A, cell.B = newA, newB
		a, b, newA, newB = a+from.step.A, b+from.step.B, newA+to.step.A, newB+to.step.B
	}
	return left
}
