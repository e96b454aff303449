package guidance

// This file compacts a graph from the top of each region down. It opens an empty
// node above the code that is left, fills it with the best operations that can
// move up to it, and goes on along each of its leaves.

import (
	"cmp"
	"context"
	"slices"

	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/vliw"
)

// A node is filled from the next so many operations, which keeps the time linear in the size of a function.
const widestWindow, windowPerProcessor = 768, 96

// A Compactor fills nodes.
type Compactor struct {
	*percolate.Percolator
	Rule   Rule
	Budget Budget
	// Priority orders the operations that could move. Path is the share of the node's runs that reach one.
	Priority func(op *vliw.Op, path float64) float64
	// FirstOp is the least ID that will be met, so that a small piece of a large graph needs few memos.
	FirstOp int

	memos []memo
	// path changes when the filling turns to another path, which makes every memo stale.
	path, cycle int32
	candidates  []candidate
}

// A memo saves following an operation's route in every cycle.
type memo struct {
	path    int32
	blocker *vliw.Op
	// notBefore is the first cycle worth another try.
	notBefore            int32
	free, chosen, placed bool
}

type candidate struct {
	op   *vliw.Op
	node *vliw.Node
	// guard is the nearest jump above it, and above counts the operations there.
	guard    *vliw.Op
	above    int
	share    float64
	priority float64
}

// NewCompactor prefers operations that are likely to be needed, and have much waiting for them.
func NewCompactor(p *percolate.Percolator, rule Rule, budget Budget) *Compactor {
	return &Compactor{Percolator: p, Rule: rule, Budget: budget,
		Priority: func(op *vliw.Op, path float64) float64 { return path * float64(op.Rank) }}
}

// Compact schedules every region that is not Final, the hottest first, since those deserve the budget.
func (c *Compactor) Compact(ctx context.Context) error {
	type opening struct {
		node   *vliw.Node
		flight *vliw.Flight
	}
	roots := slices.DeleteFunc(c.Roots(), func(n *vliw.Node) bool { return n.Final || n.IsEmpty() && n.Tree.To.IsRoot() })
	slices.SortStableFunc(roots, vliw.HotterFirst)
	arriving := map[*vliw.Node]*vliw.Flight{}
	for _, root := range roots {
		arriving[root] = &vliw.Flight{}
	}
	for _, root := range roots {
		rank(c.Graph, root)
		for open := []opening{{root, arriving[root].Later(0)}}; len(open) > 0; open = open[1:] {
			c.Turn()
			for n, flight := open[0].node, open[0].flight; n != nil; {
				if err := ctx.Err(); err != nil {
					return err
				}
				c.Fill(n, flight)
				filled, likeliest := flight, likeliestLeaf(n)
				leaves := n.Leaves()
				n = nil
				for _, e := range leaves {
					switch next := filled.Next(c.Target, e.Copies); {
					case e.To.IsRoot():
						cmp.Or(arriving[e.To], next).Merge(next)
					case e == likeliest:
						n, flight = e.To, next
					default:
						open = append(open, opening{e.To, next})
					}
				}
			}
		}
	}
	return nil
}

// likeliestLeaf is the one whose path kept the original operations when jumps moved up.
func likeliestLeaf(n *vliw.Node) *vliw.Edge {
	e := n.Tree
	for e.Then != nil {
		if e.Jump.Taken < 0.5 {
			e = e.Else
		} else {
			e = e.Then
		}
	}
	return e
}

// Turn must come before a Fill that does not follow the last one along its likeliest leaf.
func (c *Compactor) Turn() { c.path++ }

func (c *Compactor) memo(op *vliw.Op) *memo {
	if missing := c.OpIDs() - c.FirstOp - len(c.memos); missing > 0 {
		c.memos = append(c.memos, make([]memo, missing)...)
	}
	m := &c.memos[int(op.ID)-c.FirstOp]
	if m.path != c.path {
		*m = memo{path: c.path}
	}
	return m
}

