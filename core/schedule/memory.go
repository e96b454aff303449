package schedule

// This file chooses the pairs of accesses that get a run-time test.

import (
	"context"

	"github.com/headroom/headroom/core/ir"
)

type memory struct{}

func (s *Subject) tested(_ context.Context, _ *ir.Function, o Options) (func(store, later *ir.Value) bool, error) {
	if o.Disambiguation != Runtime {
		return nil, nil
	}
	return func(_, _ *ir.Value) bool { return true }, nil
}
