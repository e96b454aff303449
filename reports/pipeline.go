package reports

// This file describes loops that opt or modulo has pipelined.

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/pipeline"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

const (
	briefPipelines, briefPipelineRows = 4, 40
	// A dependence graph is drawn up to this size, and a reservation table has a column a processor up to this width.
	drawnOperations, drawnDependences, tabledProcessors = 40, 80, 8
)

// loopSections has a section for each loop of which there is something to say.
func loopSections(loops []schedule.Loop, brief bool, has func(schedule.Loop) bool, describe func(schedule.Loop) []doc.Block) (blocks []doc.Block) {
	loops = slices.DeleteFunc(slices.Clone(loops), func(l schedule.Loop) bool { return !has(l) })
	for i, l := range loops {
		if brief && i == briefPipelines {
			return append(blocks, doc.Plainf("%s more; ", display.Count(len(loops)-i, "loop")).Code("-o FILE.html").Plain(" shows them all."))
		}
		blocks = append(blocks, doc.NewSection("The loop at "+l.Name, describe(l)...))
	}
	return blocks
}

// pipelineSections describes the loops that opt or modulo looked at. Working adds how each was scheduled.
func pipelineSections(loops []schedule.Loop, target vliw.Target, working, brief bool) []doc.Block {
	return loopSections(loops, brief, func(l schedule.Loop) bool { return l.Pipeline != nil }, func(l schedule.Loop) []doc.Block {
		blocks := []doc.Block{pipelineFacts(l.Pipeline)}
		if l.Rivals != nil {
			blocks = append(blocks, rivalTable(l))
		}
		if working && l.Pipeline.Operations != nil {
			blocks = append(blocks, pipelineWorking(l, target, brief)...)
		}
		return blocks
	})
}

func pipelineFacts(r *pipeline.Report) (facts doc.Facts) {
	for _, reason := range r.Reasons {
		facts = facts.With("Not pipelined", doc.Plain(reason))
	}
	if p := r.Pattern; p != nil {
		facts = facts.With("Rate", rateText(p.Rate, r.Mflops).Plain("; "+proofOf(r)))
	}
	if len(r.Limits) > 0 {
		facts = withBound(facts, r.Limits[0])
	}
	if p := r.Pattern; p != nil {
		facts = facts.With("Needs", needsText(r.Processors, r.Registers)).
			With("Kernel", doc.Plainf("%s of %s in %s; the prolog takes %d, and a postlog at most %d",
				display.Count(p.Iterations, "iteration"), display.Count(len(r.Operations), "operation"), display.Count(p.Cycles, "cycle"), r.Sizes.Prolog, r.Sizes.Postlog))
	}
	return withGuards(facts, r.Tests)
}

func rateText(rate pipeline.Rate, mflops float64) doc.Text {
	text := doc.Emphasis(cyclesAt(rate) + " an iteration")
	if mflops > 0 {
		text = text.Plainf(", %s Mflops", display.Decimal(mflops))
	}
	return text
}

func needsText(processors, registers int) doc.Text {
	return doc.Plainf("%s and %s", display.Count(processors, "processor"), display.Count(registers, "register"))
}

func withGuards(facts doc.Facts, tests int) doc.Facts {
	if tests == 0 {
		return facts
	}
	return facts.With("Guarded by", doc.Plainf("%s before the loop", display.Count(tests, "run-time test")))
}

func withBound(facts doc.Facts, bound pipeline.Limit) doc.Facts {
	facts = facts.With("Lower bound", doc.Plainf("%s, from %s", bound.Rate, bound.Text))
	if pair := bound.Assumed; pair != nil {
		facts = facts.With("Assuming", doc.Plain("that ").Code(pair[0]).Plain(" and ").Code(pair[1]).Plain(" meet, which no proof rules out; ").
			Code("disambiguate").Plain(" says why, and whether they did"))
	}
	return facts
}

func cyclesAt(rate pipeline.Rate) string {
	if rate.Cycles == rate.Iterations {
		return "1 cycle"
	}
	return rate.String() + " cycles"
}

