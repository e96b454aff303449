package analysis

// This file answers what a scenario waits for, and what removing each wait would gain.

import (
	"cmp"
	"context"
	"slices"

	"github.com/headroom/headroom/core/critical"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

// A Holdup is the dependences of one kind, on one variable, that make one line wait on the critical path.
type Holdup struct {
	Kind     trace.Dependence `json:"kind"`
	Variable string           `json:"variable"`
	Register bool             `json:"register"`
	// Sources has the line most waited for first.
	Sources []string `json:"sources"`
	Sink    string   `json:"sink"`
	Waits   uint64   `json:"waits"`
	Ticks   sim.Tick `json:"waiting_ticks"`
	// Share is of the whole path.
	Share float64 `json:"share"`
	// Removed is the scenario without these dependences, and VariableRemoved without any on the variable.
	Removed         *Gain `json:"removed,omitempty"`
	VariableRemoved *Gain `json:"variable_removed,omitempty"`

	From []trace.Position `json:"-"`
	To   trace.Position   `json:"-"`

	sinks []uint32
}

// A Gain is a scenario's time after a change.
type Gain struct {
	Parallel sim.Tick `json:"parallel_ticks"`
	Speedup  float64  `json:"speedup"`
	// Factor is the time before over the time after.
	Factor float64 `json:"gain"`
}

// A CriticalPath is what a scenario's time is spent on.
type CriticalPath struct {
	// Ticks is its length, of which Waiting is spent on the holdups and the rest on work and costs.
	Ticks   sim.Tick `json:"ticks"`
	Waiting sim.Tick `json:"waiting_ticks"`
	// Holdups has the greatest gain first, and those that were not measured last.
	Holdups []Holdup `json:"dependences"`
}

// Critical simulates a question, and replays it without each of the holdups that it waits longest for.
// The same loops run in parallel throughout.
func (s *Subject) Critical(ctx context.Context, q Question, measured int) (Answer, *CriticalPath, error) {
	s.ExpectPasses()
	scenarios, err := s.Scenarios(ctx, q)
	if err != nil {
		return Answer{}, nil, err
	}
	path, err := critical.New()
	if err != nil {
		return Answer{}, nil, err
	}
	defer path.Close()
	results, err := s.Time(ctx, []Timing{{scenarios[0], path}})
	if err != nil {
		return Answer{}, nil, err
	}
	stalls, err := path.Stalls()
	if err != nil {
		return Answer{}, nil, err
	}
	answer := s.answer(&q, scenarios[0], results[0])
	found := &CriticalPath{Ticks: results[0].Parallel, Holdups: holdupsOf(s.Program, stalls, results[0].Parallel)}
	for _, h := range found.Holdups {
		found.Waiting += h.Ticks
	}
	return answer, found, s.measure(ctx, &q, &answer, found.Holdups[:min(measured, len(found.Holdups))])
}

// holdupsOf groups links as a Drop can select them: by their second access.
func holdupsOf(p *trace.Program, stalls []critical.Stall, length sim.Tick) []Holdup {
	type key struct {
		kind     trace.Dependence
		variable string
		sink     trace.Position
	}
	all, index := []Holdup{}, map[key]int{}
	for _, stall := range stalls {
		source, sink := &p.Sites[stall.Source], &p.Sites[stall.Sink]
		k := key{stall.Kind, trace.VariableOf(source, sink), sink.Position}
		if _, known := index[k]; !known {
			index[k], all = len(all), append(all, Holdup{Kind: k.kind, Variable: k.variable, Register: sink.Register, Sink: k.sink.String(), To: k.sink})
		}
		h := &all[index[k]]
		h.Waits, h.Ticks, h.sinks = h.Waits+stall.Waits, h.Ticks+stall.Ticks, append(h.sinks, stall.Sink)
		h.Share = float64(h.Ticks) / float64(max(length, 1))
		if !slices.Contains(h.From, source.Position) {
			h.From, h.Sources = append(h.From, source.Position), append(h.Sources, source.String())
		}
	}
	slices.SortStableFunc(all, func(a, b Holdup) int { return cmp.Compare(b.Ticks, a.Ticks) })
	return all
}

// drop also takes the line's other accesses to the variable, which would otherwise wait in place of these.
func (h *Holdup) drop(p *trace.Program) sim.Drop {
	return sim.Drop{Kinds: h.Kind, Uncarried: true, Sink: func(id uint32) bool {
		return slices.ContainsFunc(h.sinks, func(sink uint32) bool {
			return p.Sites[id].Position == h.To && p.Sites[id].Variable == p.Sites[sink].Variable
		})
	}}
}

func (s *Subject) measure(ctx context.Context, q *Question, base *Answer, holdups []Holdup) error {
	var trials []sim.Scenario
	var gains []*Gain
	try := func(drop sim.Drop) *Gain {
		trials, gains = append(trials, base.Scenario), append(gains, &Gain{})
		trials[len(trials)-1].Drops = append(slices.Clip(base.Scenario.Drops), drop)
		return gains[len(gains)-1]
	}
	byVariable := map[string]*Gain{}
	for i := range holdups {
		h := &holdups[i]
		if h.Removed = try(h.drop(s.Program)); h.Variable != "" && !s.Program.Handwritten && byVariable[h.Variable] == nil {
			drop, err := s.dropVariable(ctx, q.Model, h.Variable, holdups)
			if err != nil {
				return err
			}
			byVariable[h.Variable] = try(drop)
		}
		h.VariableRemoved = byVariable[h.Variable]
	}
	results, err := s.timeScenarios(ctx, trials)
	if err != nil {
		return err
	}
	for i, result := range results {
		a := s.answer(q, trials[i], result)
		*gains[i] = Gain{a.Parallel, a.Speedup, sim.Speedup(base.Parallel, a.Parallel)}
	}
	slices.SortStableFunc(holdups, func(a, b Holdup) int {
		return cmp.Or(cmp.Compare(a.Removed.Parallel, b.Removed.Parallel),
			cmp.Compare(cmp.Or(a.VariableRemoved, a.Removed).Parallel, cmp.Or(b.VariableRemoved, b.Removed).Parallel))
	})
	return nil
}

func (s *Subject) dropVariable(ctx context.Context, model trace.Model, variable string, holdups []Holdup) (sim.Drop, error) {
	profile, err := s.Profile(ctx, model)
	if err != nil {
		return sim.Drop{}, err
	}
	selections := []func(uint32) bool{profile.sitesOf([]string{variable})}
	for _, h := range holdups {
		if h.Variable == variable {
			selections = append(selections, h.drop(s.Program).Sink)
		}
	}
	return sim.Drop{Kinds: trace.AnyDependence, Uncarried: true, Sink: func(site uint32) bool {
		return slices.ContainsFunc(selections, func(selects func(uint32) bool) bool { return selects(site) })
	}}, nil
}
