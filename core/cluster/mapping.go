package cluster

// This file plans the passes over the run, and picks the loops to spread over the clusters.

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

// A surveyed run is what all shapes of the machine share.
type surveyed struct {
	*analysis.Subject
	question analysis.Question
	scenario sim.Scenario
	counts   *census.Census
	// plain is the run on one processor, at the trace's costs.
	plain   *outcome
	futures []call
	// chained says, by loop, that it is an innermost one whose iterations wait for each other.
	innermost, chained []bool
	// By site, inMemory says that it is no register's, and settledReads that no loop carries a dependence to or from its reads.
	inMemory, settledReads []bool
	pieces                 int
	trips                  map[string]sim.TripLog
}

// A mapping is one way to use one shape: with scheduled code, or without.
type mapping struct {
	clusters machine.Clusters
	// costs are by the number of parts that a cluster is split into. They are nil if nothing is scheduled.
	costs map[int]*costs
	// alone is the run on one cluster, and best that on all.
	alone, best *outcome
}

// A plan is a mapping with its tasks chosen.
type plan struct {
	*mapping
	// parts says, by loop, how many parts of each cluster take its iterations, or 0 if it stays in one cluster.
	parts   []int
	futures bool
}

func (p *plan) isAlone() bool {
	return !p.futures && !slices.ContainsFunc(p.parts, func(parts int) bool { return parts > 0 })
}

func (p *plan) only(loops int) []bool {
	only := make([]bool, loops)
	for loop, parts := range p.parts {
		only[loop] = parts > 0
	}
	return only
}

func splitInto(parts int, only []bool) []int {
	if only == nil {
		return nil
	}
	split := make([]int, len(only))
	for loop, spread := range only {
		if spread {
			split[loop] = parts
		}
	}
	return split
}

// splits lists the numbers of parts that are worth trying. Unscheduled code has no use for a part's width.
func (m *mapping) splits() (splits []int) {
	if m.costs == nil {
		return []int{m.clusters.Partitions}
	}
	for parts := 1; parts <= m.clusters.Partitions; parts *= 2 {
		splits = append(splits, parts)
	}
	return splits
}

func survey(ctx context.Context, subject *analysis.Subject, q analysis.Question, schedules bool) (*surveyed, error) {
	if err := Check(q); err != nil {
		return nil, err
	}
	subject.ExpectPasses()
	q.Procs = 0
	scenarios, err := subject.Scenarios(ctx, q)
	if err != nil {
		return nil, err
	}
	p := subject.Program
	taker := census.NewTaker(p, subject.Machine)
	s := &surveyed{Subject: subject, question: q, scenario: scenarios[0], counts: taker.Census, trips: map[string]sim.TripLog{},
		innermost: slices.Repeat([]bool{true}, len(p.Loops)), chained: make([]bool, len(p.Loops))}
	for _, loop := range p.Loops {
		if loop.Parent > 0 {
			s.innermost[loop.Parent-1] = false
		}
	}
	for _, site := range p.Sites {
		s.inMemory, s.settledReads = append(s.inMemory, !site.Register), append(s.settledReads, site.Settled && q.Model == trace.Exact)
	}
	plain, err := s.newRun(ctx, &plan{mapping: &mapping{}})
	if err != nil {
		return nil, err
	}
	if q.Strategy&^sim.Doacross != 0 {
		plain.log = &callLog{recursiveOnly: q.Strategy&sim.Calls == 0, open: make([]int, len(p.Functions))}
	}
	if err := s.findChains(ctx, schedules, plain, taker); err != nil {
		return nil, err
	}
	if s.plain = &plain.outcome; plain.log != nil {
		// A call that is the whole run, as main is, leaves its caller nothing to do.
		s.futures = slices.DeleteFunc(plain.log.longest(), func(c call) bool { return c.ticks == s.plain.time })
	}
	return s, nil
}

// findChains times the innermost loops on unlimited processors. Its first pass also feeds the sinks, and measures the run's footprint.
func (s *surveyed) findChains(ctx context.Context, needed bool, sinks ...trace.Sink) error {
	unlimited := sim.Scenario{Machine: s.Machine, Model: s.scenario.Model, Strategy: sim.Doacross, Only: s.innermost}
	if needed {
		unlimited.Drops = s.scenario.Drops
	}
	results, err := s.Time(ctx, []analysis.Timing{{Scenario: unlimited}}, sinks...)
	if err != nil {
		return err
	}
	for loop, time := range results[0].Loops {
		s.chained[loop] = s.innermost[loop] && time.Parallel > time.Longest
	}
	s.pieces = results[0].Pieces
	return nil
}

