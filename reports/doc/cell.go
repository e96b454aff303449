// A table's cell keeps its raw value; its column decides how that is shown.

package doc

import (
	"math"
	"strconv"

	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

type cellKind uint8

// In the order in which a column of mixed cells sorts.
const (
	emptyCell cellKind = iota
	numberCell
	badgeCell
	stringCell
)

// A Cell is one value. The zero Cell is empty.
type Cell struct {
	kind   cellKind
	tone   tone.Tone
	raw    string // exact, even for an integer that number rounds
	number float64
	shown  string
	link   Anchor
}

// Str returns a cell of text, empty if s is.
func Str(s string) Cell {
	if s == "" {
		return Cell{}
	}
	return Cell{kind: stringCell, raw: s}
}

// Int returns a cell of an integer.
func Int[N display.Whole](n N) Cell {
	raw := strconv.FormatUint(uint64(n), 10)
	if n < 0 {
		raw = strconv.FormatInt(int64(n), 10)
	}
	return Cell{kind: numberCell, raw: raw, number: float64(n)}
}

// Num returns a cell of a number, empty if v is NaN.
func Num(v float64) Cell {
	if math.IsNaN(v) {
		return Cell{}
	}
	return Cell{kind: numberCell, raw: strconv.FormatFloat(v, 'f', -1, 64), number: v}
}

// Badge returns a cell of a word in a tone.
func Badge(word string, of tone.Tone) Cell { return Cell{kind: badgeCell, raw: word, tone: of} }

// LinkTo returns the cell as a link.
func (c Cell) LinkTo(anchor Anchor) Cell {
	c.link = anchor
	return c
}

// ShownAs returns a cell that reads as text, such as "1–4" or "≈12", but sorts
// and exports as before.
func (c Cell) ShownAs(text string) Cell {
	c.shown = text
	return c
}

// Raw is the value in full, as programs read it.
func (c Cell) Raw() string { return c.raw }

// Number is the cell's value, if that is a number.
func (c Cell) Number() (float64, bool) { return c.number, c.kind == numberCell }

func (c Cell) span(column ColumnType) Span {
	span := Span{Text: c.text(column), Tone: c.tone, Link: c.link}
	if c.kind == badgeCell {
		span.Style = BadgeStyle
	} else if column == CodeType {
		span.Style = CodeStyle
	}
	return span
}

func (c Cell) text(column ColumnType) string {
	switch {
	case c.shown != "":
		return c.shown
	case c.kind != numberCell || !column.Numeric():
		return c.raw
	case column == RatioType:
		return display.Ratio(c.number)
	case column == PercentType:
		return display.Percent(c.number)
	case column == DecimalType:
		return display.Decimal(c.number)
	}
	if n, err := strconv.ParseInt(c.raw, 10, 64); err == nil {
		return display.Integer(n)
	}
	return display.Number(math.Round(c.number))
}
