package command

// This file has the report command.

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/audit"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

var reportCommand = Command{
	Name:    "report",
	Summary: "All of it on one page",
	Help: "Runs the program once and says how much parallelism it holds, where, and what stops it. Then come the loops, " +
		"the speedup by scenario and by processor count, timelines of the hot loops, distributions, and the annotated source.\n\n" +
		"With `-o FILE.html` the report is one file that works offline. `report paper` has the papers' tables and figures instead, " +
		"and in a notebook `report --shown` has all that its cells have shown.",
	Example:      "report tour -o tour.html\nreport solver.c --loop solver.c:41 -o solver.html -- 500\nreport paper -o paper.html",
	TakesProgram: true,
	Names:        func() []string { return []string{"paper"} },
	Setup:        setUpReport,
}

type reportJSON struct {
	loopsJSON
	Summary       []string               `json:"summary"`
	Coverage      analysis.Coverage      `json:"share_of_time"`
	Scenarios     []analysis.Trial       `json:"scenarios"`
	Processors    []analysis.Trial       `json:"processors"`
	Chosen        []string               `json:"chosen_loops"`
	Distributions analysis.Distributions `json:"distributions"`
}

func setUpReport(flags *pflag.FlagSet) Action {
	var model trace.Model
	modelFlag(flags, &model)
	named := flags.StringSlice("loop", nil, "draw timelines of these `LOOPS`, besides the hot ones")
	rows := flags.Int("rows", 10, "draw `N` iterations in each timeline")
	shown := flags.Bool("shown", false, "in a notebook, gather what its cells have shown")
	return func(ctx context.Context, call *Call) (*Result, error) {
		paper := len(call.Operands) > 0 && call.Operands[0] == "paper"
		switch {
		case (*shown || paper) && (flags.Changed("model") || flags.Changed("loop") || flags.Changed("rows")):
			return nil, errors.New("--model, --loop and --rows are for the report of one program; drop them, or name just a program")
		case *shown && len(call.Operands)+len(call.Args) > 0:
			return nil, errors.New("report --shown gathers what the notebook has shown, so it takes no program")
		case *shown:
			return shownReport(call)
		case paper:
			return paperReport(ctx, call)
		}
		subject, err := call.Subject(ctx)
		if err != nil {
			return nil, err
		}
		survey, err := subject.Survey(ctx, model, *named, *rows)
		if err != nil {
			return nil, err
		}
		return &Result{
			JSON:     newReportJSON(survey, subject.Outcome),
			Document: func(brief bool) *doc.Document { return reports.Report(survey, brief) },
		}, nil
	}
}

func newReportJSON(v *analysis.Survey, outcome trace.Outcome) reportJSON {
	p := v.Profile
	report := reportJSON{
		loopsJSON: loopsJSON{
			Program: p.Program.Name, Model: trace.ModelNames[p.Model], Sequential: p.Census.Ticks, Speedup: p.Doacross.Speedup(), Outcome: outcome, Loops: v.Loops,
			OpenMP: audit.Audit(p, outcome),
		},
		Coverage: v.Coverage(), Scenarios: v.Scenarios, Processors: v.Processors, Chosen: v.Chosen, Distributions: p.Distributions(v.Loops...),
	}
	for _, sentence := range reports.Summary(v) {
		report.Summary = append(report.Summary, sentence.String())
	}
	return report
}
