package reports

// This file describes a quantized nest: its box, what that gains, its new bounds, and the 1989 paper's Figure 7.

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/headroom/headroom/core/quantize"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/doc/tone"
)

const briefBoxes, briefNestDependences, briefRefusals = 6, 8, 3

// clearlyFaster is the least ratio of cycles that is worth telling of.
const clearlyFaster = 1.05

// A Quantization is a nest that ran in boxes.
type Quantization struct {
	*quantize.Result
	// Schedule is that of the rewritten function.
	Schedule *Schedule
	// Budget is 0 if the box is the user's. Otherwise Candidates has those that ran, and then the others of the largest size.
	Budget     int
	Candidates []quantize.Candidate
	// Refused says why busier nests were passed over.
	Refused []error
	// LeavesDimensions says that a first attempt, which trusted subscripts to stay in their dimensions, gave wrong results.
	LeavesDimensions bool
}

// Document gives the figures and the new bounds. A page has the iteration space and the schedule too.
func (q *Quantization) Document(show ScheduleParts, brief bool) *doc.Document {
	d := doc.New(fmt.Sprintf("The nest at %s, in %s", q.Nest.Name(), q.Schedule.Name), slices.Concat(q.betterUnwound(), []doc.Block{q.headline(), q.facts()})...)
	for _, refusal := range q.Refused[:min(len(q.Refused), briefRefusals)] {
		d.Add(doc.Note(doc.Plainf("A busier nest was passed over. %v.", refusal)))
	}
	if q.LeavesDimensions {
		d.Add(doc.Note(doc.Plain("This run has a subscript that leaves its dimension, so each array was taken for one long row.")))
	}
	if q.Quantized.Verified() {
		d.Add(q.gains())
	}
	d.Add(doc.NewSection("Dependences", nestDependences(q.Nest, brief)...))
	if len(q.Candidates) > 1 {
		table := boxTable(q.Candidates)
		if brief {
			table = table.Top(briefBoxes)
		}
		d.Add(doc.NewSection("Boxes", table))
	}
	if !brief {
		d.Add(doc.NewSection("The iteration space", boxFigure(q.Nest, q.Box)))
	}
	d.Add(doc.NewSection("The new bounds", doc.Preformatted(q.Nest.Source(q.Box))))
	if q.Corruption == "" && (show != 0 || !brief) {
		d.Add(doc.NewSection("The schedule", q.Schedule.Document(show, brief).Blocks...))
	}
	return d
}

// betterUnwound comes first where no box does as well as plain unwinding, which has no leads or leftovers.
func (q *Quantization) betterUnwound() []doc.Block {
	u := q.Unwound
	if q.Budget == 0 || u == nil || !q.Quantized.Verified() || float64(u.Cycles)*clearlyFaster >= float64(min(q.Quantized.Cycles, q.Plain.Cycles)) {
		return nil
	}
	return []doc.Block{doc.Plain("The best choice found is to unwind only the inner loop, as ").Code(fmt.Sprintf("schedule --unwind %d", u.Options.Unwind)).
		Plain(" does: a gain of ").Emphasis(display.Ratio(quotient(q.Plain.Cycles, u.Cycles))).Plain(". The best box follows.")}
}

func (q *Quantization) headline() doc.Block {
	text := doc.Plain("In ").Emphasis(q.Box.String()).Plain(", ").Code(q.Schedule.Name)
	switch forbidden, why := q.Nest.Forbids(q.Box), q.Schedule.NotRun(); {
	case q.Corruption != "":
		return doc.Warning(text.Plainf(" is wrong: %s. The box reverses the %s.", q.Corruption, forbidden))
	case why != "":
		return doc.Warning(text.Plainf(" was scheduled but not run: %s. No cycles were counted, and nothing was verified.", why))
	case forbidden != nil:
		return doc.Warning(text.Plainf(" gave the right results in this run, but may not in another: the box can reverse the %s.", forbidden))
	}
	text = text.Plain(" takes ").Emphasis(display.Count(q.Quantized.Cycles, "cycle")).Plainf(", against %s by the same method without it: ", display.Integer(q.Plain.Cycles))
	if display.Ratio(max(q.Gain(), 1/q.Gain())) == display.Ratio(1) {
		return text.Plain("no gain.")
	} else if q.Gain() < 1 {
		return text.Plain("it is ").Emphasis(display.Ratio(1/q.Gain()) + " slower").Plain(".")
	}
	return text.Plain("a gain of ").Emphasis(display.Ratio(q.Gain())).Plain(".")
}

