package depend

// This file works out what an access does, the first time that its case occurs.

import (
	"math"
	"slices"

	"github.com/headroom/headroom/core/stats"
	"github.com/headroom/headroom/core/trace"
)

// A link says that a dependence joined two sites at least once. Links that no
// loop carries matter too: they show who else touches a would-be reduction,
// and whether a loop's values are read after it.
type link struct {
	kind         trace.Dependence
	source, sink uint32
	label        label
}

// neverWritten is the source of a read of memory that has no history.
const neverWritten = math.MaxUint32

// A row counts the carried dependences that look the same to a programmer.
type row struct {
	// Most dependences keep one distance, so those at the usual one are only counted.
	usual, atUsual uint64
	lastUnusual    uint64
	index          uint32 // in the profiler's list
	unmeasured     uint64
	distances      stats.Histogram
	measured       uint64 // those in distances
	lastWide       uint64
	// exposed says that an anti-dependence's read saw a value from before the loop.
	exposed bool
}

// settle moves the count at the usual distance into the histogram, and makes another distance the usual one.
func (r *row) settle(usual uint64) {
	r.add(r.usual, r.atUsual)
	r.usual, r.atUsual = usual, 0
}

func (r *row) add(distance, count uint64) {
	r.distances.AddRun(distance, count)
	r.measured += count
}

type rowKey struct {
	loop         uint32
	kind         trace.Dependence
	variable     string
	register     bool
	source, sink trace.Position
}

func (d *Profiler) rowOf(l link) rowKey {
	source, sink := d.program.SeenFrom(l.label.loop(), l.source), d.program.SeenFrom(l.label.loop(), l.sink)
	return rowKey{l.label.loop(), l.kind, trace.VariableOf(source, sink), sink.Register, source.Position, sink.Position}
}

// record notes a link, and returns its row if a loop carries it.
func (d *Profiler) record(l link) *row {
	r, known := d.links[l]
	if known {
		return r
	}
	if l.label.carried() {
		key := d.rowOf(l)
		if r = d.rows[key]; r == nil {
			r = &row{index: uint32(len(d.rowList))}
			d.rows[key], d.rowList = r, append(d.rowList, r)
		}
	}
	d.links[l] = r
	return r
}

func (d *Profiler) planRead(t *transition, site uint32, from state, written, read *zone) {
	t.fromWrite, t.fromReads = nil, t.fromReads[:0]
	if writer := d.states.layers[from].writer; writer != 0 {
		t.fromWrite = d.record(link{trace.Flow, writer - 1, site, written.label})
	} else {
		d.record(link{trace.Flow, neverWritten, site, 0})
	}
	t.leadTo(from, d.states.afterRead(from, site, read, d.model == trace.Exact))
}

func (d *Profiler) planWrite(t *transition, site uint32, from state, written, read *zone) {
	t.fromWrite, t.fromReads = nil, t.fromReads[:0]
	t.a, t.b = d.states.intern(layer{writer: site + 1}).split()
	if d.program.Sites[site].Register {
		return
	}
	top := d.states.layers[from]
	if top.writer != 0 {
		t.fromWrite = d.record(link{trace.Output, top.writer - 1, site, written.label})
	}
	for l := top; l.readers != 0; l = d.states.layers[l.below] {
		index, where := l.zone, l.label
		if index >= read.index {
			index, where = read.index, read.label
		}
		for _, reader := range d.states.sets.members[l.readers] {
			r := d.record(link{trace.Anti, reader, site, where})
			if r == nil {
				continue
			}
			r.exposed = r.exposed || written.index < index
			if !slices.ContainsFunc(t.fromReads, func(a antiRow) bool { return a.row == r }) {
				t.fromReads = append(t.fromReads, antiRow{r, l.zone > read.index})
			}
		}
	}
}
