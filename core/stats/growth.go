package stats

// This file fits growth laws: sums of two or three terms such as n² and n, a free
// power, an exponential, and a rise to a limit. The closest wins.
// Errors are relative, or the largest size alone would decide.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// LeastSizes is how many points a fit needs: two more than the simpler laws have parameters.
const LeastSizes = 4

const (
	// A law fits well if it misses no point by more than goodError.
	goodError = 0.05
	// A quantity is constant if no point is further than this from its mean.
	flatError = 0.01
	// A law with a third term, or a free exponent, rate or limit, can imitate the others, so it must be this many times closer.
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

	// order and factor are those of the leading term, if the law is a sum of terms.
	order    *order
	factor   float64
	flexible bool
	score    float64
}

// An order is n to a power, times log n to another.
type order struct{ power, logs float64 }

// laws gives each order the one below it, which most programs of that order also have.
var laws = []struct{ leading, lower order }{
	{order{1, 0}, order{0, 1}}, {order{2, 0}, order{1, 0}}, {order{3, 0}, order{2, 0}},
	{order{0, 1}, order{}}, {order{1, 1}, order{1, 0}}, {order{0.5, 0}, order{}}, {order{2, 1}, order{2, 0}},
}

func (o order) at(n float64) float64 { return math.Pow(n, o.power) * math.Pow(math.Log2(n), o.logs) }

func (o order) String() string {
	switch {
	case o.power < 0 || o.logs < 0:
		return cmp.Or(order{max(o.power, 0), max(o.logs, 0)}.String(), "1") + " / " + order{max(-o.power, 0), max(-o.logs, 0)}.String()
	case o.logs > 0:
		return strings.TrimSpace(order{o.power, 0}.String() + " log n")
	}
	if name, plain := map[float64]string{0: "", 0.5: "√n", 1: "n", 2: "n²", 3: "n³"}[o.power]; plain {
		return name
	}
	return fmt.Sprintf("n^%g", o.power)
}

