// Package reports turns results into documents: tables, sentences and charts.
// Package render then writes those as text, CSV or pages.
//
// This file has the words and cells that many reports share.
package reports

import (
	"math"
	"slices"

	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

// span writes a range of whole numbers, or the one number.
func span(least, greatest uint64) string {
	if least == greatest {
		return display.Integer(least)
	}
	return display.Integer(least) + "–" + display.Integer(greatest)
}

func joined(texts []doc.Text, separator string) (all doc.Text) {
	for i, text := range texts {
		if i > 0 {
			all = all.Plain(separator)
		}
		all = append(all, text...)
	}
	return all
}

// codeList sets names as code, with commas between them.
func codeList(names []string) doc.Text {
	texts := make([]doc.Text, len(names))
	for i, name := range names {
		texts[i] = doc.Code(name)
	}
	return joined(texts, ", ")
}

// quotient is NaN, which a table leaves empty, if there is nothing to divide by.
func quotient(dividend, divisor uint64) float64 {
	if divisor == 0 {
		return math.NaN()
	}
	return float64(dividend) / float64(divisor)
}

func nonzero(n int) doc.Cell {
	if n == 0 {
		return doc.Cell{}
	}
	return doc.Int(n)
}

func verdictTone(verdict depend.Verdict) tone.Tone { return tone.Named(string(verdict)) }

func verdictCell(verdict depend.Verdict) doc.Cell {
	return doc.Badge(string(verdict), verdictTone(verdict))
}

// moreWithAll ends a list that was cut for a screen.
func moreWithAll(more string) doc.Text {
	return doc.Plain(more + ", which ").Code("--all").Plain(" shows")
}

// A column makes its cell of each row, unless it is not to be shown.
type column[R any] struct {
	doc.Column
	shown bool
	cell  func(R) doc.Cell
}

func tableOf[R any](rows []R, columns []column[R]) *doc.Table {
	table := doc.NewTable()
	for range rows {
		table.Add()
	}
	for _, c := range slices.DeleteFunc(columns, func(c column[R]) bool { return !c.shown }) {
		table.Columns = append(table.Columns, c.Column)
		for i, row := range table.Rows {
			row.Cells = append(row.Cells, c.cell(rows[i]))
		}
	}
	return table
}
