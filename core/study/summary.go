package study

// This file compares results with the baseline, and averages them.

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/headroom/headroom/core/sim"
)

// A Measure is what one simulation found.
type Measure struct {
	Sequential sim.Tick `json:"sequential_ticks"`
	Parallel   sim.Tick `json:"parallel_ticks"`
	Speedup    float64  `json:"speedup"`
	// Bounded says that the time is a lower bound from work and span.
	Bounded  bool     `json:"bounded,omitempty"`
	Untraced []string `json:"untraced,omitempty"`
}

// A Result has a measure or a failure.
type Result struct {
	Point
	*Measure
	// Relative is the baseline's parallel time over this one's, or 0 if either failed.
	Relative float64 `json:"vs_baseline,omitempty"`
	Failure  string  `json:"failure,omitempty"`
}

// A Mean is geometric, over the workloads that were not left out. It is 0 where there is nothing to average.
type Mean struct {
	Setup
	Speedup  float64 `json:"speedup,omitempty"`
	Relative float64 `json:"vs_baseline,omitempty"`
}

// A Summary is a study's answer.
type Summary struct {
	Title    string   `json:"title"`
	Baseline Setup    `json:"baseline"`
	Results  []Result `json:"results"`
	Means    []Mean   `json:"geometric_means"`
	// LeftOut are the workloads that no mean counts, since they failed in a setup where others did not.
	LeftOut  []Workload `json:"left_out"`
	Warnings []string   `json:"warnings"`
}

// Summarize takes a reply for each point.
func (s *Study) Summarize(points []Point, replies []Reply) *Summary {
	summary := &Summary{Title: s.Title, Baseline: s.Baseline, LeftOut: []Workload{}, Warnings: []string{}}
	type place struct {
		Workload
		Setup
	}
	measures, works := map[place]*Measure{}, map[Setup]bool{}
	for i, point := range points {
		measures[place{point.Workload, point.Setup}] = replies[i].Measure
		works[point.Setup] = works[point.Setup] || replies[i].Measure != nil
		summary.Warnings = append(summary.Warnings, replies[i].Warnings...)
	}
	slices.Sort(summary.Warnings)
	summary.Warnings = slices.Compact(summary.Warnings)

	leftOut := map[Workload]bool{}
	for i, point := range points {
		r := Result{Point: point, Measure: replies[i].Measure, Failure: s.places.before(replies[i].Failure)}
		base := measures[place{point.Workload, Setup{cmp.Or(s.Baseline.Variant, point.Variant), cmp.Or(s.Baseline.Scenario, point.Scenario)}}]
		if base != nil && r.Measure != nil {
			r.Relative = sim.Speedup(base.Parallel, r.Parallel)
		}
		if r.Measure == nil && works[point.Setup] && !leftOut[point.Workload] {
			leftOut[point.Workload], summary.LeftOut = true, append(summary.LeftOut, point.Workload)
		}
		summary.Results = append(summary.Results, r)
	}

	counted := map[Setup][]Result{}
	for _, r := range summary.Results {
		if r.Measure != nil && !leftOut[r.Workload] {
			counted[r.Setup] = append(counted[r.Setup], r)
		}
	}
	for _, setup := range s.Setups() {
		summary.Means = append(summary.Means, Mean{
			Setup:    setup,
			Speedup:  mean(counted[setup], func(r Result) float64 { return r.Speedup }),
			Relative: mean(counted[setup], func(r Result) float64 { return r.Relative }),
		})
	}
	return summary
}

// mean gives each program the same weight, however many inputs it has.
func mean(results []Result, of func(Result) float64) float64 {
	if len(results) == 0 {
		return 0
	}
	inputs := map[string]float64{}
	for _, r := range results {
		inputs[r.Program]++
	}
	var values, weights []float64
	for _, r := range results {
		values, weights = append(values, of(r)), append(weights, 1/inputs[r.Program])
	}
	return stat.GeometricMean(values, weights)
}

// Failures counts the results that have no measure.
func (s *Summary) Failures() (count int) {
	for _, r := range s.Results {
		if r.Measure == nil {
			count++
		}
	}
	return count
}
