package sim

// This file is the loops and registers inside the iterations of a Repeat: strategy.go
// and looptime.go again, with a vector for each time.

import (
	"slices"

	"github.com/headroom/headroom/core/trace"
)

// A vector has a time for each iteration of a Repeat.
type vector = *[trace.MaxRepeats]Tick

// A lockstep is the iterations of a Repeat, all at one instruction. Its buffers serve the next.
type lockstep struct {
	times vector
	// Only width places of each vector are in use. That is 1 for as long as all count iterations keep the same time.
	width, count int
	owed         Tick // has yet to be added to the times
	ticks        Tick // since the iterations began, in sequence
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
	start, finish, ready vector
	// The loops inside have saved so much in this iteration, if nested, and in those before it.
	saved, savedBefore vector
	nested             bool
	// The longest iteration with loops inside, and without.
	longest     vector
	longestFlat Tick
	used        int // of the pool, before this level
}

// A local is a register that each iteration writes before it reads it.
type local struct {
	slot  uint32
	times vector
}

// maxVectors bounds what a Repeat may take from the pool: 3, one for each local, and 6 for each level.
const maxVectors = 64

func (s *lockstep) begin(count int, now Tick) {
	if s.pool == nil {
		s.pool = make([][trace.MaxRepeats]Tick, maxVectors)
	}
	s.width, s.count, s.owed, s.ticks, s.used = 1, count, 0, 0, 0
	s.times = s.vector()
	s.times[0] = now
	s.levels = append(s.levels[:0], level{saved: s.vector()})
	for i := range s.locals {
		s.locals[i].times = s.vector()
	}
}

// widen gives each iteration times of its own.
func (s *lockstep) widen() {
	if s.width == 1 {
		s.width = s.count
		for i := range s.used {
			s.fill(&s.pool[i], s.pool[i][0])
		}
	}
}

func (s *lockstep) vector() vector {
	s.used++
	return &s.pool[s.used-1]
}

func (s *lockstep) local(slot uint32) int {
	return slices.IndexFunc(s.locals, func(l local) bool { return l.slot == slot })
}

func (s *lockstep) fill(times vector, time Tick) {
	times[0] = time
	for filled := 1; filled < s.width; {
		filled += copy(times[filled:s.width], times[:filled])
	}
}

func (s *lockstep) copy(to, from vector) { copy(to[:s.width], from[:s.width]) }

// laterOf sets each time to the later of two, each with its own ticks added.
func (s *lockstep) laterOf(times, a vector, aTicks Tick, b vector, bTicks Tick) {
	for i := range times[:s.width] {
		times[i] = max(a[i]+aTicks, b[i]+bTicks)
	}
}

// note copies the present, so many ticks later.
func (s *lockstep) note(to vector, ticks Tick) {
	for i, time := range s.times[:s.width] {
		to[i] = time + s.owed + ticks
	}
}

// beginLoop takes the first Iter too.
func (s *lockstep) beginLoop(loop uint32, parallel bool) {
	l := level{loop: loop, parallel: parallel, iterations: 1, atStart: s.ticks, atIteration: s.ticks, used: s.used}
	l.start, l.finish, l.ready, l.saved, l.savedBefore, l.longest = s.vector(), s.vector(), s.vector(), s.vector(), s.vector(), s.vector()
	s.note(l.start, 0)
	clear(l.finish[:s.width])
	clear(l.savedBefore[:s.width])
	clear(l.longest[:s.width])
	s.levels = append(s.levels, l)
}

func (s *lockstep) endIteration(l *level) {
	ticks := s.ticks - l.atIteration
	if l.atIteration = s.ticks; !l.nested {
		if l.longestFlat = max(l.longestFlat, ticks); l.iterations <= 1 {
			s.note(l.ready, -ticks) // the clock has gone on by at least as much
		}
		return
	}
	for i, saved := range l.saved[:s.width] {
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
		s.laterOf(l.finish, l.finish, 0, s.times, s.owed)
		s.copy(s.times, l.start)
		s.owed = 0
	}
}

func (s *lockstep) endLoop(totals []LoopTime) {
	l, outer := &s.levels[len(s.levels)-1], &s.levels[len(s.levels)-2]
	s.endIteration(l)
	s.laterOf(s.times, s.times, s.owed, l.finish, 0)
	if !outer.nested {
		clear(outer.saved[:s.width])
	}
	var parallel, longest Tick
	ticks := s.ticks - l.atStart
	for i, finish := range s.times[:s.width] {
		own := max(l.longestFlat, l.longest[i])
		inParallel := ownParallel(finish, l.ready[i], own, ticks-l.savedBefore[i])
		outer.saved[i], parallel, longest = outer.saved[i]+ticks-inParallel, parallel+inParallel, longest+own
	}
	if total, each := &totals[l.loop], Tick(s.count/s.width); total.open == 0 {
		total.Parallel, total.Longest = total.Parallel+each*parallel, total.Longest+each*longest
	}
	outer.nested, s.owed, s.used, s.levels = true, 0, l.used, s.levels[:len(s.levels)-1]
}
