package command

// This file has the stats command.

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

var statsCommand = Command{
	Name:    "stats",
	Summary: "How are trip counts, iteration costs and dependence distances distributed?",
	Help: "Runs the program once and summarizes all its loops together, or the one that `--loop` names: " +
		"mean, deviation, quantiles, imbalance (the greatest value over the mean) and a histogram.\n\n" +
		"Memory is bounded, so values from 1,024 up share buckets. A deviation or quantile marked ≈ may be off by 3% of a value; all else is exact.",
	Example:      "stats gauss\nstats tour --loop 40",
	TakesProgram: true,
	Setup:        setUpStats,
}

type statsJSON struct {
	Program string `json:"program"`
	Model   string `json:"model"`
	trace.Outcome
	analysis.Distributions
	Loops []loopStatsJSON `json:"loops"`
}

type loopStatsJSON struct {
	Name string `json:"name"`
	analysis.Distributions
}

func setUpStats(flags *pflag.FlagSet) Action {
	var model trace.Model
	modelFlag(flags, &model)
	name := flags.String("loop", "", "describe only this `LOOP`")
	return func(ctx context.Context, call *Call) (*Result, error) {
		subject, err := call.Subject(ctx)
		if err != nil {
			return nil, err
		}
		id, err := analysis.FindLoop(subject.Program, *name)
		if *name != "" && err != nil {
			return nil, err
		}
		profile, err := subject.Profile(ctx, model)
		if err != nil {
			return nil, err
		}
		title, loops := subject.Program.Name, profile.Loops()
		if *name != "" {
			title, loops = "loop "+subject.Program.Loops[id].Name, []analysis.Loop{profile.Loop(id)}
			if loops[0].Invocations == 0 {
				return nil, fmt.Errorf("%s never ran on this input; headroom loops lists those that did", title)
			}
		}
		each := make([]loopStatsJSON, len(loops))
		for i, loop := range loops {
			each[i] = loopStatsJSON{loop.Name, profile.Distributions(loop)}
		}
		return &Result{
			JSON:     statsJSON{subject.Program.Name, trace.ModelNames[model], subject.Outcome, profile.Distributions(loops...), each},
			Document: func(brief bool) *doc.Document { return reports.Stats(profile, title, loops, brief) },
		}, nil
	}
}
