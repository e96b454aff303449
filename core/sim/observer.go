package sim

// This file lets others watch a clock.

import "github.com/headroom/headroom/core/trace"

// An Observer sees every movement of a clock other than work.
type Observer interface {
	// Wait returns the mark that the delayed access, and what follows it, carries on.
	Wait(Wait) Mark
	Jump(Jump)
}

// A Mark is an observer's name for the chain of waits that led to a time.
type Mark uint64

// A Wait is a dependence that delayed an access.
type Wait struct {
	Kind         trace.Dependence
	Source, Sink uint32 // sites
	From, Until  Tick
	Mark         Mark // of the source
}

// A Jump is the boundary of a loop, an iteration or a call: a Loop, Iter, End,
// Call or Return. The run's last jump is an Unwind, to its finishing time.
type Jump struct {
	Kind       trace.Kind
	ID         uint32 // the loop, or the function entered
	From, To   Tick
	Mark       Mark // of To
	Sequential Tick
}

// Now is the parallel time that the events so far have reached.
func (c *Clock) Now() Tick { return c.now.time }

// Remark gives the accesses that follow a mark of the observer's choice, until
// the next wait or jump. It must not be called from within Consume.
func (c *Clock) Remark(mark Mark) { c.now.mark = mark }

func (c *Clock) jump(kind trace.Kind, id uint32, to moment) {
	if c.observer != nil {
		c.report(kind, id, to)
	}
	c.now = to
}

//go:noinline
func (c *Clock) report(kind trace.Kind, id uint32, to moment) {
	c.observer.Jump(Jump{Kind: kind, ID: id, From: c.now.time, To: to.time, Mark: to.mark, Sequential: c.sequential})
}
