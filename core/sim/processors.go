package sim

// This file hands the iterations of a parallel loop to a limited number of processors.

import "container/heap"

// An Assignment says which processor gets the next iteration.
type Assignment uint8

const (
	// Dynamic picks the processor that is free first.
	Dynamic Assignment = iota
	// Cyclic takes the processors in turn.
	Cyclic
	// Block gives each processor one run of iterations; the first runs are longer by one if need be.
	Block
)

// AssignmentNames is indexed by Assignment.
var AssignmentNames = []string{"dynamic", "cyclic", "block"}

// A TripLog lists the trip counts of a run's parallel invocations, in order.
type TripLog []tripRun

type tripRun struct{ trips, invocations uint64 }

func (log *TripLog) add(iterations uint64, failedTest bool) {
	if failedTest && iterations > 0 {
		iterations--
	}
	if n := len(*log); n > 0 && (*log)[n-1].trips == iterations {
		(*log)[n-1].invocations++
	} else {
		*log = append(*log, tripRun{iterations, 1})
	}
}

// processors serves one loop at a time, as loops inside a parallel one run in sequence.
type processors struct {
	count     uint64
	assign    Assignment
	start     moment
	iteration uint64
	// free says when each processor that has run an iteration is next free.
	free earliestFirst

	trips         uint64
	run, ranInRun int // the position in the trip log
}

func (p *processors) begin(s *Scenario, start moment) {
	p.count, p.assign, p.start, p.iteration, p.free = uint64(s.Procs), s.Assign, start, 0, p.free[:0]
	if p.run < len(s.Trips) {
		p.trips = s.Trips[p.run].trips
		if p.ranInRun++; uint64(p.ranInRun) == s.Trips[p.run].invocations {
			p.run, p.ranInRun = p.run+1, 0
		}
	}
}

// next takes the time at which the last iteration finished, and gives the start of the next.
func (p *processors) next(finished moment) moment {
	k := p.iteration
	p.iteration++
	switch {
	case p.assign == Block && (k == 0 || !StartsBlock(k, p.trips, p.count)):
		return finished
	case p.assign == Block:
		return p.start
	case p.assign == Cyclic && k == 0:
		return finished
	case p.assign == Cyclic:
		return p.nextInTurn(k, finished)
	case k == 0 && finished.time == p.start.time:
		return finished
	}
	return p.nextFree(finished)
}

// StartsBlock reports whether iteration k is the first of a processor's run.
func StartsBlock(k, trips, procs uint64) bool {
	if k >= trips { // the failing test stays with the last trip
		return false
	}
	short, longRuns := trips/procs, trips%procs
	if inLongRuns := longRuns * (short + 1); k >= inLongRuns {
		return (k-inLongRuns)%short == 0
	}
	return k%(short+1) == 0
}

func (p *processors) nextInTurn(k uint64, finished moment) moment {
	if k <= p.count {
		p.free = append(p.free, finished)
	} else {
		p.free[(k-1)%p.count] = finished
	}
	if k < p.count {
		return p.start
	}
	return p.free[k%p.count]
}

// nextFree keeps the idle processors in a heap; the one that just finished is not in it.
func (p *processors) nextFree(finished moment) moment {
	if uint64(len(p.free))+1 < p.count {
		if p.free = append(p.free, finished); uint64(len(p.free))+1 == p.count {
			heap.Init(&p.free)
		}
		return p.start
	}
	if len(p.free) > 0 && p.free[0].time < finished.time {
		finished, p.free[0] = p.free[0], finished
		heap.Fix(&p.free, 0)
	}
	return finished
}

type earliestFirst []moment

func (h earliestFirst) Len() int           { return len(h) }
func (h earliestFirst) Less(i, j int) bool { return h[i].time < h[j].time }
func (h earliestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }

// Push implements heap.Interface.
func (h *earliestFirst) Push(m any) { *h = append(*h, m.(moment)) }

// Pop implements heap.Interface.
func (h *earliestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
