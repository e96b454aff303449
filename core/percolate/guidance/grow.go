package guidance

// This file makes regions longer. Moving anything above a join leaves a copy for
// the other paths; making those copies ahead, a block at a time, keeps them few.

import (
	"container/heap"

	"github.com/headroom/headroom/core/vliw"
)

type joining struct {
	leaf  *vliw.Edge
	flow  float64
	order int
}

type joinings []joining

func (j joinings) Len() int      { return len(j) }
func (j joinings) Swap(a, b int) { j[a], j[b] = j[b], j[a] }
func (j joinings) Less(a, b int) bool {
	return j[a].flow > j[b].flow || j[a].flow == j[b].flow && j[a].order < j[b].order
}
func (j *joinings) Push(x any) { *j = append(*j, x.(joining)) }
func (j *joinings) Pop() (last any) {
	*j, last = (*j)[:len(*j)-1], (*j)[len(*j)-1]
	return last
}

// Grow gives the hottest leaves that lead to a join their own copy of the block there. It gives how many it copied.
func Grow(g *vliw.Graph, rule Rule, budget Budget) (blocks int) {
	var queue joinings
	offers, copied := 0, map[*vliw.Node]bool{}
	flowOf := func(e *vliw.Edge) float64 { return e.From.Flow * e.Share() }
	offer := func(n *vliw.Node) {
		for _, e := range n.Leaves() {
			if len(e.To.Preds) > 1 && !e.To.Head && !e.To.Final && !n.Final {
				offers++
				heap.Push(&queue, joining{e, flowOf(e), offers})
			}
		}
	}
	for _, n := range g.Nodes() {
		offer(n)
	}
	for len(queue) > 0 && queue[0].flow >= budget.LeastFlow && queue[0].flow > 0 {
		next := queue[0]
		heap.Pop(&queue)
		e, join := next.leaf, next.leaf.To
		if flow := flowOf(e); flow < next.flow { // some of it has since gone to a copy
			heap.Push(&queue, joining{e, flow, next.order})
			continue
		}
		block := blockAt(join)
		if len(join.Preds) == 1 || g.Size+len(block) > budget.Size || !rule.Grows(e, copied[join]) {
			continue
		}
		clones := g.CloneAll(block, func(inside *vliw.Edge) bool { return inside.To != join })
		for _, n := range block {
			clones[n].Flow, n.Flow = next.flow, max(n.Flow-next.flow, 0)
		}
		e.Link(clones[join])
		copied[join] = true
		blocks++
		offer(clones[block[len(block)-1]])
		offer(block[len(block)-1])
	}
	return blocks
}

// blockAt lists the nodes from one down to the next jump or join.
func blockAt(n *vliw.Node) []*vliw.Node {
	block := []*vliw.Node{n}
	for n.Tree.Jump == nil && !n.Tree.To.IsRoot() {
		n = n.Tree.To
		block = append(block, n)
	}
	return block
}
