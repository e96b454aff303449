package schedule

// This file runs results, and keeps run-time tests only where the run shows that they pay.

import (
	"context"
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

// Run runs each version, which is a set of results for different functions, and fills in what it counts.
// It fails if any of them does not do what the untouched program does. Without a main it does nothing.
func (s *Subject) Run(ctx context.Context, versions ...[]*Result) error {
	if s.builder == nil {
		return nil
	}
	all := slices.Concat(versions, untestedVersions(versions))
	graphs := make([][]*vliw.Graph, len(all))
	for i, results := range all {
		for _, r := range results {
			graphs[i] = append(graphs[i], r.Graph)
		}
	}
	program, err := s.builder.Build(ctx, graphs...)
	if err != nil {
		return err
	}
	for i, results := range all {
		run, err := program.Verify(ctx, i)
		if err != nil {
			return &RunError{slices.Clone(results), err}
		}
		for _, r := range results {
			r.count(run)
		}
	}
	for _, r := range slices.Concat(versions...) {
		r.keepFaster()
	}
	return nil
}

// A RunError says which version failed.
type RunError struct {
	Version []*Result
	Err     error
}

func (e *RunError) Error() string { return e.Err.Error() }
func (e *RunError) Unwrap() error { return e.Err }

// mayDropTests is false where the user has given the schedule or its interval, which may need the tests.
func (r *Result) mayDropTests() bool {
	o := r.Options
	return o.Disambiguation == Runtime && o.Tests == Useful && o.Written == nil && o.Interval == 0 && r.Tests > 0 && r.function.calls > 0
}

func untestedVersions(versions [][]*Result) (untested [][]*Result) {
	for _, results := range versions {
		var version []*Result
		for _, r := range results {
			if r.untested != nil {
				version = append(version, r.untested)
			}
		}
		if version != nil {
			untested = append(untested, version)
		}
	}
	return untested
}

func (r *Result) keepFaster() {
	if faster := r.untested; faster != nil && faster.Cycles < r.Cycles {
		faster.Options, faster.Dropped = r.Options, &DroppedTests{r.Tests - faster.Tests, r.Cycles}
		*r = *faster
	}
	r.untested = nil
}
