// Bar charts, grouped or single, and histograms that are already binned.

package chart

import (
	"math"

	"github.com/headroom/headroom/reports/doc/display"
)

// Bars has one group of bars for each category, and one bar in each group for
// each series. A value that the axis cannot show, such as NaN or zero on a log
// scale, has no bar but is always written out.
type Bars struct {
	Categories    []string
	CategoryLabel string
	Series        []Series
	Value         Axis
	Horizontal    bool // best for long category names
	ShowValues    bool
	Histogram     bool // the bars touch
}

// A Series has one value for each category. A lone series needs no name.
type Series struct {
	Name   string
	Values []float64
}

// At is the series' value for a category, or NaN if it has none.
func (s Series) At(category int) float64 {
	if category >= len(s.Values) {
		return math.NaN()
	}
	return s.Values[category]
}

// Measure returns a function that gives a value's bar as a fraction of the
// longest, for drawing in text. A value below the bars' base has no length.
func (b Bars) Measure() func(value float64) float64 {
	base, span := b.span()
	return func(value float64) float64 {
		if at, ok := b.Value.position(value); ok && at > base {
			return (at - base) / (span.high - base)
		}
		return 0
	}
}

// span finds where the bars start, and all that they cover.
func (b Bars) span() (base float64, span extent) {
	for _, series := range b.Series {
		for i := range b.Categories {
			if at, ok := b.Value.position(series.At(i)); ok {
				span.include(at)
			}
		}
	}
	if b.Value.Scale != Linear {
		// At 1, unless it must be lower for the least value to have a bar.
		base = min(0, math.Floor(span.low), span.low-0.04*max(1, span.high-span.low))
	}
	span.include(base)
	return base, span
}

func (b Bars) layout() scene {
	base, span := b.span()
	margin, filled := 0.03, 0.74
	if b.ShowValues {
		margin = 0.12
	}
	if b.Histogram {
		filled = 1
	}
	s := scene{
		x:      categoryRuler(b.CategoryLabel, b.Categories),
		y:      b.Value.ruler(span.low, span.high+margin*(span.high-span.low)),
		height: standardHeight,
	}
	thickness := filled / float64(len(b.Series))
	for k, series := range b.Series {
		bars := layer{name: legendName(series.Name), color: seriesColor(k)}
		for i := range b.Categories {
			start := float64(i) + (1-filled)/2 + float64(k)*thickness
			bars.boxes = append(bars.boxes, b.bar(series, i, base, start, start+thickness))
		}
		s.layers = append(s.layers, bars)
	}
	if b.Horizontal {
		s.x, s.y = s.y, s.x
		s.y.downward = true
		s.height = min(maximumHeight, float64(len(b.Categories)*(10+17*len(b.Series))))
	}
	return s
}

func (b Bars) bar(series Series, category int, base, start, end float64) box {
	value := series.At(category)
	top, drawn := b.Value.position(value)
	if !drawn {
		top = base
	}
	bar := box{x0: start, x1: end, y0: min(base, top), y1: max(base, top), place: above}
	if b.Horizontal {
		bar = box{x0: bar.y0, x1: bar.y1, y0: start, y1: end, place: after}
	}
	if b.ShowValues || !drawn {
		bar.label = b.Value.Format(value)
	}
	bar.tip = display.Line(b.Categories[category]) + "\n" + labelled(series.Name, b.Value.Format(value))
	return bar
}
