package pipeline

// This file finds the rate that no schedule can beat.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

// A Rate is so many cycles for so many iterations.
type Rate struct {
	Cycles     int `json:"cycles"`
	Iterations int `json:"iterations"`
}

// Float gives the cycles for one iteration.
func (r Rate) Float() float64 { return float64(r.Cycles) / float64(r.Iterations) }

// Compare puts the faster rate first.
func (r Rate) Compare(other Rate) int {
	return cmp.Compare(r.Cycles*other.Iterations, other.Cycles*r.Iterations)
}

func (r Rate) reduced() Rate {
	divisor := r.Cycles
	for rest := r.Iterations; rest > 0; {
		divisor, rest = rest, divisor%rest
	}
	return Rate{r.Cycles / divisor, r.Iterations / divisor}
}

// over gives the fastest rate for a kernel of so many iterations that is no faster than this one.
func (r Rate) over(iterations int) Rate {
	return Rate{(r.Cycles*iterations + r.Iterations - 1) / r.Iterations, iterations}
}

// String writes a whole number, or a fraction in lowest terms.
func (r Rate) String() string {
	if r = r.reduced(); r.Iterations > 1 {
		return fmt.Sprintf("%d/%d", r.Cycles, r.Iterations)
	}
	return fmt.Sprint(r.Cycles)
}

// The kinds of Limit.
const (
	Recurrence = "recurrence"
	Processors = "processors"
	Unit       = "unit"
	Issue      = "issue"
)

// A Limit is one reason why a loop can run no faster than some rate.
type Limit struct {
	Kind string `json:"kind"`
	Rate Rate   `json:"rate"`
	Text string `json:"text"`
	// Cycle is the recurrence, and Lines are its lines in the source.
	Cycle []Dependence `json:"cycle,omitempty"`
	Lines []int        `json:"lines,omitempty"`
	// Assumed names two accesses of the recurrence that are not proved to meet, but could not be told apart.
	Assumed []string `json:"assumed,omitempty"`
}

// limits lists the limits, the tightest first. So many iterations may start in one cycle.
func (b *body) limits(starts int) []Limit {
	var ops []*vliw.Op
	for _, s := range b.steps {
		ops = append(ops, s.Op)
	}
	limits := resourceLimits(b.Graph.Target, ops, starts)
	// An induction has been spread until it keeps up with the machine, and is then no recurrence.
	machine := slowest(limits)
	recurrent := slices.DeleteFunc(slices.Clone(b.dependences), func(d Dependence) bool {
		return d.From == d.To && b.isInduction(d.To) && (Rate{d.Latency, d.Distance}).Compare(machine) <= 0
	})
	if rate, cycle := slowestCycle(len(b.steps), recurrent); cycle != nil {
		limits = slices.Insert(limits, 0, b.recurrence(rate, cycle))
	}
	slices.SortStableFunc(limits, func(x, y Limit) int { return y.Rate.Compare(x.Rate) })
	return limits
}

func slowest(limits []Limit) Rate {
	return slices.MaxFunc(limits, func(x, y Limit) int { return x.Rate.Compare(y.Rate) }).Rate
}

func resourceLimits(t vliw.Target, ops []*vliw.Op, starts int) (limits []Limit) {
	if t.Procs > 0 {
		limits = append(limits, Limit{Kind: Processors, Rate: Rate{len(ops), t.Procs}, Text: counted(len(ops), "operation") + " on " + counted(t.Procs, "processor")})
	}
	users := make([]int, len(t.Units))
	for _, op := range ops {
		if unit := t.UnitOf(op.Class); unit >= 0 {
			users[unit]++
		}
	}
	for i, u := range t.Units {
		text := counted(users[i], "operation") + " on " + counted(u.Count, u.Name+" unit")
		if u.Busy > 1 {
			text += fmt.Sprintf(", for %d cycles each", u.Busy)
		}
		if users[i] > 0 {
			limits = append(limits, Limit{Kind: Unit, Rate: Rate{users[i] * u.Busy, u.Count}, Text: text})
		}
	}
	return append(limits, Limit{Kind: Issue, Rate: Rate{1, starts}, Text: counted(starts, "iteration") + " started a cycle"})
}

func (b *body) recurrence(rate Rate, cycle []Dependence) Limit {
	limit, names, through := Limit{Kind: Recurrence, Rate: rate, Cycle: cycle}, "", ""
	for _, d := range cycle {
		names += nameOf(d.From) + " → "
		if line := b.steps[d.From].Line(); line > 0 {
			limit.Lines = append(limit.Lines, line)
		}
		if d.isMemory() {
			through = " through memory"
		}
		if d.isMemory() && limit.Assumed == nil {
			limit.Assumed = b.Doubted(b.steps[d.From].Op, b.steps[d.To].Op, d.Distance)
		}
	}
	slices.Sort(limit.Lines)
	limit.Lines = slices.Compact(limit.Lines)
	limit.Text = fmt.Sprintf("the recurrence %s%s%s%s: %s over %s", names, nameOf(cycle[0].From), through, onLines(limit.Lines),
		counted(rate.Cycles, "cycle"), counted(rate.Iterations, "iteration"))
	return limit
}

// slowestCycle finds the cycle with the most latency for its distance, or nil if none has any.
// Each round looks for a cycle that is too slow for the rate of the last one found.
func slowestCycle(steps int, dependences []Dependence) (rate Rate, cycle []Dependence) {
	for rate = (Rate{0, 1}); ; {
		slower := cycleSlowerThan(rate, steps, dependences)
		if slower == nil {
			return rate, cycle
		}
		rate, cycle = Rate{}, slower
		for _, d := range cycle {
			rate = Rate{rate.Cycles + d.Latency, rate.Iterations + d.Distance}
		}
	}
}

// cycleSlowerThan is Bellman and Ford's search for longest paths, which stops when those close a cycle.
func cycleSlowerThan(rate Rate, steps int, dependences []Dependence) []Dependence {
	length, via := make([]int, steps), make([]*Dependence, steps)
	for changed := true; changed; {
		changed = false
		for i, d := range dependences {
			if longer := length[d.From] + d.Latency*rate.Iterations - d.Distance*rate.Cycles; longer > length[d.To] {
				length[d.To], via[d.To], changed = longer, &dependences[i], true
			}
		}
		walk := make([]int, steps)
		for start := range steps {
			at := start
			for ; walk[at] == 0 && via[at] != nil; at = via[at].From {
				walk[at] = start + 1
			}
			if walk[at] != start+1 {
				continue
			}
			cycle := []Dependence{*via[at]}
			for cycle[0].From != at {
				cycle = slices.Insert(cycle, 0, *via[cycle[0].From])
			}
			first := slices.Index(cycle, slices.MinFunc(cycle, func(a, b Dependence) int { return a.From - b.From }))
			return slices.Concat(cycle[first:], cycle[:first])
		}
	}
	return nil
}
