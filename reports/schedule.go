package reports

// This file describes a scheduled function: what it costs, and which views of it follow.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// ScheduleParts is a set of views. The empty set leaves the choice to the document.
type ScheduleParts uint8

// The views, in the order of SchedulePartNames.
const (
	ShowGrid ScheduleParts = 1 << iota
	ShowBefore
	ShowAfter
	ShowSteps
	ShowModulo
)

// SchedulePartNames names the bits of ScheduleParts.
var SchedulePartNames = []string{"grid", "before", "after", "steps", "modulo"}

const briefScheduledLoops, briefSteps = 12, 40

// A Schedule is a function before and after scheduling.
type Schedule struct {
	*schedule.Result
	// Before is the sequential graph, which has not run.
	Before  *schedule.Result
	Program string
	HasMain bool
	// ByHand says that the user's steps made the result, and no method.
	ByHand bool
	// Chosen says that a traced run chose the function.
	Chosen bool
	// Inlined is nil unless inlining was asked for.
	Inlined []string
}

// Method names what made the result.
func (s *Schedule) Method() string {
	if s.ByHand {
		return "hand"
	}
	return s.Options.Method
}

// NotRun says why the function did not run, if it did not.
func (s *Schedule) NotRun() string {
	switch {
	case !s.HasMain:
		return "the program has no main"
	case !s.Verified():
		return "this run never called it"
	}
	return ""
}

// LoopsByCycles lists the loops, the costliest first.
func (s *Schedule) LoopsByCycles() []schedule.Loop {
	return slices.SortedStableFunc(slices.Values(s.Loops), func(a, b schedule.Loop) int {
		return cmp.Or(cmp.Compare(b.Cycles, a.Cycles), cmp.Compare(a.Line, b.Line))
	})
}

// Document gives the figures, and then the views. Unless some are asked for, a screen gets one and a page all.
func (s *Schedule) Document(show ScheduleParts, brief bool) *doc.Document {
	d := doc.New(s.Name+" in "+s.Program, s.headline(), s.facts())
	if len(s.Loops) > 0 && s.Verified() {
		d.Add(s.loopTable(brief))
	}
	chosen := show != 0
	pipelines := pipelineSections(s.LoopsByCycles(), s.Options.Target, show&ShowModulo != 0 || !chosen && (!brief || s.Options.Method == schedule.Modulo), brief)
	d.Add(pipelines...)
	d.Add(patternSections(s.LoopsByCycles(), brief)...)
	switch {
	case chosen:
	case !brief:
		show = ShowGrid | ShowBefore | ShowAfter | ShowSteps
	case s.ByHand:
		show = ShowAfter | ShowSteps
	case len(pipelines) == 0:
		show = ShowGrid
	}
	if show&ShowGrid != 0 {
		d.Add(doc.NewSection("Cycles by processors", gridBlocks(s.Result, brief)...))
	}
	if show&ShowBefore != 0 {
		d.Add(doc.NewSection("The graph before", graphBlocks(s.Before, brief)...))
	}
	if show&ShowAfter != 0 {
		d.Add(doc.NewSection("The graph after", graphBlocks(s.Result, brief)...))
	}
	if show&ShowSteps != 0 {
		d.Add(doc.NewSection("Transformations", s.steps(brief)...))
	}
	if brief && !chosen && len(pipelines) > 0 {
		d.Add(doc.Code("--show modulo,grid").Plain(" shows the dependences, the reservation table and the code."))
	} else if brief && !chosen && !s.ByHand {
		d.Add(doc.Code("--show before,after,steps").Plain(" lists the graphs and the transformations."))
	}
	return d
}

func (s *Schedule) headline() doc.Block {
	if why := s.NotRun(); why != "" {
		return doc.Warning(doc.Code(s.Name).Plainf(" was scheduled but not run: %s. No cycles were counted, nothing was verified, and the odds of its jumps are guesses.", why))
	}
	return doc.Code(s.Name).Plain(" takes ").Emphasis(display.Count(s.Cycles, "cycle")).
		Plainf(" in %s, against %s in sequence: a speedup of ", display.Count(s.Calls, "call"), display.Integer(s.SequentialCycles)).
		Emphasis(display.Ratio(quotient(s.SequentialCycles, s.Cycles))).Plain(".")
}

