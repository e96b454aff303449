package reports

// This file shows what Perfect Pipelining made of each loop.

import (
	"slices"

	"github.com/headroom/headroom/core/pipeline"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// Patterns has a section for each of the loops that Perfect Pipelining looked at.
func Patterns(loops []schedule.Loop, brief bool) (blocks []doc.Block) {
	loops = slices.DeleteFunc(slices.Clone(loops), func(l schedule.Loop) bool { return l.Pattern == nil })
	for i, l := range loops {
		if brief && i == briefPipelines {
			return append(blocks, doc.Plainf("%s more; ", display.Count(len(loops)-i, "loop")).Code("-o FILE.html").Plain(" shows them all."))
		}
		blocks = append(blocks, doc.NewSection("The loop at "+l.Name, patternFacts(l.Pattern)))
	}
	return blocks
}

func patternFacts(p *schedule.Pattern) (facts doc.Facts) {
	if p.Pattern == nil {
		return facts.With("Not pipelined", doc.Plain(p.Reason))
	}
	if p.Iterations > 0 {
		rate := doc.Emphasis(cyclesAt(pipeline.Rate{Cycles: p.Cycles, Iterations: p.Iterations}) + " an iteration")
		if p.Mflops > 0 {
			rate = rate.Plainf(", %s Mflops", display.Decimal(p.Mflops))
		}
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
	facts = facts.With("Needs", doc.Plainf("%s and %s", display.Count(p.Processors, "processor"), display.Count(p.Registers, "register"))).
		With("Pattern", doc.Plainf("%s that repeat, of %s with the prolog and exits, from a window of %s",
			display.Count(p.Kernel, "node"), display.Integer(int64(p.Nodes)), display.Count(p.Window, "iteration")))
	if p.Tests > 0 {
		facts = facts.With("Guarded by", doc.Plainf("%s before the loop", display.Count(p.Tests, "run-time test")))
	}
	return facts
}