// Fill moves a node's contents down, and fills it from the code below, which must be sequential.
// The flight is the machine's state there, and takes what is issued.
func (c *Compactor) Fill(n *vliw.Node, flight *vliw.Flight) {
	c.cycle++
	c.Delete(c.Vacate(n))
	var jumps []candidate
	// A move can free a store that waited for a load, or a jump that waited for all above it.
	for again := true; again; {
		again = false
		for _, k := range c.survey(n, flight) {
			if flight.Lacks(c.Target, k.op) != "" {
				continue
			}
			if k.op.Kind < vliw.Jump {
				again = c.move(k, n, flight) || again
			} else if k.guard == nil || c.memo(k.guard).chosen {
				flight.Issue(c.Target, k.op)
				c.memo(k.op).chosen, jumps, again = true, append(jumps, k), true
			}
		}
		again = again && !flight.IsFull(c.Target)
	}
	// Jumps go last, so that they split only the operations that are left.
	for _, k := range jumps {
		_, left := c.MoveJump(k.op, k.node.Preds[0], n)
		c.memo(k.op).placed = true
		for _, half := range left {
			c.Delete(half)
		}
	}
}

func (c *Compactor) move(k candidate, to *vliw.Node, flight *vliw.Flight) bool {
	route, merged := c.MoveOp(k.op, k.node.Preds[0], to)
	if route.Rule != percolate.Free {
		c.memo(k.op).free = false
		return false
	}
	if c.memo(k.op).placed = true; !merged {
		flight.Issue(c.Target, k.op)
	}
	c.Delete(k.node)
	return true
}

// survey lists what could move up to a node now, best first. It looks down the likeliest paths first.
func (c *Compactor) survey(top *vliw.Node, flight *vliw.Flight) []candidate {
	c.candidates = c.candidates[:0]
	window, room := widestWindow, c.Budget.Size-c.Size
	if c.Procs > 0 {
		window = min(window, windowPerProcessor*c.Procs)
	}
	for fronts := []candidate{{node: top.Tree.To, share: 1}}; len(fronts) > 0 && window > 0; {
		best := 0
		for i, f := range fronts {
			if f.share > fronts[best].share {
				best = i
			}
		}
		k := fronts[best]
		fronts = slices.Delete(fronts, best, best+1)
		for ; !k.node.IsRoot() && window > 0; k.node = k.node.Tree.To {
			for _, k.op = range k.node.Ops {
				if window--; k.share >= 0.5 || !c.holdsUnit(k.op) {
					c.consider(k, top, flight)
				}
				k.above++
			}
			fork := k.node.Tree
			if k.op = fork.Jump; k.op == nil {
				continue
			}
			if window--; k.above == 0 || k.above <= room && top.Flow*k.share >= c.Budget.LeastFlow {
				if c.consider(k, top, flight) || c.memo(k.op).chosen {
					room -= k.above
				}
			}
			fronts = c.beyond(fronts, k, fork)
			break
		}
	}
	slices.SortStableFunc(c.candidates, func(a, b candidate) int { return cmp.Compare(b.priority, a.priority) })
	return c.candidates
}

// holdsUnit reports whether an operation would get in the way of later cycles, even if it is not needed.
func (c *Compactor) holdsUnit(op *vliw.Op) bool {
	unit := c.UnitOf(op.Class)
	return unit >= 0 && c.Units[unit].Busy > 1
}

func (c *Compactor) beyond(fronts []candidate, k candidate, fork *vliw.Edge) []candidate {
	if fork.Then == nil {
		return fronts
	}
	for i, way := range [2]float64{fork.Jump.Taken, 1 - fork.Jump.Taken} {
		if c.Rule.Follows(way, k.share*way) {
			fronts = append(fronts, candidate{node: [2]*vliw.Edge{fork.Then, fork.Else}[i].To, guard: fork.Jump, above: k.above, share: k.share * way})
		}
	}
	return fronts
}

// consider adds a candidate if nothing stops it and its operands are ready.
func (c *Compactor) consider(k candidate, top *vliw.Node, flight *vliw.Flight) bool {
	m := c.memo(k.op)
	if m.chosen || m.notBefore > c.cycle || m.blocker != nil && !c.memo(m.blocker).placed {
		return false
	}
	if !m.free {
		route := c.Route(k.op, k.node.Preds[0], top)
		if m.blocker, m.free = route.Blocker, route.Rule == percolate.Free; route.At == top {
			m.blocker, m.notBefore = nil, c.cycle+1
		} else if m.free {
			m.notBefore = c.cycle + int32(flight.Wait(route.Args...))
		}
		if !m.free || m.notBefore > c.cycle {
			return false
		}
	}
	k.priority = c.Priority(k.op, k.share)
	c.candidates = append(c.candidates, k)
	return true
}
