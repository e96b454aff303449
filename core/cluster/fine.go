package cluster

// This file prices code for a cluster. The functions that matter are scheduled
// for its width, and run natively in their program. The cycles counted in each
// region are then shared out among the ticks that the trace has for that region.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/core/vliw/native"
)

// Code is the program that was traced, with the same input, and how to schedule it.
type Code struct {
	Compiled *tracer.Compiled
	Input    native.Input
	// Options has no Target.
	Options schedule.Options
	// Progress, if not nil, is told what is being done.
	Progress func(string)
}

func (c *Code) tell(format string, args ...any) {
	if c.Progress != nil {
		c.Progress(fmt.Sprintf(format, args...))
	}
}

// MaxScheduled bounds the functions that are scheduled. The costliest are taken.
const MaxScheduled = 64

// A rate is the cycles for one tick of the trace, in fixed point.
type rate uint64

const rateBits = 32

// rateOf rounds up, so that up to 2^32 ticks add up to the cycles exactly.
func rateOf(cycles, ticks sim.Tick) rate {
	if ticks == 0 || cycles>>(64-rateBits) >= ticks {
		return 1 << rateBits
	}
	quotient, remainder := bits.Div64(cycles>>(64-rateBits), cycles<<rateBits, ticks)
	return rate(quotient + min(remainder, 1))
}

// costs are a program's on one width of cluster.
type costs struct {
	// rates and stalls are by region, and the others by function.
	rates       []rate
	stalls      []sim.Tick
	operations  []int
	unscheduled []string
}

// A piece is a function to schedule, with its regions in the trace.
type piece struct {
	*ir.Function
	id int
	// firstLoop is the region of its first loop, or -1 if none ran. The others follow in order.
	firstLoop int
}

// counted is what the native run found in one region.
type counted struct {
	cycles, stalls, sequential, entries uint64
	callsLibrary                        bool
}

// price gives each mapping the costs of its clusters, whole and split.
func (s *surveyed) price(ctx context.Context, code *Code, mappings []*mapping) error {
	if s.Stopped() {
		return fmt.Errorf("%s %s, and scheduled code must run to its end; raise the limit, or add --method none", s.Program.Name, s.Outcome.Failure)
	}
	pieces, unscheduled := s.pick(code.Compiled)
	var widths []machine.Clusters
	for _, m := range mappings {
		m.costs = map[int]*costs{}
		for _, parts := range m.splits() {
			if part := m.clusters.Part(parts); !slices.Contains(widths, part) {
				widths = append(widths, part)
			}
		}
	}
	versions, err := s.schedule(ctx, code, pieces, widths)
	if err != nil {
		return fmt.Errorf("%w\n--method none leaves the code unscheduled", err)
	}
	for _, m := range mappings {
		for _, parts := range m.splits() {
			part := m.clusters.Part(parts)
			m.costs[parts] = s.costsOf(pieces, versions[slices.Index(widths, part)], part.RegisterBanks)
			m.costs[parts].unscheduled = unscheduled
		}
	}
	return nil
}

// pick finds the code of the costliest functions, and says why each of the others is left.
func (s *surveyed) pick(compiled *tracer.Compiled) (pieces []piece, unscheduled []string) {
	// Instances of a template may have one name and place. They come in the same order in both lists.
	byPlace := map[trace.Function][]*ir.Function{}
	for _, f := range schedule.Functions(compiled) {
		if f.Subprogram != nil {
			key := trace.Function{Name: f.Name(), Position: trace.Position{File: f.Subprogram.File(), Line: f.Subprogram.Int("line")}}
			byPlace[key] = append(byPlace[key], f)
		}
	}
	ticks := make([]sim.Tick, len(s.Program.Functions))
	ran := make([][]int, len(ticks))
	for id, own := range s.plain.regions {
		if own.function != noFunction {
			if ticks[own.function] += own.work; id < len(s.Program.Loops) {
				ran[own.function] = append(ran[own.function], id)
			}
		}
	}
	unscheduled = make([]string, len(ticks))
	for id, key := range s.Program.Functions {
		key.Slots = 0
		candidates := byPlace[key]
		if len(candidates) == 0 {
			unscheduled[id] = "it is not in the program's own source"
			continue
		}
		if byPlace[key] = candidates[1:]; ticks[id] == 0 {
			continue
		}
		if _, err := vliw.Lower(candidates[0], vliw.Target{Machine: s.Machine}); err != nil {
			unscheduled[id] = err.Error()
		} else if first, found := s.firstLoopOf(candidates[0], ran[id]); !found {
			unscheduled[id] = "its loops are not those of the trace"
		} else {
			pieces = append(pieces, piece{candidates[0], id, first})
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(ticks[b.id], ticks[a.id]) })
	kept := min(len(pieces), MaxScheduled)
	for _, p := range pieces[kept:] {
		unscheduled[p.id] = fmt.Sprintf("only the %d costliest functions are scheduled", MaxScheduled)
	}
	return pieces[:kept], unscheduled
}

