package schedule

// This file chooses the pairs of accesses that get a run-time test.

import (
	"context"
	"maps"
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/tracer"
)

// rareShare is the most of an access's runs that may meet a store for a test to be worth making.
const rareShare = 0.1

// tested gives the pairs to test, or nil if there are none. Only the first doubtful pair costs a traced run, which may set failure.
func (s *Subject) tested(ctx context.Context, f *ir.Function, o Options, failure *error) func(store, later *ir.Value) bool {
	switch {
	case o.Disambiguation == None || o.Disambiguation == Static && s.assertions.IsEmpty():
		return nil
	case o.Disambiguation == Static:
		return s.assertions.Covers
	case o.Tests == All || s.functions[f].calls == 0:
		return func(_, _ *ir.Value) bool { return true }
	}
	within := o.Unwind - 1
	if o.Method == Opt || o.Method == Modulo || o.Method == Perfect {
		within = pipelineDepth
	}
	return func(store, later *ir.Value) bool {
		if s.assertions.Covers(store, later) {
			return true
		}
		if s.observed == nil && *failure == nil {
			input := s.builder.Input()
			s.observed, *failure = disambiguate.Observe(ctx, s.compiled, tracer.Run{Args: input.Args, Stdin: input.Stdin}, slices.Collect(maps.Keys(s.functions))...)
		}
		return *failure == nil && s.observed.Rate(store, later, within) <= rareShare
	}
}
