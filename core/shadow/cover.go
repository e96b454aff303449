package shadow

// This file keeps a bit for each byte of a chunk: whether a live piece covers it.
// The bits of a chunk that is all covered go back to the system, so that large arrays cost only their cells.

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// A header comes just before each chunk.
type header struct {
	covered uint64 // bytes
	// shed says that the bits have been given back, and wasFull that they once were.
	shed, wasFull bool
	_             [largestPage - 10]byte
	bits          [chunkBytes / 8]uint8
}

const largestPage = 1 << 16

func headerOf(chunk unsafe.Pointer) *header {
	return (*header)(unsafe.Add(chunk, -int(unsafe.Sizeof(header{}))))
}

func coverMask(address, width uint64) uint8 { return uint8((1<<width - 1) << (address % 8)) }

// of gives the bits of the 8-byte word that holds the address.
func (h *header) of(address uint64) uint8 {
	if h.shed {
		return 0xff
	}
	return h.bits[address%chunkBytes/8]
}

// from gives the bits from an address to the end of its 64 bytes. Every supported system is little-endian, so they are in order.
func (h *header) from(address uint64) uint64 {
	if h.shed {
		return ^uint64(0) >> (address % 64)
	}
	return *(*uint64)(unsafe.Pointer(&h.bits[address%chunkBytes/64*8])) >> (address % 64)
}

func (h *header) cover(address, width uint64) {
	h.bits[address%chunkBytes/8] |= coverMask(address, width)
	if h.covered += width; h.covered == chunkBytes && !h.wasFull { // only once, or a small object that comes and goes could make it thrash
		h.shed, h.wasFull = true, true
		h.giveBack()
	}
}

func (h *header) uncover(address, width uint64) {
	if h.shed {
		h.restore()
	}
	h.bits[address%chunkBytes/8] &^= coverMask(address, width)
	if h.covered -= width; h.covered == 0 && h.wasFull {
		h.wasFull = false
		h.giveBack()
	}
}

func (h *header) restore() {
	h.shed = false
	for i := range h.bits {
		h.bits[i] = 0xff
	}
}

// giveBack leaves the bits zero, or on some systems as they were.
func (h *header) giveBack() { _ = unix.Madvise(h.bits[:], unix.MADV_DONTNEED) } // it is only advice
