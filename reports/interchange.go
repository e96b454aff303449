package reports

// This file shows what swapping loops would do.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

var legalityTones = map[analysis.Legality]tone.Tone{
	analysis.Legal: tone.Good, analysis.Reorders: tone.Reduction, analysis.Illegal: tone.Bad, analysis.Refused: tone.Unknown,
}

// A Swap may also have been timed on a small machine.
type Swap struct {
	analysis.Swap
	SmallGain *float64 `json:"gain_on_small_machine,omitempty"`
}

// Interchange is the answer of the interchange command. Small is the scenario of the swaps' SmallGain, or nil.
func Interchange(program string, q analysis.Question, swaps []Swap, small *analysis.Question) *doc.Document {
	d, table := doc.New("Loop interchange in "+program, doc.Plain(scenarioText(q))), swapTable(swaps, small)
	if len(swaps) == 0 {
		d.Add(doc.Plainf("No loop inside another of the same function takes %s of the run.", display.Percent(analysis.HotShare)), table)
		return d
	}
	note := doc.Plain("Speedups are the whole program's, with that one swap. ")
	if small != nil {
		note = note.Plainf("The gain on %d is with ", small.Procs).
			Code(fmt.Sprintf("--procs %d --assign %s --task-cost %d", small.Procs, sim.AssignmentNames[small.Assign], small.TaskCost)).Plain(". ")
	}
	if note = note.With(verdictCaveat(trace.Exact)...); len(q.Only) > 0 || q.Loop != "" || q.Procs > 0 {
		note = note.Plain(" A loop's name stays with its line: after a swap, the outer loop's name means the loop that is then outermost.")
	}
	d.Add(table, doc.Note(note))
	return d
}

// swapTable has a row for each swap, with its reasons underneath.
func swapTable(swaps []Swap, small *analysis.Question) *doc.Table {
	ratio := func(r *float64) doc.Cell {
		if r == nil {
			return doc.Cell{}
		}
		return doc.Num(*r)
	}
	after := func(s Swap) doc.Cell {
		if s.After == nil {
			return doc.Cell{}
		}
		return doc.Num(s.After.Speedup)
	}
	var smallGain doc.Column
	if small != nil {
		smallGain = doc.RatioColumn(fmt.Sprint("gain on ", small.Procs)).Explained(scenarioText(*small))
	}
	table := tableOf(swaps, []column[Swap]{
		{doc.CodeColumn("outer"), true, func(s Swap) doc.Cell {
			return doc.Str(s.Outer).LinkTo(doc.LineAnchor(s.Position.File, s.Position.Line))
		}},
		{doc.CodeColumn("inner"), true, func(s Swap) doc.Cell { return doc.Str(s.Inner) }},
		{doc.PercentColumn("time").Explained("The inner loop's share of the sequential ticks"), true, func(s Swap) doc.Cell { return doc.Num(s.Share) }},
		{doc.RatioColumn("before").Explained("The program's speedup as it is"), true, func(s Swap) doc.Cell { return doc.Num(s.Before.Speedup) }},
		{doc.RatioColumn("after").Explained("Its speedup with the two loops swapped"), true, after},
		{doc.RatioColumn("gain").Explained("Parallel time before over parallel time after"), true, func(s Swap) doc.Cell { return ratio(s.Gain) }},
		{smallGain, small != nil, func(s Swap) doc.Cell { return ratio(s.SmallGain) }},
		{doc.TextColumn("verdict"), true, func(s Swap) doc.Cell { return doc.Badge(string(s.Verdict), legalityTones[s.Verdict]) }},
	})
	for i, row := range table.Rows {
		row.Details = swapDetails(&swaps[i].Swap)
	}
	return table
}

func swapDetails(s *analysis.Swap) (details []doc.Text) {
	if s.Reason != "" {
		details = append(details, doc.Plain(s.Reason))
	}
	if d := s.Dependence; d != nil {
		text := doc.Emphasis(d.Kind.String()).Plain(" on ").With(variableText(d.Variable)...).Plain(": ").With(between(d.Found.Source, d.Found.Sink, s.Position.File)...)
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
	text := doc.Plain("reorders the ").Code(string(r.Operator)).Plain(" reduction on ").With(variableText(r.Variable)...).Plainf(", line %d", r.Line)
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
