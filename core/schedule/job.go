package schedule

// This file has the order in which the levels of Percolation Scheduling work on a function.

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/percolate/enabling"
	"github.com/headroom/headroom/core/percolate/guidance"
	"github.com/headroom/headroom/core/percolate/meta"
	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/vliw"
)

// A Job is a function being scheduled.
type Job struct {
	*Result
	// Analysis is nil if nothing may be assumed about memory.
	Analysis *disambiguate.Analysis
	// Tested, if not nil, says whether a store and a later access, which may meet, deserve a run-time test.
	Tested func(store, later *ir.Value) bool
}

const (
	// spareOperations is room to grow that even the smallest function has.
	spareOperations = 500
	// coldShare of the hottest node's flow is the least that is worth copying code for.
	coldShare = 0.002
)

func (j *Job) note(transformation, format string, args ...any) {
	j.Log.Add(transformation, func() percolate.Entry { return percolate.Entry{What: fmt.Sprintf(format, args...)} })
}

// Percolator gives the core transformations on the job's graph.
func (j *Job) Percolator() *percolate.Percolator {
	p := &percolate.Percolator{Graph: j.Graph, Log: j.Log}
	if j.Options.Watch != nil {
		p.After = func() { j.Options.Watch(j.Graph) }
	}
	return p
}

func (j *Job) schedule(ctx context.Context) error {
	g, method := j.Graph, MethodNamed(j.Options.Method)
	support.Disambiguate(g, j.Analysis)
	if err := method.run(ctx, j); err != nil {
		return err
	}
	g.Sweep()
	g.Pad()
	g.Renumber()
	if err := g.Check(); err != nil {
		return fmt.Errorf("the schedule breaks the machine's rules, which is a fault in headroom; please report it with your source: %w", err)
	}
	return nil
}

func (m Method) run(ctx context.Context, j *Job) error {
	if m.Loops != nil {
		if err := m.Loops(ctx, j); err != nil {
			return err
		}
	}
	if m.WithinBlocks {
		return j.scheduleBlocks(ctx)
	}
	return j.percolate(ctx)
}

func (j *Job) scheduleBlocks(ctx context.Context) error {
	if err := j.reshapeLoops(); err != nil {
		return err
	}
	support.CountTrips(j.Graph)
	return j.compact(ctx, guidance.Blocks, guidance.Budget{LeastFlow: math.Inf(1)})
}

func (j *Job) percolate(ctx context.Context) error {
	g := j.Graph
	j.prepareLoops()
	var conservative support.Conservative
	if j.Tested != nil {
		conservative = support.Conserve(g)
	}
	if err := j.reshapeLoops(); err != nil {
		return err
	}
	// Longer regions may take a third of the room and tests another, which leaves some for moving jumps.
	budget := j.budget()
	share := (budget.Size - g.Size) / 3
	if blocks := guidance.Grow(g, j.rule(), guidance.Budget{Size: g.Size + share, LeastFlow: budget.LeastFlow}); blocks > 0 {
		j.note("copy", "%d blocks after joins", blocks)
	}
	support.CountTrips(g)
	if j.Tested != nil {
		j.Tests += support.Tests{Analysis: j.Analysis, Wanted: j.Tested, Merged: j.Options.Tests == Merged, HotOnly: j.Options.Tests == Hot,
			LeastFlow: budget.LeastFlow, Limit: g.Size + share}.Insert(g, conservative)
	}
	return j.compact(ctx, j.rule(), budget)
}

func (j *Job) compact(ctx context.Context, rule guidance.Rule, budget guidance.Budget) error {
	support.Simplify(j.Graph, j.Analysis)
	return guidance.NewCompactor(j.Percolator(), rule, budget).Compact(ctx)
}

func (j *Job) rule() guidance.Rule {
	return guidance.Rules[slices.Index(RuleNames(), j.Options.Guidance)]
}

func (j *Job) budget() guidance.Budget {
	hottest := 0.0
	for _, n := range j.Graph.Nodes() {
		if !n.Final {
			hottest = max(hottest, n.Flow)
		}
	}
	growth := j.Options.Growth
	return guidance.Budget{Size: growth*j.Graph.Size + (growth-1)*spareOperations, LeastFlow: max(coldShare*hottest, math.SmallestNonzeroFloat64)}
}

// A body is the nodes of an innermost loop, with its head first.
type body struct {
	loop  *ir.Loop
	nodes []*vliw.Node
}

// loopsThatRan lists the innermost loops that are still there and that ran, in the source's order.
func (j *Job) loopsThatRan() (ran []body) {
	bodies := j.Graph.Bodies()
	for _, loop := range j.Graph.Function.Loops {
		if nodes := bodies[loop]; nodes != nil && nodes[0].Flow > 0 {
			ran = append(ran, body{loop, nodes})
		}
	}
	return ran
}

// prepareLoops saves operations in the loops that no method has prepared.
func (j *Job) prepareLoops() {
	ran, opener := j.loopsThatRan(), support.NewOpener(j.Graph, j.Analysis)
	for _, b := range ran {
		if j.Loops[b.loop.Index].Pattern != nil {
			continue
		}
		if loop := opener.Open(b.nodes); loop != nil {
			loop.Prepare()
		}
	}
	j.Graph.Sweep()
}

// reshapeLoops peels and unwinds loops.
func (j *Job) reshapeLoops() error {
	g, o := j.Graph, j.Options
	ran, size := j.loopsThatRan(), g.Size
	for _, b := range ran {
		size += len(b.nodes) * (o.Unwind - 1 + o.Overlap)
	}
	if size > MaxOperations {
		return fmt.Errorf("%s would have %d operations, and the limit is %d; unwind less", j.Name, size, MaxOperations)
	}
	for _, b := range ran {
		line := j.Loops[b.loop.Index].Line
		if o.Overlap > 0 {
			meta.Overlap(g, b.nodes, o.Overlap)
			j.note("overlap", "%d iterations of the loop at line %d", o.Overlap, line)
		}
		if o.Unwind > 1 {
			enabling.Unwind(g, b.nodes, o.Unwind)
			j.note("unwind", "the loop at line %d, %d times", line, o.Unwind)
		}
	}
	return nil
}
