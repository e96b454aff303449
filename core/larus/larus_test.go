package larus

import (
	"math"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

// The paper prints each improvement beside its speedup, so a slip in copying either shows up here.
func TestPrintedFiguresAgreeWithEachOther(t *testing.T) {
	const rounding = 0.05
	for n, table := range []Table{Table3, Table4, Table5, Table6, Table7, Table8, Table9} {
		for _, column := range table.Columns {
			for i, program := range Programs {
				base, speedup, gain := Table2.Columns[0].Speedups[i], column.Speedups[i], column.Improvements[i]
				if gain+rounding < (speedup-rounding)/(base+rounding) || gain-rounding > (speedup+rounding)/(base-rounding) {
					t.Errorf("Table %d, %s: %v over %v is not %v", n+3, program.Name, speedup, base, gain)
				}
			}
		}
	}
}

// Three iterations of 10 ticks. A flow in a static element makes them take 16,
// and under the exact model one in a register makes them take 22.
func TestRowsOfAWorkedExample(t *testing.T) {
	iteration := "iter\ntick 1\nread 64 8 register\ntick 1\nread 8 4 element static\ntick 3\nwrite 8 4 element static\ntick 2\nwrite 64 8 register\ntick 3\n"
	subject := tracertest.TextSubject(t, "loop L\n"+strings.Repeat(iteration, 3)+"end\n")
	var questions []analysis.Question
	for _, table := range []Table{Table2, Table4, Table6, Table7, Table10} {
		questions = append(questions, table.Questions()...)
	}
	run, err := Measure(t.Context(), subject, "xlisp", questions)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		table              Table
		row                int
		paper, then, exact float64
	}{
		{Table2, 0, 1.4, 16, 22},
		{Table4, 0, 1.6, 10, 10}, {Table4, 1, 1.4, 16, 22},
		{Table6, 0, 2.4, 16, 16}, {Table6, 1, 1.4, 10, 22},
		{Table7, 0, 1.5, 16, 16}, {Table7, 1, 1.6, 10, 22},
		{Table10, 0, 590.8, 30, 30},
	} {
		row := c.table.Rows([]*Run{run})[c.row]
		if row.Paper.Speedup != c.paper || row.Larus1990.Speedup != 30/c.then || row.Exact.Speedup != 30/c.exact {
			t.Errorf("got %+v, want the paper's %v and times of %v and %v", row, c.paper, c.then, c.exact)
		}
		if c.table.Base != nil && math.Abs(row.Larus1990.Improvement-16/c.then)+math.Abs(row.Exact.Improvement-22/c.exact) > 1e-12 {
			t.Errorf("the gains of %+v are not over doacross under the same model", row)
		}
	}

	run.StandsFor = ""
	rows := Table2.Rows([]*Run{run})
	if len(rows) != 7 || rows[0].Paper != (Gain{}) || rows[6].Paper.Speedup != 5.8 || rows[6].Exact != (Gain{}) {
		t.Errorf("a user's program should stand apart from the paper's six: %+v", rows)
	}
}
