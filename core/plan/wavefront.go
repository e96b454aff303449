package plan

// This file runs a nest as a wavefront. Each thread takes whole rows, and before each
// column waits until the row above is some columns ahead. That row waited likewise, so
// this orders any two accesses of which the earlier is at most that far to the right.

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
)

// maxLead is how far ahead the row above may have to be.
const maxLead = 2

// passesSignal matches what could skip an iteration's signal, for which the row below would then wait for ever.
var passesSignal = regexp.MustCompile(`^(?:goto$|continue$|#)`)

// A wave is an outer loop's plan, over all the runs.
type wave struct {
	inner *candidate
	lead  uint32
	// instead is the loop as it was without this.
	instead *candidate
}

// asWavefront gives a candidate that stands or falls with its lead, or nil.
func (p *planner) asWavefront(blocked *candidate) *candidate {
	if blocked.obstacle == nil || !slices.Contains([]Pattern{Wavefront, Recurrence, OldValues, Scan}, blocked.obstacle.Pattern) || toolchain.IsFortran(blocked.info.File) {
		return nil
	}
	c, inner := p.newCandidate(blocked.id), p.firstInner(blocked)
	if inner == nil {
		return nil
	}
	c.verdict, c.wave = blocked.verdict, &wave{inner: p.newCandidate(inner.id), instead: blocked}
	for _, need := range c.info.Needs {
		if c.needs[need.Variable] = need; need.Clause != trace.Private || !identifier.MatchString(need.Variable) {
			return nil
		}
	}
	inner = c.wave.inner
	if p.checkCalls(c) != nil || p.checkForm(c) != nil || p.checkScalars(c) != nil || p.checkForm(inner) != nil || !p.isRectangle(c, inner) ||
		c.header.step != 1 || inner.header.step != 1 || inner.header.relation[0] != '<' || p.stepsPointer(c) || p.stepsPointer(inner) ||
		slices.ContainsFunc(inner.header.limits, func(t token) bool { return c.isNeeded(t.text) }) {
		return nil
	}
	for _, r := range p.runs {
		if slices.ContainsFunc(r.profile.Findings[c.id].Dependences, func(d depend.Dependence) bool { return d.Register }) {
			return nil
		}
	}
	body := inner.header.body
	length := body.statement()
	if _, columns := p.tripRange(inner.id); length == 0 || columns <= 2*maxLead || body[:length].matches(passesSignal) {
		return nil
	}
	inner.header.body = body[:length]
	return c
}

// waitEdits begins each iteration with its waits, and ends it with its signal.
func (c *candidate) waitEdits() []Edit {
	h, file := &c.wave.inner.header, c.info.File
	waits := fmt.Sprintf("#pragma omp ordered depend(sink: %s - 1, %s)", c.header.counter, h.counter)
	for ahead := uint32(1); ahead <= c.wave.lead; ahead++ { // with clang, a wait for the column just past the last never ends
		column := fmt.Sprintf("%s + %d", h.counter, ahead)
		waits += fmt.Sprintf("\nif (%s %s %s) {\n  #pragma omp ordered depend(sink: %s - 1, %[1]s)\n}", column, h.relation, h.bound, c.header.counter)
	}
	const signal = "#pragma omp ordered depend(source)"
	first, last := h.body[0], h.body[len(h.body)-1]
	if first.text == "{" && len(h.body) > 2 {
		return []Edit{before(file, h.body[1], waits), after(file, h.body[len(h.body)-2], signal)}
	}
	return []Edit{before(file, first, "{\n"+waits), after(file, last, signal+"\n}")}
}

// waveTicks takes every iteration to cost the mean.
func (p *planner) waveTicks(r *run, c *candidate, procs int) float64 {
	outer, inner := &r.profile.Census.Loops[c.id], &r.profile.Census.Loops[c.wave.inner.id]
	if inner.Iterations == 0 {
		return float64(outer.Ticks)
	}
	rows, columns := float64(outer.Iterations)/float64(outer.Invocations), float64(inner.Iterations)/float64(inner.Invocations)
	lag := float64(c.wave.lead + 1)
	steps := columns + (rows-1)*lag
	if threads := min(float64(procs), rows); procs > 0 {
		steps = max(steps, rows*columns/threads+(threads-1)*lag)
	}
	step := float64(outer.Ticks)/float64(inner.Iterations) + float64(p.ForkCost)/waitsPerFork*lag
	return float64(outer.Invocations) * (steps*step + float64(p.ForkCost))
}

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
		f.column = f.base
	case loop == f.inner.id:
		f.column = f.base
	}
}

func (f *leadFinder) iterate(loop uint32) {
	if loop == f.inner.id {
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
