package sim

// This file gives each loop a time of its own. Under doacross a nested loop
// spends much of its span waiting for earlier iterations of the loops around
// it, which says nothing about the nested loop, so those waits are left out.
//
// Every wait of a first iteration is of that kind, and so is every wait in a
// loop that carries nothing. Both times below are therefore exact for an
// outermost loop, and for a nested one whose inputs arrive together.

// LoopTime sums a loop's invocations, leaving out those inside another of its own.
type LoopTime struct {
	// Parallel runs from when the first iteration could have started to the finish.
	Parallel Tick
	// Longest is the longest iteration without its waits: the loop's time if it carries nothing.
	Longest Tick

	open int
}

// ownTime is measured on a second clock, ownNow, which never waits and which
// charges each finished loop its own time.
type ownTime struct {
	atStart, atIteration Tick
	longest              Tick
	ready                Tick // in parallel time
}

func (c *Clock) ownNow() Tick { return c.sequential - c.saved }

func (c *Clock) beginOwnTime(l *invocation) {
	l.own.atStart, l.own.atIteration = c.ownNow(), c.ownNow()
	c.result.Loops[l.loop].open++
}

func (c *Clock) endOwnIteration(l *invocation) {
	now := c.ownNow()
	ticks := now - l.own.atIteration
	l.own.atIteration, l.own.longest = now, max(l.own.longest, ticks)
	if l.iterations <= 1 {
		if l.parallel && l.iterations == 1 {
			ticks += c.scenario.TaskCost
		}
		l.own.ready = c.now.time - min(ticks, c.now.time)
	}
}

func (c *Clock) endOwnTime(l *invocation, finish Tick) {
	inSequence := c.ownNow() - l.own.atStart
	inParallel := min(max(finish-min(l.own.ready, finish), l.own.longest), inSequence)
	c.saved += inSequence - inParallel
	total := &c.result.Loops[l.loop]
	if total.open--; total.open == 0 {
		total.Parallel += inParallel
		total.Longest += l.own.longest
	}
}
