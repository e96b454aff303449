package depend

// This file is the cached cases of Profiler.step as machine code.

import (
	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/x86"
)

// The registers of an access: the cell's two words, and their zones. To measure
// a distance, the first pair holds a stamp and its zone, and the cell's address gives way to the row's.
const (
	wordA, zoneA = x86.DX, x86.SI
	wordB, zoneB = x86.BX, x86.DI
	rowReg       = shadow.CellReg
)

type templates struct {
	*trace.Builder
	profiler *Profiler
	nest     trace.NestCode
	memory   *shadow.Code

	self       x86.View[Profiler]
	top        x86.View[zone]
	transition x86.View[transition]
	stamp      x86.Reg
	x, y       x86.Reg // scratch
	slots      x86.Mem // points to the running function's
	scramble   x86.Mem

	// subroutines
	findZoneA, findZoneB, farDistance, scatter, newSegment *x86.Label
}

func (d *Profiler) templates(b *trace.Builder) trace.Templates {
	t := &templates{
		Builder: b, profiler: d, memory: shadow.NewCode(b, d.memory), stamp: b.Pin(), x: b.Pin(), y: b.Pin(), slots: b.Word(0), scramble: b.Word(scramble),
		self: x86.View[Profiler]{Reg: b.Pin(), Like: d}, top: x86.ViewOf[zone](b.Pin()), transition: x86.ViewOf[transition](b.Pin()),
	}
	t.nest = trace.NewNestCode(b, t.self, &d.nest)
	t.findZoneA, t.findZoneB = t.writeFindZone(wordA, zoneA), t.writeFindZone(wordB, zoneB)
	t.farDistance, t.scatter, t.newSegment = t.writeFarDistance(), t.writeScatter(), t.writeNewSegment()
	return t
}

// Load implements trace.Templates.
func (t *templates) Load() {
	d := t.profiler
	t.Mov(t.self.Reg, x86.AddressOf(d))
	t.Mov(t.stamp, t.self.Field(&d.stamp))
	t.Element(t.top.Reg, t.self.Slice(&d.zones), t.self.Field(&d.top), 0, t.top.Size())
	t.findSlots()
	t.memory.Load()
}

// Save implements trace.Templates.
func (t *templates) Save() {
	t.Mov(t.self.Field(&t.profiler.stamp), t.stamp)
	t.Copy(t.self.Field(&t.profiler.top), t.top.Field(&t.top.Like.index))
}

func (t *templates) findSlots() {
	t.nest.Slots(x86.CX, t.self.Slice(&t.profiler.slots), x86.ViewOf[register](0).Size())
	t.Mov(t.slots, x86.CX)
}

// BeginOp implements trace.Templates.
func (t *templates) BeginOp() { t.memory.Prefetch() }

// Emit implements trace.Templates.
func (t *templates) Emit(in *trace.Instruction) *trace.Instruction {
	switch {
	case in.Kind == trace.Work:
	case (in.Kind == trace.Read || in.Kind == trace.Write) && in.Plain:
		t.access(in)
	case in.Kind == trace.Use:
		t.use(in)
	case in.Kind == trace.Define, in.Kind == trace.Copy, in.Kind == trace.Clear:
		t.move(in)
	case in.BeginsLoop():
		t.beginLoop(in.A)
		return in.Next() // nothing lies before the first iteration, so it needs no stamp of its own
	case in.Kind == trace.Iter:
		t.iterate()
	case in.Kind == trace.End:
		t.endLoop()
	case in.Kind == trace.Size:
		t.nest.Size()
	case in.Kind == trace.Free:
		t.memory.Forget(t.nest.SizeOf(in))
	case in.Kind == trace.Call:
		t.nest.NeedSlots(t.self.Slice(&t.profiler.slots))
		t.nest.Call(in.A)
		t.findSlots()
	case in.Kind == trace.Return:
		t.nest.Return()
		t.findSlots()
	default:
		return nil
	}
	return in
}

// lookUp finds the transition for an access key in a register, and the zones' key in x.
func (t *templates) lookUp(access x86.Reg, otherwise *x86.Label) {
	entry := t.transition
	t.Mov(entry.Reg, access)
	t.MulBy(entry.Reg, t.scramble)
	t.Add(entry.Reg, t.x)
	t.Shr(entry.Reg, 64-cacheBits)
	t.Shl(entry.Reg, transitionBits)
	t.Add(entry.Reg, t.self.Reg) // the cache opens the profiler
	t.If(access, x86.Unequal, entry.Field(&entry.Like.access), otherwise)
	t.If(t.x, x86.Unequal, entry.Field(&entry.Like.zones), otherwise)
}

func (t *templates) access(in *trace.Instruction) {
	cell, habits, exit := x86.ViewOf[shadow.Cell](shadow.CellReg), t.profiler.habitsOf(in), t.Exit()
	t.memory.Find(in.Tag)
	retry := t.Here()
	t.Mov(wordA, cell.Field(&cell.Like.A))
	if t.Mov(wordB, cell.Field(&cell.Like.B)); len(habits) > 0 {
		t.Mov(zoneB, t.self.Slice(&t.profiler.zones).Data)
	}
	unmatched := t.memory.Unmatched(in.Tag, retry, exit)
	t.byHabit(habits, func(h *habit, otherwise *x86.Label) { t.accessAsUsual(in, h, otherwise) }, func() {
		t.If(wordA, x86.Equal, x86.Imm(0), unmatched)
		t.findTransition(in, exit)
		t.update(in, cell.Field(&cell.Like.A), cell.Field(&cell.Like.B))
		if t.countFromWrite(); in.Kind == trace.Write {
			t.countFromReads()
		}
	})
}

