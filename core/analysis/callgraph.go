package analysis

// This file finds which functions a run called recursively, and through which others.

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/headroom/headroom/core/trace"
)

// A callGraph is a trace.Sink.
type callGraph struct {
	code  trace.Code
	nest  trace.Nest
	graph *simple.DirectedGraph
	// lastCaller is 1 + the function that last called each, which spares most look-ups.
	lastCaller []uint32
	open       []int
	recursed   []bool
	stack      []uint32
}

func newCallGraph(p *trace.Program) *callGraph {
	n := len(p.Functions)
	g := &callGraph{graph: simple.NewDirectedGraph(), lastCaller: make([]uint32, n), open: make([]int, n), recursed: make([]bool, n)}
	for id := range n {
		g.graph.AddNode(simple.Node(id))
	}
	g.code = trace.NewCode(p, nil, func(s trace.Step, _ *trace.Instruction) bool {
		return s.Kind == trace.Call || s.Kind == trace.Return || s.Kind == trace.Unwind
	})
	g.nest = trace.NewNest(p, g)
	return g
}

func (g *callGraph) Consume(events []trace.Event) error {
	return g.code.Interpret(events, g.nest.Follow)
}

func (g *callGraph) Finish() error    { return nil }
func (g *callGraph) BeginLoop(uint32) {}
func (g *callGraph) Iterate()         {}
func (g *callGraph) EndLoop(bool)     {}

func (g *callGraph) Enter(function uint32) {
	if n := len(g.stack); n > 0 && g.stack[n-1] != function && g.lastCaller[function] != g.stack[n-1]+1 {
		g.lastCaller[function] = g.stack[n-1] + 1
		g.graph.SetEdge(simple.Edge{F: simple.Node(g.stack[n-1]), T: simple.Node(function)})
	}
	g.recursed[function] = g.recursed[function] || g.open[function] > 0
	g.open[function]++
	g.stack = append(g.stack, function)
}

func (g *callGraph) Leave() {
	g.open[g.stack[len(g.stack)-1]]--
	g.stack = g.stack[:len(g.stack)-1]
}

// A cycle is the functions that call each other, or the one that calls itself.
type cycle struct {
	functions []uint32
	// level counts the cycles on the longest chain of calls that leads to this one.
	level int
}

func (g *callGraph) cycles() (cycles []cycle) {
	level := make([]int, len(g.open))
	for _, component := range slices.Backward(topo.TarjanSCC(g.graph)) { // callers first
		var c cycle
		for _, node := range component {
			c.functions, c.level = append(c.functions, uint32(node.ID())), max(c.level, level[node.ID()])
		}
		slices.Sort(c.functions)
		below := c.level
		if slices.ContainsFunc(c.functions, func(f uint32) bool { return g.recursed[f] }) {
			cycles, below = append(cycles, c), below+1
		}
		for _, node := range component {
			for callees := g.graph.From(node.ID()); callees.Next(); {
				level[callees.Node().ID()] = max(level[callees.Node().ID()], below)
			}
		}
	}
	slices.SortFunc(cycles, func(a, b cycle) int {
		return cmp.Or(cmp.Compare(a.level, b.level), cmp.Compare(a.functions[0], b.functions[0]))
	})
	return cycles
}