func proofOf(r *pipeline.Report) string {
	switch {
	case r.Optimal:
		return "optimal, since it meets the bound"
	case slices.ContainsFunc(r.Attempts, func(a pipeline.Attempt) bool { return a.Outcome == pipeline.TooLarge }):
		return "a faster kernel would need too much code for its postlogs"
	case r.ProvedUpTo == 1:
		return "no kernel of one iteration is faster"
	case r.ProvedUpTo > 1:
		return fmt.Sprintf("no kernel of up to %d iterations is faster", r.ProvedUpTo)
	}
	return "not proved optimal"
}

func rivalTable(l schedule.Loop) *doc.Table {
	t := doc.NewTable(doc.TextColumn("technique"), doc.DecimalColumn("rate").Explained("cycles an iteration, once the loop is under way"),
		doc.DecimalColumn("in the run").Explained("cycles counted in a verified run, over iterations"), doc.TextColumn("note"))
	t.Caption = doc.Plain("Cycles an iteration. Interchange and the wavefront are not run: theirs are lower bounds, and leave out the start of each row or front.")
	for _, rival := range l.Rivals {
		rate, run := math.NaN(), math.NaN()
		if rival.CyclesPerIteration > 0 {
			rate = rival.CyclesPerIteration
		}
		if rival.Cycles > 0 {
			run = quotient(rival.Cycles, l.Iterations)
		}
		t.Add(doc.Str(rival.Technique), doc.Num(rate), doc.Num(run), doc.Str(rival.Note))
	}
	return t
}

func pipelineWorking(l schedule.Loop, target vliw.Target, brief bool) []doc.Block {
	r := l.Pipeline
	cut := func(t *doc.Table) doc.Block {
		if brief {
			return t.Top(briefPipelineRows)
		}
		return t
	}
	graph := []doc.Block{cut(operationTable(r))}
	if !brief && len(r.Operations) <= drawnOperations && len(r.Dependences) <= drawnDependences {
		graph = append(graph, dependenceGraph(r))
	}
	limits := doc.NewTable(doc.DecimalColumn("at least").Explained("cycles an iteration"), doc.TextColumn("because of"))
	for _, limit := range r.Limits {
		limits.Add(doc.Num(limit.Rate.Float()).ShownAs(limit.Rate.String()), doc.Str(limit.Text))
	}
	bounds := []doc.Block{limits}
	if len(r.Attempts) > 1 {
		tried := doc.NewTable(doc.IntegerColumn("cycles"), doc.IntegerColumn("iterations"), doc.TextColumn("outcome"))
		tried.Caption = doc.Plain("The kernels that were tried, in order.")
		for _, a := range r.Attempts {
			tried.Add(doc.Int(a.Rate.Cycles), doc.Int(a.Rate.Iterations), doc.Str(a.Outcome))
		}
		bounds = append(bounds, cut(tried))
	}
	blocks := []doc.Block{doc.NewSection("Dependence graph", graph...), doc.NewSection("Bounds", bounds...)}
	if r.Pattern == nil {
		return blocks
	}
	blocks = append(blocks, doc.NewSection("Reservation table", cut(reservationTable(r, target))))
	if text := fmt.Sprintf("loop %d\n%s", l.Line, r.Pattern.Text()); !brief || strings.Count(text, "\n") <= briefPipelineRows {
		blocks = append(blocks, doc.NewSection("As --schedule reads it", doc.Preformatted(strings.TrimSpace(text))))
	}
	return blocks
}

func operationTable(r *pipeline.Report) *doc.Table {
	t := doc.NewTable(doc.CodeColumn("name"), doc.CodeColumn("operation"), doc.CodeColumn("of").IfRoom(), doc.IntegerColumn("line").IfRoom(),
		doc.IntegerColumn("latency"), doc.TextColumn("after"))
	t.Caption = doc.Code("B(-1)").Plain(" is what B gave an iteration before. Under “after”, ").Code("B 6,1").Plain(" is a dependence on B with a latency of 6 and a distance of 1.")
	for i, op := range r.Operations {
		var after []string
		for _, d := range r.Dependences {
			if d.To == i {
				after = append(after, strings.TrimSuffix(fmt.Sprintf("%s %d,%d %s", r.Operations[d.From].Name, d.Latency, d.Distance, d.Kind), " "+pipeline.Register))
			}
		}
		t.Add(doc.Str(op.Name), doc.Str(op.Text), doc.Str(op.Reference), nonzero(op.Line), doc.Int(op.Latency), doc.Str(strings.Join(after, "; ")))
	}
	return t
}

