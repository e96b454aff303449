package sim

// This file is the common cases of Clock.step, and of the strategies, as machine code.

import (
	"slices"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/x86"
)

// templates serve a clock without an observer, so they leave marks and sites alone.
type templates struct {
	*trace.Builder
	clock  *Clock
	nest   trace.NestCode
	memory *shadow.Code

	self       x86.View[Clock]
	loop       x86.View[invocation] // the innermost
	slots      x86.View[origin]     // the running function's
	now        x86.Reg
	sequential trace.Counter
	stamps     bool
	// These say whether some loop may run in parallel, and some in sequence.
	someParallel, someSequential bool
}

func (c *Clock) templates(b *trace.Builder) trace.Templates {
	s := &c.scenario
	t := &templates{
		Builder: b, clock: c, memory: shadow.NewCode(b, c.memory), now: b.Pin(), stamps: c.detail == withStamps,
		self: x86.View[Clock]{Reg: b.Pin(), Like: c}, loop: x86.ViewOf[invocation](b.Pin()), slots: x86.ViewOf[origin](b.Pin()),
		someParallel: s.Strategy&(Doacross|Dataflow) != 0,
	}
	t.someSequential = !t.someParallel || s.Only != nil || s.Procs > 0
	t.nest, t.sequential = trace.NewNestCode(b, t.self, &c.nest), b.Counter(t.self.Field(&c.sequential))
	return t
}

// Load implements trace.Templates.
func (t *templates) Load() {
	c := t.clock
	t.Mov(t.self.Reg, x86.AddressOf(c))
	t.Mov(t.now, t.self.Field(&c.now.time))
	t.Element(t.loop.Reg, t.loops(), t.loops().Len, -1, t.loop.Size())
	t.findSlots()
	t.memory.Load()
}

// Save implements trace.Templates.
func (t *templates) Save() { t.Mov(t.self.Field(&t.clock.now.time), t.now) }

func (t *templates) loops() x86.Slice { return t.self.Slice(&t.clock.loops) }

func (t *templates) findSlots() {
	t.nest.Slots(t.slots.Reg, t.self.Slice(&t.clock.slots), t.slots.Size())
}

// BeginOp implements trace.Templates.
func (t *templates) BeginOp() { t.memory.Prefetch() }

// Emit implements trace.Templates.
func (t *templates) Emit(in *trace.Instruction) *trace.Instruction {
	s, ticks := &t.clock.scenario, in.Ticks
	if in.Kind == trace.Bulk && in.B != 0 {
		ticks += s.Machine.Bulk(machine.Class(in.A), uint64(in.B))
	}
	if !t.covers(in) || ticks > trace.MaxTemplateTicks {
		return nil
	}
	switch in.Kind {
	case trace.Read:
		t.read(in)
	case trace.Write:
		t.write(in)
	case trace.Use:
		t.Mov(x86.DX, t.slot(in.B).time)
		t.waitFor(in, t.mayDrop(in, trace.Flow), s.SyncCost)
	case trace.Loop:
		t.beginLoop(in)
		in = in.Next()
	case trace.Iter:
		t.iterate(in)
	case trace.End:
		t.endLoop(in)
	default:
		t.keepBooks(in)
		t.work(ticks)
		t.move(in)
	}
	t.Count(t.sequential, ticks)
	return in
}

func (t *templates) covers(in *trace.Instruction) bool {
	s := &t.clock.scenario
	switch in.Kind {
	case trace.Read, trace.Write:
		return in.Plain
	case trace.Loop:
		return in.BeginsLoop() && in.Next().Ticks == 0 && (!t.mayBeParallel(in.A) || s.Procs == 0 && s.TaskCost == 0)
	case trace.Call, trace.Return:
		return s.Strategy&(Calls|Recursive) == 0
	case trace.Bulk:
		return in.B != 0
	case trace.Release, trace.Ticks, trace.Static, trace.Unwind:
		return false
	}
	return true
}

