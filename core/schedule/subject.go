// Package schedule compiles functions for a wide, synchronous machine by one of
// several methods, runs the result in its program, and counts the cycles.
package schedule

import (
	"cmp"
	"context"
	"fmt"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/core/vliw/native"
)

// A Subject is a program, its input, and the functions of it that may be scheduled. It must be closed.
type Subject struct {
	compiled  *tracer.Compiled
	functions map[*ir.Function]*function
	// builder is nil if the program has no main.
	builder    *native.Builder
	assertions *disambiguate.Assertions
	// observed is nil until a traced run is needed.
	observed *disambiguate.Observation
}

// Open lowers the functions, and runs the program once to count how often each of their jumps is taken.
func Open(ctx context.Context, compiled *tracer.Compiled, input native.Input, functions ...*ir.Function) (*Subject, error) {
	s := &Subject{compiled: compiled, functions: map[*ir.Function]*function{}}
	unit, err := machine.Open("unit")
	if err != nil {
		return nil, err
	}
	whole := disambiguate.NewProgram(compiled)
	if s.assertions, err = whole.Assertions(); err != nil {
		return nil, err
	}
	var graphs []*vliw.Graph
	for _, f := range functions {
		g, err := vliw.Lower(f, vliw.Target{Machine: unit})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name(), err)
		}
		s.functions[f], graphs = &function{sequential: g, analysis: whole.Analyze(f)}, append(graphs, g)
	}
	if !compiled.HasMain() {
		return s, nil
	}
	if s.builder, err = native.NewBuilder(compiled, input); err != nil {
		return nil, err
	}
	run, err := count(ctx, s.builder, graphs)
	if err != nil {
		s.Close()
		return nil, err
	}
	for _, f := range s.functions {
		f.learn(run)
	}
	return s, nil
}

func count(ctx context.Context, builder *native.Builder, graphs []*vliw.Graph) (*native.Run, error) {
	program, err := builder.Build(ctx, graphs)
	if err != nil {
		return nil, err
	}
	return program.Count(ctx, 0)
}

// Close removes the subject's files.
func (s *Subject) Close() {
	if s.builder != nil {
		s.builder.Close()
	}
}

// Trips gives how often a loop of the subject's functions began and went round. Both are 0 if there was no run.
func (s *Subject) Trips(loop *ir.Loop) (invocations, iterations uint64) {
	if counted := s.functions[loop.Header.Function].loops[loop]; counted != nil {
		return counted.Invocations, counted.Iterations
	}
	return 0, 0
}

// Undo puts back the files that the last run changed, for a caller who runs the program in other ways too.
func (s *Subject) Undo() error {
	if s.builder == nil {
		return nil
	}
	return s.builder.Undo()
}

// Trust has later schedules rest on what a view of the subject's program proves, which may assume more than the usual one.
func (s *Subject) Trust(whole *disambiguate.Program) {
	for f, own := range s.functions {
		own.analysis = whole.Analyze(f)
	}
}

// Sequential gives a function at one operation after another, each finishing before the next begins.
// It can be shown, run, or transformed by hand with percolate.Apply.
func (s *Subject) Sequential(f *ir.Function, o Options) (*Result, error) {
	o.Method, o.Interval, o.Written = List, 0, nil
	j, err := s.job(f, o)
	if err != nil {
		return nil, err
	}
	support.Disambiguate(j.Graph, j.Analysis)
	j.Graph.Serialize()
	j.Graph.Renumber()
	return j.Result, nil
}

// Schedule schedules one of the subject's functions. It has not run until Run says so.
func (s *Subject) Schedule(ctx context.Context, f *ir.Function, o Options) (*Result, error) {
	j, err := s.job(f, o)
	if err != nil {
		return nil, err
	}
	var tracing error
	j.Tested = s.tested(ctx, f, j.Options, &tracing)
	if err := j.schedule(ctx); err != nil || tracing != nil {
		return nil, cmp.Or(tracing, err)
	}
	if j.mayDropTests() {
		o.Disambiguation = Static
		j.untested, err = s.Schedule(ctx, f, o)
	}
	return j.Result, err
}

func (s *Subject) job(f *ir.Function, o Options) (*Job, error) {
	o, err := o.Completed()
	if err != nil {
		return nil, err
	}
	own := s.functions[f]
	j := &Job{Result: &Result{Name: f.Name(), Options: o, Graph: own.sequential.Copy(), Log: &percolate.Log{Keep: o.Steps}, function: own}}
	if j.Graph.Target, j.Operations = o.Target, j.Graph.Size; o.Disambiguation != None {
		j.Analysis = own.analysis
	}
	j.describeLoops()
	return j, nil
}
