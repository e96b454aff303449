package reports

// This file shows the 1989 paper's Figures 1 to 5, from scheduled code that ran.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/nicolau"
	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

const excerptLines, ambiguousPairs = 30, 8

// Excerpt lists the start of a scheduled function's source, given the text of its file if that is at hand.
func Excerpt(r *schedule.Result, source string) []doc.Block {
	where := r.Graph.Function.Subprogram
	if source == "" {
		return nil
	}
	lines := doc.Range{First: where.Int("line")}
	for _, n := range r.Graph.Nodes() {
		for _, op := range n.Issued() {
			lines.Last = max(lines.Last, op.Line())
		}
	}
	if rest := strings.Split(source, "\n"); lines.Last < len(rest) && strings.TrimSpace(rest[lines.Last]) == "}" {
		lines.Last++
	}
	lines.Last = min(lines.Last, lines.First+excerptLines-1)
	return []doc.Block{doc.Listing{File: where.File(), Source: source, Excerpts: []doc.Range{lines}}}
}

// Ambiguities lists the pairs that an equation settles, or fails to.
func Ambiguities(pairs []disambiguate.Pair) doc.Block {
	if len(pairs) == 0 {
		return doc.Plain("No loop of it has two references, one a store, that could be to the same object.")
	}
	table := doc.NewTable(doc.CodeColumn("first"), doc.CodeColumn("second"), doc.TextColumn("proof"))
	for _, p := range pairs {
		table.Add(referenceCell(p.First, true), referenceCell(p.Second, true), proofCell(p)).Detail(pairReason(p))
	}
	return table.Top(ambiguousPairs)
}

// Contrast compares results that come in pairs, without and with some disambiguation. It draws the last pair's costliest paths.
func Contrast(results []*schedule.Result) (blocks, extra []doc.Block) {
	table := doc.NewTable(doc.IntegerColumn("unwinding"), doc.CodeColumn("disambiguation"), doc.IntegerColumn("cycles"), doc.RatioColumn("gain"),
		doc.IntegerColumn("tests"), doc.IntegerColumn("conflicts"))
	for pair := range slices.Chunk(results, 2) {
		extra = nil
		for _, r := range pair {
			o := r.Options
			table.Add(doc.Int(o.Unwind), doc.Str(o.Disambiguation), doc.Int(r.Cycles), doc.Num(quotient(pair[0].Cycles, r.Cycles)), doc.Int(r.Tests), doc.Int(r.Conflicts))
			paths, _ := hotPaths(r)
			flags := fmt.Sprintf("--unwind %d --disambiguation %s", o.Unwind, o.Disambiguation)
			extra = append(extra, doc.Figure{Chart: paths[0].tiles(r.Graph), Caption: doc.Plain("The costliest path with ").Code(flags).Plain(".")})
		}
	}
	return []doc.Block{table}, extra
}

// CountedGraph is a graph that ran, under a sentence on what it cost.
func CountedGraph(r *schedule.Result) []doc.Block {
	text := doc.Code(r.Name).Plainf(" took %s in %s", display.Count(r.Cycles, "cycle"), display.Count(r.Calls, "call"))
	if r.Options.Disambiguation == schedule.Runtime {
		text = text.Plainf(", with %s that met %s", display.Count(r.Tests, "run-time test"), display.Count(r.Conflicts, "conflict"))
	}
	return append([]doc.Block{text.Plain(".")}, graphBlocks(r, true)...)
}

var transformationRules = map[string]string{
	percolate.MoveOp:   "An operation moves up a node, if it needs nothing from there.",
	percolate.Delete:   "A node that has been emptied is removed, which saves its cycle.",
	percolate.MoveJump: "A jump moves up a node, and each of its ways gets a copy of the node that it left.",
	percolate.Unify:    "Equal operations on several ways from a jump move above it as one.",
}

// CoreTransformations shows each of the four on both of its sides.
func CoreTransformations(t *nicolau.Tour) (blocks []doc.Block) {
	line := "--function " + t.Name
	for _, stop := range t.Stops {
		if line += fmt.Sprintf(" --apply '%s'", stop.Step); !stop.Shown {
			continue
		}
		before, after := stop.Surroundings()
		moves := movedBy(stop)
		drawing := flowChart(panelOf("before", stop.Before, before, moves), panelOf("after", stop.After, after, moves))
		blocks = append(blocks, doc.Code(stop.Step.String()).Plain(". "+transformationRules[stop.Step.Transformation]), sideBySide(drawing.Panels),
			doc.Figure{Chart: drawing, Caption: doc.Plain("The nodes around ").Code(stop.Step.String()).Plain(".")})
	}
	if len(t.Missing) > 0 {
		blocks = append(blocks, doc.Note(doc.Plain("No place was found in ").Code(t.Name).Plainf(" for %s.", strings.Join(t.Missing, " or "))))
	}
	return append(blocks, doc.Plainf("After %s the function ran, and was verified: %s, against %s in sequence. ",
		display.Count(len(t.Stops), "step"), display.Count(t.Cycles, "cycle"), display.Integer(t.SequentialCycles)).
		Code("schedule").Plain(" repeats them with these flags:"), doc.Code(line))
}

// movedBy picks out what a step moves, merges or deletes.
func movedBy(stop nicolau.Stop) func(*vliw.Node, *vliw.Op) bool {
	kept := map[int32]bool{}
	for _, n := range stop.After.Nodes() {
		for _, op := range n.Issued() {
			kept[op.ID] = true
		}
	}
	return func(n *vliw.Node, op *vliw.Op) bool {
		if stop.Step.Transformation == percolate.Delete {
			return n == stop.Node
		}
		return op != nil && (op.ID == stop.Step.ID || stop.Step.Transformation == percolate.Unify && !kept[op.ID])
	}
}

// sideBySide writes each panel as a column.
func sideBySide(panels []chart.Panel) *doc.Table {
	table := doc.NewTable()
	for column, p := range panels {
		table.Columns = append(table.Columns, doc.CodeColumn(p.Title))
		for row, n := range p.Nodes {
			var texts []string
			for _, line := range n.Lines {
				texts = append(texts, strings.TrimSpace(line.Text))
			}
			if row == len(table.Rows) {
				table.Add(make([]doc.Cell, len(panels))...)
			}
			table.Rows[row].Cells[column] = doc.Str(n.Name + ": " + strings.Join(texts, "; "))
		}
	}
	return table
}
