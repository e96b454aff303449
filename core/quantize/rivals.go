package quantize

// This file finds the boxes that may be faster than the largest and squarest. What a box leaves over
// runs a row at a time, so with few trips the fit of its sides matters more than its size.

import (
	"math"
	"slices"
)

// Rivals gives up to three legal boxes other than the one given. Each fits the trips best of its kind: of any shape; with the
// innermost loop as it is, so that it has nothing left over and can still be pipelined; and with only that loop unwound.
// It gives none if the nest never ran.
func (n *Nest) Rivals(of Box, budget int, slants []Slant) (rivals []Box) {
	inner := len(n.Levels) - 1
	if n.Levels[inner].Trips == 0 {
		return nil
	}
	for _, kind := range []func(Box) bool{
		func(Box) bool { return true },
		func(b Box) bool { return b.Sides[inner] == 1 },
		func(b Box) bool { return b.Sides[inner] == b.Iterations() },
	} {
		b, found := n.fittest(kind, budget, slants)
		if found && !slices.ContainsFunc(append(rivals, of), func(other Box) bool { return slices.Equal(other.Sides, b.Sides) }) {
			rivals = append(rivals, b)
		}
	}
	return rivals
}

// fittest finds the legal box of a kind that takes fewest steps.
func (n *Nest) fittest(kind func(Box) bool, budget int, slants []Slant) (_ Box, found bool) {
	var best Candidate
	fewest := 1.0
	for size := budget; 1/float64(size) < fewest; size-- {
		for _, sides := range shapes(size, len(n.Levels), mostUnwound) {
			if upright := Upright(sides...); !kind(upright) || !n.mayDo(sides) || n.steps(upright) > fewest { // no slant would improve it
				continue
			}
			c := n.judge(sides, slants)
			if c.Forbidden != nil || c.TooLong || n.operations(c.Box) > MaxOperations {
				continue
			}
			if steps := n.steps(c.Box); steps < fewest || found && steps == fewest && slices.Compare(c.demerits(), best.demerits()) < 0 {
				best, fewest, found = c, steps, true
			}
		}
	}
	return best.Box, found
}

// steps estimates, from the mean trips, the boxes and lone iterations that run for each iteration of the source.
func (n *Nest) steps(b Box) float64 {
	inBoxes := 1.0
	for k, level := range n.Levels {
		side, trips := float64(b.Sides[k]), max(math.Round(level.Trips), 1)
		lead := float64(b.reach(k)) - side
		inBoxes *= math.Floor(max(trips-lead, 0)/side) * side / trips
	}
	return inBoxes/float64(b.Iterations()) + 1 - inBoxes
}
