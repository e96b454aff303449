package analysis_test

// This file makes random runs without a compiler, which is far quicker. They
// crowd a few small arrays, and have shapes that only a saved trace from elsewhere could.

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

const randomSlots = 4

// A randomRun is written by statements, which are drawn once and may then run many times.
type randomRun struct {
	*rand.Rand
	program  *trace.Program
	events   []trace.Event
	ops      map[string]uint32
	pending  []trace.Step
	counters []int64 // of the open loops, innermost first
}

func newRandomRun(seed uint64) *randomRun {
	r := &randomRun{Rand: rand.New(rand.NewPCG(seed, 5)), program: trace.NewProgram("random"), ops: map[string]uint32{}}
	r.program.Functions = []trace.Function{{Slots: randomSlots}}
	r.event(0, trace.Step{Kind: trace.Call})
	for range 6 {
		r.loop(0, false)()
	}
	r.recurse()
	r.event(0, trace.Step{Kind: trace.Return})
	return r
}

func oneOf[T any](r *randomRun, choices ...T) T { return choices[r.IntN(len(choices))] }

func (r *randomRun) add(steps ...trace.Step) { r.pending = append(r.pending, steps...) }

func (r *randomRun) event(address int64, steps ...trace.Step) {
	r.add(steps...)
	var key []byte
	for _, s := range r.pending {
		key = append(key, byte(s.Kind), byte(s.A), byte(s.A>>8), byte(s.B))
	}
	if r.ops[string(key)] == 0 {
		r.ops[string(key)], r.program.Ops = uint32(len(r.program.Ops)), append(r.program.Ops, slices.Clone(r.pending))
	}
	r.events, r.pending = append(r.events, trace.NewEvent(r.ops[string(key)], uint64(address))), r.pending[:0]
}

func (r *randomRun) site(register bool) uint32 {
	id := len(r.program.Sites)
	r.program.Sites = append(r.program.Sites, trace.Site{Position: trace.Position{Line: id + 1}, Variable: fmt.Sprint("v", id%3), Register: register})
	return uint32(id)
}

func (r *randomRun) newLoop() uint32 {
	id := len(r.program.Loops)
	r.program.Loops = append(r.program.Loops, trace.LoopInfo{Name: fmt.Sprint("loop", id)})
	return uint32(id)
}

// loop draws a nest with one long loop.
func (r *randomRun) loop(depth int, inLong bool) func() {
	id, nested := r.newLoop(), depth < 2 && r.IntN(2) == 0
	trips := 1 + r.Int64N(3)
	if !inLong && (!nested || r.IntN(2) == 0) {
		trips, inLong = oneOf[int64](r, 60, 70, 100, 130, 130, 1100), true
	}
	var body []func()
	for range 1 + r.IntN(4) {
		if nested && r.IntN(2) == 0 {
			body = append(body, r.loop(depth+1, inLong))
		} else {
			body = append(body, r.statement())
		}
	}
	return r.repeating(id, trips, body...)
}

func (r *randomRun) repeating(id uint32, trips int64, body ...func()) func() {
	end, bare := trace.Step{Kind: trace.End, A: r.Uint32N(2)}, r.IntN(4) == 0
	return func() {
		r.add(trace.Step{Kind: trace.Loop, A: id})
		r.counters = slices.Insert(r.counters, 0, 0)
		for i := range trips {
			if r.counters[0] = i; bare && i > 0 { // loops then share the op of their Iter
				r.event(0)
			}
			if r.add(trace.Step{Kind: trace.Iter}); bare {
				r.event(0)
			}
			for _, statement := range body {
				statement()
			}
		}
		r.counters = r.counters[1:]
		r.add(end)
	}
}

// recurse runs a few short loops that call each other, and so nest deeply and in many orders.
func (r *randomRun) recurse() {
	var functions [3]func()
	fuel := 300
	call := func() {
		if fuel--; fuel > 0 && r.IntN(5) < 2 {
			outer := r.counters
			r.counters = nil
			r.event(int64(fuel), trace.Step{Kind: trace.Call})
			for slot := range uint32(randomSlots) {
				r.add(trace.Step{Kind: trace.Clear, B: slot})
			}
			oneOf(r, functions[:]...)()
			r.event(0, trace.Step{Kind: trace.Return})
			r.counters = outer
		}
	}
	for i := range functions {
		functions[i] = r.repeating(r.newLoop(), 2+r.Int64N(2), r.statement(), call, r.statement())
	}
	for fuel > 0 {
		call()
	}
}

// address draws a subscript. The first array crosses a chunk of history.
func (r *randomRun) address(size int64) func() int64 {
	base := oneOf[int64](r, 1<<22-256, 1<<29, 1<<30, 1<<30, 1<<31) + size*oneOf[int64](r, 0, 0, 1, 2, 50) + oneOf[int64](r, 0, 0, 0, 0, 0, 0, 0, 1, 4)
	var strides [3]int64
	for i := range strides {
		strides[i] = size * oneOf[int64](r, 0, 0, 0, 1, 1, 1, -1, 2, 3, 200)
	}
	spread, still := oneOf[int64](r, 1, 1, 1, 1, 5, 97), oneOf[int64](r, 0, 0, 0, 0, 1, 2, 3)
	return func() int64 {
		address := base
		for level, i := range r.counters {
			switch {
			case spread > 1:
				address += size * (i * i % spread)
			case still > 0:
				address += strides[level] * min(i, still)
			default:
				address += strides[level] * i
			}
		}
		return address
	}
}

