// Line charts: measured points, and curves fitted to them.

package chart

import (
	"strings"

	"github.com/headroom/headroom/reports/doc/display"
)

// Lines plots curves against two axes. A point that an axis cannot show leaves
// a gap, and the chart says how many did.
type Lines struct {
	X, Y   Axis
	Curves []Curve
}

// A Curve is a named sequence of points.
type Curve struct {
	Name   string
	Points []Point
	Stroke Stroke
}

// A Point is a pair of values.
type Point struct{ X, Y float64 }

// A Stroke is how a curve is drawn.
type Stroke uint8

// The strokes.
const (
	Joined    Stroke = iota // markers and a line through them
	Scattered               // markers alone
	Fitted                  // dashed, in the colour of the curve before it
	Guide                   // dashed and grey, such as the ideal speedup
)

// More markers than this would hide the line that joins them.
const mostMarkers = 40

func (l Lines) layout() scene {
	markers := []marker{circle, square, triangle, diamond}
	s := scene{height: standardHeight + 30}
	var xs, ys extent
	measured, gaps := 0, 0
	for _, c := range l.Curves {
		drawn := layer{name: legendName(c.Name), color: faintInk}
		drawn.curve = curve{joined: c.Stroke != Scattered, dashed: c.Stroke == Fitted || c.Stroke == Guide}
		if !drawn.curve.dashed {
			if c.Stroke == Scattered || len(c.Points) <= mostMarkers {
				drawn.curve.marker = markers[measured%len(markers)]
			}
			measured++
		}
		if c.Stroke != Guide {
			drawn.color = seriesColor(max(measured-1, 0))
		}
		for _, p := range c.Points {
			v := l.vertex(c.Name, p)
			if v.gap {
				gaps++
			} else {
				xs.include(v.X)
				ys.include(v.Y)
			}
			drawn.curve.points = append(drawn.curve.points, v)
		}
		s.layers = append(s.layers, drawn)
	}
	if l.Y.Scale == Linear {
		ys.include(0)
	}
	s.x = l.X.ruler(xs.low, xs.high)
	s.y = l.Y.ruler(ys.low, ys.high+0.04*(ys.high-ys.low))
	s.note = leftOut(gaps, "point", "that the axes cannot show")
	return s
}

func (l Lines) vertex(name string, p Point) vertex {
	x, hasX := l.X.position(p.X)
	y, hasY := l.Y.position(p.Y)
	if !hasX || !hasY {
		return vertex{gap: true}
	}
	tip := display.Line(name) + "\n" + labelled(l.X.Label, l.X.Format(p.X)) + "\n" + labelled(l.Y.Label, l.Y.Format(p.Y))
	return vertex{Point: Point{x, y}, tip: strings.TrimSpace(tip)}
}
