// Tables in HTML. Each row and its details are one tbody, so they sort and
// filter together. To keep thousands of rows small, optional end tags are left
// out and columns are styled by position, not cell by cell.

package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// Once a table's details have taken this many bytes, the rest are compressed,
// and unpacked by the browser. They are most of a large page, and shrink tenfold.
const plainDetailBytes = 400 << 10

// How many rows a table opens with: few in a cell, or where details make rows tall.
const (
	manyRows = 100
	fewRows  = 25
)

type tableView struct {
	Class, Footnote string
	Caption         template.HTML
	Columns         []doc.Column
	Rows            []rowView
	InCell          bool
	PlainRows       int    // how many rows have their details in plain HTML, if not all
	Packed          string // the details of the others
}

type rowView struct {
	ID      string
	Later   bool // hidden at first, if scripts run
	Cells   template.HTML
	Beneath template.HTML
}

func (h *htmlWriter) table(t *doc.Table) template.HTML {
	view := h.tableView(t)
	if len(t.Rows) > 1 {
		h.scripts[tablesJS] = true
	}
	var overflow []template.HTML
	bytes, firstRows := 0, manyRows
	if h.inCell || slices.ContainsFunc(view.Rows, func(row rowView) bool { return row.Beneath != "" }) {
		firstRows = fewRows
	}
	for i, row := range view.Rows {
		view.Rows[i].Later = i >= firstRows
		if bytes > plainDetailBytes {
			overflow, view.Rows[i].Beneath = append(overflow, row.Beneath), ""
		}
		bytes += len(row.Beneath)
	}
	if bytes > 0 {
		view.Class += " detailed"
	}
	if len(overflow) > 0 {
		encoded, err := json.Marshal(overflow)
		h.err = cmp.Or(h.err, err)
		view.PlainRows, view.Packed, h.scripts[unpackJS] = len(view.Rows)-len(overflow), pack(encoded), true
	}
	return h.fill("table", view)
}

func (h *htmlWriter) tableView(t *doc.Table) tableView {
	view := tableView{Caption: h.text(t.Caption), Footnote: t.Footnote(), InCell: h.inCell}
	var classes []string
	for i, column := range t.Columns {
		column.Name, column.Help = display.Line(column.Name), display.Line(column.Help)
		view.Columns = append(view.Columns, column)
		if column.Type.Numeric() {
			classes = append(classes, h.columnClass("n", i, ":is(td,th)", "text-align:right;white-space:nowrap"))
		} else if column.Type == doc.CodeType {
			classes = append(classes, h.columnClass("c", i, "td", "font-family:var(--mono);font-size:.92em"))
		}
		if column.Optional {
			classes = append(classes, h.columnClass("o", i, ":is(td,th)", "@media screen and (max-width:600px){display:none}"))
		}
	}
	view.Class = strings.Join(classes, " ")
	for _, row := range t.Rows {
		view.Rows = append(view.Rows, rowView{ID: h.anchors.define(row.Anchor), Cells: h.cells(t, row), Beneath: h.beneath(row)})
	}
	return view
}

// columnClass defines a class for tables that styles the cells in one column.
func (h *htmlWriter) columnClass(prefix string, column int, cells, style string) string {
	class := prefix + strconv.Itoa(column+1)
	h.styles[fmt.Sprintf(".%s>*>tr:not(.d)>%s:nth-child(%d){%s}", class, cells, column+1, style)] = true
	return class
}

func (h *htmlWriter) cells(t *doc.Table, row *doc.Row) template.HTML {
	var b strings.Builder
	for i, span := range t.Spans(row) {
		// A number that reads as itself is its own sort key.
		if n, ok := row.Cell(i).Number(); ok && strings.ReplaceAll(span.Text, ",", "") != row.Cell(i).Raw() {
			fmt.Fprintf(&b, "<td data-v=%s>", strconv.FormatFloat(max(-1e308, min(n, 1e308)), 'g', 6, 64))
		} else {
			b.WriteString("<td>")
		}
		if span.Style == doc.CodeStyle {
			span.Style = doc.PlainStyle
		}
		b.WriteString(string(h.text(doc.Text{span})))
	}
	return template.HTML(b.String())
}

func (h *htmlWriter) beneath(row *doc.Row) template.HTML {
	var html strings.Builder
	for i, detail := range row.Details {
		if i+1 == row.Folded.First {
			fmt.Fprintf(&html, "<details><summary>%s more</summary>", display.Integer(row.Folded.Last-i))
		}
		html.WriteString("<div>" + string(h.text(detail)) + "</div>")
		if i+1 == row.Folded.Last {
			html.WriteString("</details>")
		}
	}
	return template.HTML(html.String())
}
