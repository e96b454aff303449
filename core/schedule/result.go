package schedule

// This file has what scheduling a function gives.

import (
	"fmt"
	"path/filepath"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/pipeline"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/core/vliw/native"
)

// A Result is a scheduled function and, once it has run, what was counted.
type Result struct {
	Name    string
	Options Options
	Graph   *vliw.Graph
	Log     *percolate.Log
	// Operations is the size of the function before scheduling, and Tests the number of run-time tests in it after.
	Operations, Tests int
	// Loops parallels Graph.Function.Loops.
	Loops []Loop

	// Run is nil until the program has run. The rest is 0 unless the function ran too.
	Run *native.Verified
	// Cycles are those inside the function, where a call costs only its latency.
	Calls, Cycles, SequentialCycles uint64
	// Conflicts counts the jumps that run-time tests took.
	Conflicts uint64
	// Dropped is not nil if tests were tried and cost cycles, so that this is the schedule without them.
	Dropped *DroppedTests

	function *function
	// untested is the schedule to take if it is faster, until both have run.
	untested *Result
}

// DroppedTests are so many run-time tests, with which the function took so many cycles.
type DroppedTests struct {
	Tests  int    `json:"tests"`
	Cycles uint64 `json:"cycles"`
}

// A Loop is the part of a result that one loop has. Its cycles include those of the loops inside it.
type Loop struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Iterations counts the times that the sequential loop went round.
	Invocations      uint64 `json:"invocations"`
	Iterations       uint64 `json:"iterations"`
	Cycles           uint64 `json:"cycles"`
	SequentialCycles uint64 `json:"sequential_cycles"`
	// Flops counts the floating-point operations that the sequential loop did.
	Flops uint64 `json:"flops"`
	// Pattern is what Perfect Pipelining made of an innermost loop.
	Pattern *Pattern `json:"pattern,omitempty"`
	// Pipeline is what opt or modulo made of an innermost loop.
	Pipeline *pipeline.Report `json:"pipeline,omitempty"`
	Rivals   []Rival          `json:"rivals,omitempty"`
}

// Verified reports whether the function ran, and did what the untouched one does.
func (r *Result) Verified() bool { return r.Run != nil && r.Calls > 0 }

// NameOf names a loop by its file and line.
func NameOf(loop *ir.Loop) string {
	start, _ := loop.Extent()
	return fmt.Sprintf("%s:%d", filepath.Base(start.Scope.File()), start.Line)
}

func (r *Result) describeLoops() {
	for _, loop := range r.Graph.Function.Loops {
		start, _ := loop.Extent()
		r.Loops = append(r.Loops, Loop{Name: NameOf(loop), File: start.Scope.File(), Line: start.Line})
	}
}

func (r *Result) count(run *native.Verified) {
	r.Run, r.Calls = run, run.Taken[r.Graph.Entry]
	r.Cycles, r.SequentialCycles, r.Conflicts = 0, 0, 0
	for i, loop := range r.Graph.Function.Loops {
		own := &r.Loops[i]
		if own.Cycles, own.SequentialCycles, own.Flops = 0, 0, 0; r.function.calls > 0 {
			own.Invocations, own.Iterations = r.function.loops[loop].Invocations, r.function.loops[loop].Iterations
		}
	}
	for _, n := range r.Graph.Nodes() {
		r.Cycles += run.Visits[n]
		r.eachLoop(n.Loop, func(l *Loop) { l.Cycles += run.Visits[n] })
		for e := range n.Tree.Parts() {
			if e.Then != nil && e.Jump.Guards {
				r.Conflicts += takenThrough(run, e.Then)
			}
		}
	}
	for _, n := range r.function.sequential.Nodes() {
		for _, op := range n.Issued() {
			visits := r.function.visits[n.ID]
			cycles := visits * uint64(r.Graph.LatencyOf(op))
			r.SequentialCycles += cycles
			r.eachLoop(n.Loop, func(l *Loop) {
				if l.SequentialCycles += cycles; op.IsFlop() {
					l.Flops += visits
				}
			})
		}
	}
}

func takenThrough(run *native.Verified, tree *vliw.Edge) (taken uint64) {
	for e := range tree.Parts() {
		taken += run.Taken[e]
	}
	return taken
}

func (r *Result) eachLoop(innermost *ir.Loop, do func(*Loop)) {
	for loop := innermost; loop != nil; loop = loop.Parent {
		do(&r.Loops[loop.Index])
	}
}
