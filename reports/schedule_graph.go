package reports

// This file lists a parallel program graph, with the numbers that steps by hand refer to.

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/reports/chart"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// The most lines of a listing on a screen, and anywhere else.
const briefListing, fullListing = 120, 5000

// drawnLines is the size of the largest graph that is drawn, counting a line for the gap under each node.
const drawnLines = 90

// GraphText is a graph with its operations as people read them.
type GraphText struct {
	Entry string     `json:"entry"`
	Nodes []NodeText `json:"nodes"`
}

// NodeText is one cycle. Operations include its jumps, and Next is their tree.
type NodeText struct {
	ID         int32    `json:"node"`
	Runs       *uint64  `json:"runs,omitempty"`
	Operations []OpText `json:"operations"`
	Next       string   `json:"next"`
}

// OpText is one operation or jump.
type OpText struct {
	ID          int32  `json:"operation"`
	Text        string `json:"text"`
	Line        int    `json:"line,omitempty"`
	Speculative bool   `json:"speculative,omitempty"`
}

// TextOf writes out a result's whole graph.
func TextOf(r *schedule.Result) *GraphText {
	g := r.Graph
	text := &GraphText{Entry: g.TreeText(g.Entry)}
	for _, n := range g.Nodes() {
		node := NodeText{ID: n.ID, Operations: []OpText{}, Next: g.TreeText(n.Tree)}
		if r.Verified() {
			node.Runs = new(r.Run.Visits[n])
		}
		for _, op := range n.Issued() {
			node.Operations = append(node.Operations, OpText{op.ID, g.Text(op), op.Line(), op.Speculative})
		}
		text.Nodes = append(text.Nodes, node)
	}
	return text
}

// graphBlocks lists a result's graph, and draws a small one.
func graphBlocks(r *schedule.Result, brief bool) []doc.Block {
	limit, more := fullListing, "--json --show before,after"
	if brief {
		limit, more = briefListing, "--all"
	}
	nodes := r.Graph.Nodes()
	listing, listed := listNodes(r, nodes, limit)
	blocks := []doc.Block{listing}
	if listed < len(nodes) {
		blocks = append(blocks, doc.Plainf("%s not shown; ", display.Count(len(nodes)-listed, "more node")).Code(more).Plain(" has more."))
	}
	if panel := panelOf("", r.Graph, nodes, nil); linesIn(panel) <= drawnLines {
		drawing := doc.Figure{Chart: flowChart(panel), Caption: doc.Plain("A box is a node, and takes one cycle.")}
		if brief {
			return append(blocks, drawing)
		}
		return []doc.Block{drawing, doc.Fold("As a listing, with source lines", blocks...)}
	}
	if brief {
		return blocks
	}
	return []doc.Block{doc.Fold("A listing of "+display.Count(len(nodes), "node"), blocks...)}
}

// A nodeLine is an operation, a jump or, without an op, a leaf.
type nodeLine struct {
	op   *vliw.Op
	text string
}

// linesOf writes a node. It leaves out a last leaf that only goes to the node that is implied.
func linesOf(g *vliw.Graph, n, implied *vliw.Node) (lines []nodeLine) {
	for _, op := range n.Ops {
		lines = append(lines, nodeLine{op, g.Text(op)})
	}
	if lines = append(lines, treeLines(g, n.Tree, implied, "")...); len(lines) == 0 {
		return []nodeLine{{text: "(empty)"}}
	}
	return lines
}

func treeLines(g *vliw.Graph, e *vliw.Edge, implied *vliw.Node, indent string) []nodeLine {
	switch {
	case e.Jump == nil && e.To == implied && len(e.Copies) == 0:
		return nil
	case e.Then == nil:
		return []nodeLine{{e.Jump, indent + g.TreeText(e)}}
	}
	test := indent + g.Text(e.Jump)
	if e.Jump.Guards {
		test += " (a conflict)"
	}
	taken := []nodeLine{{e.Jump, test + ": " + g.TreeText(e.Then)}}
	if e.Then.Jump != nil {
		taken = append([]nodeLine{{e.Jump, test + ":"}}, treeLines(g, e.Then, nil, indent+"  ")...)
	}
	return append(taken, treeLines(g, e.Else, implied, indent)...)
}

