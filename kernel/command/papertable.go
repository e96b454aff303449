package command

// This file has the table command, and makes the 1990 paper's tables.

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/larus"
	"github.com/headroom/headroom/notebooks/programs"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

var tableCommand = Command{
	Name:     "table",
	Operands: "[NAME]",
	Summary:  "A paper's table, on the bundled programs or yours",
	Help: "Sets the figures that the paper prints beside ours. Without a PROGRAM it runs bundled stand-ins for the paper's programs.\n\n" +
		"`larus` makes every table of the 1990 paper, under the `1990` model and the `exact` one, from one run of each program. " +
		"`nicolau` makes those of the 1989 paper, from scheduled code that runs; `nicolau-1` and `nicolau-2` use the machine `unit` " +
		"unless `--machine` names another. No NAME lists them.",
	Example:      "table\ntable larus-2\ntable larus-4 tour\ntable larus -o tables.html\ntable nicolau-1\ntable nicolau-2 solver.c --function relax --procs 8",
	TakesProgram: true,
	Names:        func() []string { return exhibitNames("table") },
	Setup:        setUpTable,
}

func setUpTable(flags *pflag.FlagSet) Action {
	own := pflag.NewFlagSet("", pflag.ContinueOnError)
	function := own.String("function", "", "schedule this `FUNCTION` (default the one with most time of its own)")
	procs := own.Int("procs", 0, "schedule for `N` processors (default unlimited)")
	flags.AddFlagSet(own)
	return func(ctx context.Context, call *Call) (*Result, error) {
		if len(call.Operands) == 0 {
			return listExhibits("table"), nil
		}
		b, err := newBench("table", call)
		if err != nil {
			return nil, err
		}
		b.function, b.procs = *function, *procs
		if err := b.checkFlags(own); err != nil {
			return nil, err
		}
		return b.tables(ctx)
	}
}

func (b *bench) tables(ctx context.Context) (*Result, error) {
	gathersCSV := len(b.asked) > 1 && (b.call.output.csv || extensionOf(b.call.output.file) == ".csv")
	if gathersCSV && b.asked[0].paper() != "larus" {
		return nil, fmt.Errorf("CSV holds one table, and these have different columns; name one, such as %s", b.asked[0].name)
	}
	result, err := b.result(ctx, "The paper's tables")
	if err == nil && gathersCSV {
		result.Document = always(doc.New("", reports.LarusSpeedups(b.speedups)))
	}
	return result, err
}

var sizeTable = maker{make: func(ctx context.Context, b *bench) (*content, error) {
	if err := b.measure(ctx); err != nil {
		return nil, err
	}
	sizes := larus.Sizes(b.runs)
	return &content{json: sizes, blocks: []doc.Block{reports.LarusSizes(sizes)}}, nil
}}

func speedupTable(table larus.Table) maker {
	return maker{questions: table.Questions(), make: func(ctx context.Context, b *bench) (*content, error) {
		if err := b.measure(ctx); err != nil {
			return nil, err
		}
		rows := table.Rows(b.runs)
		b.speedups = append(b.speedups, rows...)
		return &content{json: rows, blocks: []doc.Block{reports.LarusSpeedups(rows)}, extra: reports.LarusCharts(rows)}, nil
	}}
}

// measure runs the programs, unless an earlier table has.
func (b *bench) measure(ctx context.Context) error {
	if b.runs != nil {
		return nil
	}
	var questions []analysis.Question
	for _, e := range b.asked {
		questions = append(questions, e.questions...)
	}
	for _, program := range b.measured() {
		subject, err := b.open(ctx, program.Name)
		if err != nil {
			return err
		}
		run, err := larus.Measure(ctx, subject, program.StandsFor, questions)
		if err != nil {
			return err
		}
		b.runs = append(b.runs, run)
	}
	return nil
}

// measured lists the stand-ins, or else has one entry for the user's program.
func (b *bench) measured() (list []programs.Program) {
	if len(b.program) > 0 {
		return []programs.Program{b.bundled()}
	}
	for _, program := range programs.All() {
		if program.StandsFor != "" {
			list = append(list, program)
		}
	}
	return list
}
