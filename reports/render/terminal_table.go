// Tables on a terminal. To fit, a table gives up, in this order: headings on
// one line, optional columns, cells on one line, and at last its columns, for
// a list of facts about each row. No value is ever cut short.

package render

import (
	"slices"

	"github.com/headroom/headroom/reports/doc"
)

const (
	columnGap     = 2
	narrowestText = 16 // a column of text is not wrapped below this
)

type terminalColumn struct {
	doc.Column
	heading line
	cells   []line
	width   int
}

func tableLines(t *doc.Table, width int) []line {
	columns := make([]terminalColumn, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = terminalColumn{Column: c, heading: styled(c.Name, bold)}
	}
	for _, row := range t.Rows {
		for i, span := range t.Spans(row) {
			columns[i].cells = append(columns[i].cells, textLine(doc.Text{span}))
		}
	}
	columns, fits := fitColumns(columns, width)

	lines := textLine(t.Caption).wrap(width)
	if fits && len(t.Rows) > 0 {
		lines = append(lines, sideBySide(columns, true, func(c terminalColumn) line { return c.heading })...)
	}
	for i, row := range t.Rows {
		if fits {
			lines = append(lines, sideBySide(columns, false, func(c terminalColumn) line { return c.cells[i] })...)
		} else {
			if i > 0 {
				lines = append(lines, nil)
			}
			lines = append(lines, factLines(rowFacts(t, row), width)...)
		}
		lines = append(lines, beneathLines(row, width)...)
	}
	return append(lines, styled(t.Footnote(), faint).wrap(width)...)
}

// beneathLines hangs a row's details from it by a rule.
func beneathLines(row *doc.Row, width int) []line {
	rule := styled("  │ ", faint)
	width = max(width-rule.width(), narrowest/2)
	var lines []line
	for _, detail := range row.Details {
		lines = append(lines, textLine(detail).wrap(width)...)
	}
	return prefixed(rule, lines)
}

func rowFacts(t *doc.Table, row *doc.Row) doc.Facts {
	var facts doc.Facts
	for i, span := range t.Spans(row) {
		if span.Text != "" {
			facts = facts.With(t.Columns[i].Name, doc.Text{span})
		}
	}
	return facts
}

func fitColumns(columns []terminalColumn, width int) (kept []terminalColumn, fits bool) {
	excess := func() int {
		total := -columnGap - width
		for _, c := range columns {
			total += c.width + columnGap
		}
		return total
	}
	for i, c := range columns {
		columns[i].width = max(1, widest(c.cells), c.heading.width())
	}
	for i, c := range slices.Backward(columns) {
		if excess() > 0 {
			columns[i].width = max(1, widest(c.cells), widest(c.heading.words()))
		}
	}
	for i := len(columns) - 1; i > 0; i-- {
		if columns[i].Optional && excess() > 0 {
			columns = slices.Delete(columns, i, i+1)
		}
	}
	for excess() > 0 {
		var roomiest *terminalColumn
		for i, c := range columns {
			if !c.Type.Numeric() && c.width > narrowestText && (roomiest == nil || c.width > roomiest.width) {
				roomiest = &columns[i]
			}
		}
		if roomiest == nil {
			return columns, false
		}
		roomiest.width--
	}
	return columns, true
}

// sideBySide sets one row, whose cells may wrap.
func sideBySide(columns []terminalColumn, alignBottom bool, cell func(terminalColumn) line) []line {
	wrapped := make([][]line, len(columns))
	height := 1
	for i, c := range columns {
		wrapped[i] = cell(c).wrap(c.width)
		height = max(height, len(wrapped[i]))
	}
	lines := make([]line, height)
	for i, c := range columns {
		blank := make([]line, height-len(wrapped[i]))
		pieces := slices.Concat(wrapped[i], blank)
		if alignBottom {
			pieces = slices.Concat(blank, wrapped[i])
		}
		for j, piece := range pieces {
			lines[j] = append(lines[j], join(piece.padded(c.width, c.Type.Numeric()), spaces(columnGap))...)
		}
	}
	return lines
}
