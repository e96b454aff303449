package reports

// This file shows a run on the hierarchical machine.

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/cluster"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// functionsOnScreen is how many rows of the costs by function a screen gets.
const functionsOnScreen = 8

// Clusters are the answers to one question, on one or more shapes of a machine.
type Clusters struct {
	Program  string
	Machine  *machine.Machine
	Question analysis.Question
	// Options is nil if nothing was scheduled, which IsTrace may explain.
	Options *schedule.Options
	IsTrace bool
	Answers []cluster.Answer
}

func shapeInWords(s cluster.Shape) string {
	return display.Count(s.Clusters, "cluster") + " of " + display.Integer(s.Size)
}

func networkInWords(n machine.Network) string {
	if n.IsFree() {
		return "messages are free"
	}
	overlap := "readers wait to fetch " + display.Count(n.FetchBytes, "byte") + " at a time"
	if n.Overlap {
		overlap = "they overlap with computing"
	}
	return fmt.Sprintf("%s; messages take %s cycles and %s a hop, and %s", n.Topology, display.Integer(n.Startup), display.Integer(n.Hop), overlap)
}

func banksInWords(c machine.Clusters) (parts []string) {
	if c.RegisterBanks > 0 {
		parts = append(parts, display.Count(c.RegisterBanks, "register bank"))
	}
	if memory := display.Count(c.MemoryBanks, "memory bank"); c.Conflicts == machine.Mask {
		parts = append(parts, fmt.Sprintf("%s busy for %d, masked by a slack of %d", memory, c.BankBusy, c.Slack))
	} else if c.MemoryBanks > 0 {
		parts = append(parts, fmt.Sprintf("%s busy for %d, whose conflicts freeze it", memory, c.BankBusy))
	}
	return parts
}

func (r *Clusters) clusterInWords(c machine.Clusters) string {
	parts := []string{display.Count(c.Processors, "processor")}
	if c.Partitions > 1 {
		parts[0] += fmt.Sprintf(" in up to %d parts", c.Partitions)
	}
	if c.Drift > 0 {
		parts = append(parts, fmt.Sprintf("a cycle lasts %.3g ticks", c.Cycle()))
	}
	if r.Options != nil {
		parts = append(parts, banksInWords(c)...)
	}
	return strings.Join(parts, "; ")
}

// premises are the facts that hold for every answer.
func (r *Clusters) premises(facts doc.Facts) doc.Facts {
	facts = facts.With("network", doc.Plain(networkInWords(r.Machine.Network))).With("tasks", doc.Plain(scenarioText(r.Question, analysis.Procs)))
	switch o := r.Options; {
	case r.IsTrace:
		return facts.With("code", doc.Plain("a trace has none, so fine-grain scheduling is off; name the sources to have it"))
	case o == nil:
		return facts.With("code", doc.Plain("fine-grain scheduling is off"))
	case o.Unwind > 1:
		return facts.With("code", doc.Plainf("scheduled by %s, unwound %d times; disambiguation %s", o.Method, o.Unwind, o.Disambiguation))
	default:
		return facts.With("code", doc.Plainf("scheduled by %s; disambiguation %s", o.Method, o.Disambiguation))
	}
}

// Simulation is the answer of simulate.
func (r *Clusters) Simulation(brief bool) *doc.Document {
	a := r.Answers[0]
	table := doc.NewTable(doc.TextColumn("grain"), doc.TextColumn("runs on").IfRoom(), doc.IntegerColumn("ticks"), doc.RatioColumn("speedup"))
	table.Add(doc.Str("none"), doc.Str("one operation after another"), doc.Int(a.Sequential), doc.Num(1))
	if a.Scheduled {
		table.Add(doc.Str("fine"), doc.Str("one cluster, scheduled"), doc.Int(a.Fine), doc.Num(a.FineSpeedup))
	}
	table.Add(doc.Str("coarse"), doc.Str("all clusters, unscheduled"), doc.Int(a.Coarse), doc.Num(a.CoarseSpeedup))
	if a.Scheduled {
		table.Add(doc.Str("combined"), doc.Str("all clusters, scheduled"), doc.Int(a.Parallel), doc.Num(a.Speedup))
	}
	facts := doc.Facts{}.With("cluster", doc.Plain(r.clusterInWords(r.Machine.Clusters.Resized(a.Clusters, a.Size))))
	d := doc.New(fmt.Sprintf("Simulation of %s on %s", r.Program, shapeInWords(a.Shape)), r.premises(facts), table, tasksInWords(a))
	if a.Scheduled {
		functions := functionCosts(a.Functions)
		if brief {
			functions = functions.Top(functionsOnScreen)
		}
		d.Add(doc.NewSection("In one cluster", functions))
	}
	return d
}

