package reports

// This file shows a schedule as a grid of cycles by processors, a path at a time.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// Width is the most processors that one of the nodes takes.
func Width(nodes []*vliw.Node) (width int) {
	for _, n := range nodes {
		slots := 0
		for _, op := range n.Issued() {
			slots += op.Slots()
		}
		width = max(width, slots)
	}
	return width
}

// Bounds on a grid. A wider one says less of each operation: its text, its name, or a letter.
const (
	briefPaths, fullPaths    = 2, 8
	briefCycles, drawnCycles = 40, 60
	fullCycles               = 500
	textWidth, nameWidth     = 2, 10
	letterWidth              = 56
	// minorShare of the cycles is too little for a screen to show a further path, and tinyShare for a page.
	minorShare, tinyShare = 0.2, 0.02
)

// A path is nodes that follow each other by their likeliest leaves, within one loop.
type path struct {
	nodes []*vliw.Node
	// next is where it leads, or nil if it returns.
	next *vliw.Node
	// weight is the cycles spent in it, guessed if the function did not run.
	weight float64
}

func heatOf(r *schedule.Result, n *vliw.Node) float64 {
	if r.Verified() {
		return float64(r.Run.Visits[n])
	}
	return n.Flow
}

func likeliest(r *schedule.Result, n *vliw.Node) *vliw.Node {
	leaves := n.Leaves()
	if len(leaves) == 0 {
		return nil
	}
	return slices.MaxFunc(leaves, func(a, b *vliw.Edge) int {
		if r.Verified() {
			return cmp.Compare(r.Run.Taken[a], r.Run.Taken[b])
		}
		return cmp.Compare(a.Share(), b.Share())
	}).To
}

// hotPaths covers a graph with paths, the costliest first.
func hotPaths(r *schedule.Result) (paths []path, total float64) {
	starts, covered := r.Graph.Nodes(), map[*vliw.Node]bool{}
	slices.SortStableFunc(starts, func(a, b *vliw.Node) int { return cmp.Compare(heatOf(r, b), heatOf(r, a)) })
	for _, start := range starts {
		p := path{next: start}
		for n := start; n != nil && !covered[n] && n.Loop == start.Loop; n = p.next {
			covered[n] = true
			p = path{append(p.nodes, n), likeliest(r, n), p.weight + heatOf(r, n)}
		}
		if len(p.nodes) > 0 {
			paths, total = append(paths, p), total+p.weight
		}
	}
	slices.SortStableFunc(paths, func(a, b path) int { return cmp.Compare(b.weight, a.weight) })
	return paths, total
}

// gridBlocks shows the paths that cost most.
func gridBlocks(r *schedule.Result, brief bool) (blocks []doc.Block) {
	paths, total := hotPaths(r)
	for i, p := range paths {
		minor := p.weight < minorShare*total || i >= briefPaths || len(p.nodes)+len(paths[0].nodes) > briefCycles
		if i > 0 && (brief && minor || i >= fullPaths || p.weight <= tinyShare*total) {
			break
		}
		caption := p.caption(r, total)
		drawing := doc.Figure{Chart: p.tiles(r.Graph), Caption: doc.Plain("A row is a cycle, and a tile a busy processor.")}
		if len(p.nodes) > drawnCycles || Width(p.nodes) > letterWidth {
			drawing.Caption = drawing.Caption.Plainf(" At most %d cycles of %d processors are drawn.", drawnCycles, letterWidth)
		}
		switch {
		case !brief:
			blocks = append(blocks, caption, drawing, doc.Fold("As a table", p.table(r, fullCycles)...))
		case i == 0:
			blocks = slices.Concat([]doc.Block{caption}, p.table(r, briefCycles), []doc.Block{drawing})
		default:
			blocks = slices.Concat(blocks, []doc.Block{caption}, p.table(r, briefCycles))
		}
	}
	return blocks
}

func (p path) caption(r *schedule.Result, total float64) doc.Text {
	text, first := doc.Plain("Outside the loops"), p.nodes[0]
	if first.Loop != nil {
		text = doc.Plain("In ").Code(r.Loops[first.Loop.Index].Name)
	} else if len(r.Loops) == 0 {
		text = doc.Plain("In ").Code(r.Name)
	}
	text = text.Plainf(", the likeliest path from node %d takes %s", first.ID, display.Count(len(p.nodes), "cycle"))
	switch p.next {
	case nil:
		text = text.Plain(" and returns.")
	case first:
		text = text.Plain(" and repeats.")
	default:
		text = text.Plainf(" to node %d.", p.next.ID)
	}
	if r.Verified() {
		text = text.Plainf(" Its nodes have %s of the cycles.", display.Percent(p.weight/total))
	}
	return text
}

