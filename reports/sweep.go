package reports

// This file shows how the speedup moves with one quantity.

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/stats"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// quantityLabels is indexed by analysis.Quantity.
var quantityLabels = []string{"processors", "task cost", "sync cost", "assignment", "size"}

// Sweep is the answer of the sweep command.
func Sweep(program string, w *analysis.Sweep) *doc.Document {
	d := doc.New(fmt.Sprintf("Speedup of %s against %s", program, quantityLabels[w.Over.Quantity]), doc.Plain(heldConstant(w)), sweepFigure(w), sweepTable(w))
	if w.Over.Quantity == analysis.Size {
		d.Add(growthBlocks(w)...)
	}
	if anyPoint(w, isBounded) {
		d.Add(doc.Note(doc.Plain("These are bounds from work and span, and the chart has the upper one. Only plain doacross is scheduled on limited processors.")))
	}
	if anyPoint(w, func(p analysis.Point) bool { return p.Chosen != nil }) {
		d.Add(doc.Note(doc.Plain("At each point the best loop of each nest runs in parallel. ").Code("--json").Plain(" names them, and ").Code("--only").Plain(" fixes them.")))
	}
	return d
}

func anyPoint(w *analysis.Sweep, test func(analysis.Point) bool) bool {
	return slices.ContainsFunc(w.Curves, func(c analysis.Curve) bool { return slices.ContainsFunc(c.Points, test) })
}

func isBounded(p analysis.Point) bool { return p.Bounds != nil }

// heldConstant states the scenario without the parts that vary.
func heldConstant(w *analysis.Sweep) string {
	if len(w.By.Values) == 0 {
		return scenarioText(w.Base, w.Over.Quantity)
	}
	return scenarioText(w.Base, w.Over.Quantity, w.By.Quantity)
}

func quantityColumn(q analysis.Quantity) doc.Column {
	if q == analysis.Assign {
		return doc.TextColumn(quantityLabels[q])
	}
	return doc.IntegerColumn(quantityLabels[q])
}

func quantityCell(q analysis.Quantity, value uint64) doc.Cell {
	if q == analysis.Assign {
		return doc.Str(sim.AssignmentNames[value])
	}
	return doc.Int(value)
}

func curveName(w *analysis.Sweep, c *analysis.Curve) string {
	switch {
	case c.By == nil:
		return "simulated"
	case w.By.Quantity == analysis.Assign:
		return sim.AssignmentNames[*c.By]
	case w.By.Quantity == analysis.Procs:
		return display.Count(*c.By, "processor")
	}
	return quantityLabels[w.By.Quantity] + " " + display.Integer(*c.By)
}

func sweepTable(w *analysis.Sweep) *doc.Table {
	type row struct {
		analysis.Point
		by *uint64
	}
	var rows []row
	for _, curve := range w.Curves {
		for _, point := range curve.Points {
			rows = append(rows, row{point, curve.By})
		}
	}
	over, by := w.Over.Quantity, w.By.Quantity
	bounded, failed := anyPoint(w, isBounded), anyPoint(w, func(p analysis.Point) bool { return p.Failure != "" })
	speedup := func(r row) doc.Cell { return doc.Num(r.Speedup) }
	efficiency := doc.PercentColumn("efficiency").Explained("The speedup over the processors")
	return tableOf(rows, []column[row]{
		{quantityColumn(by), len(w.By.Values) > 0, func(r row) doc.Cell { return quantityCell(by, *r.by) }},
		{quantityColumn(over), true, func(r row) doc.Cell { return quantityCell(over, r.Value) }},
		{doc.IntegerColumn("sequential ticks"), over == analysis.Size, func(r row) doc.Cell { return doc.Int(r.Sequential) }},
		{doc.IntegerColumn("parallel ticks"), !bounded, func(r row) doc.Cell { return doc.Int(r.Parallel) }},
		{doc.RatioColumn("speedup"), !bounded, speedup},
		{doc.RatioColumn("speedup at least"), bounded, func(r row) doc.Cell { return doc.Num(r.Bounds.LeastSpeedup) }},
		{doc.RatioColumn("speedup at most"), bounded, speedup},
		{efficiency, over == analysis.Procs && !bounded, func(r row) doc.Cell { return doc.Num(r.Speedup / float64(r.Value)) }},
		{doc.TextColumn("failure"), failed, func(r row) doc.Cell { return doc.Str(r.Failure) }},
	})
}

