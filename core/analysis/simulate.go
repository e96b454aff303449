package analysis

// This file answers what speedup a scenario gives.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

// The limits of a Question.
const (
	MaxProcs = 1 << 24
	MaxCost  = 1 << 32
)

// A Question is a scenario as users state it.
type Question struct {
	Model    trace.Model
	Strategy sim.Strategy
	// Ignore holds IgnoreNames. Loop and Variables, if given, limit it to the
	// dependences that this loop carries, and to those on these variables.
	Ignore    []string
	Loop      string
	Variables []string
	// Only names the loops that run in parallel. With limited processors and no
	// names, the best loop of each nest is chosen.
	Only     []string
	Procs    int
	Assign   sim.Assignment
	TaskCost sim.Tick
	SyncCost sim.Tick
}

// An Answer is the time that a Question's scenario takes.
type Answer struct {
	Sequential sim.Tick `json:"sequential_ticks"`
	Parallel   sim.Tick `json:"parallel_ticks"`
	Speedup    float64  `json:"speedup"`
	// Chosen names the loops that headroom picked to run in parallel.
	Chosen []string `json:"chosen_loops,omitzero"`
	// Bounds is set where the time is not simulated but bounded. Parallel is then the least time.
	Bounds *Bounds `json:"bounds,omitempty"`

	// Scenario is what the clock ran, and Result is all that it found.
	Scenario sim.Scenario `json:"-"`
	Result   sim.Result   `json:"-"`
}

// Bounds hold for any schedule that leaves no processor idle while there is work.
type Bounds struct {
	Work            sim.Tick `json:"work_ticks"`
	Span            sim.Tick `json:"span_ticks"`
	LeastTicks      sim.Tick `json:"least_ticks"`
	MostTicks       sim.Tick `json:"most_ticks"`
	LeastSpeedup    float64  `json:"least_speedup"`
	GreatestSpeedup float64  `json:"greatest_speedup"`
}

// schedules reports whether iterations are handed to processors one by one.
func (q *Question) schedules() bool { return q.Procs > 0 && q.Strategy == sim.Doacross }

func (q *Question) chooses() bool { return q.schedules() && len(q.Only) == 0 }

// Check finds what is wrong with a question, without running anything.
func (q *Question) Check(p *trace.Program) error {
	switch {
	case q.Strategy == 0:
		return errors.New("--strategy needs at least one strategy")
	case q.Procs < 0 || q.Procs > MaxProcs:
		return fmt.Errorf("--procs must be between 1 and %d, or 0 for no limit", MaxProcs)
	case max(q.TaskCost, q.SyncCost) > MaxCost:
		return fmt.Errorf("--task-cost and --sync-cost may be at most %d ticks", MaxCost)
	}
	if _, err := findLoops(p, q.Only); err != nil {
		return err
	}
	return q.checkIgnore(p)
}

// Simulate answers all the questions from one run.
func (s *Subject) Simulate(ctx context.Context, questions ...Question) ([]Answer, error) {
	scenarios, err := s.Scenarios(ctx, questions...)
	if err != nil {
		return nil, err
	}
	results, err := s.timeScenarios(ctx, scenarios)
	if err != nil {
		return nil, err
	}
	answers := make([]Answer, len(questions))
	for i, q := range questions {
		answers[i] = s.answer(&q, scenarios[i], results[i])
	}
	return answers, nil
}

// Scenarios resolves questions, with whatever first passes that takes.
func (s *Subject) Scenarios(ctx context.Context, questions ...Question) ([]sim.Scenario, error) {
	for _, q := range questions {
		if err := q.Check(s.Program); err != nil {
			return nil, err
		}
		if len(questions) > 1 || q.needsProfile() || q.chooses() || q.schedules() && q.Assign == sim.Block {
			s.ExpectPasses()
		}
	}
	scenarios := make([]sim.Scenario, len(questions))
	var undecided []*sim.Scenario
	for i, q := range questions {
		scenario := &scenarios[i]
		*scenario = sim.Scenario{Machine: s.Machine, Model: q.Model, Strategy: q.Strategy, Assign: q.Assign, TaskCost: q.TaskCost, SyncCost: q.SyncCost}
		scenario.Only, _ = findLoops(s.Program, q.Only) // checked already
		var err error
		if scenario.Drops, err = s.drops(ctx, &q); err != nil {
			return nil, err
		}
		if q.schedules() {
			scenario.Procs = q.Procs
		}
		if q.chooses() {
			undecided = append(undecided, scenario)
		}
	}
	if err := s.chooseLoops(ctx, undecided); err != nil {
		return nil, err
	}
	return scenarios, s.countTrips(ctx, scenarios)
}

// TripCounter is the cheapest scenario whose result has the Trips of some parallel loops.
func (s *Subject) TripCounter(only []bool) sim.Scenario {
	return sim.Scenario{Machine: s.Machine, Model: trace.Larus1990, Strategy: sim.Doacross, Only: only, Procs: 1}
}

// countTrips makes the first pass that block assignment needs.
func (s *Subject) countTrips(ctx context.Context, scenarios []sim.Scenario) error {
	var counting []sim.Scenario
	var blocked []*sim.Scenario
	for i, scenario := range scenarios {
		if scenario.Procs > 0 && scenario.Assign == sim.Block {
			counting = append(counting, s.TripCounter(scenario.Only))
			blocked = append(blocked, &scenarios[i])
		}
	}
	results, err := s.timeScenarios(ctx, counting)
	for i, result := range results {
		blocked[i].Trips = result.Trips
	}
	return err
}

func (s *Subject) timeScenarios(ctx context.Context, scenarios []sim.Scenario) ([]sim.Result, error) {
	timings := make([]Timing, len(scenarios))
	for i, scenario := range scenarios {
		timings[i].Scenario = scenario
	}
	return s.Time(ctx, timings)
}

func (s *Subject) answer(q *Question, scenario sim.Scenario, r sim.Result) Answer {
	a := Answer{Sequential: r.Sequential, Parallel: r.Parallel, Scenario: scenario, Result: r}
	if q.chooses() {
		a.Chosen = []string{}
		for id, loop := range s.Program.Loops {
			if scenario.Only[id] {
				a.Chosen = append(a.Chosen, loop.Name)
			}
		}
	}
	if q.Procs > 0 && !q.schedules() {
		a.Bounds = boundsFor(r, sim.Tick(q.Procs))
		a.Parallel = a.Bounds.LeastTicks
	}
	a.Speedup = sim.Speedup(a.Sequential, a.Parallel)
	return a
}

// boundsFor applies the work and span laws, and Brent's bound.
func boundsFor(r sim.Result, procs sim.Tick) *Bounds {
	share := func(ticks sim.Tick) sim.Tick { return (ticks + procs - 1) / procs }
	b := &Bounds{Work: r.Sequential + r.Overhead, Span: r.Parallel}
	b.LeastTicks = max(b.Span, share(b.Work))
	b.MostTicks = b.Span + share(b.Work-min(b.Span, b.Work))
	b.LeastSpeedup, b.GreatestSpeedup = sim.Speedup(r.Sequential, b.MostTicks), sim.Speedup(r.Sequential, b.LeastTicks)
	return b
}

// Ignoring returns the question with other classes ignored.
func (q Question) Ignoring(classes ...string) Question {
	q.Ignore = slices.Clone(classes)
	return q
}
