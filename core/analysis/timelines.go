package analysis

// This file answers who works and who waits under a scenario.

import (
	"context"

	"github.com/headroom/headroom/core/timeline"
)

// Timelines records each target in one pass, after any that the question itself takes.
func (s *Subject) Timelines(ctx context.Context, q Question, targets ...timeline.Target) ([]timeline.Timeline, error) {
	scenarios, err := s.Scenarios(ctx, q)
	if err != nil {
		return nil, err
	}
	recorder, err := timeline.New(s.Program, scenarios[0], targets...)
	if err != nil {
		return nil, err
	}
	defer recorder.Close()
	if err := s.Pass(ctx, recorder); err != nil {
		return nil, err
	}
	return recorder.Timelines(), nil
}
