package x86

// This file names what instructions work on: registers, memory and constants.

import (
	"fmt"
	"reflect"
	"unsafe"
)

// An Operand is a Reg, a Mem or an Imm.
type Operand interface{ bytes() int }

// A Reg is a general register, or its low part.
type Reg uint8

// The registers, in the order of their encoding.
const (
	AX Reg = iota
	CX
	DX
	BX
	sp
	BP
	SI
	DI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
)

// The high bits of a Reg say how often its width is halved.
const halved = 1 << 4

// Low32 is the register's low half. Writing it clears the high half.
func (r Reg) Low32() Reg { return r%halved + halved }

// Low16 is the register's low quarter.
func (r Reg) Low16() Reg { return r%halved + 2*halved }

// Low8 is the register's low byte.
func (r Reg) Low8() Reg { return r%halved + 3*halved }

func (r Reg) bytes() int  { return 8 >> (r / halved) }
func (r Reg) number() int { return int(r % halved) }

// An Imm is a constant. Only Mov to a register takes one that does not fit 32 bits.
type Imm int64

func (Imm) bytes() int { return 0 }

// A Mem is a place in memory, by default of 8 bytes.
type Mem struct {
	base, index Reg
	scale       int // 0 if there is no index
	offset      int
	width       int
	// inBuffer says that the offset is from the start of the assembler's buffer, and not from a register.
	inBuffer bool
}

func (m Mem) bytes() int { return m.width }

// At is the word at an offset from the register.
func (r Reg) At(offset int) Mem { return Mem{base: r, offset: offset, width: 8} }

// Index adds a register times 1, 2, 4 or 8 to the address.
func (m Mem) Index(r Reg, scale int) Mem {
	m.index, m.scale = r, scale
	return m
}

// Plus adds a constant to the address.
func (m Mem) Plus(offset int) Mem {
	m.offset += offset
	return m
}

// Bytes changes the width.
func (m Mem) Bytes(width int) Mem {
	m.width = width
	return m
}

// A View finds the fields of the Go value that a register points to.
type View[T any] struct {
	Reg
	// Like is a value of the same type, whose fields stand for those.
	Like *T
}

// ViewOf says what a register points to.
func ViewOf[T any](r Reg) View[T] { return View[T]{r, new(T)} }

// Size is that of the value.
func (v View[T]) Size() int { return int(unsafe.Sizeof(*v.Like)) }

// Field takes a pointer to any field of Like, however deeply nested.
func (v View[T]) Field(field any) Mem {
	pointer := reflect.ValueOf(field)
	offset := pointer.Pointer() - uintptr(unsafe.Pointer(v.Like))
	if offset >= uintptr(v.Size()) {
		panic(fmt.Sprintf("x86: the %T is no field of the %T", field, v.Like))
	}
	return v.At(int(offset)).Bytes(int(pointer.Type().Elem().Size()))
}

// A Slice is the three words of a Go slice.
type Slice struct{ Data, Len, Cap Mem }

// Slice is Field for a slice.
func (v View[T]) Slice(field any) Slice {
	data := v.Field(field).Bytes(8)
	return Slice{data, data.Plus(8), data.Plus(16)}
}

// AddressOf gives code the address of a value, which the caller must keep
// alive. Going through an interface puts it on the heap, where nothing moves.
func AddressOf(pointer any) Imm { return Imm(reflect.ValueOf(pointer).Pointer()) }
