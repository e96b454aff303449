package quantize

// This file has boxes, and how users write them.
//
// Each loop advances by its side of the box, and the iterations in a box keep the source's order. A row is one
// invocation of a loop; a slant makes a row lag behind the first by so many iterations for each place that it lies further
// along an outer side.

import (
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
