// Tests of building, walking and querying documents.

package doc

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/reports/doc/tone"
)

func loops() *Table {
	t := NewTable(CodeColumn("loop"), RatioColumn("best speedup"), TextColumn("verdict"))
	t.Add(Str("a.c:10"), Num(2), Badge("doacross", tone.Doacross))
	t.Add(Str("a.c:9"), Num(math.NaN()), Badge("rename", tone.Rename))
	t.Add(Str("a.c:100"), Num(30), Badge("doall", tone.Doall))
	t.Add(Str("a.c:2"), Int(2))
	return t
}

func names(t *Table) string {
	var all []string
	for _, row := range t.Rows {
		all = append(all, strings.TrimPrefix(row.Cell(0).Raw(), "a.c:"))
	}
	return strings.Join(all, " ")
}

func TestSorted(t *testing.T) {
	table := loops()
	for _, c := range []struct {
		column string
		order  Order
		want   string
	}{
		{"loop", Natural, "2 9 10 100"},
		{"loop", Descending, "100 10 9 2"},
		{"Best-Speedup", Natural, "100 10 2 9"},
		{"best_speedup", Ascending, "10 2 100 9"},
		{"verdict", Natural, "100 9 10 2"},
	} {
		sorted, err := table.Sorted(c.column, c.order)
		if err != nil {
			t.Fatal(err)
		}
		if got := names(sorted); got != c.want {
			t.Errorf("by %s in order %d: got %s, want %s", c.column, c.order, got, c.want)
		}
	}
	if names(table) != names(loops()) {
		t.Error("sorting changed the original")
	}
	if _, err := table.Sorted("size", Natural); err == nil || !strings.Contains(err.Error(), "loop, best speedup, verdict") {
		t.Errorf("an unknown column gave %v, which should list the columns", err)
	}
}

func TestWhereAndTop(t *testing.T) {
	kept, err := loops().Where("verdict", "doall", "rename")
	if err != nil {
		t.Fatal(err)
	}
	if got := names(kept); got != "9 100" {
		t.Errorf("Where kept %s", got)
	}
	if top := loops().Top(3).Top(1); names(top) != "10" || top.Footnote() != "3 more rows not shown." {
		t.Errorf("Top kept %s and says %q", names(top), top.Footnote())
	}
	if all := loops().Top(0); len(all.Rows) != 4 || all.Footnote() != "" {
		t.Error("Top(0) should keep every row")
	}
}

func TestLargeIntegersStayExact(t *testing.T) {
	cell := Int(uint64(1<<53 + 1))
	if cell.Raw() != "9007199254740993" || cell.text(IntegerType) != "9,007,199,254,740,993" {
		t.Errorf("got %s, shown as %s", cell.Raw(), cell.text(IntegerType))
	}
}

func TestTextsShareABeginning(t *testing.T) {
	start := Plain("a").Plain("b").Plain("c")
	one, other, linked := start.Code("1"), start.Code("2"), start.LinkTo("x")
	if one.String() != "abc1" || other.String() != "abc2" || start[2].Link != "" || linked[2].Link != "x" {
		t.Errorf("got %v, %v, %v and %v", start, one, other, linked)
	}
}

func TestAllEntersSectionsAndDetails(t *testing.T) {
	d := New("", NewSection("s", Preformatted("1"), Fold("f", Preformatted("2"))), loops(), Preformatted("3"))
	if got := slices.Collect(All[Preformatted](d)); !slices.Equal(got, []Preformatted{"1", "2", "3"}) {
		t.Errorf("got %q", got)
	}
	if _, found := First[Figure](d); found {
		t.Error("found a figure where there is none")
	}
}
