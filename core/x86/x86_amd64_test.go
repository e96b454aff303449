package x86

import (
	"math/bits"
	"math/rand/v2"
	"testing"
	"unsafe"
)

// An operation is an instruction beside what Go computes for it.
type operation struct {
	write func(a *Assembler, to Reg, from Operand)
	want  func(to, from uint64) uint64
}

var operations = map[string]operation{
	"mov":   {func(a *Assembler, to Reg, from Operand) { a.Mov(to, from) }, func(_, y uint64) uint64 { return y }},
	"add":   {func(a *Assembler, to Reg, from Operand) { a.Add(to, from) }, func(x, y uint64) uint64 { return x + y }},
	"sub":   {func(a *Assembler, to Reg, from Operand) { a.Sub(to, from) }, func(x, y uint64) uint64 { return x - y }},
	"xor":   {func(a *Assembler, to Reg, from Operand) { a.Xor(to.Low32(), from) }, func(x, y uint64) uint64 { return uint64(uint32(x ^ y)) }},
	"or8":   {func(a *Assembler, to Reg, from Operand) { a.Or(to.Low8(), narrow(from)) }, func(x, y uint64) uint64 { return x | y&0xff }},
	"byte":  {func(a *Assembler, to Reg, from Operand) { a.Mov(to, narrow(from)) }, func(_, y uint64) uint64 { return y & 0xff }},
	"max":   {(*Assembler).Max, func(x, y uint64) uint64 { return max(x, y) }},
	"min":   {(*Assembler).Min, func(x, y uint64) uint64 { return min(x, y) }},
	"mul":   {func(a *Assembler, to Reg, from Operand) { a.Mul(to, from, -77) }, func(_, y uint64) uint64 { return -(77 * y) }},
	"shr":   {func(a *Assembler, to Reg, from Operand) { a.ShrBy(to, from, to) }, func(x, y uint64) uint64 { return y >> (x % 64) }},
	"lzcnt": {(*Assembler).LeadingZeros, func(_, y uint64) uint64 { return uint64(bits.LeadingZeros64(y)) }},
}

func narrow(from Operand) Operand {
	if m, inMemory := from.(Mem); inMemory {
		return m.Bytes(1)
	}
	return from.(Reg).Low8()
}

// Encodings have special cases for particular registers, so every pair is tried with every kind of operand.
func TestInstructionsComputeWhatGoDoes(t *testing.T) {
	a, random, word := New(), rand.New(rand.NewPCG(1, 2)), new(uint64)
	if a == nil {
		if runs {
			t.Fatal("the system refuses executable memory")
		}
		return
	}
	defer a.Close()
	for name, op := range operations {
		for pair := range 16 * 16 {
			to, other := Reg(pair/16), Reg(pair%16)
			if to == sp || other == sp || to == other {
				continue
			}
			x, y := random.Uint64(), random.Uint64()>>random.IntN(64)
			*word = y
			at := AddressOf(word)
			for form, source := range []struct {
				from  Operand
				other Imm
			}{{other, Imm(y)}, {other.At(0), at}, {other.At(-8), at + 8}, {other.At(4000), at - 4000}, {other.At(0).Index(other, 1), at / 2}, {a.Word(y), 0}} {
				code := a.Here()
				a.Mov(to, Imm(x))
				a.Mov(other, source.other)
				op.write(a, to, source.from)
				a.Mov(BX, to)
				a.Ret()
				if got, _ := a.Run(code, 0, unsafe.Pointer(word), 0); got != op.want(x, y) {
					t.Fatalf("%s of %#x in register %d and %#x through %d, form %d: %#x, want %#x", name, x, to, y, other, form, got, op.want(x, y))
				}
			}
		}
	}
}
