package chart

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// On random graphs, no box covers another, no line of an arrow crosses a box, and every edge has an arrow.
func TestFlowsDoNotOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 300 {
		p, edges := Panel{Nodes: make([]FlowNode, 1+random.IntN(12))}, map[[2]int]bool{}
		for i := range p.Nodes {
			p.Nodes[i].Lines = make([]FlowLine, 1+random.IntN(4))
			for range random.IntN(3) {
				to := random.IntN(len(p.Nodes))
				p.Nodes[i].Next, edges[[2]int{i, to}] = append(p.Nodes[i].Next, to), true
			}
		}
		var boxes, strokes []box
		arrows := 0
		stroke := func(a, b Point) {
			strokes = append(strokes, box{x0: min(a.X, b.X), x1: max(a.X, b.X), y0: min(a.Y, b.Y), y1: max(a.Y, b.Y)})
		}
		s := Flow{Panels: []Panel{p, p}, Kinds: []string{"any"}}.layout()
		for _, l := range s.layers {
			boxes, arrows = append(boxes, l.boxes...), arrows+len(l.arrows)
			for _, a := range l.arrows {
				stroke(a.from, a.to)
			}
			for i, v := range l.curve.points {
				if !v.gap && !l.curve.points[i+1].gap {
					stroke(v.Point, l.curve.points[i+1].Point)
				}
			}
		}
		if arrows != 2*len(edges) {
			t.Fatalf("trial %d has %d arrows for %d edges", trial, arrows, 2*len(edges))
		}
		shapes := slices.Concat(boxes, strokes)
		for i, a := range shapes {
			if a.x0 < s.x.min || a.x1 > s.x.max || a.y0 < s.y.min || a.y1 > s.y.max {
				t.Fatalf("trial %d: %+v is off the chart", trial, a)
			}
			for _, b := range boxes[:min(i, len(boxes))] {
				if a.x0 < b.x1 && b.x0 < a.x1 && a.y0 < b.y1 && b.y0 < a.y1 {
					t.Fatalf("trial %d: %+v crosses %+v", trial, a, b)
				}
			}
		}
	}
}
