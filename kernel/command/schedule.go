package command

// This file has the schedule command.

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

var scheduleCommand = Command{
	Name:    "schedule",
	Summary: "What does this function look like, and cost, on a wide machine?",
	Help: "Compiles one function for a synchronous machine that issues many operations in a cycle, puts the result in the program, " +
		"runs that, and counts the cycles. It fails unless the program prints, and the function stores and returns, what they did before. " +
		"A call that was not inlined costs only its latency.\n\n" + methodsHelp() + "\n" +
		"`--show before` numbers the nodes and operations of the sequential graph. `--apply` transforms that graph by hand, " +
		"with `move-op OPERATION`, `move-cj JUMP`, `unify OPERATION` or `delete NODE`; add `to NODE` where paths join.",
	Example: "schedule fft --unwind 4 --procs 8\nschedule solver.c --function relax --machine cray1 -- 500\n" +
		"schedule invert --unwind 8 --disambiguation runtime\nschedule ambiguity --function figure3 --show before,after,steps\n" +
		"schedule ambiguity --function figure3 --apply 'move-op 7'",
	TakesProgram: true,
	Setup:        setUpSchedule,
}

func methodsHelp() (text string) {
	for _, m := range schedule.Methods {
		text += fmt.Sprintf("- `%s`: %s.\n", m.Name, m.Summary)
	}
	return text
}

func setUpSchedule(flags *pflag.FlagSet) Action {
	f := declareScheduleFlags(flags)
	return func(ctx context.Context, call *Call) (*Result, error) {
		if err := f.check(flags, call); err != nil {
			return nil, err
		}
		return f.answer(ctx, call, f.run)
	}
}

// answer does what schedule and quantize share. Work fills in the schedule, and makes the result of it.
func (f *scheduleFlags) answer(ctx context.Context, call *Call, work func(context.Context, *scheduledProgram, *reports.Schedule) (*Result, error)) (_ *Result, err error) {
	if f.patience > 0 {
		var cancel context.CancelFunc
		overdue := fmt.Errorf("gave up after %s, since only a whole run can be verified; try a smaller input, or raise --max-time", f.patience)
		ctx, cancel = context.WithTimeoutCause(ctx, f.patience, overdue)
		defer func() {
			if cancel(); err != nil && errors.Is(context.Cause(ctx), overdue) {
				err = overdue
			}
		}()
	}
	p, err := call.scheduled(ctx, call.Operands, call.Args)
	if err != nil {
		return nil, err
	}
	stdout, err := call.stdout(p.compiled.Inputs)
	if err != nil {
		return nil, err
	}
	s := &reports.Schedule{Program: p.compiled.Recipe.Name, HasMain: p.compiled.HasMain()}
	result, err := work(ctx, p, s)
	if err != nil {
		return nil, err
	}
	if stdout != nil && s.Run != nil {
		if _, err := io.WriteString(stdout, s.Run.Stdout); err != nil {
			return nil, fmt.Errorf("cannot write %s: %w", call.program.stdout, err)
		}
	}
	result.machine = f.Machine
	return result, nil
}

func (f *scheduleFlags) run(ctx context.Context, p *scheduledProgram, s *reports.Schedule) (*Result, error) {
	s.ByHand = len(f.steps) > 0
	s.Chosen = f.function == "" && p.kernel == "" && len(schedule.Functions(p.compiled)) > 1
	function, err := p.function(ctx, f.function, f.Machine)
	if err != nil {
		return nil, err
	}
	if f.inline {
		if function, s.Inlined, err = p.inline(ctx, function); err != nil {
			return nil, err
		}
	}
	p.call.Screen.Progress(function.Name() + ": counting its jumps")
	subject, err := schedule.Open(ctx, p.compiled, p.input, function)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	if f.typed {
		whole := disambiguate.NewProgram(p.compiled)
		whole.StrictAliasing = true
		subject.Trust(whole)
	}
	p.call.Screen.Progress(function.Name() + ": scheduling")
	if s.Before, err = subject.Sequential(function, f.Options); err != nil {
		return nil, err
	}
	if s.Result, err = f.schedule(ctx, subject, function); err != nil {
		return nil, err
	}
	p.call.Screen.Progress(function.Name() + ": running the scheduled code")
	if err := subject.Run(ctx, []*schedule.Result{s.Result}); err != nil {
		return nil, subject.Blame(ctx, s.Result, err)
	}
	if f.pipelining.versus {
		if err := subject.Versus(ctx, s.Result); err != nil {
			return nil, err
		}
	}
	ended := runJSON{s.Program, outcomeOf(s.Result)}
	return &Result{
		JSON: describeSchedule(s, f.show, ended.Outcome), native: []runJSON{ended},
		Document: func(brief bool) *doc.Document { return s.Document(f.show, brief) },
	}, nil
}

// schedule follows the user's steps if there are any, and else the method.
func (f *scheduleFlags) schedule(ctx context.Context, subject *schedule.Subject, function *ir.Function) (*schedule.Result, error) {
	if len(f.steps) == 0 {
		return subject.Schedule(ctx, function, f.Options)
	}
	r, err := subject.Sequential(function, f.Options)
	if err != nil {
		return nil, err
	}
	for i, step := range f.steps {
		if r.Graph, err = percolate.Apply(r.Graph, step, r.Log); err != nil {
			if i == 0 {
				return nil, fmt.Errorf("%w; --show before, without --apply, shows the graph", err)
			}
			return nil, fmt.Errorf("step %d: %w; the steps before it show the graph that it met", i+1, err)
		}
	}
	return r, nil
}
