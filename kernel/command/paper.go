package command

// This file has the one list of the papers' tables and figures, which feeds
// table, figure and report paper. A new one is one entry.

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/larus"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/reports/doc"
)

// An exhibit is a table or a figure of a paper.
type exhibit struct {
	// command is "table" or "figure". The name begins with the paper's, up to a hyphen.
	command, name string
	title         string
	// reading says how to read it.
	reading string
	maker
}

// A maker is how an exhibit is computed.
type maker struct {
	// questions are put to each program along with those of the other exhibits, so that it runs once.
	questions []analysis.Question
	// flags are those of its command's own that it heeds.
	flags []string
	make  func(context.Context, *bench) (*content, error)
}

// The content of an exhibit is its JSON and its blocks. Extra blocks are left off a screen.
type content struct {
	json          any
	blocks, extra []doc.Block
}

const larusPaper = "larus"

// exhibits are in the order of their papers.
var exhibits = []exhibit{
	{"table", "larus-1", "Table 1: the programs", "A tick is a cycle of the machine, and every speedup divides these ticks by a parallel time.", sizeTable},
	{"table", "larus-2", "Table 2: doacross", "Every iteration has a processor and waits only for its data. The gains in later tables are over these speedups.", speedupTable(larus.Table2)},
	{"table", "larus-3", "Table 3: no carried dependences", "No optimization of doacross loops can gain more than this.", speedupTable(larus.Table3)},
	{"table", "larus-4", "Table 4: without flow, anti- or output dependences", "A gain near 1 means that the other two kinds still hold the loops back.", speedupTable(larus.Table4)},
	{"table", "larus-5", "Table 5: renaming", "Anti- and output dependences are both dropped, as if every write had fresh storage.", speedupTable(larus.Table5)},
	{"table", "larus-6", "Table 6: by kind of reference", "A conflict is dropped if its second access goes through a variable or plain pointer, or else if it is to an element of an array or struct.", speedupTable(larus.Table6)},
	{"table", "larus-7", "Table 7: by lifetime of object", "A conflict is dropped if it is over the stack or heap (dynamic), or else if it is over a static object.", speedupTable(larus.Table7)},
	{"table", "larus-8", "Table 8: recursive loops", "Recursive calls overlap as iterations do. A gain of 1 means that recursion adds nothing to the loops.", speedupTable(larus.Table8)},
	{"table", "larus-9", "Table 9: dataflow loops", "An inner loop starts with the loop around it, so loops that follow each other overlap.", speedupTable(larus.Table9)},
	{"table", "larus-renaming", "Section 5.1.1: dataflow loops with renaming", "The gain is over Table 9. The paper prints no figures, but reports a much larger gain than Table 5's.", speedupTable(larus.Renaming)},
	{"table", "larus-10", "Table 10: parallel calls", "The stretches between calls and returns overlap, and loops run in sequence. The 1990 model misses arguments and results, which travel in registers.", speedupTable(larus.Table10)},
	{"figure", "larus-1", "Figure 1: the loop nest and the conflict table", "An access looks up its location's last write and read. If one lies in an ended iteration of an open loop, that loop carries the dependence.", stateFigure},
	{"figure", "larus-2", "Figure 2: doacross scheduling", "All iterations start together. An arrow runs from an access to the one that had to wait for it, and the loop ends with its last iteration.", doacrossFigure},
	{"figure", "larus-3", "Figure 3: references after loop interchange", "The trace goes row by row, and the interchanged nest column by column. Deferred references have yet to be traced, and ignored ones have been traced too early.", spaceFigure},
	{"figure", "larus-4", "Figure 4: overlapped segments", "Every call and return begins a segment. All start together, and each waits only for its data.", segmentsFigure},
	{"table", "nicolau-1", "Table 1: static disambiguation", "Cycles without and with proofs that references differ. The longer the unwound body, the more there is to gain.", staticTable},
	{"table", "nicolau-2", "Table 2: run-time disambiguation", "Each entry is the cycles without run-time tests over those with them, less 1: 0 is no gain, and 1 is twice as fast.", runtimeTable},
	{"table", "nicolau-3", "Table 3: OPT on the Livermore loops", "Mflops once a loop is under way, on one and two processors, and in the ideal schedule with the processors and registers that it needs.", livermoreTable},
	{"figure", "nicolau-1", "Figure 1: an ambiguity that a proof settles", "Two subscripts are equated. If no integers solve that, the load need not wait for the store.", provedFigure},
	{"figure", "nicolau-2", "Figure 2: an ambiguity that no proof settles", "A subscript that comes from the input can be anything, so only a test in the running code lets the load go first.", ambiguousFigure},
	{"figure", "nicolau-3", "Figure 3: code without run-time tests", "A load that may touch what a store does must wait for it, and so must all that needs the load.", untestedFigure},
	{"figure", "nicolau-4", "Figure 4: code with run-time tests", "The addresses are compared early. The likely path is scheduled as if they differ, and a conflict jumps to a copy that keeps the order.", testedFigure},
	{"figure", "nicolau-5", "Figure 5: the core transformations", "Each keeps the program's meaning, and all else in Percolation Scheduling only chooses where to apply them.", coreFigure},
	{"figure", "nicolau-6", "Figure 6: a pattern emerging", "OPT unwinds a loop and schedules each operation as early as it can. Once none may run ahead of the slowest recurrence, the cycles repeat.", patternFigure},
	{"figure", "nicolau-7", "Figure 7: Loop Quantization", "Several loops are unwound at once into a box, and the boxes run in order. No dependence may point to an earlier box; a slant can see to that.", quantumFigure},
	{"table", "nicolau-inserts", "Section 3.1: concurrent insertions into a tree", "The paper argues, without figures, that futures beat static scheduling once a task is long beside the cost of synchronizing.", insertsTable},
}

