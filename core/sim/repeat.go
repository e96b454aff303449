package sim

// This file times many iterations of a parallel loop at once. They all start
// together, so each has a clock of its own, and each instruction moves them all.

import (
	"slices"
	"unsafe"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/x86"
)

func (c *Clock) canRepeat(r *trace.Repeat) bool {
	if !c.nest.InLoop() || c.detail != timesOnly || c.scenario.Procs > 0 || c.scenario.TaskCost > 0 {
		return false
	}
	if l := &c.loops[len(c.loops)-1]; !l.parallel || l.iterations == 0 {
		return false
	}
	for i := range r.Body {
		column := &r.Body[i]
		switch {
		case (column.IsAccess() || column.Kind == trace.Use) && len(c.drops[column.A]) > 0,
			column.Kind == trace.Copy || column.Kind == trace.Clear:
			return false
		case column.Kind == trace.Define && !isAccumulator(r.Body, i):
			return false
		}
	}
	independent, sharesReads, _ := r.Independent()
	return independent && c.memory.Holds(r.Body) && (!sharesReads || c.scenario.Model == trace.Exact)
}

// isAccumulator holds for a Define that directly follows the only other step on its slot, a Use.
func isAccumulator(body []trace.Column, define int) bool {
	steps := 0
	for _, column := range body {
		if (column.Kind == trace.Use || column.Kind == trace.Define) && column.B == body[define].B {
			steps++
		}
	}
	return steps == 2 && define > 0 && body[define-1].Kind == trace.Use && body[define-1].B == body[define].B
}

func (c *Clock) repeat(r *trace.Repeat) bool {
	if !c.canRepeat(r) {
		return false
	}
	c.work(r.Iter.Ticks)
	c.Iterate()
	l, times := &c.loops[len(c.loops)-1], c.times[:r.Count]
	times[0] = c.now.time
	for filled := 1; filled < len(times); {
		filled += copy(times[filled:], times[:filled])
	}
	var body, owed Tick // owed has yet to be added to the times
	for i := range r.Body {
		column := &r.Body[i]
		body, owed = body+column.Ticks, owed+column.Ticks
		switch {
		case column.IsAccess():
			c.accessAll(column, times, owed)
		case column.Kind == trace.Use && i+1 < len(r.Body) && r.Body[i+1].Kind == trace.Define:
			c.accumulate(column, times, owed, r.Body[i+1].Ticks)
		case column.Kind == trace.Use:
			defined := c.slots[c.nest.Base+column.B].time
			for i := range times {
				times[i] = max(times[i]+owed, defined)
			}
		default:
			continue
		}
		owed = 0
	}
	more, whole := uint64(r.Count-1), body+r.Iter.Ticks
	l.finish.time = max(l.finish.time, latest(times[:more])+owed+r.Iter.Ticks)
	l.own.longest, l.own.atIteration = max(l.own.longest, whole), l.own.atIteration+more*whole
	l.iterations, c.stamp = l.iterations+more, c.stamp+more
	l.iterationStamp = c.stamp
	c.now.time, c.sequential = times[more]+owed, c.sequential+more*whole+body
	return true
}

func latest(times []Tick) Tick {
	var some [4]Tick
	if x86.HasVectors && len(times) > 16 {
		sixteens := (len(times) - 1) / 16
		latestOfSixteens(&times[0], sixteens, &some)
		times = times[16*sixteens:]
	}
	return max(slices.Max(some[:]), slices.Max(times))
}

// accumulate passes a register from each iteration to the next. The times stay those of the Use.
func (c *Clock) accumulate(use *trace.Column, times []Tick, ticks, untilDefined Tick) {
	slot := &c.slots[c.nest.Base+use.B]
	defined := slot.time
	for i := range times {
		times[i] = max(times[i]+ticks, defined)
		defined = times[i] + untilDefined
	}
	slot.time = defined
}

func (c *Clock) accessAll(column *trace.Column, times []Tick, ticks Tick) {
	done := 0
	if cells, step := c.memory.Quads(column, len(times)); x86.HasVectors && step != 0 {
		done = 4 * accessQuads(&cells, step, &times[0], len(times)/4, ticks, uint64(column.Tag), c.earlierReads, column.Kind == trace.Write)
	}
	for lane := range c.memory.Lanes(column, done, len(times)) {
		for ; lane.First < lane.End; lane.Advance() {
			if column.Kind == trace.Read {
				readLane(&lane, times[:lane.End], ticks, uint64(column.Tag), c.earlierReads)
			} else {
				writeLane(&lane, times[:lane.End], ticks, uint64(column.Tag))
			}
			if lane.First >= lane.End {
				break
			}
			c.now.time = times[lane.First] + ticks
			if column.Kind == trace.Read {
				c.read(column.Instruction, column.At(lane.First))
			} else {
				c.write(column.Instruction, column.At(lane.First))
			}
			times[lane.First] = c.now.time
		}
	}
}

// readLane and writeLane stop at the first piece that does not match.
func readLane(lane *shadow.Lane, times []Tick, ticks Tick, tag, earlierReads uint64) {
	i, offset := lane.First, 0
	for base, step, cellStep := lane.Cell, lane.Step, lane.CellStep; uint(i) < uint(len(times)); i, offset = i+step, offset+cellStep {
		cell := (*shadow.Cell)(unsafe.Add(base, offset))
		if cell.A&shadow.TagMask != tag {
			lane.Cell = unsafe.Pointer(cell)
			break
		}
		now := max(times[i]+ticks, cell.A>>shadow.TagBits)
		times[i], cell.B = now, max(now, cell.B&earlierReads)
	}
	lane.First = i
}

func writeLane(lane *shadow.Lane, times []Tick, ticks Tick, tag uint64) {
	i, offset := lane.First, 0
	for base, step, cellStep := lane.Cell, lane.Step, lane.CellStep; uint(i) < uint(len(times)); i, offset = i+step, offset+cellStep {
		cell := (*shadow.Cell)(unsafe.Add(base, offset))
		if cell.A&shadow.TagMask != tag {
			lane.Cell = unsafe.Pointer(cell)
			break
		}
		now := max(times[i]+ticks, cell.A>>shadow.TagBits, cell.B)
		times[i], cell.A, cell.B = now, now<<shadow.TagBits|tag, 0
	}
	lane.First = i
}
