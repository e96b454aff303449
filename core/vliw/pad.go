package vliw

// This file adds the empty nodes that latencies and busy units need.

import "slices"

// Pad makes the graph Timed. A path waits before it joins others, so that they do not wait with it.
func (g *Graph) Pad() {
	// Distances within regions come first, since the waits before joins depend on them.
	g.pad(func(e *Edge, arriving *Flight) (int, *Flight) {
		if len(e.To.Preds) > 1 {
			return 0, &Flight{}
		}
		return g.stall(e.To, arriving), arriving
	})
	distances, passes := map[use]int{}, g.passesJoins()
	g.pad(func(e *Edge, arriving *Flight) (int, *Flight) {
		cycles := g.stall(e.To, arriving)
		if len(e.To.Preds) > 1 {
			for _, p := range arriving.results {
				if u := (use{e.To, p.Reg}); p.Cycles > cycles && passes(u) {
					cycles = max(cycles, p.Cycles-g.firstRead(u, distances))
				}
			}
		}
		return cycles, arriving
	})
	g.Timed = true
}

// passesJoins tells whether a register's value may be read after a join. Most that are in flight there never are.
func (g *Graph) passesJoins() func(use) bool {
	live, joinAbove := g.Liveness(), map[*Node]*Node{}
	writtenUnder, readElsewhere := make([]*Node, g.Regs()), make([]bool, g.Regs())
	for _, n := range g.Nodes() {
		join := n
		if len(n.Preds) == 1 && n.Preds[0].From != nil {
			join = joinAbove[n.Preds[0].From]
		}
		joinAbove[n] = join
		read := func(o Operand) { readElsewhere[o.Reg] = readElsewhere[o.Reg] || writtenUnder[o.Reg] != join }
		for _, op := range n.Issued() {
			for _, arg := range op.Args {
				read(arg)
			}
		}
		for _, op := range n.Ops {
			writtenUnder[op.Dest] = join
		}
		for _, e := range n.Leaves() {
			for _, c := range e.Copies {
				read(c.Source)
			}
		}
	}
	return func(u use) bool { return live.seen[u.key()] || g.WrittenOnce(u.reg) && readElsewhere[u.reg] }
}

func (g *Graph) pad(wait func(*Edge, *Flight) (int, *Flight)) {
	stalls := map[*Edge]int{}
	g.flights(func(e *Edge, arriving *Flight) *Flight {
		cycles, state := wait(e, arriving)
		stalls[e] = cycles
		return state.Later(cycles)
	})
	for _, n := range g.Nodes() {
		for _, e := range n.Leaves() {
			for range stalls[e] {
				g.Insert(e)
			}
		}
	}
}

// stall gives the cycles until a node can run.
func (g *Graph) stall(n *Node, arriving *Flight) (cycles int) {
	wanted := make([]int, len(arriving.held))
	for _, op := range n.Issued() {
		cycles = max(cycles, arriving.Wait(op.Args...))
		if unit := g.UnitOf(op.Class); unit >= 0 && unit < len(wanted) {
			wanted[unit]++
			if mayStay := g.Units[unit].Count - wanted[unit]; mayStay >= 0 && mayStay < len(arriving.held[unit]) {
				cycles = max(cycles, arriving.held[unit][mayStay])
			}
		}
	}
	return cycles
}

// firstRead gives the fewest cycles from a node to a read of a register's value, or else the longest latency.
func (g *Graph) firstRead(start use, known map[use]int) (distance int) {
	if distance, found := known[start]; found {
		return distance
	}
	defer func() { known[start] = distance }()
	longest := int(slices.Max(g.Latency[:]))
	seen := map[use]bool{start: true}
	for front := []use{start}; len(front) > 0 && distance < longest; distance++ {
		var next []use
		reach := func(u use) {
			if !seen[u] {
				seen[u], next = true, append(next, u)
			}
		}
		for _, u := range front {
			if slices.ContainsFunc(u.node.Issued(), func(op *Op) bool { return op.Reads(u.reg) }) {
				return distance
			}
			if slices.ContainsFunc(u.node.Ops, func(op *Op) bool { return op.Dest == u.reg }) {
				continue
			}
			for _, e := range u.node.Leaves() {
				if e.Before(u.reg.Use()).Reg == u.reg {
					reach(use{e.To, u.reg})
				}
				for _, c := range e.Copies {
					if c.Source.Reg == u.reg {
						reach(use{e.To, c.Dest})
					}
				}
			}
		}
		front = next
	}
	return longest
}

// Serialize makes a sequential graph Timed by letting each operation finish before the next begins.
func (g *Graph) Serialize() {
	for _, n := range g.Nodes() {
		for _, op := range n.Issued() {
			for _, e := range n.Leaves() {
				for range g.LatencyOf(op) - 1 {
					g.Insert(e)
				}
			}
		}
	}
	g.Pad() // a unit may be held for longer still
}
