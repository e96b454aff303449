package command

// This file makes Table 3 and Figure 6 of Nicolau 1989.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/livermore"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
)

const (
	livermoreProgram, livermoreMachine = "livermore", "cray1"
	patternProgram, patternFunction    = "recurrence", "fractional"
	patternIterations                  = 10
)

var (
	livermoreTable = maker{flags: []string{"function"}, make: makeLivermoreTable}
	patternFigure  = maker{flags: append([]string{"loop", "rows"}, wideFlags...), make: drawPattern}
)

// toSchedule opens the user's program or else a bundled one, and says whether it is that one.
func (b *bench) toSchedule(ctx context.Context, bundled string) (p *scheduledProgram, isBundled bool, err error) {
	if p, _, err = b.workload(ctx, bundled); err == nil && !p.compiled.HasMain() {
		err = fmt.Errorf("%s has no main, and this needs a run", p.compiled.Recipe.Name)
	}
	return p, len(b.program) == 0 || b.bundled().Name == bundled, err
}

func makeLivermoreTable(ctx context.Context, b *bench) (*content, error) {
	p, isBundled, err := b.toSchedule(ctx, livermoreProgram)
	m := b.target.Machine
	if err == nil && !slices.Contains(b.call.settings, "--machine") {
		m, err = b.call.Machine(livermoreMachine)
	}
	if err != nil {
		return nil, err
	}
	if len(b.asked) == 1 {
		b.target.Machine = m
	}
	if m.Megahertz == 0 {
		return b.withoutTable(fmt.Errorf("%s has no clock, and so no Mflops; give it a megahertz, or use %s", m.Name, livermoreMachine))
	}
	functions := slices.DeleteFunc(schedule.Functions(p.compiled), func(f *ir.Function) bool { return len(f.Loops) == 0 || isBundled && !livermore.IsLoop(f.Name()) })
	if b.function != "" {
		named, err := schedule.Find(p.compiled, b.function)
		if err != nil {
			return nil, err
		}
		functions, isBundled = []*ir.Function{named}, false
	}
	b.call.Screen.Progress(p.compiled.Recipe.Name + ": scheduling and running its loops")
	subject, err := schedule.Open(ctx, p.compiled, p.input, functions...)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	t, err := livermore.Measure(ctx, subject, functions, m)
	if errors.Is(err, livermore.ErrNoFlops) {
		return b.withoutTable(err)
	} else if err != nil {
		return nil, err
	}
	if isBundled {
		t.AddPaper()
	}
	return &content{json: t, blocks: reports.LivermoreTable(t), extra: []doc.Block{reports.LivermoreRuns(t)}}, nil
}

// withoutTable fails, unless other tables were asked for too.
func (b *bench) withoutTable(why error) (*content, error) {
	if len(b.asked) == 1 {
		return nil, why
	}
	return &content{blocks: []doc.Block{doc.Note(doc.Plainf("Left out: %v.", why))}}, nil
}

func drawPattern(ctx context.Context, b *bench) (*content, error) {
	p, isBundled, err := b.toSchedule(ctx, patternProgram)
	if err != nil {
		return nil, err
	}
	name := b.function
	if isBundled {
		name = cmp.Or(name, patternFunction)
	}
	function, err := p.function(ctx, name, b.target.Machine)
	if err != nil {
		return nil, err
	}
	subject, err := schedule.Open(ctx, p.compiled, p.input, function)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	r, err := subject.Schedule(ctx, function, schedule.Options{Target: b.target, Method: schedule.Opt})
	if err == nil {
		err = subject.Run(ctx, []*schedule.Result{r})
	}
	if err != nil {
		return nil, err
	}
	b.ended(p.compiled.Recipe.Name, r)
	loop, err := b.loopOfPattern(r)
	if err != nil {
		return nil, err
	}
	figure := struct {
		Loop   schedule.Loop `json:"loop"`
		Greedy [][]int       `json:"greedy"`
		Held   [][]int       `json:"held"`
	}{Loop: loop, Greedy: loop.Pipeline.Greedy(cmp.Or(b.rows, patternIterations)), Held: loop.Pipeline.Pattern.Unwound(cmp.Or(b.rows, patternIterations))}
	about := doc.Plain("The loop at ").Code(loop.Name).Plain(", on ").Code(b.target.Name).Plainf(" with %s.", reports.Processors(b.procs))
	return &content{json: figure, blocks: append([]doc.Block{about}, reports.EmergingPattern(loop.Pipeline, figure.Greedy, figure.Held)...)}, nil
}

// loopOfPattern gives the innermost loop that --loop names, or else the costliest.
func (b *bench) loopOfPattern(r *schedule.Result) (schedule.Loop, error) {
	var loops []schedule.Loop
	var names []string
	for _, l := range r.Loops {
		if l.Pipeline == nil {
			continue
		}
		if names = append(names, l.Name); slices.Contains([]string{"", l.Name, fmt.Sprint(l.Line)}, b.loop) {
			loops = append(loops, l)
		}
	}
	if len(loops) == 0 && len(names) > 0 {
		return schedule.Loop{}, fmt.Errorf("%s has no innermost loop %s; choose from %s, or name its function with --function", r.Name, b.loop, strings.Join(names, ", "))
	} else if len(loops) == 0 {
		return schedule.Loop{}, fmt.Errorf("%s has no loop to draw; name another with --function", r.Name)
	}
	loop := slices.MaxFunc(loops, func(x, y schedule.Loop) int { return cmp.Compare(x.SequentialCycles, y.SequentialCycles) })
	if loop.Pipeline.Pattern == nil {
		return loop, fmt.Errorf("the loop at %s has no pattern, since %s; choose another with --function or --loop", loop.Name, loop.Pipeline.Reasons[0])
	}
	return loop, nil
}
