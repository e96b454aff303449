package schedule_test

import (
	"math"
	"testing"

	"github.com/headroom/headroom/core/schedule"
	bundled "github.com/headroom/headroom/notebooks/programs"
)

// run schedules a function under each set of options, and runs them all.
func run(t *testing.T, file, source, function string, options ...schedule.Options) (results []*schedule.Result) {
	t.Helper()
	s, functions := open(t, compile(t, file, source), function)
	var versions [][]*schedule.Result
	for _, o := range options {
		r, err := s.Schedule(t.Context(), functions[0], o)
		if err != nil {
			t.Fatal(err)
		}
		results, versions = append(results, r), append(versions, []*schedule.Result{r})
	}
	if err := s.Run(t.Context(), versions...); err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		if !r.Verified() {
			t.Fatalf("%s did not run", describe(r))
		}
	}
	return results
}

func TestPercolationIsThreeTimesListScheduling(t *testing.T) {
	unit, kernels := target(t, "unit", 0), bundled.Kernels.Programs()
	var logs float64
	for _, p := range kernels {
		file, source := p.Source()
		r := run(t, file, source, p.Kernel, schedule.Options{Target: unit, Method: "list"},
			schedule.Options{Target: unit, Method: "percolate", Unwind: 8, Disambiguation: schedule.Runtime})
		gain := float64(r[0].Cycles) / float64(r[1].Cycles)
		t.Logf("%-14s %9d %9d %9d  %.2f  (%d → %d operations, %d tests, %d conflicts)", p.Name, r[0].SequentialCycles, r[0].Cycles, r[1].Cycles, gain, r[1].Operations, r[1].Graph.Size, r[1].Tests, r[1].Conflicts)
		if logs += math.Log(gain); gain < 1 || r[0].Cycles > r[0].SequentialCycles {
			t.Errorf("%s got slower", p.Name)
		}
	}
	mean := math.Exp(logs / float64(len(kernels)))
	if t.Logf("geometric mean %.2f", mean); mean < 3 || len(kernels) != 20 {
		t.Errorf("the geometric mean over %d programs is %.2f", len(kernels), mean)
	}
}

func TestTestsAreKeptOnlyWhereTheyPay(t *testing.T) {
	static := schedule.Options{Target: target(t, "unit", 0), Method: "percolate", Unwind: 4}
	useful, rare := static, static
	useful.Disambiguation, rare.Disambiguation, rare.Tests = schedule.Runtime, schedule.Runtime, schedule.Rare
	for _, p := range bundled.Kernels.Programs() {
		pays, listed := map[string]bool{"binsort": true, "shellsort": false}[p.Name]
		if !listed {
			continue
		}
		file, source := p.Source()
		r := run(t, file, source, p.Kernel, static, rare, useful)
		without, with, chosen := r[0], r[1], r[2]
		if pays != (with.Cycles < without.Cycles) || chosen.Cycles != min(with.Cycles, without.Cycles) || pays != (chosen.Tests > 0) {
			t.Errorf("%s: %d cycles without tests, %d with them, and by default %d with %d tests", p.Name, without.Cycles, with.Cycles, chosen.Cycles, chosen.Tests)
		}
		if !pays && (chosen.Dropped == nil || *chosen.Dropped != schedule.DroppedTests{Tests: with.Tests, Cycles: with.Cycles}) {
			t.Errorf("%s says that it dropped %+v", p.Name, chosen.Dropped)
		}
	}
}
