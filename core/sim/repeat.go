package sim

// This file times many iterations of a parallel loop at once. They all start
// together, so each has a clock of its own, and each instruction moves them all.

import (
	"slices"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

func (c *Clock) repeat(r *trace.Repeat) bool {
	if !c.nest.InLoop() || c.loops[len(c.loops)-1].iterations == 0 || c.detail != timesOnly || !c.memory.Prepare(r) {
		return false
	}
	together := c.quickLoop != nil && c.quickLoop.parallel && c.canLockstep(r)
	if !together && (r.Depth > 0 || !c.planSerial(r)) {
		return false
	}
	c.work(r.Iter.Ticks)
	if c.Iterate(); c.counts != nil {
		c.counts.Repeat(r, c.sequential)
	}
	if together {
		c.takeTogether(r)
	} else {
		c.takeSerially(r)
	}
	c.endRepeat(r)
	return true
}

func (c *Clock) canLockstep(r *trace.Repeat) bool {
	exact, s := c.scenario.Model == trace.Exact, &c.lockstep
	if r.Meetings.Writes || r.Meetings.Reads && !exact {
		return false
	}
	s.locals, s.sums = s.locals[:0], s.sums[:0]
	for i, closing := 0, -1; i < len(r.Body); i++ {
		column := &r.Body[i]
		if (column.IsAccess() || column.Kind == trace.Use) && len(c.drops[column.A]) > 0 {
			return false
		}
		if column.IsScattered() && column.Kind == trace.Write && !isAloneOrUpdate(r.Body[:i+1], exact) {
			return false
		}
		sharers, written := r.Shares(column)
		if written && c.memory.Match(column.Address, column.Tag).B != 0 { // the iteration before had its sum elsewhere
			return false
		}
		end := 0
		if written || column.Kind == trace.Use && s.local(column.B) < 0 {
			end = sumEnd(r, i)
		}
		switch {
		case end > 0 && i > closing && (exact || end == i+1):
			closing, s.sums = end, append(s.sums, [2]int{i, end})
		case i == closing:
		case end > 0, written, sharers > 1 && !exact, i < closing && column.Kind != trace.Read && column.Kind != trace.Use && column.Kind != trace.Work:
			return false
		case column.Kind.WritesSlot() && s.local(column.B) < 0:
			if slices.ContainsFunc(r.Body[:i+1], func(before trace.Column) bool { return readsSlot(&before, column.B) }) {
				return false
			}
			s.locals = append(s.locals, local{slot: column.B})
		}
	}
	return 3+len(s.locals)+6*r.Depth <= maxVectors
}

// isAloneOrUpdate holds if the last column, which may meet itself, can be taken in one walk with any that goes with it.
func isAloneOrUpdate(columns []trace.Column, exact bool) bool {
	last := len(columns) - 1
	first := slices.IndexFunc(columns, func(c trace.Column) bool { return c.GoesWith(&columns[last]) })
	return first == last || first == last-1 && exact
}

func readsSlot(c *trace.Column, slot uint32) bool {
	return c.Kind == trace.Use && c.B == slot || c.Kind == trace.Copy && c.A == slot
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
		if first.Kind == trace.Use && (readsSlot(column, first.B) || column.Kind.WritesSlot() && column.B == first.B) ||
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

func (c *Clock) takeTogether(r *trace.Repeat) {
	s := &c.lockstep
	s.begin(r.Count, c.now.time)
	for i, sums := 0, s.sums; i < len(r.Body); i++ {
		columns := r.Body[i : i+1]
		if len(sums) > 0 && sums[0][0] == i {
			columns, i, sums = r.Body[i:sums[0][1]+1], sums[0][1], sums[1:]
		} else if c.earlierReads != 0 && isUpdate(r.Body[i:]) {
			columns, i = r.Body[i:i+2], i+1
		}
		for j := range columns {
			s.ticks += columns[j].Ticks
		}
		if isUpdate(columns) {
			c.accessAll(columns, s.times, s.owed+columns[0].Ticks)
			s.owed = 0
		} else if len(columns) > 1 {
			s.owed = c.sum(columns, s.owed)
		} else if s.owed = c.takeAll(columns, s.times, s.owed); columns[0].Kind == trace.Loop {
			s.beginLoop(columns[0].A, c.scenario.runsInParallel(columns[0].A, true))
			i++
		} else {
			c.moveAll(&columns[0])
		}
	}
}

// isUpdate holds for columns that begin by reading an element and writing it back.
func isUpdate(columns []trace.Column) bool {
	return len(columns) > 1 && columns[0].Kind == trace.Read && columns[1].Kind == trace.Write && !columns[0].IsFixed() && columns[0].GoesWith(&columns[1])
}

// moveAll takes a column that waits for nothing.
func (c *Clock) moveAll(column *trace.Column) {
	switch s := &c.lockstep; column.Kind {
	case trace.Iter:
		s.iterate()
	case trace.End:
		s.endLoop(c.result.Loops)
	case trace.Define:
		s.note(s.locals[s.local(column.B)].times, 0)
	case trace.Clear:
		s.fill(s.locals[s.local(column.B)].times, 0)
	case trace.Copy:
		if to, from := s.locals[s.local(column.B)].times, s.local(column.A); from >= 0 {
			s.copy(to, s.locals[from].times)
		} else {
			s.fill(to, c.slots[c.nest.Base+column.A].time)
		}
	}
}

// endRepeat ends all the iterations but the last, which becomes the present.
func (c *Clock) endRepeat(r *trace.Repeat) {
	s, l := &c.lockstep, &c.loops[len(c.loops)-1]
	more, whole := uint64(r.Count-1), s.ticks+r.Iter.Ticks
	// The places of the last iteration and of the others.
	last, others := s.width-1, max(s.width-1, 1)
	var leastSaved, saved Tick
	if own := &s.levels[0]; own.nested {
		leastSaved = slices.Min(own.saved[:others])
		for _, ticks := range own.saved[:others] {
			saved += ticks
		}
		saved *= more / Tick(others)
		c.saved += saved + own.saved[last]
	}
	l.finish.time = max(l.finish.time, latest(s.times[:others])+s.owed+r.Iter.Ticks)
	l.own.longest, l.own.atIteration = max(l.own.longest, whole-leastSaved), l.own.atIteration+more*whole-saved
	l.iterations += more
	c.now.time, c.sequential = s.times[last]+s.owed, c.sequential+more*whole+s.ticks
	for _, register := range s.locals {
		c.slots[c.nest.Base+register.slot].time = register.times[last]
	}
}

// takeAll moves every iteration's time through columns that are no part of a sum, and returns the ticks then owed.
func (c *Clock) takeAll(columns []trace.Column, times vector, owed Tick) Tick {
	s := &c.lockstep
	for i := range columns {
		column := &columns[i]
		switch owed += column.Ticks; {
		case column.IsFixed() && c.memory.Match(column.Address, column.Tag) != nil: // another column may have split it
			cell := c.memory.Match(column.Address, column.Tag)
			waitAll(times[:s.width], owed, cell.A>>shadow.TagBits)
			if cell.B = max(cell.B, latest(times[:s.width])); c.earlierReads == 0 {
				cell.B = times[s.width-1]
			}
		case column.IsAccess():
			c.accessAll(columns[i:i+1], times, owed)
		case column.Kind == trace.Use && s.local(column.B) >= 0:
			s.laterOf(times, times, owed, s.locals[s.local(column.B)].times, 0)
		case column.Kind == trace.Use:
			waitAll(times[:s.width], owed, c.slots[c.nest.Base+column.B].time)
		default:
			continue
		}
		owed = 0
	}
	return owed
}

func waitAll(times []Tick, ticks, until Tick) {
	for i, time := range times {
		times[i] = max(time+ticks, until)
	}
}

// sum passes a value from each iteration to the next, from the first column to the last.
// The columns between only read. They are taken once without that wait, to learn
// what else holds up the write, and again with it, which replaces what the first time left.
func (c *Clock) sum(columns []trace.Column, owed Tick) Tick {
	c.lockstep.widen()
	times := c.lockstep.times[:c.lockstep.count]
	first, between, last := &columns[0], columns[1:len(columns)-1], &columns[len(columns)-1]
	var cell *shadow.Cell
	var ready Tick
	if first.IsAccess() { // canLockstep has made sure that no read is pending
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
	return c.takeAll(between, c.lockstep.times, 0) + last.Ticks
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
	unchained := c.lockstep.vector()
	copy(unchained[:], times)
	c.lockstep.used--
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