// listNodes stops at the first node after so many lines, and says how many it listed.
func listNodes(r *schedule.Result, nodes []*vliw.Node, limit int) (listing doc.Preformatted, listed int) {
	var lines []string
	write := func(node, runs, op, line, text string) {
		if r.Verified() {
			node = fmt.Sprintf("%4s %11s", node, runs)
		}
		lines = append(lines, strings.TrimRight(fmt.Sprintf("%4s %5s %5s  %s", node, op, line, text), " "))
	}
	write("node", "runs", "op", "line", "")
	if entry := r.Graph.Entry; len(entry.Copies) > 0 && entry.To == nodes[0] {
		write("", "", "", "", r.Graph.TreeText(entry))
	}
	for ; listed < len(nodes) && len(lines) < limit; listed++ {
		n, next := nodes[listed], (*vliw.Node)(nil)
		if listed+1 < len(nodes) {
			next = nodes[listed+1]
		}
		node, runs := fmt.Sprint(n.ID), ""
		if r.Verified() {
			runs = display.Integer(r.Run.Visits[n])
		}
		for _, l := range linesOf(r.Graph, n, next) {
			var op, line string
			if l.op != nil {
				op, line = fmt.Sprint(l.op.ID), nonzero(l.op.Line()).Raw()
			}
			write(node, runs, op, line, l.text)
			node, runs = "", ""
		}
	}
	return doc.Preformatted(strings.Join(lines, "\n")), listed
}

// The colours of a drawn graph, after that of plain operations.
const (
	jumpLine = iota + 1
	markedLine
)

func flowChart(panels ...chart.Panel) chart.Flow {
	return chart.Flow{Panels: panels, Kinds: []string{"operation", "jump", "what moves"}}
}

// panelOf draws some of a graph's nodes, which are in reverse postorder. Marked may be nil.
func panelOf(title string, g *vliw.Graph, nodes []*vliw.Node, marked func(*vliw.Node, *vliw.Op) bool) chart.Panel {
	panel, index := chart.Panel{Title: title}, map[*vliw.Node]int{}
	for i, n := range nodes {
		index[n] = i
	}
	for _, n := range nodes {
		box, implied := chart.FlowNode{Name: fmt.Sprint(n.ID)}, (*vliw.Node)(nil)
		for _, e := range n.Leaves() {
			if to, drawn := index[e.To]; drawn {
				box.Next = append(box.Next, to)
			}
			if e == n.Tree {
				implied = e.To
			}
		}
		for _, l := range linesOf(g, n, implied) {
			line := chart.FlowLine{Text: l.text, Detail: l.text}
			if l.op != nil {
				line.Detail = operationDetail(g, l.op)
			}
			switch {
			case marked != nil && marked(n, l.op):
				line.Kind = markedLine
			case l.op == nil || l.op.Kind >= vliw.Jump:
				line.Kind = jumpLine
			}
			box.Lines = append(box.Lines, line)
		}
		panel.Nodes = append(panel.Nodes, box)
	}
	return panel
}

func operationDetail(g *vliw.Graph, op *vliw.Op) string {
	text := fmt.Sprintf("%s\noperation %d", g.Text(op), op.ID)
	if op.Line() > 0 {
		text += fmt.Sprintf(", line %d", op.Line())
	}
	if op.Speculative {
		text += ", speculative"
	}
	return text
}

func linesIn(panel chart.Panel) (lines int) {
	for _, n := range panel.Nodes {
		lines += len(n.Lines) + 1
	}
	return lines
}
