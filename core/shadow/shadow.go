// Package shadow keeps a cell of history for the bytes that a program touches.
//
// History is exact to the byte but stored by the piece: an aligned run of 1, 2,
// 4 or 8 bytes that share one history. A piece's cell is found from its first
// address alone and carries the piece's width as a tag, so an access that
// matches a piece, as nearly all do, costs one lookup and one comparison. Any
// other access splits or merges pieces first.
//
// Cells lie in mapped chunks, one plane for each address modulo 8. Only the
// pages of planes in use become resident, so memory follows the number of
// pieces and not the number of bytes.
package shadow

import (
	"errors"
	"fmt"
	"math/bits"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Cell is the first two words of a piece's history. The low TagBits of A
// belong to this package; a cell that is zero but for them has no history.
type Cell struct{ A, B uint64 }

// The tag of a live piece is 1 + log2 of its width.
const (
	TagBits = 3
	TagMask = 1<<TagBits - 1
	// NoTag matches no cell.
	NoTag = 0xff
)

const (
	addressBits = 44
	chunkBits   = 22
	chunkBytes  = 1 << chunkBits
	chunkCount  = 1 << (addressBits - chunkBits)
	planeCells  = chunkBytes / 8
	// padding keeps the cells of a word out of one cache set.
	padding = 20
	// A chunk begins on a huge page.
	hugePage = 2 << 20
	// densePieces is how many pieces a chunk must average for huge pages to waste little.
	densePieces = 1 << 14
)

// Memory maps addresses of 44 bits to cells. It lies outside Go's heap, and
// must be closed.
type Memory struct {
	chunks    *Directory
	cellBytes uintptr
	mapped    []uint64 // the indexes of the chunks in use
	regions   [][]byte
	pieces    int
	block     [BlockBytes]*Cell
	advised   int // how many chunks have been given huge pages
	warmer    warmer
	// MostPieces is the most pieces that have been live at once.
	MostPieces int
	// Limit, if not 0, is how many bytes the process may occupy before no more chunks are mapped.
	Limit uint64
	// Err is set once the system refuses more memory. Accesses then lose
	// their history, so the results must be discarded.
	Err error
}

// New returns an empty memory whose cells have the given size, at least a Cell's.
func New(cellBytes uintptr) (*Memory, error) {
	m := &Memory{cellBytes: cellBytes}
	m.chunks = (*Directory)(m.reserve(chunkCount * unsafe.Sizeof(uintptr(0))))
	return m, m.Err
}

// Close returns the memory to the system.
func (m *Memory) Close() {
	for _, region := range m.regions {
		_ = unix.Munmap(region) // fails only for a region that is not mapped
	}
	m.regions, m.chunks = nil, nil
}

// reserve returns zeroed memory that lasts until Close, or nil after an error.
func (m *Memory) reserve(size uintptr) unsafe.Pointer {
	region, err := unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		m.Err = fmt.Errorf("no memory left for the history of the program's data (%w); try a smaller input", err)
		return nil
	}
	m.regions = append(m.regions, region)
	return unsafe.Pointer(&region[0])
}

// TagOf gives the tag of the pieces that an access of this size can match.
func TagOf(size uint64) uint8 {
	if size > 8 || bits.OnesCount64(size) != 1 {
		return NoTag
	}
	return uint8(bits.Len64(size))
}

// Match returns the cell of the live piece with this address and tag, or nil.
func (m *Memory) Match(address uint64, tag uint8) *Cell {
	if chunk := m.chunks.Chunk(address); chunk != nil {
		if c := m.cell(chunk, address); c.Has(tag) {
			return c
		}
	}
	return nil
}

// Has reports whether the cell is that of a live piece with the tag.
func (c *Cell) Has(tag uint8) bool { return uint8(c.A)&TagMask == tag }

// A Directory holds each chunk's address, or nil for one that is unused. Hot
// loops find cells by themselves, with a size of cell that is a constant.
type Directory [chunkCount]unsafe.Pointer

// Directory is valid until Close.
func (m *Memory) Directory() *Directory { return m.chunks }

// Chunk finds an address's chunk.
func (d *Directory) Chunk(address uint64) unsafe.Pointer {
	// Indexing would first touch entry 0, to check for nil.
	return *(*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(d), address>>chunkBits%chunkCount*8))
}

// CellIn finds an address's cell, live or not, in its chunk.
func CellIn(chunk unsafe.Pointer, address uint64, cellBytes uintptr) *Cell {
	return (*Cell)(unsafe.Add(chunk, (planeStarts[address%8]+uintptr(address%chunkBytes/8))*cellBytes))
}

// planeStarts has the planes of 4- and 8-byte data first, where they fill their huge pages exactly.
var planeStarts = func() (starts [8]uintptr) {
	for i, plane := range [...]int{0, 4, 2, 6, 1, 3, 5, 7} {
		starts[plane] = uintptr(i*planeCells + max(i-1, 0)*padding)
	}
	return starts
}()

func (m *Memory) cell(chunk unsafe.Pointer, address uint64) *Cell {
	return CellIn(chunk, address, m.cellBytes)
}

// chunk maps the address's chunk if need be. It is nil only after an error.
func (m *Memory) chunk(address uint64) unsafe.Pointer {
	index := address >> chunkBits % chunkCount
	if chunk := m.chunks[index]; chunk != nil {
		return chunk
	}
	return m.mapChunk(index)
}

func (m *Memory) mapChunk(index uint64) unsafe.Pointer {
	if m.Limit > 0 && m.Err == nil && Resident() > m.Limit {
		m.Err = errors.New("a few accesses cover so much data that their history needs far more memory than --max-memory allows; raise it, or try a smaller input")
	}
	if m.Err == nil {
		const before = unsafe.Sizeof(header{})
		if region := m.reserve(before + hugePage + 8*(planeCells+padding)*m.cellBytes); m.Err == nil {
			m.chunks[index], m.mapped = unsafe.Add(region, before+-(uintptr(region)+before)%hugePage), append(m.mapped, index)
			m.considerHugePages()
		}
	}
	return m.chunks[index]
}

func (m *Memory) considerHugePages() {
	for ; m.advised < len(m.mapped) && m.pieces >= max(cachedPieces, densePieces*len(m.mapped)); m.advised++ {
		UseHugePages(m.chunks[m.mapped[m.advised]], 8*planeCells*m.cellBytes)
	}
}

func (m *Memory) words(c *Cell) []uint64 { return unsafe.Slice(&c.A, m.cellBytes/8) }

func (c *Cell) width() uint64 { return 1 << (c.A & TagMask) >> 1 }