// findTransition keeps both words, and finds their zones.
func (t *templates) findTransition(in *trace.Instruction, exit *x86.Label) {
	written, read := x86.ViewOf[zone](zoneA), x86.ViewOf[zone](zoneB)
	t.guessZone(wordA, zoneA, t.findZoneA)
	t.guessZone(wordB, zoneB, t.findZoneB)
	t.Mov(t.x, written.Field(&written.Like.ofWrite))
	t.Add(t.x, read.Field(&read.Like.ofRead))
	t.Mov(t.y, wordB)
	t.Shl(t.y.Low32(), stampShift)
	t.Mov(t.y.Low16(), wordA.Low16())
	t.Or(t.y, t.Word(keyOf(in)))
	t.lookUp(t.y, exit)
}

func (t *templates) update(in *trace.Instruction, cellA, cellB x86.Mem) {
	t.Mov(t.x, t.transition.Field(&t.transition.Like.a))
	if t.Mov(t.y, t.transition.Field(&t.transition.Like.b)); in.Kind == trace.Read {
		t.Xor(t.x, wordA)
		t.Or(t.y, t.stamp)
	} else {
		t.Lea(t.x, t.x.At(int(in.Tag)).Index(t.stamp, 1))
	}
	t.Mov(cellA, t.x)
	t.Mov(cellB, t.y)
}

func (t *templates) countFromWrite() {
	var done x86.Label
	t.Mov(rowReg, t.transition.Field(&t.transition.Like.fromWrite))
	t.Test(rowReg, rowReg)
	t.JumpOn(x86.Zero, &done)
	t.count()
	t.Bind(&done)
}

func (t *templates) countFromReads() {
	const left = wordB
	var done, counted x86.Label
	antis, anti, row := t.transition.Slice(&t.transition.Like.fromReads), x86.ViewOf[antiRow](zoneB), x86.ViewOf[row](rowReg)
	t.Mov(wordA, wordB)
	t.Mov(left, antis.Len)
	t.Test(left, left)
	t.JumpOn(x86.Zero, &done)
	t.Mov(zoneA, zoneB)
	t.Mov(anti.Reg, antis.Data)
	each := t.Here()
	t.Mov(rowReg, anti.Field(&anti.Like.row))
	t.If(anti.Field(&anti.Like.measured), x86.Equal, x86.Imm(0), t.Cold(func() {
		t.Add(row.Field(&row.Like.unmeasured), x86.Imm(1))
		t.Jump(&counted)
	}))
	t.count()
	t.Bind(&counted)
	t.Add(anti.Reg, x86.Imm(anti.Size()))
	t.Sub(left, x86.Imm(1))
	t.JumpOn(x86.NotZero, each)
	t.Bind(&done)
}

// slot gives the words of a slot, once CX points to the running function's.
func slot(index uint32) (stamp, site x86.Mem) {
	r := x86.ViewOf[register](x86.CX)
	return r.Field(&r.Like.stamp).Plus(int(index) * r.Size()), r.Field(&r.Like.site).Plus(int(index) * r.Size())
}

func (t *templates) move(in *trace.Instruction) {
	stamp, site := slot(in.B)
	t.Mov(x86.CX, t.slots)
	switch in.Kind {
	case trace.Define:
		t.Mov(stamp, t.stamp)
		t.Mov(site, x86.Imm(in.A))
	case trace.Clear:
		t.Mov(stamp, x86.Imm(0))
	case trace.Copy:
		fromStamp, fromSite := slot(in.A)
		t.Mov(t.x, fromStamp)
		t.Mov(t.y, fromSite)
		t.Mov(stamp, t.x)
		t.Mov(site, t.y)
	}
}

func (t *templates) use(in *trace.Instruction) {
	var done x86.Label
	stamp, site := slot(in.B)
	written, exit := x86.ViewOf[zone](zoneA), t.Exit()
	t.Mov(x86.CX, t.slots)
	t.Mov(wordA, stamp)
	t.If(wordA, x86.AtLeast, t.top.Field(&t.top.Like.from), &done)
	t.If(wordA, x86.Equal, x86.Imm(0), &done)
	t.byHabit(t.profiler.habitsOf(in), func(h *habit, otherwise *x86.Label) { t.useAsUsual(in, h, otherwise) }, func() {
		t.guessZone(wordA, zoneA, t.findZoneA)
		t.Test(written.Field(&written.Like.label), x86.Imm(1))
		t.JumpOn(x86.Zero, &done)
		t.Mov(t.y, site)
		t.Or(t.y, t.Word(keyOf(in)))
		t.Mov(t.x, written.Field(&written.Like.ofWrite))
		t.lookUp(t.y, exit)
		t.countFromWrite()
	})
	t.Bind(&done)
}

// count is Profiler.count for the stamp in wordA. It changes only x and y.
func (t *templates) count() {
	var measured, done x86.Label
	z, row := x86.ViewOf[zone](zoneA), x86.ViewOf[row](rowReg)
	t.If(wordA, x86.Below, z.Field(&z.Like.start), t.Cold(func() {
		t.Call(t.farDistance)
		t.Jump(&measured)
	}))
	t.Mov(t.x, z.Field(&z.Like.from).Plus(z.Size()))
	t.Sub(t.x, wordA)
	t.Sub(t.x, x86.Imm(1))
	t.Mov(t.y, z.Field(&z.Like.shift))
	t.ShrBy(t.x, t.x, t.y)
	t.Add(t.x, x86.Imm(1))
	t.Bind(&measured)
	t.If(t.x, x86.Unequal, row.Field(&row.Like.usual), t.Cold(func() {
		t.Call(t.scatter)
		t.Jump(&done)
	}))
	t.Add(row.Field(&row.Like.atUsual), x86.Imm(1))
	t.Bind(&done)
}