func (e *exhibit) paper() string {
	paper, _, _ := strings.Cut(e.name, "-")
	return paper
}

func (e *exhibit) line() string { return "headroom " + e.command + " " + e.name }

// exhibitNames lists what a command takes as its NAME: each paper, then its exhibits.
func exhibitNames(command string) (names []string) {
	for _, e := range exhibits {
		if e.command != command {
			continue
		}
		if !slices.Contains(names, e.paper()) {
			names = append(names, e.paper())
		}
		names = append(names, e.name)
	}
	return names
}

func findExhibits(command, name string) ([]exhibit, error) {
	found := slices.DeleteFunc(slices.Clone(exhibits), func(e exhibit) bool { return e.command != command || e.name != name && e.paper() != name })
	if len(found) > 0 {
		return found, nil
	}
	names := exhibitNames(command)
	hint := spell.HintOr(name, names, fmt.Sprintf("; its name comes before any program, and headroom %s lists the names", command))
	if numbered := slices.IndexFunc(names, func(n string) bool { return strings.HasSuffix(n, "-"+name) }); numbered >= 0 {
		hint = "; did you mean " + names[numbered] + "?"
	}
	return nil, fmt.Errorf("there is no %s %q%s", command, name, hint)
}

func listExhibits(command string) *Result {
	type entry struct {
		Name  string `json:"name"`
		Title string `json:"title"`
	}
	var entries []entry
	table := doc.NewTable(doc.CodeColumn("name"), doc.TextColumn("in the paper"))
	for _, name := range exhibitNames(command) {
		found, _ := findExhibits(command, name) // it has just been listed
		title := found[0].title
		if name != found[0].name {
			title = "Every " + command + " of that paper"
		}
		entries = append(entries, entry{name, title})
		table.Add(doc.Str(name), doc.Str(title))
	}
	usage := doc.Code("headroom " + command + " NAME").Plain(" makes one from bundled programs; add a PROGRAM to use your own.")
	return &Result{JSON: map[string][]entry{command + "s": entries}, Document: always(doc.New("", table, usage))}
}
