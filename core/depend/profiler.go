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
	cacheBits = 15
	// firstSweep is how many states may exist before those out of use are dropped.
	firstSweep = 1 << 19
)

func stateOf(cell *shadow.Cell) state {
	return state(uint32(uint16(cell.A))|uint32(cell.B)<<stampShift) >> shadow.TagBits
}

// split gives a state's bits of A and of B.
func (s state) split() (a, b uint16) {
	return uint16(s << shadow.TagBits), uint16(s >> (stampShift - shadow.TagBits))
}

// A transition is the cached effect of an access.
type transition struct {
	siteAndState, zones uint64
	a, b                uint16 // the next state
	fromWrite           *row   // the carried flow or output dependence, if any
	fromReads           []antiRow
	_                   [8]byte // one to a cache line
}

type antiRow struct {
	*row
	// measured says that the read lay in the same iteration as the latest, so its distance is known.
	measured bool
}

type register struct {
	stamp uint64
	site  uint32
}

// A Profiler is a trace.Sink. It must be closed.
type Profiler struct {
	past
	code   trace.Code
	nest   trace.Nest
	memory *shadow.Memory
	slots  []register
	cache  *[1 << cacheBits]transition
	// wide numbers the access in progress if it spans several pieces, and is else 0.
	wide, wideCount uint64

	program *trace.Program
	model   trace.Model
	states  *states
	sweepAt int
	links   map[link]*row
	rows    map[rowKey]*row
}

// New returns a profiler that has seen nothing.
func New(p *trace.Program, model trace.Model) (*Profiler, error) {
	d := &Profiler{
		past: newPast(), program: p, model: model, states: newStates(), sweepAt: firstSweep,
		cache: new([1 << cacheBits]transition), links: map[link]*row{}, rows: map[rowKey]*row{},
	}
	d.code = trace.NewCode(p, nil, d.adapt)
	d.nest = trace.NewNest(p, d)
	d.slots = trace.Slots(&d.nest, d.slots)
	var err error
	d.memory, err = shadow.New(16)
	return d, err
}

// Close releases the profiler's memory. Its findings stay valid.
func (d *Profiler) Close() { d.memory.Close() }

func (d *Profiler) adapt(step trace.Step, in *trace.Instruction) bool {
	switch step.Kind {
	case trace.Cover, trace.Opaque, trace.Ticks, trace.Bulk, trace.Static, trace.Send, trace.Receive:
		return false
	}
	in.Tag = shadow.TagOf(uint64(in.B))
	return !step.Crossing && d.model.Adapt(d.program, in)
}

// Consume implements trace.Sink.
func (d *Profiler) Consume(events []trace.Event) error {
	for _, event := range events {
		for pc := d.code.Start(event); ; pc++ {
			in := &d.code.Instructions[pc]
			switch in.Kind {
			case trace.Read:
				if cell := d.memory.Match(event.Payload(), in.Tag); cell != nil {
					d.read(in, cell)
				} else {
					d.unmatched(in, event.Payload())
				}
			case trace.Write:
				if cell := d.memory.Match(event.Payload(), in.Tag); cell != nil {
					d.write(in, cell)
				} else {
					d.unmatched(in, event.Payload())
				}
			case trace.Iter:
				if !d.nest.InLoop() {
					return trace.ErrCorrupt
				}
				d.Iterate()
			case trace.Use:
				if slot := &d.slots[d.nest.Base+in.B]; slot.stamp != 0 && slot.stamp < d.zones[d.top].from {
					d.use(in, slot)
				}
			case trace.Define:
				d.slots[d.nest.Base+in.B] = register{d.stamp, in.A}
			case trace.Copy:
				d.slots[d.nest.Base+in.B] = d.slots[d.nest.Base+in.A]
			case trace.Clear:
				d.slots[d.nest.Base+in.B].stamp = 0
			case trace.Work:
			case trace.Free:
				d.memory.Forget(event.Payload(), d.nest.SizeOf(in), nil)
			case trace.Release:
				d.unmatched(in, event.Payload())
			case trace.Untranslated:
				start, err := d.code.Translate(event)
				if err != nil {
					return err
				}
				pc = start - 1
			default:
				if err := d.nest.Follow(in, event.Payload()); err != nil {
					return err
				}
			}
			if in.Last {
				break
			}
		}
	}
	return d.tidy()
}

