// Package vliw holds the parallel program graph of Nicolau 1989. A node is one
// cycle: its operations and jumps read all their operands, then all results are
// written, then one leaf of its tree of jumps picks the next node.
//
// A leaf may also copy registers. Copies take no processor and no time: they
// stand for the renaming that a register allocator or rotating registers do,
// and a copied result is no sooner ready than its original.
package vliw

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
)

// A Target is what a graph is scheduled for.
type Target struct {
	*machine.Machine
	// Procs is how many operations a node may hold, or 0 for any number.
	Procs int
}

// LatencyOf is the number of cycles after which an operation's result may be used.
func (t Target) LatencyOf(op *Op) int { return int(max(t.Latency[op.Class], 1)) }

// maxLatency is the longest that can be scheduled, since each cycle of it may take a node.
const maxLatency = 1000

// Check refuses a target that cannot be scheduled for.
func (t Target) Check() error {
	if slowest := slices.Max(t.Latency[:]); slowest > maxLatency {
		return fmt.Errorf("%s has a latency of %d, and the limit for scheduling is %d", t.Name, slowest, maxLatency)
	}
	if t.Procs < 0 {
		return errors.New("the number of processors cannot be negative")
	}
	return nil
}

// A Graph is one function.
type Graph struct {
	Target
	Function *ir.Function
	// Entry leads to the first node.
	Entry *Edge
	// Timed says that the graph obeys the machine, and that transformations must keep it so. Pad sets it.
	Timed bool
	// Apart, if not nil, reports whether two loads or stores cannot touch the same byte.
	Apart func(a, b *Op, acrossSeam bool) bool
	// Size counts operations and jumps.
	Size int

	registers []register
	labels    []label
	forms     map[Form]*Form
	// locals names the parameters and stack slots, by their text as constants.
	locals           map[string]string
	lastOp, lastNode int32
	visit            int32
}

// A register holds no pointers, since unwinding makes millions. Those that are Like each other share a label.
type register struct{ label, writers int32 }

type label struct{ name, typ string }

// A Node is one cycle.
type Node struct {
	ID   int32
	Ops  []*Op
	Tree *Edge
	// Preds are the leaves that lead here.
	Preds []*Edge
	// Loop is the innermost loop of the source that the cycle is spent in.
	Loop *ir.Loop
	// Flow is how often the node is expected to run.
	Flow float64
	// Head marks where a loop comes back to. Final marks a node that is scheduled already, and is to be left alone.
	Head, Final bool

	visit int32
}

// An Edge is a tree of jumps. It is a fork if it has Then and Else, a return if it has only a Jump, and else a leaf.
type Edge struct {
	From       *Node
	Jump       *Op
	Then, Else *Edge

	To *Node
	// Copies happen all at once, after the node's results are written.
	Copies []Copy
	// Closes lists the loops that go round along the leaf.
	Closes []*ir.Loop
	// Seam says that the Trips of accesses on its two sides cannot be compared.
	Seam bool

	slot int // in To.Preds
}

// A Copy gives a register a value.
type Copy struct {
	Dest   Reg
	Source Operand
}

// NewReg adds a register. Its name is for people, and may be empty.
func (g *Graph) NewReg(name, typ string) Reg {
	g.labels = append(g.labels, label{name, typ})
	return g.labelled(int32(len(g.labels) - 1))
}

func (g *Graph) labelled(label int32) Reg {
	g.registers = append(g.registers, register{label: label})
	return Reg(len(g.registers) - 1)
}

// Like adds a register with the name and type of another.
func (g *Graph) Like(r Reg) Reg { return g.labelled(g.registers[r].label) }

// TypeOf gives a register's LLVM type.
func (g *Graph) TypeOf(r Reg) string { return g.labels[g.registers[r].label].typ }

// WrittenOnce reports whether one operation or copy alone writes the register.
// That one then comes before every use, on every path.
func (g *Graph) WrittenOnce(r Reg) bool { return g.registers[r].writers == 1 }

// Regs is above every register's number, for tables indexed by those.
func (g *Graph) Regs() int { return len(g.registers) }

// OpIDs is above every operation's ID.
func (g *Graph) OpIDs() int { return int(g.lastOp) + 1 }

