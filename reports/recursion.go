package reports

// This file shows the recursive functions of a run.

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

const (
	// A screen shows this many of each kind of detail under a recursion.
	briefCauses = 4
	// notableWork is the share of a span from which the calls' own work is listed as a cause.
	notableWork = 0.1
)

// Recursions is the answer of loops --recursive.
func Recursions(program string, model trace.Model, all []analysis.Recursion, brief bool) *doc.Document {
	d, table := doc.New("Recursive functions of "+program), RecursionTable(all, brief)
	if len(all) == 0 {
		d.Add(doc.Plain("No function was called while it was running."), table)
		return d
	}
	if brief {
		table = table.Top(briefLoops)
	}
	note := doc.Plain("The span is the time with a processor for every recursive call, each waiting only for its data, and loops in sequence. " +
		"It holds for the input that was run.")
	if slices.ContainsFunc(all, func(r analysis.Recursion) bool { return len(r.InLoops) > 0 }) {
		note = note.Plain(" The strategy does not apply to a call with a loop around it; ").Code("simulate --strategy doacross,recursive").Plain(" overlaps those too.")
	}
	if model == trace.Larus1990 {
		note = note.Plain(" The 1990 model does not see arguments or results, so it overstates the parallelism.")
	}
	d.Add(table, doc.Note(note))
	return d
}

// RecursionTable has a row for each recursion, with what serializes it underneath.
func RecursionTable(all []analysis.Recursion, brief bool) *doc.Table {
	table := doc.NewTable(
		doc.CodeColumn("function"), doc.CodeColumn("defined at").IfRoom(),
		doc.PercentColumn("time").Explained("Share of the sequential ticks, with all that it calls"),
		doc.IntegerColumn("entries").Explained("Calls from outside the recursion; work and span are summed over them").IfRoom(),
		doc.IntegerColumn("calls"), doc.IntegerColumn("depth"), doc.IntegerColumn("work"), doc.IntegerColumn("span"),
		doc.RatioColumn("parallelism").Explained("Work over span"),
	)
	for i := range all {
		r := &all[i]
		first := r.Functions[0]
		name := doc.Str(r.Name)
		if len(r.Functions) > 2 {
			name = name.ShownAs(fmt.Sprintf("%s and %d more", first.Name, len(r.Functions)-1))
		}
		table.Add(
			name, doc.Str(first.String()).LinkTo(doc.LineAnchor(first.File, first.Line)), doc.Num(r.Share), doc.Int(r.Entries),
			doc.Int(r.Calls), doc.Int(r.Depth), doc.Int(r.Work), doc.Int(r.Span), doc.Num(r.Parallelism),
		).Details = recursionDetails(r, brief)
	}
	return table
}

func firstFew[T any](all []T, brief bool) (shown []T, hidden int) {
	if brief && len(all) > briefCauses {
		return all[:briefCauses], len(all) - briefCauses
	}
	return all, 0
}

func recursionDetails(r *analysis.Recursion, brief bool) (details []doc.Text) {
	functions, moreFunctions := firstFew(r.Functions, brief)
	if len(r.Functions) > 1 {
		var callers []doc.Text
		for _, f := range functions {
			callers = append(callers, doc.Code(f.Name).Plainf(" (%s)", display.Count(f.Calls, "call")))
		}
		details = append(details, doc.Plain("mutual recursion: ").With(joined(callers, ", ")...))
	}
	loops, moreLoops := firstFew(r.InLoops, brief)
	for _, in := range loops {
		details = append(details, doc.Emphasis("in sequence").Plainf(": %s inside the loop ", display.Count(in.Calls, "recursive call")).
			Code(in.Loop).LinkTo(doc.LineAnchor(in.File, in.Line)))
	}
	waits, moreWaits := firstFew(r.Holdups, brief)
	for _, h := range waits {
		data := variableText(h.Variable)
		if h.Variable == "" && h.Register {
			data = doc.Plain("an argument or a result")
		}
		details = append(details, doc.Plainf("%s on ", h.Kind).With(data...).Plain(": ").
			With(between(h.From[0], h.To, r.Functions[0].File)...).Plainf(", %s of the span", display.Percent(h.Share)))
	}
	working := 1.0
	for _, h := range r.Holdups {
		working -= h.Share
	}
	if working >= notableWork && len(loops) == 0 {
		details = append(details, doc.Plainf("sequential code within a call, such as its loops: %s of the span", display.Percent(working)))
	}
	if hidden := moreFunctions + moreLoops + moreWaits; hidden > 0 {
		details = append(details, moreWithAll(fmt.Sprintf("and %d more", hidden)))
	}
	return details
}
