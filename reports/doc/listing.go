// Source listings, and what is written in their margins.

package doc

import (
	"strconv"

	"github.com/headroom/headroom/reports/doc/tone"
)

// A Listing is an annotated source file. Lines count from 1.
type Listing struct {
	File     string // its extension chooses the highlighting
	Source   string // the whole file, even if only excerpts are shown
	Excerpts []Range
	Marks    []Mark
	Links    []Link
	NeverRun []Range
}

// A Range is the lines from First to Last, both included. A listing without
// excerpts shows every line; one with excerpts also shows each line that is
// marked or linked.
type Range struct{ First, Last int }

// A Mark is a word in the margin, such as a loop's verdict.
type Mark struct {
	Line int
	Text string
	Tone tone.Tone
	Link Anchor
}

// A Link is an arrow between two lines, or from a line to itself, such as a
// dependence from its source to its sink. The label is written under To.
type Link struct {
	From, To int
	Label    string
	Tone     tone.Tone
}

// LineAnchor names a line in the first listing of file that shows it.
func LineAnchor(file string, line int) Anchor {
	return Anchor("\x00" + file + ":" + strconv.Itoa(line))
}

// Annotated lists the lines that have a mark or either end of a link.
func (l Listing) Annotated() []int {
	var lines []int
	for _, mark := range l.Marks {
		lines = append(lines, mark.Line)
	}
	for _, link := range l.Links {
		lines = append(lines, link.From, link.To)
	}
	return lines
}

// Around returns the listing cut to its annotated lines and context lines on
// either side of each.
func (l Listing) Around(context int) Listing {
	l.Excerpts = []Range{{}} // with nothing annotated, show nothing
	for _, line := range l.Annotated() {
		l.Excerpts = append(l.Excerpts, Range{line - context, line + context})
	}
	return l
}
