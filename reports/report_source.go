package reports

// This file annotates a report's source with verdicts, dependences and the lines that never ran.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

const (
	// A page shows whole files up to pageLines in all. Past that it shows the
	// hottest loops until they fill as many lines, and a screen does until screenLines.
	pageLines   = 6000
	screenLines = 60
	// An excerpt has the first loopLines of a loop, and contextLines around each annotation.
	loopLines    = 30
	contextLines = 1
	linksPerLine = 3
)

// annotator gathers the listings, in the order in which the hottest loops need them.
type annotator struct {
	sources  map[string]string
	listings []*doc.Listing
	byFile   map[string]*doc.Listing
	shown    map[trace.Position]bool
	links    map[trace.Position][]sourceLink // by sink
}

type sourceLink struct {
	from     int
	kind     trace.Dependence
	variable string
}

func sourceBlocks(v *analysis.Survey, brief bool) []doc.Block {
	a := annotator{sources: map[string]string{}, byFile: map[string]*doc.Listing{}, shown: map[trace.Position]bool{}, links: map[trace.Position][]sourceLink{}}
	for _, source := range v.Profile.Program.Sources {
		a.sources[source.File] = strings.TrimPrefix(source.Text, "\ufeff")
	}
	budget, annotated := pageLines, 0
	if brief {
		budget = screenLines
	}
	for ; annotated < len(v.Loops) && len(a.shown) < budget; annotated++ {
		a.addLoop(&v.Loops[annotated], &v.Profile.Program.Loops[v.Loops[annotated].ID], brief)
	}
	if len(a.listings) == 0 {
		return nil
	}
	a.addNeverRun(v.Profile)

	intro := doc.Plainf("A loop's verdict stands in its margin. An arrow runs from the first access of a dependence to the second; "+
		"the table of loops also has those between files, and those past the first %d on a line. Lines of loops that never ran are marked.", linksPerLine)
	if annotated < len(v.Loops) {
		intro = intro.Plainf(" Shown here: the hottest %s of %s.", display.Integer(annotated), display.Count(len(v.Loops), "loop"))
	}
	blocks := []doc.Block{intro}
	for _, listing := range a.listings {
		if budget -= strings.Count(listing.Source, "\n"); budget >= 0 && !brief && annotated == len(v.Loops) {
			listing.Excerpts = nil
		}
		blocks = append(blocks, *listing)
	}
	return blocks
}

// show adds lines to a file's excerpts. It returns nil if the trace lacks the file.
func (a *annotator) show(file string, first, last int) *doc.Listing {
	source, known := a.sources[file]
	if !known {
		return nil
	}
	listing := a.byFile[file]
	if listing == nil {
		listing = &doc.Listing{File: file, Source: source}
		a.byFile[file], a.listings = listing, append(a.listings, listing)
	}
	first, last = first-contextLines, last+contextLines
	listing.Excerpts = append(listing.Excerpts, doc.Range{First: first, Last: last})
	for line := first; line <= last; line++ {
		a.shown[trace.Position{File: file, Line: line}] = true
	}
	return listing
}

func (a *annotator) addLoop(loop *analysis.Loop, info *trace.LoopInfo, brief bool) {
	if listing := a.show(loop.File, loop.Line, min(max(info.LastLine, loop.Line), loop.Line+loopLines)); listing != nil {
		listing.Marks = append(listing.Marks, doc.Mark{Line: loop.Line, Text: string(loop.Verdict), Tone: verdictTone(loop.Verdict), Link: loopAnchor(loop.Name)})
	}
	for i := range loop.Dependences {
		if brief && i == briefDependences {
			break
		}
		a.addDependence(loop, &loop.Dependences[i])
	}
}

func (a *annotator) addDependence(loop *analysis.Loop, d *analysis.Dependence) {
	source, sink := d.Found.Source, d.Found.Sink
	a.show(source.File, source.Line, source.Line)
	listing, link := a.show(sink.File, sink.Line, sink.Line), sourceLink{source.Line, d.Kind, d.Variable}
	if listing == nil || source.File != sink.File || len(a.links[sink]) == linksPerLine || slices.Contains(a.links[sink], link) {
		return
	}
	a.links[sink] = append(a.links[sink], link)
	colour := tone.Rename
	if d.Found.Blocks() {
		colour = tone.Doacross
	} else if d.Reduction != "" {
		colour = tone.Reduction
	}
	label := d.Kind.String() + " on " + variableText(d.Variable).String() + ", carried by " + loop.Name
	listing.Links = append(listing.Links, doc.Link{From: source.Line, To: sink.Line, Label: label, Tone: colour})
}

// addNeverRun leaves a line unmarked if any loop ran it, as a header's loop may have several copies.
func (a *annotator) addNeverRun(p *analysis.Profile) {
	ran, never := map[trace.Position]bool{}, map[trace.Position]bool{}
	for id, loop := range p.Program.Loops {
		if loop.Parent != 0 || a.byFile[loop.File] == nil {
			continue
		}
		wholly, _ := p.Census.NeverRan(uint32(id))
		for _, block := range loop.Blocks {
			for _, line := range p.Program.Blocks[block].Lines {
				// Code outside the loop, which is not watched, may share its first line.
				if _, missed := slices.BinarySearch(wholly, line); !missed {
					ran[trace.Position{File: loop.File, Line: line}] = true
				} else if line != loop.Line {
					never[trace.Position{File: loop.File, Line: line}] = true
				}
			}
		}
	}
	for at := range never {
		if !ran[at] {
			a.byFile[at.File].NeverRun = append(a.byFile[at.File].NeverRun, doc.Range{First: at.Line, Last: at.Line})
		}
	}
}
