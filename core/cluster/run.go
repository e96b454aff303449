package cluster

// This file follows the trace with one plan. It keeps the time and the place of
// the current event, prices its work, and asks a sim.Clock what it waits for.

import (
	"context"
	"errors"
	"math/bits"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

const (
	maxTime    = 1 << 59
	noFunction = -1
)

// A region is a loop's own code, or a function's outside its loops. Loops are
// numbered first, then functions, then one region for what a text trace does outside both.
type region struct {
	function int
	// entries counts a function's calls, or a loop's iterations with the failing tests.
	entries uint64
	// library is the work of block copies and the like, which no schedule covers.
	work, library, frozen sim.Tick
	// fraction is the part of a cycle that its work so far has left over.
	fraction uint64
}

// A loopTime sums a loop's invocations, leaving out those inside another of its own.
type loopTime struct {
	time, began sim.Tick
	open        int
}

// An outcome is what a run found.
type outcome struct {
	time sim.Tick
	Usage
	parts   []int
	regions []region
	loops   []loopTime
}

// A run is a trace.Sink. It must be closed.
type run struct {
	outcome
	*surveyed
	plan *plan
	code trace.Code
	nest trace.Nest
	// clock is nil if everything stays in one cluster, where nothing waits.
	clock *sim.Clock

	now     sim.Tick
	cluster int
	// open has the regions around the current one, which is last. Rates are those in force.
	open    []int
	current int
	rates   []rate

	network network
	banks   banks
	spread  spread
	threads *threads
	log     *callLog
}

func (s *surveyed) newRun(ctx context.Context, p *plan) (*run, error) {
	loops := len(s.Program.Loops)
	r := &run{surveyed: s, plan: p, network: newNetwork(s.Machine.Network, p.clusters.Count)}
	r.outcome = outcome{parts: p.parts, regions: make([]region, loops+len(s.Program.Functions)+1), loops: make([]loopTime, loops)}
	for id := range r.regions {
		r.regions[id].function = noFunction
	}
	r.openRegion(len(r.regions) - 1)
	r.code, r.nest = trace.NewCode(s.Program, s.Machine, r.adapt), trace.NewNest(s.Program, r)
	if p.costs != nil {
		r.banks = newBanks(p.clusters, s.Machine.WordBytes)
	}
	r.moveTo(0, 0, 1)
	if p.isAlone() {
		return r, nil
	}
	// One processor makes the clock tell parallel loops as it does on many; the run places their iterations.
	scenario := s.scenario
	scenario.Strategy, scenario.Only, scenario.Procs, scenario.Assign = sim.Doacross, p.only(loops), 1, sim.Dynamic
	if p.futures {
		scenario.Strategy |= sim.Recursive // so that it follows arguments and results
		r.threads = newThreads(p.clusters.Count)
	}
	var err error
	if scenario.Trips, err = s.tripsOf(ctx, scenario.Only); err != nil {
		return nil, err
	}
	if r.clock, err = sim.New(s.Program, scenario, r); err == nil && !r.network.Overlap && !r.network.IsFree() {
		if r.network.copies, err = shadow.New(copyBytes); err != nil {
			r.clock.Close()
		}
	}
	return r, err
}

func (r *run) close() {
	if r.clock != nil {
		r.clock.Close()
	}
	if r.network.copies != nil {
		r.network.copies.Close()
	}
}

// LimitMemory bounds the history that the run keeps.
func (r *run) LimitMemory(bytes uint64) {
	if r.clock != nil {
		r.clock.LimitMemory(bytes)
	}
	if r.network.copies != nil {
		r.network.copies.Limit = bytes
	}
}

// Wait implements sim.Observer. A mark is the cluster that an access ran on.
func (r *run) Wait(sim.Wait) sim.Mark { return sim.Mark(r.cluster) }

// Jump implements sim.Observer. The run has followed the jump already.
func (r *run) Jump(sim.Jump) {}

func (r *run) adapt(step trace.Step, in *trace.Instruction) bool {
	if r.clock != nil && r.concernsClock(in) {
		return r.clock.Adapt(step, in)
	}
	switch in.Kind {
	case trace.Read, trace.Write:
		return r.banks.count > 0
	case trace.Loop, trace.Iter, trace.End, trace.Call, trace.Return, trace.Unwind, trace.Size, trace.Ticks, trace.Bulk:
		return true
	}
	return false
}

// Consume implements trace.Sink.
func (r *run) Consume(events []trace.Event) error {
	if err := r.code.Interpret(events, r.step); err != nil {
		return err
	}
	if max(r.now, r.time) >= maxTime {
		return errors.New("the simulated time has passed 2^59 ticks; lower the costs or the input")
	}
	return nil
}

func (r *run) step(in *trace.Instruction, payload uint64) error {
	if in.Ticks > 0 {
		r.compute(in.Ticks)
	}
	switch in.Kind {
	case trace.Work:
		return nil
	case trace.Ticks:
		r.callLibrary(payload)
		return nil
	case trace.Bulk:
		r.callLibrary(r.Machine.Bulk(machine.Class(in.A), r.nest.SizeOf(in)))
		return nil
	case trace.Loop, trace.Iter, trace.End, trace.Call, trace.Return, trace.Unwind, trace.Size, trace.Static:
		return r.follow(in, payload)
	}
	if r.canWait() && r.concernsClock(in) {
		if (in.Kind == trace.Read || in.Kind == trace.Use) && r.network.slowest > 0 {
			r.receive(in, payload)
		}
		ready, err := r.drive(in, payload)
		if err != nil {
			return err
		}
		r.stallUntil(ready)
	}
	if r.banks.count > 0 && (in.Kind == trace.Read || in.Kind == trace.Write) && in.B != 0 && r.inMemory[in.A] {
		r.access(payload, in.Kind == trace.Write)
	}
	return nil
}

// canWait is false where the clock need not see accesses. Between spread loops all
// values have arrived, unless they must be fetched or futures are under way.
func (r *run) canWait() bool {
	return r.spread.depth > 0 || r.waitsAnywhere()
}

func (r *run) waitsAnywhere() bool { return r.threads != nil || r.network.copies != nil }

// concernsClock is false for a read of what was written before any spread loop around it began.
func (r *run) concernsClock(in *trace.Instruction) bool {
	return in.Kind != trace.Read || !r.settledReads[in.A] || r.waitsAnywhere()
}

// drive starts the clock early by the instruction's ticks, which it adds, and which the run has priced already.
func (r *run) drive(in *trace.Instruction, payload uint64) (sim.Tick, error) {
	return r.clock.Drive(in, payload, r.now-in.Ticks, sim.Mark(r.cluster))
}

// follow lets the clock see a change of structure first, for its trip count. Where the clock would then go does not matter.
func (r *run) follow(in *trace.Instruction, payload uint64) error {
	if in.Kind == trace.Call {
		r.banks.noteFrame(payload)
	}
	if r.clock != nil {
		if _, err := r.drive(in, payload); err != nil {
			return err
		}
	}
	return r.nest.Follow(in, payload)
}

func (r *run) openRegion(id int) { r.open, r.current = append(r.open, id), id }

func (r *run) closeRegion() {
	r.open = r.open[:len(r.open)-1]
	r.current = r.open[len(r.open)-1]
}

// compute charges the trace's ticks at the rate of their region's schedule.
func (r *run) compute(ticks sim.Tick) {
	id := r.current
	own := &r.regions[id]
	if r.rates != nil && (!r.spread.cold || id != r.spread.loop) {
		high, low := bits.Mul64(ticks, uint64(r.rates[id]))
		low, carry := bits.Add64(low, own.fraction, 0)
		ticks, own.fraction = (high+carry)<<(64-rateBits)|low>>rateBits, low%(1<<rateBits)
	}
	own.work += ticks
	r.occupy(ticks)
}

func (r *run) callLibrary(ticks sim.Tick) {
	r.regions[r.current].library += ticks
	r.occupy(ticks)
}

func (r *run) access(address uint64, stores bool) {
	if frozen := r.banks.access(address, stores, r.now); frozen > 0 {
		r.regions[r.current].frozen += frozen
		r.Frozen += frozen
		r.occupy(frozen)
	}
}

// moveTo goes on in one of so many parts of a cluster.
func (r *run) moveTo(cluster, part, parts int) {
	if r.cluster = cluster; r.plan.costs != nil {
		if parts != r.banks.parts {
			r.rates = r.plan.costs[parts].rates
		}
		r.banks.use(cluster, part, parts)
	}
}

// BeginLoop implements trace.Follower.
func (r *run) BeginLoop(loop uint32) {
	r.regions[loop].function = r.regions[r.current].function
	r.openRegion(int(loop))
	own := &r.loops[loop]
	if own.open++; own.open == 1 {
		own.began = r.now
	}
	if r.spread.depth == 0 && r.parts != nil && r.parts[loop] > 0 {
		r.beginSpread(int(loop))
	}
}

// Iterate implements trace.Follower.
func (r *run) Iterate() {
	if r.regions[r.current].entries++; r.spread.depth == len(r.open) {
		r.nextTask()
	}
}

// EndLoop implements trace.Follower.
func (r *run) EndLoop(failedTest bool) {
	if r.spread.depth == len(r.open) {
		r.endSpread(failedTest)
	}
	own := &r.loops[r.current]
	if own.open--; own.open == 0 {
		own.time += r.now - own.began
	}
	r.closeRegion()
}

// Enter implements trace.Follower.
func (r *run) Enter(function uint32) {
	id := len(r.loops) + int(function)
	r.openRegion(id)
	r.regions[id].function = int(function)
	r.regions[id].entries++
	if r.log != nil {
		r.log.enter(function, r.now)
	} else if r.threads != nil {
		r.spawn()
	}
}

// Leave implements trace.Follower.
func (r *run) Leave() {
	if r.log != nil {
		r.log.leave(r.now)
	} else if r.threads != nil {
		r.rejoin()
	}
	r.closeRegion()
}

// Finish implements trace.Sink.
func (r *run) Finish() error {
	r.nest.Close()
	if r.time = max(r.time, r.now); r.network.copies != nil && r.network.copies.Err != nil {
		return r.network.copies.Err
	} else if r.clock != nil {
		return r.clock.Finish()
	}
	return nil
}
