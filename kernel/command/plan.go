package command

// This file has the plan command.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/plan"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

var planCommand = Command{
	Name:    "plan",
	Summary: "Which loops should get which OpenMP pragma, in what order?",
	Help: "Picks one loop of each nest, ranks those by what the whole program gains, and gives each its pragma. " +
		"For each hot loop that stays sequential it says why, and what would cure that. In doubt a loop gets no pragma.\n\n" +
		"`--patch` writes a diff and leaves the sources alone. `--verify` builds the patched program with OpenMP, compares " +
		"its standard output, standard error and exit status with the original's, and measures its speedup. " +
		"With `--input`, a loop gets the worst verdict of all the runs.",
	Example:      "plan tour --procs 8\nplan solver.c --procs 8 --patch omp.diff -- 500\nplan solver.c --procs 4 --verify --input 500 --input '90 < sparse.txt'",
	TakesProgram: true,
	Setup:        setUpPlan,
}

const (
	defaultTolerance = 1e-9
	defaultRepeats   = 3
	maxThreads       = 1024
)

type planFlags struct {
	plan.Options
	checks plan.Checks
	patch  string
	verify bool
	inputs []string
}

type planJSON struct {
	*plan.Plan
	Inputs       []plan.Input       `json:"inputs"`
	Verification *plan.Verification `json:"verification,omitempty"`
	trace.Outcome
}

func setUpPlan(flags *pflag.FlagSet) Action {
	f := &planFlags{}
	flags.IntVar(&f.Procs, "procs", 0, "plan for `N` processors (default unlimited)")
	flags.Uint64Var(&f.ForkCost, "fork-cost", plan.DefaultForkCost, "charge so many `TICKS` each time that a parallel loop starts")
	flags.StringArrayVar(&f.inputs, "input", nil, "also run with these `ARGUMENTS`, which may end in < FILE; may be repeated")
	flags.StringVar(&f.patch, "patch", "", "write the pragmas to this `FILE` as a unified diff")
	flags.BoolVar(&f.verify, "verify", false, "build and run the patched program, and compare it with the original")
	flags.IntSliceVar(&f.checks.Threads, "threads", nil, "verify on these `COUNTS` of threads (default 2, 3, and --procs or as many as there are cores)")
	flags.IntVar(&f.checks.Repeats, "repeats", defaultRepeats, "verify with `N` runs for each count")
	flags.Float64Var(&f.checks.Tolerance, "tolerance", defaultTolerance, "let printed numbers that are not whole differ by this `FRACTION`")
	flags.StringVar(&f.checks.Command, "check", "", "verify by this shell `COMMAND`, in which $1 and $2 are files with the original's and the parallel output")
	return func(ctx context.Context, call *Call) (*Result, error) {
		if err := f.check(flags, call); err != nil {
			return nil, err
		}
		return f.run(ctx, call)
	}
}

func (f *planFlags) check(flags *pflag.FlagSet, call *Call) error {
	if err := refuse(flags, "is part of --verify; add that, or leave it out", "threads", "repeats", "tolerance", "check"); err != nil && !f.verify {
		return err
	}
	switch {
	case f.Procs < 0 || f.Procs > analysis.MaxProcs:
		return fmt.Errorf("--procs must be between 1 and %d, or 0 for no limit", analysis.MaxProcs)
	case f.ForkCost > analysis.MaxCost:
		return fmt.Errorf("--fork-cost may be at most %d ticks", analysis.MaxCost)
	case slices.ContainsFunc(f.checks.Threads, func(n int) bool { return n < 1 || n > maxThreads }):
		return fmt.Errorf("--threads must be between 1 and %d", maxThreads)
	case f.checks.Repeats < 2:
		return errors.New("--repeats must be at least 2, to tell which lines of the output vary by themselves")
	case !(f.checks.Tolerance >= 0 && f.checks.Tolerance < 1):
		return errors.New("--tolerance is a fraction: at least 0, and less than 1")
	case flags.Changed("tolerance") && f.checks.Command != "":
		return errors.New("--check replaces the comparison that --tolerance is for; choose one")
	case call.program.within != "":
		return errors.New("a plan must see what is read after each loop, so it takes no --within; try a smaller input")
	case flags.Changed("passes"):
		return errors.New("pragmas go into the source, whose dependences --passes may change; leave that out")
	case len(f.inputs) > 0 && call.program.stdout != "":
		return errors.New("--stdout takes one run's output, so it cannot go with --input")
	}
	if len(f.checks.Threads) == 0 {
		most := min(runtime.NumCPU(), maxThreads)
		if f.Procs > 0 {
			most = min(most, f.Procs)
		}
		f.checks.Threads = []int{2, 3, max(most, 2)}
	}
	f.checks.Threads = slices.Compact(slices.Sorted(slices.Values(f.checks.Threads)))
	return nil
}

