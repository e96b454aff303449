// The still painter: a scene on a gonum/plot canvas.

package chart

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/headroom/headroom/reports/doc/display"
)

const (
	px         = vg.Inch / 96
	stillWidth = 720 * px
	border     = 6 * px
	lineHeight = 20 * px
	swatch     = 22 * px
	slant      = math.Pi / 5
)

// A still is a scene with its axes and legend arranged for a fixed width.
type still struct {
	scene
	plot   *plot.Plot
	legend []legendEntry
	// Room for the legend above the plot, the note below it, and slanted names to its left.
	head, foot, side vg.Length
	// Labels above boxes are written all or none, so the widest decides.
	widestAbove vg.Length
}

type legendEntry struct {
	layer
	left, down vg.Length
}

func lettering(c color.Color, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: c, XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler,
		Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: fontSize * px},
	}
}

func textWidth(s string) vg.Length { return lettering(ink, 0, 0).Width(s) }

// write sets a line of text that is centred on the height of at.
func write(c draw.Canvas, s string, in color.Color, align text.XAlignment, at vg.Point) {
	at.Y += 1.2 * px // gonum centres the whole line, which leaves the letters low
	c.FillText(lettering(in, align, text.YCenter), at, s)
}

func newStill(c Chart) *still {
	s := &still{scene: sceneOf(c), plot: plot.New()}
	s.plot.Add(s)
	setAxis(&s.plot.X, s.x)
	setAxis(&s.plot.Y, s.y)
	if s.x.kind == categorical {
		s.fitCategoriesAcross()
	}
	if s.y.kind == categorical {
		s.plot.Y.Tick.Marker = thinned(s.y.ticks, vg.Length(s.height)*px, 15*px)
	}
	var left, down vg.Length
	for _, l := range s.layers {
		for _, b := range l.boxes {
			if b.place == above {
				s.widestAbove = max(s.widestAbove, textWidth(b.label))
			}
		}
		if l.name == "" {
			continue
		}
		width := swatch + textWidth(l.name) + 20*px
		if left+width > stillWidth-2*border {
			left, down = 0, down+lineHeight
		}
		s.legend = append(s.legend, legendEntry{l, left, down})
		left, s.head = left+width, down+lineHeight+8*px
	}
	if s.note != "" {
		s.foot = lineHeight
	}
	return s
}

func setAxis(a *plot.Axis, r ruler) {
	a.Min, a.Max, a.Padding = r.min, r.max, 0
	a.Label.Text, a.Label.Padding = r.label, 6*px
	a.Label.TextStyle = lettering(ink, a.Label.TextStyle.XAlign, a.Label.TextStyle.YAlign)
	a.Tick.Label = lettering(faintInk, a.Tick.Label.XAlign, a.Tick.Label.YAlign)
	a.Tick.Marker = thinned(r.ticks, 1, 0)
	// The grid stands in for tick marks; these only keep the labels at a distance.
	a.Tick.Length, a.Tick.Color, a.Color = 5*px, paper, paper
	if r.downward {
		a.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	}
}

// thinned keeps as many evenly spaced ticks as fit in length, when each needs room.
func thinned(ticks []tick, length, room vg.Length) plot.ConstantTicks {
	stride := max(1, int(math.Ceil(float64(room*vg.Length(len(ticks))/length))))
	var kept plot.ConstantTicks
	for group := range slices.Chunk(ticks, stride) {
		kept = append(kept, plot.Tick{Value: group[0].at, Label: group[0].label})
	}
	return kept
}

// fitCategoriesAcross slants names that would run into each other.
func (s *still) fitCategoriesAcross() {
	const length = stillWidth - 80*px
	room := length / vg.Length(len(s.x.ticks))
	if slices.ContainsFunc(s.x.ticks, func(t tick) bool { return textWidth(t.label)+6*px > room }) {
		label := &s.plot.X.Tick.Label
		label.Rotation, label.XAlign, label.YAlign = slant, text.XRight, text.YTop
		ticks := thinned(s.x.ticks, length, 26*px)
		for i := range ticks {
			ticks[i].Label = fitted(ticks[i].Label, 130*px)
		}
		s.plot.X.Tick.Marker = ticks
		s.side = max(0, textWidth(ticks[0].Label)*vg.Length(math.Cos(slant))-room/2-20*px)
	}
}

// size leaves the area inside the axes as high as the scene asks.
func (s *still) size() (width, height vg.Length) {
	trial := draw.Canvas{Rectangle: vg.Rectangle{Max: vg.Point{X: stillWidth, Y: maximumHeight * px}}}
	axes := trial.Size().Y - s.plot.DataCanvas(trial).Size().Y
	height = vg.Length(s.height)*px + axes + s.head + s.foot + 2*border
	return stillWidth, vg.Length(math.Ceil(float64(height)))
}

func (s *still) paint(on vg.Canvas) {
	width, height := s.size()
	c := draw.NewCanvas(on, width, height)
	c.SetColor(paper)
	c.Fill(c.Path())
	c = draw.Crop(c, border, -border, border, -border)
	s.plot.Draw(draw.Crop(c, s.side, 0, s.foot, -s.head))
	for _, e := range s.legend {
		e.paint(c, vg.Point{X: c.Min.X + e.left, Y: c.Max.Y - e.down - lineHeight/2})
	}
	write(c, s.note, faintInk, text.XLeft, vg.Point{X: c.Min.X, Y: c.Min.Y + lineHeight/2})
}

