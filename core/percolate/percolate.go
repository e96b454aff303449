// Package percolate is the core level of Percolation Scheduling: move-op,
// move-cj, unify and delete, each of which keeps a program's meaning. It has no
// opinion on what should move. The other four levels are its subpackages.
//
// The methods of a Percolator heed dependences alone, and leave timing to their
// caller. Apply heeds the machine too.
package percolate

import (
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/vliw"
)

// The core transformations.
const (
	MoveOp   = "move-op"
	MoveJump = "move-cj"
	Unify    = "unify"
	Delete   = "delete"
)

// A Percolator transforms one graph.
type Percolator struct {
	*vliw.Graph
	Log *Log
	// After, if not nil, is called after every transformation.
	After func()

	args []vliw.Operand
}

// A Log lists the first transformations that were applied, and counts all of them.
type Log struct {
	// Keep is how many to list.
	Keep    int            `json:"-"`
	Entries []Entry        `json:"first"`
	Counts  map[string]int `json:"counts"`
}

// An Entry is one transformation, or a run of the same one that took an operation up a path.
type Entry struct {
	Transformation string `json:"transformation"`
	What           string `json:"what"`
	Line           int    `json:"line,omitempty"`
	// Nodes is how far it moved.
	Nodes int    `json:"nodes,omitempty"`
	Note  string `json:"note,omitempty"`
}

// Add counts a transformation, and calls entry only if it is to be listed. The log may be nil.
func (l *Log) Add(transformation string, entry func() Entry) {
	if l == nil {
		return
	}
	if l.Counts == nil {
		l.Counts = map[string]int{}
	}
	if l.Counts[transformation]++; len(l.Entries) < l.Keep {
		e := entry()
		e.Transformation = transformation
		l.Entries = append(l.Entries, e)
	}
}

// Append adds another log's transformations.
func (l *Log) Append(other *Log) {
	if l == nil {
		return
	}
	if l.Counts == nil {
		l.Counts = map[string]int{}
	}
	for transformation, count := range other.Counts {
		l.Counts[transformation] += count
	}
	l.Entries = append(l.Entries, other.Entries[:min(len(other.Entries), l.Keep-len(l.Entries))]...)
}

func (p *Percolator) done(transformation string, entry func() Entry) {
	if p.Log.Add(transformation, entry); p.After != nil {
		p.After()
	}
}

// Delete removes an empty node, and reports whether it could.
func (p *Percolator) Delete(n *vliw.Node) bool {
	if !n.IsEmpty() || n.Tree.To == n {
		return false
	}
	p.Bypass(n)
	p.done(Delete, func() Entry { return Entry{What: fmt.Sprintf("node %d", n.ID)} })
	return true
}

// split gives a node's other predecessors a copy of it, so that it may change for this one alone.
func (p *Percolator) split(e *vliw.Edge) {
	n := e.To
	if len(n.Preds) == 1 {
		return
	}
	old := p.Clone(n)
	for _, other := range slices.Clone(n.Preds) {
		if other != e {
			other.Link(old)
		}
	}
}