// lookup returns the cache entry for an access, and whether it is the right one.
func (d *Profiler) lookup(in *trace.Instruction, from state, zones uint64) (*transition, bool) {
	siteAndState := uint64(in.A)<<36 | uint64(in.Kind)<<32 | uint64(from)
	t := &d.cache[(siteAndState*0x9e3779b97f4a7c15+(zones+zones>>40)*0xc2b2ae3d27d4eb4f)>>(64-cacheBits)]
	if t.siteAndState == siteAndState && t.zones == zones {
		return t, true
	}
	t.siteAndState, t.zones = siteAndState, zones
	return t, false
}

func (d *Profiler) read(in *trace.Instruction, cell *shadow.Cell) {
	written, read := d.zoneOf(cell.A, &in.Hints[0]), d.zoneOf(cell.B, &in.Hints[1])
	t, cached := d.lookup(in, stateOf(cell), written.ofWrite|read.ofRead)
	if !cached {
		d.planRead(t, in.A, stateOf(cell), written, read)
	}
	cell.A = cell.A&^(lowBits&^shadow.TagMask) | uint64(t.a)
	cell.B = d.stamp | uint64(t.b)
	if t.fromWrite != nil {
		d.count(t.fromWrite, written, cell.A)
	}
}

func (d *Profiler) write(in *trace.Instruction, cell *shadow.Cell) {
	written, read := d.zoneOf(cell.A, &in.Hints[0]), d.zoneOf(cell.B, &in.Hints[1])
	t, cached := d.lookup(in, stateOf(cell), written.ofWrite|read.ofRead)
	if !cached {
		d.planWrite(t, in.A, stateOf(cell), written, read)
	}
	if t.fromWrite != nil {
		d.count(t.fromWrite, written, cell.A)
	}
	for _, anti := range t.fromReads {
		if anti.measured {
			d.count(anti.row, read, cell.B)
		} else {
			d.countOnce(anti.row)
		}
	}
	cell.A, cell.B = d.stamp|uint64(t.a)|cell.A&shadow.TagMask, uint64(t.b)
}

func (d *Profiler) use(in *trace.Instruction, slot *register) {
	written := d.zoneOf(slot.stamp, &in.Hints[0])
	if !written.label.carried() {
		return
	}
	t, cached := d.lookup(in, state(slot.site), written.ofWrite)
	if !cached {
		t.fromWrite = d.record(link{trace.Flow, slot.site, in.A, written.label})
	}
	d.count(t.fromWrite, written, slot.stamp)
}

func (d *Profiler) count(r *row, z *zone, stamp uint64) {
	distance := d.distance(z, stamp)
	if d.countOnce(r) || distance != r.lastDistance {
		r.lastDistance = distance
		r.distances.Add(distance)
	}
}

// countOnce counts a dependence once an access, however many pieces show it.
func (d *Profiler) countOnce(r *row) bool {
	if d.wide != 0 {
		if r.lastWide == d.wide {
			return false
		}
		r.lastWide = d.wide
	}
	r.count++
	return true
}

// unmatched handles an access that is not exactly one live piece.
func (d *Profiler) unmatched(in *trace.Instruction, address uint64) {
	visit := func(cell *shadow.Cell) {
		if in.Kind == trace.Read {
			d.read(in, cell)
		} else {
			d.write(in, cell)
		}
	}
	size := d.nest.SizeOf(in)
	if in.Kind != trace.Release {
		if cell := d.memory.Claim(address, shadow.TagOf(size)); cell != nil {
			visit(cell)
			return
		}
	}
	d.wideCount++
	d.wide = d.wideCount
	if in.Kind == trace.Release {
		d.memory.Forget(address, size, visit)
	} else if in.Kind == trace.Write && in.Tag != shadow.NoTag {
		d.memory.Forget(address, size, visit)
		d.memory.Each(address, size, visit)
	} else {
		d.memory.Each(address, size, visit)
	}
	d.wide = 0
}

// Enter implements trace.Follower.
func (d *Profiler) Enter(uint32) { d.slots = trace.Slots(&d.nest, d.slots) }

// Leave implements trace.Follower.
func (d *Profiler) Leave() {}

// Finish implements trace.Sink.
func (d *Profiler) Finish() error { return nil }

// tidy runs between batches. It drops the states that no cell is in, which
// keeps memory in step with the footprint where recursion makes ever new ones.
func (d *Profiler) tidy() error {
	if d.stamp >= maxStamp || len(d.states.layers) >= maxStates/2 {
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
		cell.A, cell.B = cell.A&^(lowBits&^shadow.TagMask)|uint64(a), cell.B&^lowBits|uint64(b)
	})
	clear(d.cache[:])
	d.sweepAt = max(d.sweepAt, 2*len(d.states.layers), d.memory.MostPieces/16)
	return d.memory.Err
}
