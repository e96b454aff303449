// The layout of a source listing, shared by every format: which rows it has,
// and in which lane of the gutter each link runs.

package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

// Past this many lanes the eye follows none of them. A link that finds no lane
// still has its note, which names both lines.
const mostLanes = 6

const neverRunWord = "not run"

type listingLayout struct {
	rows        []listingRow
	arcs        []arc
	lanes       int
	marginWidth int
	numberWidth int
}

// A listingRow is a line of source, a note on the line above, or a gap between excerpts.
type listingRow struct {
	line     int // zero for a note or a gap
	code     []token
	margin   doc.Text
	neverRun bool
	note     string
	tone     tone.Tone // of the note
}

// An arc joins two rows, and has its arrowhead at to. Lane 0 is next to the code.
type arc struct {
	from, to int
	lane     int
	tone     tone.Tone
}

func (a arc) top() int    { return min(a.from, a.to) }
func (a arc) bottom() int { return max(a.from, a.to) }

func layOutListing(l doc.Listing) listingLayout {
	code := highlight(l.File, display.Lines(l.Source))
	neverRun := covered(len(code), l.NeverRun)
	margins := map[int]doc.Text{}
	for _, m := range l.Marks {
		if len(margins[m.Line]) > 0 {
			margins[m.Line] = margins[m.Line].Plain(" ")
		}
		margins[m.Line] = margins[m.Line].Badge(display.Shorten(display.Line(m.Text), 24), m.Tone).LinkTo(m.Link)
	}
	notes := map[int][]listingRow{}
	for _, link := range l.Links {
		ends := fmt.Sprintf("(line %d → %d)", link.From, link.To)
		if link.From == link.To {
			ends = "(this line)"
		}
		note := strings.TrimSpace(display.Line(link.Label) + " " + ends)
		notes[link.To] = append(notes[link.To], listingRow{note: note, tone: link.Tone})
	}

	var out listingLayout
	rowOf := map[int]int{}
	for _, line := range shownLines(l) {
		if _, follows := rowOf[line-1]; !follows && len(out.rows) > 0 {
			out.rows = append(out.rows, listingRow{})
		}
		row := listingRow{line: line, code: code[line-1], margin: margins[line], neverRun: neverRun[line]}
		if row.neverRun && len(row.margin) == 0 {
			row.margin = doc.Plain(neverRunWord)
		}
		rowOf[line] = len(out.rows)
		out.rows = append(append(out.rows, row), notes[line]...)
		out.marginWidth = max(out.marginWidth, display.Width(row.margin.String()))
		out.numberWidth = len(fmt.Sprint(line))
	}
	out.route(l.Links, rowOf)
	return out
}

func shownLines(l doc.Listing) []int {
	length := len(slices.Collect(strings.Lines(l.Source)))
	ranges := slices.Clone(l.Excerpts)
	if len(ranges) == 0 {
		ranges = []doc.Range{{First: 1, Last: length}}
	}
	for _, line := range l.Annotated() {
		ranges = append(ranges, doc.Range{First: line, Last: line})
	}
	var lines []int
	for line, shown := range covered(length, ranges) {
		if shown {
			lines = append(lines, line)
		}
	}
	return lines
}

// covered tells, for each line number up to lines, whether it is in one of ranges.
func covered(lines int, ranges []doc.Range) []bool {
	in := make([]bool, lines+1)
	for _, r := range ranges {
		for line := max(r.First, 1); line <= min(r.Last, lines); line++ {
			in[line] = true
		}
	}
	return in
}

// route gives each pair of linked rows the innermost free lane. Short arcs
// choose first, so that arcs nest rather than cross.
func (l *listingLayout) route(links []doc.Link, rowOf map[int]int) {
	var arcs []arc
	seen := map[[2]int]bool{}
	for _, link := range links {
		from, hasFrom := rowOf[link.From]
		to, hasTo := rowOf[link.To]
		if hasFrom && hasTo && !seen[[2]int{from, to}] {
			seen[[2]int{from, to}] = true
			arcs = append(arcs, arc{from: from, to: to, tone: link.Tone})
		}
	}
	slices.SortStableFunc(arcs, func(a, b arc) int { return cmp.Compare(a.bottom()-a.top(), b.bottom()-b.top()) })
	taken := make([][mostLanes]bool, len(l.rows))
	for _, a := range arcs {
		crossed := taken[a.top() : a.bottom()+1]
		for a.lane < mostLanes && slices.ContainsFunc(crossed, func(lanes [mostLanes]bool) bool { return lanes[a.lane] }) {
			a.lane++
		}
		if a.lane == mostLanes {
			continue
		}
		for i := range crossed {
			crossed[i][a.lane] = true
		}
		l.arcs, l.lanes = append(l.arcs, a), max(l.lanes, a.lane+1)
	}
}

// indent is the white space that opens a row of source, under which its notes align.
func (r listingRow) indent() string {
	var text strings.Builder
	for _, t := range r.code {
		text.WriteString(t.text)
	}
	return strings.Repeat(" ", text.Len()-len(strings.TrimLeft(text.String(), " ")))
}
