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

const waveClauses = "ordered(2) schedule(static, 1)"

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
	if blocked.obstacle == nil || !slices.Contains([]Pattern{Wavefront, Recurrence, OldValues, Scan}, blocked.obstacle.Pattern) {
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
	if p.checkCalls(c) != nil || p.checkForm(c) != nil || p.checkScalars(c) != nil || p.checkAliases(c) != nil || p.checkForm(inner) != nil || !p.isRectangle(c, inner) ||
		c.header.step != 1 || inner.header.step != 1 || inner.header.relation[0] != '<' || p.stepsPointer(c) || p.stepsPointer(inner) ||
		slices.ContainsFunc(inner.header.limits, func(t token) bool { return c.isNeeded(t.Text) }) {
		return nil
	}
	for _, r := range p.runs {
		if slices.ContainsFunc(r.findings[c.id].Dependences, func(d depend.Dependence) bool { return d.Register }) {
			return nil
		}
	}
	if _, columns := p.tripRange(inner.id); columns <= 2*maxLead || p.waitEdits(c) == nil {
		return nil
	}
	return c
}

// waitEdits begins each iteration with its waits, and ends it with its signal. It gives nil where it cannot.
func (p *planner) waitEdits(c *candidate) []Edit {
	h, file := c.wave.inner.header, c.info.File
	if toolchain.IsFortran(file) {
		return p.doWaitEdits(c)
	}
	if h.body = h.body[:h.body.statement()]; len(h.body) == 0 || h.body.matches(passesSignal) {
		return nil
	}
	waits := fmt.Sprintf("#pragma omp ordered depend(sink: %s - 1, %s)", c.header.counter, h.counter)
	for ahead := uint32(1); ahead <= c.wave.lead; ahead++ { // with clang, a wait for the column just past the last never ends
		column := fmt.Sprintf("%s + %d", h.counter, ahead)
		waits += fmt.Sprintf("\nif (%s %s %s) {\n  #pragma omp ordered depend(sink: %s - 1, %[1]s)\n}", column, h.relation, h.bound, c.header.counter)
	}
	const signal = "#pragma omp ordered depend(source)"
	first, last := h.body[0], h.body[len(h.body)-1]
	if first.Text == "{" && len(h.body) > 2 {
		return []Edit{before(file, h.body[1], waits), after(file, h.body[len(h.body)-2], signal)}
	}
	return []Edit{before(file, first, "{\n"+waits), after(file, last, signal+"\n}")}
}

// waveTicks takes every iteration to cost the mean.
func (p *planner) waveTicks(r *run, c *candidate, procs int) float64 {
	outer, inner := &r.census.Loops[c.id], &r.census.Loops[c.wave.inner.id]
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
