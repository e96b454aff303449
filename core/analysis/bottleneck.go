package analysis

// This file reads from the loop tree where a run's parallelism lies, and where its parallel time goes.

import (
	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/timeline"
)

// Coverage divides the sequential time by the best verdict of the loops around each tick.
type Coverage struct {
	// Free is inside a doall loop, and Freeable is the rest that is inside a rename or reduction loop.
	Free     Portion `json:"doall"`
	Freeable Portion `json:"rename_or_reduction"`
}

// A Portion is a share of the sequential time, and the loop that has most of it.
type Portion struct {
	Share  float64 `json:"share"`
	Leader *Loop   `json:"-"`
}

// ByID indexes the loops that ran.
func (v *Survey) ByID() map[uint32]*Loop {
	loops := make(map[uint32]*Loop, len(v.Loops))
	for i := range v.Loops {
		loops[v.Loops[i].ID] = &v.Loops[i]
	}
	return loops
}

// Coverage gives no credit to a loop that calls untraced code.
func (v *Survey) Coverage() Coverage {
	loops, free, freeable := v.ByID(), map[uint32]uint64{}, map[uint32]uint64{}
	var divide func(parent *census.Context, owner *Loop)
	divide = func(parent *census.Context, owner *Loop) {
		if owner != nil {
			freeable[owner.ID] += ownTicks(parent)
		}
		for _, c := range parent.Children {
			switch loop, checked := loops[c.Loop], len(loops[c.Loop].Unmodelled) == 0; {
			case checked && loop.Verdict == depend.Doall:
				free[c.Loop] += c.Ticks
			case checked && owner == nil && (loop.Verdict == depend.Rename || loop.Verdict == depend.Reduction):
				divide(c, loop)
			default:
				divide(c, owner)
			}
		}
	}
	divide(v.Profile.Census.Tree, nil)
	return Coverage{v.portion(free), v.portion(freeable)}
}

// ownTicks are those outside the inner loops.
func ownTicks(parent *census.Context) uint64 {
	ticks := parent.Ticks
	for _, c := range parent.Children {
		ticks -= min(c.Ticks, ticks)
	}
	return ticks
}

func (v *Survey) portion(ticksOf map[uint32]uint64) (p Portion) {
	var total, most uint64
	for i, loop := range v.Loops {
		if total += ticksOf[loop.ID]; ticksOf[loop.ID] > most {
			p.Leader, most = &v.Loops[i], ticksOf[loop.ID]
		}
	}
	p.Share = float64(total) / float64(max(v.Profile.Census.Ticks, 1))
	return p
}

// A Bottleneck is the part of a run that takes longest under doacross.
type Bottleneck struct {
	// Loop is an outermost loop, or nil for the code outside all loops.
	Loop *Loop
	// Share is of the parallel time.
	Share float64
	// Waiter spends a third of its time or more on the dependences that it carries.
	// It is Loop, or a loop inside it, or nil if the time goes to work.
	Waiter *Loop
	// Longest is what the recorded iterations of Waiter waited for longest, if they waited.
	Longest *timeline.Wait
}

// Bottleneck relies on outermost loops running one after another, so that their parallel times add up.
func (v *Survey) Bottleneck() Bottleneck {
	loops := v.ByID()
	slowest := func(parent *census.Context) (worst *census.Context, longest float64) {
		longest = float64(ownTicks(parent))
		for _, c := range parent.Children {
			if time := float64(c.Ticks) / loops[c.Loop].Speedup; time > longest {
				worst, longest = c, time
			}
		}
		return worst, longest
	}
	context, time := slowest(v.Profile.Census.Tree)
	b := Bottleneck{Share: min(time/float64(max(v.Profile.Doacross.Parallel, 1)), 1)}
	if context != nil {
		b.Loop = loops[context.Loop]
	}
	for ; context != nil; context, _ = slowest(context) {
		if times := v.Profile.Doacross.Loops[context.Loop]; len(loops[context.Loop].Dependences) > 0 && 2*times.Parallel >= 3*times.Longest {
			b.Waiter = loops[context.Loop]
			break
		}
	}
	for i := range v.Timelines {
		if b.Waiter != nil && v.Timelines[i].Target.Loop == b.Waiter.ID {
			b.Longest = v.Timelines[i].LongestWait()
		}
	}
	return b
}
