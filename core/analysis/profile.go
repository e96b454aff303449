package analysis

// This file answers which loops matter, and what stops each.

import (
	"cmp"
	"context"
	"slices"

	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

// A Profile is what one pass finds out about every loop.
type Profile struct {
	Program *trace.Program
	Model   trace.Model
	Census  *census.Census
	// Findings are in the program's order of loops.
	Findings []depend.Finding
	// Doacross is the whole run under doacross, with nothing ignored.
	Doacross sim.Result
}

// Profile makes one pass for each model that it is asked about.
func (s *Subject) Profile(ctx context.Context, model trace.Model) (*Profile, error) {
	if p := s.profiles[model]; p != nil {
		return p, nil
	}
	profiler, err := depend.New(s.Program, model)
	if err != nil {
		return nil, err
	}
	defer profiler.Close()
	counts := census.New(s.Program)
	clock, err := sim.New(s.Program, sim.Scenario{Machine: s.Machine, Model: model, Strategy: sim.Doacross}, nil)
	if err != nil {
		return nil, err
	}
	defer clock.Close()
	clock.Carry(counts)
	if err := s.Pass(ctx, profiler, clock); err != nil {
		return nil, err
	}
	s.counts, s.pieces = counts, max(s.pieces, clock.Result().Pieces, 1)
	s.profiles[model] = &Profile{s.Program, model, counts, profiler.Findings(counts), clock.Result()}
	return s.profiles[model], nil
}

// Census counts the run's loops, with a pass of its own only if no other has.
func (s *Subject) Census(ctx context.Context) (*census.Census, error) {
	if s.counts == nil {
		taker := census.NewTaker(s.Program, s.Machine)
		if err := s.Pass(ctx, taker); err != nil {
			return nil, err
		}
		s.counts = taker.Census
	}
	return s.counts, nil
}

// A Loop is everything that users are told about one loop.
type Loop struct {
	// ID indexes the program's loops.
	ID          uint32         `json:"-"`
	Name        string         `json:"name"`
	File        string         `json:"file"`
	Line        int            `json:"line"`
	Function    string         `json:"function"`
	Invocations uint64         `json:"invocations"`
	Iterations  uint64         `json:"iterations"`
	MinTrips    uint64         `json:"min_trips"`
	MaxTrips    uint64         `json:"max_trips"`
	Ticks       uint64         `json:"ticks"`
	Share       float64        `json:"share"`
	Speedup     float64        `json:"speedup"`
	Verdict     depend.Verdict `json:"verdict"`
	Dependences []Dependence   `json:"dependences"`
	Needs       []trace.Need   `json:"needs"`
	ExitsEarly  bool           `json:"exits_early"`
	Unmodelled  []string       `json:"unmodelled_calls"`
	NeverRan    []int          `json:"never_ran"`
	PartlyRan   []int          `json:"partly_ran"`
}

// A Dependence is one that a loop carries.
type Dependence struct {
	Kind        trace.Dependence `json:"kind"`
	Variable    string           `json:"variable"`
	Count       uint64           `json:"count"`
	MinDistance *uint64          `json:"min_distance"`
	MaxDistance *uint64          `json:"max_distance"`
	Source      string           `json:"source"`
	Sink        string           `json:"sink"`
	Register    bool             `json:"register"`
	Reduction   trace.Operator   `json:"reduction,omitempty"`

	Found *depend.Dependence `json:"-"`
}

// Loops lists the loops that ran, hottest first.
func (p *Profile) Loops() []Loop {
	loops := []Loop{}
	for id := range p.Program.Loops {
		if p.Census.Loops[id].Invocations > 0 {
			loops = append(loops, p.Loop(uint32(id)))
		}
	}
	slices.SortStableFunc(loops, func(a, b Loop) int { return cmp.Compare(b.Ticks, a.Ticks) })
	return loops
}

// Loop describes one loop.
func (p *Profile) Loop(id uint32) Loop {
	info, counts, finding := &p.Program.Loops[id], &p.Census.Loops[id], &p.Findings[id]
	parallel := p.Doacross.Loops[id].Parallel
	if len(finding.Dependences) == 0 {
		parallel = p.Doacross.Loops[id].Longest
	}
	loop := Loop{
		ID: id, Name: info.Name, File: info.File, Line: info.Line, Function: info.Function, ExitsEarly: info.ExitsEarly,
		Invocations: counts.Invocations, Iterations: counts.Iterations, Ticks: counts.Ticks,
		Share: float64(counts.Ticks) / float64(max(p.Census.Ticks, 1)), Speedup: sim.Speedup(counts.Ticks, parallel),
		Verdict: finding.Verdict, Dependences: make([]Dependence, len(finding.Dependences)),
		Needs: append([]trace.Need{}, finding.Needs...), Unmodelled: append([]string{}, finding.Unmodelled...),
	}
	loop.MinTrips, loop.MaxTrips, _ = counts.Trips.Range()
	loop.NeverRan, loop.PartlyRan = p.Census.NeverRan(id)
	for i := range finding.Dependences {
		loop.Dependences[i] = describe(&finding.Dependences[i])
	}
	return loop
}

func describe(found *depend.Dependence) Dependence {
	d := Dependence{
		Kind: found.Kind, Variable: found.Variable, Count: found.Count, Source: found.Source.String(), Sink: found.Sink.String(),
		Register: found.Register, Reduction: found.Operator, Found: found,
	}
	if least, greatest, measured := found.Distances.Range(); measured {
		d.MinDistance, d.MaxDistance = &least, &greatest
	}
	return d
}
