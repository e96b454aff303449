// Package doc models what headroom shows, apart from how it is shown. A
// Document is a tree of blocks. Every string in it is plain text, never markup,
// so names from a user's program can go anywhere as they are.
//
//	loops := doc.NewTable(doc.CodeColumn("loop"), doc.RatioColumn("speedup"))
//	loops.Add(doc.Str("a.c:12"), doc.Num(12.3))
//	d := doc.New("a.c", doc.Plain("Most time goes to ").Code("solve").Plain("."), loops)
package doc

import (
	"iter"

	"github.com/headroom/headroom/reports/chart"
)

// A Document is one answer or a whole report.
type Document struct {
	Title      string
	Provenance Facts // how it was made: command, versions, machine
	Blocks     []Block
}

// New returns a document of the given blocks. The title may be empty.
func New(title string, blocks ...Block) *Document {
	return &Document{Title: title, Blocks: blocks}
}

// Add appends blocks.
func (d *Document) Add(blocks ...Block) { d.Blocks = append(d.Blocks, blocks...) }

// A Block is one of Section, Text (a paragraph), Notice, Facts, Preformatted,
// Figure, Details, *Table and Listing.
type Block interface{ block() }

// A Section is a heading and what stands under it. Sections nest.
type Section struct {
	Title  string
	Blocks []Block
}

// NewSection returns a section of the given blocks.
func NewSection(title string, blocks ...Block) Section {
	return Section{Title: title, Blocks: blocks}
}

// Details are blocks that a page keeps folded behind their summary.
type Details struct {
	Summary string
	Blocks  []Block
}

// Fold returns folded details of the given blocks.
func Fold(summary string, blocks ...Block) Details {
	return Details{Summary: summary, Blocks: blocks}
}

// A Notice stands out from the text around it.
type Notice struct {
	Warning bool
	Text    Text
}

// Note returns a notice of something worth knowing.
func Note(text Text) Notice { return Notice{Text: text} }

// Warning returns a notice that the results may mislead.
func Warning(text Text) Notice { return Notice{Warning: true, Text: text} }

// Label is the word that opens the notice.
func (n Notice) Label() string {
	if n.Warning {
		return "Warning"
	}
	return "Note"
}

// A Fact is a named value.
type Fact struct {
	Name  string
	Value Text
}

// Facts are shown as two aligned columns.
type Facts []Fact

// With returns the facts and one more.
func (f Facts) With(name string, value Text) Facts {
	return append(f[:len(f):len(f)], Fact{name, value})
}

// Preformatted is text whose lines and spaces are kept, such as a program's output.
type Preformatted string

// A Figure is a chart and the sentence that says how to read it.
type Figure struct {
	Chart   chart.Chart
	Caption Text
}

func (Section) block()      {}
func (Details) block()      {}
func (Text) block()         {}
func (Notice) block()       {}
func (Facts) block()        {}
func (Preformatted) block() {}
func (Figure) block()       {}
func (*Table) block()       {}
func (Listing) block()      {}

// All yields the document's blocks of type B in reading order, including those
// inside sections and details. All[Block] yields every block.
func All[B Block](d *Document) iter.Seq[B] {
	return func(yield func(B) bool) { walk(d.Blocks, yield) }
}

// First returns the first block that All would yield.
func First[B Block](d *Document) (first B, found bool) {
	for b := range All[B](d) {
		return b, true
	}
	return first, false
}

func walk[B Block](blocks []Block, yield func(B) bool) bool {
	for _, block := range blocks {
		if b, ok := block.(B); ok && !yield(b) {
			return false
		}
		var inner []Block
		switch b := block.(type) {
		case Section:
			inner = b.Blocks
		case Details:
			inner = b.Blocks
		}
		if !walk(inner, yield) {
			return false
		}
	}
	return true
}
