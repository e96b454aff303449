// Package depend finds the dependences that each loop carries, and from them
// its verdict. It knows nothing of time.
//
// What an access does is fixed by its site, the state of the piece of memory,
// and the zones of the piece's write and latest read. The profiler works that
// out once and caches it, so nearly every access is a lookup and an increment.
package depend

import (
	"errors"
	"unsafe"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// firstSweep is how many states may exist before those out of use are dropped.
const firstSweep = 1 << 19

type register struct {
	stamp uint64
	site  uint32
}

// A Profiler is a trace.Sink. It must be closed.
type Profiler struct {
	past
	engine    trace.Engine
	nest      trace.Nest
	memory    *shadow.Memory
	directory *shadow.Directory
	// frame is the slots from those of the running function on.
	slots, frame []register
	// wide numbers the access in progress if it spans several pieces, and is else 0.
	wide, wideCount uint64

	program *trace.Program
	model   trace.Model
	states  *states
	sweepAt int
	settled settledReads
	links   map[link]*row
	rows    map[rowKey]*row
	sweep   sweep // kept for its buffers
	cache   *transitions
}

// New returns a profiler that has seen nothing.
func New(p *trace.Program, model trace.Model) (*Profiler, error) {
	d := &Profiler{
		past: newPast(), cache: new(transitions), program: p, model: model, states: newStates(), sweepAt: firstSweep,
		links: map[link]*row{}, rows: map[rowKey]*row{},
		settled: settledReads{groups: map[uint32]*group{}, writes: map[uint32]*groupedWrite{}},
	}
	d.engine = trace.Engine{Code: trace.NewCode(p, nil, d.adapt), Step: d.step, Repeat: d.repeat}
	d.nest = trace.NewNest(p, d)
	d.Enter(0)
	shadow.UseHugePages(unsafe.Pointer(d.cache), unsafe.Sizeof(*d.cache))
	var err error
	d.memory, err = shadow.New(cellBytes)
	d.directory, d.engine.Hot = d.memory.Directory(), d.memory.Warming(&d.engine.Code, d.hot)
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
	in.Ticks = instructionKey(in)
	switch in.Kind {
	case trace.Read, trace.Write:
		in.Plain = in.Tag != shadow.NoTag
	case trace.Loop, trace.Iter, trace.End, trace.Use, trace.Define, trace.Copy, trace.Clear:
		in.Plain = true
	}
	if in.Plain || in.Kind.IsBoundary() {
		in.Quick = in.Kind
	}
	d.enlistRead(in)
	return true
}

// Consume implements trace.Sink.
func (d *Profiler) Consume(events []trace.Event) error {
	return d.ConsumePacked(trace.Packed{Events: events})
}

// ConsumePacked implements trace.PackedSink.
func (d *Profiler) ConsumePacked(events trace.Packed) error {
	d.allow(events.Len())
	if err := d.engine.Run(events); err != nil {
		return err
	}
	return d.tidy()
}

func (d *Profiler) step(in *trace.Instruction, payload uint64) error {
	switch in.Kind {
	case trace.Read, trace.Write, trace.Release:
		d.access(in, payload)
	case trace.Use:
		d.use(in, &d.frame[in.B], 1)
	case trace.Define, trace.Copy, trace.Clear:
		d.move(in)
	case trace.Free:
		d.memory.Forget(payload, d.nest.SizeOf(in), nil)
	default:
		return d.nest.Follow(in, payload)
	}
	return nil
}

func (d *Profiler) touch(in *trace.Instruction, cell *shadow.Cell, times uint64) {
	t, written, read := d.transition(in, cell)
	d.tally(t, written, read, *cell, times)
	d.update(in, t, cell)
}

// touchAll takes the pieces of a wide access. Most are like the one before, and so show nothing new.
func (d *Profiler) touchAll(in *trace.Instruction, cells []*shadow.Cell) {
	for i := 0; i < len(cells); {
		first := *cells[i]
		t, written, read := d.transition(in, &first)
		d.tally(t, written, read, first, 1)
		a, b := d.alike(written, first.A, t.fromWrite != nil), d.alike(read, first.B, len(t.fromReads) > 0)
		d.update(in, t, cells[i])
		for i++; i < len(cells) && a.holdsLike(cells[i].A, first.A) && b.holdsLike(cells[i].B, first.B); i++ {
			d.update(in, t, cells[i])
		}
	}
}

func (d *Profiler) update(in *trace.Instruction, t *transition, cell *shadow.Cell) {
	if in.Kind == trace.Read {
		t.read(cell, d.stamp)
	} else {
		t.write(cell, d.stamp)
	}
}

// tally counts the dependences of a transition from a cell, so many times.
func (d *Profiler) tally(t *transition, written, read *zone, cell shadow.Cell, times uint64) {
	if t.fromWrite != nil {
		d.count(t.fromWrite, d.distance(written, cell.A), times)
	}
	for _, anti := range t.fromReads {
		if written.index < min(anti.zone, read.index) {
			anti.exposed = true
		}
		if anti.zone > read.index {
			d.count(anti.row, d.distance(read, cell.B), times)
		} else if d.isFirstPiece(anti.row) {
			anti.unmeasured += times
		}
	}
}

func (d *Profiler) move(in *trace.Instruction) {
	slots, value := d.frame, register{}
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
	d.count(d.registerRow(in, slot.site, written), d.distance(written, slot.stamp), times)
}

// count takes a dependence once an access, however many pieces show it, but notes each distance.
func (d *Profiler) count(r *row, distance, times uint64) {
	if !d.isFirstPiece(r) {
		if distance == r.lastDistance {
			return
		}
		r.unmeasured--
	}
	r.lastDistance = distance
	r.distances.AddRun(distance, times)
}

func (d *Profiler) isFirstPiece(r *row) bool {
	if d.wide == 0 {
		return true
	}
	first := r.lastWide != d.wide
	r.lastWide = d.wide
	return first
}

func (d *Profiler) access(in *trace.Instruction, address uint64) {
	size := d.nest.SizeOf(in)
	if in.Kind != trace.Release {
		if cell := d.memory.Single(address, size); cell != nil {
			d.touch(in, cell, 1)
			return
		}
	}
	visit := func(cell *shadow.Cell) { d.touch(in, cell, 1) }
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

// EndLoop implements trace.Follower.
func (d *Profiler) EndLoop(bool) {
	if d.endLoop(); d.top == 0 {
		d.settled.refresh()
	}
}

// Enter implements trace.Follower.
func (d *Profiler) Enter(uint32) {
	d.slots = trace.Slots(&d.nest, d.slots)
	d.frame = d.slots[d.nest.Base:]
}

// Leave implements trace.Follower.
func (d *Profiler) Leave() { d.frame = d.slots[d.nest.Base:] }

// Finish implements trace.Sink.
func (d *Profiler) Finish() error { return nil }

// tidy runs between batches. It drops the states that no cell is in, which
// keeps memory in step with the footprint where recursion makes ever new ones.
func (d *Profiler) tidy() error {
	d.settled.refresh()
	if d.stamp >= maxStamp/4*3 || len(d.states.layers) >= maxStates/2 {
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
