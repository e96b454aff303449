package schedule

// This file applies Perfect Pipelining to each innermost loop.

import (
	"context"

	"github.com/headroom/headroom/core/percolate/guidance"
	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/perfect"
)

// patternOperations is the room for a loop's pattern, for each unit of Growth.
const patternOperations = 500

func pipelinePerfectly(ctx context.Context, j *Job) error {
	g := j.Graph
	j.prepareLoops(func(loop *support.Loop) { loop.SpreadInductions(1) })
	for _, loop := range g.Function.Loops {
		body := g.Body(loop)
		if body == nil || body[0].Flow == 0 {
			continue
		}
		own := &j.Loops[loop.Index]
		pattern, err := perfect.Pipeline(ctx, j.Percolator(), body, j.rule(), j.Options.Growth*(patternOperations+len(body)))
		if ctx.Err() != nil {
			return ctx.Err()
		} else if own.Pattern = pattern; err != nil {
			own.NoPattern = err.Error()
		}
	}
	return nil
}

func (j *Job) rule() guidance.Rule {
	for _, rule := range guidance.Rules {
		if rule.Name == j.Options.Guidance {
			return rule
		}
	}
	return guidance.Blocks
}
