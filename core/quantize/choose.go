package quantize

// This file says which boxes are legal, and finds the largest. A box is legal
// unless some dependence leads to an iteration that lags less than its source.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// reverses looks, down to a depth, for two rows of one box between which the dependence would point backwards.
func (b Box) reverses(d *Dependence, depth int, from, to []int) (source, sink []int, found bool) {
	k := len(from)
	if k == len(d.Distance) {
		return from, to, d.from > d.to && !slices.Equal(from, to)
	}
	shift := b.lag(to) - b.lag(from)
	least, most := d.Distance[k].Least+shift, d.Distance[k].Most+shift
	if least < 0 || k+1 == depth {
		return from, to, least < 0
	}
	for place := range int64(b.Sides[k]) {
		for other := place + least; other <= min(place+most, int64(b.Sides[k]-1)); other++ {
			if source, sink, found = b.reverses(d, depth, append(slices.Clip(from), int(place)), append(slices.Clip(to), int(other))); found {
				return source, sink, true
			}
		}
	}
	return nil, nil, false
}

// Forbids gives the first dependence that a box would reverse, or nil if the box is legal.
func (n *Nest) Forbids(b Box) *Dependence {
	for i := range n.Dependences {
		if _, _, found := b.reverses(&n.Dependences[i], len(b.Sides), nil, nil); found {
			return &n.Dependences[i]
		}
	}
	return nil
}

// Slanted slants a box just enough for each dependence. If no slant will do, it gives the dependence that is to blame too.
func (n *Nest) Slanted(sides ...int) (Box, *Dependence) {
	b := Upright(sides...)
	for depth := 2; depth <= len(sides); depth++ {
		for i := 0; i < len(n.Dependences); {
			d := &n.Dependences[i]
			from, to, found := b.reverses(d, depth, nil, nil)
			if !found {
				i++
				continue
			}
			k, outer := len(from), 0
			for from[outer] == to[outer] {
				outer++
			}
			rows, lag := int64(to[outer]-from[outer]), int64(0)
			if k == len(d.Distance) { // the sink has to wait for a later stage, so it must lie in a later box
				k--
				lag = int64(sides[k])
			}
			if lag -= d.Distance[k].Least; k == outer || lag > MaxSlant*rows {
				return Upright(sides...), d
			}
			b.Slants[pairs(k)+outer], i = fraction(lag, rows), 0
		}
	}
	return b, nil
}

// DefaultBudget is a box's iterations, unless it would then have more than usualOperations.
const DefaultBudget, usualOperations = 16, 600

// Budget is the size of box that a nest gets unless the user gives one.
func (n *Nest) Budget() int {
	budget := DefaultBudget
	for budget > 4 && budget*n.Operations() > usualOperations {
		budget /= 2
	}
	return budget
}

// Fit gives a user's box for the nest. Too few sides are those of the innermost loops, and one slant stands for all. Without sides it gives only the slants.
func (n *Nest) Fit(sides []int, slants []Slant) (Box, error) {
	depth, given := len(n.Levels), cmp.Or(len(sides), len(n.Levels))
	if given > depth {
		return Box{}, errors.Join(fmt.Errorf("the box has %d sides, and the nest at %s has %d loops; give fewer", given, n.Name(), depth), n.Limit)
	}
	if len(slants) > 1 && len(slants) != pairs(given) || len(slants) > 0 && given == 1 {
		return Box{}, fmt.Errorf("a box of %d sides has %d slants, one for each loop and each loop around it; give those, or one for all", given, pairs(given))
	}
	b, outside := Upright(append(slices.Repeat([]int{1}, depth-given), sides...)...), depth-given
	b.Slants = make([]Slant, pairs(depth))
	for k := 1; k < given && len(slants) > 0; k++ {
		for outer := range k {
			b.Slants[pairs(outside+k)+outside+outer] = slants[(pairs(k)+outer)%len(slants)]
		}
	}
	return b, nil
}

// A Candidate is a box that was considered.
type Candidate struct {
	Box
	// Forbidden is nil if the box is legal.
	Forbidden *Dependence `json:"forbidden_by,omitempty"`
	// TooLong says that the loops made too few trips to fill it.
	TooLong bool `json:"too_long,omitempty"`
	// Cycles is 0 unless it ran.
	Cycles uint64 `json:"cycles,omitempty"`
}

