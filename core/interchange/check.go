package interchange

// This file judges a swap. It is legal if every read sees the same write in
// the new order, and every location ends with the same value.

import (
	"errors"
	"slices"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// A Dependence is one that the new order would reverse.
type Dependence struct {
	Kind         trace.Dependence
	Variable     string
	Register     bool
	Source, Sink trace.Position
	// Distance is in trips, for each loop around both accesses, outermost first.
	Distance []int64
}

// A Reduction is one whose updates come in another order.
type Reduction struct {
	Variable string
	Operator trace.Operator
	trace.Position
	// Rounded marks floating point, and Keeps names where a minimum or maximum keeps its position.
	Rounded bool
	Keeps   string
}

// A Finding is what a Checker found. The swap is legal if nothing forbids or refuses it.
type Finding struct {
	Forbidden *Dependence
	Refusal   *Refusal
	Reordered []Reduction
	// Distributed says that statements between the loops went into loops of their own.
	Distributed bool
	// Iterations counts those of the inner loop.
	Iterations uint64
}

// A Checker is a trace.Sink. It must be closed.
type Checker struct {
	buffer
	finding Finding
	memory  memoryCheck
	// stale has the registers that the new order would leave with another value.
	stale map[register]*Dependence
}

// NewChecker takes a nest that has passed Check.
func NewChecker(n *Nest) (*Checker, error) {
	d, err := derive(n)
	if err != nil {
		return nil, err
	}
	c := &Checker{stale: map[register]*Dependence{}}
	c.init(n, d, c)
	c.memory.Checker = c
	c.memory.cells, err = shadow.New(historyBytes)
	return c, err
}

// Close releases the checker's memory.
func (c *Checker) Close() { c.memory.cells.Close() }

// Finding is valid after Finish.
func (c *Checker) Finding() Finding { return c.finding }

func (c *Checker) decided() bool { return c.finding.Forbidden != nil || c.finding.Refusal != nil }

// Consume implements trace.Sink.
func (c *Checker) Consume(events []trace.Event) error {
	if c.decided() {
		c.events, c.pieces = nil, nil
		return nil
	}
	return c.settle(c.consume(events))
}

// Finish implements trace.Sink.
func (c *Checker) Finish() error { return c.settle(c.finish()) }

// settle keeps a refusal from ending a pass that other sinks share.
func (c *Checker) settle(err error) error {
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		c.refuse(refusal)
		return nil
	}
	return err
}

func (c *Checker) refuse(r *Refusal) {
	if !c.decided() {
		c.finding.Refusal = r
	}
}

func (c *Checker) outside(trace.Event) {}

func (c *Checker) invocation() error {
	if c.decided() {
		return nil
	}
	parts := c.orders()
	c.finding.Distributed = c.finding.Distributed || len(parts) > 1
	var rank uint32
	c.walk(parts, func(id int32, _ []trace.Event) {
		if id != none {
			c.pieces[id].rank, rank = rank, rank+1
			if c.pieces[id].role == body {
				c.finding.Iterations++
			}
		}
	})
	doubt := c.memory.check()
	if !c.decided() {
		c.checkRegisters(parts)
	}
	if doubt != nil {
		c.refuse(doubt)
	}
	return c.memory.cells.Err
}

// An access is a site in a piece. The zero access is one from before the invocation.
type access struct {
	piece int32
	site  uint32
}

// noSite is that of a result or an argument on its way through a call.
const noSite = ^uint32(0)

func (c *Checker) siteOf(a access) *trace.Site {
	if a.site == noSite {
		return &trace.Site{Position: c.info(max(int(c.pieces[a.piece].level), 0)).Position, Register: true}
	}
	return &c.Program.Sites[a.site]
}

func (c *Checker) rank(a access) uint32 { return c.pieces[a.piece].rank }

func (c *Checker) dependence(kind trace.Dependence, from, to access) *Dependence {
	source, sink := c.siteOf(from), c.siteOf(to)
	d := &Dependence{Kind: kind, Variable: trace.VariableOf(source, sink), Register: sink.Register, Source: source.Position, Sink: sink.Position}
	for level := range int(min(c.pieces[from.piece].level, c.pieces[to.piece].level)) + 1 {
		apart := c.pieces[c.iterationAt(to.piece, level)].counter - c.pieces[c.iterationAt(from.piece, level)].counter
		step := c.step(level)
		d.Distance = append(d.Distance, apart/step+sign(apart%step)*sign(step))
	}
	return d
}

func sign(n int64) int64 { return max(-1, min(n, 1)) }

// reversed reports a dependence that the new order does not keep.
func (c *Checker) reversed(kind trace.Dependence, from, to access) {
	if c.decided() {
		return
	}
	switch d := c.dependence(kind, from, to); {
	case c.isControl(from.piece) || c.isControl(to.piece):
		c.refuse(&Refusal{"the nest changes what its own loops test; give them bounds that are fixed when it starts", d})
	case c.pieces[from.piece].role != body || c.pieces[to.piece].role != body:
		c.refuse(&Refusal{"the statements between the loops cannot move into loops of their own", d})
	default:
		c.finding.Forbidden = d
	}
}

// updates reports whether a site is part of a reduction over the whole nest.
func (c *Checker) updates(site *trace.Site) bool {
	return site.Update != "" && (site.Within == 0 || c.Program.Encloses(site.Within-1, c.Loops[0]))
}

func (c *Checker) reorder(site *trace.Site) {
	if !slices.ContainsFunc(c.finding.Reordered, func(r Reduction) bool { return r.Variable == site.Variable && r.Position == site.Position }) {
		rounded := (site.Update == "+" || site.Update == "*") && slices.Contains(c.Program.Rounded, site.Position)
		c.finding.Reordered = append(c.finding.Reordered, Reduction{site.Variable, site.Update, site.Position, rounded, site.Keeps})
	}
}
