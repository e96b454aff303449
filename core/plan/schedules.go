package plan

import "math"

// This file times one invocation of a loop under each schedule, from the costs of its iterations.

// maxStretches bounds the memory for an invocation. Beyond it, neighbouring iterations are taken at their mean cost.
const maxStretches = 1 << 16

// A stretch is some consecutive iterations, and what each costs.
type stretch struct{ iterations, cost float64 }

func (in *invocation) add(s stretch) {
	if n := len(in.stretches); n > 0 && in.stretches[n-1].cost == s.cost {
		in.stretches[n-1].iterations += s.iterations
	} else if in.stretches = append(in.stretches, s); n == maxStretches {
		in.stretches = coarsened(in.stretches)
	}
}

func (s stretch) ticks() float64 { return s.iterations * s.cost }

// coarsened joins neighbours whose share of the ticks is small, which leaves about half as many at most.
func coarsened(all []stretch) []stretch {
	var small float64
	for _, s := range all {
		small += 4 * s.ticks() / maxStretches
	}
	kept := all[:1]
	for _, s := range all[1:] {
		if last := &kept[len(kept)-1]; last.ticks()+s.ticks() <= small {
			iterations := last.iterations + s.iterations
			*last = stretch{iterations, (last.ticks() + s.ticks()) / iterations}
		} else {
			kept = append(kept, s)
		}
	}
	return kept
}

// inBlocks gives each processor one run of trips, the first runs longer by one if need be. The failing test stays with the last.
func inBlocks(trips []stretch, test float64, procs int) (longest float64) {
	var count int
	for _, s := range trips {
		count += int(s.iterations)
	}
	if procs == 0 || procs > count {
		procs = max(count, 1)
	}
	var block, filled int
	var ticks float64
	for _, s := range trips {
		for left := int(s.iterations); left > 0; {
			size := count / procs
			if block < count%procs {
				size++
			}
			if filled == 0 {
				ticks = 0
			}
			taken := min(left, size-filled)
			ticks, left, filled = ticks+float64(taken)*s.cost, left-taken, filled+taken
			if longest = max(longest, ticks); filled == size {
				block, filled = block+1, 0
			}
			if procs == count { // the rest of the stretch would only repeat that
				break
			}
		}
	}
	return max(longest, ticks+test)
}

// onDemand gives each iteration to the processor that is free first.
func (d *dealer) onDemand(all []stretch) (latest float64) {
	var count float64
	for _, s := range all {
		count, latest = count+s.iterations, max(latest, s.cost)
	}
	procs := float64(d.procs)
	if procs == 0 || count <= procs {
		return latest
	}
	d.free = append(d.free[:0], make([]float64, d.procs)...)
	var rounds float64 // the time that they have all been given alike
	latest = 0
	for _, s := range all {
		for left := s.iterations; left > 0; left-- {
			if left > procs && latest-d.free[0] <= s.cost { // from here on they take turns
				turns := math.Floor((left - 1) / procs)
				rounds, left = rounds+turns*s.cost, left-turns*procs
			}
			latest = max(latest, d.free[0]+s.cost)
			d.free.delayFirst(d.free[0] + s.cost)
		}
	}
	return rounds + latest
}

// earliestFirst is a heap of the times at which processors are free.
type earliestFirst []float64

// delayFirst keeps the order. It runs for most iterations of a run, which is too often for container/heap's interface.
func (h earliestFirst) delayFirst(until float64) {
	at := 0
	for child := 1; child < len(h); at, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1] < h[child] {
			child++
		}
		if until <= h[child] {
			break
		}
		h[at] = h[child]
	}
	h[at] = until
}
