package shadow

// This file notices a program that chases pointers. A sink meets its cache
// misses one at a time, between branches that it cannot predict, unless it asks
// for the cells of later events first. For arrays that is pure cost.

import (
	"math/bits"

	"github.com/headroom/headroom/core/trace"
)

const (
	prefetchEvents = 64
	// patience is how many more batches must speak against prefetching, or for it, before that changes.
	patience = 32
	// scatteredPages is how many pages a sample of 256 events touches when its accesses are scattered.
	scatteredPages = 24
	// cachedPieces is a footprint that stays in the cache anyway.
	cachedPieces = 1 << 16
	// densePieces is how many pieces a chunk must average for huge pages to waste little.
	densePieces = 1 << 14
)

// Feed runs events through a sink's engine, which prefetches their cells if they look scattered.
func (m *Memory) Feed(events trace.Packed, engine *trace.Engine) error {
	m.considerHugePages()
	if (m.pieces >= cachedPieces && scattered(events.Events)) == m.scattered {
		m.doubts = max(m.doubts-1, 0)
	} else if m.doubts++; m.doubts > patience {
		m.scattered, m.doubts = !m.scattered, 0
		engine.Recompile()
	}
	return engine.Run(events)
}

func (m *Memory) considerHugePages() {
	if m.pieces >= cachedPieces && m.pieces >= densePieces*len(m.mapped) {
		m.useHugePages()
	}
}

func scattered(events []trace.Event) bool {
	var pages [4]uint64
	for _, event := range events[:min(256, len(events))] {
		hash := event.Payload() >> 12 * 0x9e3779b97f4a7c15 >> 56
		pages[hash/64] |= 1 << (hash % 64)
	}
	count := 0
	for _, word := range pages {
		count += bits.OnesCount64(word)
	}
	return count >= scatteredPages
}
