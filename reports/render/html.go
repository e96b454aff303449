// HTML: a whole page, or a notebook cell's output. Both are complete without
// their scripts, which only add sorting, filtering and live charts.

package render

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

// Fewer sections than this need no list of contents.
const sectionsForContents = 3

// Page writes the document as one HTML file that loads nothing else.
func Page(w io.Writer, d *doc.Document) error {
	h := newHTML(d, ECharts() != nil)
	return h.write(w, "page", d, pageCSS, pageJS)
}

// Fragment writes the document as a notebook cell's text/html. Its styles touch
// nothing outside it, and its charts come alive if the notebook is trusted and
// the kernel was installed with the ECharts script.
func Fragment(w io.Writer, d *doc.Document) error {
	h := newHTML(d, true)
	h.inCell = true
	return h.write(w, "fragment", d, "", cellJS)
}

// htmlWriter turns blocks into HTML, and notes the styles and scripts they need.
type htmlWriter struct {
	anchors  *anchors
	live     bool
	inCell   bool
	contents []sectionView
	styles   map[string]bool
	scripts  map[string]bool
	err      error

	listingRows int // written so far
}

type sectionView struct {
	ID, Title string
	Level     int
	Body      template.HTML
}

func newHTML(d *doc.Document, live bool) *htmlWriter {
	return &htmlWriter{anchors: newAnchors(d), live: live, styles: map[string]bool{}, scripts: map[string]bool{}}
}

func (h *htmlWriter) write(w io.Writer, shell string, d *doc.Document, css, js string) error {
	view := struct {
		Title, ProvenanceTitle string
		Body, Provenance       template.HTML
		Contents               []sectionView
		Style                  template.CSS
		Script                 template.JS
		ECharts                string
	}{Title: display.Line(d.Title), ProvenanceTitle: provenanceTitle, Body: h.blocks(d.Blocks, 2)}
	if len(d.Provenance) > 0 {
		view.Provenance = h.block(d.Provenance, 2)
	}
	if h.err != nil {
		return h.err
	}
	if len(h.contents) >= sectionsForContents {
		view.Contents = h.contents
	}
	if h.anchors.linked {
		h.scripts[linksJS] = true
	}
	if h.scripts[figuresJS] && !h.inCell {
		view.ECharts, h.scripts[unpackJS] = packedECharts(), true
	}
	for _, t := range tone.All() {
		h.styles[fmt.Sprintf(".t%d{--tone:%s}", t, display.Hex(t.Color()))] = true
	}
	// The class is repeated to outweigh a notebook's own rules for output.
	scoped := squeeze(blocksCSS, squeeze(slices.Sorted(maps.Keys(h.styles))...))
	view.Style = template.CSS(".headroom.headroom.headroom{\n" + scoped + "}\n" + squeeze(css))
	if len(h.scripts) > 0 {
		view.Script = template.JS("(root => {\n" + squeeze(js, squeeze(slices.Sorted(maps.Keys(h.scripts))...)) + "})(document.currentScript.parentElement)")
	}
	buffered := bufio.NewWriter(w)
	if err := templates().ExecuteTemplate(buffered, shell, view); err != nil {
		return err
	}
	return buffered.Flush()
}

// fill executes one of the templates. The first error is kept for write.
func (h *htmlWriter) fill(name string, view any) template.HTML {
	var b strings.Builder
	h.err = cmp.Or(h.err, templates().ExecuteTemplate(&b, name, view))
	return template.HTML(b.String())
}

func (h *htmlWriter) blocks(blocks []doc.Block, level int) template.HTML {
	var b strings.Builder
	for _, block := range blocks {
		b.WriteString(string(h.block(block, level)))
	}
	return template.HTML(b.String())
}

func (h *htmlWriter) block(block doc.Block, level int) template.HTML {
	switch b := block.(type) {
	case doc.Section:
		view := sectionView{ID: h.anchors.defineSection(b.Title), Title: display.Line(b.Title), Level: level}
		if level == 2 {
			h.contents = append(h.contents, view)
		}
		view.Body = h.blocks(b.Blocks, level+1)
		return h.fill("section", view)
	case doc.Details:
		return h.fill("details", sectionView{Title: display.Line(b.Summary), Body: h.blocks(b.Blocks, level+1)})
	case doc.Text:
		return "<p>" + h.text(b) + "</p>"
	case doc.Notice:
		return h.fill("notice", struct {
			doc.Notice
			Body template.HTML
		}{b, h.text(b.Text)})
	case doc.Facts:
		views := make([]sectionView, len(b))
		for i, fact := range b {
			views[i] = sectionView{Title: display.Line(fact.Name), Body: h.text(fact.Value)}
		}
		return h.fill("facts", views)
	case doc.Preformatted:
		return h.fill("preformatted", strings.Join(display.Lines(string(b)), "\n"))
	case doc.Figure:
		return h.figure(b)
	case *doc.Table:
		return h.table(b)
	case doc.Listing:
		return h.listing(b)
	}
	return ""
}

func (h *htmlWriter) figure(f doc.Figure) template.HTML {
	still, err := stillURL(f.Chart)
	h.err = cmp.Or(h.err, err)
	var options json.RawMessage
	if h.live {
		options, err = chart.Live(f.Chart)
		h.err = cmp.Or(h.err, err)
		h.scripts[chart.LiveScript], h.scripts[figuresJS] = true, true
	}
	return h.fill("figure", struct {
		Description string
		Still       template.URL
		Options     json.RawMessage
		Caption     template.HTML
	}{display.Line(f.Caption.String()), template.URL(still), options, h.text(f.Caption)})
}

// Between tags, only these three characters mean anything.
var textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// escape makes s the content of an element. Spans and source lines are too many
// to go through a template one by one, so they come through here.
func escape(s string) string { return textEscaper.Replace(display.Line(s)) }

func (h *htmlWriter) text(text doc.Text) template.HTML {
	var b strings.Builder
	for _, span := range text {
		content := escape(span.Text)
		switch span.Style {
		case doc.EmphasisStyle:
			content = "<strong>" + content + "</strong>"
		case doc.CodeStyle:
			content = "<code>" + content + "</code>"
		case doc.BadgeStyle:
			content = fmt.Sprintf(`<b class="v t%d">%s</b>`, span.Tone, content)
		}
		if id := h.anchors.target(span.Link); id != "" {
			class := ""
			if span.Style == doc.BadgeStyle {
				class = " class=badge"
			}
			content = "<a href=#" + id + class + ">" + content + "</a>"
		}
		b.WriteString(content)
	}
	return template.HTML(b.String())
}
