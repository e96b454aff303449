package reports

// This file shows a schedule as a grid of cycles by processors, a path at a time.

import (
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/reports/doc"
)

// Width is the most processors that one of the nodes takes.
func Width(nodes []*vliw.Node) (width int) {
	for _, n := range nodes {
		slots := 0
		for _, op := range n.Issued() {
			slots += op.Slots()
		}
		width = max(width, slots)
	}
	return width
}

// Grid shows the paths that cost most.
func Grid(r *schedule.Result, brief bool) []doc.Block { return Graph(r, brief) }
