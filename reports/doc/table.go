// Tables: typed columns, and rows that may carry details.

package doc

import (
	"github.com/headroom/headroom/reports/doc/display"
)

// A Table has typed columns and rows of cells.
type Table struct {
	Caption Text
	Columns []Column
	Rows    []*Row
	Omitted int // rows that were cut; renderers say how many
}

// NewTable returns a table with no rows yet.
func NewTable(columns ...Column) *Table { return &Table{Columns: columns} }

// Add appends a row, and returns it so that details can be attached.
func (t *Table) Add(cells ...Cell) *Row {
	row := &Row{Cells: cells}
	t.Rows = append(t.Rows, row)
	return row
}

// Footnote says what the table leaves out, if anything.
func (t *Table) Footnote() string {
	switch {
	case t.Omitted > 0:
		return display.Count(t.Omitted, "more row") + " not shown."
	case len(t.Rows) == 0:
		return "No rows."
	}
	return ""
}

// Spans is what each column shows of a row.
func (t *Table) Spans(row *Row) []Span {
	spans := make([]Span, len(t.Columns))
	for i, column := range t.Columns {
		spans[i] = row.Cell(i).span(column.Type)
	}
	return spans
}

// A Row is cells, and the details that are shown beneath them.
type Row struct {
	Cells   []Cell
	Anchor  Anchor
	Details []Text
	// Folded are the details, counted from 1, that a page hides until asked.
	Folded Range
}

// Detail adds a line beneath the row.
func (r *Row) Detail(line Text) *Row {
	r.Details = append(r.Details, line)
	return r
}

// Cell returns the cell in a column. A short row ends in empty cells.
func (r *Row) Cell(column int) Cell {
	if column >= len(r.Cells) {
		return Cell{}
	}
	return r.Cells[column]
}

// A ColumnType says how a column shows its cells.
type ColumnType uint8

// The column types.
const (
	TextType ColumnType = iota
	CodeType
	IntegerType
	RatioType
	PercentType
	DecimalType
)

// Numeric reports whether the column holds numbers, which align to the right.
func (t ColumnType) Numeric() bool { return t != TextType && t != CodeType }

// A Column is a heading and a type.
type Column struct {
	Name     string
	Type     ColumnType
	Help     string // shown on a page when the heading is pointed at
	Optional bool   // left out on a narrow terminal or screen
}

// TextColumn holds words or badges.
func TextColumn(name string) Column { return Column{Name: name, Type: TextType} }

// CodeColumn holds names and source positions.
func CodeColumn(name string) Column { return Column{Name: name, Type: CodeType} }

// IntegerColumn shows 1234 as 1,234.
func IntegerColumn(name string) Column { return Column{Name: name, Type: IntegerType} }

// RatioColumn shows 12.34 as 12.3×.
func RatioColumn(name string) Column { return Column{Name: name, Type: RatioType} }

// PercentColumn shows the fraction 0.1234 as 12.3%.
func PercentColumn(name string) Column { return Column{Name: name, Type: PercentType} }

// DecimalColumn shows 12.34 as 12.3.
func DecimalColumn(name string) Column { return Column{Name: name, Type: DecimalType} }

// Explained returns the column with its Help set.
func (c Column) Explained(help string) Column {
	c.Help = help
	return c
}

// IfRoom returns the column made Optional.
func (c Column) IfRoom() Column {
	c.Optional = true
	return c
}
