package reports

// This file writes a report's opening: how much parallelism there is, where, and what stops it.

import (
	"slices"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// Summary is three sentences.
func Summary(v *analysis.Survey) [3]doc.Text {
	return [...]doc.Text{howMuch(v), where(v), whatStops(v)}
}

// loopPhrase names a loop, with a link to its row.
func loopPhrase(loop *analysis.Loop) doc.Text {
	text := doc.Code(loop.Name).LinkTo(LoopAnchor(loop.Name))
	if loop.Function == "" {
		return text
	}
	return text.Plain(" in ").Code(loop.Function)
}

func howMuch(v *analysis.Survey) doc.Text {
	loops := v.Scenarios[0].Speedup
	text := doc.Plain("With a processor for every iteration, ").Code(v.Profile.Program.Name).Plain(" could run up to ").Emphasis(display.Ratio(loops)).Plain(" as fast")
	for _, trial := range v.Processors {
		if trial.Procs == analysis.ChoosingProcs {
			text = text.Plainf(", and %s on %d processors", display.Ratio(trial.Speedup), trial.Procs)
		}
	}
	for _, trial := range v.Scenarios {
		if trial.Question.Strategy&sim.Recursive != 0 && trial.Speedup > 2*loops {
			text = text.Plain("; with its recursive calls in parallel too, ").Emphasis(display.Ratio(trial.Speedup))
		}
	}
	return text.Plain(".")
}

func where(v *analysis.Survey) doc.Text {
	// ledBy names the hottest loop that has one of the verdicts.
	ledBy := func(verdicts ...depend.Verdict) doc.Text {
		i := slices.IndexFunc(v.Loops, func(l analysis.Loop) bool { return slices.Contains(verdicts, l.Verdict) && l.Checked() })
		return doc.Plain(", led by ").With(loopPhrase(&v.Loops[i])...)
	}
	c := v.Coverage()
	if c.Free+c.Freeable == 0 && len(v.Loops) == 0 {
		return doc.Plain("No loop ran.")
	} else if c.Free+c.Freeable == 0 {
		return doc.Plain("No loop was found free to run in parallel, even with private storage and reductions.")
	}
	text := doc.Plain("No loop was found free of dependences, but ")
	if c.Free > 0 {
		text = doc.Emphasis(display.Percent(c.Free)).Plain(" of its time is in loops that carry no dependence").With(ledBy(depend.Doall)...)
		if c.Freeable == 0 {
			return text.Plain(".")
		}
		text = text.Plain("; another ")
	}
	return text.Emphasis(display.Percent(c.Freeable)).Plain(" of the time is in loops that only reuse storage or accumulate").
		With(ledBy(depend.Rename, depend.Reduction)...).Plain(".")
}

func whatStops(v *analysis.Survey) doc.Text {
	b := v.Bottleneck()
	text := doc.Plain("What holds it back most is ")
	if b.Loop == nil {
		return text.Plain("the code outside all loops, which takes ").Emphasis(display.Percent(b.Share)).Plain(" of the parallel time.")
	}
	text = text.With(loopPhrase(b.Loop)...).Plain(", which takes ").Emphasis(display.Percent(b.Share)).Plain(" of the parallel time")
	switch b.Carrier {
	case nil:
		return text.Plain(": it carries nothing, but lasts as long as its longest iteration.")
	case b.Loop:
		text = text.Plain(" and carries ")
	default:
		text = text.Plain(": inside it, ").With(loopPhrase(b.Carrier)...).Plain(" carries ")
	}
	first := &b.Carrier.Dependences[0]
	text = text.Plain(dependenceNouns[first.Kind] + " on ").With(Variable(first.Variable)...).
		Plain(" (").With(Between(first.Found.Source, first.Found.Sink, b.Carrier.File)...).Plain(")")
	if others := len(b.Carrier.Dependences) - 1; others > 0 {
		text = text.Plain(" and " + display.Count(others, "other dependence"))
	}
	return text.Plain(".")
}

var dependenceNouns = map[trace.Dependence]string{trace.Flow: "a flow", trace.Anti: "an anti-dependence", trace.Output: "an output dependence"}
