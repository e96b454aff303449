package vliw

// This file holds a graph to the machine, and to the rules of graphs.

import (
	"errors"
	"fmt"
	"slices"
)

// Check reports the first thing that is wrong with a graph. It checks timing only if the graph is Timed.
func (g *Graph) Check() error {
	nodes := g.Nodes()
	writers, preds := make([]int32, g.Regs()), map[*Node]int{g.Entry.To: 1}
	for _, n := range nodes {
		if err := g.checkNode(n); err != nil {
			return fmt.Errorf("node %d: %w", n.ID, err)
		}
		for _, op := range n.Ops {
			writers[op.Dest]++
		}
		for _, e := range n.Leaves() {
			preds[e.To]++
		}
		for _, e := range n.Preds {
			for _, c := range e.Copies {
				writers[c.Dest]++
			}
		}
	}
	for _, n := range nodes {
		if preds[n] != len(n.Preds) {
			return fmt.Errorf("node %d lists %d predecessors and has %d", n.ID, len(n.Preds), preds[n])
		}
	}
	for r := Reg(1); int(r) < len(writers); r++ {
		if g.WrittenOnce(r) && writers[r] > 1 {
			return fmt.Errorf("%s counts as written once, and has %d writers", g.regText(r), writers[r])
		}
	}
	if g.Timed {
		return g.CheckTiming()
	}
	return nil
}

func (g *Graph) checkNode(n *Node) error {
	for e := range n.Tree.Parts() {
		if e.From != n || e.Jump == nil && (e.To == nil || e.To.Preds[e.slot] != e) {
			return errors.New("an edge is not linked")
		}
	}
	var effects []*Op
	written := make(map[Reg]bool, len(n.Ops))
	for _, op := range n.Ops {
		if op.Dest != 0 && written[op.Dest] {
			return fmt.Errorf("two operations write %s", g.regText(op.Dest))
		}
		if written[op.Dest] = true; op.MaySpeculate() {
			continue
		}
		if op.Speculative {
			return fmt.Errorf("%s runs on a path that never asked for it", g.Text(op))
		}
		// A Final node's scheduler knows which iterations meet in it, and Trips do not.
		if at := slices.IndexFunc(effects, func(other *Op) bool { return !n.Final && g.Interferes(other, op, false) }); at >= 0 {
			return fmt.Errorf("%s and %s may touch the same memory in one cycle", g.Text(effects[at]), g.Text(op))
		}
		effects = append(effects, op)
	}
	return nil
}

// CheckTiming holds every path to the latencies, the processors and the units.
func (g *Graph) CheckTiming() error {
	states := g.flights(func(_ *Edge, arriving *Flight) *Flight { return arriving })
	for _, n := range g.Nodes() {
		state := states[n]
		for _, op := range n.Issued() {
			for _, arg := range op.Args {
				if wait := state.Wait(arg); wait > 0 {
					return g.tooEarly(n, op, arg.Reg, wait)
				}
			}
			if lacking := state.Lacks(g.Target, op); lacking != "" {
				return fmt.Errorf("node %d has no free %s for %s", n.ID, lacking, g.Text(op))
			}
			state.Issue(g.Target, op)
		}
	}
	return nil
}

func (g *Graph) tooEarly(n *Node, op *Op, operand Reg, cycles int) error {
	unit := "cycles"
	if cycles == 1 {
		unit = "cycle"
	}
	return fmt.Errorf("in node %d, %s reads %s %d %s before it is ready", n.ID, g.Text(op), g.regText(operand), cycles, unit)
}
