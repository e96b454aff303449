package plan

// This file predicts what each loop saves under each schedule, and picks one level of each nest.

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

type schedule uint8

const (
	static schedule = iota
	dynamic
	collapsed
	scheduleCount
)

var scheduleClauses = [scheduleCount]string{"schedule(static)", "schedule(dynamic)", "collapse(2) schedule(static)"}

const (
	// DefaultForkCost is about a microsecond, at the rate at which a current core gets through the ticks of optimized code.
	DefaultForkCost = 20000
	// dispatchesPerFork is how many iterations a dynamic schedule hands out in the time of one fork.
	dispatchesPerFork = 20
	// atomicsPerFork and waitsPerFork say the same of contended atomic updates, and of the waits of a wavefront.
	atomicsPerFork = 50
	waitsPerFork   = 10
	// margin is how much faster another schedule must be to displace the static one.
	margin = 0.95
	// negligible is the share of a run under which a loop is not worth a pragma.
	negligible = 0.001
)

// times holds the parallel ticks of some loops in one run, overheads included.
type times map[uint32][scheduleCount]float64

// timeLoops gives each loop that has no obstacle its time as the only parallel one.
func (p *planner) timeLoops(r *run, d *dealer) times {
	result := times{}
	for _, c := range p.candidates {
		switch count := &r.census.Loops[c.id]; {
		case c.obstacle != nil || count.Invocations == 0:
		case c.wave != nil:
			ticks := p.waveTicks(r, c, d.procs)
			result[c.id] = [scheduleCount]float64{ticks, ticks, ticks}
		default:
			overhead := float64(p.forkTicks(c, d.procs))*float64(count.Invocations) + p.atomicTicks(r, c)
			dispatch := float64(p.ForkCost) / dispatchesPerFork * float64(count.Iterations) / float64(max(d.procs, 1))
			result[c.id] = [scheduleCount]float64{
				static:    d.loops[c.id].inBlocks + overhead,
				dynamic:   d.loops[c.id].onDemand + overhead + dispatch,
				collapsed: p.collapsedTicks(r, c, d.procs) + overhead,
			}
		}
	}
	return result
}

// forkTicks adds a tick for each byte that a thread's copy of a variable has to be given, or to give back.
func (p *planner) forkTicks(c *candidate, procs int) sim.Tick {
	fork := p.ForkCost
	for name, u := range c.memory {
		if c.shared[name].need.Clause == trace.Reduction || u.readsOld || u.keepsLast {
			fork += cmp.Or(u.sectionBytes, u.bytes) * uint64(max(procs, 2))
		}
	}
	return fork
}

// atomicTicks takes the updates to be contended, and so to follow each other.
func (p *planner) atomicTicks(r *run, c *candidate) (ticks float64) {
	lines := c.atomicLines()
	if len(lines) == 0 {
		return 0
	}
	for id, updates := range r.dealer.updates {
		if updates > 0 && lines[p.program.Sites[id].Position] {
			ticks += updates * float64(p.ForkCost) / atomicsPerFork
		}
	}
	return ticks
}

// collapsedTicks charges each iteration as the dearest, and is the sequential time where the nest cannot be collapsed.
func (p *planner) collapsedTicks(r *run, c *candidate, procs int) float64 {
	outer, inner := &r.census.Loops[c.id], p.collapsible(c)
	if inner == nil || procs == 0 {
		return float64(outer.Ticks)
	}
	_, rows, _ := outer.Trips.Range()
	_, columns, _ := r.census.Loops[inner.id].Trips.Range()
	_, dearest, _ := r.census.Loops[inner.id].Costs.Range()
	if rows >= uint64(4*procs) { // enough to share out, and the inner loop stays whole for the vectorizer
		return float64(outer.Ticks)
	}
	return float64(outer.Invocations) * float64((rows*columns+uint64(procs)-1)/uint64(procs)) * float64(dearest)
}

func (p *planner) bestSchedule(loop uint32) schedule {
	var total [scheduleCount]float64
	for _, r := range p.runs {
		for s, ticks := range r.times[loop] {
			total[s] += ticks
		}
	}
	best := static
	for _, s := range []schedule{dynamic, collapsed} {
		if total[s] < margin*total[best] && (s != collapsed || p.collapsible(p.candidates[loop]) != nil) {
			best = s
		}
	}
	return best
}

// saving is how many ticks a loop's pragma takes off one of its contexts.
func (p *planner) saving(r *run, t times, c *census.Context) float64 {
	under, timed := t[c.Loop]
	if !timed {
		return 0
	}
	return float64(c.Ticks) * (1 - under[p.bestSchedule(c.Loop)]/float64(max(r.census.Loops[c.Loop].Ticks, 1)))
}

// savings credits the outermost of the chosen loops, as OpenMP runs those inside them in sequence.
func (p *planner) savings(r *run, t times, chosen map[uint32]bool) map[uint32]float64 {
	saved := map[uint32]float64{}
	for contexts := slices.Clone(r.census.Tree.Children); len(contexts) > 0; contexts = contexts[1:] {
		if c := contexts[0]; chosen[c.Loop] {
			saved[c.Loop] += p.saving(r, t, c)
		} else {
			contexts = append(contexts, c.Children...)
		}
	}
	return saved
}

// choose takes a loop if, over all the runs, it saves more than the best choice inside it.
// No loop is taken that ever runs inside another that is: it would pay for a fork and gain nothing.
func (p *planner) choose() map[uint32]bool {
	own, inside := map[uint32]float64{}, map[uint32]float64{}
	var best func(r *run, c *census.Context) float64
	best = func(r *run, c *census.Context) (below float64) {
		for _, inner := range c.Children {
			below += best(r, inner)
		}
		if c == r.census.Tree || p.candidates[c.Loop].obstacle != nil {
			return below
		}
		saved := p.saving(r, r.times, c)
		own[c.Loop], inside[c.Loop] = own[c.Loop]+saved, inside[c.Loop]+below
		return max(saved, below)
	}
	for _, r := range p.runs {
		best(r, r.census.Tree)
	}
	chosen := map[uint32]bool{}
	for loop, saved := range own {
		if saved >= inside[loop] && saved > negligible*p.ticks {
			chosen[loop] = true
		}
	}
	for loop := range uint32(len(p.candidates)) {
		for _, r := range p.runs {
			if !chosen[loop] {
				continue
			}
			for inner := range r.census.Within(loop) {
				if inner != loop {
					delete(chosen, inner)
				}
			}
		}
	}
	return chosen
}
