package command

// This file has the loops command.

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/audit"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

var loopsCommand = Command{
	Name:    "loops",
	Summary: "Which loops matter, can each run in parallel, and what stops it?",
	Help: "Runs the program once and lists its loops, hottest first, each with a verdict and the dependences that it carries.\n\n" +
		"- `doall`: it carried nothing.\n" +
		"- `rename`: it only reuses storage.\n" +
		"- `reduction`: it only accumulates, with one associative operation.\n" +
		"- `doacross`: an iteration needs a value from an earlier one.\n" +
		"- `unknown`: it never made two trips.",
	Example:      "loops tour\nloops solver.c util.c -I include --stdin data.txt -- 500",
	TakesProgram: true,
	Setup:        setUpLoops,
}

type loopsJSON struct {
	Program    string  `json:"program"`
	Model      string  `json:"model"`
	Sequential uint64  `json:"sequential_ticks"`
	Speedup    float64 `json:"speedup"`
	trace.Outcome
	Loops []analysis.Loop `json:"loops"`
	// OpenMP is nil for a program without pragmas.
	OpenMP *audit.Result `json:"openmp,omitempty"`
}

func setUpLoops(flags *pflag.FlagSet) Action {
	var model trace.Model
	modelFlag(flags, &model)
	recursive := flags.Bool("recursive", false, "list recursive functions instead, with their work, span and what serializes them")
	return func(ctx context.Context, call *Call) (*Result, error) {
		blank := []*doc.Table{reports.LoopTable(nil, false), reports.PragmaTable(&audit.Result{}, false)}
		if *recursive {
			blank = []*doc.Table{reports.RecursionTable(nil, false)}
		}
		if err := call.view.expect(blank...); err != nil {
			return nil, err
		}
		subject, err := call.Subject(ctx)
		if err != nil {
			return nil, err
		}
		if *recursive {
			return recursiveFunctions(ctx, subject, model)
		}
		profile, err := subject.Profile(ctx, model)
		if err != nil {
			return nil, err
		}
		loops, pragmas := profile.Loops(), audit.Audit(profile, subject.Outcome)
		return &Result{
			JSON: loopsJSON{subject.Program.Name, trace.ModelNames[model], profile.Census.Ticks, profile.Doacross.Speedup(), subject.Outcome, loops, pragmas},
			Document: func(brief bool) *doc.Document {
				return reports.WithAudit(reports.Loops(profile, loops, brief), pragmas, brief)
			},
		}, nil
	}
}