func tasksInWords(a cluster.Answer) doc.Text {
	var sentences []doc.Text
	if len(a.Spread) > 0 {
		var loops []doc.Text
		for _, loop := range a.Spread {
			text := doc.Code(loop.Name)
			if loop.Parts > 1 {
				text = text.Plainf(" (each split in %d)", loop.Parts)
			}
			loops = append(loops, text)
		}
		sentences = append(sentences, doc.Plain("Spread over the clusters: ").With(joined(loops, ", ")...).Plainf("; %s in all.", display.Count(a.Iterations, "iteration")))
	}
	if a.Futures > 0 {
		sentences = append(sentences, doc.Plainf("Run as futures: %s.", display.Count(a.Futures, "call")))
	}
	switch {
	case sentences == nil:
		return doc.Plain("Nothing gains from leaving the first cluster.")
	case a.Messages > 0:
		sentences = append(sentences, doc.Plainf("Together, the clusters wait %s for values on their way.", display.Count(a.Messages, "tick")))
	}
	return joined(sentences, " ")
}

func functionCosts(functions []cluster.Function) *doc.Table {
	table := doc.NewTable(doc.CodeColumn("function"), doc.IntegerColumn("sequential").Explained("Its own ticks, without the functions that it calls"),
		doc.IntegerColumn("cycles"), doc.RatioColumn("speedup"),
		doc.PercentColumn("register banks").Explained("The share of its cycles that is lost to them").IfRoom(),
		doc.PercentColumn("memory banks").Explained("The share of its cycles for which they freeze the cluster").IfRoom())
	for _, f := range functions {
		cycles := float64(max(f.Cycles, 1))
		row := table.Add(doc.Str(f.Name), doc.Int(f.Sequential), doc.Int(f.Cycles), doc.Num(sim.Speedup(f.Sequential, f.Cycles)),
			doc.Num(float64(f.RegisterStalls)/cycles), doc.Num(float64(f.Frozen)/cycles))
		if f.Unscheduled != "" {
			row.Detail(doc.Plain("not scheduled: " + f.Unscheduled))
		}
	}
	return table
}

// TreeInserts compares the ways to overlap insertions into a tree.
func TreeInserts(inserts *cluster.Inserts) []doc.Block {
	table := doc.NewTable(doc.TextColumn("way"), doc.TextColumn("how").IfRoom(), doc.IntegerColumn("clusters"),
		doc.IntegerColumn("operations").Explained("The size of the scheduled code"), doc.IntegerColumn("ticks"), doc.RatioColumn("speedup"))
	for _, w := range inserts.Ways {
		table.Add(doc.Str(w.Name), doc.Str(w.How), doc.Int(w.Clusters), doc.Int(w.Operations), doc.Int(w.Ticks), doc.Num(w.Speedup))
	}
	return []doc.Block{table, doc.Plain("The bundled ").Code("treeinsert").Plain(" on ").Code(inserts.Machine).
		Plainf(", %s; in sequence its insertions take %s ticks. ", shapeInWords(inserts.Shape), display.Integer(inserts.Sequential)).
		Plain("One cluster's ticks are counted in a run of the scheduled code, without bank conflicts. Those of futures are simulated.")}
}
