package reports

// This file shows one simulated scenario.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/doc"
)

// scenarioText states a question in words, apart from the quantities that vary.
func scenarioText(q analysis.Question, varying ...analysis.Quantity) string {
	parts := []string{strings.ReplaceAll(q.Strategy.String(), ",", " + ")}
	if len(q.Only) > 0 {
		parts[0] += " in " + strings.Join(q.Only, ", ") + " only"
	}
	if len(q.Ignore) > 0 {
		ignoring := "ignoring " + strings.Join(q.Ignore, ", ")
		if len(q.Variables) > 0 {
			ignoring += " on " + strings.Join(q.Variables, ", ")
		}
		if q.Loop != "" {
			ignoring += " carried by " + q.Loop
		}
		parts = append(parts, ignoring)
	}
	variesProcs := slices.Contains(varying, analysis.Procs)
	if !variesProcs {
		parts = append(parts, Processors(q.Procs))
	}
	if (variesProcs || q.Procs > 0) && q.Strategy == sim.Doacross && !slices.Contains(varying, analysis.Assign) {
		parts = append(parts, sim.AssignmentNames[q.Assign]+" assignment")
	}
	if q.TaskCost > 0 {
		parts = append(parts, fmt.Sprintf("task cost %d", q.TaskCost))
	}
	if q.SyncCost > 0 {
		parts = append(parts, fmt.Sprintf("sync cost %d", q.SyncCost))
	}
	return strings.Join(append(parts, trace.ModelNames[q.Model]+" model"), "; ")
}

// Simulation is the answer of the simulate command.
func Simulation(program string, q analysis.Question, a analysis.Answer) *doc.Document {
	d := doc.New("Simulation of "+program, doc.Plain(scenarioText(q)))
	if b := a.Bounds; b != nil {
		table := doc.NewTable(doc.IntegerColumn("work"), doc.IntegerColumn("span"), doc.RatioColumn("speedup at least"), doc.RatioColumn("speedup at most"))
		table.Add(doc.Int(b.Work), doc.Int(b.Span), doc.Num(b.LeastSpeedup), doc.Num(b.GreatestSpeedup))
		d.Add(table, doc.Note(doc.Plain("These are bounds from work and span. Only plain doacross is scheduled on limited processors.")))
		return d
	}
	table := doc.NewTable(doc.IntegerColumn("sequential ticks"), doc.IntegerColumn("parallel ticks"), doc.RatioColumn("speedup"))
	table.Add(doc.Int(a.Sequential), doc.Int(a.Parallel), doc.Num(a.Speedup))
	d.Add(table)
	d.Add(chosenLoops(a)...)
	return d
}

// chosenLoops says which loops headroom picked to run in parallel, if it had to pick.
func chosenLoops(a analysis.Answer) []doc.Block {
	switch {
	case a.Chosen == nil:
		return nil
	case len(a.Chosen) == 0:
		return []doc.Block{doc.Plain("No loop gains from running in parallel on this machine.")}
	}
	return []doc.Block{doc.Plain("In parallel: ").With(codeList(a.Chosen)...)}
}
