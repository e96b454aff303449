package command

// This file has what simulate and sweep do on a clustered machine.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/cluster"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

const (
	// clusteredMachine is what --cluster-size means without --machine.
	clusteredMachine = "hypercube"
	clusterMethod    = schedule.Opt
	noMethod         = "none"
	// maxShapes bounds a sweep's time: each shape is a compilation and several clocks.
	maxShapes = 64

	clusterHelp = "On a clustered machine, such as `--machine " + clusteredMachine + "`, functions are scheduled for one cluster, " +
		"and outer loops are spread over all of them; `--strategy calls` runs calls as futures. `--procs` counts the processors of all the clusters."
)

var schedulingFlags = []string{"method", "unwind", "disambiguation"}

type clusterFlags struct {
	flags   *pflag.FlagSet
	options schedule.Options
}

// declareClusterFlags leaves --cluster-size to the command, which takes one or a list.
func declareClusterFlags(flags *pflag.FlagSet) *clusterFlags {
	f := &clusterFlags{flags: flags}
	named(flags, &f.options.Method, "method", clusterMethod, append(schedule.MethodNames(), noMethod), "how to schedule the code of a cluster")
	flags.IntVar(&f.options.Unwind, "unwind", 1, "in a cluster, make each innermost loop `N` iterations long")
	named(flags, &f.options.Disambiguation, "disambiguation", schedule.Static, schedule.Disambiguations, "how a cluster's loads and stores are told apart")
	return f
}

// machine gives the call's machine if it is clustered, and else nil.
func (f *clusterFlags) machine(call *Call) (*machine.Machine, error) {
	if f.flags.Changed("cluster-size") && !f.flags.Changed("machine") {
		call.program.machine = clusteredMachine
	}
	m, err := call.Machine(call.program.machine)
	if err != nil || m.Clusters != nil {
		return m, err
	}
	return nil, refuse(f.flags, fmt.Sprintf("is for a clustered machine, and %s has no [cluster] table; try --machine %s", m.Name, clusteredMachine),
		append([]string{"cluster-size"}, schedulingFlags...)...)
}

// refuseIdle refuses the flags that would change nothing.
func (f *clusterFlags) refuseIdle(call *Call) error {
	program, _ := call.orLast(call.Operands, call.Args)
	switch {
	case f.options.Method == noMethod:
		return refuse(f.flags, "means nothing with --method none; leave one of them out", "unwind", "disambiguation")
	case slices.ContainsFunc(program, call.namesTrace):
		return refuse(f.flags, "needs code to schedule, and a trace has none; name the program's sources", schedulingFlags...)
	}
	return checkRange("unwind", f.options.Unwind, 1, schedule.MaxUnwind)
}

func (f *clusterFlags) run(ctx context.Context, call *Call, q analysis.Question, shapes ...cluster.Shape) (*reports.Clusters, *analysis.Subject, error) {
	if err := cmp.Or(f.refuseIdle(call), cluster.Check(q)); err != nil {
		return nil, nil, err
	}
	program, args := call.orLast(call.Operands, call.Args)
	r := &reports.Clusters{Question: q, IsTrace: slices.ContainsFunc(program, call.namesTrace)}
	var code *cluster.Code
	var err error
	if !r.IsTrace && f.options.Method != noMethod && len(program) > 0 {
		if code, err = call.clusterCode(ctx, program, args, f.options); err != nil {
			return nil, nil, err
		}
		r.Options = &code.Options
	}
	subject, err := call.Subject(ctx)
	if err != nil {
		return nil, nil, err
	}
	r.Program, r.Machine = subject.Program.Name, subject.Machine
	r.Answers, err = cluster.Simulate(ctx, subject, q, code, shapes...)
	return r, subject, err
}

// clusterCode must come before the program is traced, so that both read the same copy of a pipe.
func (c *Call) clusterCode(ctx context.Context, program, args []string, options schedule.Options) (*cluster.Code, error) {
	p, err := c.scheduled(ctx, program, args)
	if err != nil {
		return nil, err
	}
	c.program.stdin = p.input.Stdin
	return &cluster.Code{Compiled: p.compiled, Input: p.input, Options: options, Progress: c.Screen.Progress}, nil
}

type clusterJSON struct {
	cluster.Answer
	trace.Outcome
	Machine string          `json:"machine"`
	Network machine.Network `json:"network"`
}

