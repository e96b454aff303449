// Package enabling is the enabling level of Percolation Scheduling: it reshapes
// loops and calls so that the core transformations have more to work on.
// Loop Quantization, which belongs here too, has a package of its own.
package enabling

import (
	"math"

	"github.com/headroom/headroom/core/vliw"
)

// Iteration copies a loop's body, as Graph.Bodies gives it. It gives the copy's
// head, which nothing leads to yet, and the leaves that start the next iteration.
func Iteration(g *vliw.Graph, body []*vliw.Node, share float64) (head *vliw.Node, repeats []*vliw.Edge) {
	clones := g.CloneAll(body, func(e *vliw.Edge) bool { return e.To != body[0] })
	for _, n := range body {
		clones[n].Flow *= share
		for _, e := range clones[n].Leaves() {
			if e.To == body[0] && e.Repeats(body[0].Loop) {
				repeats = append(repeats, e)
			}
		}
	}
	head = clones[body[0]]
	head.Head = false
	return head, repeats
}

// Repeats lists the leaves that start a loop's next iteration, and gives the share of iterations that take one.
func Repeats(body []*vliw.Node) (repeats []*vliw.Edge, share float64) {
	for _, e := range body[0].Preds {
		if e.Repeats(body[0].Loop) {
			repeats, share = append(repeats, e), share+e.From.Flow*e.Share()
		}
	}
	if body[0].Flow == 0 {
		return repeats, 0
	}
	return repeats, min(share/body[0].Flow, 1)
}

// Unwind makes a loop's body so many iterations long. Each keeps its exit tests, so any trip count is right.
func Unwind(g *vliw.Graph, body []*vliw.Node, times int) {
	first, goesOn := Repeats(body)
	var total float64
	for k := range times {
		total += math.Pow(goesOn, float64(k))
	}
	next := body[0]
	for k := times - 1; k > 0; k-- {
		head, repeats := Iteration(g, body, math.Pow(goesOn, float64(k))/total)
		for _, e := range repeats {
			e.Link(next)
		}
		next = head
	}
	for _, e := range first {
		e.Link(next)
	}
	for _, n := range body {
		n.Flow /= total
	}
}
