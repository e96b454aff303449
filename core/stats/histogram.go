// Package stats summarizes distributions in bounded memory, and fits growth laws.
package stats

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/stat"
)

// Values below ExactBelow have a bucket each. Larger ones share 32 buckets an
// octave, so a bucket's mean is within about 3% of each value in it.
const (
	ExactBelow    = 1 << exactBits
	exactBits     = 7
	subBucketBits = 5
)

// A Histogram counts whole numbers below 2^63. Its zero value is empty and ready.
type Histogram struct {
	// Most series repeat one value, so the latest run waits here.
	last, run uint64
	min, max  uint64
	buckets   []bucket
}

type bucket struct {
	count uint64
	sum   float64
}

// Add counts one value.
func (h *Histogram) Add(value uint64) {
	if value != h.last {
		h.flush(value)
	}
	h.run++
}

// AddRun counts a value so many times.
func (h *Histogram) AddRun(value, count uint64) {
	if count > 0 {
		h.Add(value)
		h.run += count - 1
	}
}

// AddAll counts values that seldom repeat.
func (h *Histogram) AddAll(values []uint64) {
	if len(values) == 0 {
		return
	}
	least, greatest := values[0], values[0]
	for _, value := range values {
		least, greatest = min(least, value), max(greatest, value)
	}
	h.widen(least, greatest)
	buckets := h.buckets
	for _, value := range values {
		buckets[bucketOf(value)].add(value, 1)
	}
}

func (b *bucket) add(value, count uint64) {
	b.count, b.sum = b.count+count, b.sum+float64(int64(count))*float64(int64(value))
}

// Latest is the value that Add took last, or 0.
func (h *Histogram) Latest() uint64 { return h.last }

// flush ends the latest run. Scattered values all pass through here, so it has no branch that depends on them.
func (h *Histogram) flush(next uint64) {
	value, count, index := h.last, h.run, bucketOf(h.last)
	if index >= uint(len(h.buckets)) || count == 0 {
		h.flushFirst(next)
		return
	}
	h.buckets[index].add(value, count)
	h.last, h.run, h.min, h.max = next, 0, min(h.min, value), max(h.max, value)
}

func (h *Histogram) flushFirst(next uint64) {
	if h.run > 0 {
		h.widen(h.last, h.last)
		h.flush(next)
	}
	h.last = next
}

// widen makes room for a range of values.
func (h *Histogram) widen(least, greatest uint64) {
	if len(h.buckets) == 0 {
		h.min, h.max = least, greatest
	}
	h.min, h.max = min(h.min, least), max(h.max, greatest)
	if missing := int(bucketOf(greatest)) + 1 - len(h.buckets); missing > 0 {
		h.buckets = append(h.buckets, make([]bucket, missing)...)
	}
}

// octaves says, by a value's length in bits, how to find its bucket.
var octaves = func() (table [65]struct{ shift, first uint16 }) {
	for length := exactBits + 1; length < len(table); length++ {
		table[length].shift = uint16(length - 1 - subBucketBits)
		table[length].first = uint16(ExactBelow + (length-exactBits-2)<<subBucketBits)
	}
	return table
}()

func bucketOf(value uint64) uint {
	octave := &octaves[bits.Len64(value|1)]
	return uint(octave.first) + uint(value>>(octave.shift&63))
}

// Merge adds all of another histogram's values.
func (h *Histogram) Merge(other *Histogram) {
	if len(other.buckets) > 0 {
		h.widen(other.min, other.max)
	}
	for i, b := range other.buckets {
		h.buckets[i] = bucket{h.buckets[i].count + b.count, h.buckets[i].sum + b.sum}
	}
	h.AddRun(other.last, other.run)
}

// Count is how many values there are.
func (h *Histogram) Count() uint64 {
	count := h.run
	for _, b := range h.buckets {
		count += b.count
	}
	return count
}

// Range gives the least and greatest value, and whether there is any.
func (h *Histogram) Range() (least, greatest uint64, ok bool) {
	switch {
	case len(h.buckets) == 0:
		return h.last, h.last, h.run > 0
	case h.run == 0:
		return h.min, h.max, true
	}
	return min(h.min, h.last), max(h.max, h.last), true
}

// points gives each bucket's mean and count, in order.
func (h *Histogram) points() (values, weights []float64) {
	var all Histogram
	all.Merge(h)
	all.flush(0)
	for _, b := range all.buckets {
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
