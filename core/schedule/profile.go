package schedule

// This file learns from a run of a function's sequential graph how often its nodes, jumps and loops run.

import (
	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/core/vliw/native"
)

// A function is what all the schedules of one share.
type function struct {
	// sequential has the flows of the counted run, if the function ran in it, and else guesses.
	sequential *vliw.Graph
	calls      uint64
	visits     map[int32]uint64
	loops      map[*ir.Loop]*Loop
	analysis   *disambiguate.Analysis
}

func (f *function) learn(run *native.Run) {
	g := f.sequential
	if f.calls = run.Taken[g.Entry]; f.calls == 0 {
		return
	}
	f.visits, f.loops = map[int32]uint64{}, map[*ir.Loop]*Loop{}
	for _, loop := range g.Function.Loops {
		f.loops[loop] = &Loop{}
	}
	for _, n := range g.Nodes() {
		f.visits[n.ID], n.Flow = run.Visits[n], float64(run.Visits[n])
		if fork := n.Tree; fork.Then != nil && n.Flow > 0 {
			fork.Jump.Taken = float64(run.Taken[fork.Then]) / n.Flow
		}
		for _, e := range n.Leaves() {
			taken := run.Taken[e]
			if e == n.Tree {
				taken = run.Visits[n]
			}
			for _, loop := range e.Closes {
				f.loops[loop].Iterations += taken
			}
			for loop := e.To.Loop; loop != nil && enters(e, loop); loop = loop.Parent {
				f.loops[loop].Invocations += taken
			}
		}
	}
	for loop := g.Entry.To.Loop; loop != nil; loop = loop.Parent {
		f.loops[loop].Invocations += f.calls
	}
}

// enters reports whether a leaf begins a loop around its target: from outside, or by closing one further out.
func enters(e *vliw.Edge, loop *ir.Loop) bool {
	if from := e.From.Loop; from == nil || !loop.Contains(from.Header) {
		return true
	}
	return len(e.Closes) > 0 && loop.Depth > e.Closes[len(e.Closes)-1].Depth
}