// readInputs counts the line's own arguments as an input, unless there are none and --input gives others.
func (f *planFlags) readInputs(call *Call) (inputs []plan.Input, err error) {
	if len(f.inputs) == 0 || call.Args != nil {
		inputs = append(inputs, plan.Input{Args: call.Args, Stdin: call.program.stdin})
	}
	for _, text := range f.inputs {
		parser, input := shellwords.NewParser(), plan.Input{Stdin: call.program.stdin}
		if input.Args, err = parser.Parse(text); err == nil && parser.Position >= 0 {
			rest := string([]rune(text)[parser.Position:])
			files, _ := parser.Parse(rest[1:]) // a bad name is no one file
			if rest[0] != '<' || len(files) != 1 || parser.Position >= 0 {
				return nil, fmt.Errorf("--input %q must be arguments, and then at most one < FILE", text)
			}
			input.Stdin = files[0]
		} else if err != nil {
			return nil, fmt.Errorf("--input %q has an unclosed quote or bracket", text)
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

// open makes a subject of each input, and finds how to build the program natively.
func (f *planFlags) open(ctx context.Context, call *Call) (subjects []*analysis.Subject, err error) {
	program, args := call.orLast(call.Operands, call.Args)
	inputs, err := f.readInputs(call)
	if err != nil {
		return nil, err
	}
	if len(f.inputs) == 0 {
		inputs[0].Args = args
	}
	defer func(stdin string) { call.program.stdin = stdin }(call.program.stdin)
	for _, input := range inputs {
		if info, err := os.Stat(input.Stdin); input.Stdin != "" && err != nil {
			return nil, fmt.Errorf("cannot feed the program: %w", err)
		} else if err == nil && !info.Mode().IsRegular() && (f.verify || len(inputs) > 1) {
			return nil, fmt.Errorf("the program is run several times, and %s can be read just once; save it in a file", input.Stdin)
		}
		call.program.stdin, input.Args = input.Stdin, append([]string{}, input.Args...)
		subject, err := call.SubjectOf(ctx, program, input.Args)
		if err != nil {
			return nil, err
		}
		subjects, f.checks.Inputs = append(subjects, subject), append(f.checks.Inputs, input)
	}
	if len(call.runs) > 0 {
		return subjects, f.findBuild(ctx, call, program)
	} else if f.verify { // a trace is still planned, from the sources that it holds
		return nil, errors.New("--verify builds the program, which it cannot do from a trace; name its sources, or apply --patch and use your own build")
	}
	return subjects, nil
}

func (f *planFlags) findBuild(ctx context.Context, call *Call, program []string) (err error) {
	if f.Build, err = call.compileProgram(ctx, program); err != nil {
		return err
	}
	for _, unit := range f.Build.Recipe.Units {
		if unit.Stale {
			return fmt.Errorf("%s has changed since it was compiled, so pragmas would land on the wrong lines; build the program again", unit.Source)
		}
	}
	return nil
}

func (f *planFlags) createPatch(call *Call) (io.Writer, error) {
	for _, run := range call.runs {
		if slices.ContainsFunc(append([]string{run.Stdin}, run.Executable.Inputs...), func(input string) bool { return sameFile(input, f.patch) }) {
			return nil, fmt.Errorf("--patch would overwrite %s, which the program needs; name a new file, such as omp.diff", f.patch)
		}
	}
	if isTrace(f.patch) || isSource(f.patch) {
		return nil, fmt.Errorf("--patch names the diff to write, and %s looks like a program; name a new file, such as omp.diff", f.patch)
	}
	return call.Create(f.patch)
}

func (f *planFlags) run(ctx context.Context, call *Call) (*Result, error) {
	subjects, err := f.open(ctx, call)
	patch := io.Discard
	if err == nil && f.patch != "" {
		patch, err = f.createPatch(call)
	}
	if err != nil {
		return nil, err
	}
	answer := planJSON{Inputs: f.checks.Inputs}
	if answer.Plan, err = plan.Make(ctx, subjects, f.Options); err != nil {
		return nil, err
	}
	for _, subject := range subjects {
		if answer.Failure == "" {
			answer.Outcome = subject.Outcome
		}
	}
	folder, _ := os.Getwd() // without it, whole paths stay whole
	if _, err := io.WriteString(patch, answer.Patch(folder)); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", f.patch, err)
	}
	var failure error
	if f.verify {
		call.watch.Doubt() // a measurement is made afresh
		f.checks.Progress = call.Screen.Progress
		if answer.Verification, err = answer.Verify(ctx, f.checks); err != nil {
			return nil, err
		}
		if answer.Verification.Status == plan.Differs {
			failure = errors.New("the patched program does not do what the original does; do not apply the plan until you know why")
			if slices.ContainsFunc(answer.Parallel(), func(l plan.Loop) bool { return l.Rounds }) {
				failure = fmt.Errorf("%w. It reorders floating-point arithmetic; if rounding explains the difference, raise --tolerance or give --check", failure)
			}
		}
	}
	return &Result{JSON: answer, Failure: failure, Document: func(bool) *doc.Document {
		return reports.Plan(subjects[0].Program.Name, answer.Plan, answer.Verification, len(subjects), f.patch)
	}}, nil
}
