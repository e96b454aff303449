package command

// This file makes the 1989 paper's Figure 7.

import (
	"context"
	"slices"

	"github.com/headroom/headroom/core/quantize"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/reports"
)

var quantumFigure = maker{flags: append([]string{"loop"}, wideFlags...), make: drawQuantum}

const (
	quantumProgram = "quantum"
	// papersSide is both sides of the paper's box.
	papersSide = 3
)

func drawQuantum(ctx context.Context, b *bench) (*content, error) {
	p, workload, err := b.workload(ctx, quantumProgram)
	if err != nil {
		return nil, err
	}
	f := &quantizeFlags{loop: b.loop, scheduleFlags: &scheduleFlags{function: b.function, Options: schedule.Options{Target: workload.Target, Method: defaultMethod}}}
	q := &reports.Quantization{}
	if err := f.fill(ctx, p, q, choosePapersBox); err != nil {
		return nil, err
	}
	b.ended(p.compiled.Recipe.Name, q.Quantized)
	type quantumJSON struct {
		nestJSON
		Cycles   uint64 `json:"cycles"`
		Verified bool   `json:"verified"`
	}
	return &content{json: quantumJSON{describeNest(q.Result, q.Candidates), q.Quantized.Cycles, q.Quantized.Verified()}, blocks: q.Figure()}, nil
}

// choosePapersBox judges the paper's box and some like it, and gives it or else the nearest that is legal.
func choosePapersBox(nest *quantize.Nest, q *reports.Quantization) ([]quantize.Box, error) {
	q.Candidates = nil
	judge := func(box quantize.Box) {
		if !slices.ContainsFunc(q.Candidates, func(c quantize.Candidate) bool { return c.String() == box.String() }) {
			q.Candidates = append(q.Candidates, quantize.Candidate{Box: box, Forbidden: nest.Forbids(box)})
		}
	}
	boxOf := func(height int, slant string) quantize.Box {
		slants, _ := quantize.ParseSlants(slant)              // all that are tried are fractions
		box, _ := nest.Fit([]int{height, papersSide}, slants) // and every nest has two loops
		return box
	}
	judge(boxOf(papersSide-1, "0"))
	for _, slant := range []string{"0", "1/2", "1", "2"} {
		judge(boxOf(papersSide, slant))
	}
	box := boxOf(papersSide, "0")
	if illegal := nest.Check(box); illegal != nil {
		box = illegal.Remedy
	}
	judge(box)
	return []quantize.Box{box}, nil
}
