package pipeline

// This file maps a loop to a machine: it tries kernels, from the bound upwards, within a fixed amount of work.

import (
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

const (
	// workLimit is about half a second, in steps of the placer.
	workLimit = 150_000_000
	attempts  = 8
	// A kernel has at most so many operations if it needs no search, and if it does.
	maxIdealOps, maxMappedOps = 20_000, 2_000
	// maxSearched is the most iterations of a kernel that misses the bound.
	maxSearched = 4
)

// The outcomes of an Attempt.
const (
	ByFormula   = "formula"
	ByPlacing   = "modulo scheduling"
	BySolver    = "SAT"
	ByHand      = "written"
	BelowBound  = "below the bound"
	Refuted     = "impossible"
	OutOfEffort = "not found"
	TooLarge    = "too much code"
)

// An Attempt is a kernel that was tried.
type Attempt struct {
	Rate    Rate   `json:"kernel"`
	Outcome string `json:"outcome"`
}

type mapper struct {
	*body
	work     int
	attempts []Attempt
}

func (b *body) isUnlimited() bool {
	return b.Graph.Procs == 0 && !slices.ContainsFunc(b.steps, func(s step) bool { return b.Graph.UnitOf(s.Class) >= 0 })
}

// try looks for a pattern at a rate that is not below the bound. The solver may take a share of the work that is left.
func (m *mapper) try(rate Rate, share float64) (pattern *Pattern) {
	outcome := ByFormula
	if m.isUnlimited() {
		pattern = m.narrow(m.ideal(rate))
	} else {
		pattern, outcome = m.search(rate, m.Graph.Target, int(share*float64(workLimit-m.work)))
	}
	m.attempts = append(m.attempts, Attempt{rate, outcome})
	return pattern
}

func (m *mapper) search(rate Rate, target vliw.Target, solverWork int) (*Pattern, string) {
	s := m.unwind(rate, target, 1).newPlacer()
	defer func() { m.work += s.work }()
	for attempt := 0; attempt < attempts && (attempt < 2 || m.work+s.work < workLimit); attempt++ {
		if slots := s.place(attempt, nil); slots != nil {
			return patternOf(rate, s.settle(slots)), ByPlacing
		}
	}
	if slots, refuted := s.solve(solverWork); slots != nil {
		return patternOf(rate, s.settle(slots)), BySolver
	} else if refuted {
		return nil, Refuted
	}
	return nil, OutOfEffort
}

// narrow gives a pattern that needs fewer processors, if it finds one that is just as short.
func (m *mapper) narrow(ideal *Pattern) *Pattern {
	ops, target := len(m.steps)*ideal.Iterations, m.Graph.Target
	fewest := (ops + ideal.Cycles - 1) / ideal.Cycles
	for target.Procs = fewest; target.Procs < min(ideal.width(), fewest+4) && ops <= maxMappedOps; target.Procs++ {
		if p, _ := m.search(ideal.Rate, target, 0); p != nil && p.Length() <= ideal.Length() {
			return p
		}
	}
	return ideal
}

// whole finds the least interval for a kernel of one iteration. A long enough one always works.
func (m *mapper) whole(bound Rate) *Pattern {
	for rate, stride := bound.over(1), 1; ; rate.Cycles += stride {
		if !m.hasTried(rate) {
			if p := m.try(rate, 0.25); p != nil {
				return p
			}
		}
		if m.work > workLimit {
			stride *= 2
		}
	}
}

func (m *mapper) hasTried(rate Rate) bool {
	return slices.ContainsFunc(m.attempts, func(a Attempt) bool { return a.Rate == rate })
}

// fastest finds the best pattern with a kernel of any number of iterations.
func (m *mapper) fastest(bound Rate) *Pattern {
	most := max(maxMappedOps/len(m.steps), 1)
	if m.isUnlimited() {
		most = maxIdealOps / len(m.steps)
	}
	aim := bound.reduced()
	if aim.Iterations > most {
		aim = bound.over(most).reduced()
	}
	for times := 1; times <= 2 && times*aim.Iterations <= most; times++ {
		if p := m.try(Rate{times * aim.Cycles, times * aim.Iterations}, 0.3/float64(times*times)); p != nil {
			return p
		}
	}
	best := m.whole(bound)
	for iterations := 2; iterations <= min(most, maxSearched); iterations++ {
		for rate := bound.over(iterations); rate.Compare(best.Rate) < 0 && m.work < workLimit; rate.Cycles++ {
			if m.hasTried(rate) {
				continue
			}
			if p := m.try(rate, 0.25); p != nil {
				best = p
			}
		}
	}
	return best
}

// provedUpTo gives the number of iterations up to which every faster kernel has been ruled out.
func (m *mapper) provedUpTo(bound, found Rate) int {
	for iterations := 1; iterations <= maxSearched; iterations++ {
		for rate := bound.over(iterations); rate.Compare(found) < 0; rate.Cycles++ {
			if !slices.Contains(m.attempts, Attempt{rate, Refuted}) {
				return iterations - 1
			}
		}
	}
	return maxSearched
}
