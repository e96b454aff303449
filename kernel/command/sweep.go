package command

// This file has the sweep command.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

const sizePlaceholder = "{size}"

var sweepCommand = Command{
	Name:    "sweep",
	Summary: "How does the speedup move with processors, costs or input size?",
	Help: "Takes the flags of `simulate`, and sweeps the one that is given a list: `1,2,6`, or `1..64`, which doubles, or `2..16:2`. " +
		"A second list gives a curve for each of its values. With no list it sweeps 1 to 64 processors. The program runs once.\n\n" +
		"`--size` runs the program once for each size, and fits growth laws to the results. The size takes the place of `" + sizePlaceholder +
		"` in the program's arguments and in `--stdin`, or else is its only argument.\n\n" +
		clusterHelp + " The sweep is then over the size of the clusters, and names the best.",
	Example: "sweep tour\nsweep tour --procs 1..16 --assign dynamic,block\nsweep tour --over task-cost --procs 8\n" +
		"sweep matmul --machine hypercube --procs 1024\nsweep gauss --size 16..128\nsweep solver.c --size 100..500:100 -- --rows " + sizePlaceholder,
	TakesProgram: true,
	Setup:        setUpSweep,
}

type sweepJSON struct {
	Program string `json:"program"`
	trace.Outcome
	Over   string           `json:"over"`
	By     string           `json:"by,omitempty"`
	Curves []analysis.Curve `json:"curves"`
}

func setUpSweep(flags *pflag.FlagSet) Action {
	given := declareSweep(flags)
	var clusterSizes numberList
	flags.Var(&clusterSizes, "cluster-size", "a `LIST` of sizes for the clusters of a clustered machine")
	clusters := declareClusterFlags(flags)
	return func(ctx context.Context, call *Call) (*Result, error) {
		if m, err := clusters.machine(call); err != nil {
			return nil, err
		} else if m != nil {
			return clusters.sweep(ctx, call, m, given, clusterSizes)
		}
		sweep, err := given.sweep()
		if err != nil {
			return nil, err
		}
		run := sweepOneRun
		if sweep.Over.Quantity == analysis.Size {
			run = sweepSizes
		}
		subject, err := run(ctx, call, sweep)
		if err != nil {
			return nil, err
		}
		result := sweepJSON{Program: subject.Program.Name, Outcome: subject.Outcome, Over: analysis.QuantityNames[sweep.Over.Quantity], Curves: sweep.Curves}
		if len(sweep.By.Values) > 0 {
			result.By = analysis.QuantityNames[sweep.By.Quantity]
		}
		return &Result{JSON: result, Document: func(bool) *doc.Document { return reports.Sweep(result.Program, sweep) }}, nil
	}
}

func (c *Call) mentionsSize() bool {
	return slices.ContainsFunc(append([]string{c.program.stdin}, c.Args...), func(word string) bool { return strings.Contains(word, sizePlaceholder) })
}

func sweepOneRun(ctx context.Context, call *Call, sweep *analysis.Sweep) (*analysis.Subject, error) {
	if call.mentionsSize() {
		return nil, errors.New(sizePlaceholder + " needs sizes to stand for, as in --size 16..256")
	}
	subject, err := call.Subject(ctx)
	if err != nil {
		return nil, err
	}
	if err := sweep.Check(subject.Program); err != nil {
		return nil, err
	}
	return subject, sweep.Add(ctx, subject, sweep.Over.Values...)
}

func withSize(word string, size uint64) string {
	return strings.ReplaceAll(word, sizePlaceholder, strconv.FormatUint(size, 10))
}

// sizedArgs gives the program's arguments with the placeholder in them, once it is sure that every size can run.
func sizedArgs(call *Call, sizes []uint64) ([]string, error) {
	switch {
	case slices.ContainsFunc(call.Operands, call.namesTrace):
		return nil, errors.New("a trace has one size; name the program's source files to sweep --size")
	case !call.mentionsSize() && len(call.Args) > 0:
		return nil, errors.New("write " + sizePlaceholder + " where the size goes among the program's arguments")
	case !call.mentionsSize():
		return []string{sizePlaceholder}, nil
	}
	for _, size := range sizes {
		if _, err := os.Stat(withSize(call.program.stdin, size)); err != nil && call.program.stdin != "" {
			return nil, fmt.Errorf("--stdin for size %d: %w", size, err)
		}
	}
	return call.Args, nil
}

// sweepSizes returns the run at the last size.
func sweepSizes(ctx context.Context, call *Call, sweep *analysis.Sweep) (subject *analysis.Subject, err error) {
	pattern, err := sizedArgs(call, sweep.Over.Values)
	if err != nil {
		return nil, err
	}
	stdin := call.program.stdin
	for _, size := range sweep.Over.Values {
		args := make([]string, len(pattern))
		for i, word := range pattern {
			args[i] = withSize(word, size)
		}
		call.program.stdin = withSize(stdin, size)
		if subject, err = call.SubjectOf(ctx, call.Operands, args); err != nil {
			return nil, err
		}
		if err := sweep.Check(subject.Program); err != nil {
			return nil, err
		}
		if err := sweep.Add(ctx, subject, size); err != nil {
			return nil, fmt.Errorf("at size %d: %w", size, err)
		}
	}
	sweep.Fit()
	return subject, nil
}
