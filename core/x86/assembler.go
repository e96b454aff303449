// Package x86 assembles machine code into memory and calls it. It has the few
// instructions that compiled sinks need, with the destination first, and knows
// nothing of traces.
package x86

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	dataBytes = 16 << 20
	codeBytes = 112 << 20
)

// An Assembler owns a buffer of data and code. Only the pages in use become resident.
type Assembler struct {
	// buffer is the data, then the code so far.
	buffer  []byte
	data    int
	cold    []func()
	cleanup runtime.Cleanup
}

// New returns an empty assembler, or nil if this processor or system cannot run its code.
func New() *Assembler {
	if !runs {
		return nil
	}
	buffer, err := unix.Mmap(-1, 0, dataBytes+codeBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil
	}
	a := &Assembler{buffer: buffer[:dataBytes]}
	a.cleanup = runtime.AddCleanup(a, unmap, buffer)
	if unix.Mprotect(buffer[dataBytes:], unix.PROT_READ|unix.PROT_WRITE|unix.PROT_EXEC) != nil {
		return nil
	}
	return a
}

func unmap(buffer []byte) { _ = unix.Munmap(buffer) } // it fails only for what is not mapped

// Close releases the buffer now, and not when the assembler is collected.
func (a *Assembler) Close() {
	a.cleanup.Stop()
	unmap(a.buffer[:cap(a.buffer)])
	a.buffer = nil
}

// HasRoom reports whether so many more bytes fit, of data and of code.
func (a *Assembler) HasRoom(bytes int) bool {
	return a.data+bytes <= dataBytes && len(a.buffer)+bytes <= cap(a.buffer)
}

// Reserve returns zeroed data, and the place by which code names it.
func (a *Assembler) Reserve(bytes int) (unsafe.Pointer, Mem) {
	at := a.data
	a.data += (bytes + 7) &^ 7
	return unsafe.Pointer(&a.buffer[at]), Mem{offset: at, width: 8, inBuffer: true}
}

// Word reserves a word of data that starts with this value.
func (a *Assembler) Word(value uint64) Mem {
	word, place := a.Reserve(8)
	*(*uint64)(word) = value
	return place
}

// A Label is a place in the code. Its zero value is ready to be jumped to, and then bound.
type Label struct {
	at      int
	waiting []int // the ends of the jumps that came first
}

// Bind puts a label at the next instruction.
func (a *Assembler) Bind(l *Label) {
	l.at = len(a.buffer)
	for _, end := range l.waiting {
		binary.LittleEndian.PutUint32(a.buffer[end-4:], uint32(l.at-end))
	}
	l.waiting = nil
}

// Here returns a label at the next instruction.
func (a *Assembler) Here() *Label { return &Label{at: len(a.buffer)} }

// Mem names a bound label's place, for Lea.
func (l *Label) Mem() Mem { return Mem{offset: l.at, width: 8, inBuffer: true} }

// Since counts the bytes from one bound label to this one.
func (l *Label) Since(earlier *Label) uint32 { return uint32(l.at - earlier.at) }

// Cold returns the label of code that Flush will write, out of the common path's way.
func (a *Assembler) Cold(write func()) *Label {
	l := &Label{}
	a.cold = append(a.cold, func() {
		a.Bind(l)
		write()
	})
	return l
}

// Flush writes the cold code. Control must not fall into it.
func (a *Assembler) Flush() {
	for i := 0; i < len(a.cold); i++ {
		a.cold[i]()
	}
	a.cold = nil
}

// Run calls code with BX, R14 and R15 set, and returns the BX and R15 that it
// leaves. The code may change any register, and use 64 bytes of stack.
func (a *Assembler) Run(code *Label, bx uint64, r14 unsafe.Pointer, r15 int) (newBX uint64, newR15 int) {
	newBX, newR15 = call(&a.buffer[code.at], bx, r14, r15)
	runtime.KeepAlive(a)
	return newBX, newR15
}

func (a *Assembler) emit(bytes ...byte) { a.buffer = append(a.buffer, bytes...) }

func (a *Assembler) constant(value Imm, bytes int) {
	if bytes == 4 && value != Imm(int32(value)) {
		panic(fmt.Sprintf("x86: %d does not fit an instruction", value))
	}
	for i := range bytes {
		a.emit(byte(value >> (8 * i)))
	}
}

func (a *Assembler) target(l *Label) {
	a.constant(Imm(l.at-len(a.buffer)-4), 4)
	if l.at == 0 {
		l.waiting = append(l.waiting, len(a.buffer))
	}
}

// extensions gives the high bits of the register numbers, as REX holds them.
func extensions(reg int, rm Operand) byte {
	if m, inMemory := rm.(Mem); inMemory {
		return byte(reg>>3<<2 | m.index.number()>>3<<1 | m.base.number()>>3)
	}
	return byte(reg>>3<<2 | rm.(Reg).number()>>3)
}

// encode writes an instruction up to its constant, which has so many bytes.
func (a *Assembler) encode(width, reg int, rm Operand, constantBytes int, opcode ...byte) {
	if width == 2 {
		a.emit(0x66)
	}
	rex := extensions(reg, rm)
	if width == 8 {
		rex |= 8
	}
	if rex != 0 || rm.bytes() == 1 { // without REX, some low bytes cannot be named
		a.emit(0x40 | rex)
	}
	a.emit(opcode...)
	a.operands(reg, rm, constantBytes)
}

func (a *Assembler) operands(reg int, rm Operand, constantBytes int) {
	const withSIB, relative = 4, 5
	modRM := func(mode, low int) { a.emit(byte(mode<<6 | reg&7<<3 | low&7)) }
	m, inMemory := rm.(Mem)
	if !inMemory {
		modRM(3, rm.(Reg).number())
		return
	}
	if m.inBuffer {
		modRM(0, relative)
		a.constant(Imm(m.offset-len(a.buffer)-4-constantBytes), 4)
		return
	}
	base, mode, offsetBytes := m.base.number()&7, 2, 4
	if m.offset == 0 && base != relative {
		mode, offsetBytes = 0, 0
	} else if m.offset == int(int8(m.offset)) {
		mode, offsetBytes = 1, 1
	}
	switch {
	case m.scale != 0:
		modRM(mode, withSIB)
		a.emit([...]byte{1: 0, 2: 1, 4: 2, 8: 3}[m.scale]<<6 | byte(m.index.number()&7<<3|base))
	case base == withSIB:
		modRM(mode, withSIB)
		a.emit(withSIB<<3 | withSIB)
	default:
		modRM(mode, base)
	}
	a.constant(Imm(m.offset), offsetBytes)
}
