package schedule

// This file chooses a function for a user who names none.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/core/vliw/native"
)

// namesOffered is how many functions an error lists.
const namesOffered = 8

// Hottest gives the function with most sequential cycles of its own in a run. A program's only function needs no run.
func Hottest(ctx context.Context, compiled *tracer.Compiled, input native.Input, m *machine.Machine) (hottest *ir.Function, err error) {
	functions, name := Functions(compiled), compiled.Recipe.Name
	switch {
	case len(functions) == 0:
		return nil, fmt.Errorf("%s defines no function; note that compilers drop a static or inline one that is never called", name)
	case len(functions) == 1:
		return functions[0], nil
	case !compiled.HasMain():
		return nil, fmt.Errorf("%s has no main, so no run can tell which function matters; name one of %s with --function", name, offer(functions))
	}
	own, err := ownCycles(ctx, compiled, input, functions, m)
	if err != nil {
		return nil, err
	}
	for _, f := range functions {
		if own[f] > own[hottest] {
			hottest = f
		}
	}
	if hottest == nil {
		return nil, fmt.Errorf("no function of %s did any work in this run; name one of %s with --function", name, offer(functions))
	}
	return hottest, nil
}

func offer(functions []*ir.Function) string {
	var names []string
	for _, f := range functions {
		names = append(names, f.Name())
	}
	if len(names) > namesOffered {
		names = slices.Replace(names, namesOffered, len(names), "…")
	}
	return strings.Join(names, ", ")
}

// ownCycles leaves out the functions that cannot be scheduled.
func ownCycles(ctx context.Context, compiled *tracer.Compiled, input native.Input, functions []*ir.Function, m *machine.Machine) (map[*ir.Function]uint64, error) {
	var graphs []*vliw.Graph
	for _, f := range functions {
		if g, err := vliw.Lower(f, vliw.Target{Machine: m}); err == nil && !f.HasAttribute("naked") {
			graphs = append(graphs, g)
		}
	}
	builder, err := native.NewBuilder(compiled, input)
	if err != nil {
		return nil, err
	}
	defer builder.Close()
	run, err := count(ctx, builder, graphs)
	if err != nil {
		return nil, err
	}
	own := map[*ir.Function]uint64{}
	for _, g := range graphs {
		for _, n := range g.Nodes() {
			for _, op := range n.Issued() {
				own[g.Function] += run.Visits[n] * uint64(g.LatencyOf(op))
			}
		}
	}
	return own, builder.Undo()
}
