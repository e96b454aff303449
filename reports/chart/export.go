// Stills as files. The same chart always gives the same bytes.

package chart

import (
	"bytes"
	"io"
	"sync"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/text/encoding/charmap"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
	"gonum.org/v1/plot/vg/vgtex"

	"github.com/headroom/headroom/reports/doc/display"
)

// SVG writes the chart's still as an SVG image.
func SVG(w io.Writer, c Chart) error {
	s := newStill(c)
	canvas := vgsvg.New(s.size())
	s.paint(canvas)
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// Few readers have the font that the text was measured in; Arial has its widths.
	const style = `style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`
	_, err := w.Write(bytes.ReplaceAll(svg.Bytes(), []byte(style), []byte(`style="font-family:Arial,Liberation Sans,sans-serif;`)))
	return err
}

// PNG writes the chart's still at a resolution fit for print.
func PNG(w io.Writer, c Chart) error {
	s := newStill(c)
	canvas := vgimg.NewWith(vgimg.UseWH(s.size()), vgimg.UseDPI(288))
	s.paint(canvas)
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

// PGF writes the chart's still as a picture for LaTeX's pgf package.
func PGF(w io.Writer, c Chart) error {
	s := newStill(c)
	canvas := vgtex.New(s.size())
	s.paint(latexText{canvas})
	_, err := canvas.WriteTo(w)
	return err
}

// latexText escapes text, which vgtex passes to LaTeX as it is.
type latexText struct{ vg.Canvas }

func (c latexText) FillString(face font.Face, at vg.Point, s string) {
	escaped := display.LaTeX(s)
	at.X += (face.Width(s) - face.Width(escaped)) / 2 // vgtex centres by the width of what it is given
	c.Canvas.FillString(face, at, escaped)
}

// vgpdf hides its document, so only fpdf's defaults can keep the clock and the
// order of maps out of the file.
var makePDFRepeatable = sync.OnceFunc(func() {
	fpdf.SetDefaultCreationDate(time.Unix(0, 0).UTC())
	fpdf.SetDefaultModificationDate(time.Unix(0, 0).UTC())
	fpdf.SetDefaultCatalogSort(true)
})

// PDF writes the chart's still as a one-page PDF.
func PDF(w io.Writer, c Chart) error {
	makePDFRepeatable()
	s := newStill(c)
	canvas := vgpdf.New(s.size())
	s.paint(pdfText{canvas})
	_, err := canvas.WriteTo(w)
	return err
}

// pdfText encodes text as Windows-1252, which vgpdf's fonts expect, and draws
// the outlines of text that has no such encoding.
type pdfText struct{ vg.Canvas }

func (c pdfText) FillString(face font.Face, at vg.Point, s string) {
	if encoded, err := charmap.Windows1252.NewEncoder().String(s); err == nil {
		c.Canvas.FillString(face, at, encoded)
		return
	}
	for _, r := range s {
		if outline := glyphOutline(face, at, r); len(outline) > 0 {
			c.Fill(outline)
		}
		at.X += face.Width(string(r))
	}
}

// glyphOutline is empty for a glyph that the font cannot give.
func glyphOutline(face font.Face, origin vg.Point, r rune) vg.Path {
	const em = 1 << 12
	glyph, err := face.Face.GlyphIndex(nil, r)
	if err != nil {
		return nil
	}
	segments, err := face.Face.LoadGlyph(nil, glyph, em, nil)
	if err != nil {
		return nil
	}
	at := func(p fixed.Point26_6) vg.Point {
		return origin.Add(vg.Point{X: vg.Length(p.X), Y: vg.Length(-p.Y)}.Scale(face.Font.Size / em))
	}
	var path vg.Path
	for _, s := range segments {
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(at(s.Args[0]))
		case sfnt.SegmentOpLineTo:
			path.Line(at(s.Args[0]))
		case sfnt.SegmentOpQuadTo:
			path.QuadTo(at(s.Args[0]), at(s.Args[1]))
		case sfnt.SegmentOpCubeTo:
			path.CubeTo(at(s.Args[0]), at(s.Args[1]), at(s.Args[2]))
		}
	}
	return path
}
