package enabling

// This file has LLVM inline a function's small callees, before it is lowered.

import (
	"context"
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/toolchain"
)

// inlineBudget is the most instructions, with those of its own inlined callees, that a small function has.
const inlineBudget = 400

// Inline gives the module with the small functions that f calls put in place of their calls, and names those.
func Inline(ctx context.Context, tools *toolchain.Toolchain, f *ir.Function) (*ir.Module, []string, error) {
	var symbols []string
	sizes := map[*ir.Function]int{}
	var measure func(g *ir.Function) int
	measure = func(g *ir.Function) int {
		if size, known := sizes[g]; known {
			return size
		}
		sizes[g] = inlineBudget + 1 // what a recursive call finds
		size := 0
		for _, b := range g.Reachable {
			for _, v := range b.Instrs {
				if size++; v.IsCall() && v.Callee.Definition == g {
					size += inlineBudget
				} else if v.IsCall() && v.Callee.Definition != nil && measure(v.Callee.Definition) <= inlineBudget {
					size += sizes[v.Callee.Definition]
				}
			}
		}
		if g != f && size <= inlineBudget && !g.HasAttribute("noinline") {
			sizes[g], symbols = size, append(symbols, g.Symbol)
		}
		return sizes[g]
	}
	if measure(f); len(symbols) == 0 {
		return f.Module, nil, nil
	}
	slices.Sort(symbols)
	args := []string{"-S", "-passes=forceattrs,always-inline,function(sroa)"}
	for _, symbol := range symbols {
		args = append(args, "-force-attribute="+symbol+":alwaysinline")
	}
	text, err := toolchain.Run(ctx, "", f.Module.MarkAssignments(), tools.Opt, args...)
	if err != nil {
		return nil, nil, err
	}
	m, err := ir.Parse(text)
	if err != nil {
		return nil, nil, err
	}
	m.Folder = f.Module.Folder
	return m, symbols, nil
}
