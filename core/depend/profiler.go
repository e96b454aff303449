// Package depend finds the dependences that each loop carries, and from them
// its verdict. It knows nothing of time.
//
// What an access does is fixed by its site, the state of the piece of memory,
// and the zones of the piece's write and latest read. The profiler works that
// out once and caches it, so nearly every access is a lookup and an increment.
package depend

import (
	"errors"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// A cell holds the stamp of the last write in A and of the latest read in B.
// The state is split over the low bits of both, above A's tag.
const (
	lowBits   = stampUnit - 1
	cellBytes = 16
	cacheBits = 17
	// firstSweep is how many states may exist before those out of use are dropped.
	firstSweep = 1 << 19
)

// An access's hints are what it met the last time.
const (
	writeZone = iota
	readZone
	lastTransition
)

func stateAndTag(a, b uint64) uint64 { return uint64(uint32(uint16(a)) | uint32(b)<<stampShift) }

func stateOf(cell *shadow.Cell) state { return state(stateAndTag(cell.A, cell.B) >> shadow.TagBits) }

// split gives a state's bits of A and of B.
func (s state) split() (a, b uint64) {
	return uint64(s) << shadow.TagBits & lowBits, uint64(s) >> (stampShift - shadow.TagBits)
}

// A transition is the cached effect of an access. It fills one cache line.
type transition struct {
	access, zones uint64
	// The next state. After a read, a is to be flipped in A, as A keeps its stamp.
	a, b      uint64
	fromWrite *row // the carried flow or output dependence, if any
	fromReads []antiRow
}

func (t *transition) leadTo(from, to state) {
	before, _ := from.split()
	t.a, t.b = to.split()
	t.a ^= before
}

type antiRow struct {
	*row
	// measured says that the read lay in the same iteration as the latest, so its distance is known.
	measured bool
}

type unusual struct {
	row      uint32
	distance uint64
}

type register struct {
	stamp uint64
	site  uint32
}

// A Profiler is a trace.Sink. It must be closed.
type Profiler struct {
	cache [1 << cacheBits]transition
	past
	code   trace.Code
	part   trace.Part
	engine *trace.Engine
	nest   trace.Nest
	memory *shadow.Memory
	slots  []register
	// wide numbers the access in progress if it spans several pieces, and is else 0.
	wide, wideCount uint64

	program *trace.Program
	model   trace.Model
	states  *states
	sweepAt int
	links   map[link]*row
	rows    map[rowKey]*row
	rowList []*row
	sweep   sweep // kept for its buffers

	// unusual holds the distances that the hot loop has left for their rows' histograms.
	unusual      [1024]unusual
	unusualCount int
}

// New returns a profiler that has seen nothing.
func New(p *trace.Program, model trace.Model) (*Profiler, error) {
	d := &Profiler{
		past: newPast(), program: p, model: model, states: newStates(), sweepAt: firstSweep,
		links: map[link]*row{}, rows: map[rowKey]*row{},
	}
	d.code = trace.NewCode(p, nil, d.adapt)
	d.part = trace.Part{Code: &d.code, Step: d.step, Repeat: d.repeat, Hot: d.hot}
	d.engine = trace.NewEngine(&d.part)
	d.nest = trace.NewNest(p, d)
	d.slots = trace.Slots(&d.nest, d.slots)
	var err error
	d.memory, err = shadow.New(cellBytes)
	return d, err
}

// LimitMemory sets shadow.Memory.Limit.
func (d *Profiler) LimitMemory(bytes uint64) { d.memory.Limit = bytes }

// Close releases the profiler's memory. Its findings stay valid.
func (d *Profiler) Close() { d.memory.Close() }

func (d *Profiler) adapt(step trace.Step, in *trace.Instruction) bool {
	switch step.Kind {
	case trace.Cover, trace.Opaque, trace.Ticks, trace.Bulk, trace.Static, trace.Send, trace.Receive:
		return false
	}
	if step.Crossing || !d.model.Adapt(d.program, in) {
		return false
	}
	in.Tag = shadow.TagOf(uint64(in.B))
	// The profiler has no use for ticks, so that field holds the instruction's part of a cache key.
	in.Ticks = uint64(in.A)<<42 | uint64(in.Tag&shadow.TagMask)<<38 | uint64(in.Kind)<<32
	switch in.Kind {
	case trace.Read, trace.Write:
		in.Plain = in.Tag != shadow.NoTag
	case trace.Loop, trace.Iter, trace.End, trace.Use, trace.Define, trace.Copy, trace.Clear:
		in.Plain = true
	}
	if in.Plain && in.Kind != trace.Loop && in.Kind != trace.End {
		in.Quick = in.Kind
	}
	return true
}

func keyOf(in *trace.Instruction) uint64 { return in.Ticks }

// Consume implements trace.Sink.
func (d *Profiler) Consume(events []trace.Event) error {
	return d.ConsumePacked(trace.Packed{Events: events})
}

// ConsumePacked implements trace.PackedSink.
func (d *Profiler) ConsumePacked(events trace.Packed) error {
	if err := d.memory.Feed(events, d.engine); err != nil {
		return err
	}
	return d.tidy()
}

func (d *Profiler) step(in *trace.Instruction, payload uint64) error {
	if d.unusualCount > len(d.unusual)/2 {
		d.drainUnusual()
	}
	switch in.Kind {
	case trace.Read, trace.Write, trace.Release:
		d.access(in, payload)
	case trace.Use:
		d.use(in, &d.slots[d.nest.Base+in.B], 1)
	case trace.Define, trace.Copy, trace.Clear:
		d.move(in)
	case trace.Free:
		d.memory.Forget(payload, d.nest.SizeOf(in), nil)
	default:
		return d.nest.Follow(in, payload)
	}
	return nil
}

// cacheIndex places a transition. An access is a key from adapt, with a state and tag.
func cacheIndex(access, zones uint64) uint32 {
	return uint32((access*scramble + zones) >> (64 - cacheBits))
}

// lookup returns the cache entry for an access, and whether it is the right one.
func (d *Profiler) lookup(access, zones uint64) (*transition, bool) {
	t := &d.cache[cacheIndex(access, zones)]
	cached := t.access == access && t.zones == zones
	t.access, t.zones = access, zones
	return t, cached
}

// transition finds what an access does to a cell, and the zones of the cell's write and latest read.
func (d *Profiler) transition(in *trace.Instruction, cell *shadow.Cell) (t *transition, written, read *zone) {
	written, read = d.zoneOf(cell.A, &in.Hints[writeZone]), d.zoneOf(cell.B, &in.Hints[readZone])
	access := keyOf(in) | stateAndTag(cell.A, cell.B)
	if uint8(cell.A)&shadow.TagMask != in.Tag {
		access |= unmatchedKey
	}
	t, cached := d.lookup(access, written.ofWrite+read.ofRead)
	if !cached && in.Kind == trace.Read {
		d.planRead(t, in.A, stateOf(cell), written, read)
	} else if !cached {
		d.planWrite(t, in.A, stateOf(cell), written, read)
	}
	return t, written, read
}

func (d *Profiler) touch(in *trace.Instruction, cell *shadow.Cell) {
	t, written, read := d.transition(in, cell)
	d.tally(t, written, read, *cell, 1)
	d.update(in, t, cell)
}

// touchAll takes the pieces of a wide access. Most are like the one before, and so show nothing new.
func (d *Profiler) touchAll(in *trace.Instruction, cells []*shadow.Cell) {
	for i := 0; i < len(cells); {
		first := *cells[i]
		t, written, read := d.transition(in, &first)
		d.tally(t, written, read, first, 1)
		a, b := written.alike(first.A, t.fromWrite != nil), read.alike(first.B, len(t.fromReads) > 0)
		d.update(in, t, cells[i])
		for i++; i < len(cells) && a.holdsLike(cells[i].A, first.A) && b.holdsLike(cells[i].B, first.B); i++ {
			d.update(in, t, cells[i])
		}
	}
}

func (d *Profiler) update(in *trace.Instruction, t *transition, cell *shadow.Cell) {
	if in.Kind == trace.Read {
		cell.A, cell.B = cell.A^t.a, d.stamp|t.b
	} else {
		cell.A, cell.B = d.stamp|t.a|cell.A&shadow.TagMask, t.b
	}
}

// tally counts the dependences of a transition from a cell, so many times.
func (d *Profiler) tally(t *transition, written, read *zone, cell shadow.Cell, times uint64) {
	if t.fromWrite != nil {
		d.count(t.fromWrite, d.distance(written, cell.A), times)
	}
	for _, anti := range t.fromReads {
		if anti.measured {
			d.count(anti.row, d.distance(read, cell.B), times)
		} else if d.isFirstPiece(anti.row) {
			anti.unmeasured += times
		}
	}
}

func (d *Profiler) move(in *trace.Instruction) {
	slots, value := d.slots[d.nest.Base:], register{}
	switch in.Kind {
	case trace.Define:
		value = register{d.stamp, in.A}
	case trace.Copy:
		value = slots[in.A]
	}
	slots[in.B] = value
}

func (d *Profiler) use(in *trace.Instruction, slot *register, times uint64) {
	written := d.zoneOf(slot.stamp, &in.Hints[writeZone])
	if !written.label.carried() {
		return
	}
	t, cached := d.lookup(keyOf(in)|uint64(slot.site), written.ofWrite)
	if !cached {
		t.fromWrite = d.record(link{trace.Flow, slot.site, in.A, written.label})
	}
	d.count(t.fromWrite, d.distance(written, slot.stamp), times)
}

// count takes a dependence once an access, however many pieces show it, but notes each distance.
func (d *Profiler) count(r *row, distance, times uint64) {
	switch first := d.isFirstPiece(r); {
	case distance == r.usual && !first:
		return
	case !first:
		r.unmeasured-- // it may wrap; the sum with the measured ones is right
		fallthrough
	case distance != r.usual:
		r.settle(distance)
	}
	r.atUsual += times
}

func (d *Profiler) isFirstPiece(r *row) bool {
	if d.wide == 0 {
		return true
	}
	first := r.lastWide != d.wide
	r.lastWide = d.wide
	return first
}

// drainUnusual makes a distance the usual one when it comes twice in a row.
func (d *Profiler) drainUnusual() {
	for _, u := range d.unusual[:d.unusualCount] {
		if r := d.rowList[u.row]; u.distance == r.lastUnusual {
			d.count(r, u.distance, 1)
		} else {
			r.lastUnusual, r.measured = u.distance, r.measured+1
			r.distances.AddScattered(u.distance)
		}
	}
	d.unusualCount = 0
}

func (d *Profiler) access(in *trace.Instruction, address uint64) {
	size := d.nest.SizeOf(in)
	if in.Kind != trace.Release {
		if cell := d.memory.Single(address, size); cell != nil {
			d.touch(in, cell)
			return
		}
	}
	visit := func(cell *shadow.Cell) { d.touch(in, cell) }
	d.wideCount++
	d.wide = d.wideCount
	// A scalar that is written becomes one piece again.
	if in.Kind == trace.Release || in.Kind == trace.Write && in.Tag != shadow.NoTag {
		d.memory.Forget(address, size, visit)
	}
	if in.Kind != trace.Release {
		d.memory.Blocks(address, size, func(cells []*shadow.Cell) { d.touchAll(in, cells) })
	}
	d.wide = 0
}

// Enter implements trace.Follower.
func (d *Profiler) Enter(uint32) { d.slots = trace.Slots(&d.nest, d.slots) }

// Leave implements trace.Follower.
func (d *Profiler) Leave() {}

// Finish implements trace.Sink.
func (d *Profiler) Finish() error {
	d.drainUnusual()
	for _, r := range d.rowList {
		r.settle(0)
	}
	return nil
}

// tidy runs between batches. It drops the states that no cell is in, which
// keeps memory in step with the footprint where recursion makes ever new ones.
func (d *Profiler) tidy() error {
	if d.budget >= maxStamp || len(d.states.layers) >= maxStates/2 {
		return errors.New("the run is too long to tell its iterations apart; try a smaller input")
	}
	if len(d.states.layers)+len(d.states.sets.unions) < d.sweepAt {
		return d.memory.Err
	}
	old := d.states
	moved := make([]state, len(old.layers))
	d.states = newStates()
	d.memory.All(func(_, _ uint64, cell *shadow.Cell) {
		a, b := d.states.adopt(old, stateOf(cell), moved).split()
		cell.A, cell.B = cell.A&^(lowBits&^shadow.TagMask)|a, cell.B&^lowBits|b
	})
	clear(d.cache[:])
	d.sweepAt = max(d.sweepAt, 2*len(d.states.layers), d.memory.MostPieces/16)
	return d.memory.Err
}
