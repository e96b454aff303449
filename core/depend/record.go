package depend

// This file works out what an access does, the first time that its case occurs.

import (
	"math"
	"slices"

	"github.com/headroom/headroom/core/shadow"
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
	distances stats.Histogram
	// unmeasured is the count less the number of distances. It wraps if accesses had several.
	unmeasured uint64
	// lastWide numbers the last wide access that showed it, and lastDistance is that of its last piece.
	lastWide, lastDistance uint64
	// exposed says that an anti-dependence's read saw a value from before the loop.
	exposed bool
	_       [32]byte // to whole cache lines, for the reason that trace.Apart gives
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
			r = &row{}
			d.rows[key] = r
		}
	}
	d.links[l] = r
	d.noteForSettled(l)
	return r
}

// plan fills in a transition, and the range of the latest read's zones for which it holds.
func (d *Profiler) plan(t *transition, in *trace.Instruction, written, read *zone) {
	from := state(uint32(t.access) >> shadow.TagBits)
	t.lowest, t.more = read.index, 0
	if above := d.states.aboveEarlierReads(from); read.index >= above {
		t.lowest, t.more = above, latestZone-above
	}
	if in.Kind == trace.Read {
		d.planRead(t, in.A, from, written, read)
	} else {
		d.planWrite(t, in.A, from, written, read)
		t.a |= uint32(t.access) & shadow.TagMask
	}
}

func (d *Profiler) planRead(t *transition, site uint32, from state, written, read *zone) {
	if writer := d.states.layers[from].writer; writer != 0 {
		t.fromWrite = d.record(link{trace.Flow, writer - 1, site, written.label})
	} else {
		d.record(link{trace.Flow, neverWritten, site, 0})
	}
	to, pinned := d.states.afterRead(from, site, read, d.model == trace.Exact)
	before, _ := from.split()
	t.a, t.b = to.split()
	if t.a ^= before; pinned {
		t.lowest, t.more = read.index, 0
	}
}

func (d *Profiler) planWrite(t *transition, site uint32, from state, written, read *zone) {
	d.enlistWrite(site)
	t.a, t.b = d.states.intern(layer{writer: site + 1}).split()
	if d.program.Sites[site].Register {
		return
	}
	top := d.states.layers[from]
	if top.writer != 0 {
		t.fromWrite = d.record(link{trace.Output, top.writer - 1, site, written.label})
	}
	for l := top; l.readers != 0; l = d.states.layers[l.below] {
		where := l.label
		if l.zone >= read.index {
			where = read.label
		}
		for _, reader := range d.states.sets.members[l.readers] {
			r := d.record(link{trace.Anti, reader, site, where})
			if r != nil && !slices.ContainsFunc(t.fromReads, func(a antiRow) bool { return a.row == r }) {
				t.fromReads = append(t.fromReads, antiRow{r, l.zone})
			}
		}
	}
}
