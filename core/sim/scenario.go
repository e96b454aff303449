// Package sim simulates a sequential trace in parallel, as Larus's opp did.
//
// A Clock walks the trace in order and keeps one number, now: the parallel
// time of the current event. Work adds to it, an access raises it to the time
// of each access that it depends on, and a strategy moves it back. Scenarios
// differ in their clocks alone, so any number can follow one run.
package sim

import (
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/trace"
)

// A Tick is one cycle of the machine.
type Tick = uint64

// A Scenario is one way of running a program in parallel.
type Scenario struct {
	Machine  *machine.Machine
	Model    trace.Model
	Strategy Strategy
	Drops    []Drop

	// Only says, by loop, which run in parallel. Nil means all.
	Only []bool
	// Procs limits the processors of a parallel loop. 0 means no limit.
	Procs    int
	Assign   Assignment
	TaskCost Tick
	SyncCost Tick
	// Trips are those of an earlier pass with the same Only. Block assignment needs them.
	Trips TripLog
}

// A Drop is an optimization: the dependences that it matches delay nothing.
type Drop struct {
	Kinds    trace.Dependence
	Lifetime Lifetime
	// Sink selects dependences by their second access. Nil means any.
	Sink func(site uint32) bool
	// Carrier selects dependences by the loop that carries them. Nil means
	// that they need not be carried, except that flows must be.
	Carrier func(loop uint32) bool
	// Uncarried drops even the flows that no loop carries.
	Uncarried bool
}

// A Lifetime selects dependences by the kind of object that they are about.
type Lifetime uint8

// The lifetimes.
const (
	AnyObject Lifetime = iota
	StaticObject
	DynamicObject
)

// A Result is what a clock found.
type Result struct {
	Sequential Tick
	Parallel   Tick
	// Overhead is the sum of all task costs.
	Overhead Tick
	// Loops holds each loop's times, in the program's order.
	Loops []LoopTime
	// Trips is filled where the processors are limited.
	Trips TripLog
	// Pieces is the most pieces of memory that had a history at once.
	Pieces int
}

// Speedup is the ratio of two times. Nothing to do counts as no speedup.
func Speedup(sequential, parallel Tick) float64 {
	if parallel == 0 {
		return 1
	}
	return float64(sequential) / float64(parallel)
}

// Speedup is the sequential time over the parallel time.
func (r Result) Speedup() float64 { return Speedup(r.Sequential, r.Parallel) }
