package analysis

// This file reads from the loop tree where a run's parallelism lies, and where its parallel time goes.

import (
	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/depend"
)

// Coverage divides the sequential time by the best verdict of the loops around each tick.
type Coverage struct {
	// Free is the share inside a doall loop.
	Free float64 `json:"doall"`
	// Freeable is the further share inside a rename or reduction loop.
	Freeable float64 `json:"rename_or_reduction"`
}

// Checked reports whether a loop's verdict covers all that it did.
func (l *Loop) Checked() bool { return len(l.Unmodelled) == 0 }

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
	loops := v.ByID()
	var within func(contexts []*census.Context, verdicts map[depend.Verdict]bool) uint64
	within = func(contexts []*census.Context, verdicts map[depend.Verdict]bool) (ticks uint64) {
		for _, c := range contexts {
			if loop := loops[c.Loop]; verdicts[loop.Verdict] && loop.Checked() {
				ticks += c.Ticks
			} else {
				ticks += within(c.Children, verdicts)
			}
		}
		return ticks
	}
	top, all := v.Profile.Census.Tree.Children, float64(max(v.Profile.Census.Ticks, 1))
	free := within(top, map[depend.Verdict]bool{depend.Doall: true})
	either := within(top, map[depend.Verdict]bool{depend.Doall: true, depend.Rename: true, depend.Reduction: true})
	return Coverage{Free: float64(free) / all, Freeable: float64(either-free) / all}
}

// A Bottleneck is the part of a run that takes longest under doacross.
type Bottleneck struct {
	// Loop is an outermost loop, or nil for the code outside all loops.
	Loop *Loop
	// Share is of the parallel time.
	Share float64
	// Carrier is Loop if that carries a dependence, or else the loop within it
	// that takes most of each iteration and does. It may be nil.
	Carrier *Loop
}

// Bottleneck relies on outermost loops running one after another, so that their parallel times add up.
func (v *Survey) Bottleneck() Bottleneck {
	loops := v.ByID()
	slowest := func(parent *census.Context) (*census.Context, float64) {
		var worst *census.Context
		outside, longest := parent.Ticks, 0.0
		for _, c := range parent.Children {
			outside -= min(c.Ticks, outside)
			if time := float64(c.Ticks) / loops[c.Loop].Speedup; time > longest {
				worst, longest = c, time
			}
		}
		if float64(outside) >= longest {
			return nil, float64(outside)
		}
		return worst, longest
	}
	context, time := slowest(v.Profile.Census.Tree)
	b := Bottleneck{Share: min(time/float64(max(v.Profile.Doacross.Parallel, 1)), 1)}
	if context != nil {
		b.Loop = loops[context.Loop]
	}
	for ; context != nil; context, _ = slowest(context) {
		if loop := loops[context.Loop]; len(loop.Dependences) > 0 {
			b.Carrier = loop
			break
		}
	}
	return b
}
