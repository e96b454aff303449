package reports

// This file shows what a scenario waits for.

import (
	"math"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

const briefHoldups = 12

// Critical is the answer of simulate --critical.
func Critical(program string, q analysis.Question, a analysis.Answer, path *analysis.CriticalPath, brief bool) *doc.Document {
	summary := doc.Plainf("%s ticks take %s in parallel, a speedup of ", integer(a.Sequential), integer(a.Parallel))
	if a.Bounds != nil {
		summary = doc.Plainf("%s ticks have a span of %s, and a speedup of at most ", integer(a.Sequential), integer(path.Ticks))
	}
	summary = summary.Emphasis(display.Ratio(a.Speedup)).Plain(". ")
	if len(path.Holdups) == 0 {
		summary = summary.Plain("The critical path waits for no dependence: it is all work, and code that this scenario runs in sequence.")
	} else {
		summary = summary.Plainf("The critical path spends %s of its time waiting for these dependences.", display.Percent(float64(path.Waiting)/float64(path.Ticks)))
	}
	d := doc.New("Critical path of "+program, doc.Plain(Scenario(q)), summary)
	d.Add(chosenLoops(a)...)
	table := holdupTable(path.Holdups)
	if brief {
		table = table.Top(briefHoldups)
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
			return doc.Num(math.NaN())
		}
		return doc.Num(g.Factor)
	}
	for _, b := range holdups {
		row := table.Add(
			doc.Str(b.Variable), doc.Str(b.Kind.String()),
			doc.Str(b.Sources[0]).LinkTo(doc.LineAnchor(b.From[0].File, b.From[0].Line)), doc.Str(b.Sink).LinkTo(doc.LineAnchor(b.To.File, b.To.Line)),
			doc.Int(b.Waits), doc.Num(b.Share), factor(b.Removed), factor(b.VariableRemoved),
		)
		if len(b.Sources) > 1 {
			row.Detail(doc.Plain("also from ").With(codeList(b.Sources[1:])...))
		}
	}
	return table
}
