// Package render writes a document as terminal text, CSV, Markdown, LaTeX, a
// self-contained page or a notebook cell's HTML. In all of them a user's text
// stays text, and the same document gives the same bytes.
package render

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
)

// A Renderer writes a document in one format.
type Renderer func(io.Writer, *doc.Document) error

// Errors of the formats that hold only one block of a document.
var (
	ErrNoTable  = errors.New("this result has no table to write as CSV")
	ErrNoFigure = errors.New("this result has no chart to save as a picture")
)

// ForFile returns the renderer that a file's extension asks for. A picture
// holds the document's first figure.
func ForFile(name string) (Renderer, error) {
	formats := []struct {
		extension string
		render    Renderer
	}{
		{".html", Page}, {".md", Markdown}, {".tex", LaTeX}, {".csv", CSV}, {".txt", Terminal{}.Render},
		{".svg", picture(chart.SVG)}, {".pdf", picture(chart.PDF)}, {".png", picture(chart.PNG)},
	}
	var known []string
	for _, format := range formats {
		if strings.EqualFold(filepath.Ext(name), format.extension) {
			return format.render, nil
		}
		known = append(known, format.extension)
	}
	return nil, fmt.Errorf("cannot tell a format from the name %q; end it in one of %s", name, strings.Join(known, " "))
}

func picture(draw func(io.Writer, chart.Chart) error) Renderer {
	return func(w io.Writer, d *doc.Document) error {
		figure, found := doc.First[doc.Figure](d)
		if !found {
			return ErrNoFigure
		}
		return draw(w, figure.Chart)
	}
}

// provenanceTitle heads the provenance, in the formats that outlive the command.
const provenanceTitle = "How this was made"

// withProvenance is the document's blocks and then its provenance.
func withProvenance(d *doc.Document) []doc.Block {
	if len(d.Provenance) == 0 {
		return d.Blocks
	}
	return append(d.Blocks[:len(d.Blocks):len(d.Blocks)], doc.NewSection(provenanceTitle, d.Provenance))
}
