package command

// This file has the compare command.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/compare"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

const versus = "vs"

var compareCommand = Command{
	Name:     "compare",
	Operands: "PROGRAM [vs]",
	Summary:  "What changed between two programs or runs?",
	Help: "Runs both, pairs their loops by text, so that lines may move, and lists the verdicts, ticks and speedups that changed.\n\n" +
		"Put `vs` between programs of several files. Flags and arguments go to both, except to a trace; " +
		"`--before` and `--after` give one side its own, and with them one program is enough.\n\n" +
		"The command fails only if it breaks a limit that you set.",
	Example: "compare old.c new.c\ncompare old/main.c old/util.c vs main.c util.c --no-worse\n" +
		"compare base.hrt solver.c --keep solver.c:41=doall -- 500\ncompare solver.c --before '-- 100' --after '-DTILED -- 100'",
	TakesProgram: true,
	Setup:        setUpCompare,
}

type compareJSON struct {
	Model string `json:"model"`
	*compare.Comparison
	Broken []string `json:"broken_limits"`
}

func percentFlag(flags *pflag.FlagSet, target **float64, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		percent, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
		if *target = &percent; err == nil && percent >= 0 {
			return nil
		}
		return errors.New("give a percentage, such as 5")
	})
}

func setUpCompare(flags *pflag.FlagSet) Action {
	var (
		model  trace.Model
		limits compare.Limits
		own    [2]string
	)
	modelFlag(flags, &model)
	flags.StringVar(&own[0], "before", "", "give only the first program these `WORDS`: build flags, --stdin, --machine, and -- with arguments")
	flags.StringVar(&own[1], "after", "", "give only the second program these `WORDS`")
	keep := flags.StringSlice("keep", nil, "fail unless these `LOOPS` of the first program keep their verdicts, or with LOOP=VERDICT have that one or a better")
	flags.BoolVar(&limits.NoWorse, "no-worse", false, "fail if any verdict gets worse, or is no longer proved")
	percentFlag(flags, &limits.MoreTicks, "max-tick-growth", "fail if the whole run's ticks grow by more than `PERCENT`")
	percentFlag(flags, &limits.LessSpeedup, "max-speedup-loss", "fail if the whole run's speedup falls by more than `PERCENT`")
	return func(ctx context.Context, call *Call) (*Result, error) {
		subjects, names, err := call.openSides(ctx, own)
		if err != nil {
			return nil, err
		}
		for _, text := range *keep {
			required, err := compare.Require(subjects[0].Program, text)
			if err != nil {
				return nil, fmt.Errorf("--keep names a loop of the first program: %w", err)
			}
			limits.Keep = append(limits.Keep, required)
		}
		var runs [2]compare.Run
		for i, subject := range subjects {
			profile, err := subject.Profile(ctx, model)
			if err != nil {
				return nil, err
			}
			runs[i] = compare.NewRun(names[i], profile, subject.Outcome)
		}
		c := compare.Compare(runs[0], runs[1])
		broken := limits.Broken(c)
		result := &Result{JSON: compareJSON{trace.ModelNames[model], c, broken}}
		switch {
		case len(broken) > 1:
			result.Failure = fmt.Errorf("%s; and %d more", broken[0], len(broken)-1)
		case len(broken) == 1:
			result.Failure = errors.New(broken[0])
		case !limits.Any():
			broken = nil
		}
		result.Document = func(brief bool) *doc.Document { return reports.Comparison(c, model, broken, brief) }
		return result, nil
	}
}

func sidesOf(operands []string, differ bool) ([2][]string, error) {
	switch at := slices.Index(operands, versus); {
	case at > 0 && at < len(operands)-1 && !slices.Contains(operands[at+1:], versus):
		return [2][]string{operands[:at], operands[at+1:]}, nil
	case at < 0 && len(operands) == 2:
		return [2][]string{operands[:1], operands[1:]}, nil
	case at < 0 && len(operands) == 1 && differ:
		return [2][]string{operands, operands}, nil
	}
	return [2][]string{}, errors.New("name two programs, as in compare old.c new.c; put vs between programs of several files, or vary one file with --before and --after")
}

func (c *Call) openSides(ctx context.Context, own [2]string) (subjects [2]*analysis.Subject, names [2]string, err error) {
	sides, err := sidesOf(c.Operands, own != [2]string{})
	if err != nil {
		return subjects, names, err
	}
	shared := c.program
	defer func() { c.program = shared }()
	if shared.stdout != "" {
		return subjects, names, errors.New("two programs cannot share --stdout; put it in --before or --after")
	}
	for i, flag := range []string{"--before", "--after"} {
		args := c.Args
		if c.program = shared; c.namesTrace(sides[i][0]) && !c.namesTrace(sides[1-i][0]) {
			args, c.program.stdin, c.program.buildFlags = nil, "", buildFlags{}
		}
		if args, err = c.program.amend(own[i], args); err != nil {
			return subjects, names, fmt.Errorf("%s: %w", flag, err)
		}
		if subjects[i], err = c.SubjectOf(ctx, sides[i], args); err != nil {
			return subjects, names, err
		}
		names[i] = strings.TrimSpace(sides[i][0] + " " + own[i])
	}
	return subjects, names, nil
}

// amend adds one side's flags, and gives its arguments if it has its own.
func (p *programFlags) amend(text string, args []string) ([]string, error) {
	words, err := splitWords(text)
	if err != nil {
		return nil, err
	}
	shared, flags := *p, newFlags()
	p.declare(flags)
	*p = shared // declaring has set the defaults
	p.buildFlags = buildFlags{}
	if err := flags.Parse(words); err != nil {
		return nil, fmt.Errorf("%w; it takes the flags that build and run a program", err)
	}
	for flag, own := range p.buildFlags {
		p.buildFlags[flag] = slices.Concat(shared.buildFlags[flag], own)
	}
	switch {
	case flags.ArgsLenAtDash() == 0:
		return flags.Args(), nil
	case flags.NArg() > 0:
		return nil, fmt.Errorf("%q is no flag; a program's own arguments go after --, as in '-- %[1]s'", flags.Arg(0))
	}
	return args, nil
}