func (t *templates) mayBeParallel(loop uint32) bool {
	return t.someParallel && (t.clock.scenario.Only == nil || t.clock.scenario.Only[loop])
}

func (t *templates) work(ticks Tick) {
	if ticks > 0 {
		t.Add(t.now, x86.Imm(ticks))
	}
}

// keepBooks takes the instructions that move no clock.
func (t *templates) keepBooks(in *trace.Instruction) {
	switch in.Kind {
	case trace.Size:
		t.nest.Size()
	case trace.Free:
		t.memory.Forget(t.nest.SizeOf(in))
	case trace.Call:
		t.nest.NeedSlots(t.self.Slice(&t.clock.slots))
		t.nest.Call(in.A)
		t.findSlots()
	case trace.Return:
		t.nest.Return()
		t.findSlots()
	}
}

// An originPlace is where an origin lies.
type originPlace struct{ time, stamp x86.Mem }

func (t *templates) slot(index uint32) originPlace {
	s, offset := t.slots, int(index)*t.slots.Size()
	return originPlace{s.Field(&s.Like.time).Plus(offset), s.Field(&s.Like.stamp).Plus(offset)}
}

func (t *templates) port(index uint32) originPlace {
	port := &t.clock.ports[index]
	return originPlace{t.self.Field(&port.time), t.self.Field(&port.stamp)}
}

func (t *templates) move(in *trace.Instruction) {
	set := func(to originPlace, time, stamp x86.Operand) {
		if t.Copy(to.time, time); t.stamps {
			t.Copy(to.stamp, stamp)
		}
	}
	switch in.Kind {
	case trace.Define:
		set(t.slot(in.B), t.now, t.self.Field(&t.clock.stamp))
	case trace.Copy:
		set(t.slot(in.B), t.slot(in.A).time, t.slot(in.A).stamp)
	case trace.Clear:
		set(t.slot(in.B), x86.Imm(0), x86.Imm(0))
	case trace.Send:
		set(t.port(in.A), t.slot(in.B).time, t.slot(in.B).stamp)
	case trace.Receive:
		set(t.slot(in.B), t.port(in.A).time, t.port(in.A).stamp)
		set(t.port(in.A), x86.Imm(0), x86.Imm(0))
	}
}

// mayDrop reports whether some Drop takes some of an access's dependences of these kinds.
func (t *templates) mayDrop(in *trace.Instruction, kinds trace.Dependence) bool {
	return slices.ContainsFunc(t.clock.drops[in.A], func(d *Drop) bool { return d.Kinds&kinds != 0 })
}

// mustDrop reports whether some Drop takes all of a write's dependences of one kind.
func (t *templates) mustDrop(in *trace.Instruction, kind trace.Dependence) bool {
	return slices.ContainsFunc(t.clock.drops[in.A], func(d *Drop) bool { return d.Kinds&kind != 0 && d.Carrier == nil && d.Lifetime == AnyObject })
}

// waitFor does an instruction's work, then waits until DX. A wait that may be dropped or cost more exits.
func (t *templates) waitFor(in *trace.Instruction, mayDrop bool, syncCost Tick) {
	if mayDrop || syncCost > 0 {
		t.Mov(x86.BX, x86.Imm(syncCost))
		t.Add(x86.DX, x86.BX)
		t.Lea(x86.BX, t.now.At(int(in.Ticks)))
		t.If(x86.DX, x86.Above, x86.BX, t.Exit())
		t.work(in.Ticks)
		return
	}
	t.work(in.Ticks)
	t.Max(t.now, x86.DX)
}

// findCell leaves the time of the last write in DX.
func (t *templates) findCell(in *trace.Instruction) x86.View[history] {
	cell := x86.ViewOf[history](shadow.CellReg)
	t.memory.Find(in.Tag)
	retry := t.Here()
	t.Mov(x86.DX, cell.Field(&cell.Like.A))
	t.Xor(x86.DX, x86.Imm(in.Tag))
	t.Test(x86.DX.Low8(), x86.Imm(shadow.TagMask))
	t.JumpOn(x86.NotZero, t.memory.Unmatched(in.Tag, retry, t.Exit()))
	t.Shr(x86.DX, shadow.TagBits)
	return cell
}

