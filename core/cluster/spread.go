package cluster

// This file spreads the iterations of a loop over the clusters. It is list
// scheduling in the trace's order: under dynamic assignment each iteration goes
// where it can start first, counting the message that takes it there.

import (
	"container/heap"

	"github.com/headroom/headroom/core/sim"
)

// A worker is a cluster, or a part of one, that has joined the loop.
type worker struct {
	cluster, part int
	// distance is the latency to the cluster where the loop began.
	distance        sim.Tick
	began, finished sim.Tick
	// free is when it can start another iteration.
	free sim.Tick
	// warm says that its pipeline is full.
	warm bool
}

// spread serves one loop at a time, as the loops inside it stay in their clusters.
type spread struct {
	// depth is the number of open regions in the loop's own code, or 0 if no loop is spread.
	depth, loop, parts int
	order              []uint16
	start, finish      sim.Tick
	iteration, trips   uint64
	// workers have joined in order of distance. Under dynamic assignment they are a heap, with the current one on top.
	workers earliestFirst
	current int
	// cold says that the loop's own code runs unscheduled in this iteration.
	cold bool
}

func (r *run) beginSpread(loop int) {
	s := &r.spread
	r.release()
	*s = spread{depth: len(r.open), loop: loop, parts: r.parts[loop], order: r.network.around(r.cluster), start: r.now, trips: r.clock.Trips(), workers: s.workers[:0]}
	s.workers = append(s.workers, r.newcomer())
	r.now = s.workers[0].free
}

// newcomer is the nearest worker that has not joined.
func (r *run) newcomer() worker {
	s := &r.spread
	cluster := int(s.order[len(s.workers)/s.parts])
	w := worker{cluster: cluster, part: len(s.workers) % s.parts, distance: r.network.latency(int(s.order[0]), cluster)}
	if w.free = s.start + w.distance; r.threads != nil {
		w.free = max(w.free, r.threads.calendars[cluster].end())
	}
	w.began = w.free
	return w
}

func (r *run) endTask() {
	s := &r.spread
	w := &s.workers[s.current]
	w.finished, w.free, s.finish = r.now, r.now, max(s.finish, r.now+w.distance)
	if !r.network.Overlap && r.question.Assign == sim.Dynamic { // it asks for more, and waits
		w.free += 2 * w.distance
	}
}

func (r *run) nextTask() {
	s := &r.spread
	r.endTask()
	if r.question.Assign == sim.Dynamic {
		r.pickEarliest()
	} else if s.current = s.inTurn(r.question.Assign); s.current == len(s.workers) {
		s.workers = append(s.workers, r.newcomer())
	}
	w := &s.workers[s.current]
	// A pipeline overlaps the iterations of one cluster. It must fill, and it drains whenever one waits for another cluster's.
	s.cold = r.innermost[s.loop] && (!w.warm || r.chained[s.loop])
	s.iteration, w.warm, r.now = s.iteration+1, true, w.free+r.question.TaskCost
	r.moveTo(w.cluster, w.part, s.parts)
}

func (s *spread) capacity() uint64 { return uint64(len(s.order) * s.parts) }

func (r *run) pickEarliest() {
	s := &r.spread
	if heap.Fix(&s.workers, 0); uint64(len(s.workers)) < s.capacity() {
		if w := r.newcomer(); w.free < s.workers[0].free {
			s.workers = append(s.workers, w)
			heap.Fix(&s.workers, len(s.workers)-1)
		}
	}
}

// inTurn gives the next iteration's worker under cyclic or block assignment.
func (s *spread) inTurn(assign sim.Assignment) int {
	switch {
	case assign == sim.Cyclic:
		return int(s.iteration % s.capacity())
	case s.iteration > 0 && sim.StartsBlock(s.iteration, s.trips, s.capacity()):
		return s.current + 1
	}
	return s.current
}

func (r *run) endSpread(failedTest bool) {
	s := &r.spread
	r.endTask()
	if r.Iterations += s.iteration; failedTest && s.iteration > 0 {
		r.Iterations--
	}
	s.depth, s.cold, r.now = 0, false, s.finish
	if r.moveTo(int(s.order[0]), 0, 1); r.threads != nil {
		for _, w := range s.workers {
			r.threads.calendars[w.cluster].book(w.began, w.finished)
		}
		r.resume()
	}
}

type earliestFirst []worker

func (h earliestFirst) Len() int           { return len(h) }
func (h earliestFirst) Less(i, j int) bool { return h[i].free < h[j].free }
func (h earliestFirst) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }

// Push implements heap.Interface.
func (h *earliestFirst) Push(w any) { *h = append(*h, w.(worker)) }

// Pop implements heap.Interface.
func (h *earliestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
