package shadow

// This file hides the cache misses of a program that chases pointers. A sink
// meets them one at a time; a loop that only loads the cells overlaps dozens.
// Where there are no misses that loop is pure cost, so it is tried now and then, and timed.

import (
	"time"

	"github.com/headroom/headroom/core/trace"
)

const (
	// cachedPieces is a footprint that stays in the cache anyway.
	cachedPieces = 1 << 16
	// Events are warmed so many at a time.
	warmEvents = 512
	// Of each round of those, the first so many are a trial.
	roundLength, trialLength = 512, 30
)

type warmer struct {
	turn, votes int
	// cold is how long the trial's last events took without warming.
	cold time.Duration
	// idle is 1 for the ops, by their low bits, that the sink does not follow into memory.
	idle  [256]uint8
	cells [warmEvents]int
	// sum keeps the compiler from dropping the loads.
	sum uint64
}

// Warming wraps a sink's hot loop.
func (m *Memory) Warming(code *trace.Code, hot func([]trace.Event) error) func([]trace.Event) error {
	return func(events []trace.Event) error {
		m.considerHugePages()
		for ; len(events) >= warmEvents && m.pieces >= cachedPieces; events = events[warmEvents:] {
			if err := m.takeTurn(events[:warmEvents], code, hot); err != nil {
				return err
			}
		}
		return hot(events)
	}
}

func (m *Memory) takeTurn(events []trace.Event, code *trace.Code, hot func([]trace.Event) error) error {
	w := &m.warmer
	turn := w.turn
	if w.turn = (turn + 1) % roundLength; turn >= trialLength {
		if w.votes > 0 {
			m.warm(events)
		}
		return hot(events)
	}
	if turn == 0 {
		w.votes, w.idle = 0, [256]uint8{}
		for _, event := range events {
			if !code.Accesses(event) {
				w.idle[uint8(event)] = 1
			}
		}
	}
	began := time.Now()
	if turn%2 == 1 {
		m.warm(events)
	}
	err := hot(events)
	switch took := time.Since(began); {
	case turn%2 == 0:
		w.cold = took
	case took < w.cold:
		w.votes++
	default:
		w.votes--
	}
	return err
}

// warm first finds the cells, so that the loop which waits for them is short enough to have many loads in flight.
func (m *Memory) warm(events []trace.Event) {
	w, count, directory, cellBytes := &m.warmer, uint(0), m.chunks, m.cellBytes
	for _, event := range events {
		if chunk := directory.Chunk(event.Payload()); chunk != nil {
			w.cells[count%warmEvents] = directory.offsetOf(CellIn(chunk, event.Payload(), cellBytes))
			count += 1 - uint(w.idle[uint8(event)])
		}
	}
	sum := w.sum
	for _, offset := range w.cells[:count] {
		sum += directory.At(offset).A
	}
	w.sum = sum
}
