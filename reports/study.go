package reports

// This file shows a study: every result in one table, then the geometric means.

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/study"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

// A chart with more bars or colours than these cannot be read.
const (
	mostStudyBars    = 160
	mostStudyColours = 8
)

// setupName leaves out what the study does not vary.
func setupName(s study.Setup) string { return namedParts(s.Variant, s.Scenario) }

func workloadName(w study.Workload) string { return namedParts(w.Program, w.Input) }

func namedParts(names ...string) string {
	return cmp.Or(strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == study.Default }), ", "), study.Default)
}

// measured makes a missing ratio, which a study holds as 0, an empty cell or an absent bar.
func measured(ratio float64) float64 {
	if ratio == 0 {
		return math.NaN()
	}
	return ratio
}

func pointColumns() []doc.Column {
	return []doc.Column{doc.CodeColumn("program"), doc.CodeColumn("input"), doc.TextColumn("variant"), doc.TextColumn("scenario")}
}

func pointCells(p study.Point, more ...doc.Cell) []doc.Cell {
	return append([]doc.Cell{doc.Str(p.Program), doc.Str(p.Input), doc.Str(p.Variant), doc.Str(p.Scenario)}, more...)
}

func baselineColumn() doc.Column {
	return doc.RatioColumn("vs baseline").Explained("the baseline's parallel ticks over these, for the same program and input")
}

// StudyPoints lists a study's command lines.
func StudyPoints(points []study.Point, quote func([]string) string) *doc.Document {
	table := doc.NewTable(append(pointColumns(), doc.CodeColumn("command"))...)
	for _, p := range points {
		table.Add(pointCells(p, doc.Str(quote(p.Line)))...)
	}
	return doc.New("", table)
}

// Study is the answer of the study command. Brief leaves out the columns that say nothing, and the larger chart.
func Study(s *study.Summary, brief bool) *doc.Document {
	results, means := studyResults(s), studyMeans(s)
	if brief {
		dropIdleColumns(results)
		dropIdleColumns(means)
	}
	d := doc.New(s.Title)
	for _, warning := range s.Warnings {
		d.Add(doc.Warning(doc.Plain(warning)))
	}
	if len(s.Means) > 1 {
		d.Add(studyHeadline(s))
	}
	d.Add(results)
	if !brief {
		d.Add(workloadChart(s)...)
	}
	section := doc.NewSection("Geometric means", means)
	if !slices.ContainsFunc(s.Means, func(m study.Mean) bool { return m.Speedup > 0 }) {
		section.Blocks = []doc.Block{doc.Plain("There is nothing to average.")}
	}
	if len(s.LeftOut) > 0 {
		var names []string
		for _, w := range s.LeftOut {
			names = append(names, workloadName(w))
		}
		section.Blocks = append(section.Blocks, doc.Warning(doc.Plainf("All the means leave out these, which failed at least once: %s.", strings.Join(names, "; "))))
	}
	section.Blocks = append(section.Blocks, meansChart(s)...)
	d.Add(section)
	d.Add(studyFailures(s)...)
	return d
}

func studyHeadline(s *study.Summary) doc.Text {
	text := doc.Plain("The baseline is ").Emphasis(namedParts(cmp.Or(s.Baseline.Variant, study.Default), cmp.Or(s.Baseline.Scenario, study.Default)))
	varies := func(of func(study.Mean) string) bool {
		return slices.ContainsFunc(s.Means, func(m study.Mean) bool { return of(m) != of(s.Means[0]) })
	}
	switch {
	case s.Baseline.Variant == "" && varies(func(m study.Mean) string { return m.Variant }):
		text = text.Plain(", in each result's own variant")
	case s.Baseline.Scenario == "" && varies(func(m study.Mean) string { return m.Scenario }):
		text = text.Plain(", in each result's own scenario")
	}
	best := slices.MaxFunc(s.Means, func(a, b study.Mean) int { return cmp.Compare(a.Relative, b.Relative) })
	switch {
	case best.Relative == 0:
		return text.Plain(". Too much failed to compare anything with it.")
	case best.Relative <= 1:
		return text.Plain(". Nothing is faster on average.")
	}
	return text.Plain(". ").Emphasis(setupName(best.Setup)).Plainf(" gains most: %s, by the geometric mean.", display.Ratio(best.Relative))
}

