// Package nicolau measures what the first half of "Hierarchical Parallelism
// Exploitation" (Nicolau, 1989) shows, and holds the figures that it prints.
// Those are for comparison only, and no result is computed from them.
package nicolau

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/core/vliw/native"
)

// A Setting is one way to percolate a function.
type Setting struct {
	Unwind                int
	Disambiguation, Tests string
}

// The settings that the figures compare, without unwinding.
var (
	Blind  = Setting{1, schedule.None, ""}
	Proved = Setting{1, schedule.Static, ""}
	Tested = Setting{1, schedule.Runtime, schedule.All}
)

// Unwound gives the setting at another unwinding.
func (s Setting) Unwound(times int) Setting {
	s.Unwind = times
	return s
}

// A Workload is a program, its input, and the machine that it is scheduled for.
type Workload struct {
	Compiled *tracer.Compiled
	Input    native.Input
	Target   vliw.Target
}

// A Run is a function under several settings, each of which ran and was verified.
type Run struct {
	Program  string
	Function *ir.Function
	Results  map[Setting]*schedule.Result
	// Published is the name of the bundled program if this is its kernel, and else empty.
	Published string
}

// Any gives one of the results, whose runs all ended alike.
func (r *Run) Any() *schedule.Result { return slices.Collect(maps.Values(r.Results))[0] }

// Measure schedules a function under every setting. All the versions share one executable.
func (w Workload) Measure(ctx context.Context, f *ir.Function, settings []Setting) (*Run, error) {
	subject, err := w.open(ctx, f)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	run := &Run{Program: w.Compiled.Recipe.Name, Function: f, Results: map[Setting]*schedule.Result{}}
	var versions [][]*schedule.Result
	for _, s := range settings {
		if run.Results[s] != nil {
			continue
		}
		r, err := subject.Schedule(ctx, f, schedule.Options{Target: w.Target, Method: schedule.Percolate, Unwind: s.Unwind, Disambiguation: s.Disambiguation, Tests: s.Tests})
		if err != nil {
			return nil, err
		}
		run.Results[s], versions = r, append(versions, []*schedule.Result{r})
	}
	return run, w.verify(ctx, subject, versions...)
}

// Ambiguities lists the pairs in a function's loops, apart from those that are plainly to different places.
func (w Workload) Ambiguities(ctx context.Context, f *ir.Function) ([]disambiguate.Pair, error) {
	traced, err := disambiguate.Describe(w.Compiled)
	if err != nil {
		return nil, err
	}
	loops, err := disambiguate.Surveyor{Program: disambiguate.NewProgram(w.Compiled), Traced: traced}.Survey(ctx, f.Loops)
	pairs := []disambiguate.Pair{}
	for _, loop := range loops {
		pairs = append(pairs, loop.Pairs...)
	}
	return slices.DeleteFunc(pairs, func(p disambiguate.Pair) bool {
		return p.Verdict == disambiguate.NeverMeet && (p.Equation == "" || p.First == p.Second)
	}), err
}

func (w Workload) open(ctx context.Context, f *ir.Function) (*schedule.Subject, error) {
	if !w.Compiled.HasMain() {
		return nil, fmt.Errorf("%s has no main, so no cycles can be counted; add one, or use headroom schedule, which needs none", w.Compiled.Recipe.Name)
	}
	return schedule.Open(ctx, w.Compiled, w.Input, f)
}

func (w Workload) verify(ctx context.Context, subject *schedule.Subject, versions ...[]*schedule.Result) error {
	name := w.Compiled.Recipe.Name
	if err := subject.Run(ctx, versions...); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, r := range slices.Concat(versions...) {
		if ending := r.Run.Failure; !r.Verified() && ending != "" {
			return fmt.Errorf("%s %s before it called %s, so no cycles were counted; check its arguments and input", name, ending, r.Name)
		} else if !r.Verified() {
			return fmt.Errorf("%s never called %s, so no cycles were counted; choose another function, or another input", name, r.Name)
		}
	}
	return nil
}
