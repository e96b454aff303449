// Package stats summarizes distributions in bounded memory, and fits growth laws.
package stats

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Values below ExactBelow are counted one by one. Larger ones share 32 buckets an
// octave, so a bucket's mean is within about 3% of each value in it.
const (
	ExactBelow    = 1 << exactBits
	exactBits     = 10
	subBucketBits = 5
)

// A Histogram counts whole numbers below 2^63. Its zero value is empty and ready.
type Histogram struct {
	// exact and buckets each end with one that is in use.
	exact   []uint64
	buckets []bucket
	// least and greatest are those in the buckets.
	least, greatest uint64
}

type bucket struct {
	count uint64
	sum   float64
}

// AddSmall counts a value if that takes only an increment, and says whether it did.
func (h *Histogram) AddSmall(value uint64) bool {
	if value >= uint64(len(h.exact)) {
		return false
	}
	h.exact[value]++
	return true
}

// Add counts one value.
func (h *Histogram) Add(value uint64) {
	if value < uint64(len(h.exact)) {
		h.exact[value]++
	} else {
		h.addLarge(value)
	}
}

// addLarge spares most large values the general way, which is twice as slow.
func (h *Histogram) addLarge(value uint64) {
	if index := bucketOf(value); index < uint64(len(h.buckets)) {
		h.buckets[index].add(value, 1)
		h.least, h.greatest = min(h.least, value), max(h.greatest, value)
	} else {
		h.AddRun(value, 1)
	}
}

func (b *bucket) add(value, count uint64) {
	b.count, b.sum = b.count+count, b.sum+float64(int64(count))*float64(int64(value))
}

// AddRun counts a value so many times.
func (h *Histogram) AddRun(value, count uint64) {
	switch {
	case count == 0:
	case value < ExactBelow:
		reach(&h.exact, value)
		h.exact[value] += count
	default:
		index := bucketOf(value)
		h.widen(value, value, index)
		h.buckets[index].add(value, count)
	}
}

// widen makes room for a range of large values, the greatest of which has the index.
func (h *Histogram) widen(least, greatest, index uint64) {
	if len(h.buckets) == 0 {
		h.least = least
	}
	h.least, h.greatest = min(h.least, least), max(h.greatest, greatest)
	reach(&h.buckets, index)
}

func reach[T uint64 | bucket](counts *[]T, index uint64) {
	if index >= uint64(len(*counts)) {
		*counts = slices.Grow(*counts, 64) // too large to share a cache line with what another core counts
		*counts = append(*counts, make([]T, int(index)+1-len(*counts))...)
	}
}

// bucketOf takes a value's octave and leading bits from its floating-point form. For a small value it wraps.
func bucketOf(value uint64) uint64 {
	const fractionBits, bias = 52, 1023
	return math.Float64bits(float64(int64(value)))>>(fractionBits-subBucketBits) - (bias+exactBits)<<subBucketBits
}

// Merge adds all of another histogram's values.
func (h *Histogram) Merge(other *Histogram) {
	for value, count := range slices.Backward(other.exact) {
		h.AddRun(uint64(value), count)
	}
	if len(other.buckets) > 0 {
		h.widen(other.least, other.greatest, bucketOf(other.greatest))
	}
	for i, b := range other.buckets {
		h.buckets[i] = bucket{h.buckets[i].count + b.count, h.buckets[i].sum + b.sum}
	}
}

// Count is how many values there are.
func (h *Histogram) Count() (count uint64) {
	for _, times := range h.exact {
		count += times
	}
	for _, b := range h.buckets {
		count += b.count
	}
	return count
}

// Range gives the least and greatest value, and whether there is any.
func (h *Histogram) Range() (least, greatest uint64, ok bool) {
	if len(h.exact) == 0 {
		return h.least, h.greatest, len(h.buckets) > 0
	}
	first := slices.IndexFunc(h.exact, func(count uint64) bool { return count > 0 })
	return uint64(first), max(uint64(len(h.exact)-1), h.greatest), true
}

// points gives each small value and each bucket's mean with its count, in order.
func (h *Histogram) points() (values, weights []float64) {
	for value, count := range h.exact {
		if count > 0 {
			values, weights = append(values, float64(value)), append(weights, float64(count))
		}
	}
	for _, b := range h.buckets {
		if b.count > 0 {
			values, weights = append(values, b.sum/float64(b.count)), append(weights, float64(b.count))
		}
	}
	return values, weights
}

// ShareBelow is the fraction of values under a limit. It is exact up to ExactBelow.
func (h *Histogram) ShareBelow(limit uint64) float64 {
	values, weights := h.points()
	if len(values) == 0 {
		return 0
	}
	return stat.CDF(math.Nextafter(float64(limit), -1), stat.Empirical, values, weights)
}

// A Summary describes a distribution. Count, Min, Max, Mean, Imbalance and Bins are exact.
type Summary struct {
	Count     uint64  `json:"count"`
	Min       uint64  `json:"min"`
	Max       uint64  `json:"max"`
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"`
	P25       float64 `json:"p25"`
	Median    float64 `json:"median"`
	P75       float64 `json:"p75"`
	P90       float64 `json:"p90"`
	P99       float64 `json:"p99"`
	// Imbalance is the greatest value over the mean.
	Imbalance float64 `json:"imbalance"`
	// Approximate says that the deviation and the quantiles may be off by 3% of a value.
	Approximate bool  `json:"approximate"`
	Bins        []Bin `json:"histogram"`
}

// A Bin counts the values from Low to High, both included.
type Bin struct {
	Low   uint64 `json:"low"`
	High  uint64 `json:"high"`
	Count uint64 `json:"count"`
}

// Summarize describes the values so far.
func (h *Histogram) Summarize() Summary {
	least, greatest, ok := h.Range()
	if !ok {
		return Summary{Bins: []Bin{}}
	}
	values, weights := h.points()
	quantile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, values, weights) }
	s := Summary{
		Min: least, Max: greatest, Imbalance: 1, Approximate: greatest >= ExactBelow && least != greatest,
		P25: quantile(0.25), Median: quantile(0.5), P75: quantile(0.75), P90: quantile(0.9), P99: quantile(0.99),
		Bins: emptyBins(least, greatest),
	}
	s.Mean = stat.Mean(values, weights)
	s.Deviation = math.Sqrt(stat.MomentAbout(2, values, s.Mean, weights))
	if s.Mean > 0 {
		s.Imbalance = float64(greatest) / s.Mean
	}
	bin := 0
	for i, value := range values {
		for bin+1 < len(s.Bins) && value >= float64(s.Bins[bin+1].Low) {
			bin++
		}
		s.Bins[bin].Count += uint64(weights[i])
		s.Count += uint64(weights[i])
	}
	return s
}

// emptyBins gives a bin to each value of a narrow range, and else to each
// octave. Neither kind of bin splits a bucket.
func emptyBins(least, greatest uint64) []Bin {
	const fewValues = 20
	byValue := greatest < ExactBelow && greatest-least < fewValues
	var bins []Bin
	for low := least; ; {
		high := low
		if !byValue {
			high = min(1<<bits.Len64(low)-1, greatest)
		}
		if bins = append(bins, Bin{Low: low, High: high}); high == greatest {
			return bins
		}
		low = high + 1
	}
}
