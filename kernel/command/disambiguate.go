package command

// This file has the disambiguate command.

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

var disambiguateCommand = Command{
	Name:    "disambiguate",
	Summary: "Which references can conflict, by proof and in the run?",
	Help: "Takes each pair of loads and stores in a loop, at least one a store, equates their addresses and solves over the integers. " +
		"Beside each answer stands what one run saw. A program without `main` gets the proofs alone.\n\n" +
		"- `never`: they cannot touch the same byte in one invocation of the loop.\n" +
		"- `distance`: they can only when the second runs so many iterations after the first. 0 is the same iteration.\n" +
		"- `maybe`: no proof was found. Those that never met in the run come first.\n\n" +
		"A store is shown with `=` after it. In an equation, `i'` is `i` when the second runs, and `#12` counts the iterations of the loop on line 12.",
	Example:      "disambiguate ambiguity\ndisambiguate gauss --function factor\ndisambiguate kernels.c --loop 12 --static",
	TakesProgram: true,
	Setup:        setUpDisambiguate,
}

type disambiguateJSON struct {
	Program string `json:"program"`
	Ran     bool   `json:"ran"`
	Partial bool   `json:"partial,omitempty"`
	trace.Outcome
	Loops []disambiguate.LoopSurvey `json:"loops"`
}

type disambiguateFlags struct {
	functions, loops []string
	static, typed    bool
}

func setUpDisambiguate(flags *pflag.FlagSet) Action {
	var f disambiguateFlags
	flags.StringSliceVar(&f.functions, "function", nil, "look only at these `FUNCTIONS`")
	flags.StringSliceVar(&f.loops, "loop", nil, "look only at these `LOOPS`")
	flags.BoolVar(&f.static, "static", false, "give the proofs alone, and do not run the program")
	declareStrictAliasing(flags, &f.typed)
	return f.run
}

func declareStrictAliasing(flags *pflag.FlagSet, typed *bool) {
	flags.BoolVar(typed, "strict-aliasing", false, "trust the rule of C and C++ that objects of different types do not overlap")
}

func (f *disambiguateFlags) run(ctx context.Context, call *Call) (*Result, error) {
	if call.program.within != "" || call.program.invocations > 0 {
		return nil, errors.New("disambiguate takes no --within or --invocations; choose with --function or --loop")
	}
	compiled, args, err := call.Sources(ctx, call.Operands, call.Args)
	if err != nil {
		return nil, err
	}
	s := disambiguate.Surveyor{Program: disambiguate.NewProgram(compiled)}
	s.Program.StrictAliasing = f.typed
	if s.Assertions, err = s.Program.Assertions(); err != nil {
		return nil, err
	}
	answer := disambiguateJSON{Ran: compiled.HasMain() && !f.static}
	if !answer.Ran {
		s.Traced, err = disambiguate.Describe(compiled)
	} else if s.Traced, err = disambiguate.Trace(ctx, compiled); err == nil {
		defer s.Traced.Executable.Close()
	}
	if err != nil {
		return nil, err
	}
	loops, err := f.choose(compiled, s.Traced)
	if err != nil {
		return nil, err
	}
	if answer.Ran && len(loops) > 0 {
		if s.Observed, err = call.observe(ctx, s.Traced, args, loops); err != nil {
			return nil, err
		}
		answer.Outcome, answer.Partial = s.Observed.Outcome, s.Observed.Partial
	}
	answer.Program, answer.Ran = s.Traced.Program.Name, s.Observed != nil
	call.Screen.Progress(answer.Program + ": solving")
	if answer.Loops, err = s.Survey(ctx, loops); err != nil {
		return nil, err
	}
	return &Result{JSON: answer, Failure: contradiction(answer.Loops), Document: func(brief bool) *doc.Document {
		return reports.Disambiguation(answer.Program, answer.Loops, answer.Ran, answer.Partial, brief)
	}}, nil
}

// choose lists the loops that the flags name, in the order of their functions.
func (f *disambiguateFlags) choose(compiled *tracer.Compiled, traced *disambiguate.Traced) (loops []*ir.Loop, err error) {
	ids := make([]uint32, len(f.loops))
	for i, name := range f.loops {
		if ids[i], err = analysis.FindLoop(traced.Program, name); err != nil {
			return nil, err
		}
	}
	var known []string
	unused := slices.Clone(f.functions)
	for _, m := range compiled.Modules {
		for _, function := range m.Functions {
			id, isLinked := traced.Functions[function]
			if !isLinked || function.Subprogram.InLibrary() {
				continue
			}
			name := traced.Program.Functions[id].Name
			means := func(given string) bool { return given == name || schedule.IsCalled(function, given) }
			known, unused = append(known, name), slices.DeleteFunc(unused, means)
			for _, loop := range function.Loops {
				if (len(f.functions) == 0 || slices.ContainsFunc(f.functions, means)) && (len(ids) == 0 || slices.Contains(ids, traced.Loops[loop])) {
					loops = append(loops, loop)
				}
			}
		}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("%s has no function %q%s", traced.Program.Name, unused[0], spell.Hint(unused[0], known))
	} else if len(ids) > 0 && len(loops) == 0 {
		return nil, fmt.Errorf("loop %s is in %s; drop --function", f.loops[0], traced.Program.Loops[ids[0]].Function)
	}
	return loops, nil
}

func (c *Call) observe(ctx context.Context, traced *disambiguate.Traced, args []string, loops []*ir.Loop) (*disambiguate.Observation, error) {
	m, err := c.Machine(c.program.machine)
	if err != nil {
		return nil, err
	}
	run, err := c.runOf(traced.Executable, args)
	if err != nil {
		return nil, err
	}
	var functions []*ir.Function
	for _, loop := range loops {
		functions = append(functions, loop.Header.Function)
	}
	subject := c.adopt(run, m)
	sink, observed := traced.Watch(functions...)
	err = subject.Pass(ctx, sink)
	observed.Outcome = subject.Outcome
	return observed, err
}

func contradiction(loops []disambiguate.LoopSurvey) error {
	for _, loop := range loops {
		if loop.Contradicted == 0 {
			continue
		}
		p := loop.Pairs[0]
		met := fmt.Sprintf("%s and %s met in loop %s", p.First.Text, p.Second.Text, loop.Name)
		if p.Seen.BreaksPromise {
			return fmt.Errorf("%s, though %s; an optimizing compiler may break this program, so keep the two apart", met, p.Reason)
		}
		return fmt.Errorf("%s against the proof; unless the program leaves an array or overflows a signed integer there, please report this with your source", met)
	}
	return nil
}
