package analysis_test

// This file is the timing model by brute force: a history for every byte, and
// the whole nest of loops remembered with every access. It shares nothing with
// the clock or the profiler but the reading of events.

import (
	"slices"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

type refLoop struct {
	id                       uint32
	start, finish, iteration uint64
	open, parallel           bool
	free                     []uint64
	processor                int
}

// A refPlace is one iteration, within the iteration of the loop around it.
type refPlace struct {
	loop      *refLoop
	iteration uint64
	outer     *refPlace
}

type refAccess struct {
	time  uint64
	site  uint32
	place *refPlace
	// passed marks an argument or a result. If a loop carries it, that is reported at the call.
	passed bool
}

type refByte struct {
	write *refAccess
	reads []*refAccess
}

type refCall struct {
	function     uint32
	time, finish uint64
	depth        int
	first        *refCall
}

type refKey struct {
	loop         uint32
	kind         trace.Dependence
	variable     string
	register     bool
	source, sink trace.Position
}

type refRow struct{ count, least, greatest uint64 }

type reference struct {
	program  *trace.Program
	machine  *machine.Machine
	question analysis.Question
	code     trace.Code
	nest     trace.Nest

	now, sequential uint64
	whole           refLoop
	loops           []*refLoop
	place           *refPlace
	calls           []*refCall
	memory          map[uint64]*refByte
	statics         trace.Statics
	slots           []*refAccess
	ports           [trace.Ports]*refAccess

	rows    map[refKey]*refRow
	counted map[refKey]bool // by the access in progress
}

func newReference(p *trace.Program, m *machine.Machine, q analysis.Question) *reference {
	r := &reference{program: p, machine: m, question: q, memory: map[uint64]*refByte{}, rows: map[refKey]*refRow{}, counted: map[refKey]bool{}}
	r.code = trace.NewCode(p, m, func(_ trace.Step, in *trace.Instruction) bool { return q.Model.Adapt(p, in) })
	r.nest = trace.NewNest(p, r)
	return r
}

func (r *reference) Consume(events []trace.Event) error { return r.code.Interpret(events, r.step) }

func (r *reference) Finish() error {
	r.nest.Close()
	r.now = max(r.now, r.whole.finish)
	return nil
}

func (r *reference) step(in *trace.Instruction, payload uint64) error {
	ticks := in.Ticks
	switch in.Kind {
	case trace.Ticks:
		ticks += payload
	case trace.Bulk:
		ticks += r.machine.Bulk(machine.Class(in.A), r.nest.SizeOf(in))
	}
	r.now, r.sequential = r.now+ticks, r.sequential+ticks
	r.slots = trace.Slots(&r.nest, r.slots)
	clear(r.counted)
	switch slots := r.slots[r.nest.Base:]; in.Kind {
	case trace.Read:
		r.read(in.A, payload, r.bytes(payload, r.nest.SizeOf(in)))
	case trace.Write, trace.Release, trace.Free:
		if in.Kind != trace.Free {
			r.write(in.A, payload, r.bytes(payload, r.nest.SizeOf(in)))
		}
		for i := uint64(0); i < r.nest.SizeOf(in) && in.Kind != trace.Write; i++ {
			delete(r.memory, payload+i)
		}
	case trace.Static:
		r.statics.Add(payload, r.nest.Size)
	case trace.Use:
		r.wait(trace.Flow, slots[in.B], slots[in.B], in.A, 0)
	case trace.Define:
		slots[in.B] = &refAccess{time: r.now, site: in.A, place: r.place}
	case trace.Copy:
		slots[in.B] = slots[in.A]
	case trace.Clear:
		slots[in.B] = nil
	case trace.Send:
		if r.ports[in.A] = nil; slots[in.B] != nil {
			r.ports[in.A] = &refAccess{slots[in.B].time, slots[in.B].site, slots[in.B].place, true}
		}
	case trace.Receive:
		slots[in.B], r.ports[in.A] = r.ports[in.A], nil
	default:
		return r.nest.Follow(in, payload)
	}
	return nil
}

func (r *reference) bytes(address, size uint64) (all []*refByte) {
	for a := address; a < address+size; a++ {
		if r.memory[a] == nil {
			r.memory[a] = &refByte{}
		}
		all = append(all, r.memory[a])
	}
	return all
}

func (r *reference) read(site uint32, address uint64, bytes []*refByte) {
	for _, b := range bytes {
		r.wait(trace.Flow, b.write, b.write, site, address)
	}
	here := &refAccess{time: r.now, site: site, place: r.place}
	for _, b := range bytes {
		if r.question.Model != trace.Exact {
			b.reads = nil
		}
		b.reads = append(b.reads, here)
	}
}

func (r *reference) write(site uint32, address uint64, bytes []*refByte) {
	for _, b := range bytes {
		if r.program.Sites[site].Register {
			break
		}
		r.wait(trace.Output, b.write, b.write, site, address)
		for _, read := range b.reads {
			r.wait(trace.Anti, read, b.reads[len(b.reads)-1], site, address)
		}
	}
	here := &refAccess{time: r.now, site: site, place: r.place}
	for _, b := range bytes {
		*b = refByte{write: here}
	}
}

// carrier finds the outermost open loop in another iteration of which an access lay.
func carrier(a *refAccess) (loop *refLoop, distance uint64) {
	for p := a.place; p != nil; p = p.outer {
		if p.loop.open && p.iteration != p.loop.iteration {
			loop, distance = p.loop, p.loop.iteration-p.iteration
		}
	}
	return loop, distance
}

// wait measures a distance only if the source lay in the same iteration as the latest access of its kind.
func (r *reference) wait(kind trace.Dependence, source, latest *refAccess, site uint32, address uint64) {
	if source == nil {
		return
	}
	from, to, q := &r.program.Sites[source.site], &r.program.Sites[site], &r.question
	loop, distance := carrier(source)
	until := source.time
	if loop != nil && !source.passed {
		latestLoop, latestDistance := carrier(latest)
		r.note(refKey{loop.id, kind, trace.VariableOf(from, to), to.Register, from.Position, to.Position}, distance, latestLoop == loop && latestDistance == distance)
	}
	if loop != nil && kind == trace.Flow && loop.parallel {
		until += q.SyncCost
	}
	form, lifetime := map[bool]string{true: "element", false: "variable"}[to.Element], "dynamic"
	if to.Static || r.statics.Contain(address) {
		lifetime = "static"
	}
	dropped := slices.ContainsFunc(q.Ignore, func(class string) bool { return slices.Contains([]string{"all", kind.String(), form, lifetime}, class) })
	if q.Loop != "" {
		dropped = dropped && loop != nil && r.program.Loops[loop.id].Name == q.Loop
	}
	if !dropped || kind == trace.Flow && loop == nil {
		r.now = max(r.now, until)
	}
}

func (r *reference) note(key refKey, distance uint64, measured bool) {
	if r.rows[key] == nil {
		r.rows[key] = &refRow{}
	}
	row := r.rows[key]
	if !r.counted[key] {
		row.count, r.counted[key] = row.count+1, true
	}
	if measured {
		if row.greatest = max(row.greatest, distance); row.least == 0 || distance < row.least {
			row.least = distance
		}
	}
}

func (r *reference) innermostParallel() *refLoop {
	for _, l := range slices.Backward(r.loops) {
		if l.parallel {
			return l
		}
	}
	return &r.whole
}

func (r *reference) BeginLoop(id uint32) {
	q := &r.question
	l := &refLoop{id: id, start: r.now, finish: r.now, open: true}
	if q.Strategy&sim.Dataflow != 0 && len(r.loops) > 0 {
		l.start = r.loops[len(r.loops)-1].start
	}
	l.parallel = q.Strategy&(sim.Doacross|sim.Dataflow) != 0 && (q.Only == nil || slices.Contains(q.Only, r.program.Loops[id].Name)) &&
		(q.Procs == 0 || r.innermostParallel() == &r.whole)
	l.free = slices.Repeat([]uint64{l.start}, q.Procs)
	r.loops, r.place = append(r.loops, l), &refPlace{l, 0, r.place}
}

func (r *reference) Iterate() {
	l, finished := r.loops[len(r.loops)-1], r.now
	l.iteration++
	r.place = &refPlace{l, l.iteration, r.place.outer}
	if !l.parallel {
		return
	}
	l.finish, r.now = max(l.finish, finished), l.start
	if len(l.free) > 0 {
		l.free[l.processor] = finished
		if l.processor = slices.Index(l.free, slices.Min(l.free)); r.question.Assign == sim.Cyclic {
			l.processor = int(l.iteration-1) % len(l.free)
		}
		r.now = l.free[l.processor]
	}
	r.now += r.question.TaskCost
}

func (r *reference) EndLoop(bool) {
	l := r.loops[len(r.loops)-1]
	r.loops, r.place, l.open = r.loops[:len(r.loops)-1], r.place.outer, false
	if l.parallel {
		r.now = max(r.now, l.finish)
	}
}

func (r *reference) newSegment() {
	region := r.innermostParallel()
	region.finish, r.now = max(region.finish, r.now), region.start
}

func (r *reference) Enter(function uint32) {
	call := &refCall{function: function, time: r.now, depth: len(r.loops)}
	same := slices.IndexFunc(r.calls, func(c *refCall) bool { return c.function == function && c.depth == call.depth })
	if r.question.Strategy&sim.Calls != 0 {
		r.newSegment()
	} else if r.question.Strategy&sim.Recursive != 0 && same >= 0 {
		call.first = r.calls[same]
		r.now = min(r.now, call.first.time)
	}
	r.calls = append(r.calls, call)
}

func (r *reference) Leave() {
	call := r.calls[len(r.calls)-1]
	if r.calls = r.calls[:len(r.calls)-1]; call.first != nil {
		call.first.finish, r.now = max(call.first.finish, r.now), call.time
	}
	if r.now = max(r.now, call.finish); r.question.Strategy&sim.Calls != 0 {
		r.newSegment()
	}
}