// NewNode makes an empty node that leads nowhere yet, in the loop and with the flow of a model, which may be nil.
func (g *Graph) NewNode(model *Node) *Node {
	g.lastNode++
	n := &Node{ID: g.lastNode}
	if n.Tree = (&Edge{From: n}); model != nil {
		n.Loop, n.Flow = model.Loop, model.Flow
	}
	return n
}

// IsEmpty reports whether the node only passes time.
func (n *Node) IsEmpty() bool { return len(n.Ops) == 0 && n.Tree.Jump == nil }

// IsRoot reports whether the node starts a region: a tree of nodes that is entered at its top alone.
func (n *Node) IsRoot() bool {
	return n.Head || n.Final || len(n.Preds) != 1 || n.Preds[0].From == nil || n.Preds[0].From.Final
}

// Parts yields the tree's forks, returns and leaves, each fork before what is under it.
func (e *Edge) Parts() iter.Seq[*Edge] { return func(yield func(*Edge) bool) { e.walk(yield) } }

func (e *Edge) walk(yield func(*Edge) bool) bool {
	return yield(e) && (e.Then == nil || e.Then.walk(yield) && e.Else.walk(yield))
}

// Leaves lists the node's edges to other nodes.
func (n *Node) Leaves() (leaves []*Edge) {
	for e := range n.Tree.Parts() {
		if e.Jump == nil {
			leaves = append(leaves, e)
		}
	}
	return leaves
}

// Issued lists the node's operations, then its jumps and returns. The caller must not change the list.
func (n *Node) Issued() []*Op {
	all := slices.Clip(n.Ops)
	for e := range n.Tree.Parts() {
		if e.Jump != nil {
			all = append(all, e.Jump)
		}
	}
	return all
}

// Share is the part of its node's runs that take the edge.
func (e *Edge) Share() float64 { return e.From.Tree.shareOf(e) }

func (e *Edge) shareOf(part *Edge) float64 {
	switch {
	case e == part:
		return 1
	case e.Then == nil:
		return 0
	}
	return e.Jump.Taken*e.Then.shareOf(part) + (1-e.Jump.Taken)*e.Else.shareOf(part)
}

// Before gives what an operand after the leaf's copies was before them.
func (e *Edge) Before(o Operand) Operand {
	if o.Reg != 0 {
		for _, c := range e.Copies {
			if c.Dest == o.Reg {
				return c.Source
			}
		}
	}
	return o
}

// Nodes lists the nodes that can run, in reverse postorder.
func (g *Graph) Nodes() (nodes []*Node) {
	g.visit++
	var visit func(e *Edge)
	visit = func(e *Edge) {
		if e.Then != nil {
			visit(e.Else)
			visit(e.Then)
		} else if n := e.To; n != nil && n.visit != g.visit {
			n.visit = g.visit
			visit(n.Tree)
			nodes = append(nodes, n)
		}
	}
	visit(g.Entry)
	slices.Reverse(nodes)
	return nodes
}

// Roots lists the nodes that start regions, in reverse postorder.
func (g *Graph) Roots() []*Node {
	return slices.DeleteFunc(g.Nodes(), func(n *Node) bool { return !n.IsRoot() })
}

// HotterFirst orders nodes by their flow.
func HotterFirst(a, b *Node) int { return cmp.Compare(b.Flow, a.Flow) }

// Bodies lists the nodes of each innermost loop that is still there, with its head first.
func (g *Graph) Bodies() map[*ir.Loop][]*Node {
	bodies := map[*ir.Loop][]*Node{}
	for _, n := range g.Nodes() {
		if n.Loop != nil && !n.Final && (bodies[n.Loop] != nil || slices.ContainsFunc(n.Preds, func(e *Edge) bool { return e.Repeats(n.Loop) })) {
			bodies[n.Loop] = append(bodies[n.Loop], n)
		}
	}
	for _, loop := range g.Function.Loops {
		delete(bodies, loop.Parent)
	}
	return bodies
}

// Repeats reports whether the leaf starts the loop's next iteration, and does nothing more.
func (e *Edge) Repeats(loop *ir.Loop) bool { return len(e.Closes) == 1 && e.Closes[0] == loop }
