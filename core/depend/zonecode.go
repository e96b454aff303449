package depend

// This file is zones.go as machine code.

import (
	"github.com/headroom/headroom/core/x86"
)

// guessZone tries the zone that the instruction met the last time, and else searches.
func (t *templates) guessZone(stamp, to x86.Reg, search *x86.Label) {
	var found x86.Label
	z, guess := x86.ViewOf[zone](to), t.Word(uint64(x86.AddressOf(&t.profiler.zones[0])))
	wrong := t.Cold(func() {
		t.Call(search)
		t.Mov(guess, to)
		t.Jump(&found)
	})
	t.Mov(to, guess)
	t.If(stamp, x86.Below, z.Field(&z.Like.from), wrong)
	t.If(stamp, x86.AtLeast, z.Field(&z.Like.from).Plus(z.Size()), wrong)
	t.Bind(&found)
}

// lastUpTo moves a pointer to the last of y elements whose word is at most a stamp,
// as the first one's is. It has no branch to mispredict but the loop's.
func (t *templates) lastUpTo(stamp, element x86.Reg, word func(x86.Reg) x86.Mem, size int) {
	var done x86.Label
	again := t.Here()
	t.Mov(t.x, t.y)
	t.Shr(t.x, 1)
	t.JumpOn(x86.Zero, &done)
	t.Sub(t.y, t.x)
	t.Mul(t.x, t.x, size)
	t.Add(t.x, element)
	t.Cmp(stamp, word(t.x))
	t.MovOn(x86.AtLeast, element, t.x)
	t.Jump(again)
	t.Bind(&done)
}

func zoneFrom(r x86.Reg) x86.Mem {
	z := x86.ViewOf[zone](r)
	return z.Field(&z.Like.from)
}

func (t *templates) writeFindZone(stamp, to x86.Reg) *x86.Label {
	entry := t.Here()
	t.Mov(to, t.self.Slice(&t.profiler.zones).Data)
	t.Mov(t.y, t.top.Field(&t.top.Like.index))
	t.Add(t.y, x86.Imm(1))
	t.lastUpTo(stamp, to, zoneFrom, t.top.Size())
	t.Ret()
	return entry
}

// iterationAt turns a stamp in a register into its iteration, in the segment that lies at s. It changes y.
func (t *templates) iterationAt(stamp x86.Reg, field func(any) x86.Mem, s *segment) {
	t.Sub(stamp, field(&s.start))
	t.Mov(t.y, field(&s.shift))
	t.ShrBy(stamp, stamp, t.y)
	t.Add(stamp, field(&s.firstIteration))
}

// writeFarDistance leaves in x the distance to a stamp before its zone's latest segment.
func (t *templates) writeFarDistance() *x86.Label {
	entry, z, s := t.Here(), x86.ViewOf[zone](zoneA), x86.ViewOf[closedSegment](wordB)
	t.If(wordA, x86.Below, z.Field(&z.Like.previous), t.Cold(func() {
		t.Push(s.Reg)
		t.Mov(s.Reg, t.self.Slice(&t.profiler.closed).Data)
		t.Mov(t.y, z.Field(&z.Like.closed).Plus(z.Size()))
		t.lastUpTo(wordA, s.Reg, func(r x86.Reg) x86.Mem { return x86.View[closedSegment]{Reg: r, Like: s.Like}.Field(&s.Like.start) }, s.Size())
		t.Mov(t.x, wordA)
		t.iterationAt(t.x, s.Field, &s.Like.segment)
		t.Min(t.x, s.Field(&s.Like.lastIteration))
		t.Mov(s.Reg, t.x)
		t.Mov(t.x, zoneFrom(zoneA).Plus(z.Size()))
		t.iterationAt(t.x, z.Field, &z.Like.segment)
		t.Sub(t.x, s.Reg)
		t.Pop(s.Reg)
		t.Ret()
	}))
	t.Mov(t.x, x86.Imm(1))
	t.Ret()
	return entry
}

// odd gives a field of the innermost loop's earlier iterations.
func (t *templates) odd(field any) x86.Mem { return t.top.Field(field).Plus(-t.top.Size()) }

func (t *templates) earnBudget() {
	t.Add(t.self.Field(&t.profiler.budget), x86.Imm(wastePerIteration))
}

