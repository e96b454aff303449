package schedule

// This file has the table of methods.

import (
	"context"
	"slices"
)

// The methods' names.
const (
	List      = "list"
	Percolate = "percolate"
	Perfect   = "perfect"
	Opt       = "opt"
	Modulo    = "modulo"
)

// A Method is a way to schedule.
type Method struct {
	Name, Summary string
	// WithinBlocks keeps every operation in its basic block.
	WithinBlocks bool
	// Loops, if not nil, first replaces loops by Final nodes. What it leaves is percolated.
	Loops func(context.Context, *Job) error
}

// Methods is the table. A new method is a line here.
var Methods = []Method{
	{Name: List, Summary: "list scheduling, a basic block at a time", WithinBlocks: true},
	{Name: Percolate, Summary: "Percolation Scheduling, across jumps and the iterations of unwound loops"},
	{Name: Perfect, Summary: "Perfect Pipelining: unwinding and compaction until a pattern repeats", Loops: pipelinePerfectly},
	{Name: Opt, Summary: "OPT: the fastest pattern that the dependences and the machine allow", Loops: pipelineOptimally},
	{Name: Modulo, Summary: "modulo scheduling, with one iteration in the kernel", Loops: pipelineOptimally},
}

// MethodNames lists the methods.
func MethodNames() (names []string) {
	for _, m := range Methods {
		names = append(names, m.Name)
	}
	return names
}

// MethodNamed gives a method whose name has been checked.
func MethodNamed(name string) Method { return Methods[slices.Index(MethodNames(), name)] }
