package trace

// This file is Nest.Follow as machine code, less the telling of the Follower.

import "github.com/headroom/headroom/core/x86"

// NestCode writes what a sink's Nest does. Each method may exit, so it must come
// after the sink's own checks and before its changes. They change CX and DX.
type NestCode struct {
	b                      *Builder
	program                *Program
	maxSlots               int
	loops, calls           x86.Slice
	floor, base, top, size x86.Mem
}

// NewNestCode takes a sink, and the Nest in it.
func NewNestCode[Sink any](b *Builder, sink x86.View[Sink], n *Nest) NestCode {
	return NestCode{
		b, n.program, int(n.maxSlots), sink.Slice(&n.loops), sink.Slice(&n.calls),
		sink.Field(&n.floor), sink.Field(&n.Base), sink.Field(&n.top), sink.Field(&n.Size),
	}
}

// BeginsLoop holds for a Loop whose first Iter follows at once, as it does in a traced program.
func (in *Instruction) BeginsLoop() bool {
	return in.Kind == Loop && !in.Last && in.Next().Kind == Iter
}

// NeedRoom exits unless a slice can grow in place, and leaves its length in CX.
func (b *Builder) NeedRoom(s x86.Slice) {
	b.Mov(x86.CX, s.Len)
	b.If(x86.CX, x86.AtLeast, s.Cap, b.Exit())
}

// Element points a register at an element of a slice: the index's, plus a constant.
func (b *Builder) Element(to x86.Reg, s x86.Slice, index x86.Operand, plus, size int) {
	b.Mov(to, index)
	b.Mul(to, to, size)
	b.Add(to, s.Data)
	if plus != 0 {
		b.Add(to, x86.Imm(plus*size))
	}
}

// Size takes a Size.
func (n NestCode) Size() { n.b.Mov(n.size, PayloadReg) }

// SizeOf gives the number of bytes that an access covers.
func (n NestCode) SizeOf(in *Instruction) x86.Operand {
	if in.B != 0 {
		return x86.Imm(in.B)
	}
	return n.size
}

// Loop opens a loop.
func (n NestCode) Loop(loop uint32) {
	n.b.NeedRoom(n.loops)
	n.b.Mov(x86.DX, n.loops.Data)
	n.b.Mov(x86.DX.At(0).Index(x86.CX, 4).Bytes(4), x86.Imm(loop))
	n.b.Add(n.loops.Len, x86.Imm(1))
}

// NeedLoop exits unless the running function has a loop open.
func (n NestCode) NeedLoop() {
	n.b.Mov(x86.CX, n.loops.Len)
	n.b.If(x86.CX, x86.AtMost, n.floor, n.b.Exit())
}

// End closes a loop, after NeedLoop.
func (n NestCode) End() { n.b.Sub(n.loops.Len, x86.Imm(1)) }

// NeedSlots exits unless a sink's stack of slots can take a Call.
func (n NestCode) NeedSlots(slots x86.Slice) {
	n.b.Mov(x86.CX, n.top)
	n.b.Add(x86.CX, x86.Imm(n.maxSlots))
	n.b.If(x86.CX, x86.Above, slots.Len, n.b.Exit())
}

// Slots points a register at the running function's first slot.
func (n NestCode) Slots(to x86.Reg, slots x86.Slice, size int) {
	n.b.Element(to, slots, n.base, 0, size)
}

// Call enters a function.
func (n NestCode) Call(function uint32) {
	b, f := n.b, x86.ViewOf[frame](x86.DX)
	b.NeedRoom(n.calls)
	b.Element(f.Reg, n.calls, x86.CX, 0, f.Size())
	b.Add(n.calls.Len, x86.Imm(1))
	b.Mov(f.Field(&f.Like.identity), PayloadReg)
	b.Copy(f.Field(&f.Like.floor), n.floor)
	b.Copy(f.Field(&f.Like.base), n.base)
	b.Copy(n.floor, n.loops.Len)
	b.Copy(n.base, n.top)
	b.Add(n.top, x86.Imm(n.program.Functions[function].Slots))
}

// Return leaves a function that has no loop open.
func (n NestCode) Return() {
	b, f := n.b, x86.ViewOf[frame](x86.DX)
	b.Mov(x86.CX, n.loops.Len)
	b.If(x86.CX, x86.Unequal, n.floor, b.Exit())
	b.If(n.calls.Len, x86.Equal, x86.Imm(0), b.Exit())
	b.Sub(n.calls.Len, x86.Imm(1))
	b.Element(f.Reg, n.calls, n.calls.Len, 0, f.Size())
	b.Copy(n.top, n.base)
	b.Copy(n.floor, f.Field(&f.Like.floor))
	b.Copy(n.base, f.Field(&f.Like.base))
}

// Copy is Mov, but may go from memory to memory, through CX.
func (b *Builder) Copy(to x86.Mem, from x86.Operand) {
	if _, inMemory := from.(x86.Mem); inMemory {
		b.Mov(x86.CX, from)
		from = x86.CX
	}
	b.Mov(to, from)
}