func studyResults(s *study.Summary) *doc.Table {
	table := doc.NewTable(append(pointColumns(), doc.IntegerColumn("sequential ticks").IfRoom(), doc.IntegerColumn("parallel ticks").IfRoom(),
		doc.RatioColumn("speedup"), baselineColumn(), doc.TextColumn("status"))...)
	for _, r := range s.Results {
		if r.Measure == nil {
			table.Add(pointCells(r.Point, doc.Cell{}, doc.Cell{}, doc.Cell{}, doc.Cell{}, doc.Badge("failed", tone.Bad))...)
			continue
		}
		var status doc.Cell
		switch {
		case len(r.Untraced) > 0 && r.Bounded:
			status = doc.Badge("upper bound, partly traced", tone.Unknown)
		case len(r.Untraced) > 0:
			status = doc.Badge("partly traced", tone.Unknown)
		case r.Bounded:
			status = doc.Badge("upper bound", tone.Neutral)
		}
		table.Add(pointCells(r.Point, doc.Int(r.Sequential), doc.Int(r.Parallel), doc.Num(r.Speedup), doc.Num(measured(r.Relative)), status)...)
	}
	return table
}

func studyMeans(s *study.Summary) *doc.Table {
	table := doc.NewTable(doc.TextColumn("variant"), doc.TextColumn("scenario"), doc.RatioColumn("speedup"), baselineColumn())
	for _, m := range s.Means {
		table.Add(doc.Str(m.Variant), doc.Str(m.Scenario), doc.Num(measured(m.Speedup)), doc.Num(measured(m.Relative)))
	}
	return table
}

// dropIdleColumns removes the columns of names that hold nothing but the default.
func dropIdleColumns(t *doc.Table) {
	for i, column := range slices.Backward(t.Columns) {
		if column.Type.Numeric() || slices.ContainsFunc(t.Rows, func(r *doc.Row) bool { return cmp.Or(r.Cells[i].Raw(), study.Default) != study.Default }) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, i, i+1)
		for _, row := range t.Rows {
			row.Cells = slices.Delete(row.Cells, i, i+1)
		}
	}
}

func workloadChart(s *study.Summary) []doc.Block {
	setups := len(s.Means)
	if len(s.Results) > mostStudyBars || setups > mostStudyColours || s.Failures() == len(s.Results) {
		return nil
	}
	bars := chart.Bars{Value: speedupAxis(chart.Log), Horizontal: true, ShowValues: true, Series: make([]chart.Series, setups)}
	for i, r := range s.Results { // each workload has a result for every setup, in order
		if i%setups == 0 {
			bars.Categories = append(bars.Categories, workloadName(r.Workload))
		}
		series, speedup := &bars.Series[i%setups], math.NaN()
		if r.Measure != nil {
			speedup = r.Speedup
		}
		series.Name, series.Values = setupName(r.Setup), append(series.Values, speedup)
	}
	return []doc.Block{doc.Figure{Chart: bars, Caption: doc.Plain("The speedup of each program and input, on a logarithmic scale.")}}
}

func meansChart(s *study.Summary) []doc.Block {
	if len(s.Means) < 2 || len(s.Means) > mostStudyBars || !slices.ContainsFunc(s.Means, func(m study.Mean) bool { return m.Relative > 0 }) {
		return nil
	}
	bars := chart.Bars{Value: chart.Axis{Label: "vs baseline", Unit: "×"}, Horizontal: true, ShowValues: true, Series: make([]chart.Series, 1)}
	for _, m := range s.Means {
		bars.Categories, bars.Series[0].Values = append(bars.Categories, setupName(m.Setup)), append(bars.Series[0].Values, measured(m.Relative))
	}
	return []doc.Block{doc.Figure{Chart: bars, Caption: doc.Plain("How many times faster than the baseline. Each program counts once, however many inputs it has.")}}
}

// studyFailures gives each message once, with the programs that it befell.
func studyFailures(s *study.Summary) []doc.Block {
	var messages []string
	failed := map[string][]study.Result{}
	for _, r := range s.Results {
		if r.Measure == nil {
			if failed[r.Failure] == nil {
				messages = append(messages, r.Failure)
			}
			failed[r.Failure] = append(failed[r.Failure], r)
		}
	}
	if messages == nil {
		return nil
	}
	section := doc.NewSection("Failures")
	for _, message := range messages {
		first := failed[message][0]
		where := doc.Code(namedParts(first.Program, first.Input, first.Variant, first.Scenario))
		var programs []string
		for _, r := range failed[message] {
			programs = append(programs, r.Program)
		}
		if others := len(programs) - 1; others > 0 {
			where = where.Plainf(" and %d more", others)
		}
		if programs = slices.Compact(programs); len(programs) > 1 {
			where = where.Plain(", also in ").With(codeList(programs[1:])...)
		}
		headline, rest, _ := strings.Cut(message, "\n")
		if section.Blocks = append(section.Blocks, where.Plain(": "+headline)); rest != "" {
			section.Blocks = append(section.Blocks, doc.Preformatted(rest))
		}
	}
	return []doc.Block{section}
}
