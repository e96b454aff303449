// Tile diagrams: labelled boxes on a grid, with arrows between them.

package chart

import (
	"cmp"
	"slices"
	"strings"

	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

// Tiles is a diagram whose rows run from the top down. Without Columns it has no horizontal axis.
type Tiles struct {
	Rows, Columns         []string
	RowLabel, ColumnLabel string
	// Kinds name the colours in the legend.
	Kinds []string
	Tiles []Tile
	// Pointers share one entry in the legend.
	Pointers     []Pointer
	PointerLabel string
}

// A Tile covers a Place. Its Kind indexes Kinds.
type Tile struct {
	Place
	Kind   int
	Label  string
	Detail string // shown when the tile is pointed at
}

// A Place is Width columns of one row.
type Place struct{ Row, Column, Width int }

// A Pointer is an arrow from one place to another.
type Pointer struct {
	From, To Place
	Label    string
}

const (
	tileRow = 30
	// tileRim is how far from a tile's middle an arrow ends, to keep clear of its label.
	tileRim = 0.3
)

func (c Tiles) layout() scene {
	layers, width, unsound := make([]layer, len(c.Kinds)), len(c.Columns), 0
	for kind, name := range c.Kinds {
		layers[kind] = layer{name: legendName(name), color: tint(seriesColor(kind))}
	}
	for _, t := range c.Tiles {
		if !c.holds(t.Place) || t.Kind < 0 || t.Kind >= len(c.Kinds) {
			unsound++
			continue
		}
		width = max(width, t.Column+t.Width)
		layers[t.Kind].boxes = append(layers[t.Kind].boxes, box{
			x0: float64(t.Column), x1: float64(t.Column + t.Width), y0: float64(t.Row) + 0.04, y1: float64(t.Row) + 0.96,
			label: display.Line(t.Label), tip: strings.Join(append([]string{display.Line(c.Kinds[t.Kind])}, display.Lines(t.Detail)...), "\n"),
		})
	}
	arrows := layer{name: legendName(c.PointerLabel), color: tone.Doacross.Color()}
	for _, p := range c.Pointers {
		if !c.holds(p.From) || !c.holds(p.To) {
			unsound++
			continue
		}
		arrows.arrows = append(arrows.arrows, arrow{p.From.facing(p.To), p.To.facing(p.From), display.Line(p.Label)})
	}
	s := scene{
		x: hiddenRuler(float64(width)), y: categoryRuler(c.RowLabel, c.Rows),
		height: min(float64(tileRow*len(c.Rows)), maximumHeight),
		layers: slices.DeleteFunc(append(layers, arrows), layer.empty),
		note:   leftOut(unsound, "shape", "with no place on the grid"),
	}
	if len(c.Columns) > 0 {
		s.x = categoryRuler(c.ColumnLabel, c.Columns)
	}
	s.y.downward = true
	return s
}

func (c Tiles) holds(p Place) bool {
	return p.Row >= 0 && p.Row < len(c.Rows) && p.Column >= 0 && p.Width > 0 && (len(c.Columns) == 0 || p.Column+p.Width <= len(c.Columns))
}

// facing is where an arrow between two places meets the first.
func (p Place) facing(other Place) Point {
	at := Point{float64(p.Column) + float64(p.Width)/2, float64(p.Row) + 0.5}
	switch {
	case other.Row < p.Row:
		at.Y -= tileRim
	case other.Row > p.Row:
		at.Y += tileRim
	default: // it passes under the labels
		at.X, at.Y = at.X+tileRim*float64(cmp.Compare(other.Column, p.Column)), at.Y+tileRim
	}
	return at
}
