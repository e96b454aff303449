package reports

// This file shows a plan, and what running it proved.

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/plan"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/tone"
)

// shortRun is the time in seconds under which starting a process and its threads spoils a measurement.
const shortRun = 0.05

var trialTones = map[plan.Status]tone.Tone{plan.Verified: tone.Good, plan.Unverified: tone.Unknown, plan.Differs: tone.Bad}

// Plan is the answer of the plan command. The verification may be nil, and the patch's name empty.
func Plan(program string, p *plan.Plan, v *plan.Verification, inputs int, patch string) *doc.Document {
	machine, count := Processors(p.Procs), len(p.Parallel())
	summary := doc.Plainf("%d pragmas give a predicted speedup of %.2f× on %s.", count, p.Speedup, machine)
	switch count {
	case 0:
		summary = doc.Plainf("No loop both can take a pragma and gains by it on %s.", machine)
	case 1:
		summary = doc.Plainf("One pragma gives a predicted speedup of %.2f× on %s.", p.Speedup, machine)
	}
	if inputs > 1 {
		summary = summary.Plainf(" Each loop has its worst verdict of %d inputs, and times are their sums.", inputs)
	}
	d := doc.New("Plan for "+program, summary, planTable(p))
	if count > 0 {
		note := verdictCaveat(trace.Exact).Plain(" Predictions leave out caches and memory bandwidth.")
		if p.Procs == 0 {
			note = note.Plain(" The best loops and schedules depend on the machine, so give ").Code("--procs").Plain(".")
		}
		d.Add(doc.Note(note))
	}
	if count > 0 && !p.Compiled {
		d.Add(doc.Warning(doc.Plain("These pragmas have not been compiled, nor the full sizes of their private arrays checked; that takes the source files as the program.")))
	}
	if v != nil {
		d.Add(verificationSection(v, inputs))
	}
	if patch != "" && count == 0 {
		d.Add(doc.Plain("Wrote ").Code(patch).Plain(", which is empty."))
	} else if patch != "" {
		d.Add(doc.Plain("Wrote ").Code(patch).Plain(". Apply it with ").Code("patch -p1 < " + patch).Plain(", and compile with ").Code("-fopenmp").Plain("."))
	}
	return d
}

func planTable(p *plan.Plan) *doc.Table {
	table := doc.NewTable(
		doc.CodeColumn("loop"), doc.CodeColumn("function").IfRoom(),
		doc.PercentColumn("time").Explained("The loop's share of the sequential ticks"),
		doc.RatioColumn("alone").Explained("The program's speedup with only this pragma"),
		doc.RatioColumn("so far").Explained("Its speedup with this pragma and those ranked before it"),
		doc.TextColumn("plan"),
	)
	for _, loop := range p.Loops {
		name, function, share := doc.Str(loop.Name), doc.Str(loop.Function), doc.Num(loop.Share)
		if loop.Obstacle != nil {
			row := table.Add(name, function, share, doc.Cell{}, doc.Cell{}, doc.Badge(string(loop.Pattern), tone.Unknown))
			if row.Detail(doc.Plainf("No pragma: %s.", loop.Reason)); loop.Cure != "" {
				row.Detail(doc.Plain(loop.Cure))
			}
			continue
		}
		// The cell's own value is the pragma, so that CSV has it.
		row := table.Add(name, function, share, doc.Num(loop.Alone), doc.Num(loop.SoFar), doc.Badge(loop.Pragma, tone.Good).ShownAs("parallel"))
		row.Detail(doc.Code(loop.Pragma))
		for _, edit := range loop.Edits {
			showEdit(row, edit)
		}
		if loop.AtomicShare > 0 {
			row.Detail(doc.Plainf("The prediction charges its atomic updates %.2g%% of the sequential time.", 100*loop.AtomicShare))
		}
		if loop.Rounds {
			row.Detail(doc.Plain("It reorders floating-point arithmetic, so the last digits may change."))
		}
		if len(loop.NeverRan) > 0 {
			row.Detail(doc.Plainf("Check by eye the code that never ran, on %s.", lineList(loop.NeverRan, false)))
		}
	}
	return table
}

func showEdit(row *doc.Row, edit plan.Edit) {
	side := "Before"
	if edit.After {
		side = "After"
	}
	row.Detail(doc.Plainf("%s the statement at %s:%d:", side, filepath.Base(edit.File), edit.Line))
	for line := range strings.SplitSeq(edit.Text, "\n") {
		row.Detail(doc.Code("  " + line))
	}
}

func verificationSection(v *plan.Verification, inputs int) doc.Section {
	title := "Run with OpenMP: " + string(v.Status)
	if len(v.Trials) == 0 {
		return doc.NewSection(title, doc.Plain("There is no pragma to try."))
	}
	columns := []doc.Column{
		doc.CodeColumn("input"), doc.IntegerColumn("threads"), doc.RatioColumn("predicted"),
		doc.RatioColumn("measured").Explained("The fastest run of the original over the fastest parallel run"),
		doc.RatioColumn("at worst").Explained("The same for the slowest parallel run"), doc.TextColumn("output"),
	}
	first := 0
	if inputs == 1 {
		first = 1
	}
	table := doc.NewTable(columns[first:]...)
	for _, t := range v.Trials {
		input := strings.Join(t.Args, " ")
		if t.Stdin != "" {
			input += " < " + t.Stdin
		}
		cells := []doc.Cell{doc.Str(input), doc.Int(t.Threads), doc.Num(t.Predicted), doc.Num(t.Measured), doc.Num(t.Least), doc.Badge(string(t.Status), trialTones[t.Status])}
		if row := table.Add(cells[first:]...); t.Detail != "" {
			row.Detail(doc.Plain(t.Detail))
		}
	}
	note := doc.Plain("Predictions assume a free core for each thread.")
	if slices.ContainsFunc(v.Trials, func(t plan.Trial) bool { return t.Sequential < shortRun }) {
		note = note.Plainf(" The original takes under %g s, which is too short to time well.", shortRun)
	}
	return doc.NewSection(title, table, doc.Note(note))
}
