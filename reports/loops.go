package reports

// This file shows the loops of a run.

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// A screen shows this much, unless asked for all.
const (
	briefLoops       = 20
	briefDependences = 6
	briefLines       = 12
)

// functionWidth keeps a long C++ name from pushing the verdict out of sight.
const functionWidth = 32

// Loops is the answer of the loops command.
func Loops(p *analysis.Profile, loops []analysis.Loop, brief bool) *doc.Document {
	d := doc.New("Loops of " + p.Program.Name)
	if len(p.Program.Unlisted) > 0 {
		var places []string
		for _, at := range p.Program.Unlisted {
			places = append(places, at.String())
		}
		d.Add(doc.Note(doc.Plain("Not listed, as a jump enters them in the middle: the loops at ").With(codeList(places)...).Plain(". They count as sequential.")))
	}
	if len(loops) == 0 {
		d.Add(doc.Plainf("No loop ran, in %s ticks. ", display.Integer(p.Census.Ticks)).Code("--recursive").Plain(" looks at recursive functions instead."), LoopTable(nil, false))
		return d
	}
	d.Add(doc.Plainf("%s ran in %s ticks. With a processor for every iteration, the program would run ",
		display.Count(len(loops), "loop"), display.Integer(p.Census.Ticks)).Emphasis(display.Ratio(p.Doacross.Speedup())).Plain(" as fast."))
	table := LoopTable(loops, brief)
	caveat := verdictCaveat(p.Model)
	if brief && len(loops) > briefLoops {
		table, caveat = table.Top(briefLoops), caveat.Plain(" ").Code("--all").Plain(" shows every loop.")
	}
	d.Add(table, doc.Note(caveat))
	return d
}

// verdictCaveat must stand once wherever verdicts do.
func verdictCaveat(model trace.Model) doc.Text {
	text := doc.Plain("Verdicts hold for the input that was run; another may bring other dependences.")
	if model == trace.Larus1990 {
		text = text.Plain(" The 1990 model misses dependences in registers, so do not parallelize by it.")
	}
	return text
}

// loopAnchor names a loop's row in a LoopTable.
func loopAnchor(name string) doc.Anchor { return doc.Anchor("loop " + name) }

// LoopTable has a row for each loop, with what stops it underneath.
func LoopTable(loops []analysis.Loop, brief bool) *doc.Table {
	table := doc.NewTable(
		doc.CodeColumn("loop"),
		doc.CodeColumn("function").IfRoom(),
		doc.PercentColumn("time").Explained("Share of the sequential ticks, with inner loops and calls"),
		doc.IntegerColumn("invocations").IfRoom(),
		doc.DecimalColumn("trips").Explained("Trips of one invocation, least to most; sorted by the mean"),
		doc.RatioColumn("speedup").Explained("With a processor for each iteration of this loop and those inside it"),
		doc.TextColumn("verdict"),
	)
	for i := range loops {
		loop := &loops[i]
		row := table.Add(
			doc.Str(loop.Name).LinkTo(doc.LineAnchor(loop.File, loop.Line)), doc.Str(loop.Function).ShownAs(display.Shorten(loop.Function, functionWidth)), doc.Num(loop.Share), doc.Int(loop.Invocations),
			doc.Num(float64(loop.Iterations)/float64(loop.Invocations)).ShownAs(span(loop.MinTrips, loop.MaxTrips)),
			doc.Num(loop.Speedup), verdictCell(loop.Verdict),
		)
		row.Anchor, row.Details = loopAnchor(loop.Name), loopDetails(loop, brief)
		if !brief && len(loop.Dependences) > briefDependences+1 {
			row.Folded = doc.Range{First: briefDependences + 1, Last: len(loop.Dependences)}
		}
	}
	return table
}

func loopDetails(loop *analysis.Loop, brief bool) (details []doc.Text) {
	shown := loop.Dependences
	if brief && len(shown) > briefDependences+1 {
		shown = shown[:briefDependences]
	}
	for i := range shown {
		details = append(details, dependenceText(&shown[i], loop.File))
	}
	if hidden := len(loop.Dependences) - len(shown); hidden > 0 {
		details = append(details, moreWithAll("and "+display.Count(hidden, "more dependence")))
	}
	if len(loop.Needs) > 0 && (loop.Verdict != depend.Doacross || !brief) {
		details = append(details, needs(loop.Needs))
	}
	if len(loop.Unmodelled) > 0 {
		details = append(details, doc.Emphasis("unchecked").Plain(": it calls ").With(codeList(loop.Unmodelled)...).Plain(", whose accesses are not traced"))
	}
	if loop.ExitsEarly && loop.Verdict != depend.Doacross {
		details = append(details, doc.Plain("it can exit early, so later iterations could only run speculatively"))
	}
	if len(loop.NeverRan) > 0 {
		details = append(details, doc.Plain("never ran: "+lineList(loop.NeverRan, brief)))
	}
	if len(loop.PartlyRan) > 0 {
		details = append(details, doc.Plain("never ran: part of "+lineList(loop.PartlyRan, brief)))
	}
	return details
}

