package schedule

// This file uses a traced run: to choose the pairs of accesses that get a run-time test, and to find a promise that was broken.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw/native"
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
	if MethodNamed(o.Method).Loops != nil {
		within = pipelineDepth
	}
	return func(store, later *ir.Value) bool {
		if s.assertions.Covers(store, later) {
			return true
		}
		if *failure == nil {
			*failure = s.observe(ctx)
		}
		return *failure == nil && s.observed.Rate(store, later, within) <= rareShare
	}
}

func (s *Subject) observe(ctx context.Context) (err error) {
	if input := s.builder.Input(); s.observed == nil {
		s.observed, err = disambiguate.Observe(ctx, s.compiled, tracer.Run{Args: input.Args, Stdin: input.Stdin}, slices.Collect(maps.Keys(s.functions))...)
	}
	return err
}

// Blame gives a better error than Run's if a result went wrong because the program breaks a rule of its language.
func (s *Subject) Blame(ctx context.Context, r *Result, err error) error {
	difference, differs := errors.AsType[*native.Difference](err)
	if !differs || r.Options.Disambiguation == None || s.observe(ctx) != nil {
		return err
	}
	if refutation := r.function.analysis.Refutation(s.observed); refutation != "" {
		return fmt.Errorf("%s; the schedule trusted that, and %s; mend the program, or use --disambiguation none", refutation, difference.What)
	}
	return err
}
