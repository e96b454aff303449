package schedule

// This file has the table of methods, and the order in which the levels of Percolation Scheduling work.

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
)

// A Method is a way to schedule.
type Method struct {
	Name, Summary string
	// WithinBlocks keeps every operation in its basic block.
	WithinBlocks bool
	// Loops, if not nil, first replaces loops by Final nodes. What it leaves is percolated.
	Loops func(context.Context, *Job) error
}

// Methods is the table. A new method is a line here.
var Methods = []Method{
	{Name: "list", Summary: "list scheduling, a basic block at a time", WithinBlocks: true},
	{Name: "percolate", Summary: "Percolation Scheduling, across jumps and the iterations of unwound loops"},
	{Name: Perfect, Summary: "Perfect Pipelining: unwinding and compaction until a pattern repeats", Loops: pipelinePerfectly},
	{Name: Opt, Summary: "OPT: the fastest pattern that the dependences and the machine allow", Loops: pipelineOptimally},
	{Name: Modulo, Summary: "modulo scheduling, with one iteration in the kernel", Loops: pipelineOptimally},
}

// MethodNames lists the methods.
func MethodNames() (names []string) {
	for _, m := range Methods {
		names = append(names, m.Name)
	}
	return names
}

// A Job is a function being scheduled.
type Job struct {
	*Result
	// Analysis is nil if nothing may be assumed about memory.
	Analysis *disambiguate.Analysis
	// Tested, if not nil, says whether a store and a later access, which may meet, deserve a run-time test.
	Tested func(store, later *ir.Value) bool

	prepared map[*ir.Loop]bool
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
	g, method := j.Graph, Methods[slices.Index(MethodNames(), j.Options.Method)]
	support.Disambiguate(g, j.Analysis)
	if method.Loops != nil {
		if err := method.Loops(ctx, j); err != nil {
			return err
		}
	}
	if !method.WithinBlocks {
		j.prepareLoops()
	}
	var conservative support.Conservative
	if j.Tested != nil && !method.WithinBlocks {
		conservative = support.Conserve(g)
	}
	if err := j.reshapeLoops(); err != nil {
		return err
	}
	rule, budget := guidance.Blocks, guidance.Budget{LeastFlow: math.Inf(1)}
	if !method.WithinBlocks {
		rule, budget = j.rule(), j.budget()
	}
	// Longer regions may take a third of the room and tests another, which leaves some for moving jumps.
	share := (budget.Size - g.Size) / 3
	if blocks := guidance.Grow(g, rule, guidance.Budget{Size: g.Size + share, LeastFlow: budget.LeastFlow}); blocks > 0 {
		j.note("copy", "%d blocks after joins", blocks)
	}
	support.CountTrips(g)
	if conservative != nil {
		j.Tests += support.Tests{Analysis: j.Analysis, Wanted: j.Tested, Merged: j.Options.Tests == Merged, HotOnly: j.Options.Tests == Hot,
			LeastFlow: budget.LeastFlow, Limit: g.Size + share}.Insert(g, conservative)
	}
	support.Simplify(g, j.Analysis)
	if err := guidance.NewCompactor(j.Percolator(), rule, budget).Compact(ctx); err != nil {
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

// prepareLoops saves operations in the innermost loops that ran.
func (j *Job) prepareLoops() {
	bodies, opener := j.Graph.Bodies(), support.NewOpener(j.Graph, j.Analysis)
	for _, source := range j.Graph.Function.Loops {
		if body := bodies[source]; body == nil || body[0].Flow == 0 || j.prepared[source] {
			continue
		}
		if loop := opener.Open(bodies[source]); loop != nil {
			loop.Prepare()
		}
	}
	j.Graph.Sweep()
}

// reshapeLoops peels and unwinds the innermost loops that ran.
func (j *Job) reshapeLoops() error {
	g, o := j.Graph, j.Options
	bodies, size := g.Bodies(), g.Size
	for _, body := range bodies {
		size += len(body) * (o.Unwind - 1 + o.Overlap)
	}
	if size > MaxOperations {
		return fmt.Errorf("%s would have %d operations, and the limit is %d; unwind less", j.Name, size, MaxOperations)
	}
	for _, loop := range g.Function.Loops {
		body := bodies[loop]
		if body == nil || body[0].Flow == 0 {
			continue
		}
		start, _ := loop.Extent()
		if o.Overlap > 0 {
			meta.Overlap(g, body, o.Overlap)
			j.note("overlap", "%d iterations of the loop at line %d", o.Overlap, start.Line)
		}
		if o.Unwind > 1 {
			enabling.Unwind(g, body, o.Unwind)
			j.note("unwind", "the loop at line %d, %d times", start.Line, o.Unwind)
		}
	}
	return nil
}
