package reports

// This file shows how trip counts, iteration costs and dependence distances are distributed.

import (
	"math"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/stats"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// Stats is the answer of the stats command, for the given loops together.
func Stats(p *analysis.Profile, subject string, loops []analysis.Loop, brief bool) *doc.Document {
	d := doc.New("Distributions in "+subject, distributionBlocks(p.Distributions(loops...))...)
	if len(loops) > 1 {
		d.Add(doc.NewSection("By loop", loopStatsTable(p, loops, brief)))
	}
	return d
}

// A quantity is one distribution, with the words for it.
type quantity struct {
	name, unit, counted, caption string
	summary                      stats.Summary
}

func distributionBlocks(d analysis.Distributions) []doc.Block {
	table := doc.NewTable(doc.TextColumn("quantity"), doc.IntegerColumn("count"), doc.DecimalColumn("mean"), doc.DecimalColumn("deviation"),
		doc.IntegerColumn("min"), doc.DecimalColumn("p25").IfRoom(), doc.DecimalColumn("median"), doc.DecimalColumn("p75").IfRoom(),
		doc.DecimalColumn("p90").IfRoom(), doc.DecimalColumn("p99").IfRoom(), doc.IntegerColumn("max"), imbalanceColumn())
	blocks, approximate := []doc.Block{shares(d), table}, false
	var figures []doc.Block
	for _, q := range []quantity{
		{"trips", "trips", "invocations", "Trip counts.", d.Trips},
		{"ticks", "ticks", "iterations", "Iteration costs, with inner loops and calls.", d.Costs},
		{"distance", "distance", "dependences", "Distances of carried dependences, in iterations.", d.Distances},
	} {
		s := &q.summary
		if s.Count == 0 {
			continue
		}
		deviation := doc.Num(s.Deviation)
		if s.Approximate {
			deviation, approximate = deviation.ShownAs("≈"+display.Number(s.Deviation)), true
		}
		table.Add(doc.Str(q.name), doc.Int(s.Count), number(s.Mean), deviation, doc.Int(s.Min), quantile(s, s.P25), quantile(s, s.Median),
			quantile(s, s.P75), quantile(s, s.P90), quantile(s, s.P99), doc.Int(s.Max), doc.Num(s.Imbalance))
		if len(s.Bins) > 1 {
			figures = append(figures, histogram(q))
		}
	}
	if approximate {
		blocks = append(blocks, doc.Plainf("Values from %d up share buckets, so a figure marked ≈ may be off by 3%% of a value. All others are exact.", stats.ExactBelow))
	}
	return append(blocks, figures...)
}

func imbalanceColumn() doc.Column {
	return doc.RatioColumn("imbalance").Explained("The greatest value over the mean")
}

func number(v float64) doc.Cell { return doc.Num(v).ShownAs(display.Number(v)) }

// quantile marks a value that stands for a bucket of several.
func quantile(s *stats.Summary, v float64) doc.Cell {
	if s.Approximate && v >= stats.ExactBelow {
		return doc.Num(v).ShownAs("≈" + display.Number(math.Round(v)))
	}
	return number(v)
}

func shares(d analysis.Distributions) doc.Text {
	if d.Trips.Count == 0 {
		return doc.Plain("No loop ran.")
	}
	text := doc.Emphasis(display.Percent(d.ShortInvocations)).Plainf(" of invocations make fewer than %d trips", analysis.FewTrips)
	if d.Costs.Count > 0 {
		text = text.Plain(", and ").Emphasis(display.Percent(d.ShortIterations)).Plainf(" of iterations take fewer than %d ticks", analysis.FewTicks)
	}
	if d.Distances.Count == 0 {
		return text.Plain(". No dependence has a distance.")
	}
	return text.Plain(". ").Emphasis(display.Percent(d.DistanceOne)).Plain(" of dependence distances are 1.")
}

// Up to so many bars have room for both ends of their ranges, and for values, which show the shares too small to see.
const labelledBins = 12

func histogram(q quantity) doc.Figure {
	bars := chart.Bars{CategoryLabel: q.unit, Series: []chart.Series{{}}, Value: chart.Axis{Label: "share of " + q.counted, Unit: "%"}, Histogram: true}
	bars.ShowValues = len(q.summary.Bins) <= labelledBins
	crowded := !bars.ShowValues && q.summary.Max >= stats.ExactBelow
	if crowded {
		bars.CategoryLabel += ", from"
	}
	for _, bin := range q.summary.Bins {
		if crowded {
			bin.High = bin.Low
		}
		bars.Categories = append(bars.Categories, span(bin.Low, bin.High))
		bars.Series[0].Values = append(bars.Series[0].Values, 100*float64(bin.Count)/float64(q.summary.Count))
	}
	return doc.Figure{Chart: bars, Caption: doc.Plain(q.caption)}
}

func loopStatsTable(p *analysis.Profile, loops []analysis.Loop, brief bool) *doc.Table {
	table := doc.NewTable(doc.CodeColumn("loop"), doc.CodeColumn("function").IfRoom(), doc.PercentColumn("time"), doc.IntegerColumn("invocations").IfRoom(),
		doc.DecimalColumn("mean trips"), doc.DecimalColumn("mean ticks"), imbalanceColumn().Explained("The costliest iteration over the mean"),
		doc.DecimalColumn("mean distance").IfRoom())
	for _, loop := range loops {
		d := p.Distributions(loop)
		var ticks, imbalance, distance doc.Cell
		if d.Costs.Count > 0 {
			ticks, imbalance = number(d.Costs.Mean), doc.Num(d.Costs.Imbalance)
		}
		if d.Distances.Count > 0 {
			distance = number(d.Distances.Mean)
		}
		table.Add(doc.Str(loop.Name), doc.Str(loop.Function), doc.Num(loop.Share), doc.Int(loop.Invocations), number(d.Trips.Mean), ticks, imbalance, distance)
	}
	if brief {
		return table.Top(briefLoops)
	}
	return table
}
