package reports

// This file shows what swapping loops would do.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

var legalityTones = map[analysis.Legality]tone.Tone{
	analysis.Legal: tone.Good, analysis.Reorders: tone.Reduction, analysis.Illegal: tone.Bad, analysis.Refused: tone.Unknown,
}

// Interchange is the answer of the interchange command.
func Interchange(program string, q analysis.Question, swaps []analysis.Swap) *doc.Document {
	d := doc.New("Loop interchange in "+program, doc.Plain(Scenario(q)))
	if len(swaps) == 0 {
		d.Add(doc.Plainf("No loop inside another of the same function takes %s of the run.", display.Percent(analysis.HotShare)), SwapTable(nil))
		return d
	}
	note := doc.Plain("Speedups are the whole program's, with that one swap. ").With(VerdictCaveat(trace.Exact)...)
	if len(q.Only) > 0 || q.Loop != "" || q.Procs > 0 {
		note = note.Plain(" A loop's name stays with its line: after a swap, the outer loop's name means the loop that is then outermost.")
	}
	if q.Procs == 0 && len(q.Only) == 0 && q.TaskCost == 0 {
		note = note.Plain(" With a free processor for every iteration a swap changes little; try ").Code("--procs 8 --task-cost 200").Plain(".")
	}
	d.Add(SwapTable(swaps), doc.Note(note))
	return d
}

// SwapTable has a row for each swap, with its reasons underneath.
func SwapTable(swaps []analysis.Swap) *doc.Table {
	table := doc.NewTable(
		doc.CodeColumn("outer"), doc.CodeColumn("inner"),
		doc.PercentColumn("time").Explained("The inner loop's share of the sequential ticks"),
		doc.RatioColumn("before").Explained("The program's speedup as it is"),
		doc.RatioColumn("after").Explained("Its speedup with the two loops swapped"),
		doc.RatioColumn("gain").Explained("Parallel time before over parallel time after"),
		doc.TextColumn("verdict"),
	)
	for i := range swaps {
		s := &swaps[i]
		var after, gain doc.Cell
		if s.After != nil {
			after, gain = doc.Num(s.After.Speedup), doc.Num(*s.Gain)
		}
		table.Add(
			doc.Str(s.Outer).LinkTo(doc.LineAnchor(s.Position.File, s.Position.Line)), doc.Str(s.Inner), doc.Num(s.Share),
			doc.Num(s.Before.Speedup), after, gain, doc.Badge(string(s.Verdict), legalityTones[s.Verdict]),
		).Details = swapDetails(s)
	}
	return table
}

func swapDetails(s *analysis.Swap) (details []doc.Text) {
	if s.Reason != "" {
		details = append(details, doc.Plain(s.Reason))
	}
	if d := s.Dependence; d != nil {
		text := doc.Emphasis(d.Kind.String()).Plain(" on ").With(Variable(d.Variable)...).Plain(": ").With(Between(d.Found.Source, d.Found.Sink, s.Position.File)...)
		text = text.Plain(", distance " + vector(d.Distance))
		if s.Verdict == analysis.Illegal {
			turned := slices.Clone(d.Distance)
			turned[0], turned[len(turned)-1] = turned[len(turned)-1], turned[0]
			text = text.Plain(", would become " + vector(turned))
		}
		details = append(details, text)
	}
	for _, r := range s.Reductions {
		details = append(details, reordered(r))
	}
	if s.Distributed {
		details = append(details, doc.Plain("the statements between the loops first move into loops of their own"))
	}
	if s.After != nil && s.After.Chosen != nil {
		for _, change := range []struct {
			when     string
			has, not []string
		}{{"before", s.Before.Chosen, s.After.Chosen}, {"after", s.After.Chosen, s.Before.Chosen}} {
			if only := slices.DeleteFunc(slices.Clone(change.has), func(loop string) bool { return slices.Contains(change.not, loop) }); len(only) > 0 {
				details = append(details, doc.Plainf("in parallel only %s: ", change.when).With(codeList(only)...))
			}
		}
	}
	return details
}

func reordered(r analysis.ReorderedReduction) doc.Text {
	text := doc.Plain("reorders the ").Code(string(r.Operator)).Plain(" reduction on ").With(Variable(r.Variable)...).Plainf(", line %d", r.Line)
	switch {
	case r.Rounded:
		return text.Plain(": it is ").Emphasis("floating-point").Plain(", so its rounding can change")
	case r.Keeps != "":
		return text.Plain(": among ties, ").Code(r.Keeps).Plain(" can keep another position")
	}
	return text.Plain(", whose result stays the same")
}

func vector(distances []int64) string {
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(distances), "[]"), " ", ", ") + ")"
}
