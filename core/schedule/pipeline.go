package schedule

// This file has the methods opt and modulo.

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/pipeline"
	"github.com/headroom/headroom/core/vliw"
)

// pipelineDepth is about how many iterations a pipeline overlaps, for judging whether two accesses meet in one.
const pipelineDepth = 64

func (o Options) checkPipelining() error {
	switch {
	case o.Interval != 0 && o.Method != Modulo:
		return errors.New("an interval is for the method modulo")
	case o.Written != nil && o.Method != Modulo:
		return errors.New("a written schedule is for the method modulo")
	case o.Written != nil && o.Interval != 0:
		return errors.New("a written schedule gives its own interval")
	case o.Interval != 0:
		return within("interval", o.Interval, 1, pipeline.MaxInterval)
	}
	return nil
}

func pipelineOptimally(ctx context.Context, j *Job) error {
	g, o := j.Graph, j.Options
	bodies := g.Bodies()
	written, err := j.writtenLoop(bodies)
	if err != nil {
		return err
	}
	var prepared []pipeline.Prepared
	opener := support.NewOpener(g, j.Analysis)
	for _, loop := range g.Function.Loops {
		if bodies[loop] == nil || ctx.Err() != nil {
			continue
		}
		options := pipeline.Options{Analysis: j.Analysis, Starts: o.Unwind, Whole: o.Method == Modulo, Interval: o.Interval,
			Restriction: o.restriction, Tested: j.Tested}
		if loop == written {
			options.Written = o.Written
		}
		p := pipeline.Prepare(opener, bodies[loop], options)
		prepared, j.Loops[loop.Index].Pipeline, j.Tests = append(prepared, p), p.Report, j.Tests+p.Tests
	}
	if pipeline.Replace(ctx, g, prepared); ctx.Err() != nil {
		return ctx.Err()
	}
	for i, own := range j.Loops {
		switch {
		case own.Pipeline == nil:
		case own.Pipeline.Pattern != nil:
			j.note("pipeline", "the loop at line %d, at %s cycles an iteration", own.Line, own.Pipeline.Pattern.Rate)
		case g.Function.Loops[i] == written:
			return fmt.Errorf("the loop at line %d cannot run as %s says:\n  %s", own.Line, o.Written.Source, strings.Join(own.Pipeline.Reasons, "\n  "))
		}
	}
	g.Sweep()
	return nil
}

// writtenLoop finds the loop that a written schedule is for, if there is such a schedule.
func (j *Job) writtenLoop(bodies map[*ir.Loop][]*vliw.Node) (*ir.Loop, error) {
	w := j.Options.Written
	if w == nil {
		return nil, nil
	}
	innermost := slices.DeleteFunc(slices.Clone(j.Graph.Function.Loops), func(loop *ir.Loop) bool { return bodies[loop] == nil })
	var choices []string
	for _, loop := range innermost {
		line := j.Loops[loop.Index].Line
		if line == w.Line || w.Line == 0 && len(innermost) == 1 {
			return loop, nil
		}
		choices = append(choices, fmt.Sprintf(`"loop %d"`, line))
	}
	if len(choices) == 0 {
		return nil, fmt.Errorf("%s has no loop for %s to schedule", j.Name, w.Source)
	}
	return nil, fmt.Errorf("%s must name an innermost loop of %s by its line: %s", w.Source, j.Name, strings.Join(choices, " or "))
}
