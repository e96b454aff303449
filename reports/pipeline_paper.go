package reports

// This file shows Table 3 and Figure 6 of Nicolau 1989.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/livermore"
	"github.com/headroom/headroom/core/pipeline"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
)

func mflopsCell(v float64) doc.Cell { return doc.Num(v).ShownAs(fmt.Sprintf("%.1f", v)) }

// LivermoreTable is Table 3, and the bounds that keep any of our figures below the paper's.
func LivermoreTable(t *livermore.Table) []doc.Block {
	ideal, beside := len(livermore.Widths)-1, t.Rows[0].Paper != nil
	columns := []struct {
		doc.Column
		ours  func(livermore.Row) doc.Cell
		paper func(*livermore.Printed) doc.Cell
	}{
		{doc.DecimalColumn("original").Explained("Mflops with list scheduling on one processor; the paper's are the Cray-1's"),
			func(r livermore.Row) doc.Cell { return mflopsCell(r.Original) }, func(p *livermore.Printed) doc.Cell { return doc.Int(p.Original).ShownAs(fmt.Sprint(p.Original)) }},
		{doc.DecimalColumn("1 proc").Explained("Mflops of the kernel on one processor"),
			func(r livermore.Row) doc.Cell { return mflopsCell(r.Mappings[0].Mflops) }, func(p *livermore.Printed) doc.Cell { return printedRange(p.One) }},
		{doc.DecimalColumn("2 procs").Explained("Mflops of the kernel on two processors"),
			func(r livermore.Row) doc.Cell { return mflopsCell(r.Mappings[1].Mflops) }, func(p *livermore.Printed) doc.Cell { return printedRange(p.Two) }},
		{doc.IntegerColumn("procs").Explained("that the ideal schedule needs"),
			func(r livermore.Row) doc.Cell { return nonzero(r.Mappings[ideal].Processors) }, func(p *livermore.Printed) doc.Cell { return nonzero(p.Processors) }},
		{doc.IntegerColumn("registers").Explained("that the ideal schedule needs"),
			func(r livermore.Row) doc.Cell { return nonzero(r.Mappings[ideal].Registers) }, func(p *livermore.Printed) doc.Cell { return nonzero(p.Registers) }},
		{doc.DecimalColumn("ideal").Explained("Mflops of the kernel with unlimited processors"),
			func(r livermore.Row) doc.Cell { return mflopsCell(r.Mappings[ideal].Mflops) }, func(p *livermore.Printed) doc.Cell { return printedRange(p.Ideal) }},
	}
	table := doc.NewTable(doc.TextColumn("loop"), doc.TextColumn("by"))
	for _, c := range columns {
		table.Columns = append(table.Columns, c.Column)
	}
	for _, row := range slices.Concat(t.Rows, t.Means) {
		ours, papers := []doc.Cell{doc.Str(row.Name), doc.Str("headroom")}, []doc.Cell{doc.Str(row.Name).ShownAs(" "), doc.Str("the paper")}
		for _, c := range columns {
			if ours = append(ours, c.ours(row)); beside {
				papers = append(papers, c.paper(row.Paper))
			}
		}
		if table.Add(ours...); beside {
			table.Add(papers...)
		}
	}
	loops, optimal := 0, 0
	for _, row := range t.Rows {
		for _, m := range row.Mappings[:ideal] {
			loops, optimal = loops+m.Loops, optimal+m.Optimal
		}
	}
	blocks := []doc.Block{table, doc.Plain("On ").Code(t.Machine).Plainf(" with 1, 2, 4 and 8 processors, %d of %d schedules meet their lower bound. Every one was run and verified.", optimal, loops)}
	if !beside {
		return blocks
	}
	return append(blocks, shortfalls(t), doc.Note(doc.Plain("The paper's rows are as printed in Nicolau 1989, and it does not say what its ranges span. "+
		"Our loops are the first fourteen of today's twenty-four, which may differ from those of 1983. Our ll14 is its three loops together, and the paper's is an average.")))
}

func printedRange(r livermore.Range) doc.Cell {
	if r.Low == r.High {
		return doc.Int(r.Low).ShownAs(r.String())
	}
	return doc.Str(r.String())
}

