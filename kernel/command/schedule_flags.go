package command

// This file has the flags of schedule, and refuses those that would change nothing.

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/reports"
)

const (
	// wideMachine is what code is scheduled for unless --machine says otherwise.
	wideMachine   = "unit"
	defaultMethod = schedule.Percolate
	// listedSteps is how many transformations are kept for showing. All are counted.
	listedSteps = 2000
)

type scheduleFlags struct {
	schedule.Options
	function, machine string
	patience          time.Duration
	inline, typed     bool
	show              reports.ScheduleParts
	apply             []string
	steps             []percolate.Step
	pipelining        pipelineFlags
}

func declareScheduleFlags(flags *pflag.FlagSet) *scheduleFlags {
	f := &scheduleFlags{}
	flags.StringVar(&f.function, "function", "", "schedule this `FUNCTION` (default a bundled program's kernel, or the one with most time of its own)")
	named(flags, &f.Method, "method", defaultMethod, schedule.MethodNames(), "how to schedule")
	flags.StringVar(&f.machine, "machine", wideMachine, "schedule for this built-in machine or TOML `FILE`")
	flags.IntVar(&f.Procs, "procs", 0, "issue at most `N` operations in a cycle (default unlimited)")
	flags.IntVar(&f.Unwind, "unwind", 1, "make each innermost loop `N` iterations long")
	named(flags, &f.Disambiguation, "disambiguation", schedule.Static, schedule.Disambiguations, "how loads and stores are told apart")
	declareStrictAliasing(flags, &f.typed)
	named(flags, &f.Tests, "tests", schedule.Useful, schedule.TestChoices, "which pairs get a run-time test")
	named(flags, &f.Guidance, "guidance", schedule.RuleNames()[0], schedule.RuleNames(), "which paths operations move along")
	flags.IntVar(&f.Growth, "growth", schedule.DefaultGrowth, "let the code grow to `N` times its unwound size")
	flags.IntVar(&f.Overlap, "overlap", 0, "peel `N` iterations off each innermost loop, to overlap the code before it")
	f.pipelining.declare(flags, &f.Options)
	flags.BoolVar(&f.inline, "inline", false, "first inline the small functions that it calls")
	anyOf(flags, "show", "", reports.SchedulePartNames, "what to show after the figures", asBits(&f.show))
	flags.StringArrayVar(&f.apply, "apply", nil, "transform the sequential graph by this `STEP`, such as 'move-op 7'; may be repeated")
	timeFlag(flags, &f.patience, "give up after this `TIME`, such as 30s or 5m")
	for _, name := range tracingFlags {
		flags.String(name, "", "")
		flags.Lookup(name).Hidden = true
	}
	return f
}

// tracingFlags narrow a trace or cut it short, whereas scheduled code runs in the whole program.
var tracingFlags = []string{"within", "invocations", "max-memory", "max-depth"}

func (f *scheduleFlags) refuseIdle(flags *pflag.FlagSet) error {
	if err := refuse(flags, "means nothing to schedule, which runs the whole program natively; leave it out, and choose what to schedule with --function", tracingFlags...); err != nil {
		return err
	}
	switch runtime := f.Disambiguation == schedule.Runtime; {
	case f.typed && f.Disambiguation == schedule.None:
		return errors.New("--strict-aliasing means nothing with --disambiguation none; leave one of them out")
	case len(f.apply) > 0 && runtime:
		return errors.New("--apply adds no run-time tests; choose --disambiguation static or none")
	case len(f.apply) > 0:
		return refuse(flags, "means nothing with --apply, whose steps are all that is done; leave one of them out", "method", "unwind", "tests", "guidance", "growth", "overlap")
	case schedule.MethodNamed(f.Method).WithinBlocks:
		return refuse(flags, "means nothing to --method "+f.Method+", which keeps every operation in its block; leave it out", "tests", "guidance", "growth")
	case !runtime:
		return refuse(flags, "chooses among run-time tests; add --disambiguation runtime", "tests")
	}
	return nil
}

func (f *scheduleFlags) check(flags *pflag.FlagSet, call *Call) (err error) {
	if err := f.pipelining.apply(flags, call, &f.Options); err != nil {
		return err
	}
	if err := f.refuseIdle(flags); err != nil {
		return err
	}
	if err := cmp.Or(checkRange("unwind", f.Unwind, 1, schedule.MaxUnwind), checkRange("overlap", f.Overlap, 0, schedule.MaxUnwind),
		checkRange("growth", f.Growth, 1, schedule.MaxGrowth)); err != nil {
		return err
	}
	if f.Procs < 0 {
		return errors.New("--procs must be at least 1, or 0 for no limit")
	}
	for _, text := range f.apply {
		step, err := percolate.ParseStep(text)
		if err != nil {
			return fmt.Errorf("--apply: %w", err)
		}
		f.steps = append(f.steps, step)
	}
	if f.Machine, err = call.Machine(f.machine); err != nil {
		return err
	}
	f.Steps = listedSteps
	f.Options, err = f.Completed()
	return err
}
