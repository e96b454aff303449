package command

// This file makes the 1989 paper's Tables 1 and 2, and holds what its exhibits share.

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/nicolau"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/reports"
)

// A wideBench is the part of a bench that schedules.
type wideBench struct {
	procs  int
	target vliw.Target
	// own is the user's program, opened once, since its input may be a pipe.
	own *scheduledProgram
	// kernels are the runs behind the tables, and examples those behind the figures.
	kernels, examples []*nicolau.Run
	native            []runJSON
}

// wideFlags are the flags of table and figure that every exhibit of scheduled code heeds.
var wideFlags = []string{"function", "procs"}

// workload opens the user's program, or else the bundled one, for the machine that --machine names or else the wide one.
func (b *bench) workload(ctx context.Context, bundled string) (*scheduledProgram, nicolau.Workload, error) {
	if b.target.Machine == nil {
		if err := b.chooseTarget(); err != nil {
			return nil, nicolau.Workload{}, err
		}
	}
	p := b.own
	if p == nil {
		program, args, err := b.programOr(bundled)
		if err == nil {
			p, err = b.call.scheduled(ctx, program, args)
		}
		if err != nil {
			return nil, nicolau.Workload{}, err
		}
		if len(b.program) > 0 {
			b.own = p
		}
	}
	return p, nicolau.Workload{Compiled: p.compiled, Input: p.input, Target: b.target}, nil
}

func (b *bench) chooseTarget() (err error) {
	name, given := wideMachine, b.call.program
	switch {
	case b.function != "" && len(b.program) == 0 && b.asked[0].command == "table":
		return fmt.Errorf("--function needs a program; name one after %s", b.call.Operands[0])
	case len(b.runs) == 0 && (given.within != "" || given.invocations > 0 || given.stdout != "" || given.limits.Time > 0 || given.limits.Depth > 0):
		return fmt.Errorf("%s runs the whole program many times, so it takes no --within, --invocations, --stdout or limits; choose a function with --function", b.call.Operands[0])
	case slices.Contains(b.call.settings, "--machine"):
		name = given.machine
	}
	if b.target.Machine, err = b.call.Machine(name); err != nil {
		return err
	}
	b.target.Procs = b.procs
	return b.target.Check()
}

// ended records how a program's scheduled runs ended.
func (b *bench) ended(program string, r *schedule.Result) {
	if !slices.ContainsFunc(b.native, func(run runJSON) bool { return run.Program == program }) {
		b.native = append(b.native, runJSON{program, outcomeOf(r)})
	}
}

func (b *bench) asks(command, name string) bool {
	return slices.ContainsFunc(b.asked, func(e exhibit) bool { return e.command == command && e.name == name })
}

// tableSettings gives what the tables that were asked for need of a bundled kernel, or with "" of another function.
func (b *bench) tableSettings(published string) (settings []nicolau.Setting) {
	if b.asks("table", "nicolau-1") && (len(b.program) > 0 || slices.Contains(nicolau.StaticPrograms(), published)) {
		settings = nicolau.StaticSettings(published)
	}
	if b.asks("table", "nicolau-2") {
		settings = append(settings, nicolau.RuntimeSettings()...)
	}
	return settings
}

// measureKernels runs each program once for both tables, several at a time.
func (b *bench) measureKernels(ctx context.Context) error {
	if b.kernels != nil {
		return nil
	}
	names := slices.DeleteFunc(nicolau.RuntimePrograms(), func(name string) bool {
		return len(b.tableSettings(name)) == 0 || b.bundledArgs != nil && b.bundledArgs[name] == nil
	})
	if len(b.program) > 0 {
		names = []string{""}
	}
	runs := make([]*nicolau.Run, len(names))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var failure error
	for i := 0; i < len(names) && failure == nil && running.Err() == nil; i++ {
		var measure func() error
		if measure, failure = b.prepareKernel(running, names[i], &runs[i]); failure == nil {
			group.Go(measure)
		}
	}
	if err := cmp.Or(group.Wait(), failure, ctx.Err()); err != nil {
		return err
	}
	b.kernels = runs
	for _, run := range runs {
		b.ended(run.Program, run.Any())
	}
	return nil
}

// prepareKernel does what needs the call, and gives the rest of the work, which can run beside other such.
func (b *bench) prepareKernel(ctx context.Context, bundled string, into **nicolau.Run) (func() error, error) {
	p, w, err := b.workload(ctx, bundled)
	var f *ir.Function
	if err == nil {
		f, err = p.function(ctx, b.function, b.target.Machine)
	}
	if err != nil {
		return nil, err
	}
	var published string
	if f.Name() == p.kernel {
		published = p.compiled.Recipe.Name
	}
	return func() error {
		b.call.Screen.Progress(p.compiled.Recipe.Name + ": scheduling and running")
		run, err := w.Measure(ctx, f, b.tableSettings(published))
		if err == nil {
			run.Published, *into = published, run
		}
		return err
	}, nil
}

var staticTable = maker{flags: wideFlags, make: func(ctx context.Context, b *bench) (*content, error) {
	if err := b.measureKernels(ctx); err != nil {
		return nil, err
	}
	runs, order := slices.Clone(b.kernels), nicolau.StaticPrograms()
	slices.SortStableFunc(runs, func(x, y *nicolau.Run) int {
		return slices.Index(order, x.Published) - slices.Index(order, y.Published)
	})
	var rows []nicolau.StaticRow
	for _, run := range runs {
		if len(b.program) > 0 || slices.Contains(order, run.Published) {
			rows = append(rows, run.StaticRows()...)
		}
	}
	c := &content{json: rows}
	c.blocks, c.extra = reports.NicolauStatic(rows, b.target)
	return c, nil
}}

var runtimeTable = maker{flags: wideFlags, make: func(ctx context.Context, b *bench) (*content, error) {
	if err := b.measureKernels(ctx); err != nil {
		return nil, err
	}
	var rows []nicolau.RuntimeRow
	for _, run := range b.kernels {
		rows = append(rows, run.RuntimeRows()...)
	}
	c := &content{json: rows}
	c.blocks, c.extra = reports.NicolauRuntime(rows, b.target)
	return c, nil
}}