func growthBlocks(w *analysis.Sweep) []doc.Block {
	table := doc.NewTable(doc.TextColumn("quantity"), doc.TextColumn("law"), doc.TextColumn("fitted to size n"),
		doc.PercentColumn("worst error").Explained("The greatest distance of a point from the law"), doc.DecimalColumn("R²"))
	for _, curve := range w.Curves {
		if curve.Growth == nil {
			continue
		}
		names := []string{"speedup", "sequential ticks", "parallel ticks"}
		for i, g := range []*stats.Growth{curve.Growth.Speedup, curve.Growth.Sequential, curve.Growth.Parallel} {
			if curve.By != nil {
				names[i] += ", " + curveName(w, &curve)
			}
			row := table.Add(doc.Str(names[i]), doc.Str(g.Law), doc.Str(g.Formula), doc.Num(math.Round(1e4*g.WorstError)/1e4), doc.Num(g.RSquared).ShownAs(fmt.Sprintf("%.4f", g.RSquared)))
			if !g.Good {
				row.Detail(doc.Emphasis("a poor fit").Plain(": no law follows these points closely; larger sizes may settle it"))
			} else if g.Rival != "" {
				row.Detail(doc.Plainf("%s fits almost as well; a wider range of sizes would tell them apart", g.Rival))
			}
		}
	}
	if len(table.Rows) == 0 {
		return []doc.Block{doc.Note(doc.Plainf("A growth law needs runs that succeed at %d sizes or more.", stats.LeastSizes))}
	}
	return []doc.Block{table}
}

func sweepFigure(w *analysis.Sweep) doc.Figure {
	label := quantityLabels[w.Over.Quantity]
	figure := doc.Figure{Caption: doc.Plainf("Speedup against %s.", label)}
	values := w.Over.Values
	if w.Over.Quantity == analysis.Assign || values[0] == 0 && len(values) > 2 && spreadsWidely(values[1:]) {
		figure.Chart = sweepBars(w)
		return figure
	}
	lines := chart.Lines{X: chart.Axis{Label: label}, Y: speedupAxis(chart.Linear)}
	if values[0] > 0 && spreadsWidely(values) {
		lines.X.Scale = chart.Log2
		// A logarithmic axis has no zero, and would make much of a curve that is nearly flat.
		first := w.Curves[0].Points[0].Speedup
		if w.Over.Quantity == analysis.Procs || anyPoint(w, func(p analysis.Point) bool { return p.Speedup >= 4*first }) {
			lines.Y.Scale = chart.Log2
		}
	}
	for _, curve := range w.Curves {
		lines.Curves = append(lines.Curves, sweptCurves(w, &curve, lines.X.Scale)...)
	}
	if w.Over.Quantity == analysis.Procs {
		lines.Curves = append(lines.Curves, idealCurve(lines.Curves[0]))
	}
	figure.Chart = lines
	return figure
}

// spreadsWidely reports whether sorted values are nearer to growing by a factor than by a step.
func spreadsWidely(values []uint64) bool {
	first, middle, last := float64(values[0]), float64(values[(len(values)-1)/2]), float64(values[len(values)-1])
	return last >= 8*first && middle < (math.Sqrt(first*last)+(first+last)/2)/2
}

// sweptCurves are the points, and the law that was fitted to them.
func sweptCurves(w *analysis.Sweep, c *analysis.Curve, scale chart.Scale) []chart.Curve {
	measured := chart.Curve{Name: curveName(w, c)}
	for _, p := range c.Points {
		if p.Failure == "" {
			measured.Points = append(measured.Points, chart.Point{X: float64(p.Value), Y: p.Speedup})
		}
	}
	if c.Growth == nil || !c.Growth.Speedup.Good {
		return []chart.Curve{measured}
	}
	measured.Stroke = chart.Scattered
	fitted := chart.Curve{Name: "fit: " + c.Growth.Speedup.Formula, Stroke: chart.Fitted}
	sizes, first, last := make([]float64, 40), measured.Points[0].X, measured.Points[len(measured.Points)-1].X
	if scale == chart.Linear {
		floats.Span(sizes, first, last)
	} else {
		floats.LogSpan(sizes, first, last)
	}
	for _, n := range sizes {
		fitted.Points = append(fitted.Points, chart.Point{X: n, Y: c.Growth.Speedup.At(n)})
	}
	return []chart.Curve{measured, fitted}
}

// sweepBars suits values that no axis can space: names, or costs that run from none to very many.
func sweepBars(w *analysis.Sweep) chart.Bars {
	bars := chart.Bars{CategoryLabel: quantityLabels[w.Over.Quantity], Value: speedupAxis(chart.Linear), ShowValues: len(w.Curves) <= 2}
	for _, value := range w.Over.Values {
		bars.Categories = append(bars.Categories, quantityCell(w.Over.Quantity, value).Raw())
	}
	for _, curve := range w.Curves {
		series := chart.Series{}
		if curve.By != nil {
			series.Name = curveName(w, &curve)
		}
		for _, p := range curve.Points {
			if series.Values = append(series.Values, p.Speedup); p.Failure != "" {
				series.Values[len(series.Values)-1] = math.NaN()
			}
		}
		bars.Series = append(bars.Series, series)
	}
	return bars
}
