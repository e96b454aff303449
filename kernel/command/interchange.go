package command

// This file has the interchange command.

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

var interchangeCommand = Command{
	Name:    "interchange",
	Summary: "What would swapping this nest gain, and is it legal?",
	Help: "Reorders the trace of the unchanged program as if two loops of a nest were swapped, and simulates both orders. " +
		"Without `--loop`, it tries every hot nest. Unless flags limit the machine, it also gives the gain on 8 processors that each take one block of iterations.\n\n" +
		"- `legal`: every read sees the same value.\n" +
		"- `reorders`: so it does, but a reduction's rounding or its choice among ties can change.\n" +
		"- `illegal`: a dependence would be reversed.\n" +
		"- `refused`: it takes more than a swap, or the run cannot tell.\n\n" +
		"A loop's name stays with its line, as it would by hand: `--only` with the outer loop's name runs " +
		"whichever loop is outermost in parallel, before and after.",
	Example:      "interchange tour\ninterchange tour --loop 33 --only 33\ninterchange matmul.c --loop 10 --with 12 --procs 4",
	TakesProgram: true,
	Setup:        setUpInterchange,
}

type interchangeJSON struct {
	Program string `json:"program"`
	trace.Outcome
	Swaps []reports.Swap `json:"interchanges"`
}

func setUpInterchange(flags *pflag.FlagSet) Action {
	outer := flags.String("loop", "", "the outer `LOOP` to swap (default every hot nest)")
	inner := flags.String("with", "", "the inner `LOOP`, at any depth (default the hottest directly inside)")
	// The scenario's own --loop, which limits --ignore, takes another name here.
	scenario := newFlags()
	question := questionFlags(scenario)
	scenario.Lookup("loop").Name = "ignore-loop"
	flags.AddFlagSet(scenario)
	return func(ctx context.Context, call *Call) (*Result, error) {
		if question.Loop != "" && len(question.Ignore) == 0 {
			return nil, errors.New("--ignore-loop limits --ignore; add --ignore anti,output to privatize, or --ignore all")
		}
		subject, err := call.Subject(ctx)
		if err != nil {
			return nil, err
		}
		swaps, small, err := trySwaps(ctx, subject, *question, *outer, *inner)
		if err != nil {
			return nil, err
		}
		return &Result{
			JSON:     interchangeJSON{subject.Program.Name, subject.Outcome, swaps},
			Document: func(bool) *doc.Document { return reports.Interchange(subject.Program.Name, *question, swaps, small) },
		}, nil
	}
}

// With a free processor for every iteration, the order of two loops hardly matters. It does on a small machine, scheduled as OpenMP would.
const smallProcs, smallTaskCost = 8, 200

// trySwaps also times the swaps on a small machine, and gives that scenario, unless the question has limits of its own.
func trySwaps(ctx context.Context, subject *analysis.Subject, q analysis.Question, outer, inner string) ([]reports.Swap, *analysis.Question, error) {
	var others []analysis.Question
	if q.Procs == 0 && len(q.Only) == 0 && q.TaskCost == 0 && q.Strategy == sim.Doacross {
		others = append(others, q)
		others[0].Procs, others[0].Assign, others[0].TaskCost = smallProcs, sim.Block, smallTaskCost
	}
	tried, err := subject.Interchange(ctx, q, outer, inner, others...)
	var small *analysis.Question
	swaps := make([]reports.Swap, len(tried))
	for i, swap := range tried {
		if swaps[i].Swap = swap; len(swap.OtherGains) > 0 {
			swaps[i].SmallGain, small = &swap.OtherGains[0], &others[0]
		}
	}
	return swaps, small, err
}
