package depend_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer/tracertest"
	"github.com/headroom/headroom/notebooks/programs"
)

type starved struct{ profiler *depend.Profiler }

func (s starved) Finish() error { return s.profiler.Finish() }

func (s starved) Consume(events []trace.Event) error {
	for batch := range slices.Chunk(events, 3000) {
		s.profiler.Starve()
		if err := s.profiler.Consume(batch); err != nil {
			return err
		}
	}
	return nil
}

func listed(findings []depend.Finding) (lines []string) {
	for loop, f := range findings {
		for _, d := range f.Dependences {
			lines = append(lines, fmt.Sprint(loop, f.Verdict, f.Needs, d.Kind, d.Variable, d.Source, d.Sink, d.Count, d.Distances.Summarize().Bins))
		}
	}
	return lines
}

func TestSweepingAndRespacingChangeNothing(t *testing.T) {
	for name, size := range map[string]string{"lisp": "4", "minimizer": "4", "gauss": "30"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program, _ := programs.Lookup(name)
			_, source := program.Source()
			run := tracertest.Run(t, source, size)
			var profilers [2]*depend.Profiler
			for i := range profilers {
				var err error
				if profilers[i], err = depend.New(run.Program(), trace.Exact); err != nil {
					t.Fatal(err)
				}
				defer profilers[i].Close()
			}
			counts := census.NewTaker(run.Program(), tracertest.Machine(t))
			if _, err := run.Play(t.Context(), profilers[0], starved{profilers[1]}, counts); err != nil {
				t.Fatal(err)
			}
			want, got := listed(profilers[0].Findings(counts.Census)), listed(profilers[1].Findings(counts.Census))
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%d dependences when starved, which differ from the %d otherwise", len(got), len(want))
			}
		})
	}
}
