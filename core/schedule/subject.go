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

type function struct {
	// sequential has the flows of the counted run, if the function ran in it, and else guesses.
	sequential *vliw.Graph
	calls      uint64
	visits     map[int32]uint64
	loops      map[*ir.Loop]*Loop
	analysis   *disambiguate.Analysis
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

func (f *function) learn(run *native.Run) {
	g := f.sequential
	if f.calls = run.Taken[g.Entry]; f.calls == 0 {
		return
	}
	f.visits, f.loops = map[int32]uint64{}, map[*ir.Loop]*Loop{}
	for _, loop := range g.Function.Loops {
		f.loops[loop] = &Loop{}
	}
	for _, n := range g.Nodes() {
		f.visits[n.ID], n.Flow = run.Visits[n], float64(run.Visits[n])
		if fork := n.Tree; fork.Then != nil && n.Flow > 0 {
			fork.Jump.Taken = float64(run.Taken[fork.Then]) / n.Flow
		}
		for _, e := range n.Leaves() {
			taken := run.Taken[e]
			if e == n.Tree {
				taken = run.Visits[n]
			}
			for _, loop := range e.Closes {
				f.loops[loop].Iterations += taken
			}
			for loop := e.To.Loop; loop != nil && (!holds(loop, n.Loop) || len(e.Closes) > 0 && loop.Depth > e.Closes[len(e.Closes)-1].Depth); loop = loop.Parent {
				f.loops[loop].Invocations += taken
			}
		}
	}
	for loop := g.Entry.To.Loop; loop != nil; loop = loop.Parent {
		f.loops[loop].Invocations += f.calls
	}
}

// holds reports whether a loop is, or lies around, another, which may be nil.
func holds(outer, inner *ir.Loop) bool { return inner != nil && outer.Contains(inner.Header) }

// Sequential gives a function at one operation after another, each finishing before the next begins.
// It can be shown, run, or transformed by hand with percolate.Apply.
func (s *Subject) Sequential(f *ir.Function, o Options) (*Result, error) {
	o.Method, o.Interval, o.Written = Methods[0].Name, 0, nil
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
