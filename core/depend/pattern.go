package depend

// This file takes a Repeat's moving accesses along their cells. One cell goes the
// general way, and becomes the pattern for all that are like it.

import (
	"math/bits"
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

// A course is a pattern made ready for one lane. A word fits if, less from, it has no low bits and is below span.
type course struct {
	from, span, next shadow.Cell
	// These are added from each cell to the next.
	fromStep, nextStep shadow.Cell
}

// extend goes along a lane for as long as its cells fit the pattern.
func (s *sweep) extend(p *pattern, lane *shadow.Lane, writes bool) {
	later, step := uint64(lane.First-p.iteration), uint64(lane.Step) // later may wrap
	if lane.First >= lane.End || !s.canSlide(p.written, later) || !s.canSlide(p.read, later) {
		return
	}
	c := course{
		from:     shadow.Cell{A: p.written.from + later*p.written.slope | p.before.A&lowBits, B: p.read.from + later*p.read.slope | p.before.B&lowBits},
		span:     shadow.Cell{A: p.written.span >> stampShift, B: p.read.span >> stampShift},
		next:     p.after,
		fromStep: shadow.Cell{A: step * p.written.slope, B: step * p.read.slope},
	}
	if p.after.B > lowBits { // a read came last
		c.next.B, c.nextStep.B = c.next.B+later*s.stride, step*s.stride
	}
	total := lane.Left()
	left := total
	if writes {
		c.next.A, c.nextStep.A = c.next.A+later*s.stride, step*s.stride
		left = c.write(lane.Cell, lane.CellStep, left)
	} else {
		c.next.A ^= p.before.A
		left = c.read(lane.Cell, lane.CellStep, left)
	}
	p.times += uint64(total - left)
	lane.Skip(total - left)
}

// canSlide holds if a window is not empty, and stays among the evenly spaced iterations when it slides back.
func (s *sweep) canSlide(w window, iterations uint64) bool {
	return w.span > 0 && (w.slope == 0 || int64(w.from-s.inner.start+iterations*w.slope) >= 0)
}

// fits rotates the low bits to the top, so that one comparison checks both them and the stamp.
func fits(word, from, span uint64) bool { return bits.RotateLeft64(word-from, -stampShift) < span }

// read and write return how many cells are left. Apart, each has few enough values for the registers.
// After reads alone A keeps its stamp, so next.A has the bits to flip.
func (c *course) read(first unsafe.Pointer, cellStep, left int) int {
	for offset, fromA, fromB, nextB := 0, c.from.A, c.from.B, c.next.B; left > 0; left-- {
		cell := (*shadow.Cell)(unsafe.Add(first, offset))
		if !fits(cell.A, fromA, c.span.A) || !fits(cell.B, fromB, c.span.B) {
			break
		}
		cell.A, cell.B = cell.A^c.next.A, nextB
		offset, fromA, fromB, nextB = offset+cellStep, fromA+c.fromStep.A, fromB+c.fromStep.B, nextB+c.nextStep.B
	}
	return left
}

func (c *course) write(first unsafe.Pointer, cellStep, left int) int {
	for offset, fromA, fromB, next := 0, c.from.A, c.from.B, c.next; left > 0; left-- {
		cell := (*shadow.Cell)(unsafe.Add(first, offset))
		if !fits(cell.A, fromA, c.span.A) || !fits(cell.B, fromB, c.span.B) {
			break
		}
		*cell = next
		offset, fromA, fromB, next.A, next.B = offset+cellStep, fromA+c.fromStep.A, fromB+c.fromStep.B, next.A+c.nextStep.A, next.B+c.nextStep.B
	}
	return left
}
