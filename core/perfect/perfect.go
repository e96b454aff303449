// Package perfect is Perfect Pipelining. It unwinds a loop a little at a time and
// compacts it a node at a time, with the core transformations. The code that is
// left below a finished node, and the results in flight, describe all that can
// follow; when a description comes again, the edge goes back to the node that had it.
// Conditionals and exits stay jumps, so each path keeps its own rate.
package perfect

import (
	"context"
	"errors"

	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/percolate/guidance"
	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/vliw"
)

// windows are tried in turn. Operations come from that many iterations at most, which is what makes descriptions repeat.
var windows = []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96}

const (
	// effortFactor times the limit on code bounds the operations that are described for one loop, and so the time.
	effortFactor = 60
	// A wider window must gain this share to be worth its code, and so many may fail to before the search ends.
	leastGain, patience = 0.01, 3
)

// The reasons for leaving a loop as it is.
var (
	errReturnsTwice = errors.New("it calls setjmp, whose second return would find the registers renamed")
	errNoPattern    = errors.New("no pattern formed within the budget for code")
)

// A Pattern is a pipelined loop.
type Pattern struct {
	// Window is the most iterations that are in flight.
	Window int `json:"window"`
	// Nodes and Operations count all of it, and Kernel the nodes that can repeat.
	Nodes      int `json:"nodes"`
	Kernel     int `json:"kernel_nodes"`
	Operations int `json:"operations"`
	// The kernel takes Cycles for Iterations along its likeliest path.
	Cycles     int `json:"cycles"`
	Iterations int `json:"iterations"`
	// Processors is the most operations in one node, and Registers the most values that the loop keeps between two.
	Processors int `json:"processors"`
	Registers  int `json:"registers"`

	log   percolate.Log
	first *vliw.Node
	// entry gives the registers of the first description their values.
	entry []vliw.Copy
	nodes []*vliw.Node
	// progress is how many iterations the oldest one in flight advances along each leaf.
	progress map[*vliw.Edge]int
}

// Options steer the search for a pattern.
type Options struct {
	Rule guidance.Rule
	// Limit is the most operations that a pattern may have, with its prolog and exits.
	Limit int
	// Window, if not 0, is the most iterations that may be in flight.
	Window int
	// Goal, if not 0, is the cycles an iteration that no pattern can beat.
	Goal float64
}

// Pipeline replaces a loop by Final nodes. Until the graph's Recount, it can only be followed by that of other open loops.
func Pipeline(ctx context.Context, p *percolate.Percolator, loop *support.Loop, o Options) (*Pattern, error) {
	t, err := newTemplate(loop)
	if err != nil {
		return nil, err
	}
	var best *Pattern
	bestRate, effort, misses := 0.0, effortFactor*o.Limit, 0
	for _, window := range windows {
		if o.Window > 0 && window > o.Window {
			break
		}
		u := newUnwinder(t, o.Rule, window, p.Log)
		formed := u.run(ctx, o.Limit, &effort)
		if t.detach(); !formed {
			break
		}
		u.measureKernel()
		rate, reached := u.rate(), u.Iterations > 0 && float64(u.Cycles) <= o.Goal*float64(u.Iterations)+1e-9
		if misses++; rate > bestRate*(1+leastGain) || reached && rate >= bestRate {
			best, bestRate, misses = u.Pattern, rate, 0
		}
		if reached || misses == patience {
			break
		}
	}
	if best != nil {
		best.install(t)
		p.Log.Append(&best.log)
	}
	t.release()
	if best == nil {
		err = errNoPattern
	}
	return best, errors.Join(ctx.Err(), err)
}

func (p *Pattern) install(t *template) {
	entry := t.Entry
	entry.Copies, entry.To = vliw.Compose(entry.Copies, p.entry), p.first
	for _, n := range p.nodes {
		n.Final, n.Loop = true, t.Source
		for _, e := range n.Leaves() {
			e.Seam = true
		}
	}
}
