// The documents that the tests render.

package render_test

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
	"github.com/headroom/headroom/reports/render"
)

func rendered(t testing.TB, r render.Renderer, d *doc.Document) string {
	t.Helper()
	var out bytes.Buffer
	if err := r(&out, d); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func position(file string, line int) doc.Cell {
	return doc.Str(fmt.Sprintf("%s:%d", file, line)).LinkTo(doc.LineAnchor(file, line))
}

func loopTable() *doc.Table {
	return doc.NewTable(doc.CodeColumn("loop"), doc.CodeColumn("function").IfRoom(),
		doc.PercentColumn("time").Explained("Share of all ticks"), doc.IntegerColumn("invocations").IfRoom(),
		doc.DecimalColumn("mean trips"), doc.RatioColumn("speedup"), doc.TextColumn("verdict"))
}

func dependence(kind, variable, file string, from, to, count int) doc.Text {
	return doc.Plain(kind+" on ").Code(variable).Plainf(": line %d", from).LinkTo(doc.LineAnchor(file, from)).
		Plainf(" → %d", to).LinkTo(doc.LineAnchor(file, to)).Plainf(", %s", display.Count(count, "time"))
}

func verdict(of tone.Tone) doc.Cell { return doc.Badge(of.String(), of) }

func sampleLoops() *doc.Table {
	loops := loopTable()
	row := loops.Add(position("heat.c", 9), doc.Str("relax"), doc.Num(0.714), doc.Int(1200), doc.Num(998), doc.Num(1.04), verdict(tone.Doacross))
	row.Detail(doc.Plain("Each iteration waits for ").Code("u[i-1]").Plain(" from the one before."))
	row.Detail(dependence("flow", "u", "heat.c", 12, 10, 1196400)).Detail(dependence("anti", "t", "heat.c", 12, 11, 1196400)).Anchor = "relax"
	loops.Add(position("heat.c", 20), doc.Str("norm"), doc.Num(0.221), doc.Int(1200), doc.Num(1000), doc.Num(412.3), verdict(tone.Reduction)).
		Detail(doc.Plain("Needs ").Code("reduction(+:sum)").Plain("."))
	loops.Add(doc.Str("heat.c:100"), doc.Str("smooth"), doc.Num(0.06), doc.Int(12), doc.Num(12.5), doc.Num(12.34), verdict(tone.Rename))
	loops.Add(doc.Str("init.c:4"), doc.Str("初期化"), doc.Num(0.0049), doc.Int(1), doc.Num(1000), doc.Num(1000), verdict(tone.Doall))
	loops.Add(doc.Str("main.c:31"), doc.Str("main"), doc.Num(0.0001), doc.Int(1), doc.Num(1), doc.Cell{}, verdict(tone.Unknown))
	return loops
}

func sampleListing() doc.Listing {
	return doc.Listing{
		File: "heat.c",
		Source: `#include <stdio.h>

/* One Gauss-Seidel sweep
   over the rod. */
void relax(double *u, int n) {
	double t;
	if (n < 3)
		puts("too short"); // for a stencil
	for (int i = 1; i < n - 1; i++) {
		double left = u[i - 1];
		t = left + u[i + 1];
		u[i] = t / 2;
	}
}

double norm(const double *u, int n) {
	double sum = 0;
	if (!u)
		return 0;
	for (int i = 0; i < n; i++)
		sum += u[i] * u[i];
	return sum;
}
`,
		Marks: []doc.Mark{{Line: 9, Text: "doacross", Tone: tone.Doacross, Link: "relax"}, {Line: 20, Text: "reduction", Tone: tone.Reduction}},
		Links: []doc.Link{
			{From: 12, To: 10, Label: "flow u", Tone: tone.Doacross}, {From: 12, To: 11, Label: "anti t", Tone: tone.Rename},
			{From: 21, To: 21, Label: "flow sum", Tone: tone.Reduction},
		},
		NeverRun: []doc.Range{{First: 8, Last: 8}, {First: 19, Last: 19}},
	}
}

func sampleFigures() []doc.Block {
	speedup := chart.Axis{Label: "speedup", Unit: "×", Scale: chart.Log}
	curve := func(name string, stroke chart.Stroke, f func(float64) float64) chart.Curve {
		c := chart.Curve{Name: name, Stroke: stroke}
		for x := 1.0; x <= 256; x *= 2 {
			c.Points = append(c.Points, chart.Point{X: x, Y: f(x)})
		}
		return c
	}
	amdahl := func(serial float64) func(float64) float64 {
		return func(p float64) float64 { return 1 / (serial + (1-serial)/p) }
	}
	gantt := chart.Gantt{TimeLabel: "ticks", RowLabel: "iteration"}
	for i := range 6 {
		ready := float64(20 + 14*i)
		gantt.Rows = append(gantt.Rows, chart.Row{Label: fmt.Sprint(i), Spans: []chart.Span{
			{End: 20, Label: "load"}, {Start: 20, End: ready, Wait: true}, {Start: ready, End: ready + 30, Label: "update"},
		}})
		if i > 0 {
			gantt.Arrows = append(gantt.Arrows, chart.Arrow{From: chart.Moment{Row: i - 1, Time: ready}, To: chart.Moment{Row: i, Time: ready}, Label: "flow u"})
		}
	}
	figure := func(caption string, c chart.Chart) doc.Block {
		return doc.Figure{Chart: c, Caption: doc.Plain(caption)}
	}
	return []doc.Block{
		figure("Each loop is as wide as its share of the time.", chart.Icicle{Unit: "ticks", Roots: []chart.Node{{Label: "main", Weight: 1000, Children: []chart.Node{
			{Label: "main.c:31", Weight: 940, Tone: tone.Unknown, Children: []chart.Node{
				{Label: "heat.c:9", Weight: 640, Tone: tone.Doacross}, {Label: "heat.c:20", Weight: 180, Tone: tone.Reduction},
				{Label: "a_rather_long_name.c:100", Weight: 110, Tone: tone.Rename, Children: []chart.Node{{Label: "inner", Weight: 70, Tone: tone.Doall}}},
			}},
			{Label: "init.c:4", Weight: 30, Tone: tone.Doall},
		}}}}),
		figure("Speedup by scenario.", chart.Bars{
			Categories: []string{"as written", "without anti and output dependences", "without reductions", "no dependences"},
			Series:     []chart.Series{{Name: "exact", Values: []float64{1, 3.4, 41.7, 1890}}, {Name: "1990", Values: []float64{1.2, 5.1, 0, math.NaN()}}},
			Value:      speedup, Horizontal: true, ShowValues: true,
		}),
		figure("Iteration costs.", chart.Bars{
			Categories: []string{"1", "2–3", "4–7", "8–15", "16–31", "32–63", "64–127", "≥128"}, CategoryLabel: "ticks",
			Series: []chart.Series{{Values: []float64{0, 1200, 14000, 52000, 31000, 8000, 900, 12}}},
			Value:  chart.Axis{Label: "iterations"}, Histogram: true, ShowValues: true,
		}),
		figure("Speedup by processor count.", chart.Lines{X: chart.Axis{Label: "processors", Scale: chart.Log2}, Y: speedup, Curves: []chart.Curve{
			curve("ideal", chart.Guide, amdahl(0)), curve("dynamic", chart.Joined, amdahl(0.01)),
			curve("block", chart.Scattered, amdahl(0.1)), curve("fit", chart.Fitted, amdahl(0.11)),
		}}),
		figure("The first iterations of heat.c:9.", gantt),
	}
}

// awkwardFigures hold what a careless painter would get wrong.
func awkwardFigures() []doc.Block {
	nan, inf := math.NaN(), math.Inf(1)
	var many []string
	var values []float64
	for i := range 60 {
		many, values = append(many, fmt.Sprintf("a_very_long_function_name_in_a_deep_folder.c:%d", i)), append(values, float64(i-10))
	}
	var blocks []doc.Block
	for _, c := range []chart.Chart{
		chart.Bars{}, chart.Lines{}, chart.Icicle{}, chart.Gantt{},
		chart.Bars{Categories: []string{"zero", "none", "endless"}, Series: []chart.Series{{Values: []float64{0, nan, inf}}}, Value: chart.Axis{Scale: chart.Log}},
		chart.Bars{Categories: many, Series: []chart.Series{{Values: values}}, ShowValues: true},
		chart.Lines{Y: chart.Axis{Scale: chart.Log}, Curves: []chart.Curve{{Points: []chart.Point{{X: 1, Y: 2}, {X: 2, Y: 3}, {X: 3}, {X: 4, Y: 5}, {X: 5, Y: 4}, {X: nan}}}}},
		chart.Lines{Curves: []chart.Curve{{Name: "one point", Points: []chart.Point{{X: 7, Y: 7}}}}},
	} {
		blocks = append(blocks, doc.Figure{Chart: c})
	}
	return blocks
}

// sampleReport has every kind of block.
func sampleReport() *doc.Document {
	d := doc.New("Parallelism in heat.c",
		doc.Plain("As written, the program could run ").Emphasis("1.38× faster").Plain(" on unlimited processors. Most of its time goes to ").
			Code("heat.c:9").LinkTo("relax").Plain(", which is ").Badge("doacross", tone.Doacross).Plain(": a flow dependence stops it."),
		doc.Warning(doc.Plain("The program exited with status 3. This is what was traced until then.")),
		doc.Note(doc.Plain("Quantiles are approximate; ").Code("--exact").Plain(" keeps every value.")),
		doc.Facts{}.With("sequential ticks", doc.Plain("18,204,113")).With("speedup", doc.Emphasis("1.38×")),
		doc.Fold("Standard error", doc.Preformatted("residual 1e-3\n\tno convergence\n")),
		doc.NewSection("Loops", sampleLoops()),
		doc.NewSection("Source", sampleListing(), doc.NewSection("Excerpts", sampleListing().Around(0))),
		doc.NewSection("Charts", sampleFigures()...),
	)
	d.Provenance = doc.Facts{}.With("command", doc.Code("headroom report heat.c")).With("machine", doc.Plain("r2000"))
	return d
}

// hostileReport has the same text in every place that takes any.
func hostileReport(s string) *doc.Document {
	text := doc.Plain(s).Plain(" ").Code(s).LinkTo(doc.Anchor(s)).Plain(" ").Emphasis(s).Plain(" ").Badge(s, tone.Bad)
	table := doc.NewTable(doc.TextColumn(s).Explained(s), doc.CodeColumn(s), doc.IntegerColumn(s))
	table.Caption = text
	table.Add(doc.Str(s), doc.Str(s), doc.Int(-1).ShownAs(s)).Detail(text).Anchor = doc.Anchor(s)
	table.Add(doc.Badge(s, tone.Good), position(s, 1), doc.Str(s))
	axis := chart.Axis{Label: s, Unit: s}
	d := doc.New(s, text, doc.Warning(text), doc.Facts{}.With(s, text), doc.Preformatted(s), doc.Fold(s, text),
		doc.NewSection(s, table),
		doc.Listing{File: s + ".c", Source: s + "\n/* " + s, Marks: []doc.Mark{{Line: 1, Text: s}}, Links: []doc.Link{{From: 1, To: 2, Label: s}}},
	)
	for _, c := range []chart.Chart{
		chart.Bars{Categories: []string{s}, CategoryLabel: s, Series: []chart.Series{{Name: s, Values: []float64{1}}}, Value: chart.Axis{Label: s}},
		chart.Lines{X: axis, Curves: []chart.Curve{{Name: s, Points: []chart.Point{{X: 1, Y: 1}}}}},
		chart.Icicle{Unit: s, Roots: []chart.Node{{Label: s, Weight: 1, Detail: s}}},
		chart.Gantt{TimeLabel: s, Rows: []chart.Row{{Label: s, Spans: []chart.Span{{End: 1, Label: s}}}}, Arrows: []chart.Arrow{{Label: s}}},
	} {
		d.Add(doc.Figure{Chart: c, Caption: text})
	}
	d.Provenance = doc.Facts{}.With(s, text)
	return d
}

// largeReport has n loops of six lines each, every one with two dependences.
func largeReport(n int) *doc.Document {
	const perFile = 100
	loops := loopTable()
	d := doc.New("A large program", sampleFigures()[1], loops)
	for first := 0; first < n; first += perFile {
		listing := doc.Listing{File: fmt.Sprintf("solver%d.c", first/perFile)}
		var source strings.Builder
		for i := first; i < first+perFile; i++ {
			line, name, anchor := 6*(i-first)+2, fmt.Sprintf("grid%d", i), doc.Anchor(fmt.Sprint(i))
			fmt.Fprintf(&source, "void step%d(int n) {\n  for (int i = 1; i < n; i++) {\n    t = %s[i - 1];\n    %[2]s[i] = t * w;\n  }\n}\n", i, name)
			row := loops.Add(position(listing.File, line), doc.Str(fmt.Sprint("step", i)), doc.Num(0.1/float64(i+1)),
				doc.Int(i*7919%10007), doc.Num(float64(i*31%977)/7), doc.Num(1+float64(i*13%499)/3), verdict(tone.Doacross))
			row.Detail(doc.Plain("Each iteration waits for ").Code(name).Plain("."))
			row.Detail(dependence("flow", name, listing.File, line+2, line+1, i*104729%1000003))
			row.Detail(dependence("anti", "t", listing.File, line+2, line+1, i*7907%99991)).Anchor = anchor
			listing.Marks = append(listing.Marks, doc.Mark{Line: line, Text: "doacross", Tone: tone.Doacross, Link: anchor})
			listing.Links = append(listing.Links, doc.Link{From: line + 2, To: line + 1, Label: "flow " + name, Tone: tone.Doacross})
		}
		listing.Source = source.String()
		d.Add(listing)
	}
	return d
}
