package shadow

// This file hides the cache misses of a program that chases pointers. A sink
// meets them one at a time, between branches that it cannot predict; a loop
// that only loads the cells overlaps dozens. For arrays that loop is pure cost.

import (
	"math/bits"

	"github.com/headroom/headroom/core/trace"
)

const (
	// scatteredPages is how many pages a sample of 256 events touches when its accesses are scattered.
	scatteredPages = 24
	// cachedPieces is a footprint that stays in the cache anyway.
	cachedPieces = 1 << 16
	// densePieces is how many pieces a chunk must average for huge pages to waste little.
	densePieces = 1 << 14
)

// Feed runs events through a sink's engine, which loads their cells first if they look scattered.
func (m *Memory) Feed(events trace.Packed, engine *trace.Engine) error {
	m.considerHugePages()
	if engine.Warm = nil; m.pieces >= cachedPieces && events.Len() < 2*uint64(len(events.Events)) && scattered(events.Events, &engine.Code) {
		engine.Warm = m.warm
	}
	return engine.Run(events)
}

func (m *Memory) considerHugePages() {
	for ; m.advised < len(m.mapped) && m.pieces >= max(cachedPieces, densePieces*len(m.mapped)); m.advised++ {
		UseHugePages(m.chunks[m.mapped[m.advised]], 8*planeCells*m.cellBytes)
	}
}

func scattered(events []trace.Event, code *trace.Code) bool {
	var pages [4]uint64
	for _, event := range events[:min(256, len(events))] {
		if code.Accesses(event) {
			hash := event.Payload() >> 12 * 0x9e3779b97f4a7c15 >> 56
			pages[hash/64] |= 1 << (hash % 64)
		}
	}
	count := 0
	for _, word := range pages {
		count += bits.OnesCount64(word)
	}
	return count >= scatteredPages
}

// warm first finds the cells, so that the loop which waits for them is short enough
// to have many loads in flight. It keeps a sum, so that the compiler keeps those.
func (m *Memory) warm(events []trace.Event) {
	var cells [trace.WarmEvents]*Cell
	count, directory, cellBytes := uint(0), m.chunks, m.cellBytes
	for _, event := range events {
		if chunk := directory.Chunk(event.Payload()); chunk != nil {
			cells[count%uint(len(cells))] = CellIn(chunk, event.Payload(), cellBytes)
			count++
		}
	}
	sum := m.warmed
	for _, cell := range cells[:count] {
		sum += cell.A
	}
	m.warmed = sum
}
