package analysis

// This file answers how much parallelism each recursion holds: its work and
// span under the recursive strategy, with every loop in sequence.

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/critical"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

// A Recursion is a function that calls itself, or several that call each other.
// Work and Span are summed over its entries, and include all that it calls.
type Recursion struct {
	Name      string              `json:"name"`
	Functions []RecursiveFunction `json:"functions"`
	// Entries counts the calls from outside, and Depth is the most calls that were open at once.
	Entries     uint64   `json:"entries"`
	Calls       uint64   `json:"calls"`
	Depth       int      `json:"depth"`
	Work        sim.Tick `json:"work_ticks"`
	Span        sim.Tick `json:"span_ticks"`
	Share       float64  `json:"share"`
	Parallelism float64  `json:"parallelism"`
	// Holdups are the dependences on its critical path, the longest wait first.
	Holdups []Holdup `json:"dependences"`
	// InLoops are the recursive calls that the strategy leaves in sequence, because a loop is around them.
	InLoops []CallsInLoop `json:"calls_in_loops"`
}

// A RecursiveFunction is one function of a Recursion.
type RecursiveFunction struct {
	Name string `json:"name"`
	trace.Position
	Calls uint64 `json:"calls"`
}

// CallsInLoop counts recursive calls by the innermost loop around them.
type CallsInLoop struct {
	Loop string `json:"loop"`
	trace.Position
	Calls uint64 `json:"calls"`
}