func (s *Schedule) facts() (facts doc.Facts) {
	o, nodes := s.Options, s.Graph.Nodes()
	if s.Chosen {
		facts = facts.With("Chosen", doc.Plain("for having most time of its own; ").Code("--function").Plain(" names another"))
	}
	facts = facts.With("Method", s.settings()).With("Machine", targetText(o.Target))
	if len(s.Inlined) > 0 {
		facts = facts.With("Inlined", codeList(s.Inlined))
	} else if s.Inlined != nil {
		facts = facts.With("Inlined", doc.Plain("nothing: it calls no small function of its own file"))
	}
	facts = facts.With("Code", doc.Plainf("%s from %s (%s), in %s of at most %d", display.Count(s.Graph.Size, "operation"), display.Integer(s.Operations),
		display.Ratio(float64(s.Graph.Size)/float64(s.Operations)), display.Count(len(nodes), "node"), Width(nodes)))
	if s.Tests > 0 || o.Disambiguation == schedule.Runtime {
		text := doc.Plainf("%s in the code", display.Integer(s.Tests))
		if s.Tests > 0 && s.Verified() {
			text = text.Plainf(", which met %s", display.Count(s.Conflicts, "conflict"))
		}
		if d := s.Dropped; d != nil {
			text = text.Plainf("; with those for rare pairs it took %s, so they were dropped", display.Count(d.Cycles, "cycle"))
		}
		facts = facts.With("Run-time tests", text)
	}
	if s.Verified() {
		facts = facts.With("Verified", s.verified())
	}
	return facts
}

func (s *Schedule) settings() doc.Text {
	o := s.Options
	text := doc.Code(o.Method)
	if s.ByHand {
		text = doc.Plain("by hand")
	}
	if o.Unwind > 1 {
		text = text.Plainf(", unwinding %d", o.Unwind)
	}
	if o.Overlap > 0 {
		text = text.Plainf(", overlap %d", o.Overlap)
	}
	if o.Guidance != schedule.RuleNames()[0] {
		text = text.Plainf(", guided by %s", o.Guidance)
	}
	switch o.Disambiguation {
	case schedule.None:
		return text.Plain(", no disambiguation")
	case schedule.Runtime:
		return text.Plainf(", run-time disambiguation (%s)", o.Tests)
	}
	return text.Plain(", static disambiguation")
}

func (s *Schedule) verified() doc.Text {
	same := []string{"the output", "the exit status"}
	if n := s.Run.Files; n > 0 {
		same = append(same, display.Count(n, "written file"))
	}
	if n := s.Run.Values; n > 0 {
		same = append(same, display.Count(n, "stored or returned value"))
	}
	text := doc.Plainf("%s and %s are the untouched program's", strings.Join(same[:len(same)-1], ", "), same[len(same)-1])
	var varying []string
	if n := s.Run.VaryingLines; n > 0 {
		varying = append(varying, display.Count(n, "printed line"))
	}
	if n := s.Run.VaryingFiles; n > 0 {
		varying = append(varying, display.Count(n, "file"))
	}
	if n := s.Run.VaryingSites; n > 0 {
		varying = append(varying, display.Count(n, "store")+" of the source")
	}
	if len(varying) > 0 {
		text = text.Plainf("; left out for varying from run to run: %s", strings.Join(varying, " and "))
	}
	return text
}

func (s *Schedule) loopTable(brief bool) *doc.Table {
	t := doc.NewTable(doc.CodeColumn("loop"), doc.IntegerColumn("invocations").IfRoom(), doc.IntegerColumn("iterations"),
		doc.IntegerColumn("cycles").Explained("with those of the loops inside it"),
		doc.DecimalColumn("an iteration").Explained("cycles over iterations"),
		doc.DecimalColumn("in sequence").Explained("cycles an iteration, at one operation after another"), doc.RatioColumn("speedup"))
	for _, l := range s.LoopsByCycles() {
		t.Add(doc.Str(l.Name), doc.Int(l.Invocations), doc.Int(l.Iterations), doc.Int(l.Cycles), doc.Num(quotient(l.Cycles, l.Iterations)),
			doc.Num(quotient(l.SequentialCycles, l.Iterations)), doc.Num(quotient(l.SequentialCycles, l.Cycles)))
	}
	if brief {
		return t.Top(briefScheduledLoops)
	}
	return t
}

func (s *Schedule) steps(brief bool) []doc.Block {
	var counts []string
	total := 0
	for _, name := range slices.Sorted(maps.Keys(s.Log.Counts)) {
		counts, total = append(counts, fmt.Sprintf("%s %s", display.Integer(s.Log.Counts[name]), name)), total+s.Log.Counts[name]
	}
	if total == 0 {
		return []doc.Block{doc.Plain("None was applied.")}
	}
	t := doc.NewTable(doc.IntegerColumn("step"), doc.TextColumn("transformation"), doc.CodeColumn("of"), doc.IntegerColumn("line"),
		doc.IntegerColumn("nodes up").IfRoom(), doc.TextColumn("note").IfRoom())
	entries := s.Log.Entries
	if brief {
		entries = entries[:min(len(entries), briefSteps)]
	}
	for i, e := range entries {
		t.Add(doc.Int(i+1), doc.Str(e.Transformation), doc.Str(e.What), nonzero(e.Line), nonzero(e.Nodes), doc.Str(e.Note))
	}
	t.Omitted = total - len(entries)
	summary := doc.Plainf("In all: %s.", strings.Join(counts, ", "))
	if len(entries) > briefSteps {
		return []doc.Block{summary, doc.Fold("In order", t)}
	}
	return []doc.Block{summary, t}
}