func (r *randomRun) statement() func() {
	size, slot := oneOf[uint32](r, 8, 8, 8, 8, 8, 8, 4, 4, 1), r.Uint32N(randomSlots)
	address, other := r.address(int64(size)), r.address(int64(size))
	work := trace.Step{Kind: trace.Work, A: r.Uint32N(uint32(machine.ClassCount)), B: r.Uint32N(3)}
	read, write := trace.Step{Kind: trace.Read, A: r.site(false), B: size}, trace.Step{Kind: trace.Write, A: r.site(false), B: size}
	use, define := trace.Step{Kind: trace.Use, A: r.site(true), B: slot}, trace.Step{Kind: trace.Define, A: r.site(true), B: slot}
	move := oneOf(r, use, define, trace.Step{Kind: trace.Copy, A: r.Uint32N(randomSlots), B: slot}, trace.Step{Kind: trace.Clear, B: slot})
	second := trace.Step{Kind: trace.Read, A: r.site(false), B: size}
	return oneOf(r,
		func() { r.event(address(), work, read) },
		func() { r.event(address(), read, work) },
		func() { r.event(address(), work, write) },
		func() { r.event(address(), read, work, write) },
		func() { r.event(address(), read); r.event(other(), work, second); r.event(address(), work, write) },
		func() { r.event(address(), use, read); r.add(work, define) },
		func() { r.event(address(), define, work, write); r.add(use) },
		func() { r.event(0, work, move) },
	)
}

func (r *randomRun) Program() *trace.Program { return r.program }

func (r *randomRun) Play(ctx context.Context, sinks ...trace.Sink) (trace.Outcome, error) {
	fanout, _ := trace.NewFanout(ctx, sinks)
	fanout.Send(r.events, func() {})
	return trace.Outcome{}, fanout.Close()
}

func (r *randomRun) feed(t *testing.T, stepwise bool, sinks ...trace.PackedSink) {
	for _, sink := range sinks {
		if err := sink.ConsumePacked(trace.Packed{Events: r.events, Stepwise: stepwise}); err != nil {
			t.Fatal(err)
		}
		if err := sink.Finish(); err != nil {
			t.Fatal(err)
		}
	}
}

// results gives a profile under the scenario, as text.
func (r *randomRun) results(t *testing.T, scenario sim.Scenario, stepwise bool) []string {
	counts, profiler, clock := census.NewTaker(r.program, scenario.Machine), must(depend.New(r.program, scenario.Model))(t), must(sim.New(r.program, scenario, nil))(t)
	defer profiler.Close()
	defer clock.Close()
	r.feed(t, stepwise, counts, profiler, clock)
	result := clock.Result()
	profile := &analysis.Profile{Program: r.program, Census: counts.Census, Findings: profiler.Findings(counts.Census), Doacross: result}
	return append(everything(t, profile), fmt.Sprint(result.Sequential, result.Parallel, result.Overhead))
}

func (r *randomRun) check(t *testing.T, scenario sim.Scenario) {
	got := r.results(t, scenario, false)
	for i, want := range r.results(t, scenario, true) {
		if got[i] != want {
			t.Fatalf("got  %s\nwant %s", got[i], want)
		}
	}
}

func TestRandomEventsAgreeWithPlainSteps(t *testing.T) {
	m := tracertest.Machine(t)
	for seed := range 5 * *seeds {
		r := newRandomRun(seed)
		scenario := oneOf(r, sim.Scenario{}, sim.Scenario{}, sim.Scenario{Model: trace.Larus1990}, sim.Scenario{Procs: 3, TaskCost: 2},
			sim.Scenario{Drops: []sim.Drop{{Kinds: trace.Anti | trace.Output, Sink: func(site uint32) bool { return site%3 == 0 }}}})
		scenario.Machine, scenario.Strategy = m, sim.Doacross
		if r.IntN(3) == 0 {
			for range r.program.Loops {
				scenario.Only = append(scenario.Only, r.IntN(2) == 0)
			}
		}
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { r.check(t, scenario) })
	}
}

func TestRandomEventsAgreeWithBruteForce(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		checkProfile(t, analysis.NewSubject(newRandomRun(seed), tracertest.Machine(t)), trace.Exact)
	})
}

func TestAStrideMayPassTheEndOfAllAddresses(t *testing.T) {
	r := newRandomRun(0)
	r.events = r.events[:1] // just the call
	write := trace.Step{Kind: trace.Write, A: r.site(false), B: 4}
	r.add(trace.Step{Kind: trace.Loop})
	for i := range int64(200) {
		r.event(410-5*i, trace.Step{Kind: trace.Iter}, write)
	}
	r.event(0, trace.Step{Kind: trace.End})
	r.check(t, sim.Scenario{Machine: tracertest.Machine(t), Strategy: sim.Doacross})
}
