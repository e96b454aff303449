// Text for a terminal, a pipe or a notebook's text/plain.

package render

import (
	"io"
	"strings"

	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

// A Terminal describes where text goes. The zero value suits a pipe.
type Terminal struct {
	Width int  // in cells; zero means that nothing is wrapped
	Color bool // whether to write ANSI colours
}

const (
	unlimited = 1 << 30
	narrowest = 20 // nesting never squeezes text below this
)

// Render writes the document. It leaves out the provenance, since the reader
// has just typed the command.
func (t Terminal) Render(w io.Writer, d *doc.Document) error {
	width := max(t.Width, narrowest)
	if t.Width <= 0 {
		width = unlimited
	}
	blocks := d.Blocks
	if d.Title != "" {
		blocks = append([]doc.Block{doc.Emphasis(d.Title)}, blocks...)
	}
	var out strings.Builder
	for _, l := range blockLines(blocks, width, 0) {
		out.WriteString(l.encode(t.Color) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// blockLines sets blocks one under another, with a blank line between.
func blockLines(blocks []doc.Block, width, depth int) []line {
	var lines []line
	for _, block := range blocks {
		set := oneBlockLines(block, max(width, narrowest), depth)
		if len(lines) > 0 && len(set) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, set...)
	}
	return lines
}

func oneBlockLines(block doc.Block, width, depth int) []line {
	switch b := block.(type) {
	case doc.Section:
		lines := styled(b.Title, bold).wrap(width)
		if depth == 0 {
			lines = append(lines, styled(strings.Repeat("─", widest(lines)), faint))
		}
		return append(lines, blockLines(b.Blocks, width, depth+1)...)
	case doc.Details:
		return append(styled(b.Summary, bold).wrap(width), indented(2, blockLines(b.Blocks, width-2, depth+1))...)
	case doc.Text:
		return textLine(b).wrap(width)
	case doc.Notice:
		style := bold
		if b.Warning {
			style += ";" + tone.Rename.ANSI()
		}
		return hanging(styled(b.Label()+": ", style), textLine(b.Text), width)
	case doc.Facts:
		return factLines(b, width)
	case doc.Preformatted:
		var lines []line
		for _, text := range display.Lines(string(b)) {
			lines = append(lines, styled(text, ""))
		}
		return indented(2, lines)
	case doc.Figure:
		if bars, ok := b.Chart.(chart.Bars); ok {
			return append(textLine(b.Caption).wrap(width), barLines(bars, width)...)
		}
		if gantt, ok := b.Chart.(chart.Gantt); ok {
			return append(textLine(b.Caption).wrap(width), ganttLines(gantt, width)...)
		}
		return join(styled("Figure: ", faint), textLine(b.Caption), styled(" (-o FILE.html draws it)", faint)).wrap(width)
	case *doc.Table:
		return tableLines(b, width)
	case doc.Listing:
		return append(styled(b.File, bold).wrap(width), listingLines(b, width)...)
	}
	return nil
}

func factLines(facts doc.Facts, width int) []line {
	names := make([]line, len(facts))
	for i, fact := range facts {
		names[i] = styled(display.Shorten(display.Line(fact.Name), width/2), faint)
	}
	var lines []line
	for i, fact := range facts {
		lines = append(lines, hanging(names[i].padded(widest(names)+2, false), textLine(fact.Value), width)...)
	}
	return lines
}
