package plan

import "github.com/headroom/headroom/core/trace"

// This file finds how far ahead the row above must be, for a nest to run as a wavefront.

// A leadFinder follows one nest through one run. Columns are numbered through all its invocations.
type leadFinder struct {
	*wave
	outer uint32
	open  bool
	// base is the first column of this invocation, and widest the greatest so far.
	base, column, widest uint32
	pages                map[uint64]*leadPage
}

// A leadPage has, for each pair of bytes, the rightmost column that wrote it and that touched it.
type leadPage [leadPageBytes / 2]struct{ written, touched uint32 }

const leadPageBytes = 4096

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
	var page *leadPage
	for at := address &^ 1; at < end; at += 2 {
		if page == nil || at%leadPageBytes == 0 {
			if page = f.pages[at/leadPageBytes]; page == nil {
				page = new(leadPage)
				f.pages[at/leadPageBytes] = page
			}
		}
		cell, earlier := &page[at%leadPageBytes/2], uint32(0)
		switch kind {
		case trace.Read:
			earlier, cell.touched = cell.written, max(cell.touched, f.column)
		case trace.Write:
			earlier, cell.written, cell.touched = cell.touched, f.column, f.column
		case trace.Release:
			earlier, cell.written, cell.touched = cell.touched, 0, 0
		default:
			if at >= address && at+2 <= end {
				cell.written, cell.touched = 0, 0
			}
		}
		if earlier > f.column {
			f.lead = max(f.lead, earlier-f.column)
		}
	}
}