func (f *clusterFlags) simulate(ctx context.Context, call *Call, m *machine.Machine, q analysis.Question, size int) (*Result, error) {
	if err := refuse(f.flags, "is not available on a clustered machine; ask it with --machine cray1 or r2000", "critical"); err != nil {
		return nil, err
	}
	if !f.flags.Changed("cluster-size") {
		size = m.Clusters.Processors
	}
	shape, err := cluster.ShapeOf(cmp.Or(q.Procs, m.Clusters.Count*m.Clusters.Processors), size)
	if err != nil {
		return nil, err
	}
	r, subject, err := f.run(ctx, call, q, shape)
	if err != nil {
		return nil, err
	}
	return &Result{JSON: clusterJSON{r.Answers[0], subject.Outcome, m.Name, m.Network}, Document: r.Simulation}, nil
}

// sweptShapes has each size for each count of processors. Without sizes, one count gets every size, and several get the machine's.
func sweptShapes(m *machine.Machine, procs, sizes numberList) (shapes []cluster.Shape, totals []int, err error) {
	if len(procs) == 0 {
		procs = numberList{uint64(m.Clusters.Count * m.Clusters.Processors)}
	}
	if procs[0] == 0 || procs[len(procs)-1] > analysis.MaxProcs {
		return nil, nil, fmt.Errorf("--procs must be between 1 and %d in a sweep", analysis.MaxProcs)
	}
	if len(sizes) == 0 && len(procs) > 1 {
		sizes = numberList{uint64(m.Clusters.Processors)}
	} else if len(sizes) == 0 {
		for size := uint64(1); size <= min(procs[0], machine.MaxClusterSize); size *= 2 {
			if procs[0]/size <= machine.MaxClusters {
				sizes = append(sizes, size)
			}
		}
	}
	for _, total := range procs {
		for _, size := range sizes {
			if size > total && sizes[0] <= procs[len(procs)-1] { // other points have room for it
				continue
			}
			shape, err := cluster.ShapeOf(int(total), int(min(size, machine.MaxClusterSize+1)))
			if err != nil {
				return nil, nil, err
			}
			shapes, totals = append(shapes, shape), append(totals, int(total))
		}
	}
	if len(shapes) > maxShapes {
		return nil, nil, fmt.Errorf("this sweep has %d points, and the limit on a clustered machine is %d; give fewer values", len(shapes), maxShapes)
	}
	return shapes, totals, nil
}

type clusterSweepJSON struct {
	Program string `json:"program"`
	trace.Outcome
	Machine string           `json:"machine"`
	Network machine.Network  `json:"network"`
	Best    []cluster.Shape  `json:"best"`
	Points  []cluster.Answer `json:"points"`
}

func (f *clusterFlags) sweep(ctx context.Context, call *Call, m *machine.Machine, given *sweepFlags, sizes numberList) (*Result, error) {
	const varies = "a sweep on a clustered machine varies --cluster-size and --procs"
	if err := refuse(f.flags, "does not apply: "+varies, "over", "size"); err != nil {
		return nil, err
	}
	if call.mentionsSize() {
		return nil, errors.New(sizePlaceholder + " stands for nothing: " + varies)
	}
	q := *given.base
	for i, values := range given.values {
		if quantity := analysis.Quantity(i); quantity != analysis.Procs && len(values) > 1 {
			return nil, fmt.Errorf("%s; give --%s one value", varies, analysis.QuantityNames[i])
		} else if quantity != analysis.Procs && len(values) == 1 {
			q = q.With(quantity, values[0])
		}
	}
	shapes, totals, err := sweptShapes(m, given.values[analysis.Procs], sizes)
	if err != nil {
		return nil, err
	}
	r, subject, err := f.run(ctx, call, q, shapes...)
	if err != nil {
		return nil, err
	}
	sweep := reports.NewClusterSweep(r, totals)
	result := clusterSweepJSON{Program: r.Program, Outcome: subject.Outcome, Machine: m.Name, Network: m.Network, Points: r.Answers}
	for _, curve := range sweep.Curves {
		result.Best = append(result.Best, cluster.Best(curve.Answers).Shape)
	}
	return &Result{JSON: result, Document: func(bool) *doc.Document { return sweep.Document() }}, nil
}
