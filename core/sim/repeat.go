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
	exact := c.scenario.Model == trace.Exact
	for i, closing := 0, -1; i < len(r.Body); i++ {
		column := &r.Body[i]
		if (column.IsAccess() || column.Kind == trace.Use) && len(c.drops[column.A]) > 0 || column.Kind == trace.Copy || column.Kind == trace.Clear {
			return false
		}
		sharers, written := r.Shares(column)
		switch end := sumEnd(r, i); {
		case end > 0 && i > closing && (exact || end == i+1):
			closing = end
		case i == closing:
		case end > 0, written, column.Kind == trace.Define, column.Kind == trace.Write && i < closing, sharers > 1 && !exact:
			return false
		}
	}
	independent, sharesReads, _ := r.Independent()
	return independent && c.memory.Holds(r.Body) && (!sharesReads || exact)
}

// sumEnd finds a sum: a register or a fixed place that each iteration reads once and
// later writes once. Given the read, it returns the column of the write, and else 0.
func sumEnd(r *trace.Repeat, begin int) (end int) {
	first, steps := &r.Body[begin], 0
	if first.Kind != trace.Use && (first.Kind != trace.Read || !first.IsFixed()) {
		return 0
	}
	for i := range r.Body {
		column := &r.Body[i]
		if first.Kind == trace.Use && (column.Kind == trace.Use || column.Kind == trace.Define) && column.B == first.B ||
			first.IsFixed() && column.IsFixed() && column.Address == first.Address {
			if steps++; i > begin && (column.Kind == trace.Define || column.Kind == trace.Write) {
				end = i
			}
		}
	}
	if steps != 2 {
		return 0
	}
	return end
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
	for i := 0; i < len(r.Body); i++ {
		if end := sumEnd(r, i); end > 0 {
			owed, i = c.sum(r.Body[i:end+1], times, owed), end
		} else {
			owed = c.takeAll(r.Body[i:i+1], times, owed)
		}
	}
	for i := range r.Body {
		body += r.Body[i].Ticks
	}
	more, whole := uint64(r.Count-1), body+r.Iter.Ticks
	l.finish.time = max(l.finish.time, latest(times[:more])+owed+r.Iter.Ticks)
	l.own.longest, l.own.atIteration = max(l.own.longest, whole), l.own.atIteration+more*whole
	l.iterations, c.stamp = l.iterations+more, c.stamp+more
	l.iterationStamp = c.stamp
	c.now.time, c.sequential = times[more]+owed, c.sequential+more*whole+body
	return true
}

// takeAll moves every iteration's time through columns that are no part of a sum, and returns the ticks then owed.
func (c *Clock) takeAll(columns []trace.Column, times []Tick, owed Tick) Tick {
	for i := range columns {
		column := &columns[i]
		switch owed += column.Ticks; {
		case column.IsFixed() && c.memory.Match(column.Address, column.Tag) != nil: // another column may have split it
			cell := c.memory.Match(column.Address, column.Tag)
			waitAll(times, owed, cell.A>>shadow.TagBits)
			if cell.B = max(cell.B, latest(times)); c.earlierReads == 0 {
				cell.B = times[len(times)-1]
			}
		case column.IsAccess():
			c.accessAll(column, times, owed)
		case column.Kind == trace.Use:
			waitAll(times, owed, c.slots[c.nest.Base+column.B].time)
		default:
			continue
		}
		owed = 0
	}
	return owed
}

func waitAll(times []Tick, ticks, until Tick) {
	done := 0
	if x86.HasVectors && len(times) >= 4 {
		waitQuads(&times[0], len(times)/4, ticks, until)
		done = len(times) &^ 3
	}
	for i, time := range times[done:] {
		times[done+i] = max(time+ticks, until)
	}
}

// sum passes a value from each iteration to the next, from the first column to the last.
// The columns between only read. They are taken once without that wait, to learn
// what else holds up the write, and again with it, which replaces what the first time left.
func (c *Clock) sum(columns []trace.Column, times []Tick, owed Tick) Tick {
	first, between, last := &columns[0], columns[1:len(columns)-1], &columns[len(columns)-1]
	var cell *shadow.Cell
	var ready Tick
	if first.IsAccess() { // the iteration before wrote it last, so no read is pending
		cell = c.memory.Match(first.Address, first.Tag)
		ready = cell.A >> shadow.TagBits
	} else {
		ready = c.slots[c.nest.Base+first.B].time
	}
	owed += first.Ticks
	if len(between) == 0 {
		ready = chain(times, owed, last.Ticks, ready)
	} else {
		ready = c.chainAcross(between, times, owed, last.Ticks, ready)
	}
	if cell != nil {
		cell.A = ready<<shadow.TagBits | uint64(first.Tag)
	} else {
		c.slots[c.nest.Base+first.B].time = ready
	}
	return c.takeAll(between, times, 0) + last.Ticks
}

// chain makes each time that of the read, and returns that of the last write.
func chain(times []Tick, untilRead, untilWrite, ready Tick) Tick {
	for i, time := range times {
		times[i] = max(time+untilRead, ready)
		ready = times[i] + untilWrite
	}
	return ready
}

func (c *Clock) chainAcross(between []trace.Column, times []Tick, untilRead, untilWrite, ready Tick) Tick {
	unchained := c.unchained[:copy(c.unchained[:], times)]
	owed := c.takeAll(between, unchained, untilRead) + untilWrite
	for i := range between {
		untilWrite += between[i].Ticks
	}
	for i, time := range times {
		times[i] = max(time+untilRead, ready)
		ready = max(times[i]+untilWrite, unchained[i]+owed)
	}
	return ready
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
