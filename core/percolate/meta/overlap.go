// Package meta is the meta level of Percolation Scheduling, which overlaps larger pieces of a program.
package meta

import (
	"slices"

	"github.com/headroom/headroom/core/percolate/enabling"
	"github.com/headroom/headroom/core/vliw"
)

// Overlap peels a loop's first iterations off it. They are then ordinary code, which
// percolates up into the end of the loop, or the inlined call, that comes before.
func Overlap(g *vliw.Graph, body []*vliw.Node, iterations int) {
	repeats, goesOn := enabling.Repeats(body)
	entries := slices.DeleteFunc(slices.Clone(body[0].Preds), func(e *vliw.Edge) bool {
		return slices.Contains(repeats, e) || e.From != nil && e.From.Loop == body[0].Loop
	})
	share, left := 1-goesOn, 1.0
	for range iterations {
		head, next := enabling.Iteration(g, body, share)
		for _, e := range entries {
			head.Head = head.Head || len(e.Closes) > 0 && !e.Repeats(body[0].Loop) // an outer loop came back to the same node
			e.Link(head)
		}
		entries, left, share = next, left-share, share*goesOn
	}
	for _, n := range body {
		n.Flow *= max(left, 0)
	}
}
