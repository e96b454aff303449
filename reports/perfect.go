package reports

// This file shows what Perfect Pipelining made of each loop.

import (
	"github.com/headroom/headroom/core/pipeline"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

func patternSections(loops []schedule.Loop, brief bool) []doc.Block {
	return loopSections(loops, brief, func(l schedule.Loop) bool { return l.Pattern != nil },
		func(l schedule.Loop) []doc.Block { return []doc.Block{patternFacts(l.Pattern)} })
}

func patternFacts(p *schedule.Pattern) (facts doc.Facts) {
	if p.Pattern == nil {
		return facts.With("Not pipelined", doc.Plain(p.Reason))
	}
	if p.Iterations > 0 {
		rate := rateText(pipeline.Rate{Cycles: p.Cycles, Iterations: p.Iterations}, p.Mflops)
		switch {
		case p.Optimal:
			rate = rate.Plain("; optimal, since it meets the bound")
		case p.Bound == nil:
			rate = rate.Plain(" on the likeliest path; each path has its own rate")
		default:
			rate = rate.Plain("; not proved optimal, and ").Code("--growth").Plain(" allows a wider window")
		}
		facts = facts.With("Rate", rate)
	}
	if p.Bound != nil {
		facts = withBound(facts, *p.Bound)
	}
	facts = facts.With("Needs", needsText(p.Processors, p.Registers)).
		With("Pattern", doc.Plainf("%s that repeat, of %s with the prolog and exits, from a window of %s",
			display.Count(p.Kernel, "node"), display.Integer(p.Nodes), display.Count(p.Window, "iteration")))
	return withGuards(facts, p.Tests)
}
