package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Each series goes into two histograms that are then merged, and is compared with the sorted values.
func TestSummaryAgainstSortedValues(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		var h, other Histogram
		var values []uint64
		limit := uint64(1) << random.IntN(30)
		for range 1 + random.IntN(200) {
			value, into := random.Uint64N(limit), []*Histogram{&h, &other}[random.IntN(2)]
			for range 1 + random.IntN(3) {
				into.Add(value)
				values = append(values, value)
			}
		}
		h.Merge(&other)
		slices.Sort(values)
		checkSummary(t, &h, values)
	}
}

func checkSummary(t *testing.T, h *Histogram, sorted []uint64) {
	t.Helper()
	s, n := h.Summarize(), float64(len(sorted))
	below := func(limit uint64) int { count, _ := slices.BinarySearch(sorted, limit); return count }
	near := func(what string, got, want, slack float64) {
		if math.Abs(got-want) > slack+1e-9*want {
			t.Fatalf("%s is %v, want %v, of %v", what, got, want, sorted)
		}
	}
	mean, variance, slack := 0.0, 0.0, 0.0
	for _, v := range sorted {
		mean += float64(v) / n
	}
	for _, v := range sorted {
		variance += (float64(v) - mean) * (float64(v) - mean) / n
	}
	if s.Approximate {
		slack = 1.0 / 32
	}
	near("count", float64(s.Count), n, 0)
	near("min", float64(s.Min), float64(sorted[0]), 0)
	near("max", float64(s.Max), float64(sorted[len(sorted)-1]), 0)
	near("mean", s.Mean, mean, 0)
	near("deviation", s.Deviation, math.Sqrt(variance), slack*float64(s.Max)+1e-6)
	near("share under 100", h.ShareBelow(100), float64(below(100))/n, 0)
	for p, got := range map[float64]float64{0.25: s.P25, 0.5: s.Median, 0.75: s.P75, 0.9: s.P90, 0.99: s.P99} {
		if want := float64(sorted[int(math.Ceil(p*n))-1]); want < ExactBelow {
			near("a small quantile", got, want, 0)
		} else {
			near("a quantile", got, want, slack*want)
		}
	}
	for _, bin := range s.Bins {
		near("a bin", float64(bin.Count), float64(below(bin.High+1)-below(bin.Low)), 0)
	}
}
