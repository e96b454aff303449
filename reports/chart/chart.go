// Package chart describes a chart once and draws it twice: live, with
// go-echarts, and still, with gonum/plot.
//
// A kind of chart is one file with one method, which lays its description out
// as a scene of boxes, curves and arrows. The two painters know scenes only, so
// they agree with each other and a new kind changes neither.
package chart

import (
	"image/color"
	"math"

	"github.com/headroom/headroom/reports/doc/display"
)

// A Chart is one of Bars, Lines, Icicle, Gantt, Tiles and Flow.
type Chart interface{ layout() scene }

// A scene is a chart ready to paint: every coordinate is finite and linear
// (logarithms are already taken), and every string is printable.
type scene struct {
	x, y     ruler
	height   float64 // of the area inside the axes, in CSS pixels
	layers   []layer
	zoomable bool   // along x, when live
	note     string // what could not be drawn
}

// A layer is shapes of one kind and colour. If it has a name it is in the legend.
type layer struct {
	name   string
	color  color.RGBA
	boxes  []box
	arrows []arrow
	curve  curve
}

// A box is a rectangle with x0 ≤ x1 and y0 ≤ y1.
type box struct {
	x0, y0, x1, y1 float64
	label          string
	place          placement
	tip            string
}

// A placement is where a box's label goes. A label that does not fit there is
// shortened or left out.
type placement string

const (
	inside placement = ""
	above  placement = "above"
	after  placement = "after"
)

type arrow struct {
	from, to Point
	tip      string
}

type curve struct {
	points []vertex
	joined bool
	dashed bool
	marker marker
}

// A vertex is a point of a curve, or a gap in it.
type vertex struct {
	Point
	gap bool
	tip string
}

// A marker is a point's shape, by its name in ECharts. Empty means none.
type marker string

const (
	circle   marker = "circle"
	square   marker = "rect"
	triangle marker = "triangle"
	diamond  marker = "diamond"
)

const (
	standardHeight = 230
	maximumHeight  = 900
	fontSize       = 12
)

var (
	ink      = color.RGBA{0x24, 0x29, 0x2f, 0xff}
	faintInk = color.RGBA{0x5c, 0x66, 0x72, 0xff}
	gridInk  = color.RGBA{0xe3, 0xe6, 0xea, 0xff}
	paper    = color.RGBA{0xff, 0xff, 0xff, 0xff}
)

// Neighbours differ in lightness as well as hue, so they stay apart in grey.
var palette = [...]color.RGBA{
	{0x35, 0x6d, 0xa8, 0xff}, {0xe8, 0xa1, 0x3c, 0xff}, {0x2a, 0x86, 0x6e, 0xff}, {0xd9, 0x8c, 0xb3, 0xff},
	{0x5b, 0x4a, 0x94, 0xff}, {0x7f, 0xbf, 0xe3, 0xff}, {0xa8, 0x48, 0x32, 0xff}, {0xa9, 0xb0, 0x58, 0xff},
}

func seriesColor(i int) color.RGBA { return palette[i%len(palette)] }

// tint lightens c until ink can be read on it.
func tint(c color.RGBA) color.RGBA {
	lighten := func(v uint8) uint8 { return uint8(0xff - (0xff-int(v))*2/5) }
	return color.RGBA{lighten(c.R), lighten(c.G), lighten(c.B), 0xff}
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// sceneOf lays c out, and puts a note in the place of a chart with nothing in it.
func sceneOf(c Chart) scene {
	s := scene{}
	if c != nil {
		s = c.layout()
	}
	for _, l := range s.layers {
		if !l.empty() {
			return s
		}
	}
	if s.note == "" {
		s.note = "No data."
	}
	return scene{x: hiddenRuler(1), y: hiddenRuler(1), height: 8, note: s.note}
}

func (l layer) empty() bool {
	for _, v := range l.curve.points {
		if !v.gap {
			return false
		}
	}
	return len(l.boxes)+len(l.arrows) == 0
}

// legendName is a series' name, short enough for the legend.
func legendName(name string) string { return display.Shorten(display.Line(name), 40) }

// leftOut is the note for n things that were not drawn.
func leftOut(n int, noun, why string) string {
	if n == 0 {
		return ""
	}
	return "Not drawn: " + display.Count(n, noun) + " " + why + "."
}

// labelled is a line of a tip.
func labelled(name, value string) string {
	if name == "" {
		return value
	}
	return display.Line(name) + ": " + value
}
