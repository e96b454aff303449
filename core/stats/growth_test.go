package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

var testSizes = []float64{16, 32, 64, 128, 256, 512}

func TestKnownLaws(t *testing.T) {
	for _, c := range []struct {
		law, formula string
		of           func(n float64) float64
	}{
		{"constant", "7", func(float64) float64 { return 7 }},
		{"log n", "12 log n + 40", func(n float64) float64 { return 12*math.Log2(n) + 40 }},
		{"√n", "3 √n", func(n float64) float64 { return 3 * math.Sqrt(n) }},
		{"n", "5 n − 20", func(n float64) float64 { return 5*n - 20 }},
		{"n log n", "2 n log n + 9 n", func(n float64) float64 { return 2*n*math.Log2(n) + 9*n }},
		{"n²", "3 n² + 50 n + 700", func(n float64) float64 { return 3*n*n + 50*n + 700 }},
		{"n³", "2 n³ + 90 n²", func(n float64) float64 { return 2*n*n*n + 90*n*n }},
		{"n^1.58", "4 n^1.58", func(n float64) float64 { return 4 * math.Pow(n, math.Log2(3)) }},
		{"1.02^n", "6 × 1.02^n", func(n float64) float64 { return 6 * math.Pow(1.02, n) }},
		{"levels off at 20", "20 n / (n + 19)", func(n float64) float64 { return 1 / (0.05 + 0.95/n) }},
	} {
		g := FitGrowth(testSizes, mapped(testSizes, c.of))
		if g.Law != c.law || g.Formula != c.formula || !g.Good || g.WorstError > 1e-6 || g.RSquared < 0.999999 {
			t.Errorf("%s: got %+v", c.formula, g)
		}
	}
}

func TestLawsSurviveNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, o := range []order{{1, 0}, {1, 1}, {2, 0}, {3, 0}} {
		right := 0
		for range 100 {
			g := FitGrowth(testSizes, mapped(testSizes, func(n float64) float64 { return 10 * o.at(n) * (1 + 0.005*random.NormFloat64()) }))
			if g.Law == o.String() {
				right++
			}
		}
		if right < 90 {
			t.Errorf("%v was found in %d of 100 noisy series", o, right)
		}
	}
}

func TestWhatCannotBeFitted(t *testing.T) {
	if g := FitGrowth(testSizes, []float64{5, 90, 3, 70, 8, 40}); g.Good {
		t.Errorf("a zigzag passed for %+v", g)
	}
	if g := FitGrowth(testSizes[:3], testSizes[:3]); g != nil {
		t.Errorf("three points gave %+v", g)
	}
	if g := FitGrowth([]float64{0, 1, 2, 3}, testSizes[:4]); g != nil {
		t.Errorf("a size of 0 gave %+v", g)
	}
}

func TestRatioTakesTheOrdersOfItsParts(t *testing.T) {
	work, span := func(n float64) float64 { return 30*n + 5 }, func(n float64) float64 { return 10*math.Log2(n) + 200 }
	ratios := mapped(testSizes, func(n float64) float64 { return work(n) / span(n) })
	g := FitRatio(testSizes, ratios, FitGrowth(testSizes, mapped(testSizes, work)), FitGrowth(testSizes, mapped(testSizes, span)))
	if g.Law != "n / log n" || g.Formula != "tends to 3 n / log n" || g.WorstError > 1e-6 {
		t.Errorf("got %+v", g)
	}
}
