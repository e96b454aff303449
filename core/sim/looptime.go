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

// endOwnIteration takes the own time, the parallel time, and what it cost to start the iteration.
func (l *invocation) endOwnIteration(own, now, taskCost Tick) {
	ticks := own - l.own.atIteration
	l.own.atIteration, l.own.longest = own, max(l.own.longest, ticks)
	if l.iterations <= 1 {
		l.own.ready = now - min(ticks+taskCost, now)
	}
}

func (c *Clock) endOwnIteration(l *invocation) {
	var taskCost Tick
	if l.parallel && l.iterations > 0 {
		taskCost = c.scenario.TaskCost
	}
	l.endOwnIteration(c.ownNow(), c.now.time, taskCost)
}

func (c *Clock) endOwnTime(l *invocation, finish Tick) {
	inSequence := c.ownNow() - l.own.atStart
	inParallel := ownParallel(finish, l.own.ready, l.own.longest, inSequence)
	c.saved += inSequence - inParallel
	total := &c.result.Loops[l.loop]
	if total.open--; total.open == 0 {
		total.Parallel += inParallel
		total.Longest += l.own.longest
	}
}

func ownParallel(finish, ready, longest, inSequence Tick) Tick {
	return min(max(finish-min(ready, finish), longest), inSequence)
}