func (t *templates) read(in *trace.Instruction) {
	cell := t.findCell(in)
	reads := cell.Field(&cell.Like.B)
	t.waitFor(in, t.mayDrop(in, trace.Flow), t.clock.scenario.SyncCost)
	if t.clock.earlierReads == 0 {
		t.Mov(reads, t.now)
	} else {
		t.raise(reads, t.now)
	}
}

// raise changes BX.
func (t *templates) raise(word x86.Mem, to x86.Reg) {
	t.Mov(x86.BX, word)
	t.Max(x86.BX, to)
	t.Mov(word, x86.BX)
}

func (t *templates) write(in *trace.Instruction) {
	cell, waits := t.findCell(in), trace.Anti|trace.Output
	if t.mustDrop(in, trace.Output) {
		waits &^= trace.Output
		t.Xor(x86.DX, x86.DX)
	}
	if t.mustDrop(in, trace.Anti) {
		waits &^= trace.Anti
	} else {
		t.Max(x86.DX, cell.Field(&cell.Like.B))
	}
	t.waitFor(in, t.mayDrop(in, waits), 0)
	t.Mul(x86.DX, t.now, 1<<shadow.TagBits)
	t.Or(x86.DX, x86.Imm(in.Tag))
	t.Mov(cell.Field(&cell.Like.A), x86.DX)
	t.Mov(cell.Field(&cell.Like.B), x86.Imm(0))
	if t.stamps {
		t.Mov(x86.DX, t.self.Field(&t.clock.stamp))
		t.Mov(cell.Field(&cell.Like.writeStamp), x86.DX)
	}
}

// advanceStamp leaves the new stamp in the innermost loop's word.
func (t *templates) advanceStamp(word *uint64) {
	if stamp := t.self.Field(&t.clock.stamp); t.stamps {
		t.Add(stamp, x86.Imm(1))
		t.Copy(t.loop.Field(word), stamp)
	}
}

// ownNow leaves Clock.ownNow, as it is after the instruction's work, in DX.
func (t *templates) ownNow(in *trace.Instruction) {
	t.Read(x86.DX, t.sequential, in.Ticks)
	t.Sub(x86.DX, t.self.Field(&t.clock.saved))
}

// beginLoop takes the first Iter too.
func (t *templates) beginLoop(in *trace.Instruction) {
	s, l, field := &t.clock.scenario, t.loop.Like, t.loop.Field
	t.NeedRoom(t.loops())
	t.nest.Loop(in.A)
	t.work(in.Ticks)
	start, region := t.now, x86.Operand(x86.Imm(0))
	if s.Strategy&(Dataflow|Calls) != 0 || s.Procs > 0 {
		var outermost x86.Label
		start, region = x86.SI, x86.DI
		t.Mov(start, t.now)
		t.Xor(region, region)
		t.If(t.loops().Len, x86.Equal, x86.Imm(0), &outermost)
		if t.Mov(region, field(&l.region)); s.Strategy&Dataflow != 0 {
			t.Mov(start, field(&l.start.time))
		}
		t.Bind(&outermost)
	}
	t.Add(t.loop.Reg, x86.Imm(t.loop.Size()))
	t.Add(t.loops().Len, x86.Imm(1))
	t.Mov(field(&l.loop), x86.Imm(in.A))
	t.Mov(field(&l.start.time), start)
	t.Mov(field(&l.finish.time), t.now)
	t.Mov(field(&l.own.ready), t.now)
	t.Mov(field(&l.own.longest), x86.Imm(0))
	t.Mov(field(&l.iterations), x86.Imm(1))
	t.advanceStamp(&l.firstStamp)
	t.advanceStamp(&l.iterationStamp)
	t.ownNow(in)
	t.Mov(field(&l.own.atStart), x86.DX)
	t.Mov(field(&l.own.atIteration), x86.DX)
	t.Mov(x86.DX, x86.AddressOf(&t.clock.result.Loops[in.A].open))
	t.Add(x86.DX.At(0), x86.Imm(1))
	if !t.mayBeParallel(in.A) {
		t.Mov(field(&l.parallel), x86.Imm(0))
		t.Mov(field(&l.region), region)
		return
	}
	t.Mov(field(&l.parallel), x86.Imm(1))
	if t.Copy(field(&l.region), t.loops().Len); start != t.now {
		t.Mov(t.now, start)
	}
}

