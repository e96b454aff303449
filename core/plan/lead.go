package plan

import (
	"math/bits"

	"github.com/headroom/headroom/core/trace"
)

// This file finds how far ahead the row above must be, for a nest to run as a wavefront.

// A leadFinder follows one nest through one run. Columns are numbered through all its invocations.
type leadFinder struct {
	*wave
	outer uint32
	open  bool
	// base is the first column of this invocation, and widest the greatest so far.
	base, column, widest uint32
	// A cell stands for 1<<grain bytes. Coarser cells can only show a greater lead.
	grain  uint
	pages  map[uint64]*leadPage
	recent [64]*leadPage // by the low bits of their numbers
}

const cellsPerPage = 1024

// A leadCell has the rightmost column that wrote it, and that touched it.
type leadCell struct{ written, touched uint32 }

type leadPage struct {
	number uint64
	cells  [cellsPerPage]leadCell
}

// newLeadFinder makes its cells fit the writes on the lines of the nest's dependences, and each local variable whose life ends.
func newLeadFinder(r *run, c *candidate) *leadFinder {
	program, sizes, written := r.subject.Program, uint32(8), map[trace.Position]bool{}
	for _, d := range r.findings[c.id].Dependences {
		written[d.Source], written[d.Sink] = true, true
	}
	for _, steps := range program.Ops {
		for _, step := range steps {
			if step.Kind == trace.Free || step.Kind == trace.Write && written[program.Sites[step.A].Position] {
				sizes |= step.B
			}
		}
	}
	return &leadFinder{wave: c.wave, outer: c.id, grain: uint(max(bits.TrailingZeros32(sizes), 1)), pages: map[uint64]*leadPage{}}
}

func (f *leadFinder) cell(index uint64) *leadCell {
	number := index / cellsPerPage
	recent := &f.recent[number%uint64(len(f.recent))]
	if *recent == nil || (*recent).number != number {
		if f.pages[number] == nil {
			f.pages[number] = &leadPage{number: number}
		}
		*recent = f.pages[number]
	}
	return &(*recent).cells[index%cellsPerPage]
}

func (f *leadFinder) begin(loop uint32) {
	switch {
	case loop == f.outer && (f.open || f.widest > 1<<31):
		f.lead = maxLead + 1
	case loop == f.outer:
		f.open, f.base = true, f.widest+1
	}
}

func (f *leadFinder) iterate(loop uint32) {
	switch loop {
	case f.outer:
		f.column = f.base
	case f.inner.id:
		f.column++
		f.widest = max(f.widest, f.column)
	}
}

// access may take an earlier access of the same row, which is never to the right.
func (f *leadFinder) access(kind trace.Kind, address, end uint64) {
	if !f.open || f.lead > maxLead {
		return
	}
	for at := address >> f.grain; at<<f.grain < end; at++ {
		cell, earlier := f.cell(at), uint32(0)
		switch kind {
		case trace.Read:
			earlier, cell.touched = cell.written, max(cell.touched, f.column)
		case trace.Write:
			earlier, cell.written, cell.touched = cell.touched, f.column, f.column
		case trace.Release:
			earlier, cell.written, cell.touched = cell.touched, 0, 0
		default:
			if at<<f.grain >= address && (at+1)<<f.grain <= end {
				cell.written, cell.touched = 0, 0
			}
		}
		if earlier > f.column {
			f.lead = max(f.lead, earlier-f.column)
		}
	}
}
