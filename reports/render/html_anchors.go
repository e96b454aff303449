// Anchors become ids of our own making: short, unique, and free of users' text.

package render

import (
	"strconv"
	"strings"

	"github.com/headroom/headroom/reports/doc"
)

type anchors struct {
	ids     map[doc.Anchor]string // of the anchors that exist and are linked to
	defined map[string]bool       // ids already written
	linked  bool                  // whether any link was written
}

func newAnchors(d *doc.Document) *anchors {
	survey := anchorSurvey{wanted: map[doc.Anchor]bool{}}
	for block := range doc.All[doc.Block](d) {
		survey.block(block)
	}
	survey.block(d.Provenance)
	a := &anchors{ids: map[doc.Anchor]string{}, defined: map[string]bool{}}
	for _, anchor := range survey.offered {
		if anchor != "" && survey.wanted[anchor] && a.ids[anchor] == "" {
			a.ids[anchor] = "_" + strconv.FormatInt(int64(len(a.ids)), 36)
		}
	}
	return a
}

// target is the id that a link leads to, or "" if the document has no such place.
func (a *anchors) target(anchor doc.Anchor) string {
	a.linked = a.linked || a.ids[anchor] != ""
	return a.ids[anchor]
}

// define is the id for the place that bears an anchor, or "" if it needs none.
func (a *anchors) define(anchor doc.Anchor) string {
	id := a.ids[anchor]
	if a.defined[id] {
		return ""
	}
	a.defined[id] = true
	return id
}

// defineSection gives an id for the contents, which reads well in an address.
func (a *anchors) defineSection(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	slug := strings.Join(words, "-")
	id := slug
	for n := 2; id == "" || a.defined[id]; n++ {
		id = slug + "-" + strconv.Itoa(n)
	}
	a.defined[id] = true
	return id
}

// An anchorSurvey finds the places that a document has and those it links to.
type anchorSurvey struct {
	offered []doc.Anchor
	wanted  map[doc.Anchor]bool
}

func (s *anchorSurvey) block(block doc.Block) {
	switch b := block.(type) {
	case doc.Text:
		for _, span := range b {
			s.wanted[span.Link] = true
		}
	case doc.Notice:
		s.block(b.Text)
	case doc.Facts:
		for _, fact := range b {
			s.block(fact.Value)
		}
	case doc.Figure:
		s.block(b.Caption)
	case *doc.Table:
		s.block(b.Caption)
		for _, row := range b.Rows {
			s.offered = append(s.offered, row.Anchor)
			s.block(doc.Text(b.Spans(row)))
			for _, detail := range row.Details {
				s.block(detail)
			}
		}
	case doc.Listing:
		for _, mark := range b.Marks {
			s.wanted[mark.Link] = true
		}
		for _, line := range shownLines(b) {
			s.offered = append(s.offered, doc.LineAnchor(b.File, line))
		}
	}
}
