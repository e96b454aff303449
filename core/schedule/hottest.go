package schedule

// This file chooses a function for a user who names none.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw/native"
)

// namesOffered is how many functions an error lists.
const namesOffered = 8

// Hottest gives the function with most time of its own in a traced run, and its share of that run.
// A program's only function needs no run, and has a share of 0.
func Hottest(ctx context.Context, compiled *tracer.Compiled, input native.Input, m *machine.Machine) (hottest *ir.Function, share float64, err error) {
	functions, name := Functions(compiled), compiled.Recipe.Name
	switch {
	case len(functions) == 0:
		return nil, 0, fmt.Errorf("%s defines no function; note that compilers drop a static or inline one that is never called", name)
	case len(functions) == 1:
		return functions[0], 0, nil
	case !compiled.HasMain():
		return nil, 0, fmt.Errorf("%s has no main, so no run can tell which function matters; name one of %s with --function", name, offer(functions))
	}
	own, total, err := ownTicks(ctx, compiled, input, m)
	if err != nil {
		return nil, 0, err
	}
	var most uint64
	for _, f := range functions {
		key := trace.Function{Name: f.Name()}
		if f.Subprogram != nil {
			key.Position = trace.Position{File: f.Subprogram.File(), Line: f.Subprogram.Int("line")}
		}
		if own[key] > most {
			hottest, most = f, own[key]
		}
	}
	if hottest == nil {
		return nil, 0, fmt.Errorf("no function of %s did any work in this run; name one of %s with --function", name, offer(functions))
	}
	return hottest, float64(most) / float64(total), nil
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

// ownTicks goes by name and position, since a trace holds no symbols.
func ownTicks(ctx context.Context, compiled *tracer.Compiled, input native.Input, m *machine.Machine) (map[trace.Function]uint64, uint64, error) {
	executable, err := tracer.BuildFrom(ctx, compiled)
	if err != nil {
		return nil, 0, err
	}
	defer executable.Close()
	subject := analysis.NewSubject(&tracer.Run{Executable: executable, Args: input.Args, Stdin: input.Stdin}, m)
	defer subject.Close()
	counts, err := subject.Census(ctx)
	if err != nil {
		return nil, 0, err
	}
	own := map[trace.Function]uint64{}
	for i, f := range subject.Program.Functions {
		if f.Slots = 0; f.Line == 0 {
			f.Position = trace.Position{}
		}
		own[f] += counts.Own[i]
	}
	return own, counts.Ticks, nil
}