// dependenceText says what one dependence is. Positions in the given file are just lines.
func dependenceText(d *analysis.Dependence, file string) doc.Text {
	text := doc.Plain(d.Kind.String())
	if d.Found.Blocks() {
		text = doc.Emphasis(d.Kind.String())
	}
	text = text.Plain(" on ").With(variableText(d.Variable)...).Plain(": ").With(between(d.Found.Source, d.Found.Sink, file)...)
	if d.MinDistance != nil {
		text = text.Plain(", distance " + span(*d.MinDistance, *d.MaxDistance))
	}
	if d.Count == 1 {
		text = text.Plain(", once")
	} else {
		text = text.Plainf(", %s times", display.Integer(d.Count))
	}
	if d.Reduction != "" && d.Kind == trace.Flow {
		text = text.Plain(" (a ").Code(string(d.Reduction)).Plain(" reduction)")
	}
	return text
}

const unnamed = "an unnamed value"

// variableText sets a variable's name, or says that it has none.
func variableText(name string) doc.Text {
	if name == "" {
		return doc.Plain(unnamed)
	}
	return doc.Code(name)
}

// between links the two ends of a dependence to their lines.
func between(source, sink trace.Position, file string) doc.Text {
	from, to := filepath.Base(source.String()), filepath.Base(sink.String())
	if source.File == file && sink.File == file {
		from, to = fmt.Sprintf("line %d", source.Line), strconv.Itoa(sink.Line)
	}
	return doc.Plain(from).LinkTo(doc.LineAnchor(source.File, source.Line)).Plain(" → ").Plain(to).LinkTo(doc.LineAnchor(sink.File, sink.Line))
}

// needs writes each need as its OpenMP clause, where there is one.
func needs(all []trace.Need) doc.Text {
	text := doc.Plain("needs ")
	for i := 0; i < len(all); {
		if i > 0 {
			text = text.Plain(", ")
		}
		need, names := all[i], []string{}
		for ; i < len(all) && all[i].Clause == need.Clause && all[i].Operator == need.Operator && all[i].Position == need.Position && all[i].Indirect == need.Indirect; i++ {
			names = append(names, cmp.Or(all[i].Variable, unnamed))
		}
		if need.Indirect && need.Clause != trace.CopyOfOld && need.Clause != trace.LastWriter {
			text = text.Plain(indirectNeed(need)).With(codeList(names)...)
			continue
		}
		switch list := strings.Join(names, ", "); need.Clause {
		case trace.CopyOfOld:
			text = text.Plain("a copy of the old values of ").With(codeList(names)...)
		case trace.LastWriter:
			text = text.Plain("the last write to each element of ").With(codeList(names)...).Plain(" to win")
		case trace.ConditionalLast:
			text = text.Code("lastprivate(conditional: " + list + ")")
		case trace.Reduction:
			if text = text.Code(fmt.Sprintf("reduction(%s: %s)", need.Operator, list)); need.Position != "" {
				text = text.Plain(" that keeps its position in ").Code(need.Position)
			}
		default:
			text = text.Code(fmt.Sprintf("%s(%s)", need.Clause, list))
		}
	}
	return text
}

// indirectNeed names no clause, since one would apply to the pointer and not to what it reaches.
func indirectNeed(need trace.Need) string {
	switch {
	case need.Clause == trace.Private:
		return "a buffer for each thread in place of "
	case need.Clause != trace.Reduction:
		return "a buffer for each thread, with the last values kept, in place of "
	case need.Position != "":
		return fmt.Sprintf("a %s reduction, which keeps its position in %s, of the memory behind ", need.Operator, need.Position)
	}
	return fmt.Sprintf("a %s reduction of the memory behind ", need.Operator)
}

// lineList writes sorted lines, with runs joined: lines 3–5, 9.
func lineList(lines []int, brief bool) string {
	var runs []string
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		for i+1 < len(lines) && lines[i+1] == lines[i]+1 {
			i++
		}
		if runs = append(runs, strconv.Itoa(first)); lines[i] > first {
			runs[len(runs)-1] += "–" + strconv.Itoa(lines[i])
		}
	}
	if brief && len(runs) > briefLines {
		runs = append(runs[:briefLines], "…")
	}
	if len(lines) == 1 {
		return "line " + runs[0]
	}
	return "lines " + strings.Join(runs, ", ")
}
