package shadow

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// useHugePages saves page faults and TLB misses.
func (m *Memory) useHugePages() {
	for ; m.advised < len(m.mapped); m.advised++ {
		cells := unsafe.Slice((*byte)(m.chunks[m.mapped[m.advised]]), 8*planeCells*m.cellBytes)
		_ = unix.Madvise(cells, unix.MADV_HUGEPAGE) // it is only advice
	}
}
