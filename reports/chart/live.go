// The live painter: a scene as ECharts options. They are pure data, because
// go-echarts' own way to pass functions would let a name run as code; live.js
// adds the functions in the browser.

package chart

import (
	_ "embed"
	"encoding/json"
	"fmt"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"

	"github.com/headroom/headroom/reports/doc/display"
)

// LiveScript defines the JavaScript function drawChart(echarts, element, options),
// which draws what Live returns.
//
//go:embed live.js
var LiveScript string

// Live returns the chart's options for LiveScript. They are safe inside a script element.
func Live(c Chart) (json.RawMessage, error) {
	s := sceneOf(c)
	shapes := charts.NewCustom()
	curves := charts.NewLine()
	legend := []legendItem{}
	for _, l := range s.layers {
		colored := charts.WithItemStyleOpts(opts.ItemStyle{Color: display.Hex(l.color)})
		item := legendItem{Name: l.name}
		switch {
		case len(l.boxes) > 0:
			item.Icon = "rect"
			shapes.AddSeries(l.name, liveBoxes(l.boxes), colored, drawnBy("box"))
		case len(l.arrows) > 0:
			item.Icon = "path://M0,4H10V1L16,4.5L10,8V5H0Z"
			shapes.AddSeries(l.name, liveArrows(l.arrows), colored, drawnBy("arrow"))
		default:
			if l.curve.dashed {
				item.Icon = "path://M0,0H6V1.4H0ZM10,0H16V1.4H10Z"
			} else if l.curve.marker == "" {
				item.Icon = "path://M0,0H16V1.8H0Z"
			}
			curves.AddSeries(l.name, livePoints(l.curve.points), colored, l.curve.liveStyle)
		}
		if l.name != "" {
			legend = append(legend, item)
		}
	}
	shapes.Overlap(curves)

	x, y := s.x.live(), s.y.live()
	shapes.SetXAxis(x.Data).SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithXAxisOpts(x),
		charts.WithYAxisOpts(opts.YAxis{
			Type: x.Type, Show: y.Show, Name: y.Name, NameLocation: y.NameLocation, Min: y.Min, Max: y.Max,
			Inverse: y.Inverse, Data: y.Data, SplitLine: y.SplitLine, AxisLine: y.AxisLine, AxisLabel: y.AxisLabel,
		}),
		charts.WithGridOpts(opts.Grid{Height: fmt.Sprint(s.height)}),
		charts.WithTitleOpts(opts.Title{Subtitle: s.note}),
		charts.WithLegendOpts(opts.Legend{
			Show: opts.Bool(len(legend) > 0), Type: "scroll", Left: "0", Top: "4", Data: legend,
			ItemWidth: 16, ItemHeight: 10, TextStyle: &opts.TextStyle{Color: display.Hex(ink)},
		}),
	)
	if s.zoomable {
		shapes.SetGlobalOptions(charts.WithDataZoomOpts(opts.DataZoom{Type: "slider", FilterMode: "none"}))
	}
	shapes.Validate()
	return json.Marshal(shapes.JSON())
}

type legendItem struct {
	Name string `json:"name"`
	Icon string `json:"icon,omitempty"`
}

// liveTicks rides in an axis's data, which ECharts ignores on a value axis.
type liveTicks struct {
	Unit       string    `json:"unit"`
	Categories bool      `json:"categories"`
	At         []float64 `json:"at,omitempty"`
	Labels     []string  `json:"labels,omitempty"`
}

func (r ruler) live() opts.XAxis {
	ticks := liveTicks{Unit: r.unit, Categories: r.kind == categorical}
	for _, t := range r.ticks {
		ticks.Labels = append(ticks.Labels, t.label)
		if r.kind != linear {
			ticks.At = append(ticks.At, t.at)
		}
	}
	return opts.XAxis{
		Type: "value", Show: opts.Bool(r.kind != hidden), Name: r.label, NameLocation: "middle",
		Min: r.min, Max: r.max, Inverse: opts.Bool(r.downward), Data: ticks,
		AxisLine:  &opts.AxisLine{Show: opts.Bool(false), OnZero: opts.Bool(false)},
		AxisLabel: &opts.AxisLabel{Color: display.Hex(faintInk), FontSize: fontSize},
		SplitLine: &opts.SplitLine{Show: opts.Bool(len(r.gridLines()) > 0), LineStyle: &opts.LineStyle{Color: display.Hex(gridInk)}},
	}
}

// drawnBy names the function in live.js that draws a series.
func drawnBy(painter types.FuncStr) charts.SeriesOpts {
	return func(s *charts.SingleSeries) {
		s.RenderItem = painter
		s.Encode = &opts.Encode{X: []int{0, 2}, Y: []int{1, 3}}
		s.Label = &opts.Label{Color: display.Hex(ink)}
	}
}

// In all three kinds of data, an item's name is its tip.

func liveBoxes(boxes []box) []opts.CustomData {
	data := make([]opts.CustomData, len(boxes))
	for i, b := range boxes {
		data[i] = opts.CustomData{Name: b.tip, Value: [...]any{b.x0, b.y0, b.x1, b.y1, b.place, b.label}}
	}
	return data
}

func liveArrows(arrows []arrow) []opts.CustomData {
	data := make([]opts.CustomData, len(arrows))
	for i, a := range arrows {
		data[i] = opts.CustomData{Name: a.tip, Value: [...]float64{a.from.X, a.from.Y, a.to.X, a.to.Y}}
	}
	return data
}

func livePoints(points []vertex) []opts.LineData {
	data := make([]opts.LineData, len(points))
	for i, v := range points {
		data[i] = opts.LineData{Name: v.tip, Value: [...]float64{v.X, v.Y}}
		if v.gap {
			data[i].Value = [...]string{"-", "-"}
		}
	}
	return data
}

func (v curve) liveStyle(s *charts.SingleSeries) {
	s.Symbol, s.SymbolSize = string(v.marker), 7.5
	if v.marker == "" {
		s.Symbol = "none"
	}
	s.LineStyle = &opts.LineStyle{Width: 1.8}
	if v.dashed {
		s.LineStyle = &opts.LineStyle{Width: 1.3, Type: "dashed"}
	}
	if !v.joined {
		s.LineStyle.Opacity = opts.Float(0)
	}
}
