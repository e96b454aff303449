package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/trace"
)

// This file describes a choice of loops to the user.

func (p *planner) describe(id uint32) Loop {
	c := p.candidates[id]
	return Loop{Name: c.info.Name, Position: c.info.Position, Function: c.info.Function, Verdict: c.verdict, Share: p.share(id), Obstacle: c.obstacle, id: id}
}

func (p *planner) assemble(chosen map[uint32]bool) *Plan {
	plan := &Plan{Procs: p.Procs, ForkCost: p.ForkCost, Speedup: 1, Loops: []Loop{}, planner: p, chosen: chosen}
	saved, sequential := map[uint32]float64{}, map[uint32]float64{}
	for _, r := range p.runs {
		for loop, ticks := range p.savings(r, r.times, chosen) {
			saved[loop] += ticks
		}
		p.findSequential(r.census.Tree, chosen, sequential)
	}
	for _, id := range slices.Sorted(maps.Keys(chosen)) {
		loop, c := p.describe(id), p.candidates[id]
		loop.Pragma, loop.saved, loop.NeverRan = c.pragma(p.bestSchedule(id)), saved[id], p.neverRan(id)
		loop.Edits, loop.AtomicShare = c.edits, p.atomicShare(c)
		loop.Rounds = c.wave == nil && slices.ContainsFunc(p.program.Rounded, func(at trace.Position) bool { return p.reducesAt(id, at) })
		plan.Loops = append(plan.Loops, loop)
	}
	slices.SortStableFunc(plan.Loops, func(a, b Loop) int { return cmp.Compare(b.saved, a.saved) })
	left := p.ticks
	for i := range plan.Loops {
		loop := &plan.Loops[i]
		left -= loop.saved
		loop.Alone, loop.SoFar = p.ticks/max(p.ticks-loop.saved, 1), p.ticks/max(left, 1)
		plan.Speedup = loop.SoFar
	}
	for _, id := range slices.Sorted(maps.Keys(sequential)) {
		loop := p.describe(id)
		if loop.Share = sequential[id]; loop.Share < analysis.HotShare || p.repeatsParent(id) {
			continue
		}
		if loop.Obstacle == nil {
			loop.Obstacle = p.whyNotChosen(p.candidates[id])
		}
		plan.Loops = append(plan.Loops, loop)
	}
	slices.SortStableFunc(plan.Loops[len(chosen):], func(a, b Loop) int { return cmp.Compare(b.Share, a.Share) })
	return plan
}

func (p *planner) atomicShare(c *candidate) (share float64) {
	for _, r := range p.runs {
		share += p.atomicTicks(r, c) / max(p.ticks, 1)
	}
	return share
}

func (p *planner) whyNotChosen(c *candidate) *Obstacle {
	const outweighed = "gains too little for the cost of its %s, or less than the loops inside it"
	switch {
	case c.unwatched && c.wave != nil:
		return c.wave.instead.obstacle
	case c.unwatched:
		return obstacle(TooSmall, "even if clauses can cover %s, it "+outweighed, strings.Join(slices.Sorted(maps.Keys(c.shared)), ", "), "forks")
	case c.wave != nil:
		return obstacle(Wavefront, "it could run with ordered(2) and ordered depend, but "+outweighed, "waits")
	}
	if i := slices.IndexFunc(c.edits, Edit.isAtomic); i >= 0 {
		return obstacle(SharedUpdate, "it could run with omp atomic at %s, but "+outweighed, shortly(c.edits[i].Position),
			fmt.Sprintf("updates (%.2g times its own time)", p.atomicShare(c)/p.share(c.id)))
	}
	costly := "forks"
	if len(c.atomicLines()) > 0 {
		costly = "forks and atomic updates"
	}
	return obstacle(TooSmall, "it could run in parallel, but "+outweighed, costly)
}

func (p *planner) reducesAt(loop uint32, at trace.Position) bool {
	return slices.ContainsFunc(p.runs, func(r *run) bool {
		return slices.ContainsFunc(r.findings[loop].Dependences, func(d depend.Dependence) bool { return d.Operator != "" && (d.Sink == at || d.Source == at) })
	})
}

func (p *planner) repeatsParent(id uint32) bool {
	c := p.candidates[id]
	if c.obstacle == nil || c.info.Parent == 0 {
		return false
	}
	around := p.candidates[c.info.Parent-1].obstacle
	return around != nil && *around == *c.obstacle
}

// findSequential sums the share of the time that each loop takes outside any parallel one.
func (p *planner) findSequential(c *census.Context, chosen map[uint32]bool, found map[uint32]float64) {
	for _, inner := range c.Children {
		if chosen[inner.Loop] {
			continue
		}
		found[inner.Loop] += float64(inner.Ticks) / max(p.ticks, 1)
		p.findSequential(inner, chosen, found)
	}
}

func (p *planner) neverRan(loop uint32) (lines []int) {
	for i, r := range p.runs {
		missed := slices.Concat(r.census.NeverRan(loop))
		if i == 0 {
			lines = missed
		}
		lines = slices.DeleteFunc(lines, func(line int) bool { return !slices.Contains(missed, line) })
	}
	slices.Sort(lines)
	return lines
}
