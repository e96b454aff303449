package instrument

// This file carries pending steps across blocks. A block can be reached with
// any of a few lists of steps pending. The lists are numbered, a phi holds the
// number of the one that ran, and the block's first event adds it to its op.
// So a loop's test, its back edge and its iteration cost no events of their own.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/trace"
)

// A block without events passes on at most this much; else it gets an event.
const (
	maxPaths     = 4
	maxPathSteps = 48
)

type paths struct {
	hasEvent bool
	// in lists what can be pending on entry: each predecessor's lists, in order.
	in       [][]trace.Step
	firstOf  []int // by predecessor: the number of its first list
	visiting bool
}

func (p *planner) pathsInto(b *blockPlan) [][]trace.Step {
	if b.in != nil {
		return b.in
	}
	in, firstOf := [][]trace.Step{nil}, []int(nil)
	if b.Order > 0 {
		in = nil
	}
	for _, pred := range b.Preds {
		firstOf = append(firstOf, len(in))
		if p.blocks[pred.Order].unwindsTo(b) {
			in = append(in, nil)
			continue
		}
		edge := p.edge(pred, b.Block)
		for _, steps := range p.pathsOutOf(p.blocks[pred.Order]) {
			in = append(in, slices.Concat(steps, edge))
		}
	}
	b.in, b.firstOf = in, firstOf
	return in
}

func (p *planner) pathsOutOf(b *blockPlan) [][]trace.Step {
	if b.visiting { // a cycle without events
		p.flushAtEnd(b)
	}
	if !b.hasEvent {
		b.visiting = true
		in := p.pathsInto(b)
		b.visiting = false
		if len(in) > maxPaths || slices.ContainsFunc(in, func(steps []trace.Step) bool { return len(steps) > maxPathSteps }) {
			p.flushAtEnd(b)
		}
	}
	if b.hasEvent {
		return [][]trace.Step{b.pending}
	}
	out := make([][]trace.Step, len(b.in))
	for i, steps := range b.in {
		out[i] = slices.Concat(steps, b.pending)
	}
	return out
}

// unwindsTo holds on the edge by which an exception leaves an invoke, before its later steps.
func (b *blockPlan) unwindsTo(to *blockPlan) bool {
	t := b.Terminator()
	return t.Op == "invoke" && t.Targets[1] == to.Block
}

func (p *planner) flushAtEnd(b *blockPlan) {
	if b.hasEvent {
		return
	}
	terminator := b.items[len(b.items)-1]
	p.block, b.items = b, b.items[:len(b.items)-1]
	p.event("")
	b.items = append(b.items, terminator)
}

// mergePaths gives the op of an event whose paths have the latest ops, from first on.
//
// The arms of a minimum or maximum differ only in the blocks that they cover, and a block
// need be covered only once. So after its first time each such path takes a common op, from a
// table that it rewrites, and a loop that has them can be taken as a Repeat.
func (p *planner) mergePaths(b *blockPlan, first int) string {
	if paths := len(p.program.Ops) - first; b.Loop == nil || paths > 2*maxPaths {
		return p.sum(b, b.path, first)
	}
	var bare [][]trace.Step
	for _, steps := range p.program.Ops[first:] {
		bare = append(bare, slices.DeleteFunc(slices.Clone(steps), func(s trace.Step) bool { return s.Kind == trace.Cover }))
	}
	own, later := make([]string, len(bare)), make([]string, len(bare))
	for i, steps := range bare {
		own[i] = fmt.Sprint("i64 ", first+i)
		same := func(other []trace.Step) bool { return slices.Equal(steps, other) }
		if twin := slices.IndexFunc(bare, same); twin < i {
			later[i] = later[twin]
		} else if later[i] = own[i]; slices.ContainsFunc(bare[i+1:], same) {
			later[i] = fmt.Sprint("i64 ", p.op(steps...))
		}
	}
	if slices.Equal(own, later) {
		return p.sum(b, b.path, first)
	}
	// Another thread must not use up a first time, as its events are dropped.
	table := fmt.Sprint("@__headroom_ops.", first)
	fmt.Fprintf(&p.tables, "%s = private thread_local(localexec) global [%d x i64] [%s]\n", table, len(own), strings.Join(own, ", "))
	fmt.Fprintf(&p.tables, "%s.later = private constant [%d x i64] [%s]\n", table, len(own), strings.Join(later, ", "))
	entry := p.emit(b, "getelementptr i64, ptr %s, i64 %s", table, b.path)
	op := p.emit(b, "load i64, ptr %s", entry)
	b.printf("store i64 %s, ptr %s", p.emit(b, "load i64, ptr %s", p.emit(b, "getelementptr i64, ptr %s.later, i64 %s", table, b.path)), entry)
	return op
}
