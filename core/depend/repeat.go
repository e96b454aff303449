package depend

// This file profiles many iterations at once, an access at a time. One
// iteration goes the general way; those that follow it usually find their
// cells in the same state and the same zones, and only need counting.

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/x86"
)

// restAfterMisses is how many Repeats of a loop are declined after one whose cells had little in common.
const restAfterMisses = 16

// A sweep is a Repeat in progress.
type sweep struct {
	*Profiler
	inner         *zone // the loop's earlier iterations
	first, stride uint64
	count, misses int
}

func (d *Profiler) repeat(r *trace.Repeat) bool {
	rest := &r.Iter.Hints[0]
	if *rest > 0 || !d.nest.InLoop() || !d.memory.Holds(r.Body) {
		*rest -= min(*rest, 1)
		return false
	}
	inner := &d.zones[d.top-1]
	s := sweep{Profiler: d, inner: inner, stride: 1 << inner.shift, count: r.Count}
	s.first = inner.next().from + s.stride
	if independent, _, inStep := r.Independent(); !independent || !inStep || s.first <= d.stamp || s.first+uint64(r.Count)*s.stride > d.budget {
		return false
	}
	s.registers(r.Body)
	s.fixed(r.Body)
	accesses := slices.DeleteFunc(r.Body, func(c trace.Column) bool { return !c.IsAccess() || c.IsFixed() })
	// Where columns read the same array, the one that is ahead reaches each place first.
	slices.SortStableFunc(accesses, func(a, b trace.Column) int {
		return cmp.Or(cmp.Compare(a.Stride, b.Stride), cmp.Compare(b.Address, a.Address)*cmp.Compare(a.Stride, 0))
	})
	for i := range accesses {
		for lane := range d.memory.Lanes(&accesses[i], 0, r.Count) {
			s.lane(&accesses[i], &lane)
		}
	}
	s.goTo(r.Count - 1)
	d.budget += uint64(r.Count) * wastePerIteration
	if s.misses > len(accesses)*(4+r.Count/8) {
		*rest = restAfterMisses
	}
	return true
}

// goTo makes one of the iterations the present.
func (s *sweep) goTo(iteration int) {
	s.stamp = s.first + uint64(iteration)*s.stride
	s.inner.previous, s.inner.next().from = s.stamp-s.stride, s.stamp
}

// registers runs iterations until every slot that is used has settled, and lets the last stand for the rest.
func (s *sweep) registers(body []trace.Column) {
	moves := 0
	for _, column := range body {
		if !column.IsAccess() && column.Kind != trace.Work {
			moves++
		}
	}
	slots, settled := s.slots[s.nest.Base:], false
	for i := 0; i < s.count && moves > 0; i++ {
		s.goTo(i)
		times := uint64(1)
		if settled && i > moves {
			times = uint64(s.count - i)
		}
		settled = true
		for _, column := range body {
			if column.Kind == trace.Use {
				slot := &slots[column.B]
				settled = settled && (slot.stamp < s.inner.from || slot.stamp >= s.first)
				s.use(column.Instruction, slot, times)
			} else if !column.IsAccess() && column.Kind != trace.Work {
				s.move(column.Instruction)
			}
		}
		if times > 1 {
			for j := range slots[:s.nest.Slots()] {
				if slots[j].stamp >= s.first {
					slots[j].stamp += (times - 1) * s.stride
				}
			}
			return
		}
	}
}

// fixed runs iterations until one leaves every fixed place as it found it, but a stride later, and lets that stand for the rest.
func (s *sweep) fixed(body []trace.Column) {
	places := s.places[:0]
	for i := range body {
		if column := &body[i]; column.IsFixed() {
			places = append(places, fixedPlace{in: column.Instruction, cell: s.memory.Match(column.Address, column.Tag)})
		}
	}
	s.places = places
	for i, settled := 0, false; i < s.count && len(places) > 0; i++ {
		s.goTo(i)
		times := uint64(1)
		if settled {
			times = uint64(s.count - i)
		}
		for j := range places {
			places[j].before = *places[j].cell
		}
		for _, p := range places {
			t, written, read := s.transition(p.in, p.cell)
			s.tally(t, written, read, *p.cell, times)
			s.update(p.in, t, p.cell)
		}
		if settled {
			for j := range places {
				places[j].before = s.later(*places[j].cell, times-1)
			}
			for _, p := range places {
				*p.cell = p.before
			}
			return
		}
		settled = !slices.ContainsFunc(places, func(p fixedPlace) bool {
			return *p.cell != s.later(p.before, 1) || s.inner.from <= p.cell.A && p.cell.A < s.first
		})
	}
}

type fixedPlace struct {
	in     *trace.Instruction
	cell   *shadow.Cell
	before shadow.Cell
}

