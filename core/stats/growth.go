package stats

// This file fits growth laws. Every law but the constant has two parameters and
// is a straight line under some change of axes, so they compete on equal terms.
// Errors are relative, or the largest size alone would decide.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// LeastSizes is how many points a fit needs: two more than a law has parameters.
const LeastSizes = 4

const (
	// A law fits well if it misses no point by more than goodError.
	goodError = 0.05
	// A quantity is constant if no point is further than this from its mean.
	flatError = 0.01
	// A law with a free exponent, rate or limit can imitate the others, so it must be this many times closer.
	handicap = 2
	// Fits that are closer than this are as good as each other.
	exactError = 1e-6
	// A limit further than this many times the last value is a guess.
	furthestLimit = 4
)

// A Growth is a law of the size n, fitted to measurements.
type Growth struct {
	// Law is its shape, such as "n log n", and Formula has its parameters. Logarithms are to base 2.
	Law     string `json:"law"`
	Formula string `json:"formula"`
	// WorstError is the greatest relative distance of a point from the law.
	WorstError float64 `json:"worst_error"`
	RSquared   float64 `json:"r_squared"`
	Good       bool    `json:"good"`
	// Rival is another law that these points cannot tell from this one, if there is one.
	Rival string `json:"rival,omitempty"`

	At func(n float64) float64 `json:"-"`

	score float64
	free  bool
}

// shapes are fitted as a·shape(n) + b, where b takes up the fixed costs.
var shapes = []struct {
	name string
	of   func(n float64) float64
}{
	{"n", func(n float64) float64 { return n }},
	{"n²", func(n float64) float64 { return n * n }},
	{"n³", func(n float64) float64 { return n * n * n }},
	{"log n", math.Log2},
	{"n log n", func(n float64) float64 { return n * math.Log2(n) }},
	{"√n", math.Sqrt},
	{"n² log n", func(n float64) float64 { return n * n * math.Log2(n) }},
}

// FitGrowth picks the law that best explains the values. It returns nil unless
// there are LeastSizes of them, and all sizes and values are positive. Sizes must differ.
func FitGrowth(sizes, values []float64) *Growth {
	if len(sizes) < LeastSizes || floats.Min(sizes) <= 0 || floats.Min(values) <= 0 {
		return nil
	}
	mean := stat.Mean(values, nil)
	constant := Growth{Law: "constant", Formula: figure(mean), At: func(float64) float64 { return mean }}
	if constant.judge(sizes, values); constant.WorstError <= flatError {
		constant.RSquared = 1 // there is no variance to explain
		return &constant
	}
	fits := slices.Concat([]Growth{constant}, shapeFits(sizes, values), freeFits(sizes, values))
	for i := range fits {
		fits[i].judge(sizes, values)
	}
	fits = slices.DeleteFunc(fits, func(g Growth) bool { return math.IsNaN(g.score) })
	slices.SortStableFunc(fits, func(a, b Growth) int { return cmp.Compare(a.score, b.score) })
	best := &fits[0]
	if rival := slices.IndexFunc(fits[1:], func(g Growth) bool { return !g.free && g.score < handicap*best.score }); rival >= 0 && best.Good {
		best.Rival = fits[1+rival].Law
	}
	return best
}

func mapped(values []float64, f func(float64) float64) []float64 {
	results := make([]float64, len(values))
	for i, v := range values {
		results[i] = f(v)
	}
	return results
}

// line fits y = a·x + b, with errors relative to y.
func line(x, y []float64) (a, b float64) {
	weights := mapped(y, func(v float64) float64 { return 1 / (v * v) })
	floats.Scale(float64(len(y))/floats.Sum(weights), weights) // gonum takes weights for counts
	b, a = stat.LinearRegression(x, y, weights, false)
	return a, b
}

func shapeFits(sizes, values []float64) (fits []Growth) {
	for _, shape := range shapes {
		if a, b := line(mapped(sizes, shape.of), values); a > 0 {
			fits = append(fits, Growth{Law: shape.name, Formula: figure(a) + " " + shape.name + term(b), At: func(n float64) float64 { return a*shape.of(n) + b }})
		}
	}
	return fits
}

func freeFits(sizes, values []float64) []Growth {
	logs, inverse := mapped(values, math.Log), func(v float64) float64 { return 1 / v }
	scale, exponent := stat.LinearRegression(mapped(sizes, math.Log), logs, nil, false)
	start, rate := stat.LinearRegression(sizes, logs, nil, false)
	fits := []Growth{{
		Law: fmt.Sprintf("n^%.2f", exponent), Formula: fmt.Sprintf("%s n^%.2f", figure(math.Exp(scale)), exponent),
		At: func(n float64) float64 { return math.Exp(scale) * math.Pow(n, exponent) }, free: true,
	}}
	// Over less than a factor of ten, any smooth rise passes for an exponential.
	if rate > 0 && floats.Max(values) >= 10*floats.Min(values) {
		fits = append(fits, Growth{
			Law: fmt.Sprintf("%.4g^n", math.Exp(rate)), Formula: fmt.Sprintf("%s × %.4g^n", figure(math.Exp(start)), math.Exp(rate)),
			At: func(n float64) float64 { return math.Exp(start + rate*n) }, free: true,
		})
	}
	if a, b := line(mapped(sizes, inverse), mapped(values, inverse)); b > 0 && 1/b < furthestLimit*floats.Max(values) && a/b > -floats.Min(sizes) {
		fits = append(fits, Growth{
			Law: "levels off at " + figure(1/b), Formula: fmt.Sprintf("%s n / (n%s)", figure(1/b), term(a/b)),
			At: func(n float64) float64 { return n / (b*n + a) }, free: true,
		})
	}
	return fits
}

func (g *Growth) judge(sizes, values []float64) {
	estimates := mapped(sizes, g.At)
	errors := floats.DivTo(make([]float64, len(values)), estimates, values)
	floats.AddConst(-1, errors)
	g.WorstError, g.RSquared = floats.Norm(errors, math.Inf(1)), stat.RSquaredFrom(estimates, values, nil)
	g.Good, g.score = g.WorstError <= goodError, max(floats.Norm(errors, 2), exactError)
	if g.free {
		g.score *= handicap
	}
}

// figure gives three significant figures, or all of the whole part.
func figure(v float64) string {
	if math.Abs(v) >= 100 {
		return fmt.Sprintf("%.0f", v)
	}
	return fmt.Sprintf("%.3g", v)
}

func term(v float64) string {
	switch {
	case math.Abs(v) < exactError:
		return ""
	case v < 0:
		return " − " + figure(-v)
	}
	return " + " + figure(v)
}
