package command

// This file has the simulate command.

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

var simulateCommand = Command{
	Name:    "simulate",
	Summary: "What speedup under this strategy, optimization and machine?",
	Help: "Runs the program once and simulates it in parallel. By default every iteration of every loop has a processor of its own, " +
		"and waits only for the data that it needs. Branches delay nothing, so the speedup is an upper bound.\n\n" +
		"With `--procs` and no `--only`, the best loop of each nest runs in parallel.\n\n" +
		"`--critical` lists the dependences that the parallel time is spent waiting on, ranked by what removing each would gain.\n\n" + clusterHelp,
	Example: "simulate tour\nsimulate tour --critical\nsimulate tour --ignore anti,output --variable scratch\n" +
		"simulate tour --procs 8 --task-cost 200 --ignore reductions\nsimulate lisp --model 1990 --strategy calls\nsimulate matmul --machine hypercube",
	TakesProgram: true,
	Setup:        setUpSimulate,
}

type simulateJSON struct {
	analysis.Answer
	trace.Outcome
	Critical *analysis.CriticalPath `json:"critical_path,omitempty"`
}

const (
	defaultReplays = 12
	maxReplays     = 1000
)

func setUpSimulate(flags *pflag.FlagSet) Action {
	question := questionFlags(flags)
	critical := flags.Bool("critical", false, "list the dependences on the critical path, with the gain of removing each")
	replays := flags.Int("replays", defaultReplays, "with --critical, measure the gains of the `N` dependences that are waited on longest")
	clusterSize := flags.Int("cluster-size", 0, "regroup a clustered machine's processors into clusters of `N`")
	clusters := declareClusterFlags(flags)
	return func(ctx context.Context, call *Call) (*Result, error) {
		if flags.Changed("replays") && !*critical {
			return nil, errors.New("--replays limits --critical; add that, or leave it out")
		} else if err := checkRange("replays", *replays, 0, maxReplays); err != nil {
			return nil, err
		}
		if m, err := clusters.machine(call); err != nil {
			return nil, err
		} else if m != nil {
			return clusters.simulate(ctx, call, m, *question, *clusterSize)
		}
		subject, err := call.Subject(ctx)
		if err != nil {
			return nil, err
		}
		if *critical {
			return criticalPath(ctx, subject, *question, *replays)
		}
		answers, err := subject.Simulate(ctx, *question)
		if err != nil {
			return nil, err
		}
		return &Result{
			JSON:     simulateJSON{Answer: answers[0], Outcome: subject.Outcome},
			Document: func(bool) *doc.Document { return reports.Simulation(subject.Program.Name, *question, answers[0]) },
		}, nil
	}
}

func criticalPath(ctx context.Context, subject *analysis.Subject, q analysis.Question, replays int) (*Result, error) {
	answer, path, err := subject.Critical(ctx, q, replays)
	if err != nil {
		return nil, err
	}
	return &Result{
		JSON:     simulateJSON{answer, subject.Outcome, path},
		Document: func(brief bool) *doc.Document { return reports.Critical(subject.Program.Name, q, answer, path, brief) },
	}, nil
}
