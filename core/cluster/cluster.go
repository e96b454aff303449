// Package cluster simulates the hierarchical machine of Nicolau 1989, section
// 3, and so joins the two papers. Inside a cluster, code costs what its
// schedule was counted to cost. Between clusters, the trace's iterations and
// calls are tasks, and the simulator's clock says what each must wait for.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/sim"
)

// A Shape is so many clusters, of so many processors each.
type Shape struct {
	Clusters int `json:"clusters"`
	Size     int `json:"cluster_size"`
}

// ShapeOf groups processors into as many whole clusters as they make.
func ShapeOf(processors, size int) (Shape, error) {
	switch {
	case size < 1 || size > machine.MaxClusterSize:
		return Shape{}, fmt.Errorf("--cluster-size must be between 1 and %d", machine.MaxClusterSize)
	case processors < size:
		return Shape{}, fmt.Errorf("--procs %d is too few for one cluster of %d; raise it, or lower --cluster-size", processors, size)
	case processors/size > machine.MaxClusters:
		return Shape{}, fmt.Errorf("%d processors make %d clusters of %d, and the limit is %d; lower --procs, or raise --cluster-size",
			processors, processors/size, size, machine.MaxClusters)
	}
	return Shape{processors / size, size}, nil
}

// Processors counts those of all the clusters.
func (s Shape) Processors() int { return s.Clusters * s.Size }

// An Answer is a run's time on one shape of the machine. Parallel and Speedup have both grains at work.
type Answer struct {
	Shape
	Sequential sim.Tick `json:"sequential_ticks"`
	Parallel   sim.Tick `json:"parallel_ticks"`
	Speedup    float64  `json:"speedup"`
	// Fine is the time of one cluster, and Coarse that of all with unscheduled code.
	Fine          sim.Tick `json:"fine_grain_ticks"`
	FineSpeedup   float64  `json:"fine_grain_speedup"`
	Coarse        sim.Tick `json:"coarse_grain_ticks"`
	CoarseSpeedup float64  `json:"coarse_grain_speedup"`
	Scheduled     bool     `json:"fine_grain_scheduling"`

	// Spread are the loops whose iterations go to different clusters.
	Spread []SpreadLoop `json:"spread_loops"`
	Usage
	// Functions are those that ran, the costliest first, as one cluster runs them.
	Functions []Function `json:"functions"`
}

// A SpreadLoop runs on Parts parts of each cluster.
type SpreadLoop struct {
	Name  string `json:"name"`
	Parts int    `json:"parts"`
}

// Usage sums what all the clusters did.
type Usage struct {
	Iterations uint64 `json:"spread_iterations"`
	Futures    uint64 `json:"futures"`
	// Frozen is the time lost to memory banks, and Messages that spent waiting for values that were on their way.
	Frozen   sim.Tick `json:"frozen_ticks"`
	Messages sim.Tick `json:"message_ticks"`
}

// A Function is the cost of one function's own code, without the traced functions that it calls.
type Function struct {
	Name       string   `json:"name"`
	Sequential sim.Tick `json:"sequential_ticks"`
	// Cycles include those lost to register banks and to memory banks.
	Cycles         sim.Tick `json:"cycles"`
	RegisterStalls sim.Tick `json:"register_stall_ticks"`
	Frozen         sim.Tick `json:"frozen_ticks"`
	// Operations is the size of its scheduled code.
	Operations int `json:"operations"`
	// Unscheduled says why it kept the trace's costs while others were scheduled.
	Unscheduled string `json:"unscheduled,omitempty"`
}

// Check finds what is wrong with a question for a clustered machine.
func Check(q analysis.Question) error {
	if q.Strategy&sim.Dataflow != 0 {
		return errors.New("a clustered machine runs iterations and calls as tasks; choose --strategy from doacross, recursive and calls")
	}
	if len(q.Only) > 0 && q.Strategy&sim.Doacross == 0 {
		return errors.New("--only names loops to spread over the clusters; add doacross to --strategy")
	}
	return nil
}

// Simulate answers a question for each shape of the subject's machine, from one traced run.
// The question's Procs is not used. Without code, nothing is scheduled.
func Simulate(ctx context.Context, subject *analysis.Subject, q analysis.Question, code *Code, shapes ...Shape) ([]Answer, error) {
	s, err := survey(ctx, subject, q, code != nil)
	if err != nil {
		return nil, err
	}
	var coarse, combined []*mapping
	for _, shape := range shapes {
		coarse = append(coarse, &mapping{clusters: subject.Machine.Clusters.Resized(shape.Clusters, shape.Size)})
	}
	all := coarse
	if combined = coarse; code != nil {
		combined = nil
		for _, m := range coarse {
			combined = append(combined, &mapping{clusters: m.clusters})
		}
		if err := s.price(ctx, code, combined); err != nil {
			return nil, err
		}
		all = slices.Concat(coarse, combined)
	}
	if err := s.mapAll(ctx, all); err != nil {
		return nil, err
	}
	answers := make([]Answer, len(shapes))
	for i, shape := range shapes {
		answers[i] = s.answer(shape, coarse[i], combined[i])
	}
	return answers, nil
}

func (s *surveyed) answer(shape Shape, coarse, combined *mapping) Answer {
	// The runs count cycles, which under drift last longer than the sequential run's ticks.
	ticks := func(cycles sim.Tick) sim.Tick {
		return cycles + sim.Tick(math.Round(float64(cycles)*(combined.clusters.Cycle()-1)))
	}
	a := Answer{
		Shape: shape, Sequential: s.plain.time, Parallel: ticks(combined.best.time), Fine: ticks(combined.alone.time), Coarse: ticks(coarse.best.time),
		Scheduled: combined.costs != nil, Spread: []SpreadLoop{}, Usage: combined.best.Usage, Functions: s.functions(combined),
	}
	a.Frozen, a.Messages = ticks(a.Frozen), ticks(a.Messages)
	a.Speedup, a.FineSpeedup, a.CoarseSpeedup = sim.Speedup(a.Sequential, a.Parallel), sim.Speedup(a.Sequential, a.Fine), sim.Speedup(a.Sequential, a.Coarse)
	for loop, parts := range combined.best.parts {
		if parts > 0 {
			a.Spread = append(a.Spread, SpreadLoop{s.Program.Loops[loop].Name, parts})
		}
	}
	return a
}

func (s *surveyed) functions(m *mapping) []Function {
	functions := make([]Function, len(s.Program.Functions))
	for id, plain := range s.plain.regions {
		if plain.function == noFunction {
			continue
		}
		f, alone := &functions[plain.function], m.alone.regions[id]
		f.Name = s.Program.Functions[plain.function].Name
		f.Sequential, f.Cycles, f.Frozen = f.Sequential+plain.work+plain.library, f.Cycles+alone.work+alone.library+alone.frozen, f.Frozen+alone.frozen
		if costs := m.costs[1]; costs != nil {
			f.RegisterStalls += costs.stalls[id]
			f.Operations, f.Unscheduled = costs.operations[plain.function], costs.unscheduled[plain.function]
		}
	}
	functions = slices.DeleteFunc(functions, func(f Function) bool { return f.Sequential == 0 })
	slices.SortStableFunc(functions, func(a, b Function) int { return cmp.Compare(b.Cycles, a.Cycles) })
	return functions
}

// Best gives the fastest of some answers, and the first of those that tie.
func Best(answers []Answer) Answer {
	return slices.MinFunc(answers, func(a, b Answer) int { return cmp.Compare(a.Parallel, b.Parallel) })
}
