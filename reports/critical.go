package reports

// This file shows what a scenario waits for.

import (
	"cmp"
	"slices"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

const briefHoldups = 12

// Critical is the answer of simulate --critical.
func Critical(program string, q analysis.Question, a analysis.Answer, path *analysis.CriticalPath, brief bool) *doc.Document {
	summary := doc.Plainf("%s ticks take %s in parallel, a speedup of ", display.Integer(a.Sequential), display.Integer(a.Parallel))
	if a.Bounds != nil {
		summary = doc.Plainf("%s ticks have a span of %s, and a speedup of at most ", display.Integer(a.Sequential), display.Integer(path.Ticks))
	}
	summary = summary.Emphasis(display.Ratio(a.Speedup)).Plain(". ")
	if len(path.Holdups) == 0 {
		summary = summary.Plain("The critical path waits for no dependence: it is all work, and code that this scenario runs in sequence.")
	} else {
		summary = summary.Plainf("The critical path spends %s of its time waiting for these dependences.", display.Percent(float64(path.Waiting)/float64(path.Ticks)))
	}
	d := doc.New("Critical path of "+program, doc.Plain(scenarioText(q)), summary)
	d.Add(chosenLoops(a)...)
	table := holdupTable(path.Holdups)
	if brief {
		unmeasured := slices.IndexFunc(path.Holdups, func(h analysis.Holdup) bool { return h.Removed == nil })
		if unmeasured >= 0 {
			table = table.Top(max(unmeasured, briefHoldups))
		}
	}
	if d.Add(table); len(path.Holdups) > 0 {
		d.Add(doc.Note(doc.Plain("Each gain is from a replay without that one dependence, so gains do not add up. " +
			"Those on one variable hide each other: the last column removes them all.")))
	}
	return d
}

func holdupTable(holdups []analysis.Holdup) *doc.Table {
	table := doc.NewTable(
		doc.CodeColumn("variable"), doc.TextColumn("kind"), doc.CodeColumn("source"), doc.CodeColumn("sink"),
		doc.IntegerColumn("waits").Explained("How often the critical path passes through the dependence").IfRoom(),
		doc.PercentColumn("waiting").Explained("Share of the critical path"),
		doc.RatioColumn("gain").Explained("How much faster the program would be without this dependence"),
		doc.RatioColumn("whole variable").Explained("How much faster it would be without any dependence on the variable"),
	)
	factor := func(g *analysis.Gain) doc.Cell {
		if g == nil {
			return doc.Cell{}
		}
		return doc.Num(g.Factor)
	}
	for _, h := range holdups {
		row := table.Add(
			doc.Str(cmp.Or(h.Variable, "(unnamed)")), doc.Str(h.Kind.String()),
			doc.Str(h.Sources[0]).LinkTo(doc.LineAnchor(h.From[0].File, h.From[0].Line)), doc.Str(h.Sink).LinkTo(doc.LineAnchor(h.To.File, h.To.Line)),
			doc.Int(h.Waits), doc.Num(h.Share), factor(h.Removed), factor(h.VariableRemoved),
		)
		if len(h.Sources) > 1 {
			row.Detail(doc.Plain("also from ").With(codeList(h.Sources[1:])...))
		}
	}
	return table
}
