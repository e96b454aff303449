package reports

// This file lists a parallel program graph, with the numbers that steps by hand refer to.

import (
	"fmt"
	"strings"

	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
)

// The most lines of a listing on a screen, and anywhere else.
const briefListing, fullListing = 120, 5000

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

// Graph lists a result's graph, and draws a small one.
func Graph(r *schedule.Result, brief bool) []doc.Block {
	limit := fullListing
	if brief {
		limit = briefListing
	}
	l := listGraph(r, limit)
	blocks := []doc.Block{doc.Preformatted(l.text.String())}
	if l.omitted > 0 {
		more := "--json --show before,after"
		if brief {
			more = "--all"
		}
		blocks = append(blocks, doc.Plainf("%s not shown; ", display.Count(l.omitted, "more node")).Code(more).Plain(" has more."))
	}
	if l.lines > briefListing && !brief {
		blocks = []doc.Block{doc.Fold(display.Count(len(r.Graph.Nodes()), "node"), blocks...)}
	}
	return blocks
}

type graphListing struct {
	*schedule.Result
	text           strings.Builder
	lines, omitted int
	// margin is what stands before the node's first line.
	margin string
}

const marginFormat = "%5s %9s"

func listGraph(r *schedule.Result, limit int) *graphListing {
	l, runs := &graphListing{Result: r}, ""
	if r.Verified() {
		runs = "runs"
	}
	l.begin("node", runs)
	l.line("op", "line", "")
	nodes := r.Graph.Nodes()
	if len(r.Graph.Entry.Copies) > 0 {
		l.tree(r.Graph.Entry, nodes[0], "")
	}
	for i, n := range nodes {
		if l.lines >= limit {
			l.omitted = len(nodes) - i
			break
		}
		var next *vliw.Node
		if i+1 < len(nodes) {
			next = nodes[i+1]
		}
		l.node(n, next)
	}
	return l
}

func (l *graphListing) begin(node, runs string) {
	if l.margin = fmt.Sprintf("%4s", node); l.Verified() {
		l.margin = fmt.Sprintf(marginFormat, node, runs)[1:]
	}
}

func (l *graphListing) line(op, line, text string) {
	l.text.WriteString(strings.TrimRight(fmt.Sprintf("%s %5s %5s  %s", l.margin, op, line, text), " ") + "\n")
	l.lines++
	l.begin("", "")
}

func (l *graphListing) node(n, next *vliw.Node) {
	runs, before := "", l.lines
	if l.Verified() {
		runs = integer(l.Run.Visits[n])
	}
	l.begin(fmt.Sprint(n.ID), runs)
	for _, op := range n.Ops {
		l.operation(op, "")
	}
	if l.tree(n.Tree, next, ""); l.lines == before {
		l.line("", "", "(empty)")
	}
}

func (l *graphListing) operation(op *vliw.Op, indent string) {
	line, text := "", indent+l.Graph.Text(op)
	if op.Line() > 0 {
		line = fmt.Sprint(op.Line())
	}
	if op.Guards {
		text += "  (a conflict)"
	}
	l.line(fmt.Sprint(op.ID), line, text)
}

// tree writes a node's jumps. It leaves out a lone "goto" to the node that follows.
func (l *graphListing) tree(e *vliw.Edge, next *vliw.Node, indent string) {
	switch {
	case e.Then != nil:
		l.operation(e.Jump, indent)
		l.tree(e.Then, nil, indent+"  ")
		l.tree(e.Else, next, indent)
	case e.Jump != nil:
		l.operation(e.Jump, indent)
	case e.To != next || len(e.Copies) > 0:
		l.line("", "", indent+l.Graph.TreeText(e))
	}
}
