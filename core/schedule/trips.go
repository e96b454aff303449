package schedule

// This file serves those who transform loops before they are scheduled.

import (
	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
)

// Trips gives how often a loop of the subject's functions began and went round. Both are 0 if there was no run.
func (s *Subject) Trips(loop *ir.Loop) (invocations, iterations uint64) {
	if counted := s.functions[loop.Header.Function].loops[loop]; counted != nil {
		return counted.Invocations, counted.Iterations
	}
	return 0, 0
}

// Undo puts back the files that the last run changed, for a caller who runs the program in other ways too.
func (s *Subject) Undo() error {
	if s.builder == nil {
		return nil
	}
	return s.builder.Undo()
}

// Trust has later schedules rest on what a view of the subject's program proves, which may assume more than the usual one.
func (s *Subject) Trust(whole *disambiguate.Program) {
	for f, own := range s.functions {
		own.analysis = whole.Analyze(f)
	}
}