// Largest finds the legal box with most iterations, up to a budget, and of those the squarest. It lists all of that size, the best first.
// Slants are the user's, or nil to leave them open.
func (n *Nest) Largest(budget int, slants []Slant) []Candidate {
	for size := budget; ; size-- {
		all := shapes(size, len(n.Levels), mostUnwound)
		if size > 1 && !slices.ContainsFunc(all, n.mayDo) {
			continue
		}
		var found []Candidate
		for _, sides := range all {
			found = append(found, n.judge(sides, slants))
		}
		slices.SortStableFunc(found, func(a, b Candidate) int { return slices.Compare(a.demerits(), b.demerits()) })
		if found[0].Forbidden == nil && !found[0].TooLong || size <= 1 {
			return found
		}
	}
}

// mayDo is a quick test that spares judging most shapes of a deep nest. No slant helps a side
// that is longer than its loop's trips, or one whose iterations each wait for the end of the one before.
func (n *Nest) mayDo(sides []int) bool {
	for k, level := range n.Levels {
		if level.Trips > 0 && float64(sides[k]) > max(level.Trips, 1) {
			return false
		}
	}
	return !slices.ContainsFunc(n.Dependences, func(d Dependence) bool {
		k := d.Carrier()
		if k < 0 || sides[k] == 1 || d.Distance[k].Least != 1 {
			return false
		} else if k+1 == len(d.Distance) {
			return d.from > d.to
		}
		return d.Distance[k+1].Least < -MaxSlant
	})
}

func (n *Nest) judge(sides []int, slants []Slant) Candidate {
	c := Candidate{Box: Box{sides, slants}}
	if slants == nil {
		c.Box, c.Forbidden = n.Slanted(sides...)
	} else {
		c.Forbidden = n.Forbids(c.Box)
	}
	for k, level := range n.Levels {
		c.TooLong = c.TooLong || level.Trips > 0 && float64(c.reach(k)) > max(level.Trips, 1)
	}
	return c
}

func (c Candidate) demerits() []int64 {
	var unfit, perimeter, slant int64
	if c.Forbidden != nil {
		unfit = 2
	} else if c.TooLong {
		unfit = 1
	}
	for k, side := range c.Sides {
		perimeter, slant = perimeter+int64(side), slant+c.reach(k)-int64(side)
	}
	return []int64{unfit, perimeter, slant}
}

// mostUnwound bounds the loops that a search unwinds at once, since a deep nest has a great many shapes.
const mostUnwound = 4

// shapes lists the ways to make a size of so many sides, the tallest first. At most unwound of them are above 1.
func shapes(size, depth, unwound int) (all [][]int) {
	if size > 1 && unwound == 0 {
		return nil
	} else if depth == 1 {
		return [][]int{{size}}
	}
	for side := size; side > 0; side-- {
		if size%side == 0 {
			for _, rest := range shapes(size/side, depth-1, unwound-min(side-1, 1)) {
				all = append(all, append([]int{side}, rest...))
			}
		}
	}
	return all
}

// An Illegal box would reverse a dependence.
type Illegal struct {
	Box
	Dependence *Dependence
	// Remedy is the same box with a legal slant, if there is one, and else the largest legal box inside it.
	Remedy Box
}

func (e *Illegal) Error() string {
	advice := "--slant " + cmp.Or(e.Remedy.Slant(), "0") + " makes it legal"
	if !slices.Equal(e.Remedy.Sides, e.Sides) {
		advice = "no slant makes it legal; try --box " + e.Remedy.Shape()
		if slant := e.Remedy.Slant(); slant != "" {
			advice += " --slant " + slant
		}
	}
	return fmt.Sprintf("%s is illegal: it would reverse the %s; %s", e.Box, e.Dependence, advice)
}

// Check gives nil for a legal box.
func (n *Nest) Check(b Box) *Illegal {
	d := n.Forbids(b)
	if d == nil {
		return nil
	}
	sides := slices.Clone(b.Sides)
	for {
		remedy, blocking := n.Slanted(sides...)
		if blocking == nil {
			return &Illegal{b, d, remedy}
		}
		d = blocking
		sides[blocking.Carrier()]--
	}
}