// later moves on the stamps that the Repeat has made.
func (s *sweep) later(cell shadow.Cell, iterations uint64) shadow.Cell {
	if cell.A >= s.first {
		cell.A += iterations * s.stride
	}
	if cell.B >= s.first {
		cell.B += iterations * s.stride
	}
	return cell
}

// A window is the stamps that have one effect. It slides by slope from each access of a lane to the next.
type window struct{ from, span, slope uint64 }

// windowOf narrows a stamp's zone to its iteration where that matters.
func (s *sweep) windowOf(stamp uint64, z *zone, measured bool, lane *shadow.Lane) window {
	switch {
	case z.index >= s.inner.index && stamp >= s.inner.start:
		return window{stamp - (stamp-s.inner.start)&(s.stride-1), s.stride, uint64(lane.Step) * s.stride}
	case z.index < s.inner.index:
		return z.alike(stamp, measured)
	}
	return window{}
}

// alike gives the stamps of the zone, or if distance matters, of the stamp's iteration. It may give none.
func (z *zone) alike(stamp uint64, measured bool) window {
	switch {
	case !measured || !z.label.carried():
		return window{z.from, z.next().from - z.from, 0}
	case stamp >= z.start:
		return window{stamp - (stamp-z.start)&(1<<z.shift-1), 1 << z.shift, 0}
	case stamp >= z.previous:
		return window{z.previous, z.next().from - z.previous, 0}
	}
	return window{}
}

// holdsLike reports whether a cell's word lies in the window, with the low bits of another.
func (w window) holdsLike(word, other uint64) bool {
	return word-w.from < w.span && (word^other)&lowBits == 0
}

func (s *sweep) lane(column *trace.Column, lane *shadow.Lane) {
	in := column.Instruction
	for lane.First < lane.End {
		s.goTo(lane.First)
		cell := (*shadow.Cell)(lane.Cell)
		if uint8(cell.A)&shadow.TagMask != in.Tag {
			s.access(in, column.At(lane.First))
			lane.Advance()
			continue
		}
		s.misses++
		t, written, read := s.transition(in, cell)
		p := s.patternOf(in, t, cell, lane,
			s.windowOf(cell.A, written, t.fromWrite != nil, lane), s.windowOf(cell.B, read, read.label.carried() && len(t.fromReads) > 0, lane))
		before := *cell
		times := p.apply(lane)
		if times == 0 { // the windows are empty
			s.touch(in, cell)
			lane.Advance()
			continue
		}
		s.tally(t, written, read, before, times)
	}
}

// A pattern is what the cells along a lane are expected to hold, and what becomes of
// them. A word fits if, less from, it is below span and has no low bits. It becomes word&keep ^ flip.
type pattern struct{ from, slope, span, keep, flip, flipStep shadow.Cell }

func (s *sweep) patternOf(in *trace.Instruction, t *transition, first *shadow.Cell, lane *shadow.Lane, written, read window) pattern {
	p := pattern{
		from:  shadow.Cell{A: written.from | first.A&lowBits, B: read.from | first.B&lowBits},
		slope: shadow.Cell{A: written.slope, B: read.slope}, span: shadow.Cell{A: written.span, B: read.span},
	}
	if stampStep := uint64(lane.Step) * s.stride; in.Kind == trace.Write {
		p.flip, p.flipStep.A = shadow.Cell{A: s.stamp | t.a | uint64(in.Tag), B: t.b}, stampStep
	} else {
		p.keep.A, p.flip, p.flipStep.B = ^uint64(0), shadow.Cell{A: t.a, B: s.stamp | t.b}, stampStep
	}
	return p
}

// apply goes along the lane for as long as the cells fit, and counts them.
func (p *pattern) apply(lane *shadow.Lane) uint64 {
	total, times := (lane.End-lane.First+lane.Step-1)/lane.Step, 0
	if x86.HasVectors && total >= 2 {
		times = 2 * fillPairs(p, lane.Cell, lane.CellStep, total/2)
	}
	times = p.fill(lane, times, total)
	if lane.First += times * lane.Step; times < total {
		lane.Cell = unsafe.Add(lane.Cell, times*lane.CellStep)
	}
	return uint64(times)
}

func (p *pattern) fill(lane *shadow.Lane, times, total int) int {
	for ; times < total; times++ {
		cell, i := (*shadow.Cell)(unsafe.Add(lane.Cell, times*lane.CellStep)), uint64(times)
		a, b := cell.A-p.from.A-i*p.slope.A, cell.B-p.from.B-i*p.slope.B
		if a >= p.span.A || b >= p.span.B || (a|b)&lowBits != 0 {
			break
		}
		cell.A, cell.B = cell.A&p.keep.A^(p.flip.A+i*p.flipStep.A), p.flip.B+i*p.flipStep.B
	}
	return times
}
