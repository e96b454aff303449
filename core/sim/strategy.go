package sim

// This file holds the strategies: the rules that move the clock back at the
// boundaries of loops and calls.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/trace"
)

// A Strategy is a set of ways to overlap work.
type Strategy uint8

const (
	// Doacross starts every iteration when its loop starts.
	Doacross Strategy = 1 << iota
	// Dataflow also starts a nested loop when the loop around it started.
	Dataflow
	// Recursive starts a recursive call when the first invocation started.
	Recursive
	// Calls starts a new segment at every call and return.
	Calls
)

// StrategyNames is indexed by a Strategy's bit.
var StrategyNames = []string{"doacross", "dataflow", "recursive", "calls"}

func (s Strategy) String() string {
	var names []string
	for bit, name := range StrategyNames {
		if s&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// An invocation is one run of a loop.
type invocation struct {
	loop           uint32
	parallel       bool
	start, finish  moment
	firstStamp     uint64
	iterationStamp uint64
	iterations     uint64
	// region is 1 + the index of the innermost parallel loop, this one included.
	region int
	own    ownTime
}

type call struct {
	function uint32
	made     moment
	finish   moment // of the invocations that it is the first of
	depth    int    // of open loops
	first    int    // 1 + the index of the first invocation, if this one is recursive
	shadowed int    // the function's firstCall before this call
}

// runsInParallel decides for a loop, which may lie inside a parallel one.
func (s *Scenario) runsInParallel(loop uint32, nested bool) bool {
	return s.Strategy&(Doacross|Dataflow) != 0 && (s.Only == nil || s.Only[loop]) && (s.Procs == 0 || !nested)
}

// BeginLoop implements trace.Follower.
func (c *Clock) BeginLoop(loop uint32) {
	if c.counts != nil {
		c.counts.BeginLoop(loop, c.sequential)
	}
	s := &c.scenario
	c.stamp++
	start, region := c.now, 0
	if n := len(c.loops); n > 0 {
		region = c.loops[n-1].region
		if s.Strategy&Dataflow != 0 {
			start = c.loops[n-1].start
		}
	}
	parallel := s.runsInParallel(loop, region > 0)
	if parallel {
		region = len(c.loops) + 1
		if s.Procs > 0 {
			c.limited.begin(s, start)
		}
	}
	c.loops = append(c.loops, invocation{})
	l := &c.loops[len(c.loops)-1]
	l.loop, l.parallel, l.region = loop, parallel, region
	l.start, l.finish = start, c.now
	l.firstStamp, l.iterationStamp = c.stamp, c.stamp
	c.beginOwnTime(l)
	if c.detail == everything && c.watched == 0 && c.dropsAntiOf(loop) {
		c.watched = len(c.loops)
	}
	c.findQuickLoop()
	c.jump(trace.Loop, loop, c.now)
}

func (c *Clock) dropsAntiOf(loop uint32) bool {
	return slices.ContainsFunc(c.scenario.Drops, func(d Drop) bool {
		return d.Kinds&trace.Anti != 0 && d.Carrier != nil && d.Carrier(loop)
	})
}

// Iterate implements trace.Follower.
func (c *Clock) Iterate() {
	if c.counts != nil {
		c.counts.Iterate(c.sequential)
	}
	l := &c.loops[len(c.loops)-1]
	c.stamp++
	l.iterationStamp = c.stamp
	c.endOwnIteration(l)
	l.iterations++
	start := c.now
	if l.parallel {
		l.finish, start = later(l.finish, c.now), c.nextStart(l, c.now)
	}
	c.jump(trace.Iter, l.loop, start)
}

// nextStart gives the start of a parallel loop's next iteration, after one that has finished.
func (c *Clock) nextStart(l *invocation, finished moment) moment {
	start := l.start
	if c.scenario.Procs > 0 {
		start = c.limited.next(finished)
	}
	start.time += c.scenario.TaskCost
	c.result.Overhead += c.scenario.TaskCost
	return start
}

// EndLoop implements trace.Follower.
func (c *Clock) EndLoop(failedTest bool) {
	if c.counts != nil {
		c.counts.EndLoop(failedTest, c.sequential)
	}
	l := &c.loops[len(c.loops)-1]
	c.endOwnIteration(l)
	finish := c.now
	if l.parallel {
		finish = later(finish, l.finish)
		if c.scenario.Procs > 0 {
			c.result.Trips.add(l.iterations, failedTest)
		}
	}
	c.endOwnTime(l, finish.time)
	if c.watched == len(c.loops) {
		c.watched = 0
	}
	c.loops = c.loops[:len(c.loops)-1]
	c.findQuickLoop()
	c.jump(trace.End, l.loop, finish)
}

// Enter implements trace.Follower.
func (c *Clock) Enter(function uint32) {
	c.slots = trace.Slots(&c.nest, c.slots)
	start := c.now
	if c.scenario.Strategy&Calls != 0 {
		start = c.newSegment()
	} else if c.scenario.Strategy&Recursive != 0 {
		start = c.recurse(function)
	}
	c.jump(trace.Call, function, start)
}

// Leave implements trace.Follower.
func (c *Clock) Leave() {
	resume := c.now
	if c.scenario.Strategy&Calls != 0 {
		resume = c.newSegment()
	} else if c.scenario.Strategy&Recursive != 0 {
		resume = c.returnFromRecursion()
	}
	c.jump(trace.Return, 0, resume)
}

func (c *Clock) newSegment() moment {
	region := &c.whole
	if n := len(c.loops); n > 0 && c.loops[n-1].region > 0 {
		region = &c.loops[c.loops[n-1].region-1]
	}
	region.finish = later(region.finish, c.now)
	return region.start
}

func (c *Clock) recurse(function uint32) moment {
	first := c.firstCall[function]
	this := call{function: function, made: c.now, depth: len(c.loops), shadowed: first}
	start := c.now
	if first > 0 && c.calls[first-1].depth == this.depth {
		this.first = first
		if made := c.calls[first-1].made; made.time < start.time {
			start = made
		}
	} else {
		c.firstCall[function] = len(c.calls) + 1
	}
	c.calls = append(c.calls, this)
	return start
}

func (c *Clock) returnFromRecursion() moment {
	this := c.calls[len(c.calls)-1]
	c.calls = c.calls[:len(c.calls)-1]
	c.firstCall[this.function] = this.shadowed
	if this.first == 0 {
		return later(c.now, this.finish)
	}
	first := &c.calls[this.first-1]
	first.finish = later(first.finish, c.now)
	return this.made
}