// firstLoopOf finds the place among the trace's loops where a function's have their lines, and include those that ran in it.
func (s *surveyed) firstLoopOf(f *ir.Function, ran []int) (first int, found bool) {
	if len(ran) == 0 {
		return -1, true
	}
	for first = max(ran[len(ran)-1]-len(f.Loops)+1, 0); first <= ran[0] && first+len(f.Loops) <= len(s.Program.Loops); first++ {
		if !slices.ContainsFunc(f.Loops, func(loop *ir.Loop) bool {
			start, _ := loop.Extent()
			traced := s.Program.Loops[first+loop.Index]
			return traced.Function != f.Name() || start.Line != 0 && start.Line != traced.Line
		}) {
			return first, true
		}
	}
	return 0, false
}

// schedule gives, for each width, the pieces' results once they have run and been verified.
func (s *surveyed) schedule(ctx context.Context, code *Code, pieces []piece, widths []machine.Clusters) ([][]*schedule.Result, error) {
	versions := make([][]*schedule.Result, len(widths))
	if len(pieces) == 0 {
		return versions, nil
	}
	functions := make([]*ir.Function, len(pieces))
	for i, p := range pieces {
		functions[i] = p.Function
	}
	subject, err := schedule.Open(ctx, code.Compiled, code.Input, functions...)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	for i, width := range widths {
		masked, options := *s.Machine, code.Options
		masked.Latency[machine.Load] += uint64(width.Slack)
		options.Target = vliw.Target{Machine: &masked, Procs: width.Processors}
		for _, f := range functions {
			code.tell("%s: scheduling for a cluster of %d", f.Name(), width.Processors)
			result, err := subject.Schedule(ctx, f, options)
			if err != nil {
				return nil, err
			}
			versions[i] = append(versions[i], result)
		}
	}
	code.tell("%s: running the scheduled code", s.Program.Name)
	if err := subject.Run(ctx, versions...); err != nil {
		return nil, err
	}
	return versions, subject.Undo() // the traced run has written the program's files
}

func (s *surveyed) costsOf(pieces []piece, results []*schedule.Result, registerBanks int) *costs {
	regions := make([]counted, len(s.plain.regions))
	c := &costs{rates: make([]rate, len(regions)), stalls: make([]sim.Tick, len(regions)), operations: make([]int, len(s.Program.Functions))}
	for i, p := range pieces {
		s.count(p, results[i], registerBanks, regions)
		c.operations[p.id] = results[i].Graph.Size
	}
	for id, whole := range regions {
		traced := s.plain.regions[id]
		if c.rates[id] = 1 << rateBits; whole.entries == 0 || traced.entries == 0 {
			continue
		}
		// With --within, the trace has only a share of what was counted.
		share := func(count uint64) sim.Tick {
			return sim.Tick(math.Round(float64(count) * (float64(traced.entries) / float64(whole.entries))))
		}
		c.stalls[id] = share(whole.stalls)
		cycles := share(whole.cycles) + c.stalls[id]
		if whole.callsLibrary { // a schedule charges a call its latency, and the trace what its model says
			cycles += traced.work - min(share(whole.sequential), traced.work)
		}
		c.rates[id] = rateOf(cycles, traced.work)
	}
	return c
}

// count adds what a function's schedule did to its regions.
func (s *surveyed) count(p piece, r *schedule.Result, registerBanks int, regions []counted) {
	outside := &regions[len(s.Program.Loops)+p.id]
	regionOf := func(loop *ir.Loop) *counted {
		if loop == nil || p.firstLoop < 0 || s.plain.regions[p.firstLoop+loop.Index].work == 0 {
			return outside
		}
		return &regions[p.firstLoop+loop.Index]
	}
	outside.entries, outside.sequential = outside.entries+r.Calls, outside.sequential+r.SequentialCycles
	for i, loop := range p.Loops {
		own, whole := regionOf(loop), r.Loops[i]
		if own != outside {
			own.entries += whole.Iterations + whole.Invocations
		}
		own.sequential += whole.SequentialCycles
		regionOf(loop.Parent).sequential -= whole.SequentialCycles
	}
	for _, n := range r.Graph.Nodes() {
		if visits, own := r.Run.Visits[n], regionOf(n.Loop); visits > 0 {
			own.cycles += visits
			own.stalls += visits * registerStalls(r.Graph, n, r.Run.Visits, registerBanks)
			own.callsLibrary = own.callsLibrary || slices.ContainsFunc(n.Ops, callsLibrary)
		}
	}
}

func callsLibrary(op *vliw.Op) bool {
	return op.Source != nil && op.Source.IsCall() && op.Source.Callee.Definition == nil
}
