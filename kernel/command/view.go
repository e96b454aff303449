package command

// This file sorts, filters and cuts a result's tables.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/reports/doc"
)

var sortOrders = map[string]doc.Order{"": doc.Natural, "asc": doc.Ascending, "desc": doc.Descending}

// A view never changes a result, which may be shown again.
type view struct {
	all       bool
	top       int
	sort      string
	functions []string
}

// declare leaves to the command any of these flags that it has itself.
func (v *view) declare(flags *pflag.FlagSet, takesProgram bool) {
	own := newFlags()
	own.IntVar(&v.top, "top", 0, "show only the first `N` rows")
	own.StringVar(&v.sort, "sort", "", "sort by this `COLUMN`, largest first; add :asc or :desc to choose")
	if takesProgram {
		own.StringSliceVar(&v.functions, "function", nil, "show only the rows of these `FUNCTIONS`")
		own.BoolVar(&v.all, "all", false, "show every row and detail; JSON, CSV and files always do")
	}
	flags.AddFlagSet(own)
}

func (v *view) check() error {
	if v.top < 0 {
		return errors.New("--top needs a number of rows, such as 10")
	}
	_, order, _ := strings.Cut(v.sort, ":")
	if _, known := sortOrders[order]; !known {
		return fmt.Errorf("--sort has no order %q; write COLUMN, COLUMN:asc or COLUMN:desc", order)
	}
	return nil
}

// expect refuses, before a long run, a --sort that would suit none of the tables that the answer can have.
func (v *view) expect(blank ...*doc.Table) error {
	d := doc.New("")
	for _, t := range blank {
		d.Add(t)
	}
	return v.sorts(d)
}

func (v *view) sorts(d *doc.Document) error {
	if v.sort == "" {
		return nil
	}
	_, err := (&view{sort: v.sort}).tables(d, nil)
	return err
}

// settle drops a --sort that does not suit the result, and makes it the result's failure, so that a long run is not lost to a slip.
func (v *view) settle(result *Result) *Result {
	if v.sort == "" {
		return result
	}
	settled := *result
	if err := v.sorts(result.Document(false)); err != nil {
		v.sort, v.top, settled.Failure = "", 0, errors.Join(result.Failure, fmt.Errorf("the answer is not sorted: %w", err))
	}
	return &settled
}

func (v *view) changesRows() bool { return v.top > 0 || v.sort != "" || len(v.functions) > 0 }

// document gives the result as the flags want it. Rows are chosen from all of them, not from those that a screen shows.
func (v *view) document(result *Result, brief bool, subjects []*analysis.Subject) (*doc.Document, error) {
	brief = brief && !v.all
	if !v.changesRows() {
		d := *result.Document(brief)
		if brief { // a sentence says that there is nothing, and the table is there for CSV
			d.Blocks = slices.DeleteFunc(slices.Clone(d.Blocks), isEmptyTable)
		}
		return &d, nil
	}
	d := *result.Document(false)
	tables, err := v.tables(&d, subjects)
	if err != nil {
		return nil, err
	}
	if brief {
		shortenRows(tables, result.Document(true))
	}
	d.Blocks = replaceTables(d.Blocks, tables)
	return &d, nil
}

// tables gives what becomes of each table. A flag applies to every table that has its column, and one must.
func (v *view) tables(d *doc.Document, subjects []*analysis.Subject) (map[*doc.Table]*doc.Table, error) {
	originals := slices.Collect(doc.All[*doc.Table](d))
	if len(originals) == 0 {
		return nil, errors.New("this result has no table, so --top, --sort and --function do not apply")
	}
	tables := map[*doc.Table]*doc.Table{}
	for _, t := range originals {
		tables[t] = t
	}
	apply := func(flag string, change func(*doc.Table) (*doc.Table, error)) error {
		var first error
		changed := false
		for _, t := range originals {
			if after, err := change(tables[t]); err == nil {
				tables[t], changed = after, true
			} else {
				first = cmp.Or(first, err)
			}
		}
		if changed {
			return nil
		}
		return fmt.Errorf("%s: %w", flag, first)
	}
	if len(v.functions) > 0 {
		if err := apply("--function", func(t *doc.Table) (*doc.Table, error) { return v.filter(t, subjects) }); err != nil {
			return nil, err
		}
	}
	if column, order, _ := strings.Cut(v.sort, ":"); v.sort != "" {
		if err := apply("--sort", func(t *doc.Table) (*doc.Table, error) { return t.Sorted(column, sortOrders[order]) }); err != nil {
			return nil, err
		}
	}
	// A summary beside a list of loops is not cut with it, unless it is what was sorted.
	listsLoops := slices.ContainsFunc(originals, ofLoops)
	for _, t := range originals {
		top := v.top
		if listsLoops && !ofLoops(t) && tables[t] == t {
			top = 0
		}
		tables[t] = tables[t].Top(top)
	}
	return tables, nil
}

func isEmptyTable(b doc.Block) bool {
	t, isTable := b.(*doc.Table)
	return isTable && len(t.Rows)+t.Omitted == 0
}

func ofLoops(t *doc.Table) bool {
	return slices.ContainsFunc(t.Columns, func(c doc.Column) bool { return c.Name == "loop" })
}

func (v *view) filter(t *doc.Table, subjects []*analysis.Subject) (*doc.Table, error) {
	if kept, err := t.Where("function", v.functions...); err == nil {
		return kept, nil
	}
	var loops []string
	for _, subject := range subjects {
		for _, loop := range subject.Program.Loops {
			if slices.Contains(v.functions, loop.Function) {
				loops = append(loops, loop.Name)
			}
		}
	}
	if kept, err := t.Where("loop", loops...); err == nil {
		return kept, nil
	}
	return nil, errors.New("the rows of this result are neither functions nor loops")
}

// shortenRows uses a row's brief form, where the result has one.
func shortenRows(tables map[*doc.Table]*doc.Table, brief *doc.Document) {
	short := map[doc.Anchor]*doc.Row{}
	for t := range doc.All[*doc.Table](brief) {
		for _, row := range t.Rows {
			short[row.Anchor] = row
		}
	}
	for _, t := range tables {
		t.Rows = slices.Clone(t.Rows)
		for i, row := range t.Rows {
			if other := short[row.Anchor]; other != nil && row.Anchor != "" {
				t.Rows[i] = &doc.Row{Cells: row.Cells, Anchor: row.Anchor, Details: other.Details}
			}
		}
	}
}

func replaceTables(blocks []doc.Block, tables map[*doc.Table]*doc.Table) []doc.Block {
	blocks = slices.Clone(blocks)
	for i, block := range blocks {
		switch b := block.(type) {
		case *doc.Table:
			blocks[i] = tables[b]
		case doc.Section:
			b.Blocks = replaceTables(b.Blocks, tables)
			blocks[i] = b
		case doc.Details:
			b.Blocks = replaceTables(b.Blocks, tables)
			blocks[i] = b
		}
	}
	return blocks
}
