package quantize

// This file has boxes, says which are legal, and finds the largest.
//
// Each loop advances by its side of the box, and the iterations in a box keep the source's order. A row is one
// invocation of a loop; a slant makes a row lag behind the first by so many iterations for each place that it lies further
// along an outer side. A box is legal unless some dependence leads to an iteration that lags less than its source.

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// The limits of a box.
const (
	MaxIterations = 256
	MaxSlant      = 64
)

// A Slant is a fraction in its lowest terms. The zero value is upright.
type Slant struct{ iterations, rows int64 }

func fraction(iterations, rows int64) Slant {
	if r := big.NewRat(iterations, rows); iterations != 0 {
		return Slant{r.Num().Int64(), r.Denom().Int64()}
	}
	return Slant{}
}

func (s Slant) String() string { return big.NewRat(s.iterations, max(s.rows, 1)).RatString() }

// MarshalText gives the slant as a user would type it.
func (s Slant) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// lag rounds down.
func (s Slant) lag(place int) int64 {
	rows, total := max(s.rows, 1), s.iterations*int64(place)
	if total < 0 {
		total -= rows - 1
	}
	return total / rows
}

// ParseSlants reads fractions such as 1/2, with commas between.
func ParseSlants(text string) (slants []Slant, err error) {
	for part := range strings.SplitSeq(strings.ReplaceAll(text, "½", "1/2"), ",") {
		r, ok := new(big.Rat), !strings.ContainsAny(part, "eEpP") // an exponent could be any size
		if ok {
			_, ok = r.SetString(strings.TrimSpace(part))
		}
		if !ok {
			return nil, fmt.Errorf("%q is no slant; write a number or a fraction, as in 1 or 1/2", part)
		}
		if new(big.Rat).Abs(r).Cmp(big.NewRat(MaxSlant, 1)) > 0 || r.Denom().Cmp(big.NewInt(MaxIterations)) > 0 {
			return nil, fmt.Errorf("a slant lies between -%d and %[1]d, and is a fraction with at most %d below the line", MaxSlant, MaxIterations)
		}
		slants = append(slants, fraction(r.Num().Int64(), r.Denom().Int64()))
	}
	return slants, nil
}

// ParseSides reads sides such as 3x3.
func ParseSides(text string) (sides []int, err error) {
	iterations := 1
	for part := range strings.SplitSeq(strings.NewReplacer("×", "x", "X", "x").Replace(text), "x") {
		side, err := strconv.Atoi(strings.TrimSpace(part))
		if err != nil && !errors.Is(err, strconv.ErrRange) || side < 1 {
			return nil, fmt.Errorf("%q is no box; give each loop's side, outermost first, as in 3x3", text)
		}
		if iterations *= min(side, MaxIterations+1); iterations > MaxIterations {
			return nil, fmt.Errorf("a box holds at most %d iterations; choose shorter sides", MaxIterations)
		}
		sides = append(sides, side)
	}
	return sides, nil
}

// A Box is the paper's quantum box.
type Box struct {
	// Sides has the outermost loop's first.
	Sides []int `json:"sides"`
	// Slants has one for each loop and each loop around it: the second by the first, the third by the first, the third by the second…
	Slants []Slant `json:"slants"`
}

// pairs is how many slants a nest has, and so also where those of the next loop inside would begin.
func pairs(depth int) int { return depth * (depth - 1) / 2 }

// Upright gives a box without a slant.
func Upright(sides ...int) Box { return Box{sides, make([]Slant, pairs(len(sides)))} }

// Iterations is the box's size.
func (b Box) Iterations() int {
	product := 1
	for _, side := range b.Sides {
		product *= side
	}
	return product
}

// Shape gives the sides as ParseSides reads them.
func (b Box) Shape() string { return joined(b.Sides, "x") }

// Slant gives the slants as ParseSlants reads them, and "" if the box is upright.
func (b Box) Slant() string {
	if !slices.ContainsFunc(b.Slants, func(s Slant) bool { return s != Slant{} }) {
		return ""
	}
	return joined(b.Slants, ",")
}

func (b Box) String() string {
	if b.Slant() == "" {
		return "an upright " + b.Shape() + " box"
	}
	return "a " + b.Shape() + " box slanted by " + b.Slant()
}

func joined[T any](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = fmt.Sprint(item)
	}
	return strings.Join(texts, separator)
}

// lag is how far a row stays behind the first. The row is given by its places along the sides outside its loop.
func (b Box) lag(row []int) (iterations int64) {
	for outer, place := range row {
		iterations += b.Slants[pairs(len(row))+outer].lag(place)
	}
	return iterations
}

// Lead is how many iterations a row runs before the first box. The row that lags most runs none.
func (b Box) Lead(row []int) int64 {
	last := make([]int, len(row))
	for outer := range last {
		if b.Slants[pairs(len(row))+outer].iterations > 0 {
			last[outer] = b.Sides[outer] - 1
		}
	}
	return b.lag(last) - b.lag(row)
}

// reach is how many iterations of a loop the box spans, with its slant.
func (b Box) reach(depth int) int64 {
	first := make([]int, depth)
	for outer := range first {
		if b.Slants[pairs(depth)+outer].iterations < 0 {
			first[outer] = b.Sides[outer] - 1
		}
	}
	return b.Lead(first) + int64(b.Sides[depth])
}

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

// A Candidate is a box that was considered.
type Candidate struct {
	Box
	// Forbidden is nil if the box is legal.
	Forbidden *Dependence `json:"forbidden_by,omitempty"`
	// TooLong says that the loops made too few trips to fill it.
	TooLong bool `json:"too_long,omitempty"`
}

// Largest finds the legal box with most iterations, up to a budget, and of those the squarest. It lists all of that size, the best first.
// Slants are the user's, or nil to leave them open.
func (n *Nest) Largest(budget int, slants []Slant) []Candidate {
	for size := budget; ; size-- {
		var found []Candidate
		for _, sides := range shapes(size, len(n.Levels)) {
			c := Candidate{Box: Box{sides, slants}}
			if slants == nil {
				c.Box, c.Forbidden = n.Slanted(sides...)
			} else {
				c.Forbidden = n.Forbids(c.Box)
			}
			for k, level := range n.Levels {
				c.TooLong = c.TooLong || level.Trips > 0 && float64(c.reach(k)) > max(level.Trips, 1)
			}
			found = append(found, c)
		}
		slices.SortStableFunc(found, func(a, b Candidate) int { return slices.Compare(a.demerits(), b.demerits()) })
		if found[0].Forbidden == nil && !found[0].TooLong || size <= 1 {
			return found
		}
	}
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

// shapes lists the ways to make a size of so many sides, the tallest first.
func shapes(size, depth int) (all [][]int) {
	if depth == 1 {
		return [][]int{{size}}
	}
	for side := size; side > 0; side-- {
		if size%side == 0 {
			for _, rest := range shapes(size/side, depth-1) {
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
