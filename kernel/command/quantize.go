package command

// This file has the quantize command.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/quantize"
	"github.com/headroom/headroom/core/vliw/native"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

var quantizeCommand = Command{
	Name:    "quantize",
	Summary: "Which unwinding of this nest is legal, and what does it gain?",
	Help: "Unwinds several loops of a nest at once into a box, slanted if the dependences need it, and shows the new bounds. " +
		"The function is then scheduled as by `schedule`, with and without the box; both run in the program, are verified, and have their cycles counted.\n\n" +
		"Without `--box` it runs up to four legal boxes within `--budget`, and keeps the fastest. " +
		"A slant of 1/2 makes every second row lag one more iteration behind the first. " +
		"Three loops have three slants: the second by the first, the third by the first, and the third by the second.",
	Example: "quantize quantum\nquantize quantum --box 3x3 --slant 1/2\nquantize quantum --box 3x3 --force\n" +
		"quantize quantum --function wavefront --method opt --machine cray1 --procs 8\nquantize solver.c --loop 40 --budget 32 -- 500",
	TakesProgram: true,
	Setup:        setUpQuantize,
}

// leastSlant is the value of --slant that leaves it to the dependences.
const leastSlant = "least"

type quantizeFlags struct {
	*scheduleFlags
	loop, box, slant string
	budget           int
	force            bool
	sides            []int
	slants           []quantize.Slant
}

func setUpQuantize(flags *pflag.FlagSet) Action {
	all := newFlags()
	f := &quantizeFlags{scheduleFlags: declareScheduleFlags(all)}
	flags.StringVar(&f.loop, "loop", "", "quantize the nest that begins, or ends, with the loop at this `LINE` or FILE:LINE (default the busiest nest)")
	flags.StringVar(&f.box, "box", "", "try a box with these `SIDES`, outermost first, such as 3x3")
	flags.StringVar(&f.slant, "slant", "", "slant the box by this `FRACTION`, such as 1/2, or by the "+leastSlant+" that is legal (default 0 with --box, and else "+leastSlant+")")
	flags.IntVar(&f.budget, "budget", 0, fmt.Sprintf("put at most `N` iterations in the box (default %d, or fewer of a large body)", quantize.DefaultBudget))
	flags.BoolVar(&f.force, "force", false, "run an illegal --box all the same, to see what it does")
	all.Lookup("function").Usage = "look for the nest in this `FUNCTION`"
	for _, name := range append([]string{"function", "method", "machine", "procs", "disambiguation", "strict-aliasing", "tests", "guidance", "growth", "inline", "show", "max-time"}, tracingFlags...) {
		flags.AddFlag(all.Lookup(name))
	}
	return func(ctx context.Context, call *Call) (*Result, error) {
		if err := f.checkBox(flags); err != nil {
			return nil, err
		}
		if err := f.check(all, call); err != nil {
			return nil, err
		}
		return f.answer(ctx, call, f.quantize)
	}
}

func (f *quantizeFlags) checkBox(flags *pflag.FlagSet) (err error) {
	if err := refuse(flags, "means nothing to quantize, which runs the whole program; choose a nest with --function or --loop", tracingFlags...); err != nil {
		return err
	}
	switch hasBox := flags.Changed("box"); {
	case flags.Changed("budget") && hasBox:
		return errors.New("--budget limits the search for a box, and --box gives one; leave one of them out")
	case flags.Changed("budget") && (f.budget < 1 || f.budget > quantize.MaxIterations):
		return fmt.Errorf("--budget must be between 1 and %d iterations", quantize.MaxIterations)
	case f.force && !hasBox:
		return errors.New("--force runs a box of your own; add --box")
	case hasBox:
		if f.sides, err = quantize.ParseSides(f.box); err != nil {
			return fmt.Errorf("--box: %w", err)
		}
	}
	if flags.Changed("slant") && f.slant != leastSlant {
		if f.slants, err = quantize.ParseSlants(f.slant); err != nil {
			return fmt.Errorf("--slant: %w", err)
		}
	}
	return nil
}

func (f *quantizeFlags) quantize(ctx context.Context, p *scheduledProgram, s *reports.Schedule) (*Result, error) {
	q := &reports.Quantization{Schedule: s}
	if err := f.fill(ctx, p, q, f.choose); err != nil {
		return nil, err
	}
	if q.Budget > 0 {
		q.Candidates = slices.Concat(q.Tried, slices.DeleteFunc(q.Candidates, func(c quantize.Candidate) bool {
			return slices.ContainsFunc(q.Tried, func(tried quantize.Candidate) bool { return tried.Shape() == c.Shape() })
		}))
	}
	s.Result, s.Before = q.Quantized, q.Sequential
	ended := runJSON{s.Program, outcomeOf(q.Plain)}
	return &Result{
		JSON: describeQuantization(q, describeSchedule(s, f.show, ended.Outcome)), native: []runJSON{ended},
		Document: func(brief bool) *doc.Document { return q.Document(f.show, brief) },
	}, nil
}

