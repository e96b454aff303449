package depend

// This file is the profiler's hot loop: the cached cases of Profiler.step again, with no calls.

import (
	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

const (
	// unmatchedKey sets apart the transitions of pieces that are not as wide as
	// their access. So a cache hit also tells the hot loop that the piece matches.
	unmatchedKey = 1 << 63
	// maxWalk is how many zones the hot loop looks through when a guess is wrong.
	maxWalk = 16
)

// note counts a dependence whose distance is known. There must be room for an unusual one.
func (d *Profiler) note(r *row, distance uint64) {
	if distance == r.usual {
		r.atUsual++
	} else {
		d.unusual[uint(d.unusualCount)%uint(len(d.unusual))] = unusual{r.index, distance}
		d.unusualCount++
	}
}

// guessAgain looks for a stamp's zone near the present, and says whether it found it.
func (p *past) guessAgain(stamp uint64, guess *uint32) bool {
	for z := p.top; z > p.top-maxWalk; z-- {
		if p.zones[z].from <= stamp {
			*guess = uint32(z) * zoneBytes
			return true
		}
	}
	return false
}

// The jumps keep the compiler from merging the cases' values, which costs a third of the speed.
func (d *Profiler) hot(events []trace.Event, at int, in *trace.Instruction) (int, *trace.Instruction) {
	directory, zones := d.memory.Directory(), &d.zones[0]
	for {
		if in.Quick-trace.Read <= trace.Write-trace.Read {
			address := events[at].Payload()
			chunk := directory.Chunk(address)
			if chunk == nil {
				return at, in
			}
			cell := shadow.CellIn(chunk, address, cellBytes)
			written := guessed(zones, in.Hints[writeZone])
			if !written.holds(cell.A) {
				if d.guessAgain(cell.A, &in.Hints[writeZone]) {
					continue
				}
				return at, in
			}
			read := guessed(zones, in.Hints[readZone])
			if !read.holds(cell.B) {
				if d.guessAgain(cell.B, &in.Hints[readZone]) {
					continue
				}
				return at, in
			}
			access, when := keyOf(in)|stateAndTag(cell.A, cell.B), written.ofWrite+read.ofRead
			t := &d.cache[in.Hints[lastTransition]%(1<<cacheBits)]
			if t.access != access || t.zones != when {
				in.Hints[lastTransition] = cacheIndex(access, when)
				if t = &d.cache[in.Hints[lastTransition]%(1<<cacheBits)]; t.access != access || t.zones != when {
					return at, in
				}
			}
			if in.Quick == trace.Read {
				if t.fromWrite != nil {
					distance := written.recentDistance(cell.A)
					if distance == 0 || d.unusualCount == len(d.unusual) {
						return at, in
					}
					d.note(t.fromWrite, distance)
				}
				cell.A, cell.B = cell.A^t.a, d.stamp|t.b
				goto done
			}
			if d.unusualCount+len(t.fromReads) >= len(d.unusual) || !written.isRecent(cell.A) || !read.isRecent(cell.B) {
				return at, in
			}
			if t.fromWrite != nil {
				d.note(t.fromWrite, written.recentDistance(cell.A))
			}
			for i := range t.fromReads {
				if anti := &t.fromReads[i]; anti.measured {
					d.note(anti.row, read.recentDistance(cell.B))
				} else {
					anti.unmeasured++
				}
			}
			cell.A, cell.B = d.stamp|t.a|uint64(in.Tag), t.b
			goto done
		}
		if in.Quick == trace.Iter {
			if !d.nest.InLoop() || !d.iterateEvenly(guessed(zones, uint32(d.top-1)*zoneBytes)) {
				return at, in
			}
			goto done
		}
		if in.Quick == trace.Use {
			slot, written := &d.slots[d.nest.Base+in.B], guessed(zones, in.Hints[writeZone])
			if !written.holds(slot.stamp) {
				if d.guessAgain(slot.stamp, &in.Hints[writeZone]) {
					continue
				}
				return at, in
			}
			if written.label.carried() {
				access, distance := keyOf(in)|uint64(slot.site), written.recentDistance(slot.stamp)
				t := &d.cache[cacheIndex(access, written.ofWrite)]
				if t.access != access || t.zones != written.ofWrite || distance == 0 || d.unusualCount == len(d.unusual) {
					return at, in
				}
				d.note(t.fromWrite, distance)
			}
			goto done
		}
		if in.Quick == trace.Slow {
			return at, in
		}
		if in.Quick != trace.Work {
			d.move(in)
		}
	done:
		if !in.Last {
			in = in.Next()
		} else if at++; uint(at) < uint(len(events)) {
			in = d.code.First(events[at])
		} else {
			return at, in
		}
	}
}
