package command

import (
	"context"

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
		"With `--procs` and no `--only`, the best loop of each nest runs in parallel.",
	Example: "simulate tour\nsimulate tour --ignore anti,output --variable scratch\n" +
		"simulate tour --procs 8 --task-cost 200 --ignore reductions\nsimulate lisp --model 1990 --strategy calls",
	TakesProgram: true,
	Setup:        setUpSimulate,
}

type simulateJSON struct {
	analysis.Answer
	trace.Outcome
}

func setUpSimulate(flags *pflag.FlagSet) Action {
	question := questionFlags(flags)
	return func(ctx context.Context, call *Call) (*Result, error) {
		subject, err := call.Subject(ctx)
		if err != nil {
			return nil, err
		}
		answers, err := subject.Simulate(ctx, *question)
		if err != nil {
			return nil, err
		}
		return &Result{
			JSON:     simulateJSON{answers[0], subject.Outcome},
			Document: func(bool) *doc.Document { return reports.Simulation(subject.Program.Name, *question, answers[0]) },
		}, nil
	}
}