// onRecurrence marks the operations of the slowest recurrence.
func onRecurrence(r *pipeline.Report) []bool {
	marked := make([]bool, len(r.Operations))
	for _, limit := range r.Limits {
		for _, d := range limit.Cycle {
			marked[d.From] = true
		}
	}
	return marked
}

func dependenceGraph(r *pipeline.Report) doc.Figure {
	tiles := chart.Tiles{RowLabel: "depth", Kinds: []string{"operation", "on the slowest recurrence"}, PointerLabel: "dependence"}
	places, filled, marked := make([]chart.Place, len(r.Operations)), map[int]int{}, onRecurrence(r)
	for i, op := range r.Operations {
		depth, carried := 0, ""
		for _, d := range r.Dependences {
			if d.To == i && d.From == i {
				carried = fmt.Sprintf(" ↺%d,%d", d.Latency, d.Distance)
			} else if d.To == i && (d.Distance == 0 || d.From < i && !marked[i]) {
				depth = max(depth, places[d.From].Row/2+1)
			}
		}
		// Every other row and every fourth column stay empty, for the arrows.
		places[i] = chart.Place{Row: 2 * depth, Column: 4*filled[depth] + depth%2, Width: 3}
		filled[depth]++
		tile := chart.Tile{Place: places[i], Label: op.Name + carried + ": " + op.Text, Detail: op.Text}
		if marked[i] {
			tile.Kind = 1
		}
		tiles.Tiles = append(tiles.Tiles, tile)
	}
	for depth := range len(filled) {
		tiles.Rows = append(tiles.Rows, fmt.Sprint(depth), "")
	}
	tiles.Rows = tiles.Rows[:len(tiles.Rows)-1]
	for _, d := range r.Dependences {
		if d.From != d.To {
			tiles.Pointers = append(tiles.Pointers, chart.Pointer{From: places[d.From], To: places[d.To],
				Label: fmt.Sprintf("%s → %s: %s, latency %d, distance %d", r.Operations[d.From].Name, r.Operations[d.To].Name, d.Kind, d.Latency, d.Distance)})
		}
	}
	return doc.Figure{Chart: tiles, Caption: doc.Plain("↺ is a dependence of an operation on itself, with its latency and distance. The table gives those of the arrows.")}
}

func reservationTable(r *pipeline.Report, target vliw.Target) *doc.Table {
	p, columns, units := r.Pattern, []doc.Column{doc.IntegerColumn("cycle")}, map[string]int{}
	wide := r.Processors > tabledProcessors
	if wide {
		columns = append(columns, doc.TextColumn("processors"))
	}
	for processor := 0; !wide && processor < r.Processors; processor++ {
		columns = append(columns, doc.CodeColumn(fmt.Sprint("P", processor+1)))
	}
	busy := map[string]int{}
	for _, u := range target.Units {
		if slices.ContainsFunc(r.Operations, func(op pipeline.Operation) bool { return op.Unit == u.Name }) {
			units[u.Name], busy[u.Name] = len(columns), u.Busy
			columns = append(columns, doc.CodeColumn(fmt.Sprintf("%s ×%d", u.Name, u.Count)))
		}
	}
	cells := make([][][]string, p.Cycles)
	for cycle := range cells {
		cells[cycle] = make([][]string, len(columns))
	}
	for cycle, slot := range p.Slots() {
		for at, in := range slot {
			name, unit := in.Name(p.Iterations), r.Operations[in.Op].Unit
			if wide {
				at = 0
			}
			cells[cycle][1+at] = append(cells[cycle][1+at], fmt.Sprintf("%s[%d]", name, p.Times[in.Iteration][in.Op]/p.Cycles))
			for held := range busy[unit] {
				cell := &cells[(cycle+held)%p.Cycles][units[unit]]
				*cell = append(*cell, name)
			}
		}
	}
	t := doc.NewTable(columns...)
	t.Caption = doc.Plain("The kernel. ").Code("B[2]").Plain(" is B in its stage 2: it works for an iteration that began two kernels earlier.")
	for cycle, row := range cells {
		line := []doc.Cell{doc.Int(cycle)}
		for _, names := range row[1:] {
			line = append(line, doc.Str(cmp.Or(strings.Join(names, " "), "·")))
		}
		t.Add(line...)
	}
	return t
}
