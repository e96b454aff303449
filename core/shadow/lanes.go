package shadow

// This file finds the cells of a Repeat's accesses, many at a time.

import (
	"bytes"
	"iter"
	"math/bits"
	"unsafe"

	"github.com/headroom/headroom/core/trace"
)

// A Lane is a run of a column's accesses whose cells are evenly spaced.
type Lane struct {
	// Cell is that of iteration First. It is followed, CellStep bytes on, by that of First+Step, and so on before End.
	Cell             unsafe.Pointer
	CellStep         int
	First, Step, End int
}

// Lanes covers a column's iterations, though not in order unless its stride is a whole number of words.
func (m *Memory) Lanes(column *trace.Column, count int) iter.Seq[Lane] {
	return func(yield func(Lane) bool) {
		step := 8 >> bits.TrailingZeros64(uint64(column.Stride)|8)
		stride := column.Stride * int64(step)
		for phase := range step {
			for first := phase; first < count; {
				address, end := column.At(first), count
				chunk := m.chunk(address)
				if chunk == nil {
					return
				}
				if address>>chunkBits != column.At(count-1)>>chunkBits {
					room := int64(address % chunkBytes)
					if stride > 0 {
						room = chunkBytes - 1 - room
					}
					end = min(count, first+step*int(room/max(stride, -stride)+1))
				}
				if !yield(Lane{unsafe.Pointer(m.cell(chunk, address)), int(stride/8) * int(m.cellBytes), first, step, end}) {
					return
				}
				first += (end - first + step - 1) / step * step
			}
		}
	}
}

// Left counts the lane's accesses.
func (l *Lane) Left() int { return (l.End - l.First + l.Step - 1) >> bits.TrailingZeros(uint(l.Step)) }

// Skip moves on by so many accesses. Cell is stale once First reaches End.
func (l *Lane) Skip(count int) {
	if l.First += count * l.Step; l.First < l.End {
		l.Cell = unsafe.Add(l.Cell, count*l.CellStep)
	}
}

// Replace goes along the cells that equal the first, and makes each the same new one. They must have no more than a Cell.
func (l *Lane) Replace(with Cell) {
	const size, block = int(unsafe.Sizeof(with)), 64
	old, left, count := *(*Cell)(l.Cell), l.Left(), 0
	// Where cells are adjacent, the library compares and copies them faster than a loop can.
	for l.CellStep == size && count < left-block && *(*Cell)(unsafe.Add(l.Cell, (count+block)*size)) == old {
		next := min(left-1-count, 4*block)
		if here := unsafe.Slice((*byte)(unsafe.Add(l.Cell, count*size)), (next+1)*size); !bytes.Equal(here[:next*size], here[size:]) {
			break
		}
		count += next
	}
	if cells := unsafe.Slice((*Cell)(l.Cell), count); count > 0 && with != old {
		cells[0] = with
		for filled := 1; filled < count; {
			filled += copy(cells[filled:], cells[:filled])
		}
	}
	for offset, step := count*l.CellStep, l.CellStep; count < left && *(*Cell)(unsafe.Add(l.Cell, offset)) == old; count, offset = count+1, offset+step {
		*(*Cell)(unsafe.Add(l.Cell, offset)) = with
	}
	l.Skip(count)
}

// Cells has a cell for each iteration of a Repeat. Each is an offset from the Directory, as storing pointers is slow in Go.
type Cells [trace.MaxRepeats]int

// At gives one of Cells.
func (d *Directory) At(offset int) *Cell { return (*Cell)(unsafe.Add(unsafe.Pointer(d), offset)) }

func (d *Directory) offsetOf(cell *Cell) int {
	return int(uintptr(unsafe.Pointer(cell)) - uintptr(unsafe.Pointer(d)))
}

// Find lists a column's cells, if each access is exactly one piece or can be made one.
func (m *Memory) Find(column *trace.Column, cells []int) bool {
	if column.IsScattered() {
		for i := range cells {
			cell := m.Single(column.At(i), uint64(column.B))
			if cell == nil {
				return false
			}
			cells[i] = m.chunks.offsetOf(cell)
		}
		return true
	}
	for lane := range m.Lanes(column, len(cells)) {
		if !m.chunks.list(&lane, cells[:lane.End], column.Tag) {
			return false
		}
	}
	return m.Err == nil
}

func (d *Directory) list(l *Lane, cells []int, tag uint8) bool {
	for i, offset, step, cellStep := l.First, d.offsetOf((*Cell)(l.Cell)), l.Step, l.CellStep; uint(i) < uint(len(cells)); i, offset = i+step, offset+cellStep {
		if cells[i] = offset; !d.At(offset).Has(tag) {
			return false
		}
	}
	return true
}

// Prepare reports whether the first access of each column finds its piece, after making those of a column that
// enters fresh memory. Where one does not, most of that column's will not, and a Repeat would gain nothing.
func (m *Memory) Prepare(r *trace.Repeat) bool {
	for i := range r.Body {
		c := &r.Body[i]
		if !c.IsAccess() || c.IsScattered() {
			continue
		}
		if m.Match(c.At(r.Count-1), c.Tag) == nil {
			m.claimAll(c, r.Count)
		}
		if m.Match(c.Address, c.Tag) == nil {
			return false
		}
	}
	return true
}

func (m *Memory) claimAll(c *trace.Column, count int) {
	perLine := 64 / int(c.B)
	for i := 0; i < count; i++ {
		if address := c.At(i); c.Stride == int64(c.B) && address%64 == 0 && i+perLine <= count && m.claimLine(address, c.Tag) {
			i += perLine - 1
		} else {
			m.Claim(address, c.Tag)
		}
	}
}
