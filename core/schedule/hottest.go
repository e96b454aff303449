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

// Hottest gives the function with most time of its own in a traced run. A program's only function needs no run.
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
	own, err := ownTicks(ctx, compiled, input, *m)
	if err != nil {
		return nil, err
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

// ownTicks goes by name and position, since a trace holds no symbols.
func ownTicks(ctx context.Context, compiled *tracer.Compiled, input native.Input, m machine.Machine) (map[trace.Function]uint64, error) {
	executable, err := tracer.BuildFrom(ctx, compiled)
	if err != nil {
		return nil, err
	}
	defer executable.Close()
	// A trace has the time of library routines, which no schedule changes, as integer additions.
	m.Latency[machine.IntegerAdd] = 0
	subject := analysis.NewSubject(&tracer.Run{Executable: executable, Args: input.Args, Stdin: input.Stdin}, &m)
	defer subject.Close()
	p := subject.Program
	w := &stopwatch{ticks: make([]uint64, len(p.Functions))}
	w.nest, w.code = trace.NewNest(p, w), trace.NewCode(p, &m, func(step trace.Step, _ *trace.Instruction) bool {
		return step.Kind == trace.Call || step.Kind == trace.Return || step.Kind == trace.Unwind
	})
	if err := subject.Pass(ctx, w); err != nil {
		return nil, err
	}
	own := map[trace.Function]uint64{}
	for i, f := range p.Functions {
		if f.Slots = 0; f.Line == 0 {
			f.Position = trace.Position{}
		}
		own[f] += w.ticks[i]
	}
	return own, nil
}

// A stopwatch is a sink that gives each tick to the function that is running.
type stopwatch struct {
	code  trace.Code
	nest  trace.Nest
	open  []uint32
	ticks []uint64
}

func (w *stopwatch) Consume(events []trace.Event) error {
	return w.code.Interpret(events, func(in *trace.Instruction, payload uint64) error {
		if len(w.open) > 0 {
			w.ticks[w.open[len(w.open)-1]] += in.Ticks
		}
		return w.nest.Follow(in, payload)
	})
}

func (w *stopwatch) Enter(function uint32) { w.open = append(w.open, function) }
func (w *stopwatch) Leave()                { w.open = w.open[:len(w.open)-1] }
func (*stopwatch) Finish() error           { return nil }
func (*stopwatch) BeginLoop(uint32)        {}
func (*stopwatch) Iterate()                {}
func (*stopwatch) EndLoop(bool)            {}
