package interchange

// This file buffers one invocation of a nest, cut into pieces.

import (
	"slices"

	"github.com/headroom/headroom/core/trace"
)

const (
	// maxEvents limits the events and iterations of one invocation.
	maxEvents = 1 << 25
	// A text trace does not say what is loop control. Between the loops, a
	// stretch that writes nothing and takes no more ticks than this counts as that.
	maxControlTicks = 16
)

type role uint8

const (
	head role = iota // from the start of an iteration to the next loop of the nest
	body             // an iteration of the innermost loop
	tail             // from the end of that loop to the end of the iteration
	test             // a failing test
)

// none stands for a piece that is missing, and whole for the one that holds the outermost loop.
const (
	none  = -1
	whole = 0
)

// A piece is a stretch of events. A head or a body also stands for its iteration.
type piece struct {
	// counter leaves out the terms that are constant in the invocation.
	counter int64
	start   uint32
	// rank is the place in the new order.
	rank uint32
	// owner is the iteration that a tail belongs to, or that any other piece's loop lies in.
	owner int32
	// tail and innerTest are those of a head.
	tail, innerTest int32
	level           int8
	role            role
}

// A handler is given a run as a buffer divides it.
type handler interface {
	// observe sees every step in the original order.
	observe(step *trace.Step, payload uint64)
	outside(e trace.Event)
	invocation() error
}

// A buffer is the part of a sink that finds the nest's invocations.
type buffer struct {
	*Nest
	derived *derived
	handler handler
	run     trace.Nest
	// loops and calls count those that are open, and the others those that were at the nest's start.
	loops, calls, loopsOutside, callsOutside int

	events []trace.Event
	pieces []piece
	open   []openLevel
	// statements says which heads and tails are more than loop control.
	statements [][tail + 1]bool
	// trips are those of each level's first invocation, or none.
	trips []int64
}

type openLevel struct {
	owner, iteration int32
	trips            int64
}

func (b *buffer) init(n *Nest, d *derived, h handler) {
	b.Nest, b.derived, b.handler, b.run = n, d, h, trace.NewNest(n.Program, b)
}

// BeginLoop implements trace.Follower.
func (b *buffer) BeginLoop(uint32) { b.loops++ }

// Iterate implements trace.Follower.
func (b *buffer) Iterate() {}

// EndLoop implements trace.Follower.
func (b *buffer) EndLoop(bool) { b.loops-- }

// Enter implements trace.Follower.
func (b *buffer) Enter(uint32) { b.calls++ }

// Leave implements trace.Follower.
func (b *buffer) Leave() { b.calls-- }

func (b *buffer) inside() bool { return len(b.open) > 0 }

func (b *buffer) consume(events []trace.Event) error {
	for _, e := range events {
		if int(e.Op()) >= len(b.derived.cuts) || e.Op() == 0 {
			return trace.ErrCorrupt
		}
		for _, op := range b.derived.cuts[e.Op()] {
			if err := b.take(trace.NewEvent(op, e.Payload())); err != nil {
				return err
			}
		}
	}
	if len(b.events)+len(b.pieces) > maxEvents {
		return refuse("one invocation of %s has more than %d million events and iterations; try a smaller input", b.info(0).Name, maxEvents/1_000_000)
	}
	return nil
}

func (b *buffer) take(e trace.Event) error {
	steps := b.derived.Ops[e.Op()]
	atLevel := b.inside() && b.calls == b.callsOutside && b.loops == b.loopsOutside+len(b.open)
	for i := range steps {
		step := &steps[i]
		b.handler.observe(step, e.Payload())
		switch step.Kind {
		case trace.Loop, trace.Iter, trace.End, trace.Call, trace.Return, trace.Unwind, trace.Size:
			if err := b.run.Follow(&trace.Instruction{Kind: step.Kind, A: step.A, B: step.B}, e.Payload()); err != nil {
				return err
			}
			if step.Kind == trace.Unwind && b.inside() && b.calls <= b.callsOutside {
				return b.leftEarly()
			}
		}
	}
	if len(steps) == 1 {
		switch step := steps[0]; {
		case step.Kind == trace.Loop && step.A == b.Loops[0]:
			return b.beginNest()
		case !atLevel:
		case step.Kind == trace.Loop && len(b.open) < len(b.Loops) && step.A == b.Loops[len(b.open)]:
			return b.beginLevel()
		case step.Kind == trace.Iter:
			b.iterate()
			return nil
		case step.Kind == trace.End:
			return b.endLevel(step.A == trace.FailedTest)
		}
	}
	if b.inside() {
		b.events = append(b.events, e)
	} else {
		b.handler.outside(e)
	}
	return nil
}