func (q *Quantization) facts() (facts doc.Facts) {
	var loops []doc.Text
	for _, l := range q.Nest.Levels {
		text := doc.Code(l.Counter).Plainf(" at line %d", l.Line)
		if l.Trips > 0 {
			text = text.Plainf(" (%s)", display.Count(int(l.Trips+0.5), "trip"))
		}
		loops = append(loops, text)
	}
	if facts = facts.With("Loops", joined(loops, ", ")); q.Nest.Limit != nil {
		facts = facts.With("Left outside", doc.Plain(q.Nest.Limit.Error()))
	}
	box := doc.Plain(display.Count(q.Box.Iterations(), "iteration"))
	if len(q.Tried) > 1 {
		box = box.Plainf(", the fastest of %d boxes within a budget of %d", len(q.Tried), q.Budget)
	} else if q.Budget > 0 {
		box = box.Plainf(", the most that a budget of %d, the dependences and the trips allow", q.Budget)
	}
	if q.Quantized.Verified() {
		box = box.Plainf("; %s of all iterations ran in whole boxes", display.Percent(q.InBoxes()))
	}
	facts = facts.With("Box", box).With("Method", q.Schedule.settings()).With("Machine", targetText(q.Quantized.Options.Target))
	if q.Nest.TrustsDimensions {
		facts = facts.With("Assumed", doc.Plain("that each subscript stays in its own dimension, as the language requires"))
	}
	if len(q.Schedule.Inlined) > 0 {
		facts = facts.With("Inlined", codeList(q.Schedule.Inlined))
	}
	if q.Quantized.Verified() {
		facts = facts.With("Verified", q.Schedule.verified())
	}
	return facts
}

func (q *Quantization) gains() *doc.Table {
	t := doc.NewTable(doc.TextColumn("code"), doc.IntegerColumn("cycles").Explained("in the whole function"),
		doc.RatioColumn("speedup").Explained("over the untouched function at one operation after another"),
		doc.RatioColumn("gain").Explained("over the same method without a box"), doc.IntegerColumn("operations").Explained("the size of the scheduled code"))
	add := func(name string, r *schedule.Result) {
		t.Add(doc.Str(name), doc.Int(r.Cycles), doc.Num(quotient(q.Plain.SequentialCycles, r.Cycles)), doc.Num(quotient(q.Plain.Cycles, r.Cycles)), doc.Int(r.Graph.Size))
	}
	if add("without a box", q.Plain); q.Unwound != nil {
		add(fmt.Sprintf("inner loop unwound %d times", q.Unwound.Options.Unwind), q.Unwound)
	}
	add("in boxes of "+q.Box.Shape(), q.Quantized)
	return t
}

func nestDependences(n *quantize.Nest, brief bool) []doc.Block {
	if len(n.Dependences) == 0 {
		return []doc.Block{doc.Plain("The nest carries none, so every box is legal.")}
	}
	t := doc.NewTable(doc.TextColumn("kind"), doc.CodeColumn("from"), doc.CodeColumn("to"), doc.TextColumn("lines").IfRoom(),
		doc.CodeColumn("distance").Explained("in iterations of each loop around both ends, outermost first"))
	for _, d := range n.Dependences {
		t.Add(doc.Str(d.Kind), doc.Str(d.Source), doc.Str(d.Sink), doc.Str(fmt.Sprintf("%d → %d", d.SourceLine, d.SinkLine)), doc.Str(d.Vector()))
	}
	if brief {
		t = t.Top(briefNestDependences)
	}
	if i := slices.IndexFunc(n.Dependences, func(d quantize.Dependence) bool { return d.MayAlias }); i >= 0 {
		d := n.Dependences[i]
		return []doc.Block{t, doc.Note(doc.Plain("Nothing shows that ").Code(d.Source).Plain(" and ").Code(d.Sink).Plain(" lie in different arrays. If they do, declare the pointers ").Code("restrict").Plain("; if their types differ, try ").Code("--strict-aliasing").Plain("."))}
	}
	return []doc.Block{t}
}

func boxTable(candidates []quantize.Candidate) *doc.Table {
	t := doc.NewTable(doc.CodeColumn("box"), doc.TextColumn("slant"), doc.TextColumn("verdict"), doc.TextColumn("note"))
	for _, c := range candidates {
		slant, verdict, why := c.Slant(), doc.Badge("legal", tone.Good), ""
		if d := c.Forbidden; d != nil {
			verdict, why = doc.Badge("illegal", tone.Bad), fmt.Sprintf("%s on %s, %s", d.Kind, d.Source, d.Vector())
		} else if c.Cycles > 0 {
			why = "it ran in " + display.Count(c.Cycles, "cycle")
		} else if c.TooLong {
			why = "but too long for this run's trips"
		}
		if slant == "" {
			slant = "none"
		}
		t.Add(doc.Str(c.Shape()), doc.Str(slant), verdict, doc.Str(why))
	}
	return t
}

