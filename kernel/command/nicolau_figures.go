package command

// This file makes the 1989 paper's Figures 1 to 5.

import (
	"context"
	"os"
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/nicolau"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

// ambiguity is the bundled example, which has a function for each figure.
const ambiguity = "ambiguity"

// figureUnwindings show a loop as written, and with enough iterations side by side for their order to matter.
var figureUnwindings = []int{1, 4}

// unwoundSettings gives each setting at each of those.
func unwoundSettings(settings ...nicolau.Setting) (all []nicolau.Setting) {
	for _, unwind := range figureUnwindings {
		for _, s := range settings {
			all = append(all, s.Unwound(unwind))
		}
	}
	return all
}

// An example is a function to draw, and where it lies.
type example struct {
	nicolau.Workload
	function *ir.Function
}

// example gives the function that --function names, or else the bundled example's, or else the program's usual one.
func (b *bench) example(ctx context.Context, bundled string) (e example, err error) {
	p, w, err := b.workload(ctx, ambiguity)
	if err != nil {
		return e, err
	}
	name := b.function
	if name == "" && p.kernel != "" && p.compiled.Recipe.Name == ambiguity {
		name = bundled
	}
	e.Workload = w
	e.function, err = p.function(ctx, name, b.target.Machine)
	return e, err
}

// measuredExample schedules an example under the figures' settings, unless an earlier figure has.
func (b *bench) measuredExample(ctx context.Context, bundled string) (example, *nicolau.Run, error) {
	e, err := b.example(ctx, bundled)
	if err != nil {
		return e, nil, err
	}
	if known := slices.IndexFunc(b.examples, func(run *nicolau.Run) bool { return run.Function == e.function }); known >= 0 {
		return e, b.examples[known], nil
	}
	b.call.Screen.Progress(e.function.Name() + ": scheduling and running")
	run, err := e.Measure(ctx, e.function, unwoundSettings(nicolau.Blind, nicolau.Proved, nicolau.Tested))
	if err != nil {
		return e, nil, err
	}
	b.examples = append(b.examples, run)
	b.ended(run.Program, run.Any())
	return e, run, nil
}

// source gives the text of the example's file, or "" if that has gone.
func (e example) source() string {
	file := e.function.Subprogram.File()
	if text, known := e.Compiled.Recipe.Texts[file]; known {
		return text
	}
	text, _ := os.ReadFile(file) // the figure does without
	return string(text)
}

type countedJSON struct {
	Function       string             `json:"function"`
	Unwind         int                `json:"unwind"`
	Disambiguation string             `json:"disambiguation"`
	Cycles         uint64             `json:"cycles"`
	Tests          int                `json:"tests"`
	Conflicts      uint64             `json:"conflicts"`
	Graph          *reports.GraphText `json:"graph"`
}

func counted(r *schedule.Result) countedJSON {
	return countedJSON{r.Name, r.Options.Unwind, r.Options.Disambiguation, r.Cycles, r.Tests, r.Conflicts, reports.TextOf(r)}
}

// contrastFigure shows a function's ambiguous pairs, and what one kind of disambiguation gains over another.
func contrastFigure(bundled string, without, with nicolau.Setting) maker {
	return maker{flags: wideFlags, make: func(ctx context.Context, b *bench) (*content, error) {
		e, run, err := b.measuredExample(ctx, bundled)
		if err != nil {
			return nil, err
		}
		pairs, err := e.Ambiguities(ctx, e.function)
		if err != nil {
			return nil, err
		}
		var results []*schedule.Result
		var schedules []countedJSON
		for _, s := range unwoundSettings(without, with) {
			results, schedules = append(results, run.Results[s]), append(schedules, counted(run.Results[s]))
		}
		c := &content{json: struct {
			Pairs     []disambiguate.Pair `json:"pairs"`
			Schedules []countedJSON       `json:"schedules"`
		}{pairs, schedules}}
		c.blocks, c.extra = reports.Contrast(results)
		c.blocks = slices.Concat(reports.Excerpt(run.Results[without], e.source()), []doc.Block{reports.Ambiguities(pairs)}, c.blocks)
		return c, nil
	}}
}

// graphFigure shows the graph that one kind of disambiguation gives.
func graphFigure(bundled string, setting nicolau.Setting) maker {
	return maker{flags: wideFlags, make: func(ctx context.Context, b *bench) (*content, error) {
		e, run, err := b.measuredExample(ctx, bundled)
		if err != nil {
			return nil, err
		}
		r := run.Results[setting]
		return &content{json: counted(r), blocks: slices.Concat(reports.Excerpt(r, e.source()), reports.CountedGraph(r))}, nil
	}}
}

var (
	provedFigure    = contrastFigure("figure1", nicolau.Blind, nicolau.Proved)
	ambiguousFigure = contrastFigure("figure2", nicolau.Proved, nicolau.Tested)
	untestedFigure  = graphFigure("figure3", nicolau.Proved)
	testedFigure    = graphFigure("figure3", nicolau.Tested)
)

var coreFigure = maker{flags: wideFlags, make: func(ctx context.Context, b *bench) (*content, error) {
	e, err := b.example(ctx, "figure5")
	if err != nil {
		return nil, err
	}
	tour, err := e.Tour(ctx, e.function)
	if err != nil {
		return nil, err
	}
	b.ended(e.Compiled.Recipe.Name, tour.Result)
	steps := []string{}
	for _, stop := range tour.Stops {
		steps = append(steps, stop.Step.String())
	}
	return &content{blocks: reports.CoreTransformations(tour), json: struct {
		Steps   []string `json:"steps"`
		Missing []string `json:"missing"`
		countedJSON
	}{steps, tour.Missing, counted(tour.Result)}}, nil
}}