// fill finds the nest, has boxes chosen for it, and runs them.
func (f *quantizeFlags) fill(ctx context.Context, p *scheduledProgram, q *reports.Quantization, choose func(*quantize.Nest, *reports.Quantization) ([]quantize.Box, error)) (err error) {
	var function *ir.Function
	if f.function != "" || f.inline || f.loop == "" && p.kernel != "" {
		if function, err = p.function(ctx, f.function, f.Machine); err == nil && f.inline {
			function, q.Schedule.Inlined, err = p.inline(ctx, function)
		}
		if err != nil {
			return err
		}
		if f.function == "" && !f.inline && len(quantize.Innermost(function)) == 0 { // a bundled program's nests may lie outside its kernel
			function = nil
		}
	}
	p.call.Screen.Progress(p.compiled.Recipe.Name + ": counting the trips of its nests")
	subject, err := quantize.Open(ctx, p.compiled, p.input, function)
	if err != nil {
		return err
	}
	defer subject.Close()
	attempt := func(ownDimensions bool) error {
		subject.Trust(quantize.Rules{OwnDimensions: ownDimensions, StrictAliasing: f.typed})
		nest, refused, err := subject.Find(f.loop)
		if err != nil {
			return err
		}
		boxes, err := choose(nest, q)
		if q.Refused = refused; err == nil {
			q.Result, err = subject.Quantize(ctx, nest, boxes, f.Options, func(what string) { p.call.Screen.Progress(nest.Name() + ": " + what) })
		}
		return err
	}
	err = attempt(true)
	if _, q.LeavesDimensions = errors.AsType[*native.Difference](err); q.LeavesDimensions {
		err = attempt(false)
	}
	if difference, differs := errors.AsType[*native.Difference](err); differs && f.typed {
		return fmt.Errorf("with --strict-aliasing %s; the program may break that rule, so leave the flag out", difference.What)
	}
	return err
}

// choose checks the user's box, or else finds those that are worth running.
func (f *quantizeFlags) choose(nest *quantize.Nest, q *reports.Quantization) ([]quantize.Box, error) {
	box, err := nest.Fit(f.sides, f.slants)
	switch {
	case err != nil:
		return nil, err
	case f.sides == nil:
		if q.Budget = cmp.Or(f.budget, nest.Budget()); f.slants == nil {
			box.Slants = nil
		}
		q.Candidates = nest.Largest(q.Budget, box.Slants)
		largest := q.Candidates[0].Box
		return append([]quantize.Box{largest}, nest.Rivals(largest, q.Budget, box.Slants)...), nil
	case f.slant == leastSlant:
		box, _ = nest.Slanted(box.Sides...) // the check below tells what forbids it
	}
	if illegal := nest.Check(box); illegal != nil && !f.force {
		return nil, illegal
	}
	return []quantize.Box{box}, nil
}

type quantizeJSON struct {
	scheduleJSON
	nestJSON
	Legal       bool                 `json:"legal"`
	ForbiddenBy *quantize.Dependence `json:"forbidden_by,omitempty"`
	Corruption  string               `json:"corruption,omitempty"`
	Budget      int                  `json:"budget,omitempty"`
	PassedOver  []string             `json:"passed_over,omitempty"`
	Unwound     uint64               `json:"cycles_unwound,omitempty"`
	Gain        float64              `json:"gain,omitempty"`
	InBoxes     float64              `json:"share_in_boxes"`
}

type nestJSON struct {
	Nest        []*quantize.Level     `json:"nest"`
	Dependences []quantize.Dependence `json:"dependences"`
	Trusts      bool                  `json:"trusts_dimensions"`
	Box         quantize.Box          `json:"box"`
	Candidates  []quantize.Candidate  `json:"candidates,omitempty"`
	Source      string                `json:"source"`
	Without     uint64                `json:"cycles_without"`
}

func describeNest(r *quantize.Result, candidates []quantize.Candidate) nestJSON {
	return nestJSON{r.Nest.Levels, append([]quantize.Dependence{}, r.Nest.Dependences...), r.Nest.TrustsDimensions, r.Box, candidates, r.Nest.Source(r.Box), r.Plain.Cycles}
}

func describeQuantization(q *reports.Quantization, scheduled scheduleJSON) quantizeJSON {
	j := quantizeJSON{scheduleJSON: scheduled, nestJSON: describeNest(q.Result, q.Candidates), ForbiddenBy: q.Nest.Forbids(q.Box),
		Corruption: q.Corruption, Budget: q.Budget, Gain: q.Gain(), InBoxes: q.InBoxes()}
	if j.Legal = j.ForbiddenBy == nil; q.Corruption != "" {
		j.NotRun = ""
	}
	if q.Unwound != nil {
		j.Unwound = q.Unwound.Cycles
	}
	for _, refusal := range q.Refused {
		j.PassedOver = append(j.PassedOver, refusal.Error())
	}
	return j
}
