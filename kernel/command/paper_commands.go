package command

// This file has the table and figure commands.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/trace"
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

var figureCommand = Command{
	Name:     "figure",
	Operands: "[NAME]",
	Summary:  "A paper's figure, drawn from a run of a bundled example or of your program",
	Help: "Without a PROGRAM it draws a bundled example. Without `--loop` it takes the hottest loop that suits the figure. " +
		"A terminal shows the figure's numbers, and `-o` draws it.\n\n" +
		"`larus` makes every figure of the 1990 paper, `nicolau` those of the 1989 one, and no NAME lists them.",
	Example: "figure\nfigure larus-1 --event 100\nfigure larus-2 tour --loop 33 --rows 12\n" +
		"figure larus-3 --iteration 2,7 -o space.svg\nfigure larus-4 gauss --function main\nfigure nicolau-5 -o core.html",
	TakesProgram: true,
	Names:        func() []string { return exhibitNames("figure") },
	Setup:        setUpFigure,
}

const defaultLanes, mostLanes = 16, 200

// The zero figureFlags leave every choice to the figure.
type figureFlags struct {
	model          trace.Model
	loop, function string
	event          uint64
	iteration      []int
	rows           int
}

func setUpTable(flags *pflag.FlagSet) Action {
	b, own := &bench{}, newFlags()
	own.StringVar(&b.function, "function", "", "schedule this `FUNCTION` (default the one with most time of its own)")
	return b.action(flags, own, b.tables)
}

func setUpFigure(flags *pflag.FlagSet) Action {
	b, own := &bench{}, newFlags()
	modelFlag(flags, &b.model)
	own.StringVar(&b.loop, "loop", "", "draw this `LOOP`, or the nest that it is the outer loop of")
	own.Uint64Var(&b.event, "event", 0, "stop at the run's `N`th access of memory (default one in the loop that has to wait)")
	own.IntSliceVar(&b.iteration, "iteration", nil, "stop at iteration `I,J` of the nest, counting from 1")
	own.StringVar(&b.function, "function", "", "draw this `FUNCTION`'s schedule, or the segments of its first call")
	own.IntVar(&b.rows, "rows", 0, fmt.Sprintf("draw `N` iterations or segments (default %d)", defaultLanes))
	return b.action(flags, own, func(ctx context.Context) (*Result, error) { return b.result(ctx, "The paper's figures") })
}

// action reads NAME and PROGRAM. Own has the flags that only some exhibits heed.
func (b *bench) action(flags, own *pflag.FlagSet, answer func(context.Context) (*Result, error)) Action {
	own.IntVar(&b.procs, "procs", 0, "schedule for `N` processors (default unlimited)")
	flags.AddFlagSet(own)
	return func(ctx context.Context, call *Call) (_ *Result, err error) {
		if len(call.Operands) == 0 {
			return listExhibits(call.command.Name), nil
		}
		b.call, b.program = call, call.Operands[1:]
		if b.asked, err = findExhibits(call.command.Name, call.Operands[0]); err != nil {
			return nil, err
		}
		if len(b.program) == 0 && call.givesInput() {
			return nil, fmt.Errorf("arguments, --stdin and --stdout need a program; name one after %s", call.Operands[0])
		}
		if err := b.checkFlags(own); err != nil {
			return nil, err
		}
		return answer(ctx)
	}
}

func (b *bench) checkFlags(own *pflag.FlagSet) (err error) {
	own.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.ContainsFunc(b.asked, func(e exhibit) bool { return slices.Contains(e.flags, flag.Name) }) {
			err = fmt.Errorf("--%s means nothing to %s %s; leave it out", flag.Name, b.call.command.Name, b.call.Operands[0])
		}
	})
	switch {
	case err != nil:
		return err
	case own.Changed("event") && b.event == 0:
		return errors.New("--event counts from 1")
	case own.Changed("iteration") && (len(b.iteration) != 2 || slices.Min(b.iteration) < 1):
		return errors.New("--iteration takes two numbers that count from 1, as in --iteration 3,4")
	case own.Changed("rows"):
		return checkRange("rows", b.rows, 1, mostLanes)
	}
	return nil
}

func (b *bench) tables(ctx context.Context) (*Result, error) {
	gathersCSV := len(b.asked) > 1 && b.call.output.wantsCSV()
	if gathersCSV && b.asked[0].paper() != larusPaper {
		return nil, fmt.Errorf("CSV holds one table, and these have different columns; name one, such as %s", b.asked[0].name)
	}
	result, err := b.result(ctx, "The paper's tables")
	if err == nil && gathersCSV {
		result.Document = always(doc.New("", reports.LarusSpeedups(b.speedups)))
	}
	return result, err
}
