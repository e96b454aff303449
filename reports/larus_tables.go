package reports

// This file shows the 1990 paper's tables, with our results beside its own.

import (
	"math"
	"slices"
	"strconv"

	"github.com/headroom/headroom/core/larus"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// LarusCaveat must stand once wherever the paper's figures do.
func LarusCaveat(runs []*larus.Run) doc.Notice {
	text := doc.Plain("The programs are stand-ins: of the same kinds as the paper's, but other code, so the figures need not agree. ")
	if runs[0].StandsFor == "" {
		text = doc.Plain("The paper did not measure this run of ").Code(runs[0].Program).Plain("; its own six programs are listed for comparison. ")
	}
	return doc.Note(text.Plain("Columns headed “paper” are as printed in Larus 1990, and the others were measured just now. ").
		Code("1990").Plain(" counts the dependences that the paper's simulator could see. ").
		Code("exact").Plain(" adds those in registers and on every earlier read, and drops those from reusing freed memory."))
}

// LarusSizes is the paper's Table 1.
func LarusSizes(sizes []larus.Size) *doc.Table {
	table := doc.NewTable(
		doc.CodeColumn("program"), doc.IntegerColumn("lines").Explained("Of the source files that hold traced code"),
		doc.IntegerColumn("ticks").Explained("Sequential time, which is the same under both models"),
		doc.CodeColumn("paper's program"), doc.TextColumn("purpose").IfRoom(), doc.IntegerColumn("paper lines"), doc.IntegerColumn("paper ticks"),
	)
	for _, size := range sizes {
		cells := make([]doc.Cell, 3)
		if size.Program != "" {
			cells[0], cells[2] = doc.Str(size.Program), doc.Int(size.Ticks)
		}
		if size.Lines > 0 {
			cells[1] = doc.Int(size.Lines)
		}
		if p := size.Paper; p != nil {
			cells = append(cells, doc.Str(p.Name), doc.Str(p.Purpose), doc.Int(p.Lines), doc.Int(p.Ticks))
		}
		table.Add(cells...)
	}
	return table
}

// LarusSpeedups is any of its other tables. It names each row's scenario if they differ.
func LarusSpeedups(rows []larus.Row) *doc.Table {
	some := func(holds func(larus.Row) bool) bool { return slices.ContainsFunc(rows, holds) }
	improves := some(func(r larus.Row) bool { return r.Exact.Improvement > 0 })
	const gainHelp = "The paper's “improvement”: the speedup over that without this change"
	return tableOf(rows, []column[larus.Row]{
		{doc.TextColumn("strategy"), some(func(r larus.Row) bool { return r.Strategy != rows[0].Strategy }), func(r larus.Row) doc.Cell { return doc.Str(r.Strategy) }},
		{doc.TextColumn("ignoring"), some(func(r larus.Row) bool { return r.Ignore != rows[0].Ignore }), func(r larus.Row) doc.Cell { return doc.Str(r.Ignore) }},
		{doc.CodeColumn("program"), true, func(r larus.Row) doc.Cell { return doc.Str(r.Program) }},
		{doc.CodeColumn("paper's program"), true, func(r larus.Row) doc.Cell { return doc.Str(r.PaperProgram) }},
		{doc.RatioColumn("paper").Explained("The speedup that the paper prints for its own program"), true, func(r larus.Row) doc.Cell { return printed(r.Paper.Speedup) }},
		{doc.RatioColumn("1990").Explained("Our speedup, with the dependences that the paper could see"), true, func(r larus.Row) doc.Cell { return ratioIfAny(r.Larus1990.Speedup) }},
		{doc.RatioColumn("exact").Explained("Our speedup, with every dependence"), true, func(r larus.Row) doc.Cell { return ratioIfAny(r.Exact.Speedup) }},
		{doc.RatioColumn("paper gain").Explained(gainHelp).IfRoom(), improves, func(r larus.Row) doc.Cell { return printed(r.Paper.Improvement) }},
		{doc.RatioColumn("1990 gain").Explained(gainHelp).IfRoom(), improves, func(r larus.Row) doc.Cell { return ratioIfAny(r.Larus1990.Improvement) }},
		{doc.RatioColumn("exact gain").Explained(gainHelp).IfRoom(), improves, func(r larus.Row) doc.Cell { return ratioIfAny(r.Exact.Improvement) }},
	})
}

// ratioIfAny leaves out the zero of a ratio that nobody measured.
func ratioIfAny(ratio float64) doc.Cell {
	if ratio == 0 {
		return doc.Cell{}
	}
	return doc.Num(ratio)
}

// printed keeps the paper's one decimal.
func printed(ratio float64) doc.Cell {
	if ratio == 0 {
		return doc.Cell{}
	}
	tenths := int64(math.Round(ratio * 10))
	return doc.Num(ratio).ShownAs(display.Integer(tenths/10) + "." + strconv.FormatInt(tenths%10, 10) + "×")
}

// LarusCharts draws the speedups, one scenario to a chart.
func LarusCharts(rows []larus.Row) (figures []doc.Block) {
	for len(rows) > 0 {
		count := slices.IndexFunc(rows, func(r larus.Row) bool { return r.Ignore != rows[0].Ignore })
		if count < 0 {
			count = len(rows)
		}
		figures, rows = append(figures, larusChart(rows[:count])), rows[count:]
	}
	return figures
}

// larusChart sets a stand-in's bars beside the paper's. Another program's stand apart, so each is named.
func larusChart(rows []larus.Row) doc.Figure {
	bars := chart.Bars{Value: chart.Axis{Label: "speedup", Unit: "×", Scale: chart.Log}}
	series, apart := []chart.Series{{Name: "paper"}, {Name: "1990"}, {Name: "exact"}}, chart.Series{}
	paired := rows[0].PaperProgram != ""
	for _, r := range rows {
		if paired {
			bars.Categories = append(bars.Categories, r.Program+" / "+r.PaperProgram)
		}
		for i, gain := range []larus.Gain{r.Paper, r.Larus1990, r.Exact} {
			switch {
			case gain.Speedup == 0:
			case paired:
				series[i].Values = append(series[i].Values, gain.Speedup)
			default:
				bars.Categories = append(bars.Categories, r.Program+r.PaperProgram+" ("+series[i].Name+")")
				apart.Values = append(apart.Values, gain.Speedup)
			}
		}
	}
	bars.Series = slices.DeleteFunc(append(series, apart), func(s chart.Series) bool { return s.Values == nil })
	bars.Horizontal, bars.ShowValues = !paired, !paired
	caption := doc.Plain("Speedups on a logarithmic scale, under ").Code("--strategy " + rows[0].Strategy)
	if rows[0].Ignore != "" {
		caption = caption.Plain(" and ").Code("--ignore " + rows[0].Ignore)
	}
	return doc.Figure{Chart: bars, Caption: caption.Plain(".")}
}
