package schedule

// This file applies Perfect Pipelining to each innermost loop.

import (
	"context"
	"slices"

	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/perfect"
	"github.com/headroom/headroom/core/pipeline"
	"github.com/headroom/headroom/core/vliw"
)

// Perfect names Perfect Pipelining.
const Perfect = "perfect"

// patternOperations is the room for a loop's pattern, for each unit of Growth.
const patternOperations = 1000

// A Pattern is what Perfect Pipelining made of a loop.
type Pattern struct {
	// Reason says why the loop was left to percolation, and then the embedded Pattern is nil.
	Reason string `json:"reason,omitempty"`
	*perfect.Pattern
	// Bound is nil for a loop with conditionals or calls, each of whose paths has its own.
	Bound *pipeline.Limit `json:"lower_bound,omitempty"`
	// CyclesPerIteration and Mflops are those of the kernel's likeliest path.
	CyclesPerIteration float64 `json:"cycles_per_iteration,omitempty"`
	Mflops             float64 `json:"mflops,omitempty"`
	Optimal            bool    `json:"optimal"`
	Tests              int     `json:"tests,omitempty"`
}

func pipelinePerfectly(ctx context.Context, j *Job) error {
	// Finding a bound changes the loop, so it is done in a copy.
	g, scratch := j.Graph, j.Graph.Copy()
	bodies, scratchBodies := g.Bodies(), scratch.Bodies()
	for _, source := range g.Function.Loops {
		if bodies[source] == nil || bodies[source][0].Flow == 0 {
			continue
		}
		p, flops := &Pattern{}, 0.0
		j.Loops[source.Index].Pattern, j.prepared[source] = p, true
		loop := support.OpenLoop(g, bodies[source], j.Analysis)
		if loop == nil {
			p.Reason = "it is too large, or a goto makes a second cycle in it"
			continue
		}
		if hasOnePath(loop) {
			p.Bound, flops = pipeline.Bound(scratch, scratchBodies[source], pipeline.Options{Analysis: j.Analysis, Tested: j.Tested})
		}
		if err := j.findPattern(ctx, loop, p); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			p.Reason = err.Error()
		} else if p.Iterations > 0 {
			p.CyclesPerIteration = float64(p.Cycles) / float64(p.Iterations)
			p.Mflops = g.Megahertz * flops / p.CyclesPerIteration
			p.Optimal = p.Bound != nil && p.Bound.Rate.Compare(pipeline.Rate{Cycles: p.Cycles, Iterations: p.Iterations}) >= 0
		}
	}
	g.Sweep()
	return nil
}

func hasOnePath(loop *support.Loop) bool {
	return !slices.ContainsFunc(loop.Nodes, func(n *vliw.Node) bool {
		fork := n.Tree
		return fork.Then != nil && !slices.Contains(loop.Exits, fork.Then) && !slices.Contains(loop.Exits, fork.Else)
	})
}

func (j *Job) findPattern(ctx context.Context, loop *support.Loop, p *Pattern) (err error) {
	o := perfect.Options{Rule: j.rule(), Limit: j.Options.Growth * (patternOperations + len(loop.Nodes))}
	if p.Bound != nil {
		o.Goal = p.Bound.Rate.Float()
	}
	if j.Tested != nil {
		loop.ShareExpressions()
		loop.HoistInvariants()
		if p.Tests = loop.Separate(pipelineDepth, j.Tested); p.Tests > 0 {
			o.Window = pipelineDepth
		}
	}
	loop.Prepare()
	loop.SpreadInductions(max(o.Goal, 1))
	p.Pattern, err = perfect.Pipeline(ctx, j.Percolator(), loop, o)
	return err
}
