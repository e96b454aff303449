package cluster

// This file measures the example of section 3.1: insertions into a binary
// search tree, of which two conflict only if one passes the link that the other sets.

import (
	"context"
	"fmt"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/vliw"
)

// Inserts are the ways to run the insertions on one machine.
type Inserts struct {
	Machine string `json:"machine"`
	Shape
	Sequential sim.Tick `json:"sequential_ticks"`
	Ways       []Way    `json:"ways"`
}

// A Way is one of them.
type Way struct {
	Name     string `json:"name"`
	How      string `json:"how"`
	Clusters int    `json:"clusters"`
	// Operations is the size of the scheduled code.
	Operations int      `json:"operations"`
	Ticks      sim.Tick `json:"ticks"`
	Speedup    float64  `json:"speedup"`
}

// MeasureInserts takes a trace of just the function that makes the insertions, a call for each. Pairs has the same function making two at a time.
func MeasureInserts(ctx context.Context, subject *analysis.Subject, calls, pairs *Code, function string) (*Inserts, error) {
	m := subject.Machine
	defer func() { subject.Machine = m }()
	inserts := &Inserts{Machine: m.Name, Shape: Shape{m.Clusters.Count, m.Clusters.Processors}}
	tested := *calls
	tested.Options.Unwind, tested.Options.Disambiguation, tested.Options.Tests = 2, schedule.Runtime, schedule.All
	for _, way := range []struct {
		name, how string
		code      *Code
	}{
		{"static", "inlined, one insertion after another", calls},
		{"run-time tests", "the same, with the scheduler's tests", &tested},
		{"run-time, in pairs", "two searches in one loop, by hand", pairs},
	} {
		r, err := scheduleInlined(ctx, way.code, function, vliw.Target{Machine: m, Procs: inserts.Size})
		if err != nil {
			return nil, err
		}
		inserts.Ways = append(inserts.Ways, Way{Name: way.name, How: way.how, Clusters: 1, Operations: r.Graph.Size, Ticks: r.Cycles})
	}
	free := *m
	free.Network.Startup, free.Network.Hop = 0, 0
	for _, way := range []struct {
		name, how string
		machine   *machine.Machine
	}{{"futures", "each call may go to another cluster", m}, {"futures, free network", "the same, if messages took no time", &free}} {
		subject.Machine = way.machine
		answers, err := Simulate(ctx, subject, analysis.Question{Strategy: sim.Calls}, calls, inserts.Shape)
		if err != nil {
			return nil, err
		}
		if subject.Outcome.Failure != "" {
			return nil, fmt.Errorf("%s %s: %s", subject.Program.Name, subject.Outcome.Failure, subject.Outcome.Stderr)
		}
		measured := Way{Name: way.name, How: way.how, Clusters: inserts.Clusters, Ticks: answers[0].Parallel}
		for _, f := range answers[0].Functions {
			measured.Operations += f.Operations
		}
		inserts.Sequential, inserts.Ways = answers[0].Sequential, append(inserts.Ways, measured)
	}
	for i := range inserts.Ways {
		inserts.Ways[i].Speedup = sim.Speedup(inserts.Sequential, inserts.Ways[i].Ticks)
	}
	return inserts, nil
}

func scheduleInlined(ctx context.Context, code *Code, name string, target vliw.Target) (*schedule.Result, error) {
	f, err := schedule.Find(code.Compiled, name)
	if err != nil {
		return nil, err
	}
	compiled, f, _, err := schedule.Inline(ctx, code.Compiled, f)
	if err != nil {
		return nil, err
	}
	subject, err := schedule.Open(ctx, compiled, code.Input, f)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	options := code.Options
	options.Target = target
	r, err := subject.Schedule(ctx, f, options)
	if err != nil {
		return nil, err
	}
	return r, subject.Run(ctx, []*schedule.Result{r})
}
