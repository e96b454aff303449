package reports

// This file puts all that is known about a run on one page.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/audit"
	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/timeline"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

const (
	// namedLoops is how many loops a sentence lists.
	namedLoops = 8
	// narrowShare of the time is a pixel or two of the loop tree.
	narrowShare = 0.002
)

// Report is the answer of the report command.
func Report(v *analysis.Survey, brief bool) *doc.Document {
	d := WithAudit(doc.New("Parallelism in "+v.Profile.Program.Name), audit.Audit(v.Profile, trace.Outcome{}), brief)
	for _, sentence := range Summary(v) {
		d.Add(sentence)
	}
	table := LoopTable(v.Loops, brief)
	if len(v.Loops) == 0 {
		d.Add(table, speedupSection(v))
		return d
	}
	if brief {
		table = table.Top(briefLoops)
	}
	d.Add(doc.NewSection("Loops", loopTree(v), table, doc.Note(verdictCaveat(v.Profile.Model))))
	d.Add(speedupSection(v))
	if len(v.Timelines) > 0 {
		d.Add(timelineSection(v))
	}
	d.Add(doc.NewSection("Distributions", distributionBlocks(v.Profile.Distributions(v.Loops...))...))
	if source := sourceBlocks(v, brief); len(source) > 0 {
		d.Add(doc.NewSection("Source", source...))
	}
	return d
}

// loopTree pools the siblings that would each be too narrow to see, by verdict.
func loopTree(v *analysis.Survey) doc.Figure {
	loops, tree := v.ByID(), v.Profile.Census.Tree
	var nodes func(contexts []*census.Context) []chart.Node
	nodes = func(contexts []*census.Context) (made []chart.Node) {
		narrow := map[tone.Tone][]chart.Node{}
		for _, c := range contexts {
			loop := loops[c.Loop]
			node := chart.Node{Label: loop.Name, Weight: float64(c.Ticks), Tone: verdictTone(loop.Verdict), Detail: loop.Name + "\nspeedup " + display.Ratio(loop.Speedup)}
			if !v.Profile.Program.Handwritten { // most loops of a tree share their file
				node.Label = fmt.Sprintf("%s:%d", loop.Function, loop.Line)
			}
			if node.Children = nodes(c.Children); node.Weight < narrowShare*float64(tree.Ticks) {
				narrow[node.Tone] = append(narrow[node.Tone], node)
			} else {
				made = append(made, node)
			}
		}
		for _, t := range tone.All() {
			made = append(made, pooled(narrow[t])...)
		}
		return made
	}
	return doc.Figure{
		Chart:   chart.Icicle{Unit: "ticks", Roots: []chart.Node{{Label: v.Profile.Program.Name, Weight: float64(tree.Ticks), Children: nodes(tree.Children)}}},
		Caption: doc.Plain("Each loop is as wide as its share of the sequential time, and hangs under the loop that it ran in."),
	}
}

func pooled(nodes []chart.Node) []chart.Node {
	if len(nodes) < 2 {
		return nodes
	}
	pool := chart.Node{Label: display.Count(len(nodes), "small loop"), Tone: nodes[0].Tone}
	for _, node := range nodes {
		pool.Weight += node.Weight
	}
	return []chart.Node{pool}
}

func speedupSection(v *analysis.Survey) doc.Section {
	bars := chart.Bars{Series: []chart.Series{{}}, Value: speedupAxis(chart.Log), Horizontal: true, ShowValues: true}
	for _, trial := range v.Scenarios {
		bars.Categories, bars.Series[0].Values = append(bars.Categories, trial.Name), append(bars.Series[0].Values, trial.Speedup)
	}
	section := doc.NewSection("Speedup", doc.Figure{
		Chart:   bars,
		Caption: doc.Plain("By scenario, on unlimited processors. Tasks and synchronization are free and branches delay nothing, so each is an upper bound."),
	})
	if len(v.Processors) == 0 {
		section.Blocks = append(section.Blocks, doc.Plainf("No loop gains from running in parallel on %d processors.", analysis.ChoosingProcs))
	} else {
		section.Blocks = append(section.Blocks, processorFigure(v))
	}
	section.Blocks = append(section.Blocks, doc.Fold("The figures, and the flags that give them", trialTable(v)))
	return section
}

func speedupAxis(scale chart.Scale) chart.Axis {
	return chart.Axis{Label: "speedup", Unit: "×", Scale: scale}
}

