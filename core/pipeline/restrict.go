package pipeline

// This file has older techniques as restricted cases of OPT: the same body and dependences, with fewer choices.

import (
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

// A Restriction narrows the patterns that may be chosen.
type Restriction string

// The restrictions. The zero value is none.
const (
	// Doacross gives each iteration to one processor, which issues its operations in order.
	Doacross Restriction = "doacross"
	// Vector takes a strip of iterations at a time: first what needs no recurrence, then the recurrences, then the rest.
	Vector Restriction = "vectorization"
)

// Strip is the length of a vector, as on the Cray-1.
const Strip = 64

// keepOrder adds the dependences that doacross has.
func (b *body) keepOrder() {
	last := len(b.steps) - 1
	for op := range last {
		b.dependences = append(b.dependences, Dependence{op, op + 1, 1, 0, Control})
	}
	if procs := b.Graph.Procs; procs > 0 {
		b.dependences = append(b.dependences, Dependence{last, 0, 1, procs, Control})
	}
}

// isInduction reports whether a step only adds an invariant to an earlier result of its own.
func (b *body) isInduction(op int) bool {
	s := b.steps[op]
	return slices.Contains([]string{"add", "sub", vliw.Displace, vliw.Index}, s.Name) && !slices.ContainsFunc(s.args, func(arg value) bool {
		from, _ := b.producer(arg)
		return from >= 0 && from != op
	})
}

// phases sorts the steps into those before, among and after the recurrences of a strip.
func (b *body) phases() (phases [3][]int) {
	near := *b
	near.dependences = slices.DeleteFunc(slices.Clone(b.dependences), func(d Dependence) bool { return d.Distance >= Strip })
	_, members := near.unwind(Rate{1, 1}, b.Graph.Target, 1).components()
	follows := make([]bool, len(b.steps))
	for _, d := range near.dependences {
		// Exit tests in a ring of their own are a mask, and no recurrence.
		follows[d.To] = follows[d.To] || d.Kind != Control && members[d.To] > 1 && b.steps[d.To].exit == nil ||
			d.From == d.To && d.Kind == Register && !b.isInduction(d.To)
	}
	precedes := slices.Clone(follows)
	for changed := true; changed; {
		changed = false
		for _, d := range near.dependences {
			if follows[d.From] && !follows[d.To] || precedes[d.To] && !precedes[d.From] {
				follows[d.To], precedes[d.From], changed = follows[d.To] || follows[d.From], precedes[d.From] || precedes[d.To], true
			}
		}
	}
	for op := range b.steps {
		phase := 0
		if follows[op] && precedes[op] {
			phase = 1
		} else if follows[op] {
			phase = 2
		}
		phases[phase] = append(phases[phase], op)
	}
	return phases
}

// vectorized runs each phase at its own best rate, and starts the next when it has finished.
func (b *body) vectorized() *Pattern {
	times, now := make([]int, Strip*len(b.steps)), 0
	for _, ops := range b.phases() {
		if len(ops) == 0 {
			continue
		}
		part := &body{Loop: b.Loop}
		for _, op := range ops {
			part.steps = append(part.steps, step{Op: b.steps[op].Op, exit: b.steps[op].exit}) // its operands may lie in another phase
		}
		for _, d := range b.dependences {
			if d.From, d.To = slices.Index(ops, d.From), slices.Index(ops, d.To); d.From >= 0 && d.To >= 0 {
				part.dependences = append(part.dependences, d)
			}
		}
		pattern, start := (&mapper{body: part}).fastest(part.limits(1)[0].Rate), now
		for i := range Strip {
			for at, op := range ops {
				time, held := start+pattern.Time(at, i), b.latency(op)
				if unit := b.Graph.UnitOf(b.steps[op].Class); unit >= 0 {
					held = max(held, b.Graph.Units[unit].Busy)
				}
				times[op+i*len(b.steps)], now = time, max(now, time+held)
			}
		}
	}
	return patternOf(Rate{now, Strip}, times)
}

// Greedy unwinds a loop, and gives the earliest cycle of each operation of each iteration. It heeds
// dependences alone, and starts an iteration no sooner than a cycle after the one before.
func (r *Report) Greedy(iterations int) [][]int {
	times := make([][]int, iterations)
	for i := range times {
		times[i] = slices.Repeat([]int{i}, len(r.Operations))
		for _, d := range r.Dependences { // they are in the order of their sinks
			if d.Distance <= i {
				times[i][d.To] = max(times[i][d.To], times[i-d.Distance][d.From]+d.Latency)
			}
		}
	}
	return times
}
