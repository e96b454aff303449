// Source listings in HTML. A listing is preformatted text, so it keeps its shape
// without styles; with them, each link is also drawn as a bracket in the gutter.

package render

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/alecthomas/chroma/v2"

	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// A listing is cut into chunks, and past a document's first rows the browser
// lays out only the chunks in sight. No arc leaves its chunk, which would clip it.
const (
	chunkRows = 150
	eagerRows = 1000
)

type chunkView struct {
	Rows int
	Lazy bool
	Body template.HTML
}

func (h *htmlWriter) listing(l doc.Listing) template.HTML {
	h.styles[listingCSS] = true
	layout := layOutListing(l)
	arcsFrom := map[int][]arc{}
	for _, a := range layout.arcs {
		arcsFrom[a.top()] = append(arcsFrom[a.top()], a)
	}
	numbersEnd, gutter := layout.marginWidth+1+layout.numberWidth, strings.Repeat(" ", layout.lanes+3)
	codeStart := numbersEnd + len(gutter)

	var chunks []chunkView
	var b strings.Builder
	chunkStart, lastArcEnd, columns, indent := 0, 0, 0, ""
	for i, row := range layout.rows {
		for _, a := range arcsFrom[i] {
			b.WriteString(arcHTML(a))
			lastArcEnd = max(lastArcEnd, a.bottom())
		}
		switch {
		case row.line > 0:
			indent, columns = row.indent(), max(columns, codeLine(row).width())
			b.WriteString("<i")
			if id := h.anchors.define(doc.LineAnchor(l.File, row.line)); id != "" {
				b.WriteString(" id=" + id)
			}
			padding := strings.Repeat(" ", layout.marginWidth-display.Width(row.margin.String()))
			fmt.Fprintf(&b, ">%s%s %*d%s</i>%s\n", padding, h.text(row.margin), layout.numberWidth, row.line, gutter, codeHTML(row))
		case row.note != "":
			columns = max(columns, len(indent)+2+display.Width(row.note))
			fmt.Fprintf(&b, "<i class=t%d>%*s%s↑ %s</i>\n", row.tone, codeStart, "", indent, escape(row.note))
		default:
			fmt.Fprintf(&b, "<i>%*s</i>\n", numbersEnd, "⋮")
		}
		if rows := i + 1 - chunkStart; i == len(layout.rows)-1 || rows >= chunkRows && i >= lastArcEnd {
			chunks, chunkStart = append(chunks, chunkView{rows, h.listingRows > eagerRows, template.HTML(b.String())}), i+1
			h.listingRows += rows
			b.Reset()
		}
	}
	return h.fill("listing", struct {
		File               string
		CodeStart, Columns int
		Chunks             []chunkView
	}{display.Line(l.File), codeStart, codeStart + columns, chunks})
}

func arcHTML(a arc) string {
	direction := ""
	if a.from > a.to {
		direction = " up"
	} else if a.from == a.to {
		direction = " self"
	}
	return fmt.Sprintf(`<u class="t%d%s" style=--n:%d;--l:%d></u>`, a.tone, direction, a.bottom()-a.top(), a.lane)
}

func codeHTML(row listingRow) string {
	var b strings.Builder
	for _, t := range row.code {
		opening, closing := "", ""
		switch t.kind {
		case chroma.Keyword, chroma.CommentPreproc:
			opening, closing = "<b>", "</b>"
		case chroma.Comment:
			opening, closing = "<em>", "</em>"
		case chroma.String:
			opening, closing = "<span>", "</span>"
		}
		b.WriteString(opening + escape(t.text) + closing)
	}
	if row.neverRun {
		return "<span class=off>" + b.String() + "</span>"
	}
	return b.String()
}
