package shadow

import "golang.org/x/sys/unix"

// useHugePages saves page faults and TLB misses. It leaves out the directory, which is sparse.
func (m *Memory) useHugePages() {
	for ; m.advised+1 < len(m.regions); m.advised++ {
		_ = unix.Madvise(m.regions[m.advised+1][coverBytes:], unix.MADV_HUGEPAGE) // it is only advice
	}
}
