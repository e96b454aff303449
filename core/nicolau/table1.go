package nicolau

// This file has Table 1, on static disambiguation.

import "slices"

// Instructions are a row of the paper's Table 1.
type Instructions struct {
	Name    string `json:"name"`
	Without int    `json:"without"`
	With    int    `json:"with"`
}

type printedRow struct {
	program string
	unwind  int
	Instructions
}

// A name's number is its unwinding. TRCL has none, which we read as 1.
var table1 = []printedRow{
	{"fft", 1, Instructions{"FFT1", 1215, 1135}},
	{"fft", 4, Instructions{"FFT4", 869, 521}},
	{"fft", 16, Instructions{"FFT16", 800, 415}},
	{"solve", 1, Instructions{"SOLVE1", 10007, 10007}},
	{"solve", 4, Instructions{"SOLVE4", 8625, 5169}},
	{"trid", 1, Instructions{"TRID1", 2988, 2988}},
	{"trid", 8, Instructions{"TRID8", 2469, 1401}},
	{"matmul", 1, Instructions{"MATMUL1", 109, 109}},
	{"matmul", 4, Instructions{"MATMUL4", 53, 41}},
	{"prime", 1, Instructions{"PRIME1", 656, 656}},
	{"prime", 4, Instructions{"PRIME4", 427, 321}},
	{"trcl", 1, Instructions{"TRCL", 78, 53}},
}

// StaticPrograms names the bundled programs of Table 1.
func StaticPrograms() (names []string) {
	for _, row := range table1 {
		names = append(names, row.program)
	}
	return slices.Compact(names)
}

// rowsOf gives a program's rows, or for one that the paper lacks a row at each of the table's unwindings.
func rowsOf(published string) []printedRow {
	if own := slices.DeleteFunc(slices.Clone(table1), func(row printedRow) bool { return row.program != published }); len(own) > 0 {
		return own
	}
	return []printedRow{{unwind: 1}, {unwind: 4}, {unwind: 8}, {unwind: 16}}
}

// StaticSettings are those that Table 1 needs, given a bundled program's name or "".
func StaticSettings(published string) (settings []Setting) {
	for _, row := range rowsOf(published) {
		settings = append(settings, Blind.Unwound(row.unwind), Proved.Unwound(row.unwind))
	}
	return settings
}

// A StaticRow is a row of our Table 1.
type StaticRow struct {
	Program  string `json:"program"`
	Function string `json:"function"`
	Unwind   int    `json:"unwind"`
	Without  uint64 `json:"cycles_without"`
	With     uint64 `json:"cycles_with"`
	// Gain is Without over With.
	Gain  float64       `json:"gain"`
	Paper *Instructions `json:"paper,omitempty"`
}

// StaticRows gives a run's part of Table 1.
func (r *Run) StaticRows() (rows []StaticRow) {
	for _, printed := range rowsOf(r.Published) {
		without, with := r.Results[Blind.Unwound(printed.unwind)].Cycles, r.Results[Proved.Unwound(printed.unwind)].Cycles
		row := StaticRow{r.Program, r.Function.Name(), printed.unwind, without, with, float64(without) / float64(with), nil}
		if printed.Name != "" {
			row.Paper = &printed.Instructions
		}
		rows = append(rows, row)
	}
	return rows
}