// Figure shows the dependences, the candidates and their verdicts, the first of these that is illegal, and the box that ran.
func (q *Quantization) Figure() []doc.Block {
	r, candidates := q.Result, q.Candidates
	blocks := append([]doc.Block{doc.Plain("The nest at ").Code(r.Nest.Name()).Plain(":")}, nestDependences(r.Nest, true)...)
	if i := slices.IndexFunc(candidates, func(c quantize.Candidate) bool { return c.Forbidden != nil }); i >= 0 {
		blocks = append(blocks, boxFigure(r.Nest, candidates[i].Box))
	}
	ran := doc.Plainf("The new bounds for %s.", r.Box)
	if r.Quantized.Verified() {
		ran = ran.Plainf(" That code ran, was verified, and took %s against %s without the box.", display.Count(r.Quantized.Cycles, "cycle"), display.Integer(r.Plain.Cycles))
	}
	return append(blocks, boxFigure(r.Nest, r.Box), boxTable(candidates), ran, doc.Preformatted(r.Nest.Source(r.Box)))
}

// The corner of the iteration space that is drawn has three boxes across and two down, within these limits.
const (
	leastDrawn, mostDrawnRows, mostDrawnColumns = 6, 18, 24
	drawnDistances                              = 4
)

// boxFigure draws the two innermost loops, in the first iteration of any others.
func boxFigure(n *quantize.Nest, b quantize.Box) doc.Figure {
	down := len(n.Levels) - 2
	height, width := b.Sides[down], b.Sides[down+1]
	lead := func(row int) int { return int(b.Lead(append(make([]int, down), row%height))) }
	rows, columns := min(max(2*height, leastDrawn), mostDrawnRows), min(max(max(lead(0), lead(height-1))+3*width, leastDrawn), mostDrawnColumns)
	c := chart.Tiles{Kinds: []string{"a box", "its neighbours", "before the first box"}, PointerLabel: "dependence"}
	c.RowLabel, c.Rows = counterAxis(n, n.Levels[down], rows)
	c.ColumnLabel, c.Columns = counterAxis(n, n.Levels[down+1], columns)
	for row := range rows {
		for column := range columns {
			tile := chart.Tile{Place: chart.Place{Row: row, Column: column, Width: 1}, Kind: 2, Label: "lead"}
			if strip, along := row/height, column-lead(row); along >= 0 {
				tile.Kind, tile.Label = (strip+along/width)%2, fmt.Sprintf("%c%d", 'A'+strip, along/width+1)
			}
			tile.Detail = fmt.Sprintf("%s %s, %s %s", c.RowLabel, c.Rows[row], c.ColumnLabel, c.Columns[column])
			c.Tiles = append(c.Tiles, tile)
		}
	}
	var drawn [][]int64
	for _, d := range n.Dependences {
		distance, isConstant := d.Constant()
		if !isConstant || len(distance) != down+2 || d.Carrier() < down || len(drawn) == drawnDistances ||
			slices.ContainsFunc(drawn, func(other []int64) bool { return slices.Equal(other, distance) }) {
			continue
		}
		drawn = append(drawn, distance)
		for row := range min(height, rows) {
			from := chart.Place{Row: row, Column: lead(row) + width, Width: 1}
			to := chart.Place{Row: row + int(distance[down]), Column: from.Column + int(distance[down+1]), Width: 1}
			if to.Row < rows && to.Column >= 0 && max(from.Column, to.Column) < columns {
				c.Pointers = append(c.Pointers, chart.Pointer{From: from, To: to, Label: d.Kind + " " + d.Vector()})
			}
		}
	}
	caption := doc.Plain("The first iterations in ").Emphasis(b.String()).Plain(". Boxes run in the order A1, A2, … and then B1, B2, …")
	if len(c.Pointers) > 0 {
		caption = caption.Plain(" The arrows are the dependences that leave the edge of A2.")
	}
	if d := n.Forbids(b); d != nil {
		caption = caption.Plainf(" The distance %s points to an earlier box, so this one is illegal.", d.Vector())
	}
	return doc.Figure{Chart: c, Caption: caption}
}

// counterAxis goes by the counter's values if those are numbers, and else counts iterations.
func counterAxis(n *quantize.Nest, l *quantize.Level, length int) (label string, values []string) {
	first, step, known := n.Start(l)
	if !known {
		return "iteration of " + l.Counter, numbersFrom(1, length)
	}
	for i := range int64(length) {
		values = append(values, strconv.FormatInt(first+i*step, 10))
	}
	return "value of " + l.Counter, values
}