func processorFigure(v *analysis.Survey) doc.Figure {
	simulated := chart.Curve{Name: "loops as written", Points: []chart.Point{{X: 1, Y: 1}}}
	for _, trial := range v.Processors {
		simulated.Points = append(simulated.Points, chart.Point{X: float64(trial.Procs), Y: trial.Speedup})
	}
	caption := doc.Plainf("By processor count. In parallel are the loops that are best in their nests on %d processors: ", analysis.ChoosingProcs)
	caption = caption.With(codeList(v.Chosen[:min(len(v.Chosen), namedLoops)])...)
	if more := len(v.Chosen) - namedLoops; more > 0 {
		caption = caption.Plainf(" and %s more", display.Integer(more))
	}
	return doc.Figure{
		Chart:   chart.Lines{X: chart.Axis{Label: "processors", Scale: chart.Log2}, Y: speedupAxis(chart.Log2), Curves: []chart.Curve{simulated, idealCurve(simulated)}},
		Caption: caption.Plain("."),
	}
}

// idealCurve is a speedup equal to the processors, over the span of another curve.
func idealCurve(beside chart.Curve) chart.Curve {
	first, last := beside.Points[0].X, beside.Points[len(beside.Points)-1].X
	return chart.Curve{Name: "ideal", Stroke: chart.Guide, Points: []chart.Point{{X: first, Y: first}, {X: last, Y: last}}}
}

func trialTable(v *analysis.Survey) *doc.Table {
	table := doc.NewTable(doc.TextColumn("scenario"), doc.IntegerColumn("parallel ticks"), doc.RatioColumn("speedup"), doc.CodeColumn("flags of simulate").IfRoom())
	for _, trial := range slices.Concat(v.Scenarios, v.Processors) {
		var flags []string
		q := trial.Question
		if q.Model != trace.Exact {
			flags = append(flags, "--model", trace.ModelNames[q.Model])
		}
		if q.Strategy != sim.Doacross {
			flags = append(flags, "--strategy", q.Strategy.String())
		}
		if len(q.Ignore) > 0 {
			flags = append(flags, "--ignore", strings.Join(q.Ignore, ","))
		}
		if q.Procs > 0 {
			flags = append(flags, "--procs", display.Integer(q.Procs))
		}
		if q.Procs > 0 && q.Procs != analysis.ChoosingProcs {
			flags = append(flags, "--only", "LOOPS")
		}
		table.Add(doc.Str(trial.Name), doc.Int(trial.Parallel), doc.Num(trial.Speedup), doc.Str(strings.Join(flags, " ")))
	}
	if len(v.Chosen) > 0 {
		table.Caption = doc.Code("LOOPS").Plain(" are those that ").Code(fmt.Sprintf("simulate --procs %d", analysis.ChoosingProcs)).Plain(" chooses.")
	}
	return table
}

func timelineSection(v *analysis.Survey) doc.Section {
	section := doc.NewSection("Timelines", doc.Plain("Each iteration has a processor and a row, in which a thick bar is work and a thin one is a wait. ").Code("--loop").Plain(" draws any other loop."))
	loops := v.ByID()
	for i := range v.Timelines {
		section.Blocks = append(section.Blocks, timelineBlock(v.Profile.Program, &v.Timelines[i], loops[v.Timelines[i].Target.Loop]))
	}
	return section
}

func timelineBlock(p *trace.Program, t *timeline.Timeline, loop *analysis.Loop) doc.Block {
	if loop == nil || t.Trips() == 0 {
		return doc.Code(p.Loops[t.Target.Loop].Name).Plain(" made no trip, so there is nothing to draw.")
	}
	caption := loopPhrase(loop).Plain(", ").Badge(string(loop.Verdict), verdictTone(loop.Verdict))
	if t.More {
		caption = caption.Plainf(": the first %s of one invocation.", display.Count(t.Trips(), "iteration"))
	} else {
		caption = caption.Plainf(": an invocation of %s.", display.Count(t.Trips(), "iteration"))
	}
	if longest := t.LongestWait(); longest != nil {
		caption = caption.Plain(" They wait longest for ").With(awaited(p, longest, loop.File)...).Plain(".")
	}
	if slices.ContainsFunc(t.Rows, func(row timeline.Row) bool { return row.Unlisted > 0 }) {
		caption = caption.Plain(" Where a row has many waits, the shortest are drawn as work.")
	}
	return doc.Figure{Chart: ganttChart(p, t), Caption: caption}
}
