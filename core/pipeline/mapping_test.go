package pipeline

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/vliw"
)

// randomBody has a few operations, tight recurrences, and a unit that is not pipelined.
func randomBody(random *rand.Rand) *body {
	m := &machine.Machine{Units: []machine.Unit{{Name: "u", Count: 1 + random.IntN(2), Busy: 1 + random.IntN(3), Classes: []machine.Class{machine.Load}}}}
	b := &body{Loop: &support.Loop{Graph: &vliw.Graph{Target: vliw.Target{Machine: m, Procs: 1 + random.IntN(2)}}}}
	n := 3 + random.IntN(3)
	for range n {
		b.steps = append(b.steps, step{Op: &vliw.Op{Form: &vliw.Form{Class: []machine.Class{machine.Load, machine.FloatAdd}[random.IntN(2)]}}})
	}
	for range 2 * n {
		d := Dependence{random.IntN(n), random.IntN(n), random.IntN(4), 0, Register}
		if d.From >= d.To {
			d.Distance = 1 + random.IntN(3)/2
		}
		b.dependences = append(b.dependences, d)
	}
	return b
}

// obeys plays a pattern for a while, cycle by cycle.
func obeys(b *body, p *Pattern) bool {
	issued, held := map[int]int{}, map[int]int{}
	unit := b.Graph.Units[0]
	for i := range 40 {
		for op, s := range b.steps {
			time := p.Time(op, i)
			if issued[time]++; issued[time] > b.Graph.Procs {
				return false
			}
			for cycle := time; s.Class == machine.Load && cycle < time+unit.Busy; cycle++ {
				if held[cycle]++; held[cycle] > unit.Count {
					return false
				}
			}
		}
		if slices.ContainsFunc(b.dependences, func(d Dependence) bool { return p.Time(d.To, i+d.Distance) < p.Time(d.From, i)+d.Latency }) {
			return false
		}
	}
	return true
}

// exists tries every choice of slots, and for each moves operations later by whole intervals until they fit or never will.
func exists(b *body, interval int, slots []int) bool {
	if len(slots) < len(b.steps) {
		for slot := range interval {
			if (len(slots) > 0 || slot == 0) && exists(b, interval, append(slots, slot)) {
				return true
			}
		}
		return false
	}
	times := slices.Clone(slots)
	for range len(times) {
		for _, d := range b.dependences {
			for times[d.To]+d.Distance*interval < times[d.From]+d.Latency && d.From != d.To {
				times[d.To] += interval
			}
		}
	}
	return obeys(b, &Pattern{Rate{interval, 1}, [][]int{times}})
}

func TestMappingAgreesWithExhaustiveSearch(t *testing.T) {
	random, refutations := rand.New(rand.NewPCG(1, 1)), 0
	for round := range 300 {
		b := randomBody(random)
		bound := b.limits(1)[0].Rate
		rate := bound.over(1)
		if rate.Cycles > 1 && rate.Cycles < 8 && exists(b, rate.Cycles-1, nil) {
			t.Fatalf("round %d: the bound %s can be beaten", round, bound)
		}
		placer := b.unwind(rate, b.Graph.Target, 1).newPlacer()
		slots, refuted := placer.solve(workLimit)
		if refuted {
			refutations++
		}
		if slots != nil && !obeys(b, patternOf(rate, placer.settle(slots))) || (slots == nil) != refuted || rate.Cycles < 8 && refuted == exists(b, rate.Cycles, nil) {
			t.Fatalf("round %d: at %s the solver gives %v, and refuted is %v", round, rate, slots, refuted)
		}
		if p := (&mapper{body: b}).fastest(bound); !obeys(b, p) || !refuted && p.Compare(rate) > 0 {
			t.Fatalf("round %d: %v is wrong, or slower than %s", round, p, rate)
		}
	}
	if refutations == 0 {
		t.Error("no body needed a refutation")
	}
}