func (t *templates) beginLoop(loop uint32) {
	z, field := t.top.Like, t.top.Field
	t.Mov(t.x, field(&z.index))
	t.Add(t.x, x86.Imm(3))
	t.If(t.x, x86.AtLeast, t.self.Slice(&t.profiler.zones).Len, t.Exit())
	t.nest.Loop(loop)
	t.Add(t.stamp, x86.Imm(stampUnit))
	t.earnBudget()
	t.Mov(t.x, field(&z.closed))
	t.Add(t.top.Reg, x86.Imm(2*t.top.Size()))
	t.Mov(field(&z.closed), t.x)
	t.Mov(field(&z.from), t.stamp)
	t.Mov(t.odd(&z.from), t.stamp)
	t.Mov(t.odd(&z.start), t.stamp)
	t.Mov(t.odd(&z.previous), t.stamp)
	t.Mov(t.odd(&z.firstIteration), x86.Imm(0))
	t.Mov(t.odd(&z.shift), x86.Imm(stampShift))
	var labelled x86.Label
	t.If(field(&z.label), x86.Unequal, x86.Imm(labelOf(loop)), t.Cold(func() {
		t.setLabel(field, labelOf(loop))
		t.setLabel(t.odd, labelOf(loop)+1)
		t.Jump(&labelled)
	}))
	t.Bind(&labelled)
}

func (t *templates) setLabel(field func(any) x86.Mem, l label) {
	z, first := t.top.Like, zone{}
	first.setLabel(l)
	t.Mov(field(&z.label), x86.Imm(l))
	t.Copy(field(&z.ofWrite), t.Word(first.ofWrite))
	t.Mov(t.x, field(&z.index))
	t.MulBy(t.x, t.scramble)
	t.Add(t.x, t.Word(first.ofRead))
	t.Mov(field(&z.ofRead), t.x)
}

// iterate has where this iteration began in DX, and a stride later in x.
func (t *templates) iterate() {
	var done x86.Label
	z, exit := t.top.Like, t.Exit()
	uneven := t.Cold(func() {
		t.Mov(x86.CX, t.top.Field(&z.closed))
		t.If(x86.CX, x86.AtLeast, t.self.Slice(&t.profiler.closed).Len, exit)
		t.Call(t.newSegment)
		t.Jump(&done)
	})
	t.nest.NeedLoop()
	t.Mov(x86.DX, t.top.Field(&z.from))
	t.Mov(t.y, t.odd(&z.shift))
	t.Mov(t.x, x86.Imm(1))
	t.ShlBy(t.x, t.x, t.y)
	t.Add(t.x, x86.DX)
	t.If(t.x, x86.AtMost, t.stamp, uneven)
	t.If(t.x, x86.Above, t.self.Field(&t.profiler.budget), uneven)
	t.Mov(t.stamp, t.x)
	t.Bind(&done)
	t.earnBudget()
	t.Mov(t.odd(&z.previous), x86.DX)
	t.Mov(t.top.Field(&z.from), t.stamp)
}

// writeNewSegment closes the latest segment at index CX.
func (t *templates) writeNewSegment() *x86.Label {
	const shift, iteration = x86.BX, x86.DI
	entry, z, s := t.Here(), t.top.Like, x86.ViewOf[closedSegment](x86.SI)
	t.Element(s.Reg, t.self.Slice(&t.profiler.closed), x86.CX, 0, s.Size())
	t.Add(t.top.Field(&z.closed), x86.Imm(1))
	t.Copy(s.Field(&s.Like.start), t.odd(&z.start))
	t.Copy(s.Field(&s.Like.firstIteration), t.odd(&z.firstIteration))
	t.Mov(s.Field(&s.Like.shift), t.y)
	t.Lea(shift, t.y.At(1))
	t.Mov(x86.CX, x86.Imm(wideShift))
	t.Max(shift, x86.CX)
	t.Mov(x86.CX, x86.Imm(stampShift))
	t.Cmp(t.x, t.stamp)
	t.MovOn(x86.Above, shift, x86.CX)
	t.Mov(iteration, x86.DX)
	t.iterationAt(iteration, t.odd, &z.segment)
	t.Mov(s.Field(&s.Like.lastIteration), iteration)
	t.Add(iteration, x86.Imm(1))
	t.Add(t.stamp, x86.Imm(stampUnit))
	t.Mov(t.odd(&z.start), t.stamp)
	t.Mov(t.odd(&z.firstIteration), iteration)
	t.Mov(t.odd(&z.shift), shift)
	t.Ret()
	return entry
}

func (t *templates) endLoop() {
	t.nest.NeedLoop()
	t.nest.End()
	t.Mov(zoneFrom(t.top.Reg), x86.Imm(-1))
	t.Mov(t.odd(&t.top.Like.from), x86.Imm(-1))
	t.Sub(t.top.Reg, x86.Imm(2*t.top.Size()))
}
