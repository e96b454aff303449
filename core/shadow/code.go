package shadow

// This file finds, makes and forgets pieces in machine code, for the sinks' templates.

import (
	"unsafe"

	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/x86"
)

// CellReg is where Find leaves a cell's address.
const CellReg = x86.CX

const (
	address = trace.PayloadReg
	// maxForget leaves large ranges to Forget, which skips untouched chunks.
	maxForget = 4096
)

// shortcuts turn the search for a cell into additions. With k words in a cell,
// it lies at origins[address>>chunkBits] + k*address + planes[address%256].
type shortcuts struct {
	planes  [256]uintptr
	origins [chunkCount]uintptr // 0 for a chunk that is unused
}

func (s *shortcuts) setPlanes(cellBytes uintptr) {
	for low := range uintptr(len(s.planes)) {
		s.planes[low] = low % 8 * (planeCells*cellBytes - cellBytes/8)
	}
}

func (s *shortcuts) setOrigin(index uint64, chunk unsafe.Pointer, cellBytes uintptr) {
	s.origins[index] = uintptr(chunk) - uintptr(index)*chunkBytes*(cellBytes/8)
}

// Code writes one sink's use of its Memory, whose cells have two or three words.
type Code struct {
	b         *trace.Builder
	m         *Memory
	shortcuts x86.View[shortcuts]
	claims    map[uint8]*x86.Label // by tag
	forget    *x86.Label
}

// NewCode pins a register, and writes the subroutines.
func NewCode(b *trace.Builder, m *Memory) *Code {
	c := &Code{b: b, m: m, shortcuts: x86.View[shortcuts]{Reg: b.Pin(), Like: m.shortcuts}, claims: map[uint8]*x86.Label{}}
	for width := uint64(1); width <= 8; width *= 2 {
		c.writeClaim(width)
	}
	c.writeForget()
	return c
}

// Load fills the pinned register.
func (c *Code) Load() { c.b.Mov(c.shortcuts.Reg, x86.AddressOf(c.m.shortcuts)) }

// Find gives the cell at the payload, live or not, or exits. It changes DX.
func (c *Code) Find(tag uint8) { c.find(tag == TagOf(8), c.b.Exit()) }

func (c *Code) find(wholeWord bool, otherwise *x86.Label) {
	b, s := c.b, c.shortcuts
	b.Mov(CellReg, address)
	b.Shr(CellReg, chunkBits)
	b.Mov(CellReg, s.Field(&s.Like.origins[0]).Index(CellReg, 8))
	b.Test(CellReg, CellReg)
	b.JumpOn(x86.Zero, otherwise)
	if wholeWord {
		b.Test(address.Low8(), x86.Imm(7))
		b.JumpOn(x86.NotZero, otherwise)
	} else {
		b.Mov(x86.DX, address.Low8())
		b.Add(CellReg, s.Field(&s.Like.planes[0]).Index(x86.DX, 8))
	}
	b.Lea(CellReg, CellReg.At(0).Index(address, 2))
	if c.m.cellBytes > unsafe.Sizeof(Cell{}) {
		b.Add(CellReg, address)
	}
}

// Prefetch asks for the cell of a later event, if accesses are scattered.
func (c *Code) Prefetch() {
	if !c.m.scattered {
		return
	}
	const later = x86.BX
	var done x86.Label
	b, s := c.b, c.shortcuts
	b.PayloadAhead(later, prefetchEvents, &done)
	b.Mov(CellReg, later)
	b.Shr(CellReg, chunkBits)
	b.Mov(CellReg, s.Field(&s.Like.origins[0]).Index(CellReg, 8))
	b.Mov(x86.DX, later.Low8())
	if b.Add(CellReg, s.Field(&s.Like.planes[0]).Index(x86.DX, 8)); c.m.cellBytes > unsafe.Sizeof(Cell{}) {
		b.Add(CellReg, later)
	}
	b.Prefetch(CellReg.At(0).Index(later, 2))
	b.Bind(&done)
}

// Unmatched returns where to go if the cell that was found has another tag. That
// claims it and retries, or else exits. It keeps CellReg.
func (c *Code) Unmatched(tag uint8, retry, exit *x86.Label) *x86.Label {
	b := c.b
	return b.Cold(func() {
		b.Call(c.claims[tag])
		b.JumpOn(x86.Zero, retry)
		b.Jump(exit)
	})
}

// findCover points SI at the cover byte of an address whose chunk is in use, and leaves its bit's number in DX.
func (c *Code) findCover() {
	b := c.b
	b.Mov(x86.SI, x86.AddressOf(c.m.chunks))
	b.Mov(x86.DX, address)
	b.Shr(x86.DX, chunkBits)
	b.Mov(x86.SI, x86.SI.At(0).Index(x86.DX, 8))
	b.Mov(x86.DX, address)
	b.And(x86.DX, x86.Imm(chunkBytes-1))
	b.Shr(x86.DX, 3)
	b.Lea(x86.SI, x86.SI.At(-coverBytes).Index(x86.DX, 1))
	b.Mov(x86.DX, address)
	b.And(x86.DX, x86.Imm(7))
}

