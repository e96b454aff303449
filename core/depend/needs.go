package depend

// This file says what each variable that a loop assigns needs before the loop
// can run in parallel. The compiler has answered for registers, short of
// knowing which flows really occur; memory is answered here, from the run.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/trace"
)

func (j *judge) needs(loop uint32, within map[uint32]bool, dependences []Dependence) []trace.Need {
	if j.program.Handwritten {
		return nil
	}
	settled := map[string]bool{} // variables that no clause can help, or that another need covers
	inMemory := map[string][]*Dependence{}
	for i := range dependences {
		d := &dependences[i]
		if d.Blocks() {
			settled[d.Variable] = true
		} else if !d.Register {
			inMemory[d.Variable] = append(inMemory[d.Variable], d)
		}
	}
	needs := slices.Clone(j.program.Loops[loop].Needs)
	for variable, about := range inMemory {
		needs = append(needs, j.memoryNeed(loop, within, variable, about))
	}
	for _, need := range needs {
		if need.Position != "" && !settled[need.Variable] {
			for name := range strings.SplitSeq(need.Position, ", ") {
				settled[name] = true
			}
		}
	}
	needs = slices.DeleteFunc(needs, func(n trace.Need) bool { return settled[n.Variable] })
	slices.SortFunc(needs, func(a, b trace.Need) int {
		return cmp.Or(cmp.Compare(a.Clause, b.Clause), cmp.Compare(a.Variable, b.Variable), cmp.Compare(a.Operator, b.Operator))
	})
	return slices.Compact(needs)
}

func (j *judge) memoryNeed(loop uint32, within map[uint32]bool, variable string, about []*Dependence) trace.Need {
	need := trace.Need{Variable: variable, Clause: trace.Private}
	var rewrites uint64
	readAfter, scalar := false, true
	for _, d := range about {
		if d.Kind == trace.Flow {
			need.Clause, need.Operator, need.Position = trace.Reduction, d.Operator, j.program.Sites[d.links[0].sink].Keeps
			return need
		}
		if d.exposed {
			need.Clause = trace.CopyOfOld
		}
		if d.Kind == trace.Output {
			rewrites += d.Count
		}
		for _, l := range d.links {
			scalar = scalar && !j.program.Sites[l.sink].Element
			readAfter = readAfter || slices.ContainsFunc(j.flowsOut[l.sink], func(flow link) bool {
				return flow.label == 0 || !within[flow.label.loop()]
			})
		}
	}
	if need.Clause == trace.Private && readAfter {
		need.Clause = trace.LastPrivate
		if counts := &j.census.Loops[loop]; scalar && rewrites+counts.Invocations < counts.Iterations {
			need.Clause = trace.ConditionalLast
		}
	}
	return need
}

// KeepsPositionIn reports whether a variable records where one of the loop's minima or maxima lay.
func (f *Finding) KeepsPositionIn(variable string) bool {
	return slices.ContainsFunc(f.Needs, func(n trace.Need) bool {
		return n.Position != "" && slices.Contains(strings.Split(n.Position, ", "), variable)
	})
}
