package analysis

// This file picks the best loop of each nest for a limited number of processors.
//
// One clock for each depth runs the loops at that depth in parallel, and all
// others in sequence, which gives each loop's gain by itself. A loop is then
// chosen if it gains more than the best choice among the loops inside it.

import (
	"context"

	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

// negligible is the share of the run below which a nested loop is not worth a further clock.
const negligible = 0.001

func (s *Subject) chooseLoops(ctx context.Context, scenarios []*sim.Scenario) error {
	if len(scenarios) == 0 {
		return nil
	}
	counts, err := s.Census(ctx)
	if err != nil {
		return err
	}
	choice := NewChoice(counts, s.Program)
	levels := choice.Levels
	var trials []sim.Scenario
	for _, scenario := range scenarios {
		for _, level := range levels {
			trials = append(trials, *scenario)
			trials[len(trials)-1].Only = level
		}
	}
	if err := s.countTrips(ctx, trials); err != nil {
		return err
	}
	results, err := s.timeScenarios(ctx, trials)
	if err != nil {
		return err
	}
	for i, scenario := range scenarios {
		scenario.Only = choice.Best(func(loop uint32, level int) float64 {
			return 1 - float64(results[i*len(levels)+level].Loops[loop].Parallel)/float64(counts.Loops[loop].Ticks)
		})
	}
	return nil
}

// A Choice is among the loops of a run.
type Choice struct {
	// Levels say, by loop, which run in parallel in each trial.
	Levels  [][]bool
	counts  *census.Census
	depthOf map[uint32]int
}

// NewChoice lists the trials that a run needs.
func NewChoice(counts *census.Census, p *trace.Program) *Choice {
	depthOf, levels := levelsOf(counts, p)
	return &Choice{levels, counts, depthOf}
}

// Best picks loops, given what each saved in the trial of its level, as a share of its ticks.
func (choice *Choice) Best(saved func(loop uint32, level int) float64) []bool {
	_, chosen := bestAmong(choice.counts.Tree.Children, func(c *census.Context) float64 {
		depth, tried := choice.depthOf[c.Loop]
		if !tried || choice.counts.Loops[c.Loop].Ticks == 0 {
			return 0
		}
		return float64(c.Ticks) * saved(c.Loop, depth)
	})
	only := make([]bool, len(choice.counts.Loops))
	for _, loop := range chosen {
		only[loop] = true
	}
	return only
}

// levelsOf puts each loop at the greatest depth at which it ran, and lists the loops at each depth.
func levelsOf(counts *census.Census, p *trace.Program) (depthOf map[uint32]int, levels [][]bool) {
	depthOf = map[uint32]int{}
	for contexts := counts.Tree.Children; len(contexts) > 0; {
		var inner []*census.Context
		matters := false
		for _, c := range contexts {
			matters = matters || float64(c.Ticks) >= negligible*float64(counts.Ticks)
		}
		if !matters && len(levels) > 0 {
			break
		}
		for _, c := range contexts {
			depthOf[c.Loop], inner = len(levels), append(inner, c.Children...)
		}
		levels, contexts = append(levels, make([]bool, len(p.Loops))), inner
	}
	for loop, depth := range depthOf {
		levels[depth][loop] = true
	}
	return depthOf, levels
}

func bestAmong(contexts []*census.Context, gain func(*census.Context) float64) (total float64, chosen []uint32) {
	for _, c := range contexts {
		best, loops := bestAmong(c.Children, gain)
		if own := gain(c); own > 0 && own >= best {
			best, loops = own, []uint32{c.Loop}
		}
		total, chosen = total+best, append(chosen, loops...)
	}
	return total, chosen
}