func shortfalls(t *livermore.Table) *doc.Table {
	table := doc.NewTable(doc.TextColumn("loop"), doc.TextColumn("procs"), doc.DecimalColumn("ours"), doc.DecimalColumn("bound"), doc.DecimalColumn("paper"), doc.TextColumn("the bound comes from"))
	table.Caption = doc.Plain("Where our Mflops are below the least that the paper gives, and the most that any schedule of our operations could reach.")
	for _, row := range t.Rows {
		for _, m := range row.Mappings {
			paper, listed := map[int]livermore.Range{0: row.Paper.Ideal, 1: row.Paper.One, 2: row.Paper.Two}[m.Procs]
			if listed && m.Mflops < float64(paper.Low)-0.5 {
				table.Add(doc.Str(row.Name), doc.Str(widthName(m.Procs)), mflopsCell(m.Mflops), mflopsCell(m.Bound), printedRange(paper), doc.Str(m.Limit))
			}
		}
	}
	return table
}

func widthName(procs int) string {
	if procs == 0 {
		return "ideal"
	}
	return fmt.Sprint(procs)
}

// LivermoreRuns gives every width, with the start and end of each loop counted.
func LivermoreRuns(t *livermore.Table) doc.Block {
	table := doc.NewTable(doc.TextColumn("loop"))
	table.Caption = doc.Plain("Mflops from the cycles counted in the run, with prologs and postlogs, by processors.")
	for _, procs := range livermore.Widths {
		table.Columns = append(table.Columns, doc.DecimalColumn(widthName(procs)))
	}
	for _, row := range slices.Concat(t.Rows, t.Means) {
		cells := []doc.Cell{doc.Str(row.Name)}
		for _, m := range row.Mappings {
			cells = append(cells, mflopsCell(m.Run))
		}
		table.Add(cells...)
	}
	return table
}

// EmergingPattern is Figure 6: some iterations as early as they can go, and then held to one slope.
func EmergingPattern(r *pipeline.Report, greedy, held [][]int) []doc.Block {
	marked, kernel := onRecurrence(r), r.Sizes.Prolog
	early := unwinding(r, greedy, []string{"off the slowest recurrence", "on it"}, func(_ int, ops []int) int {
		if slices.ContainsFunc(ops, func(op int) bool { return marked[op] }) {
			return 1
		}
		return 0
	})
	steady := unwinding(r, held, []string{"prolog", "the pattern", "its repeats"}, func(cycle int, _ []int) int {
		if cycle < kernel {
			return 0
		}
		return min(1+(cycle-kernel)/r.Pattern.Cycles, 2)
	})
	return []doc.Block{
		pipelineFacts(r), operationTable(r),
		doc.NewSection("As early as possible", early(doc.Plain("Each iteration starts a cycle after the one before. What need not wait for a slower recurrence runs ever further ahead of it."))...),
		doc.NewSection("Held to the slope", steady(doc.Plainf("Every operation advances by %s an iteration. The %s from cycle %d on repeat for ever, and become the loop.",
			cyclesAt(r.Pattern.Rate), cyclesAt(pipeline.Rate{Cycles: r.Pattern.Cycles, Iterations: 1}), kernel))...),
	}
}

// unwinding lays iterations across and the cycles that issue something down, as a chart and a table under a caption.
func unwinding(r *pipeline.Report, times [][]int, kinds []string, kindOf func(cycle int, ops []int) int) func(doc.Text) []doc.Block {
	tiles, table := chart.Tiles{RowLabel: "cycle", ColumnLabel: "iteration", Kinds: kinds}, doc.NewTable(doc.IntegerColumn("cycle"))
	issued := map[int][][]int{}
	for i, row := range times {
		tiles.Columns, table.Columns = append(tiles.Columns, fmt.Sprint(i+1)), append(table.Columns, doc.CodeColumn(fmt.Sprint(i+1)))
		for op, cycle := range row {
			if issued[cycle] == nil {
				issued[cycle] = make([][]int, len(times))
			}
			issued[cycle][i] = append(issued[cycle][i], op)
		}
	}
	for row, cycle := range slices.Sorted(maps.Keys(issued)) {
		cells := []doc.Cell{doc.Int(cycle)}
		for i, ops := range issued[cycle] {
			var names, texts []string
			for _, op := range ops {
				names, texts = append(names, r.Operations[op].Name), append(texts, r.Operations[op].Text)
			}
			if cells = append(cells, doc.Str(strings.Join(names, " "))); ops != nil {
				tiles.Tiles = append(tiles.Tiles, chart.Tile{Place: chart.Place{Row: row, Column: i, Width: 1}, Kind: kindOf(cycle, ops),
					Label: strings.Join(names, " "), Detail: strings.Join(texts, "; ")})
			}
		}
		table.Add(cells...)
		tiles.Rows = append(tiles.Rows, fmt.Sprint(cycle))
	}
	return func(caption doc.Text) []doc.Block {
		return []doc.Block{doc.Figure{Chart: tiles, Caption: caption}, doc.Fold("By cycle and iteration", table)}
	}
}
