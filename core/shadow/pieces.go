package shadow

// This file reshapes pieces to fit accesses that match none.

import (
	"iter"
	"math/bits"
	"unsafe"
)

// Single returns the cell of an access that is, or can be made, exactly one piece, and else nil.
func (m *Memory) Single(address, size uint64) *Cell {
	tag := TagOf(size)
	if c := m.Match(address, tag); c != nil {
		return c
	}
	return m.Claim(address, tag)
}

// Claim makes a piece without history if no live piece touches its bytes,
// and otherwise returns nil.
func (m *Memory) Claim(address uint64, tag uint8) *Cell {
	width := uint64(1) << (tag & TagMask) >> 1
	if tag == NoTag || address&(width-1) != 0 {
		return nil
	}
	chunk := m.chunk(address)
	if chunk == nil || headerOf(chunk).of(address)&coverMask(address, width) != 0 {
		return nil
	}
	return m.create(chunk, address, width)
}

// claimLine is Claim for all the pieces of 64 aligned bytes. It does nothing, and says so, if any is taken.
func (m *Memory) claimLine(address uint64, tag uint8) bool {
	chunk, width := m.chunk(address), uint64(1)<<(tag&TagMask)>>1
	if chunk == nil || headerOf(chunk).line(address) != 0 {
		return false
	}
	for offset := uint64(0); offset < 64; offset += width {
		m.cell(chunk, address+offset).A = uint64(tag)
	}
	headerOf(chunk).cover(address, ^uint64(0))
	m.pieces += 128 >> tag
	m.MostPieces = max(m.MostPieces, m.pieces)
	return true
}

func (m *Memory) create(chunk unsafe.Pointer, address, width uint64) *Cell {
	headerOf(chunk).cover(address, uint64(coverMask(address, width))<<(address&56))
	c := m.cell(chunk, address)
	c.A = uint64(bits.Len64(width))
	m.pieces++
	m.MostPieces = max(m.MostPieces, m.pieces)
	return c
}

// widest gives the widest piece that can start at the address and stay before end.
func widest(address, end uint64) uint64 {
	return 1 << min(bits.TrailingZeros64(address|8), bits.Len64(end-address)-1)
}

// BlockBytes is the longest range that Blocks is sure to visit at once.
const BlockBytes = 512

// Blocks visits pieces that cover exactly the range, many at a time, making them where need be.
func (m *Memory) Blocks(address, size uint64, visit func([]*Cell)) {
	end, count := address+size, 0
	m.cut(address)
	m.cut(end)
	for address < end {
		chunk := m.chunk(address)
		if chunk == nil {
			return
		}
		for stop, cellBytes := min(end, address|(chunkBytes-1)+1), m.cellBytes; address < stop && count < len(m.block); count++ {
			c := CellIn(chunk, address, cellBytes)
			if c.A == 0 {
				width := widest(address, end)
				for headerOf(chunk).of(address)&coverMask(address, width) != 0 {
					width /= 2
				}
				m.create(chunk, address, width)
			}
			m.block[count] = c
			address += c.widthSoon()
		}
		if count == len(m.block) || address >= end {
			visit(m.block[:count])
			count = 0
		}
	}
}

// Each is Blocks, a piece at a time.
func (m *Memory) Each(address, size uint64, visit func(*Cell)) {
	m.Blocks(address, size, func(cells []*Cell) {
		for _, c := range cells {
			visit(c)
		}
	})
}

// Overwrite visits the cells of a range whose history is about to be replaced.
// A scalar becomes one piece again, so that its next access matches.
func (m *Memory) Overwrite(address, size uint64, visit func(*Cell)) {
	if TagOf(size) != NoTag {
		m.Forget(address, size, nil)
	}
	m.Each(address, size, visit)
}

// Forget ends the history of a range, after showing each live piece to visit,
// which may be nil. It skips untouched memory 64 bytes at a time or faster.
func (m *Memory) Forget(address, size uint64, visit func(*Cell)) {
	m.cut(address)
	m.cut(address + size)
	for line := range m.liveLines(address, address+size) {
		for _, c := range m.piecesOf(line) {
			if visit != nil {
				visit(c)
			}
			m.pieces--
			if *c = (Cell{}); m.cellBytes > unsafe.Sizeof(*c) {
				clear(m.words(c))
			}
		}
		headerOf(line.chunk).uncover(line.start, line.covered)
	}
}

// All visits every live piece.
func (m *Memory) All(visit func(address, width uint64, c *Cell)) {
	for _, index := range m.mapped {
		for line := range m.liveLines(index*chunkBytes, (index+1)*chunkBytes) {
			for address, c := range m.piecesOf(line) {
				visit(address, c.width(), c)
			}
		}
	}
}

// A liveLine is 64 aligned bytes, with a bit for each that lies in a live piece of some range.
type liveLine struct {
	chunk          unsafe.Pointer
	start, covered uint64
}

// liveLines takes a range that no piece straddles.
func (m *Memory) liveLines(address, end uint64) iter.Seq[liveLine] {
	return func(yield func(liveLine) bool) {
		for ; address < end; address = (address | 63) + 1 {
			line := liveLine{chunk: m.chunks.Chunk(address), start: address &^ 63}
			if line.chunk == nil {
				address |= chunkBytes - 1
				continue
			}
			line.covered = headerOf(line.chunk).line(address) & (^uint64(0) << (address % 64)) &^ (^uint64(0) << (end - line.start))
			if line.covered != 0 && !yield(line) {
				return
			}
		}
	}
}

func (m *Memory) piecesOf(line liveLine) iter.Seq2[uint64, *Cell] {
	return func(yield func(uint64, *Cell) bool) {
		for left := line.covered; left != 0; {
			offset := uint64(bits.TrailingZeros64(left))
			c := m.cell(line.chunk, line.start+offset)
			if left &^= (1<<c.widthSoon() - 1) << (offset % 64); !yield(line.start+offset, c) {
				return
			}
		}
	}
}

// widthSoon is width with a branch for the usual ones, which lets the processor go on before the cell has arrived.
func (c *Cell) widthSoon() uint64 {
	switch c.A & TagMask {
	case 4:
		return 8
	case 3:
		return 4
	}
	return c.width()
}

// cut halves the piece that straddles a boundary, if any, until none does.
func (m *Memory) cut(boundary uint64) {
	if boundary%8 != 0 {
		m.cutWord(boundary)
	}
}

func (m *Memory) cutWord(boundary uint64) {
	chunk := m.chunks.Chunk(boundary)
	if chunk == nil || headerOf(chunk).of(boundary)&coverMask(boundary-1, 2) != coverMask(boundary-1, 2) {
		return
	}
	for width := uint64(8); boundary%width != 0; width /= 2 {
		start := boundary &^ (width - 1)
		if headerOf(chunk).of(start)&coverMask(start, width) != coverMask(start, width) {
			continue
		}
		if low := m.cell(chunk, start); low.width() == width {
			low.A--
			m.pieces++
			copy(m.words(m.cell(chunk, start+width/2)), m.words(low))
		}
	}
}
