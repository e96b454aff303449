package sim

// This file times a Repeat whose iterations wait for each other. They go in
// order, but with every cell found beforehand, and nothing to do between them.

import (
	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// A serialStep is a column with the work before it. The masks are all ones for the times that it waits for.
type serialStep struct {
	kind              trace.Kind
	ticks, tag        uint64
	forWrite, forRead uint64
	cells             *shadow.Cells
	slot, from        *origin
}

type serial struct {
	steps []serialStep
	cells []*shadow.Cells // kept for their buffers
	// nothing is what a Clear copies.
	nothing origin
}

// planSerial says whether it can take the Repeat.
func (c *Clock) planSerial(r *trace.Repeat) bool {
	s, accesses := &c.serial, 0
	s.steps, c.lockstep.owed = s.steps[:0], 0
	for i := range r.Body {
		column := &r.Body[i]
		if c.lockstep.owed += column.Ticks; column.Kind == trace.Work {
			continue
		}
		step := serialStep{kind: column.Kind, ticks: c.lockstep.owed, tag: uint64(column.Tag)}
		if column.IsAccess() || column.Kind == trace.Use {
			var known bool
			if step.forWrite, step.forRead, known = c.waitMasks(column.Instruction); !known {
				return false
			}
		}
		if i > 0 && column.GoesWith(&r.Body[i-1]) {
			step.cells = s.cells[accesses-1]
		} else if column.IsAccess() {
			if accesses == len(s.cells) {
				s.cells = append(s.cells, new(shadow.Cells))
			}
			if step.cells, accesses = s.cells[accesses], accesses+1; !c.memory.Find(column, step.cells[:r.Count]) {
				return false
			}
		} else if step.slot, step.from = &c.slots[c.nest.Base+column.B], &s.nothing; column.Kind == trace.Copy {
			step.from = &c.slots[c.nest.Base+column.A]
		}
		s.steps, c.lockstep.owed = append(s.steps, step), 0
	}
	return true
}

// waitMasks fails if the Drops at a site cover only some of the dependences of a kind.
func (c *Clock) waitMasks(in *trace.Instruction) (forWrite, forRead uint64, known bool) {
	forWrite, forRead = ^uint64(0), ^uint64(0)
	onWrite := trace.Flow
	if in.Kind == trace.Write {
		onWrite = trace.Output
	}
	for _, drop := range c.drops[in.A] {
		if drop.Lifetime != AnyObject {
			return 0, 0, false
		}
		if drop.Kinds&onWrite != 0 {
			forWrite = 0
		}
		if drop.Kinds&trace.Anti != 0 {
			forRead = 0
		}
	}
	return forWrite, forRead, true
}

// takeSerially leaves the time of each iteration's last step in the lockstep.
func (c *Clock) takeSerially(r *trace.Repeat) {
	s, l := &c.lockstep, &c.loops[len(c.loops)-1]
	owed, now := s.owed, c.now.time
	s.locals = s.locals[:0]
	s.begin(r.Count, now)
	s.width, s.owed = r.Count, owed
	for i := range r.Body {
		s.ticks += r.Body[i].Ticks
	}
	times, between := s.times[:r.Count], owed+r.Iter.Ticks
	switch {
	case !l.parallel:
		c.runSerially(times, 0, now, ^uint64(0), between)
	case l == c.quickLoop:
		c.runSerially(times, 0, now, 0, now)
	default:
		c.runSerially(times[:1], 0, now, 0, 0)
		for i := 1; i < len(times); i++ {
			c.runSerially(times[:i+1], i, c.nextStart(l, moment{time: times[i-1] + between}).time, 0, 0)
		}
	}
}

// runSerially takes iterations from i on. Each but the first starts at the time of the one before, masked, plus restart.
func (c *Clock) runSerially(times []Tick, i int, now Tick, mask uint64, restart Tick) {
	for steps := c.serial.steps; uint(i) < uint(len(times)); i++ {
		for j := range steps {
			s := &steps[j]
			now += s.ticks
			if s.kind == trace.Read {
				cell := c.directory.At(s.cells[uint(i)%trace.MaxRepeats])
				now = max(now, cell.A>>shadow.TagBits&s.forWrite)
				cell.B = max(now, cell.B&c.earlierReads)
				continue
			}
			if s.kind == trace.Write {
				cell := c.directory.At(s.cells[uint(i)%trace.MaxRepeats])
				now = max(now, cell.A>>shadow.TagBits&s.forWrite, cell.B&s.forRead)
				cell.A, cell.B = now<<shadow.TagBits|s.tag, 0
				continue
			}
			switch s.kind {
			case trace.Use:
				now = max(now, s.slot.time&s.forWrite)
			case trace.Define:
				s.slot.time = now
			default:
				s.slot.time = s.from.time
			}
		}
		times[i], now = now, now&mask+restart
	}
}