// endIteration leaves Clock.ownNow in DX. It exits for a loop that has processors or tasks to keep.
func (t *templates) endIteration(in *trace.Instruction) {
	s, l, field := &t.clock.scenario, t.loop.Like, t.loop.Field
	if t.nest.NeedLoop(); s.Procs > 0 || s.TaskCost > 0 {
		t.If(field(&l.parallel), x86.Unequal, x86.Imm(0), t.Exit())
	}
	t.work(in.Ticks)
	t.ownNow(in)
	t.Mov(x86.SI, x86.DX)
	t.Sub(x86.SI, field(&l.own.atIteration))
	t.Mov(field(&l.own.atIteration), x86.DX)
	t.raise(field(&l.own.longest), x86.SI)
	var later x86.Label
	t.If(field(&l.iterations), x86.AtMost, x86.Imm(1), t.Cold(func() {
		t.Min(x86.SI, t.now)
		t.Mov(x86.BX, t.now)
		t.Sub(x86.BX, x86.SI)
		t.Mov(field(&l.own.ready), x86.BX)
		t.Jump(&later)
	}))
	t.Bind(&later)
}

func (t *templates) ifParallel(write func()) {
	var sequential x86.Label
	if t.someParallel && t.someSequential {
		t.If(t.loop.Field(&t.loop.Like.parallel), x86.Equal, x86.Imm(0), &sequential)
	}
	if t.someParallel {
		write()
	}
	t.Bind(&sequential)
}

func (t *templates) iterate(in *trace.Instruction) {
	l, field := t.loop.Like, t.loop.Field
	t.endIteration(in)
	t.advanceStamp(&l.iterationStamp)
	t.Add(field(&l.iterations), x86.Imm(1))
	t.ifParallel(func() {
		t.raise(field(&l.finish.time), t.now)
		t.Mov(t.now, field(&l.start.time))
	})
}

func (t *templates) endLoop(in *trace.Instruction) {
	const inSequence, inParallel = x86.DX, x86.BX
	l, field, total := t.loop.Like, t.loop.Field, x86.ViewOf[LoopTime](x86.SI)
	t.endIteration(in)
	t.ifParallel(func() { t.Max(t.now, field(&l.finish.time)) })
	t.Sub(inSequence, field(&l.own.atStart))
	t.Mov(inParallel, t.now)
	t.Max(inParallel, field(&l.own.ready))
	t.Sub(inParallel, field(&l.own.ready))
	t.Max(inParallel, field(&l.own.longest))
	t.Min(inParallel, inSequence)
	t.Sub(inSequence, inParallel)
	t.Add(t.self.Field(&t.clock.saved), inSequence)

	var nested x86.Label
	t.Element(total.Reg, t.self.Slice(&t.clock.result.Loops), field(&l.loop), 0, total.Size())
	t.Sub(total.Field(&total.Like.open), x86.Imm(1))
	t.JumpOn(x86.NotZero, &nested)
	t.Add(total.Field(&total.Like.Parallel), inParallel)
	t.Mov(x86.DX, field(&l.own.longest))
	t.Add(total.Field(&total.Like.Longest), x86.DX)
	t.Bind(&nested)
	t.nest.End()
	t.Sub(t.loops().Len, x86.Imm(1))
	t.Sub(t.loop.Reg, x86.Imm(t.loop.Size()))
}
