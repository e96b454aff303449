package shadow

// This file keeps a bit for each byte of a chunk: whether a live piece covers it.
// The bits of a chunk that is all covered go back to the system, so that large arrays cost only their cells.

import (
	"math/bits"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A header comes just before each chunk.
type header struct {
	covered uint64 // bytes
	// shed says that the bits have been given back, and wasFull that they once were.
	shed, wasFull bool
	_             [largestPage - 10]byte
	bits          [chunkBytes / 64]uint64
}

const largestPage = 1 << 16

func headerOf(chunk unsafe.Pointer) *header {
	return (*header)(unsafe.Add(chunk, -int(unsafe.Sizeof(header{}))))
}

func coverMask(address, width uint64) uint8 { return uint8((1<<width - 1) << (address % 8)) }

// of gives the bits of the 8-byte word that holds the address.
func (h *header) of(address uint64) uint8 { return uint8(h.line(address) >> (address & 56)) }

// line gives the bits of the 64 aligned bytes that hold the address.
func (h *header) line(address uint64) uint64 {
	if h.shed {
		return ^uint64(0)
	}
	return h.bits[address%chunkBytes/64]
}

// cover and uncover take some of a line's bits.
func (h *header) cover(address, covered uint64) {
	h.bits[address%chunkBytes/64] |= covered
	if h.covered += uint64(bits.OnesCount64(covered)); h.covered == chunkBytes && !h.wasFull { // only once, or a small object that comes and goes could make it thrash
		h.shed, h.wasFull = true, true
		h.giveBack()
	}
}

func (h *header) uncover(address, covered uint64) {
	if h.shed {
		h.restore()
	}
	h.bits[address%chunkBytes/64] &^= covered
	if h.covered -= uint64(bits.OnesCount64(covered)); h.covered == 0 && h.wasFull {
		h.wasFull = false
		h.giveBack()
	}
}

func (h *header) restore() {
	h.shed = false
	for i := range h.bits {
		h.bits[i] = ^uint64(0)
	}
}

// giveBack leaves the bits zero, or on some systems as they were.
func (h *header) giveBack() {
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&h.bits)), unsafe.Sizeof(h.bits)), unix.MADV_DONTNEED) // it is only advice
}
