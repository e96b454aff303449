package reports

// This file shows which references of each loop can meet, by proof and in the run.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

// A screen shows so many pairs, shared among so many loops.
const briefPairs, briefPairLoops, briefReferenceWidth = 24, 6, 28

var pairTones = map[disambiguate.Verdict]tone.Tone{disambiguate.NeverMeet: tone.Good, disambiguate.AtDistances: tone.Doacross, disambiguate.MayMeet: tone.Unknown}

// Disambiguation is the answer of the disambiguate command.
func Disambiguation(name string, loops []disambiguate.LoopSurvey, ran, partial, brief bool) *doc.Document {
	var total disambiguate.Tally
	for _, loop := range loops {
		total = total.Plus(loop.Tally)
	}
	d := doc.New("References in " + name)
	if len(loops) == 0 {
		d.Add(doc.Plain("No loop here stores to memory, so there is no pair to tell apart."))
		return d
	}
	summary := doc.Plainf("%s in %s: %s never meet, %s can at known distances, and %s may.", display.Count(total.Total(), "pair"), display.Count(len(loops), "loop"),
		display.Integer(total.Never), display.Integer(total.Distances), display.Integer(total.Maybe))
	if total.Unmet > 0 {
		summary = summary.Plain(" Of those, ").Emphasis(display.Integer(total.Unmet) + " ran and never met").Plain(", which a test at run time can exploit.")
	}
	d.Add(summary)
	if total.Contradicted > 0 {
		d.Add(doc.Warning(doc.Plainf("The run contradicts the proof of %s.", display.Count(total.Contradicted, "pair"))))
	}
	pairs := referenceTable(loops, ran, brief && total.Total() > briefPairs, brief)
	if d.Add(pairs); brief && pairs.Omitted > 0 {
		d.Add(doc.Note(doc.Code("--loop").Plain(" and ").Code("--function").Plain(" narrow this down, and ").Code("--all").Plain(" shows the rest.")))
	}
	if !brief && len(loops) > 1 {
		d.Add(doc.NewSection("By loop", tallyTable(loops)))
	}
	if !ran {
		d.Add(doc.Note(doc.Plain("The program was not run, so these are the proofs alone.")))
	}
	if partial {
		d.Add(doc.Warning(doc.Plain("The run's history outgrew its memory, so meetings far apart in time were missed; try a smaller input.")))
	}
	return d
}

func referenceTable(loops []disambiguate.LoopSurvey, ran, cut, brief bool) *doc.Table {
	table := doc.NewTable(doc.CodeColumn("loop"), doc.CodeColumn("function").IfRoom(), doc.CodeColumn("first"), doc.CodeColumn("second"),
		doc.TextColumn("proof").Explained("A distance is the second's iteration less the first's."), doc.TextColumn("run"))
	if cut { // a contradiction is never cut
		loops = slices.Clone(loops)
		slices.SortStableFunc(loops, func(a, b disambiguate.LoopSurvey) int { return min(b.Contradicted, 1) - min(a.Contradicted, 1) })
	}
	for i, loop := range loops {
		shown := loop.Pairs
		if cut && i >= briefPairLoops {
			shown = nil
		} else if cut {
			shown = shown[:min(len(shown), briefPairs/min(len(loops), briefPairLoops))]
		}
		table.Omitted += loop.Total() - len(shown)
		for _, p := range shown {
			row := table.Add(doc.Str(loop.Name), doc.Str(loop.Function), referenceCell(p.First, brief), referenceCell(p.Second, brief), proofCell(p), seenCell(p, ran))
			row.Detail(pairReason(p))
		}
	}
	return table
}

func pairReason(p disambiguate.Pair) (why doc.Text) {
	if p.Equation != "" {
		why = doc.Code(p.Equation).Plain(": ")
	}
	if why = why.Plain(p.Reason); p.Asserted && p.Verdict != disambiguate.NeverMeet {
		why = why.Plain("; ").Emphasis("asserted independent")
	}
	return why
}

func referenceCell(r disambiguate.Reference, brief bool) doc.Cell {
	text := func(name string) string {
		if r.Writes {
			name += " ="
		}
		return fmt.Sprintf("%d: %s", r.Line, name)
	}
	if brief {
		return doc.Str(text(r.Text)).ShownAs(text(display.Shorten(r.Text, briefReferenceWidth)))
	}
	return doc.Str(text(r.Text))
}

func proofCell(p disambiguate.Pair) doc.Cell {
	if slices.Equal(p.Distances, []disambiguate.Range{{}}) { // the loop carries nothing
		return doc.Badge(distanceRanges(p.Distances), tone.Neutral)
	} else if p.Verdict == disambiguate.AtDistances {
		return doc.Badge(distanceRanges(p.Distances), pairTones[p.Verdict])
	}
	return doc.Badge(string(p.Verdict), pairTones[p.Verdict])
}

func distanceRanges(ranges []disambiguate.Range) string {
	var parts []string
	for _, r := range ranges {
		switch {
		case r.Least == -disambiguate.Unbounded && r.Most == disambiguate.Unbounded:
			return "any distance"
		case r.Least == r.Most:
			parts = append(parts, fmt.Sprint(r.Least))
		case r.Most == disambiguate.Unbounded:
			parts = append(parts, fmt.Sprint("≥ ", r.Least))
		case r.Least == -disambiguate.Unbounded:
			parts = append(parts, fmt.Sprint("≤ ", r.Most))
		default:
			parts = append(parts, fmt.Sprint(r.Least, " to ", r.Most))
		}
	}
	return "distance " + strings.Join(parts, ", ")
}

func seenCell(p disambiguate.Pair, ran bool) doc.Cell {
	switch {
	case !ran:
		return doc.Str("not run")
	case p.Seen == nil && p.First.Runs+p.Second.Runs > 0 && p.Verdict == disambiguate.NeverMeet:
		return doc.Str("never met")
	case p.Seen == nil:
		return doc.Str("did not run")
	case p.Seen.Meetings == 0 && p.Verdict == disambiguate.MayMeet:
		return doc.Badge("never met", tone.Good)
	case p.Seen.Meetings == 0:
		return doc.Str("never met")
	}
	text := fmt.Sprintf("met %s, %s", display.Count(p.Seen.Meetings, "time"), distanceRanges(p.Seen.Distances))
	if p.Seen.Contradicts {
		return doc.Badge(text, tone.Bad)
	}
	return doc.Str(text)
}

func tallyTable(loops []disambiguate.LoopSurvey) *doc.Table {
	table := doc.NewTable(doc.CodeColumn("loop"), doc.CodeColumn("function"), doc.IntegerColumn("never"), doc.IntegerColumn("distances"), doc.IntegerColumn("maybe"),
		doc.IntegerColumn("never met").Explained("The maybe pairs that ran and never met."))
	for _, loop := range loops {
		table.Add(doc.Str(loop.Name), doc.Str(loop.Function), doc.Int(loop.Never), doc.Int(loop.Distances), doc.Int(loop.Maybe), doc.Int(loop.Unmet))
	}
	return table
}
