// Package guidance is the guidance level of Percolation Scheduling. It decides
// what should move first, within a budget of processors and of code growth, and
// leaves it to the core transformations to say what may.
package guidance

import "github.com/headroom/headroom/core/vliw"

// A Rule says which paths operations should move along.
type Rule struct {
	Name string
	// Follows says whether to take operations from beyond a jump. Way is the share of the
	// jump's runs that go there, and path the share of the runs of the node being filled.
	Follows func(way, path float64) bool
	// Grows says whether the code after a join should be copied for one of the leaves that meet there.
	Grows func(e *vliw.Edge, copiedBefore bool) bool
}

// Rules are those that a user can choose. The first is the default.
var Rules = []Rule{
	{
		Name:    "paths", // every path that is not rare, the likelier first
		Follows: func(_, path float64) bool { return path >= 0.02 },
		Grows:   func(*vliw.Edge, bool) bool { return true },
	},
	{
		Name:    "trace", // trace scheduling: only the likeliest way at each jump
		Follows: func(way, _ float64) bool { return way >= 0.5 },
		Grows:   func(e *vliw.Edge, copiedBefore bool) bool { return !copiedBefore && e.Share() >= 0.5 },
	},
}

// Blocks is the baseline, under which nothing leaves its basic block.
var Blocks = Rule{
	Name:    "blocks",
	Follows: func(_, _ float64) bool { return false },
	Grows:   func(*vliw.Edge, bool) bool { return false },
}

// A Budget bounds the growth of code.
type Budget struct {
	// Size is the most operations that the graph may come to hold.
	Size int
	// LeastFlow is the flow below which nothing is worth copying.
	LeastFlow float64
}
