package command

// This file keeps what a notebook has shown, for report --shown.

import (
	"errors"
	"slices"
	"strings"

	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/render"
)

const keptShowings = 200

// A showing is one answer or definition, under the line that made it.
type showing struct {
	line     string
	document *doc.Document
	text     string
}

type gallery struct {
	showings []showing
	dropped  int
}

// add leaves out a repeat, so running a cell again changes nothing.
func (g *gallery) add(line string, d *doc.Document) {
	var text strings.Builder
	if err := (render.Terminal{}).Render(&text, d); err != nil {
		return // the screen has reported it
	}
	if slices.ContainsFunc(g.showings, func(s showing) bool { return s.line == line && s.text == text.String() }) {
		return
	}
	if g.showings = append(g.showings, showing{line, d, text.String()}); len(g.showings) > keptShowings {
		g.showings, g.dropped = slices.Delete(g.showings, 0, 1), g.dropped+1
	}
}

// shownReport gathers what the notebook has shown into one document.
func shownReport(call *Call) (*Result, error) {
	if call.Session.notebook == nil {
		return nil, errors.New("--shown exports what a notebook has shown, so it works only in a cell; here, name a program instead")
	}
	g := &call.Session.notebook.shown
	if len(g.showings) == 0 {
		return nil, errors.New("this notebook has shown nothing since its kernel started; run its cells first")
	}
	type entry struct {
		Line string `json:"line"`
		Text string `json:"text"`
	}
	var entries []entry
	d := doc.New("From a notebook")
	if g.dropped > 0 {
		d.Add(doc.Note(doc.Plainf("A kernel keeps its last %d results; the %d before them are left out.", keptShowings, g.dropped)))
	}
	for _, s := range g.showings {
		section := doc.NewSection(s.line, slices.Clone(s.document.Blocks)...)
		if len(s.document.Provenance) > 0 {
			section.Blocks = append(section.Blocks, doc.Fold("How this was made", s.document.Provenance))
		}
		d.Add(section)
		entries = append(entries, entry{s.line, s.text})
	}
	return &Result{JSON: map[string][]entry{"shown": entries}, Document: always(d), unrecorded: true}, nil
}
