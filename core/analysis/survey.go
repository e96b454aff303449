package analysis

// This file asks everything that a report shows, with as few clocks as will do.

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/timeline"
	"github.com/headroom/headroom/core/trace"
)

// ChoosingProcs is the one count of processors for which a survey picks the best
// loop of each nest. Picking takes a clock for each depth, so the other counts keep that choice.
const ChoosingProcs = 16

var surveyedProcs = []int{2, 4, 8, ChoosingProcs, 64}

// MaxRows is the most iterations that a survey's timelines hold.
const MaxRows = 200

// A survey has timelines of at most so many loops, besides the bottleneck and those asked for, each with this share of the time.
const (
	hotLoops = 4
	hotShare = 0.02
)

// A Survey is the whole picture of one run.
type Survey struct {
	Profile *Profile
	// Loops are those that ran, hottest first.
	Loops []Loop
	// Scenarios have unlimited processors. The first is doacross with nothing ignored.
	Scenarios []Trial
	// Processors run the Chosen loops in parallel.
	Processors []Trial
	Chosen     []string
	// Timelines are under the first scenario.
	Timelines []timeline.Timeline
}

// A Trial is a scenario and its speedup.
type Trial struct {
	Name     string   `json:"name"`
	Procs    int      `json:"procs,omitempty"`
	Parallel sim.Tick `json:"parallel_ticks"`
	Speedup  float64  `json:"speedup"`
	Question Question `json:"-"`
}

// Survey runs the program once. It has timelines of so many rows for the named loops and the hot ones.
func (s *Subject) Survey(ctx context.Context, model trace.Model, named []string, rows int) (*Survey, error) {
	if rows < 2 || rows > MaxRows {
		return nil, fmt.Errorf("--rows must be between 2 and %d", MaxRows)
	}
	drawn, err := findLoops(s.Program, named)
	if err != nil {
		return nil, err
	}
	s.ExpectPasses()
	profile, err := s.Profile(ctx, model)
	if err != nil {
		return nil, err
	}
	v := &Survey{Profile: profile, Loops: profile.Loops(), Processors: []Trial{}, Chosen: []string{}}
	plain := Question{Model: model, Strategy: sim.Doacross}
	v.Scenarios = v.scenarios(plain)
	v.Scenarios[0].take(profile.Doacross)
	limited, err := v.choose(ctx, s, plain)
	if err != nil {
		return nil, err
	}
	return v, v.time(ctx, s, limited, v.targets(drawn, rows))
}

func (t *Trial) take(r sim.Result) { t.Parallel, t.Speedup = r.Parallel, r.Speedup() }

func (v *Survey) scenarios(plain Question) []Trial {
	trials := []Trial{
		{Name: "loops as written", Question: plain},
		{Name: "storage renamed", Question: plain.Ignoring("anti", "output")},
	}
	if !v.Profile.Program.Handwritten && slices.ContainsFunc(v.Loops, func(l Loop) bool { return l.Verdict == depend.Reduction }) {
		trials = append(trials, Trial{Name: "renamed, and reductions split", Question: plain.Ignoring("anti", "output", ignoreReductions)})
	}
	return append(trials,
		Trial{Name: "no carried dependence", Question: plain.Ignoring("all")},
		Trial{Name: "dataflow loops", Question: Question{Model: plain.Model, Strategy: sim.Dataflow}},
		Trial{Name: "loops and recursion", Question: Question{Model: plain.Model, Strategy: sim.Doacross | sim.Recursive}},
		Trial{Name: "loops and all calls", Question: Question{Model: plain.Model, Strategy: sim.Doacross | sim.Calls}},
	)
}

// choose gives the scenario of each of Processors, which it leaves empty if no loop gains from them.
func (v *Survey) choose(ctx context.Context, s *Subject, q Question) (limited []sim.Scenario, err error) {
	q.Procs = ChoosingProcs
	scenarios, err := s.Scenarios(ctx, q)
	if err != nil {
		return nil, err
	}
	scenario := scenarios[0]
	for _, loop := range v.Loops {
		if scenario.Only[loop.ID] {
			v.Chosen = append(v.Chosen, loop.Name)
		}
	}
	if q.Only = v.Chosen; len(q.Only) == 0 {
		return nil, nil
	}
	for _, procs := range surveyedProcs {
		q.Procs, scenario.Procs = procs, procs
		v.Processors, limited = append(v.Processors, Trial{Name: fmt.Sprintf("%d processors", procs), Procs: procs, Question: q}), append(limited, scenario)
	}
	return limited, nil
}

// targets passes over a hot loop that would repeat the picture of the loop around it.
func (v *Survey) targets(named []bool, rows int) (targets []timeline.Target) {
	add := func(loop uint32) {
		if slices.ContainsFunc(targets, func(t timeline.Target) bool { return t.Loop == loop }) {
			return
		}
		trips := v.Profile.Census.Loops[loop].Trips.Summarize()
		target := timeline.Iterations(loop, rows)
		target.Trips = int(min(max(trips.Median, 2), float64(rows), float64(trips.Max)))
		targets = append(targets, target)
	}
	for id, wanted := range named {
		if wanted {
			add(uint32(id))
		}
	}
	if waiter := v.Bottleneck().Waiter; waiter != nil {
		add(waiter.ID)
	}
	var hot []Loop
	for _, loop := range v.Loops {
		if len(hot) == hotLoops || loop.Share < hotShare {
			break
		}
		repeats := func(outer Loop) bool {
			return outer.Verdict == loop.Verdict && v.Profile.Program.Encloses(outer.ID, loop.ID)
		}
		if loop.MaxTrips < 2 || slices.ContainsFunc(hot, repeats) {
			continue
		}
		hot = append(hot, loop)
		add(loop.ID)
	}
	return targets
}

// time takes one pass if memory allows. The first scenario has been timed by the profile, so it is the one recorded.
func (v *Survey) time(ctx context.Context, s *Subject, limited []sim.Scenario, targets []timeline.Target) error {
	questions := make([]Question, len(v.Scenarios))
	for i, trial := range v.Scenarios {
		questions[i] = trial.Question
	}
	scenarios, err := s.Scenarios(ctx, questions...)
	if err != nil {
		return err
	}
	recorder, err := timeline.New(s.Program, scenarios[0], targets...)
	if err != nil {
		return err
	}
	defer recorder.Close()
	var timings []Timing
	for _, scenario := range slices.Concat(scenarios[1:], limited) {
		timings = append(timings, Timing{Scenario: scenario})
	}
	results, err := s.Time(ctx, timings, recorder)
	if err != nil {
		return err
	}
	for _, trials := range [][]Trial{v.Scenarios[1:], v.Processors} {
		for i := range trials {
			trials[i].take(results[i])
		}
		results = results[len(trials):]
	}
	v.Timelines = recorder.Timelines()
	return nil
}
