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
	subject, nest, err := f.open(ctx, p, &reports.Quantization{})
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	var candidates []quantize.Candidate
	try := func(height int, slant string) quantize.Box {
		slants, _ := quantize.ParseSlants(slant)              // all that are tried are fractions
		box, _ := nest.Fit([]int{height, papersSide}, slants) // and every nest has two loops
		candidates = append(candidates, quantize.Candidate{Box: box, Forbidden: nest.Forbids(box)})
		return box
	}
	try(papersSide-1, "0")
	box := try(papersSide, "0")
	for _, slant := range []string{"1/2", "1", "2"} {
		try(papersSide, slant)
	}
	if illegal := nest.Check(box); illegal != nil {
		if box = illegal.Remedy; !slices.ContainsFunc(candidates, func(c quantize.Candidate) bool { return c.String() == box.String() }) {
			candidates = append(candidates, quantize.Candidate{Box: box})
		}
	}
	r, err := subject.Quantize(ctx, nest, box, f.Options, func(what string) { b.call.Screen.Progress(nest.Name() + ": " + what) })
	if err != nil {
		return nil, err
	}
	b.ended(p.compiled.Recipe.Name, r.Quantized)
	type quantumJSON struct {
		nestJSON
		Cycles   uint64 `json:"cycles"`
		Verified bool   `json:"verified"`
	}
	return &content{json: quantumJSON{describeNest(r, candidates), r.Quantized.Cycles, r.Quantized.Verified()}, blocks: reports.QuantumBoxes(r, candidates)}, nil
}