// FitGrowth picks the law that best explains the values. It returns nil unless
// there are LeastSizes of them, and all sizes and values are positive. Sizes must differ.
func FitGrowth(sizes, values []float64) *Growth {
	if len(sizes) < LeastSizes || floats.Min(sizes) <= 0 || floats.Min(values) <= 0 {
		return nil
	}
	mean := stat.Mean(values, nil)
	constant := Growth{Law: "constant", Formula: figure(mean), order: &order{}, factor: mean, At: func(float64) float64 { return mean }}
	if constant.judge(sizes, values); constant.WorstError <= flatError {
		constant.RSquared = 1 // there is no variance to explain
		return &constant
	}
	fits := slices.Concat([]Growth{constant}, orderFits(sizes, values), freeFits(sizes, values))
	for i := range fits {
		fits[i].judge(sizes, values)
	}
	fits = slices.DeleteFunc(fits, func(g Growth) bool { return math.IsNaN(g.score) })
	slices.SortStableFunc(fits, func(a, b Growth) int { return cmp.Compare(a.score, b.score) })
	best := &fits[0]
	if rival := slices.IndexFunc(fits[1:], func(g Growth) bool { return g.order != nil && g.Law != best.Law && g.score < handicap*best.score }); rival >= 0 && best.Good {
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

// leastSquares fits a sum of terms, with errors relative to the values. It gives nil if the terms cannot be told apart.
func leastSquares(sizes, values []float64, terms ...order) []float64 {
	design, scales := mat.NewDense(len(sizes), len(terms), nil), make([]float64, len(terms))
	for j, term := range terms {
		column := floats.DivTo(make([]float64, len(sizes)), mapped(sizes, term.at), values)
		scales[j] = floats.Norm(column, 2) // n³ beside 1 would look singular
		floats.Scale(1/scales[j], column)
		design.SetCol(j, column)
	}
	var solution mat.VecDense
	if solution.SolveVec(design, mat.NewVecDense(len(sizes), slices.Repeat([]float64{1}, len(sizes)))) != nil {
		return nil
	}
	return floats.DivTo(scales, solution.RawVector().Data, scales)
}

func orderFits(sizes, values []float64) (fits []Growth) {
	for _, law := range laws {
		choices := [][]order{{law.leading, {}}}
		if law.lower != (order{}) {
			choices = append(choices, []order{law.leading, law.lower}, []order{law.leading, law.lower, {}})
		}
		for _, terms := range choices {
			if g, sound := sumOf(sizes, values, terms); sound {
				fits = append(fits, g)
			}
		}
	}
	return fits
}

// sumOf is sound if points remain to check it, and its leading term has taken the lead by the last size.
func sumOf(sizes, values []float64, terms []order) (g Growth, sound bool) {
	if len(sizes) < len(terms)+2 {
		return g, false
	}
	factors, last := leastSquares(sizes, values, terms...), floats.Max(sizes)
	if factors == nil || factors[0] <= 0 || terms[1] != (order{}) && factors[0]*terms[0].at(last) < math.Abs(factors[1])*terms[1].at(last)/2 {
		return g, false
	}
	g = Growth{Law: terms[0].String(), Formula: figure(factors[0]) + " " + terms[0].String(), order: &terms[0], factor: factors[0], flexible: len(terms) > 2}
	for i := 1; i < len(terms); i++ {
		if text := addend(factors[i]); text != "" {
			g.Formula += strings.TrimRight(text+" "+terms[i].String(), " ")
		}
	}
	g.At = func(n float64) (sum float64) {
		for i, term := range terms {
			sum += factors[i] * term.at(n)
		}
		return sum
	}
	return g, true
}

// FitRatio gives the law of a ratio. If both of its parts clearly follow an
// order, theirs decide it, as the ratio itself may approach its own only slowly.
func FitRatio(sizes, ratios []float64, above, below *Growth) *Growth {
	direct := FitGrowth(sizes, ratios)
	if direct == nil || !above.followsOneOrder() || !below.followsOneOrder() || *above.order == *below.order {
		return direct
	}
	g := &Growth{Law: order{above.order.power - below.order.power, above.order.logs - below.order.logs}.String()}
	if g.Law == direct.Law {
		return direct
	}
	g.Formula, g.At = "tends to "+figure(above.factor/below.factor)+" "+g.Law, func(n float64) float64 { return above.At(n) / below.At(n) }
	g.judge(sizes, ratios)
	return g
}

func (g *Growth) followsOneOrder() bool {
	return g != nil && g.order != nil && g.WorstError <= flatError && g.Rival == ""
}

func freeFits(sizes, values []float64) []Growth {
	logs, inverse := mapped(values, math.Log), func(v float64) float64 { return 1 / v }
	scale, exponent := stat.LinearRegression(mapped(sizes, math.Log), logs, nil, false)
	start, rate := stat.LinearRegression(sizes, logs, nil, false)
	fits := []Growth{{
		Law: fmt.Sprintf("n^%.2f", exponent), Formula: fmt.Sprintf("%s n^%.2f", figure(math.Exp(scale)), exponent),
		At: func(n float64) float64 { return math.Exp(scale) * math.Pow(n, exponent) }, flexible: true,
	}}
	// Over less than a factor of ten, any smooth rise passes for an exponential.
	if rate > 0 && floats.Max(values) >= 10*floats.Min(values) {
		fits = append(fits, Growth{
			Law: fmt.Sprintf("%.4g^n", math.Exp(rate)), Formula: fmt.Sprintf("%s × %.4g^n", figure(math.Exp(start)), math.Exp(rate)),
			At: func(n float64) float64 { return math.Exp(start + rate*n) }, flexible: true,
		})
	}
	line := leastSquares(sizes, mapped(values, inverse), order{power: -1}, order{})
	if line == nil {
		return fits
	}
	if a, b := line[0], line[1]; b > 0 && 1/b < furthestLimit*floats.Max(values) && a/b > -floats.Min(sizes) {
		fits = append(fits, Growth{
			Law: "levels off at " + figure(1/b), Formula: fmt.Sprintf("%s n / (n%s)", figure(1/b), addend(a/b)),
			At: func(n float64) float64 { return n / (b*n + a) }, flexible: true,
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
	if g.flexible {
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

// addend gives a number with its sign as an operator, or nothing for 0.
func addend(v float64) string {
	switch {
	case math.Abs(v) < exactError:
		return ""
	case v < 0:
		return " − " + figure(-v)
	}
	return " + " + figure(v)
}