// writeClaim writes Memory.Claim. Its result is Zero if it made the piece.
func (c *Code) writeClaim(width uint64) {
	b, m, cover := c.b, x86.ViewOf[Memory](x86.SI), x86.SI.At(0).Bytes(1)
	var done x86.Label
	c.claims[TagOf(width)] = b.Here()
	b.Test(address.Low8(), x86.Imm(width-1))
	b.JumpOn(x86.NotZero, &done)
	c.findCover()
	b.Mov(x86.DI, x86.Imm(coverMask(0, width)))
	b.ShlBy(x86.DI, x86.DI, x86.DX)
	b.Test(cover, x86.DI.Low8())
	b.JumpOn(x86.NotZero, &done)
	b.Or(cover, x86.DI.Low8())
	b.Mov(CellReg.At(0), x86.Imm(TagOf(width)))
	b.Mov(m.Reg, x86.AddressOf(c.m))
	b.Mov(x86.DX, m.Field(&m.Like.pieces))
	b.Add(x86.DX, x86.Imm(1))
	b.Mov(m.Field(&m.Like.pieces), x86.DX)
	b.Max(x86.DX, m.Field(&m.Like.MostPieces))
	b.Mov(m.Field(&m.Like.MostPieces), x86.DX)
	b.Xor(x86.DX, x86.DX)
	b.Bind(&done)
	b.Ret()
}

// Forget ends the history of so many bytes at the payload. It may exit halfway, as forgetting twice does no harm.
func (c *Code) Forget(size x86.Operand) {
	c.b.Mov(x86.BX, size)
	c.b.Call(c.forget)
	c.b.JumpOn(x86.NotZero, c.b.Exit())
}

// writeForget writes Memory.Forget for BX bytes that no piece straddles. Its result is Zero if it finished.
func (c *Code) writeForget() {
	const end, width = x86.BX, x86.DI
	b, m := c.b, x86.ViewOf[Memory](x86.SI)
	var next, done, failed x86.Label
	c.forget = b.Here()
	b.Push(address)
	b.If(end, x86.Above, x86.Imm(maxForget), &failed)
	b.Add(end, address)
	b.Mov(x86.DX, end)
	b.Xor(x86.DX, address)
	b.If(x86.DX, x86.AtLeast, x86.Imm(chunkBytes), &failed)
	c.find(false, &done)

	b.Bind(&next)
	b.If(address, x86.AtLeast, end, &done)
	c.findCover()
	b.Mov(x86.DI, x86.SI.At(0).Bytes(1))
	b.ShrBy(x86.DI, x86.DI, x86.DX)
	b.Test(x86.DI.Low8(), x86.Imm(1))
	b.JumpOn(x86.Zero, b.Cold(func() { // skip the bytes that nothing covers, at most 56
		b.ShrBy(x86.DI, x86.SI.At(0), x86.DX)
		b.TrailingZeros(x86.DI, x86.DI)
		b.Mov(x86.DX, x86.Imm(56))
		b.Min(x86.DI, x86.DX)
		b.Add(address, x86.DI)
		b.Jump(&next)
	}))
	b.Push(x86.DX)
	c.find(false, &next) // the chunk is in use
	b.Pop(x86.DX)
	b.Mov(width, CellReg.At(0))
	b.And(width, x86.Imm(TagMask))
	b.JumpOn(x86.Zero, &failed)
	b.Push(x86.DX)
	b.Mov(x86.DX, x86.Imm(1))
	b.ShlBy(width, x86.DX, width)
	b.Shr(width, 1)
	b.ShlBy(x86.DX, x86.DX, width)
	b.Add(address, width)
	b.Lea(x86.DI, x86.DX.At(-1))
	b.Pop(x86.DX)
	b.If(address, x86.Above, end, &failed)
	b.ShlBy(x86.DI, x86.DI, x86.DX)
	b.Xor(x86.SI.At(0).Bytes(1), x86.DI.Low8())
	for offset := 0; offset < int(c.m.cellBytes); offset += 8 {
		b.Mov(CellReg.At(offset), x86.Imm(0))
	}
	b.Mov(m.Reg, x86.AddressOf(c.m))
	b.Sub(m.Field(&m.Like.pieces), x86.Imm(1))
	b.Jump(&next)

	b.Bind(&failed)
	b.Pop(address)
	b.Or(x86.DX, x86.Imm(1))
	b.Ret()
	b.Bind(&done)
	b.Pop(address)
	b.Xor(x86.DX, x86.DX)
	b.Ret()
}
