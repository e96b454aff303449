package quantize

// This file schedules and runs a nest with and without its box.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw/native"
)

// MaxOperations bounds a box, with the copies of loops that run what is left of its rows.
const MaxOperations = 40_000

// A Result is a function scheduled with a nest in boxes, and by the same method without.
type Result struct {
	Nest *Nest
	Box  Box
	// Tried has every box that was scheduled, the fastest first.
	Tried []Candidate
	// Unwound has every innermost loop unwound to the size of the first box that was given. It is nil for a box of 1.
	// The sequential cycles of all three are the untouched function's.
	Plain, Unwound, Quantized *schedule.Result
	// Sequential is the rewritten function before scheduling, and has not run.
	Sequential *schedule.Result
	// Boxes is the place of the loop over the boxes, among the loops of Quantized.
	Boxes int
	// Corruption says how the run of an illegal box differed from the untouched program's. Quantized has then no counts.
	Corruption string
}

// Gain is the cycles without the box over those with it, or 0 if nothing ran.
func (r *Result) Gain() float64 {
	if !r.Quantized.Verified() {
		return 0
	}
	return float64(r.Plain.Cycles) / float64(r.Quantized.Cycles)
}

// InBoxes is the share of the innermost loop's iterations that ran in whole boxes.
func (r *Result) InBoxes() float64 {
	all := r.Plain.Loops[r.Nest.innermost().Index].Iterations
	return float64(r.Quantized.Loops[r.Boxes].Iterations) * float64(r.Box.Iterations()) / float64(max(all, 1))
}

// operations is about how many the rewriting adds.
func (n *Nest) operations(b Box) (total int) {
	rows := 1
	for k, l := range n.Levels {
		total, rows = total+3*rows*operationsIn(l.loop), rows*b.Sides[k]
	}
	return total + rows*n.Operations()
}

// Quantize schedules and runs a nest's function without a box, unwound, and in each of some boxes, of which it keeps the fastest.
// A legal box must verify; an illegal one runs too, to show what it does.
func (s *Subject) Quantize(ctx context.Context, n *Nest, boxes []Box, o schedule.Options, progress func(string)) (*Result, error) {
	base := Result{Nest: n, Box: boxes[0]}
	if size := n.operations(base.Box); size > MaxOperations {
		return nil, fmt.Errorf("%s would add about %d operations, and the limit is %d; choose a smaller box", base.Box, size, MaxOperations)
	}
	progress("scheduling and running it without a box")
	if err := s.without(ctx, &base, o); err != nil {
		return nil, err
	}
	var best *Result
	var tried []Candidate
	for i, b := range boxes {
		progress("scheduling and running it in boxes of " + b.Shape())
		r, err := s.inBoxes(ctx, base, b, o, i == len(boxes)-1)
		if err != nil {
			return nil, err
		}
		if tried = append(tried, Candidate{Box: b, Cycles: r.Quantized.Cycles}); best == nil || r.Quantized.Cycles < best.Quantized.Cycles {
			best = r
		}
	}
	slices.SortStableFunc(tried, func(a, b Candidate) int { return cmp.Compare(a.Cycles, b.Cycles) })
	best.Tried = tried
	return best, nil
}

// inBoxes completes a result for one box. Only the last run leaves the program's files changed.
func (s *Subject) inBoxes(ctx context.Context, base Result, b Box, o schedule.Options, last bool) (*Result, error) {
	r, n := &base, base.Nest
	r.Box = b
	f, boxes, err := n.Rewrite(b)
	if err != nil {
		return nil, err
	}
	compiled := s.compiled.Replacing(n.Function.Module, f.Module)
	subject, err := schedule.Open(ctx, compiled, s.input, f)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	subject.Trust(s.rules.of(compiled))
	if r.Sequential, err = subject.Sequential(f, o); err != nil {
		return nil, err
	}
	if r.Quantized, err = subject.Schedule(ctx, f, o); err != nil {
		return nil, err
	}
	r.Boxes, err = boxes.Index, subject.Run(ctx, []*schedule.Result{r.Quantized})
	r.Quantized.SequentialCycles = r.Plain.SequentialCycles
	r.Quantized.Loops[r.Boxes].Name += " (boxes)"
	if difference, differs := errors.AsType[*native.Difference](err); differs && n.Forbids(b) != nil {
		r.Corruption, err = difference.What, nil
	}
	if err == nil && !last {
		err = subject.Undo()
	}
	return r, err
}

func (s *Subject) without(ctx context.Context, r *Result, o schedule.Options) (err error) {
	if r.Plain, err = s.plain.Schedule(ctx, r.Nest.Function, o); err != nil {
		return err
	}
	versions := [][]*schedule.Result{{r.Plain}}
	if o.Unwind = min(r.Box.Iterations(), schedule.MaxUnwind); o.Unwind > 1 {
		if r.Unwound, err = s.plain.Schedule(ctx, r.Nest.Function, o); err != nil {
			return err
		}
		versions = append(versions, []*schedule.Result{r.Unwound})
	}
	if err := s.plain.Run(ctx, versions...); err != nil {
		return err
	}
	return s.plain.Undo()
}
