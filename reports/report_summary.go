package reports

// This file writes a report's opening: how much parallelism there is, where, and what stops it.

import (
	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/timeline"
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
	text := doc.Code(loop.Name).LinkTo(loopAnchor(loop.Name))
	if loop.Function == "" {
		return text
	}
	return text.Plain(" in ").Code(loop.Function)
}

var callsOf = map[sim.Strategy]string{sim.Recursive: "its recursive calls", sim.Calls: "all its calls"}

func howMuch(v *analysis.Survey) doc.Text {
	loops := v.Scenarios[0].Speedup
	text := doc.Plain("With a processor for every iteration, ").Code(v.Profile.Program.Name).Plain(" could run up to ").Emphasis(display.Ratio(loops)).Plain(" as fast")
	for _, trial := range v.Processors {
		if trial.Procs == analysis.ChoosingProcs {
			text = text.Plain(", and ").Emphasis(display.Ratio(trial.Speedup)).Plainf(" on %d processors", trial.Procs)
		}
	}
	for _, trial := range v.Scenarios {
		if calls := callsOf[trial.Question.Strategy&^sim.Doacross]; calls != "" && trial.Speedup > 2*loops {
			return text.Plainf("; with %s in parallel too, ", calls).Emphasis(display.Ratio(trial.Speedup)).Plain(".")
		}
	}
	return text.Plain(".")
}

func where(v *analysis.Survey) doc.Text {
	portion := func(p analysis.Portion, words string) doc.Text {
		return doc.Emphasis(display.Percent(p.Share)).Plain(words + ", led by ").With(loopPhrase(p.Leader)...)
	}
	const free, freeable = " in loops that carry no dependence", " in loops that only reuse storage or accumulate"
	switch c := v.Coverage(); {
	case len(v.Loops) == 0:
		return doc.Plain("No loop ran.")
	case c.Free.Leader == nil && c.Freeable.Leader == nil:
		return doc.Plain("No loop was found free to run in parallel, even with private storage and reductions.")
	case c.Free.Leader == nil:
		return doc.Plain("No loop was found free of dependences, but it spends ").With(portion(c.Freeable, " of its time"+freeable)...).Plain(".")
	case c.Freeable.Leader == nil:
		return doc.Plain("It spends ").With(portion(c.Free, " of its time"+free)...).Plain(".")
	default:
		return doc.Plain("It spends ").With(portion(c.Free, " of its time"+free)...).Plain(", and another ").With(portion(c.Freeable, freeable)...).Plain(".")
	}
}

func whatStops(v *analysis.Survey) doc.Text {
	b := v.Bottleneck()
	text := doc.Plain("What holds it back most is ")
	if b.Loop == nil {
		return text.Plain("the code outside all loops, which takes ").Emphasis(display.Percent(b.Share)).Plain(" of the parallel time.")
	}
	text = text.With(loopPhrase(b.Loop)...).Plain(", which takes ").Emphasis(display.Percent(b.Share)).Plain(" of the parallel time")
	switch b.Waiter {
	case nil:
		return text.Plain(", mostly for the work of its longest iteration.")
	case b.Loop:
		text = text.Plain(": it")
	default:
		text = text.Plain(": inside it, ").With(loopPhrase(b.Waiter)...)
	}
	if b.Longest == nil {
		return text.Plainf(" waits on %s that it carries.", display.Count(len(b.Waiter.Dependences), "dependence"))
	}
	if len(b.Waiter.Dependences) == 1 {
		text = text.Plain(" waits for ")
	} else {
		text = text.Plainf(" carries %s, and its first iterations wait longest for ", display.Count(len(b.Waiter.Dependences), "dependence"))
	}
	return text.With(awaited(v.Profile.Program, b.Longest, b.Waiter.File)...).Plain(".")
}

// awaited names the dependence behind a wait.
func awaited(p *trace.Program, w *timeline.Wait, file string) doc.Text {
	source, sink := &p.Sites[w.Source], &p.Sites[w.Sink]
	return doc.Plain(dependenceNouns[w.Kind] + " on ").With(variableText(trace.VariableOf(source, sink))...).
		Plain(" (").With(between(source.Position, sink.Position, file)...).Plain(")")
}

var dependenceNouns = map[trace.Dependence]string{trace.Flow: "a flow", trace.Anti: "an anti-dependence", trace.Output: "an output dependence"}
