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

// tested gives the pairs to test, or nil if there are none.
func (s *Subject) tested(ctx context.Context, f *ir.Function, o Options) (func(store, later *ir.Value) bool, error) {
	switch {
	case o.Disambiguation == None || o.Disambiguation == Static && s.assertions.IsEmpty():
		return nil, nil
	case o.Disambiguation == Static:
		return s.assertions.Covers, nil
	case o.Tests == All || s.functions[f].calls == 0:
		return func(_, _ *ir.Value) bool { return true }, nil
	}
	if s.observed == nil {
		input := s.builder.Input()
		var err error
		if s.observed, err = disambiguate.Observe(ctx, s.compiled, tracer.Run{Args: input.Args, Stdin: input.Stdin}, slices.Collect(maps.Keys(s.functions))...); err != nil {
			return nil, err
		}
	}
	within := o.Unwind - 1
	if o.Method == Opt || o.Method == Modulo || o.Method == Perfect {
		within = pipelineDepth
	}
	return func(store, later *ir.Value) bool {
		return s.observed.Rate(store, later, within) <= rareShare || s.assertions.Covers(store, later)
	}, nil
}