func (e legendEntry) paint(c draw.Canvas, left vg.Point) {
	right := left.Add(vg.Point{X: swatch - 6*px})
	switch {
	case len(e.arrows) > 0:
		paintArrow(c, e.color, left, right)
	case len(e.boxes) > 0:
		c.SetColor(e.color)
		c.Fill(vg.Rectangle{Min: left.Sub(vg.Point{Y: 5 * px}), Max: right.Add(vg.Point{Y: 5 * px})}.Path())
	default:
		e.curve.paintLine(c, e.color, []vg.Point{left, right})
		e.curve.marker.paint(c, e.color, left.Add(right).Scale(0.5))
	}
	write(c, e.name, ink, text.XLeft, left.Add(vg.Point{X: swatch}))
}

// Plot implements plot.Plotter.
func (s *still) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	at := func(p Point) vg.Point { return vg.Point{X: x(p.X), Y: y(p.Y)} }
	grid := draw.LineStyle{Color: gridInk, Width: px}
	for _, t := range s.x.gridLines() {
		c.StrokeLine2(grid, x(t.at), c.Min.Y, x(t.at), c.Max.Y)
	}
	for _, t := range s.y.gridLines() {
		c.StrokeLine2(grid, c.Min.X, y(t.at), c.Max.X, y(t.at))
	}
	for _, l := range s.layers {
		for _, b := range l.boxes {
			one, other := at(Point{b.x0, b.y0}), at(Point{b.x1, b.y1})
			one.Y, other.Y = min(one.Y, other.Y), max(one.Y, other.Y)
			s.paintBox(c, b, l.color, vg.Rectangle{Min: one, Max: other})
		}
		for _, a := range l.arrows {
			paintArrow(c, l.color, at(a.from), at(a.to))
		}
		var run []vg.Point
		for _, v := range l.curve.points {
			if v.gap {
				l.curve.paintLine(c, l.color, run)
				run = nil
				continue
			}
			run = append(run, at(v.Point))
			l.curve.marker.paint(c, l.color, at(v.Point))
		}
		l.curve.paintLine(c, l.color, run)
	}
}

func (s *still) paintBox(c draw.Canvas, b box, fill color.Color, r vg.Rectangle) {
	size, middle := r.Size(), r.Min.Add(r.Max).Scale(0.5)
	if b.x0 < b.x1 && b.y0 < b.y1 {
		// A hairline of paper parts neighbours, where a box can spare it.
		seam := vg.Point{X: min(px, size.X/6) / 2, Y: min(px, size.Y/6) / 2}
		c.SetColor(fill)
		c.Fill(vg.Rectangle{Min: r.Min.Add(seam), Max: r.Max.Sub(seam)}.Path())
	}
	switch {
	case b.place == above && s.widestAbove <= size.X+2*px:
		write(c, b.label, ink, text.XCenter, vg.Point{X: middle.X, Y: r.Max.Y + 9*px})
	case b.place == after && size.Y >= 9*px:
		write(c, b.label, ink, text.XLeft, vg.Point{X: r.Max.X + 5*px, Y: middle.Y})
	case b.place == inside && size.Y >= fontSize*px:
		write(c, fitted(b.label, size.X-8*px), ink, text.XLeft, vg.Point{X: r.Min.X + 4*px, Y: middle.Y})
	}
}

// fitted shortens a label to width. If too little would be left it keeps only
// the first word, which may be a tone's symbol, or nothing.
func fitted(label string, width vg.Length) string {
	if textWidth(label) <= width {
		return label
	}
	for cells := min(display.Width(label), int(width/(3*px))); cells >= 6; cells-- {
		if short := display.Shorten(label, cells); textWidth(short) <= width {
			return short
		}
	}
	if first, _, _ := strings.Cut(label, " "); textWidth(first) <= width {
		return first
	}
	return ""
}

func (v curve) paintLine(c draw.Canvas, in color.Color, points []vg.Point) {
	style := draw.LineStyle{Color: in, Width: 1.8 * px}
	if v.dashed {
		style.Width, style.Dashes = 1.3*px, []vg.Length{5 * px, 3 * px}
	}
	if v.joined && len(points) > 1 {
		c.StrokeLines(style, points)
	}
}

// paint draws even the circle as a polygon, because the PGF canvas misplaces arcs.
func (m marker) paint(c draw.Canvas, in color.Color, at vg.Point) {
	corners, first, radius := 16, math.Pi/2, 3.6*px
	switch m {
	case "":
		return
	case square:
		corners, first, radius = 4, math.Pi/4, 4.6*px
	case triangle:
		corners, radius = 3, 5*px
	case diamond:
		corners, radius = 4, 4.6*px
	}
	outline := make([]vg.Point, corners)
	for i := range outline {
		outline[i] = toward(at, first+2*math.Pi*float64(i)/float64(corners), radius)
	}
	c.FillPolygon(in, outline)
}

func paintArrow(c draw.Canvas, in color.Color, from, to vg.Point) {
	c.StrokeLines(draw.LineStyle{Color: in, Width: px}, []vg.Point{from, to})
	back := math.Atan2(float64(from.Y-to.Y), float64(from.X-to.X))
	c.FillPolygon(in, []vg.Point{to, toward(to, back-0.4, 7*px), toward(to, back+0.4, 7*px)})
}

func toward(from vg.Point, angle float64, distance vg.Length) vg.Point {
	sin, cos := math.Sincos(angle)
	return from.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(distance))
}