func (b *buffer) finish() error {
	if b.inside() {
		return b.leftEarly()
	}
	return nil
}

func (b *buffer) leftEarly() error {
	return refuse("the run left %s in the middle, by a jump, an exit or a crash", b.info(0).Name)
}

func (b *buffer) beginNest() error {
	if b.inside() {
		return refuse("%s runs again inside itself, through recursion", b.info(0).Name)
	}
	b.loopsOutside, b.callsOutside = b.loops-1, b.calls
	b.events, b.pieces, b.trips = b.events[:0], b.pieces[:0], b.trips[:0]
	for range b.Loops {
		b.trips = append(b.trips, none)
	}
	b.open = append(b.open, openLevel{owner: b.add(piece{level: -1, owner: none}), iteration: none})
	return nil
}

func (b *buffer) beginLevel() error {
	owner := b.open[len(b.open)-1].iteration
	if owner == none || b.pieces[owner].tail != none {
		return refuse("%s does not run exactly once in each iteration of %s", b.info(len(b.open)).Name, b.info(len(b.open)-1).Name)
	}
	b.open = append(b.open, openLevel{owner: owner, iteration: none})
	return nil
}

func (b *buffer) add(p piece) int32 {
	p.start, p.tail, p.innerTest = uint32(len(b.events)), none, none
	b.pieces = append(b.pieces, p)
	return int32(len(b.pieces) - 1)
}

func (b *buffer) iterate() {
	level := len(b.open) - 1
	open := &b.open[level]
	p := piece{level: int8(level), owner: open.owner, counter: open.trips * b.step(level)}
	if l := b.info(level).Level; l != nil {
		for up, slope := range l.Slopes[:min(level, len(l.Slopes))] {
			p.counter += slope * b.pieces[b.open[level-1-up].iteration].counter
		}
	}
	if level == b.innermost() {
		p.role = body
	}
	open.iteration = b.add(p)
	open.trips++
}

func (b *buffer) endLevel(failedTest bool) error {
	level := len(b.open) - 1
	open := b.open[level]
	switch {
	case failedTest && open.iteration != none:
		b.pieces[open.iteration].role, b.pieces[open.owner].innerTest = test, open.iteration
	case !b.Program.Handwritten:
		return b.leftEarly()
	case b.trips[level] != none && b.trips[level] != open.trips:
		return refuse("the trips of %s vary, and a text trace does not say where each row begins; use the program or a .hrt file", b.info(level).Name)
	}
	b.open, b.trips[level] = b.open[:level], open.trips
	if level > 0 {
		added := b.add(piece{level: int8(level - 1), owner: open.owner, role: tail})
		b.pieces[open.owner].tail = added
		return nil
	}
	b.findStatements()
	err := b.handler.invocation()
	if len(b.events) > maxEvents/32 { // other nests may want the room
		b.events, b.pieces = nil, nil
	}
	return err
}

func (b *buffer) findStatements() {
	b.statements = slices.Grow(b.statements[:0], len(b.Loops))[:len(b.Loops)]
	clear(b.statements)
	if !b.Program.Handwritten {
		for level := range b.innermost() {
			inner := b.info(level + 1).Level
			b.statements[level][head], b.statements[level][tail] = inner.Before, inner.After
		}
		return
	}
	for id, p := range b.pieces {
		if id != whole && (p.role == head || p.role == tail) && b.doesWork(int32(id)) {
			b.statements[p.level][p.role] = true
		}
	}
}

func (b *buffer) doesWork(id int32) bool {
	var ticks uint64
	for _, e := range b.eventsOf(id) {
		switch b.derived.Ops[e.Op()][0].Kind {
		case trace.Ticks:
			ticks += e.Payload()
		case trace.Read, trace.Size:
		default:
			return true
		}
	}
	return ticks > maxControlTicks
}

func (b *buffer) eventsOf(id int32) []trace.Event {
	if int(id)+1 == len(b.pieces) {
		return b.events[b.pieces[id].start:]
	}
	return b.events[b.pieces[id].start:b.pieces[id+1].start]
}

// isControl reports whether a piece only counts and tests.
func (b *buffer) isControl(id int32) bool {
	p := &b.pieces[id]
	return id != whole && (p.role == test || p.role != body && !b.statements[p.level][p.role])
}

// iterationAt finds the iteration of a level that a piece lies in.
func (b *buffer) iterationAt(id int32, level int) int32 {
	for int(b.pieces[id].level) > level || b.pieces[id].role == tail {
		id = b.pieces[id].owner
	}
	return id
}