// mapAll times each mapping on one cluster, tries the loops at each depth, and times the best choice.
func (s *surveyed) mapAll(ctx context.Context, mappings []*mapping) error {
	choice := analysis.NewChoice(s.counts, s.Program)
	if s.scenario.Only != nil {
		choice.Levels = [][]bool{s.scenario.Only}
	}
	var plans []*plan
	trials := make([][][]*plan, len(mappings))
	for i, m := range mappings {
		if m.alone = s.plain; m.costs != nil {
			plans = append(plans, &plan{mapping: m})
		}
		trials[i] = s.trialsOf(m, choice)
		plans = append(plans, slices.Concat(trials[i]...)...)
	}
	outcomes, err := s.play(ctx, plans)
	if err != nil {
		return err
	}
	for p, o := range outcomes {
		if p.parts == nil {
			p.alone = o
		}
	}
	finals := make([]*plan, len(mappings))
	for i, m := range mappings {
		finals[i] = &plan{mapping: m, futures: len(s.futures) > 0 && m.clusters.Count > 1}
		if finals[i].parts, err = s.choose(ctx, m, choice, trials[i], outcomes); err != nil {
			return err
		}
	}
	if outcomes, err = s.play(ctx, slices.DeleteFunc(slices.Clone(finals), (*plan).isAlone)); err != nil {
		return err
	}
	for _, p := range finals {
		// A trial does not see what later code pays to fetch a loop's results, and futures have no trial.
		if p.best = outcomes[p]; p.best == nil || p.best.time > p.alone.time && s.scenario.Only == nil && !s.isPlain(p.mapping) {
			p.best = p.alone
		}
	}
	return nil
}

// isPlain reports whether a mapping is the machine of simulate --procs, whose own choice of loops then serves.
func (s *surveyed) isPlain(m *mapping) bool {
	return m.costs == nil && s.Machine.Network.IsFree() && s.question.Strategy == sim.Doacross
}

// trialsOf has, for each level, a plan for each split. Under recursion most levels have no loop, and need none.
func (s *surveyed) trialsOf(m *mapping, choice *analysis.Choice) [][]*plan {
	splits := m.splits()
	if s.question.Strategy&sim.Doacross == 0 || s.isPlain(m) || len(splits) == 1 && (s.scenario.Only != nil || m.clusters.Count*splits[0] == 1) {
		return nil
	}
	trials := make([][]*plan, len(choice.Levels))
	for i, level := range choice.Levels {
		if !slices.Contains(level, true) {
			continue
		}
		for _, parts := range splits {
			trials[i] = append(trials[i], &plan{mapping: m, parts: splitInto(parts, level)})
		}
	}
	return trials
}

func (s *surveyed) choose(ctx context.Context, m *mapping, choice *analysis.Choice, trials [][]*plan, outcomes map[*plan]*outcome) ([]int, error) {
	only, splits := s.scenario.Only, m.splits()
	if only == nil && s.isPlain(m) {
		q := s.question
		q.Procs = m.clusters.Count * splits[0]
		scenarios, err := s.Scenarios(ctx, q)
		if err != nil {
			return nil, err
		}
		only = scenarios[0].Only
	}
	if len(trials) == 0 {
		return splitInto(splits[0], only), nil
	}
	parts := make([]int, len(s.Program.Loops))
	saved := func(loop uint32, level int) float64 {
		least := ^sim.Tick(0)
		for i, trial := range trials[level] {
			if time := outcomes[trial].loops[loop].time; time < least {
				least, parts[loop] = time, splits[i]
			}
		}
		return (float64(m.alone.loops[loop].time) - float64(least)) / float64(s.counts.Loops[loop].Ticks)
	}
	named := only != nil
	if !named {
		only = choice.Best(saved)
	}
	for loop, spread := range only {
		if !spread {
			parts[loop] = 0
		} else if named {
			saved(uint32(loop), 0)
		}
	}
	return parts, nil
}

// play carries out the plans, in as few passes as memory allows.
func (s *surveyed) play(ctx context.Context, plans []*plan) (map[*plan]*outcome, error) {
	outcomes := map[*plan]*outcome{}
	for together := range slices.Chunk(plans, analysis.ClocksPerPass(s.pieces)) {
		if err := s.playTogether(ctx, together, outcomes); err != nil {
			return nil, err
		}
	}
	return outcomes, nil
}

func (s *surveyed) playTogether(ctx context.Context, plans []*plan, outcomes map[*plan]*outcome) error {
	var runs []*run
	var sinks []trace.Sink
	for _, p := range plans {
		r, err := s.newRun(ctx, p)
		if err != nil {
			return err
		}
		defer r.close()
		runs, sinks = append(runs, r), append(sinks, r)
	}
	err := s.Pass(ctx, sinks...)
	for i, r := range runs {
		outcomes[plans[i]] = new(r.outcome)
	}
	return err
}

// tripsOf makes the first pass that block assignment needs, once for each set of loops.
func (s *surveyed) tripsOf(ctx context.Context, only []bool) (sim.TripLog, error) {
	key := fmt.Sprint(only)
	if trips, known := s.trips[key]; known || s.question.Assign != sim.Block {
		return trips, nil
	}
	results, err := s.Time(ctx, []analysis.Timing{{Scenario: s.TripCounter(only)}})
	if err != nil {
		return nil, err
	}
	s.trips[key] = results[0].Trips
	return results[0].Trips, nil
}
