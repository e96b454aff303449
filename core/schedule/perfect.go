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

// patternOperations is the room for a loop's pattern, for each unit of Growth. More than roomyLoops share their room.
const patternOperations, roomyLoops = 1000, 8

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

// A perfectLoop is prepared, and waits for its pattern.
type perfectLoop struct {
	*Pattern
	loop    *support.Loop
	options perfect.Options
	flops   float64
}

// pipelinePerfectly prepares all the loops first, so that the graph is recounted only once.
func pipelinePerfectly(ctx context.Context, j *Job) error {
	for _, p := range j.preparePerfectly(ctx) {
		found, err := perfect.Pipeline(ctx, j.Percolator(), p.loop, p.options)
		switch p.Pattern.Pattern = found; {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			p.Reason = err.Error()
		case p.Iterations > 0:
			p.CyclesPerIteration = float64(p.Cycles) / float64(p.Iterations)
			p.Mflops = j.Graph.Megahertz * p.flops / p.CyclesPerIteration
			p.Optimal = p.Bound != nil && p.Bound.Rate.Compare(pipeline.Rate{Cycles: p.Cycles, Iterations: p.Iterations}) >= 0
		}
	}
	j.Graph.Recount()
	j.Graph.Sweep()
	return ctx.Err()
}

func (j *Job) preparePerfectly(ctx context.Context) (loops []perfectLoop) {
	// Finding a bound changes the loop, so it is done in a copy.
	ran, scratch := j.loopsThatRan(), j.Graph.Copy()
	scratchBodies, rooms := scratch.Bodies(), roomsOf(ran)
	opener, scratchOpener := support.NewOpener(j.Graph, j.Analysis), support.NewOpener(scratch, j.Analysis)
	for i, b := range ran {
		if ctx.Err() != nil {
			break
		}
		p := perfectLoop{Pattern: &Pattern{}, loop: opener.Open(b.nodes)}
		if j.Loops[b.loop.Index].Pattern = p.Pattern; p.loop == nil {
			p.Reason = "it is too large, or a goto makes a second cycle in it"
			continue
		}
		p.options = perfect.Options{Rule: j.rule(), Limit: j.Options.Growth * (rooms[i] + len(p.loop.Nodes))}
		if hasOnePath(p.loop) {
			if r := pipeline.Prepare(scratchOpener, scratchBodies[b.loop], pipeline.Options{Analysis: j.Analysis, Tested: j.Tested}); r.Reasons == nil {
				p.Bound, p.flops, p.options.Goal = &r.Limits[0], r.Flops, r.LowerBound
			}
		}
		if j.Tested != nil {
			p.loop.ShareExpressions()
			p.loop.HoistInvariants()
			if p.Tests = p.loop.Separate(pipelineDepth, j.Tested); p.Tests > 0 {
				p.options.Window = pipelineDepth
			}
		}
		p.loop.Prepare()
		p.loop.SpreadInductions(max(p.options.Goal, 1))
		loops, j.Tests = append(loops, p), j.Tests+p.Tests
	}
	return loops
}

// roomsOf gives each loop an equal share of the room, or its share of the work if that is more.
func roomsOf(loops []body) (rooms []int) {
	work, total := make([]float64, len(loops)), 0.0
	for i, b := range loops {
		for _, n := range b.nodes {
			work[i], total = work[i]+n.Flow, total+n.Flow
		}
	}
	for _, own := range work {
		share := max(1/float64(len(loops)), own/total)
		rooms = append(rooms, int(patternOperations*min(roomyLoops*share, 1)))
	}
	return rooms
}

func hasOnePath(loop *support.Loop) bool {
	return !slices.ContainsFunc(loop.Nodes, func(n *vliw.Node) bool {
		fork := n.Tree
		return fork.Then != nil && !slices.Contains(loop.Exits, fork.Then) && !slices.Contains(loop.Exits, fork.Else)
	})
}
