package reports

// This file draws the simulator's loop nest and conflict table: the 1990 paper's Figure 1.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/snapshot"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// The kinds of tile, and their widths.
const (
	endedTile = iota
	runningTile
	uncarriedTile
	carriedTile

	iterationWidth = 2
	referenceWidth = 5
	drawnLoops     = 6
)

// SimulatorState shows a state as a sentence, a diagram and two tables.
func SimulatorState(p *trace.Program, s *snapshot.State) []doc.Block {
	table := doc.NewTable(
		doc.CodeColumn("variable"), doc.CodeColumn("address").IfRoom(), doc.IntegerColumn("written at"), doc.TextColumn("written in"),
		doc.IntegerColumn("read at"), doc.TextColumn("read in"),
	)
	table.Caption = doc.Plain("The conflict table: the location in hand, then those touched last.")
	for _, c := range s.Table {
		cells := []doc.Cell{doc.Str(c.Variable), doc.Str(fmt.Sprintf("%#x", c.Address))}
		for _, r := range []*snapshot.Reference{c.Write, c.Read} {
			if r == nil {
				cells = append(cells, doc.Cell{}, doc.Cell{})
			} else {
				cells = append(cells, doc.Int(r.Time), doc.Str(iterationOf(r)))
			}
		}
		table.Add(cells...)
	}
	nest := doc.NewTable(doc.CodeColumn("loop"), doc.IntegerColumn("iteration"), doc.IntegerColumn("started at"), doc.IntegerColumn("reached"), doc.TextColumn("state"))
	nest.Caption = doc.Plain("The loop nest: the latest iterations of each open loop.")
	for _, loop := range innermost(s.Nest) {
		for i, iteration := range loop.Iterations {
			state := "ended"
			if i == len(loop.Iterations)-1 {
				state = "running"
			}
			nest.Add(doc.Str(loop.Name), doc.Int(iteration.Number), doc.Int(iteration.Start), doc.Int(iteration.Reached), doc.Str(state))
		}
	}
	caption := doc.Plain("Above, the stack of open loops, innermost on top, with the tick that each iteration has reached. " +
		"Below, the conflict table. An access's iteration is given from the outermost loop down to the one that would carry it.")
	if hidden := len(s.Nest) - drawnLoops; hidden > 0 {
		caption = caption.Plainf(" Not drawn: %s further out.", display.Count(hidden, "loop"))
	}
	blocks := []doc.Block{accessInHand(p, s), doc.Figure{Chart: stateDiagram(s), Caption: caption}, table}
	if len(nest.Rows) > 0 {
		blocks = append(blocks, doc.Fold("The loop nest as a table", nest))
	}
	return blocks
}

func innermost(nest []snapshot.Loop) []snapshot.Loop { return nest[max(len(nest)-drawnLoops, 0):] }

func accessInHand(p *trace.Program, s *snapshot.State) doc.Text {
	verb := "reads"
	if s.Write {
		verb = "writes"
	}
	text := doc.Plainf("Event %s of %s %s ", display.Integer(s.Event), p.Name, verb).Code(locationName(&s.Table[0]))
	if !p.Handwritten {
		text = text.Plain(" at ").Code(s.Access.String())
	}
	text = text.Plainf(", in %s. ", strings.Replace(iterationOf(&s.Access), "before the nest", "no loop", 1))
	if s.Delay == nil {
		return text.Plainf("It goes ahead at tick %s, with nothing to wait for.", display.Integer(s.Access.Time))
	}
	return text.Plainf("It is ready at tick %s, but its %s dependence holds it until tick %s.", display.Integer(s.Delay.From), s.Delay.Kind, display.Integer(s.Delay.Until))
}

func locationName(c *snapshot.Conflict) string {
	const lowDigits = 0xffff
	if c.Variable == "" {
		return fmt.Sprintf("%#x", c.Address)
	}
	return fmt.Sprintf("%s @%04x", c.Variable, c.Address&lowDigits)
}

// iterationOf gives a reference's iteration of each open loop, or of the innermost few.
func iterationOf(r *snapshot.Reference) string {
	if len(r.Iterations) == 0 {
		return "before the nest"
	}
	var numbers []string
	for _, n := range r.Iterations {
		numbers = append(numbers, fmt.Sprint(n))
	}
	if hidden := len(numbers) - drawnLoops; hidden > 0 {
		numbers = append([]string{"…"}, numbers[hidden:]...)
	}
	return "iteration (" + strings.Join(numbers, ", ") + ")"
}

func stateDiagram(s *snapshot.State) chart.Tiles {
	d := chart.Tiles{
		Kinds: []string{
			endedTile: "ended iteration", runningTile: "running iteration",
			uncarriedTile: "access that no loop carries", carriedTile: "access in an ended iteration",
		},
		PointerLabel: "made in",
	}
	loops := slices.Clone(innermost(s.Nest))
	slices.Reverse(loops) // a stack
	for row, loop := range loops {
		d.Rows = append(d.Rows, "loop "+loop.Name)
		for i, iteration := range loop.Iterations {
			tile := chart.Tile{
				Place:  chart.Place{Row: row, Column: i * iterationWidth, Width: iterationWidth},
				Label:  fmt.Sprintf("%d: end %s", iteration.Number, display.Integer(iteration.Reached)),
				Detail: fmt.Sprintf("iteration %d\nticks %s", iteration.Number, span(iteration.Start, iteration.Reached)),
			}
			if i == len(loop.Iterations)-1 {
				tile.Kind, tile.Label = runningTile, fmt.Sprintf("%d: now %s", iteration.Number, display.Integer(iteration.Reached))
			}
			d.Tiles = append(d.Tiles, tile)
		}
	}
	d.Rows = append(d.Rows, "")
	for i, c := range s.Table {
		for side, r := range []*snapshot.Reference{c.Write, c.Read} {
			if r == nil {
				continue
			}
			verb := []string{"written", "read"}[side]
			tile := chart.Tile{Place: chart.Place{Row: len(d.Rows), Column: side * referenceWidth, Width: referenceWidth}, Kind: uncarriedTile}
			if tile.Label = fmt.Sprintf("%s at %s, %s", verb, display.Integer(r.Time), iterationOf(r)); r.Carried {
				tile.Kind = carriedTile
			}
			tile.Detail = tile.Label + "\n" + r.String()
			d.Tiles = append(d.Tiles, tile)
			if row := len(s.Nest) - len(r.Iterations); i == 0 && row < len(loops) {
				number := r.Iterations[len(r.Iterations)-1]
				if at := slices.IndexFunc(loops[row].Iterations, func(it snapshot.Iteration) bool { return it.Number == number }); at >= 0 {
					d.Pointers = append(d.Pointers, chart.Pointer{From: tile.Place, To: chart.Place{Row: row, Column: at * iterationWidth, Width: iterationWidth}, Label: tile.Label})
				}
			}
		}
		d.Rows = append(d.Rows, locationName(&c))
	}
	return d
}
