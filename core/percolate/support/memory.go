// Package support is the support level of Percolation Scheduling: what is known
// about memory, tests for what is not, and the ordinary optimizations that let
// more operations move. Its passes work on graphs with one operation in a node.
package support

import (
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/vliw"
)

// Disambiguate lets a graph's transformations use an analysis. With nil, only run-time tests tell accesses apart.
func Disambiguate(g *vliw.Graph, analysis *disambiguate.Analysis) {
	g.Apart = func(a, b *vliw.Op, acrossSeam bool) bool {
		return relate(analysis, a, b, acrossSeam) == disambiguate.Never
	}
}

func relate(analysis *disambiguate.Analysis, a, b *vliw.Op, acrossSeam bool) disambiguate.Overlap {
	adrift := acrossSeam || a.Adrift || b.Adrift
	switch {
	case a.Vague || b.Vague:
		return disambiguate.Maybe
	case !adrift && (a.Mark != 0 && slices.Contains(b.Apart, a.Mark) || b.Mark != 0 && slices.Contains(a.Apart, b.Mark)):
		return disambiguate.Never
	case analysis == nil:
		return disambiguate.Maybe
	case adrift:
		return analysis.Anywhere(a.Source, b.Source)
	}
	switch loop, distance := between(a, b); {
	case distance > 0:
		return analysis.Across(a.Source, b.Source, loop, distance)
	case distance < 0:
		return analysis.Across(b.Source, a.Source, loop, -distance)
	}
	if x, y := a.Source, b.Source; x.Block.Order > y.Block.Order || x.Block == y.Block && x.Index > y.Index {
		a, b = b, a
	}
	return analysis.Within(a.Source, b.Source)
}

// between gives the outermost loop in whose iterations two accesses differ, and by how many b is later.
func between(a, b *vliw.Op) (outermost *ir.Loop, distance int) {
	for loop := a.Source.Block.Loop; loop != nil; loop = loop.Parent {
		if d := trip(b, loop) - trip(a, loop); d != 0 && loop.Contains(b.Source.Block) {
			outermost, distance = loop, d
		}
	}
	return outermost, distance
}

func trip(op *vliw.Op, loop *ir.Loop) int {
	if loop.Depth > len(op.Trips) {
		return 0
	}
	return int(op.Trips[loop.Depth-1])
}

// CountTrips numbers the iterations along each region's paths, so that accesses
// of an unwound loop can be compared. Afterwards only a region's exits are seams.
func CountTrips(g *vliw.Graph) {
	counts := map[*ir.Loop]int32{}
	var visit func(n *vliw.Node)
	visit = func(n *vliw.Node) {
		for _, op := range n.Ops {
			if op.IsAccess() && !op.Vague {
				op.Trips = tripsAt(op.Source.Block.Loop, counts)
			}
		}
		for _, e := range n.Leaves() {
			if e.To.IsRoot() {
				e.Seam = true
				continue
			}
			closed := e.Closes
			for _, loop := range closed {
				counts[loop]++
			}
			e.Closes, e.Seam = nil, e.Seam && len(closed) == 0
			visit(e.To)
			for _, loop := range closed {
				counts[loop]--
			}
		}
	}
	for _, root := range g.Roots() {
		if !root.Final {
			visit(root)
		}
	}
}

func tripsAt(innermost *ir.Loop, counts map[*ir.Loop]int32) (trips []int32) {
	for loop := innermost; loop != nil; loop = loop.Parent {
		if trips == nil && counts[loop] != 0 {
			trips = make([]int32, loop.Depth)
		}
		if trips != nil {
			trips[loop.Depth-1] = counts[loop]
		}
	}
	return trips
}

// An access is one of those on the path down to a node, linked to the one before.
type access struct {
	op   *vliw.Op
	node *vliw.Node
	// value is what the memory holds after it.
	value   vliw.Operand
	earlier *access
}

// lookBack is how many accesses a pass looks back over.
const lookBack = 128
