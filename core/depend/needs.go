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
		needs = append(needs, j.memoryNeeds(loop, within, variable, about)...)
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

// memoryNeeds gives several where different elements of an array play different parts.
func (j *judge) memoryNeeds(loop uint32, within map[uint32]bool, variable string, about []*Dependence) (needs []trace.Need) {
	var reused []*Dependence
	indirect := true
	for _, d := range about {
		sink := &j.program.Sites[d.links[0].sink]
		indirect = indirect && !sink.Object && !j.program.Sites[d.links[0].source].Object
		if d.Kind == trace.Flow {
			for _, l := range d.links {
				update := &j.program.Sites[l.sink]
				needs = append(needs, trace.Need{Variable: variable, Clause: trace.Reduction, Operator: update.Update, Position: update.Keeps})
			}
		} else if d.Operator == "" || !slices.ContainsFunc(about, func(flow *Dependence) bool { return flow.Kind == trace.Flow }) {
			reused = append(reused, d)
		}
	}
	if len(reused) > 0 {
		need := j.reuseNeed(loop, within, variable, reused)
		needs = append(needs, need)
		if (need.Clause == trace.Private || need.Clause == trace.LastPrivate) && !indirect && j.readsOldValues(loop, within, variable, reused) {
			needs = trace.AlsoFirstPrivate(needs)
		}
	}
	for i := range needs {
		needs[i].Indirect = indirect
	}
	return needs
}

func (j *judge) reuseNeed(loop uint32, within map[uint32]bool, variable string, about []*Dependence) trace.Need {
	need := trace.Need{Variable: variable, Clause: trace.Private}
	var rewrites, farthest uint64
	readAfter, scalar := false, true
	for _, d := range about {
		if d.exposed {
			need.Clause = trace.CopyOfOld
		}
		if d.Kind == trace.Output {
			_, greatest, _ := d.Distances.Range()
			rewrites, farthest = rewrites+d.Count, max(farthest, greatest)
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
		counts := &j.census.Loops[loop]
		laterTrips := max(counts.Iterations-min(counts.Invocations, counts.Iterations), 1)
		if scalar && rewrites < laterTrips {
			need.Clause = trace.ConditionalLast
		} else if !scalar && (farthest > 1 || rewrites%laterTrips != 0) {
			need.Clause = trace.LastWriter
		}
	}
	return need
}

// readsOldValues reports whether the loop reads some part of a variable that it has not written.
func (j *judge) readsOldValues(loop uint32, within map[uint32]bool, variable string, about []*Dependence) bool {
	info := &j.program.Loops[loop]
	if !slices.ContainsFunc(about, func(d *Dependence) bool { return j.program.Sites[d.links[0].sink].Element }) {
		return false // a scalar whose old value is read needs a copy
	}
	// In a recursion, the write may be an outer invocation's.
	recurses := j.census.Recurses(loop, within)
	return slices.ContainsFunc(j.readsIn[variable], func(read link) bool {
		at := j.program.Sites[read.sink].Position
		inLoop := at.File == info.File && info.Line <= at.Line && at.Line <= info.LastLine ||
			slices.ContainsFunc(about, func(d *Dependence) bool { return d.Kind == trace.Anti && d.Source == at })
		return inLoop && (recurses || read.label == 0 || !within[read.label.loop()])
	})
}

// KeepsPositionIn reports whether a variable records where one of the loop's minima or maxima lay.
func (f *Finding) KeepsPositionIn(variable string) bool {
	return slices.ContainsFunc(f.Needs, func(n trace.Need) bool {
		return n.Position != "" && slices.Contains(strings.Split(n.Position, ", "), variable)
	})
}
