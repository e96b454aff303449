package reports

// This file draws the iteration space of an interchanged nest: the 1990 paper's Figure 3.

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/headroom/headroom/core/snapshot"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// classNotes gives each class the letter on its tiles, and says what it means.
var classNotes = map[snapshot.Class]struct{ letter, meaning string }{
	snapshot.Seen:     {"S", "comes first either way"},
	snapshot.Deferred: {"D", "comes first only after the interchange"},
	snapshot.Ignored:  {"I", "comes first only in the trace"},
	snapshot.Current:  {"C", "the iteration in hand"},
	snapshot.Later:    {"L", "comes later either way"},
}

const drawnConflicts = 12

// IterationSpace shows a space as a sentence, a diagram and a table of its classes.
func IterationSpace(s *snapshot.Space) []doc.Block {
	table := doc.NewTable(
		doc.TextColumn("class"), doc.TextColumn("meaning").IfRoom(), doc.IntegerColumn("iterations"), doc.IntegerColumn("references"),
		doc.IntegerColumn("in conflict").Explained("Iterations that share a location with the current one, where either writes it"),
	)
	var reversed uint64
	for _, t := range s.Totals {
		table.Add(doc.Str(string(t.Class)), doc.Str(classNotes[t.Class].meaning), doc.Int(t.Iterations), doc.Int(t.References), doc.Int(t.Conflicts))
		if t.Class == snapshot.Deferred || t.Class == snapshot.Ignored {
			reversed += t.Conflicts
		}
	}
	text := doc.Plainf("Iteration %d of ", s.Current.Outer).Code(s.Outer).Plainf(" and %d of ", s.Current.Inner).Code(s.Inner)
	if reversed > 0 {
		text = text.Plainf(" conflicts in memory with %s of the iterations that an interchange would move past it. ", display.Integer(reversed))
	} else {
		text = text.Plain(" conflicts in memory with none of the iterations that an interchange would move past it. ")
	}
	return []doc.Block{
		text.Code("interchange").Plain(" judges the whole nest, registers included."),
		doc.Figure{Chart: spaceDiagram(s), Caption: doc.Plain("The iterations near the current one, each with its class and its number of references.")},
		table,
	}
}

func spaceDiagram(s *snapshot.Space) chart.Tiles {
	d := chart.Tiles{RowLabel: "iteration of " + s.Outer, ColumnLabel: "iteration of " + s.Inner, PointerLabel: "conflict, in trace order"}
	for _, class := range snapshot.Classes {
		d.Kinds = append(d.Kinds, classNotes[class].letter+" "+string(class))
	}
	first, last := s.Current, s.Current
	for _, c := range s.Cells {
		first = snapshot.Point{Outer: min(first.Outer, c.Outer), Inner: min(first.Inner, c.Inner)}
		last = snapshot.Point{Outer: max(last.Outer, c.Outer), Inner: max(last.Inner, c.Inner)}
	}
	d.Rows, d.Columns = numbersFrom(first.Outer, last.Outer), numbersFrom(first.Inner, last.Inner)
	place := func(p snapshot.Point) chart.Place {
		return chart.Place{Row: p.Outer - first.Outer, Column: p.Inner - first.Inner, Width: 1}
	}
	var conflicts []snapshot.Cell
	for _, c := range s.Cells {
		tile := chart.Tile{
			Place: place(c.Point), Kind: slices.Index(snapshot.Classes, c.Class), Label: classNotes[c.Class].letter + " " + display.Integer(c.References),
			Detail: fmt.Sprintf("iteration %d, %d\nreferences: %s", c.Outer, c.Inner, display.Integer(c.References)),
		}
		if c.Conflict != nil {
			tile.Detail, conflicts = tile.Detail+"\nconflict: "+*c.Conflict, append(conflicts, c)
		}
		d.Tiles = append(d.Tiles, tile)
	}
	distance := func(c snapshot.Cell) int {
		down, across := c.Outer-s.Current.Outer, c.Inner-s.Current.Inner
		return down*down + across*across
	}
	slices.SortStableFunc(conflicts, func(a, b snapshot.Cell) int { return distance(a) - distance(b) })
	for _, c := range conflicts[:min(len(conflicts), drawnConflicts)] {
		pointer := chart.Pointer{From: place(c.Point), To: place(s.Current), Label: *c.Conflict}
		if c.Class == snapshot.Deferred || c.Class == snapshot.Later {
			pointer.From, pointer.To = pointer.To, pointer.From
		}
		d.Pointers = append(d.Pointers, pointer)
	}
	return d
}

func numbersFrom(first, last int) (numbers []string) {
	for n := first; n <= last; n++ {
		numbers = append(numbers, strconv.Itoa(n))
	}
	return numbers
}
