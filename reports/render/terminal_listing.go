// Source listings in text, with links drawn in box characters:
//
//	doacross 11      for (i = 1; i < n; i++) {
//	         12 ╭─>      t = a[i-1];
//	            │        ^ flow a (line 13 → 12)
//	         13 ╰──      a[i] = t + 1;

package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/chroma/v2"

	"github.com/headroom/headroom/reports/doc"
)

func listingLines(l doc.Listing, width int) []line {
	layout := layOutListing(l)
	ends, passing := layout.gutters()
	var lines []line
	indent := ""
	for i, row := range layout.rows {
		number, body := "", line{}
		switch {
		case row.line > 0:
			number, indent, body = strconv.Itoa(row.line), row.indent(), codeLine(row)
		case row.note != "":
			body = styled(indent+"^ "+row.note, row.tone.ANSI())
		default:
			number = "⋮"
		}
		margin := textLine(row.margin).padded(layout.marginWidth, true)
		if layout.marginWidth > 0 {
			margin = join(margin, spaces(1))
		}
		margin = join(margin, styled(number, faint).padded(layout.numberWidth, true), spaces(1))
		room := max(width-margin.width()-ends[i].width(), narrowest/2)
		// A row too long for its room wraps under its own indentation.
		lead, pieces := spaces(min(len(indent), room/3)), []line{body}
		if wrapped := body.wrap(room - lead.width()); body.width() > room && len(wrapped) > 0 {
			pieces = prefixed(lead, wrapped)
		}
		lines = append(lines, join(margin, ends[i], pieces[0]))
		lines = append(lines, prefixed(join(spaces(margin.width()), passing[i]), pieces[1:])...)
	}
	return lines
}

func codeLine(row listingRow) line {
	var l line
	for _, t := range row.code {
		style := ""
		switch {
		case row.neverRun || t.kind == chroma.Comment:
			style = faint
		case t.kind == chroma.Keyword || t.kind == chroma.CommentPreproc:
			style = bold
		}
		l = append(l, styled(t.text, style)...)
	}
	return l
}

// gutters draws the arcs beside each row, and those that carry on below it, for
// a row that takes several lines. A gutter is the lanes, a shaft, a head and a space.
func (l listingLayout) gutters() (beside, below []line) {
	beside, below = make([]line, len(l.rows)), make([]line, len(l.rows))
	if l.lanes == 0 {
		return beside, below
	}
	blank := slices.Repeat(spaces(1), l.lanes+3)
	for i := range l.rows {
		beside[i], below[i] = slices.Clone(blank), slices.Clone(blank)
	}
	// Inner arcs come first, so that an outer one's shaft can join or cross them.
	arcs := slices.SortedStableFunc(slices.Values(l.arcs), func(a, b arc) int { return a.lane - b.lane })
	crossing := strings.NewReplacer(" ", "─", "│", "┼", "╭", "┬", "╰", "┴")
	for _, a := range arcs {
		column, head, style := l.lanes-1-a.lane, l.lanes+1, a.tone.ANSI()
		for row := a.top(); row < a.bottom(); row++ {
			beside[row][column], below[row][column] = run{"│", style}, run{"│", style}
		}
		beside[a.top()][column], beside[a.bottom()][column] = run{"╭", style}, run{"╰", style}
		if a.from == a.to {
			beside[a.to][column].text = "↻"
		}
		for _, row := range slices.Compact([]int{a.from, a.to}) {
			for i := column + 1; i <= head; i++ {
				beside[row][i] = run{crossing.Replace(beside[row][i].text), style}
			}
		}
		beside[a.to][head] = run{">", style}
	}
	return beside, below
}
