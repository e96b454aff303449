package command

// This file makes Table 3 and Figure 6 of Nicolau 1989.

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/livermore"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

const (
	livermoreProgram, livermoreMachine = "livermore", "cray1"
	patternProgram, patternFunction    = "recurrence", "fractional"
	patternIterations                  = 10
)

var (
	livermoreTable = maker{make: makeLivermoreTable}
	patternFigure  = maker{flags: []string{"function", "loop", "rows"}, make: drawPattern}
)

// toSchedule opens the user's program or else a bundled one, and the user's machine or else the paper's.
func (b *bench) toSchedule(ctx context.Context, bundled, papers string) (p *scheduledProgram, m *machine.Machine, isBundled bool, err error) {
	program, args, err := b.programOr(bundled)
	if err != nil {
		return nil, nil, false, err
	}
	if name := b.call.program.machine; name != machine.Default {
		papers = name
	}
	if m, err = b.call.Machine(papers); err == nil {
		p, err = b.call.scheduled(ctx, program, args)
	}
	if err == nil && !p.compiled.HasMain() {
		err = fmt.Errorf("%s has no main, and this needs a run", p.compiled.Recipe.Name)
	}
	return p, m, len(b.program) == 0 || b.bundled().Name == bundled, err
}

func makeLivermoreTable(ctx context.Context, b *bench) (*content, error) {
	p, m, isBundled, err := b.toSchedule(ctx, livermoreProgram, livermoreMachine)
	if err != nil {
		return nil, err
	}
	if m.Megahertz == 0 {
		return nil, fmt.Errorf("%s has no clock, and so no Mflops; give it a megahertz, or use %s", m.Name, livermoreMachine)
	}
	functions := slices.DeleteFunc(schedule.Functions(p.compiled), func(f *ir.Function) bool { return len(f.Loops) == 0 || isBundled && !livermore.IsLoop(f.Name()) })
	b.call.Screen.Progress(p.compiled.Recipe.Name + ": scheduling and running its loops")
	subject, err := schedule.Open(ctx, p.compiled, p.input, functions...)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	t, err := livermore.Measure(ctx, subject, functions, m)
	if err != nil {
		return nil, err
	}
	if isBundled {
		t.AddPaper()
	}
	return &content{json: t, blocks: reports.LivermoreTable(t), extra: []doc.Block{reports.LivermoreRuns(t)}}, nil
}

func drawPattern(ctx context.Context, b *bench) (*content, error) {
	p, m, isBundled, err := b.toSchedule(ctx, patternProgram, wideMachine)
	if err != nil {
		return nil, err
	}
	name := b.function
	if isBundled {
		name = cmp.Or(name, patternFunction)
	}
	function, err := p.function(ctx, name, m)
	if err != nil {
		return nil, err
	}
	subject, err := schedule.Open(ctx, p.compiled, p.input, function)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	r, err := subject.Schedule(ctx, function, schedule.Options{Target: vliw.Target{Machine: m}, Method: schedule.Opt})
	if err == nil {
		err = subject.Run(ctx, []*schedule.Result{r})
	}
	if err != nil {
		return nil, err
	}
	loop, err := b.loopOfPattern(r)
	if err != nil {
		return nil, err
	}
	figure := struct {
		Loop   schedule.Loop `json:"loop"`
		Greedy [][]int       `json:"greedy"`
		Held   [][]int       `json:"held"`
	}{Loop: loop, Greedy: loop.Pipeline.Greedy(cmp.Or(b.rows, patternIterations)), Held: loop.Pipeline.Pattern.Unwound(cmp.Or(b.rows, patternIterations))}
	about := doc.Plain("The loop at ").Code(loop.Name).Plain(", on ").Code(m.Name).Plain(" with unlimited processors.")
	return &content{json: figure, blocks: append([]doc.Block{about}, reports.EmergingPattern(loop.Pipeline, figure.Greedy, figure.Held)...)}, nil
}

// loopOfPattern gives the innermost loop that --loop names, or else the costliest.
func (b *bench) loopOfPattern(r *schedule.Result) (schedule.Loop, error) {
	loops := slices.DeleteFunc(slices.Clone(r.Loops), func(l schedule.Loop) bool {
		return l.Pipeline == nil || b.loop != "" && b.loop != l.Name && b.loop != fmt.Sprint(l.Line)
	})
	if len(loops) == 0 && b.loop != "" {
		return schedule.Loop{}, fmt.Errorf("%s has no innermost loop %s; name its function with --function", r.Name, b.loop)
	} else if len(loops) == 0 {
		return schedule.Loop{}, fmt.Errorf("%s has no loop to draw; name another with --function", r.Name)
	}
	loop := slices.MaxFunc(loops, func(x, y schedule.Loop) int { return cmp.Compare(x.SequentialCycles, y.SequentialCycles) })
	if loop.Pipeline.Pattern == nil {
		return loop, fmt.Errorf("the loop at %s has no pattern, since %s; choose another with --function or --loop", loop.Name, loop.Pipeline.Reasons[0])
	}
	return loop, nil
}
