package census

// This file is the common cases of Census.step as machine code.

import (
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/x86"
)

type templates struct {
	*trace.Builder
	census          *Census
	nest            trace.NestCode
	self            x86.View[Census]
	loop            x86.View[invocation] // the innermost
	open            x86.Slice
	ticks, accesses trace.Counter
}

func (c *Census) templates(b *trace.Builder) trace.Templates {
	self := x86.View[Census]{Reg: b.Pin(), Like: c}
	return &templates{
		b, c, trace.NewNestCode(b, self, &c.nest), self, x86.ViewOf[invocation](b.Pin()), self.Slice(&c.open),
		b.Counter(self.Field(&c.Ticks)), b.Counter(self.Field(&c.Accesses)),
	}
}

// Load implements trace.Templates.
func (t *templates) Load() {
	t.Mov(t.self.Reg, x86.AddressOf(t.census))
	t.Element(t.loop.Reg, t.open, t.open.Len, -1, t.loop.Size())
}

// Save implements trace.Templates.
func (t *templates) Save() {}

// BeginOp implements trace.Templates.
func (t *templates) BeginOp() {}

// Emit implements trace.Templates.
func (t *templates) Emit(in *trace.Instruction) *trace.Instruction {
	ticks := in.Ticks
	if in.Kind == trace.Bulk && in.B != 0 {
		ticks += t.census.machine.Bulk(machine.Class(in.A), uint64(in.B))
	}
	switch {
	case ticks > trace.MaxTemplateTicks:
		return nil
	case in.Kind == trace.Work, in.Tag != 0, in.Kind == trace.Bulk && in.B != 0:
	case in.BeginsLoop() && in.Next().Ticks == 0:
		t.beginLoop(in)
		in = in.Next()
	case in.Kind == trace.Iter:
		t.iterate(in)
	case in.Kind == trace.End:
		t.endLoop(in)
	case in.Kind == trace.Size:
		t.nest.Size()
	case in.Kind == trace.Call:
		t.nest.Call(in.A)
	case in.Kind == trace.Return:
		t.nest.Return()
	default:
		return nil
	}
	t.Count(t.ticks, ticks)
	t.Count(t.accesses, uint64(in.Tag))
	return in
}

// beginLoop takes the first Iter too.
func (t *templates) beginLoop(in *trace.Instruction) {
	const key = x86.BX
	c, l, field := t.census, t.loop.Like, t.loop.Field
	place, tallies := x86.ViewOf[place](x86.SI), x86.ViewOf[tallies](x86.DI)
	t.Mov(tallies.Reg, x86.AddressOf(c.Loops[in.A].tallies))
	t.Mov(place.Reg, field(&l.place))
	t.Mov(key, place.Field(&place.Like.key))
	t.Add(key, x86.Imm(2*in.A))
	t.Cmp(tallies.Field(&tallies.Like.open), x86.Imm(1))
	t.AddBelow(key)
	t.Mov(x86.DX, key)
	t.And(x86.DX, x86.Imm(len(c.recent)-1))
	t.Mov(place.Reg, t.self.Field(&c.recent[0]).Index(x86.DX, 8))
	t.If(key, x86.Unequal, place.Field(&place.Like.reachedBy), t.Exit())
	t.NeedRoom(t.open)
	t.nest.Loop(in.A)
	t.Add(t.open.Len, x86.Imm(1))
	t.Add(t.loop.Reg, x86.Imm(t.loop.Size()))
	t.Add(tallies.Field(&tallies.Like.open), x86.Imm(1))
	// Both are always reachable from the census, so the collector needs no notice.
	t.Mov(field(&l.place), place.Reg)
	t.Mov(field(&l.tallies), tallies.Reg)
	t.Mov(field(&l.iterations), x86.Imm(1))
	t.Read(x86.DX, t.ticks, in.Ticks)
	t.Mov(field(&l.began), x86.DX)
	t.Mov(field(&l.iterationBegan), x86.DX)
}

// tallyCost counts the iteration that ends at DX, in the tallies that DI points to.
func (t *templates) tallyCost() {
	l, tallies := t.loop.Like, x86.ViewOf[tallies](x86.DI)
	t.Mov(x86.BX, x86.DX)
	t.Sub(x86.BX, t.loop.Field(&l.iterationBegan))
	t.If(x86.BX, x86.AtLeast, x86.Imm(cheap), t.Exit())
	t.Add(tallies.Field(&tallies.Like.costs[0]).Index(x86.BX, 8), x86.Imm(1))
}

func (t *templates) iterate(in *trace.Instruction) {
	l, field := t.loop.Like, t.loop.Field
	t.nest.NeedLoop()
	t.Read(x86.DX, t.ticks, in.Ticks)
	t.Mov(x86.DI, field(&l.tallies))
	t.tallyCost()
	t.Add(field(&l.iterations), x86.Imm(1))
	t.Mov(field(&l.iterationBegan), x86.DX)
}

func (t *templates) endLoop(in *trace.Instruction) {
	const trips = x86.SI
	l, field := t.loop.Like, t.loop.Field
	place, tallies := x86.ViewOf[place](x86.SI), x86.ViewOf[tallies](x86.DI)
	t.nest.NeedLoop()
	t.Mov(trips, field(&l.iterations))
	t.Sub(trips, x86.Imm(1))
	t.If(trips, x86.AtLeast, x86.Imm(fewTrips-1), t.Exit())
	t.Read(x86.DX, t.ticks, in.Ticks)
	t.Mov(tallies.Reg, field(&l.tallies))
	count := tallies.Field(&tallies.Like.trips[0]).Index(trips, 8)
	if in.A != trace.FailedTest {
		t.tallyCost()
		count = count.Plus(8)
	}
	t.Add(count, x86.Imm(1))
	t.Sub(tallies.Field(&tallies.Like.open), x86.Imm(1))
	t.Sub(x86.DX, field(&l.began))
	t.Mov(place.Reg, field(&l.place))
	t.Add(place.Field(&place.Like.ticks), x86.DX)
	t.nest.End()
	t.Sub(t.open.Len, x86.Imm(1))
	t.Sub(t.loop.Reg, x86.Imm(t.loop.Size()))
}
