package nicolau

// This file has Table 2, on run-time disambiguation.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/schedule"
)

// table2 has the columns RTD, AU and TR as printed, each at unwinding 4 and 8. "<0" is a loss of unstated size.
var table2 = []struct{ program, name, entries string }{
	{"dotprod", "dotprod", "0/0 0/0 0/0"},
	{"ln", "ln", "0/0 0/0 0/0"},
	{"matmul", "matmul", "0/0 0/0 0/0"},
	{"sqrt", "sqrt", "0/0 0/0 0/0"},
	{"conduc", "Conduc", ".15/.22 <0/.10 .15/.20"},
	{"fft", "FFT", ".26/.42 .10/.34 .26/.42"},
	{"trid", "Trid", ".18/.23 <0/.20 .18/.23"},
	{"quanc", "Quanc", ".15/.28 .08/.22 .15/.26"},
	{"svd", "SVD", ".26/.44 .15/.40 .24/.41"},
	{"solve", "Solve", ".16/.27 .10/.27 .16/.27"},
	{"invert", "Invert", "2.2/3.4 .5/.9 2.2/3.4"},
	{"binsort", "BinSort", "3.7/7.1 2.3/5.1 2.5/5.3"},
	{"bubblesort", "BubleSort", ".7/.9 .4/.5 .4/.6"},
	{"shellsort", "ShellSort", "1.5/2.4 1.2/2.3 1.3/2.1"},
	{"radixsort", "RadixSort", "3.2/6.2 2.3/5.2 2.2/5.0"},
	{"prime", "prime", ".5/.9 .3/.7 .4/.7"},
	{"trcl", "trcl", "1.3/2.1 .8/1.7 .8/1.5"},
	{"unions", "Unions", "1.6/3.1 .7/.6 1.3/2.4"},
	{"inserts", "Inserts", "2.9/4.6 1.7/1.9 2.4/4.1"},
	{"shortestpaths", "ShortesPaths", "1.2/2.1 .9/1.9 .8/1.6"},
}

var runtimeUnwindings = []int{4, 8}

// RuntimeColumns are the paper's. It never defines AU and TR, so runtimeTests, which parallels them, is our reading.
var (
	RuntimeColumns = [...]string{"RTD", "AU", "TR"}
	runtimeTests   = [...]string{schedule.Rare, schedule.Merged, schedule.Hot}
)

// RuntimePrograms names the bundled programs of Table 2.
func RuntimePrograms() (names []string) {
	for _, row := range table2 {
		names = append(names, row.program)
	}
	return names
}

// RuntimeSettings are those that Table 2 needs.
func RuntimeSettings() (settings []Setting) {
	for _, unwind := range runtimeUnwindings {
		settings = append(settings, Proved.Unwound(unwind))
		for _, tests := range runtimeTests {
			settings = append(settings, Setting{unwind, schedule.Runtime, tests})
		}
	}
	return settings
}

// A RuntimeRow is one program at one unwinding.
type RuntimeRow struct {
	Program      string `json:"program"`
	Function     string `json:"function"`
	PaperProgram string `json:"paper_program,omitempty"`
	Unwind       int    `json:"unwind"`
	// Without is the cycles under static disambiguation alone.
	Without uint64                            `json:"cycles_without"`
	Entries [len(RuntimeColumns)]RuntimeEntry `json:"columns"`
}

// A RuntimeEntry is one column's part of a row.
type RuntimeEntry struct {
	Column    string `json:"column"`
	Choice    string `json:"choice_of_tests"`
	Cycles    uint64 `json:"cycles"`
	Tests     int    `json:"tests"`
	Conflicts uint64 `json:"conflicts"`
	// Net is the cycles without over those with, less 1. Paper is as printed.
	Net   float64 `json:"net_speedup"`
	Paper string  `json:"paper,omitempty"`
}

// RuntimeRows gives a run's part of Table 2.
func (r *Run) RuntimeRows() (rows []RuntimeRow) {
	published := slices.Index(RuntimePrograms(), r.Published)
	for u, unwind := range runtimeUnwindings {
		row := RuntimeRow{Program: r.Program, Function: r.Function.Name(), Unwind: unwind, Without: r.Results[Proved.Unwound(unwind)].Cycles}
		for c, tests := range runtimeTests {
			with := r.Results[Setting{unwind, schedule.Runtime, tests}]
			row.Entries[c] = RuntimeEntry{RuntimeColumns[c], tests, with.Cycles, with.Tests, with.Conflicts, float64(row.Without)/float64(with.Cycles) - 1, ""}
			if published >= 0 {
				row.PaperProgram, row.Entries[c].Paper = table2[published].name, strings.Split(strings.Fields(table2[published].entries)[c], "/")[u]
			}
		}
		rows = append(rows, row)
	}
	return rows
}
