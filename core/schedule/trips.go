package schedule

// This file tells what the counting run saw, before anything is scheduled.

import "github.com/headroom/headroom/core/ir"

// Trips gives how often a loop of the subject's functions began and went round. Both are 0 if there was no run.
func (s *Subject) Trips(loop *ir.Loop) (invocations, iterations uint64) {
	if counted := s.functions[loop.Header.Function].loops[loop]; counted != nil {
		return counted.Invocations, counted.Iterations
	}
	return 0, 0
}
