package perfect

// This file measures a pattern before it has run.

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/headroom/headroom/core/vliw"
)

// measureKernel finds the nodes that lie on a cycle, and the cycle that the likeliest path ends in.
func (p *Pattern) measureKernel() {
	index, flow := p.index(), simple.NewDirectedGraph()
	kernel := make([]bool, len(p.nodes))
	for i, n := range p.nodes {
		for _, e := range n.Leaves() {
			if to, inside := index[e.To]; inside && to != i {
				flow.SetEdge(simple.Edge{F: simple.Node(i), T: simple.Node(to)})
			} else if inside {
				kernel[i] = true
			}
		}
	}
	for _, component := range topo.TarjanSCC(flow) {
		for _, n := range component {
			kernel[n.ID()] = kernel[n.ID()] || len(component) > 1
		}
	}
	goesOn := slices.Clone(kernel)
	staying := func(n *vliw.Node) []*vliw.Edge {
		return slices.DeleteFunc(n.Leaves(), func(e *vliw.Edge) bool {
			to, inside := index[e.To]
			return !inside || !goesOn[to]
		})
	}
	for changed := true; changed; {
		changed = false
		for i, n := range slices.Backward(p.nodes) {
			if !goesOn[i] && len(staying(n)) > 0 {
				goesOn[i], changed = true, true
			}
		}
	}
	for i, n := range p.nodes {
		if p.Processors = max(p.Processors, len(n.Issued())); kernel[i] {
			p.Kernel++
		}
	}
	p.Nodes = len(p.nodes)
	type moment struct{ cycle, iterations int }
	reached, now := map[*vliw.Node]moment{}, moment{}
	for n := p.first; goesOn[0]; now.cycle++ {
		if before, again := reached[n]; again {
			p.Cycles, p.Iterations = now.cycle-before.cycle, now.iterations-before.iterations
			return
		}
		reached[n] = now
		e := slices.MaxFunc(staying(n), func(a, b *vliw.Edge) int { return cmp.Compare(a.Share(), b.Share()) })
		n, now.iterations = e.To, now.iterations+p.progress[e]
	}
}

func (p *Pattern) index() map[*vliw.Node]int {
	index := make(map[*vliw.Node]int, len(p.nodes))
	for i, n := range p.nodes {
		index[n] = i
	}
	return index
}

// rate gives the iterations a cycle to expect, to choose among windows. It follows the
// jumps' probabilities for many cycles, and starts the loop again whenever it ends.
func (p *Pattern) rate() float64 {
	const cycles = 1500
	type way struct {
		to              int
		share, progress float64
	}
	index, ways := p.index(), make([][]way, len(p.nodes))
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
