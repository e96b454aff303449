package reports

// This file shows what changed between two runs.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/compare"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

var changeTones = map[compare.Change]tone.Tone{compare.Worse: tone.Bad, compare.Unproved: tone.Unknown, compare.Better: tone.Good}

// Comparison is the answer of the compare command. Broken is nil if no limit was set.
func Comparison(c *compare.Comparison, model trace.Model, broken []string, brief bool) *doc.Document {
	d := doc.New("From " + c.Before.Program + " to " + c.After.Program)
	for _, sentence := range broken {
		d.Add(doc.Warning(doc.Plain(sentence + ".")))
	}
	var counts []string
	for _, change := range compare.Changes {
		if n := c.Count(change); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, change))
		}
	}
	facts := doc.Facts{}.
		With("Ticks", doc.Plainf("%s → %s%s", display.Integer(c.Before.Sequential), display.Integer(c.After.Sequential), growth(float64(c.Before.Sequential), float64(c.After.Sequential)))).
		With("Speedup", doc.Plainf("%s → %s%s", display.Ratio(c.Before.Speedup), display.Ratio(c.After.Speedup), growth(c.Before.Speedup, c.After.Speedup)))
	if len(counts) > 0 {
		facts = facts.With("Loops", doc.Plain(strings.Join(counts, ", ")))
	}
	if broken != nil && len(broken) == 0 {
		facts = facts.With("Limits", doc.Text{}.Badge("all kept", tone.Good))
	}
	d.Add(facts)
	pairs, caveat := c.Loops, verdictCaveat(model)
	if brief {
		pairs = slices.DeleteFunc(slices.Clone(pairs), func(p compare.Pair) bool { return p.Change == compare.Same })
	}
	table := pairTable(pairs, brief)
	if brief && min(len(pairs), briefLoops) < len(c.Loops) {
		table, caveat = table.Top(briefLoops), caveat.Plain(" ").Code("--all").Plain(" shows every loop.")
	}
	if len(pairs) > 0 || !brief {
		d.Add(table)
	}
	d.Add(doc.Note(caveat))
	return d
}

func growth(before, after float64) string {
	switch {
	case after == before || before == 0:
		return ""
	case after > before:
		return " (up " + display.Percent(after/before-1) + ")"
	}
	return " (down " + display.Percent(1-after/before) + ")"
}

func pairTable(pairs []compare.Pair, brief bool) *doc.Table {
	table := doc.NewTable(
		doc.CodeColumn("loop").Explained("In the second run, unless it ran only in the first"), doc.CodeColumn("function").IfRoom(), doc.TextColumn("change"),
		doc.TextColumn("was"), doc.TextColumn("is"), doc.IntegerColumn("old ticks").IfRoom(), doc.IntegerColumn("ticks"),
		doc.RatioColumn("old speedup"), doc.RatioColumn("speedup"),
	)
	cells := func(l *analysis.Loop) (verdict, ticks, speedup doc.Cell) {
		if l == nil {
			return verdict, ticks, speedup
		}
		return verdictCell(l.Verdict), doc.Int(l.Ticks), doc.Num(l.Speedup)
	}
	for _, p := range pairs {
		was, oldTicks, oldSpeedup := cells(p.Before)
		is, ticks, speedup := cells(p.After)
		row := table.Add(doc.Str(p.Name), doc.Str(p.Latest().Function), doc.Badge(string(p.Change), changeTones[p.Change]), was, is, oldTicks, ticks, oldSpeedup, speedup)
		if p.Before != nil && p.Before.Name != p.Name && p.Change != compare.Same {
			row.Detail(doc.Plain("was ").Code(p.Before.Name))
		}
		list := func(label string, dependences []analysis.Dependence, loop *analysis.Loop) {
			for i := range dependences {
				if brief && i == briefDependences {
					row.Detail(moreWithAll(fmt.Sprintf("%s%d more", label, len(dependences)-i)))
					break
				}
				row.Detail(doc.Plain(label).With(dependenceText(&dependences[i], loop.File)...))
			}
		}
		list("new: ", p.Gained, p.After)
		list("gone: ", p.Lost, p.Before)
		if p.After != nil && len(p.After.Unmodelled) > 0 {
			row.Detail(doc.Emphasis("unchecked").Plain(" calls: ").With(codeList(p.After.Unmodelled)...))
		}
	}
	return table
}