// Recursions lists them, the most work first.
func (s *Subject) Recursions(ctx context.Context, model trace.Model) ([]Recursion, error) {
	s.ExpectPasses()
	graph := newCallGraph(s.Program)
	if err := s.Pass(ctx, graph); err != nil {
		return nil, err
	}
	all, cycles := []Recursion{}, graph.cycles()
	for first, next := 0, 0; first < len(cycles); first = next {
		for next < len(cycles) && cycles[next].level == cycles[first].level {
			next++
		}
		found, err := s.timeCycles(ctx, model, cycles[first:next], cycles[:first])
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	slices.SortStableFunc(all, func(a, b Recursion) int { return cmp.Compare(b.Work, a.Work) })
	return all, nil
}

// timeCycles takes cycles of which none calls another. Their callers run in
// sequence, so that a cycle is not charged for waiting on them.
func (s *Subject) timeCycles(ctx context.Context, model trace.Model, cycles, callers []cycle) ([]Recursion, error) {
	path, err := critical.New()
	if err != nil {
		return nil, err
	}
	defer path.Close()
	program := inSequence(s.Program, callers)
	watch := newRecursionWatch(program, cycles, path)
	clock, err := sim.New(program, sim.Scenario{Machine: s.Machine, Model: model, Strategy: sim.Recursive}, watch)
	if err != nil {
		return nil, err
	}
	defer clock.Close()
	if err := s.Pass(ctx, clock); err != nil {
		return nil, err
	}
	stalls, err := path.Stalls()
	for i := range watch.found {
		r := &watch.found[i]
		r.Share, r.Parallelism = float64(r.Work)/float64(max(clock.Result().Sequential, 1)), sim.Speedup(r.Work, r.Span)
		own := slices.DeleteFunc(slices.Clone(stalls), func(s critical.Stall) bool { return s.Region != uint32(i+1) })
		r.Holdups = holdupsOf(program, own, r.Span)
		watch.describe(i)
	}
	return watch.found, err
}

// inSequence opens a loop around the body of each function of the cycles, which keeps the strategy from them.
func inSequence(p *trace.Program, cycles []cycle) *trace.Program {
	wrapped := map[uint32]bool{}
	for _, c := range cycles {
		for _, function := range c.functions {
			wrapped[function] = true
		}
	}
	changed := *p
	changed.Ops, changed.Loops = slices.Clone(p.Ops), append(slices.Clip(p.Loops), trace.LoopInfo{})
	for op, steps := range changed.Ops {
		if at := slices.IndexFunc(steps, func(s trace.Step) bool { return s.Kind == trace.Call && wrapped[s.A] }); at >= 0 {
			changed.Ops[op] = slices.Insert(slices.Clone(steps), at+1, trace.Step{Kind: trace.Loop, A: uint32(len(p.Loops))})
		}
	}
	return &changed
}

// A recursionWatch is a sim.Observer. Its path's region is 1 + the cycle that is running, or 0.
type recursionWatch struct {
	*critical.Path
	program *trace.Program
	cycles  []cycle
	found   []Recursion
	inLoops []map[uint32]uint64 // by cycle and loop

	// These are by function. loopsAt is 1 + the loops that were open at its latest open call, or 0.
	region  []uint32
	calls   []uint64
	loopsAt []int

	loops []uint32
	stack []openCall
	depth int
	entry sim.Jump
}

type openCall struct {
	function uint32
	shadowed int // the function's loopsAt before this call
}

func newRecursionWatch(p *trace.Program, cycles []cycle, path *critical.Path) *recursionWatch {
	n := len(p.Functions)
	w := &recursionWatch{
		Path: path, program: p, cycles: cycles, found: make([]Recursion, len(cycles)),
		region: make([]uint32, n), calls: make([]uint64, n), loopsAt: make([]int, n),
	}
	for i, c := range cycles {
		w.inLoops = append(w.inLoops, map[uint32]uint64{})
		for _, function := range c.functions {
			w.region[function] = uint32(i + 1)
		}
	}
	return w
}

func (w *recursionWatch) Jump(j sim.Jump) {
	w.Path.Jump(j)
	switch j.Kind {
	case trace.Loop:
		w.loops = append(w.loops, j.ID)
	case trace.End:
		w.loops = w.loops[:len(w.loops)-1]
	case trace.Call:
		w.enter(j)
	case trace.Return:
		w.leave(j)
	}
}

func (w *recursionWatch) enter(j sim.Jump) {
	earlier := w.loopsAt[j.ID]
	w.stack, w.loopsAt[j.ID] = append(w.stack, openCall{j.ID, earlier}), len(w.loops)+1
	region := w.region[j.ID]
	if region == 0 {
		return
	}
	r := &w.found[region-1]
	if w.depth++; w.depth == 1 {
		w.Region, w.entry = region, j
		r.Entries++
	}
	w.calls[j.ID]++
	r.Calls, r.Depth = r.Calls+1, max(r.Depth, w.depth)
	if earlier != 0 && earlier != len(w.loops)+1 {
		w.inLoops[region-1][w.loops[len(w.loops)-1]]++
	}
}

func (w *recursionWatch) leave(j sim.Jump) {
	call := w.stack[len(w.stack)-1]
	w.stack, w.loopsAt[call.function] = w.stack[:len(w.stack)-1], call.shadowed
	if w.region[call.function] == 0 {
		return
	}
	if w.depth--; w.depth == 0 {
		r := &w.found[w.Region-1]
		r.Work, r.Span, w.Region = r.Work+j.Sequential-w.entry.Sequential, r.Span+j.To-w.entry.From, 0
	}
}

func (w *recursionWatch) describe(index int) {
	r := &w.found[index]
	for _, id := range w.cycles[index].functions {
		f := &w.program.Functions[id]
		r.Functions = append(r.Functions, RecursiveFunction{f.Name, f.Position, w.calls[id]})
	}
	slices.SortStableFunc(r.Functions, func(a, b RecursiveFunction) int { return cmp.Compare(b.Calls, a.Calls) })
	var names []string
	for _, f := range r.Functions {
		names = append(names, f.Name)
	}
	r.Name, r.InLoops = strings.Join(names, ", "), []CallsInLoop{}
	for _, id := range slices.Sorted(maps.Keys(w.inLoops[index])) {
		loop := &w.program.Loops[id]
		r.InLoops = append(r.InLoops, CallsInLoop{loop.Name, loop.Position, w.inLoops[index][id]})
	}
	slices.SortStableFunc(r.InLoops, func(a, b CallsInLoop) int { return cmp.Compare(b.Calls, a.Calls) })
}
