// Package perfect is Perfect Pipelining. It unwinds a loop a little at a time and
// compacts it a node at a time, with the core transformations. The code that is
// left below a finished node, and the results in flight, describe all that can
// follow; when a description comes again, the edge goes back to the node that had it.
// Conditionals and exits stay jumps, so each path keeps its own rate.
package perfect

import (
	"context"
	"errors"
	"slices"

	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/percolate/guidance"
	"github.com/headroom/headroom/core/vliw"
)

// windows are tried in turn. Operations come from that many iterations at most, which is what makes descriptions repeat.
var windows = []int{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96}

const (
	// maxEffort bounds the operations that are described for one loop, and so the time.
	maxEffort = 400_000
	// A wider window must gain this share to be worth its code, and so many may fail to before the search ends.
	leastGain, patience = 0.01, 3
)

// The reasons for leaving a loop as it is.
var (
	ErrInnerCycle   = errors.New("it has a cycle inside")
	ErrReturnsTwice = errors.New("it calls setjmp, whose second return would find the registers renamed")
	ErrNoPattern    = errors.New("no pattern formed within the budget for code")
)

// A Pattern is a pipelined loop.
type Pattern struct {
	// Window is the most iterations that are in flight.
	Window int `json:"window"`
	// Nodes and Operations count all of it, and Kernel the nodes that can repeat.
	Nodes      int `json:"nodes"`
	Kernel     int `json:"kernel_nodes"`
	Operations int `json:"operations"`

	log   percolate.Log
	first *vliw.Node
	// entry gives the registers of the first description their values.
	entry []vliw.Copy
	nodes []*vliw.Node
	// progress is how many iterations the oldest one in flight advances along each leaf.
	progress map[*vliw.Edge]int
}

// Pipeline replaces a loop, as Graph.Body gives it, by Final nodes with at most so many operations.
func Pipeline(ctx context.Context, p *percolate.Percolator, body []*vliw.Node, rule guidance.Rule, limit int) (*Pattern, error) {
	t, err := newTemplate(p.Graph, body)
	if err != nil {
		return nil, err
	}
	var best *Pattern
	bestRate, effort, misses := 0.0, maxEffort, 0
	for _, window := range windows {
		u := newUnwinder(t, rule, window, p.Log)
		if !u.run(ctx, limit, &effort) {
			break
		}
		if rate := u.rate(); rate > bestRate*(1+leastGain) {
			best, bestRate, misses = u.Pattern, rate, 0
		} else if misses++; misses == patience {
			break
		}
	}
	if best != nil {
		best.install(t)
		p.Log.Append(&best.log)
	}
	t.release()
	if best == nil {
		err = ErrNoPattern
	}
	return best, errors.Join(ctx.Err(), err)
}

func (p *Pattern) install(t *template) {
	entry := t.preheader.Tree
	entry.Copies, entry.To = p.entry, p.first
	for _, n := range p.nodes {
		n.Final, n.Loop = true, t.loop
		for _, e := range n.Leaves() {
			e.Seam = true
		}
	}
	p.Nodes, p.Kernel = len(p.nodes), p.countKernel()
}

// countKernel counts the nodes that lie on a cycle, by stripping those that nothing leads to or that lead to nothing.
func (p *Pattern) countKernel() int {
	kernel := map[*vliw.Node]bool{}
	for _, n := range p.nodes {
		kernel[n] = true
	}
	for size := -1; size != len(kernel); {
		size = len(kernel)
		for _, n := range slices.Concat(p.nodes, reversed(p.nodes)) {
			if !slices.ContainsFunc(n.Preds, func(e *vliw.Edge) bool { return kernel[e.From] }) ||
				!slices.ContainsFunc(n.Leaves(), func(e *vliw.Edge) bool { return kernel[e.To] }) {
				delete(kernel, n)
			}
		}
	}
	return len(kernel)
}

func reversed(nodes []*vliw.Node) []*vliw.Node {
	nodes = slices.Clone(nodes)
	slices.Reverse(nodes)
	return nodes
}

// rate gives the iterations a cycle to expect, to choose among windows. It follows the
// jumps' probabilities for many cycles, and starts the loop again whenever it ends.
func (p *Pattern) rate() float64 {
	const cycles = 1500
	type way struct {
		to              int
		share, progress float64
	}
	index, ways := map[*vliw.Node]int{}, make([][]way, len(p.nodes))
	for i, n := range p.nodes {
		index[n] = i
	}
	for i, n := range p.nodes {
		for _, e := range n.Leaves() {
			ways[i] = append(ways[i], way{index[e.To], e.Share(), float64(p.progress[e])}) // a way out has index 0, the first node's
		}
	}
	now, next, iterations := make([]float64, len(ways)), make([]float64, len(ways)), 0.0
	now[0] = 1
	for range cycles {
		clear(next)
		for i, share := range now {
			if share > 1e-9 {
				for _, w := range ways[i] {
					next[w.to], iterations = next[w.to]+share*w.share, iterations+share*w.share*w.progress
				}
			}
		}
		now, next = next, now
	}
	return (iterations + 1) / cycles
}
