package shadow

// This file reshapes pieces to fit accesses that match none.

import (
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

func (m *Memory) create(chunk unsafe.Pointer, address, width uint64) *Cell {
	headerOf(chunk).cover(address, width)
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
			// A branch for each width lets the processor go on before the cell has arrived.
			switch m.block[count] = c; c.A & TagMask {
			case 4:
				address += 8
			case 3:
				address += 4
			default:
				address += c.width()
			}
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
	m.live(address, address+size, func(chunk unsafe.Pointer, address uint64, c *Cell) {
		if visit != nil {
			visit(c)
		}
		m.pieces--
		headerOf(chunk).uncover(address, c.width())
		if *c = (Cell{}); m.cellBytes > unsafe.Sizeof(*c) {
			clear(m.words(c))
		}
	})
}

// All visits every live piece.
func (m *Memory) All(visit func(address, width uint64, c *Cell)) {
	for _, index := range m.mapped {
		m.live(index*chunkBytes, (index+1)*chunkBytes, func(_ unsafe.Pointer, address uint64, c *Cell) {
			visit(address, c.width(), c)
		})
	}
}

// live visits the live pieces of a range that no piece straddles.
func (m *Memory) live(address, end uint64, visit func(unsafe.Pointer, uint64, *Cell)) {
	for address < end {
		chunk := m.chunks.Chunk(address)
		if chunk == nil {
			address = (address | (chunkBytes - 1)) + 1
			continue
		}
		covered := headerOf(chunk).from(address)
		if covered == 0 {
			address = (address | 63) + 1
			continue
		}
		if address += uint64(bits.TrailingZeros64(covered)); address < end {
			c := m.cell(chunk, address)
			width := c.width()
			visit(chunk, address, c)
			address += width
		}
	}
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
