package schedule

// This file compares OPT with vectorization, doacross, interchange and a wavefront, on the same loops.

import (
	"context"
	"slices"

	"github.com/headroom/headroom/core/pipeline"
)

// A Rival is what one technique makes of a loop.
type Rival struct {
	Technique string `json:"technique"`
	// CyclesPerIteration is the steady rate, or 0 if the technique does not apply. For one that reorders the nest it is a lower bound.
	CyclesPerIteration float64 `json:"cycles_per_iteration,omitempty"`
	// Cycles are those counted in the loop in a verified run, if there was one.
	Cycles uint64 `json:"cycles,omitempty"`
	Note   string `json:"note"`
}

var restrictions = []struct {
	pipeline.Restriction
	note string
}{
	{pipeline.Doacross, "an iteration stays on one processor, in order"},
	{pipeline.Vector, "strips of 64, chained, with recurrences in a pass of their own"},
}

// Versus fills in the Rivals of each loop that opt has pipelined in a result that has run.
func (s *Subject) Versus(ctx context.Context, r *Result) error {
	var versions [][]*Result
	for _, restriction := range restrictions {
		o := r.Options
		o.restriction = restriction.Restriction
		restricted, err := s.Schedule(ctx, r.Graph.Function, o)
		if err != nil {
			return err
		}
		versions = append(versions, []*Result{restricted})
	}
	if err := s.Run(ctx, versions...); err != nil {
		return err
	}
	sequential, err := s.job(r.Graph.Function, r.Options)
	if err != nil {
		return err
	}
	nests := pipeline.NewNests(sequential.Graph, sequential.Analysis)
	for i, loop := range r.Graph.Function.Loops {
		own := &r.Loops[i]
		if own.Pipeline == nil || own.Pipeline.Pattern == nil {
			continue
		}
		own.Rivals = []Rival{{"OPT", own.Pipeline.CyclesPerIteration, own.Cycles, "any operation on any processor"}}
		for at, restriction := range restrictions {
			other := versions[at][0].Loops[i]
			rival := Rival{string(restriction.Restriction), other.Pipeline.CyclesPerIteration, other.Cycles, restriction.note}
			if other.Pipeline.Pattern == nil {
				rival = Rival{rival.Technique, other.Pipeline.LowerBound, 0, "a lower bound; not run, since " + other.Pipeline.Reasons[0]}
			}
			own.Rivals = append(own.Rivals, rival)
		}
		limits := own.Pipeline.Limits
		machine := limits[slices.IndexFunc(limits, func(l pipeline.Limit) bool { return l.Kind != pipeline.Recurrence })]
		interchange, wavefront := nests.Directions(loop)
		own.Rivals = append(own.Rivals, reordered("interchange", interchange, machine), reordered("wavefront", wavefront, machine))
	}
	return nil
}

func reordered(technique string, d pipeline.Direction, machine pipeline.Limit) Rival {
	rival := Rival{Technique: technique, Note: d.Why}
	if d.Rate != nil {
		rival.CyclesPerIteration = max(d.Rate.Float(), machine.Rate.Float())
	}
	return rival
}
