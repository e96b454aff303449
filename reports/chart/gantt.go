// Gantt charts: who works and who waits, over time.

package chart

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

// A Gantt has a row for each iteration, segment or processor, from the top down.
type Gantt struct {
	TimeLabel string
	RowLabel  string
	Rows      []Row
	Arrows    []Arrow
}

// A Row is one timeline.
type Row struct {
	Label string
	Spans []Span
}

// A Span is a stretch of work, drawn thick, or of waiting, drawn thin.
type Span struct {
	Start, End float64
	Wait       bool
	Label      string
}

// An Arrow joins two moments, such as a store and the load that waited for it.
type Arrow struct {
	From, To Moment
	Label    string
}

// A Moment is a time on a row, which is an index into Rows.
type Moment struct {
	Row  int
	Time float64
}

func (g Gantt) layout() scene {
	work := layer{name: "work", color: tint(seriesColor(0))}
	wait := layer{name: "wait", color: seriesColor(1)}
	arrows := layer{name: "dependence", color: tone.Doacross.Color()}
	clock := Axis{Label: g.TimeLabel}
	var times extent
	unsound := 0
	// admit makes room for a shape between two moments, if both are on the chart.
	admit := func(from, to Moment) bool {
		for _, m := range []Moment{from, to} {
			if _, ok := clock.position(m.Time); !ok || m.Row < 0 || m.Row >= len(g.Rows) {
				unsound++
				return false
			}
		}
		times.include(from.Time)
		times.include(to.Time)
		return true
	}

	names := make([]string, len(g.Rows))
	for i, row := range g.Rows {
		names[i] = row.Label
		for _, span := range row.Spans {
			if !admit(Moment{i, span.Start}, Moment{i, span.End}) {
				continue
			}
			into, half, label := &work, 0.36, display.Line(span.Label)
			if span.Wait {
				into, half, label = &wait, 0.09, ""
			}
			middle := float64(i) + 0.5
			during := labelled(into.name, clock.Format(span.Start)+" to "+clock.Format(span.End))
			into.boxes = append(into.boxes, box{
				x0: min(span.Start, span.End), x1: max(span.Start, span.End), y0: middle - half, y1: middle + half,
				label: label, tip: strings.TrimSpace(display.Line(row.Label) + "\n" + during + "\n" + display.Line(span.Label)),
			})
		}
	}
	for _, a := range g.Arrows {
		if admit(a.From, a.To) {
			arrows.arrows = append(arrows.arrows, arrow{a.From.point(), a.To.point(), display.Line(a.Label)})
		}
	}

	s := scene{
		x: clock.ruler(times.low, times.high), y: categoryRuler(g.RowLabel, names),
		height: min(float64(24*len(g.Rows)), 480), zoomable: true,
		layers: slices.DeleteFunc([]layer{work, wait, arrows}, layer.empty),
		note:   leftOut(unsound, "shape", "with no place on the axes"),
	}
	s.y.downward = true
	return s
}

func (m Moment) point() Point { return Point{m.Time, float64(m.Row) + 0.5} }
