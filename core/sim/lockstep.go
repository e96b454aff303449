package sim

// This file is the loops and registers inside the iterations of a Repeat: strategy.go
// and looptime.go again, with a vector for each time.

import (
	"slices"

	"github.com/headroom/headroom/core/trace"
)

// A lockstep is the iterations of a Repeat, all at one instruction. Its buffers serve the next.
type lockstep struct {
	times []Tick
	owed  Tick // has yet to be added to the times
	ticks Tick // since the iterations began, in sequence
	// levels are the Repeat's own loop and the open ones inside it.
	levels []level
	locals []local
	sums   [][2]int // their first and last columns
	pool   [][trace.MaxRepeats]Tick
	used   int
}

type level struct {
	loop                 uint32
	parallel             bool
	iterations           int
	atStart, atIteration Tick
	start, finish, ready []Tick
	// The loops inside have saved so much in this iteration, if nested, and in those before it.
	saved, savedBefore []Tick
	nested             bool
	// The longest iteration with loops inside, and without.
	longest     []Tick
	longestFlat Tick
	used        int // of the pool, before this level
}

// A local is a register that each iteration writes before it reads it.
type local struct {
	slot  uint32
	times []Tick
}

// maxVectors bounds what a Repeat may take from the pool: 3, one for each local, and 6 for each level.
const maxVectors = 64

func (s *lockstep) begin(count int, now Tick) {
	if s.pool == nil {
		s.pool = make([][trace.MaxRepeats]Tick, maxVectors)
	}
	s.times, s.owed, s.ticks, s.used = s.pool[0][:count], 0, 0, 1
	fill(s.times, now)
	s.levels = append(s.levels[:0], level{saved: s.vector()})
	for i := range s.locals {
		s.locals[i].times = s.vector()
	}
}

func (s *lockstep) vector() []Tick {
	s.used++
	return s.pool[s.used-1][:len(s.times)]
}

func (s *lockstep) local(slot uint32) int {
	return slices.IndexFunc(s.locals, func(l local) bool { return l.slot == slot })
}

func fill(times []Tick, time Tick) {
	times[0] = time
	for filled := 1; filled < len(times); {
		filled += copy(times[filled:], times[:filled])
	}
}

// laterOf sets each time to the later of two, each with its own ticks added.
func laterOf(times, a []Tick, aTicks Tick, b []Tick, bTicks Tick) {
	a, b = a[:len(times)], b[:len(times)]
	for i := range times {
		times[i] = max(a[i]+aTicks, b[i]+bTicks)
	}
}

// note copies the present.
func (s *lockstep) note(to []Tick) { laterOf(to, s.times, s.owed, s.times, s.owed) }

// beginLoop takes the first Iter too.
func (s *lockstep) beginLoop(loop uint32, parallel bool) {
	l := level{loop: loop, parallel: parallel, iterations: 1, atStart: s.ticks, atIteration: s.ticks, used: s.used}
	l.start, l.finish, l.ready, l.saved, l.savedBefore, l.longest = s.vector(), s.vector(), s.vector(), s.vector(), s.vector(), s.vector()
	s.note(l.start)
	clear(l.finish)
	clear(l.savedBefore)
	clear(l.longest)
	s.levels = append(s.levels, l)
}

func (s *lockstep) endIteration(l *level) {
	ticks := s.ticks - l.atIteration
	if l.atIteration = s.ticks; !l.nested {
		if l.longestFlat = max(l.longestFlat, ticks); l.iterations <= 1 {
			laterOf(l.ready, s.times, s.owed-ticks, s.times, s.owed-ticks) // the clock has gone on by at least as much
		}
		return
	}
	for i, saved := range l.saved {
		l.longest[i], l.savedBefore[i] = max(l.longest[i], ticks-saved), l.savedBefore[i]+saved
		if now := s.times[i] + s.owed; l.iterations <= 1 {
			l.ready[i] = now - min(ticks-saved, now)
		}
	}
	l.nested = false
}

func (s *lockstep) iterate() {
	l := &s.levels[len(s.levels)-1]
	s.endIteration(l)
	if l.iterations++; l.parallel {
		laterOf(l.finish, l.finish, 0, s.times, s.owed)
		copy(s.times, l.start)
		s.owed = 0
	}
}

func (s *lockstep) endLoop(totals []LoopTime) {
	l, outer := &s.levels[len(s.levels)-1], &s.levels[len(s.levels)-2]
	s.endIteration(l)
	laterOf(s.times, s.times, s.owed, l.finish, 0)
	if !outer.nested {
		clear(outer.saved)
	}
	var parallel, longest Tick
	ticks, count := s.ticks-l.atStart, len(s.times)
	ready, savedBefore, nestedLongest, saved := l.ready[:count], l.savedBefore[:count], l.longest[:count], outer.saved[:count]
	for i, finish := range s.times {
		own := max(l.longestFlat, nestedLongest[i])
		inParallel := ownParallel(finish, ready[i], own, ticks-savedBefore[i])
		saved[i], parallel, longest = saved[i]+ticks-inParallel, parallel+inParallel, longest+own
	}
	if total := &totals[l.loop]; total.open == 0 {
		total.Parallel, total.Longest = total.Parallel+parallel, total.Longest+longest
	}
	outer.nested, s.owed, s.used, s.levels = true, 0, l.used, s.levels[:len(s.levels)-1]
}