// The sorts of operation that a grid tells apart, in the order that they are placed.
const (
	loadSort = iota
	storeSort
	floatSort
	integerSort
	testSort
	jumpSort
	callSort
)

var (
	sortNames   = []string{"load", "store", "floating point", "integer", "run-time test", "jump", "call"}
	sortLetters = "LSF+T?C"
)

func sortOf(op *vliw.Op) int {
	switch computes := op.Kind < vliw.Load; {
	case op.Kind == vliw.Load:
		return loadSort
	case op.Kind == vliw.Store:
		return storeSort
	case computes && op.IsFlop():
		return floatSort
	case computes && op.Name != vliw.Overlap:
		return integerSort
	case op.Name == vliw.Overlap || op.Guards:
		return testSort
	case op.Kind >= vliw.Jump:
		return jumpSort
	}
	return callSort
}

// placed gives each busy processor its operation. A jump of several conditions has several.
func placed(n *vliw.Node) (ops []*vliw.Op) {
	for _, op := range n.Issued() {
		ops = append(ops, slices.Repeat([]*vliw.Op{op}, op.Slots())...)
	}
	slices.SortStableFunc(ops, func(a, b *vliw.Op) int { return cmp.Compare(sortOf(a), sortOf(b)) })
	return ops
}

func shortName(op *vliw.Op) string {
	name, _, _ := strings.Cut(op.Name, " ")
	switch {
	case op.Kind == vliw.Jump:
		return "if"
	case name == vliw.Overlap:
		return "test"
	case name == vliw.Displace:
		return "add"
	case op.Class == machine.Convert && len(name) > len("index"):
		return "conv"
	}
	return name
}

func (p path) table(r *schedule.Result, limit int) []doc.Block {
	nodes := p.nodes[:min(len(p.nodes), limit)]
	t, width := doc.NewTable(doc.IntegerColumn("cycle"), doc.IntegerColumn("node").IfRoom()), Width(nodes)
	if r.Verified() {
		t.Columns = append(t.Columns, doc.IntegerColumn("runs").IfRoom())
	}
	if width > nameWidth {
		t.Columns = append(t.Columns, doc.IntegerColumn("busy"), doc.CodeColumn("processors"))
	} else {
		for i := range width {
			t.Columns = append(t.Columns, doc.CodeColumn(fmt.Sprint("P", i+1)))
		}
	}
	for i, n := range nodes {
		row := t.Add(doc.Int(i+1), doc.Int(n.ID))
		if r.Verified() {
			row.Cells = append(row.Cells, doc.Int(r.Run.Visits[n]))
		}
		row.Cells = append(row.Cells, processorCells(r.Graph, placed(n), width)...)
	}
	if t.Omitted = len(p.nodes) - len(nodes); width <= nameWidth {
		return []doc.Block{t}
	}
	var legend doc.Text
	for i, name := range sortNames {
		legend = legend.Code(sortLetters[i : i+1]).Plain(" " + name + "; ")
	}
	return []doc.Block{t, legend.Code("--show after").Plain(" spells them out.")}
}

func processorCells(g *vliw.Graph, ops []*vliw.Op, width int) (cells []doc.Cell) {
	var letters []byte
	for _, op := range ops {
		switch {
		case width <= textWidth:
			cells = append(cells, doc.Str(g.Text(op)))
		case width <= nameWidth:
			cells = append(cells, doc.Str(shortName(op)))
		default:
			letters = append(letters, sortLetters[sortOf(op)])
		}
	}
	if width <= nameWidth {
		return cells
	}
	return []doc.Cell{doc.Int(len(ops)), doc.Str(display.Shorten(string(letters), letterWidth))}
}

func (p path) tiles(g *vliw.Graph) chart.Tiles {
	nodes := p.nodes[:min(len(p.nodes), drawnCycles)]
	c, width := chart.Tiles{RowLabel: "cycle", ColumnLabel: "processor", Kinds: sortNames}, min(max(Width(nodes), g.Procs), letterWidth)
	for i := range width {
		c.Columns = append(c.Columns, fmt.Sprint(i+1))
	}
	for row, n := range nodes {
		c.Rows = append(c.Rows, fmt.Sprint(row+1))
		ops := placed(n)
		for column, op := range ops[:min(len(ops), width)] {
			label := shortName(op)
			if width <= 2*textWidth {
				label = g.Text(op)
			}
			c.Tiles = append(c.Tiles, chart.Tile{Place: chart.Place{Row: row, Column: column, Width: 1}, Kind: sortOf(op), Label: label, Detail: operationDetail(g, op)})
		}
	}
	return c
}
