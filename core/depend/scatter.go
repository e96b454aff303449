package depend

// This file takes a Repeat's scattered accesses, as of a histogram. Their cells come in no
// order, so a few patterns are kept at once, and distances in the Repeat's own loop are listed.

import (
	"math/bits"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

type scatteredPattern struct {
	pattern
	// A word of a cell fits if, less from, it has no low bits and is below span.
	from, span shadow.Cell
	// distances has one for each of the times, if the write lies in the Repeat's loop.
	distances [trace.MaxRepeats]uint64
}

// scatter takes columns that go with each other.
func (s *sweep) scatter(columns []movingColumn, writes bool) {
	first, known, oldest := columns[0], &s.scattered, 0
	for i := s.fitScattered(first.Column, 0, writes); i < s.count; i = s.fitScattered(first.Column, i+1, writes) {
		p := &known[oldest]
		s.settleScattered(columns, p)
		p.pattern = s.patternAt(columns, i, s.memory.Single(first.At(i), uint64(first.B)))
		if p.read.slope != 0 && first.Kind == trace.Write { // that would need a second list
			continue
		}
		p.from.A, p.span.A = s.anyIteration(p.written, p.before.A)
		p.from.B, p.span.B = s.anyIteration(p.read, p.before.B)
		oldest = (oldest + 1) % len(known)
	}
	for i := range known {
		s.settleScattered(columns, &known[i])
	}
}

// anyIteration widens a window in the Repeat's loop to all its even iterations.
func (s *sweep) anyIteration(w window, word uint64) (from, span uint64) {
	if w.slope != 0 {
		w.from, w.span = s.inner.start, never-s.inner.start
	}
	return w.from | word&lowBits, w.span >> stampShift
}

// fits rotates the low bits to the top, so that one comparison checks both them and the stamp.
func fits(word, from, span uint64) bool { return bits.RotateLeft64(word-from, -stampShift) < span }

// fitScattered goes on from an iteration, and returns the first whose cell fits no pattern.
func (s *sweep) fitScattered(column *trace.Column, i int, writes bool) int {
	directory, shift := s.directory, s.inner.shift&63
	for later := uint64(i) << shift; i < s.count; i, later = i+1, later+s.stride {
		address := column.At(i)
		chunk := directory.Chunk(address)
		if chunk == nil {
			break
		}
		cell, p := shadow.CellIn(chunk, address, cellBytes), &s.scattered[0]
		for k := 1; !fits(cell.A, p.from.A, p.span.A) || !fits(cell.B, p.from.B, p.span.B); k++ {
			if k == len(s.scattered) {
				return i
			}
			p = &s.scattered[k]
		}
		p.distances[p.times%trace.MaxRepeats] = (s.first+later-1-cell.A)>>shift + 1
		p.times++
		since := later - uint64(p.iteration)<<shift
		if writes {
			cell.A = p.after.A + since
		} else {
			cell.A ^= p.before.A ^ p.after.A
		}
		if cell.B = p.after.B; p.after.B > lowBits {
			cell.B += since
		}
	}
	return i
}

// settleScattered counts what a pattern stood for, and empties it.
func (s *sweep) settleScattered(columns []movingColumn, p *scatteredPattern) {
	for i := 0; i < len(columns) && p.times > 0; i++ {
		in := columns[i].Instruction
		s.goTo(p.iteration, columns[i].boundaries)
		t, written, read := s.transition(in, &p.before)
		rest := *t
		if written == s.inner && t.fromWrite != nil {
			for _, distance := range p.distances[:p.times] {
				t.fromWrite.distances.Add(distance)
			}
			rest.fromWrite = nil
		}
		s.tally(&rest, written, read, p.before, p.times)
		s.update(in, t, &p.before)
	}
	p.times, p.span = 0, shadow.Cell{}
}
