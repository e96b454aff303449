// Sorting, filtering and cutting. Each returns a new table, so that one cached
// answer can be asked for in many ways.

package doc

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/headroom/headroom/core/spell"
)

// An Order is a direction to sort in.
type Order uint8

// The orders. Natural puts the largest number first, and text from A to Z.
const (
	Natural Order = iota
	Ascending
	Descending
)

// Sorted returns the table sorted by the named column. Ties keep their order,
// empty cells go last, badges go by tone, and "a.c:9" comes before "a.c:10".
func (t *Table) Sorted(column string, order Order) (*Table, error) {
	at, err := t.find(column)
	if err != nil {
		return nil, err
	}
	direction := 1
	if order == Descending || order == Natural && t.Columns[at].Type.Numeric() {
		direction = -1
	}
	words := collate.New(language.Und, collate.Numeric)
	sorted := *t
	sorted.Rows = slices.SortedStableFunc(slices.Values(t.Rows), func(r, s *Row) int {
		a, b := r.Cell(at), s.Cell(at)
		switch {
		case a.kind == emptyCell || b.kind == emptyCell:
			return cmp.Compare(b.kind, a.kind)
		case a.kind != b.kind:
			return cmp.Compare(a.kind, b.kind)
		case a.kind == numberCell:
			return direction * cmp.Compare(a.number, b.number)
		}
		return direction * cmp.Or(cmp.Compare(a.tone, b.tone), words.CompareString(a.raw, b.raw))
	})
	return &sorted, nil
}

// Where returns the rows whose raw value in the named column is one of values.
func (t *Table) Where(column string, values ...string) (*Table, error) {
	at, err := t.find(column)
	if err != nil {
		return nil, err
	}
	kept := *t
	kept.Rows = slices.DeleteFunc(slices.Clone(t.Rows), func(r *Row) bool {
		return !slices.Contains(values, r.Cell(at).raw)
	})
	return &kept, nil
}

// Top returns the first n rows, or all of them if n is not positive.
func (t *Table) Top(n int) *Table {
	top := *t
	if n > 0 && n < len(t.Rows) {
		top.Rows = t.Rows[:n:n]
		top.Omitted += len(t.Rows) - n
	}
	return &top
}

// find forgives case, and takes - or _ for a space, as a command line needs.
func (t *Table) find(column string) (int, error) {
	spaced := strings.NewReplacer("-", " ", "_", " ")
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		if strings.EqualFold(spaced.Replace(c.Name), spaced.Replace(column)) {
			return i, nil
		}
		names[i] = c.Name
	}
	return 0, fmt.Errorf("no column is named %q%s", column, spell.HintOr(column, names, "; choose from: "+strings.Join(names, ", ")))
}
