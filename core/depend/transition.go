package depend

// This file caches what accesses do.

import (
	"unsafe"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// A cell holds the stamp of the last write in A and of the latest read in B.
// The state is split over the low bits of both, above A's tag.
const (
	lowBits   = stampUnit - 1
	cellBytes = 16
)

func stateAndTag(cell shadow.Cell) uint64 {
	return uint64(uint32(uint16(cell.A)) | uint32(cell.B)<<stampShift)
}

func stateOf(cell *shadow.Cell) state { return state(stateAndTag(*cell) >> shadow.TagBits) }

// split gives a state's bits of A and of B.
func (s state) split() (a, b uint32) {
	return uint32(s) << shadow.TagBits & lowBits, uint32(s) >> (stampShift - shadow.TagBits)
}

// An access's hints are the zones and the transition that it met the last time, as offsets in bytes.
const (
	writeZone = iota
	readZone
	lastTransition
)

// A transition is the cached effect of an access. It fills one cache line.
type transition struct {
	key
	// It holds while the latest read lies in zone lowest, or one of so many more. Most hold at any depth, so a recursion needs few.
	lowest, more uint32
	// The next state and tag. After a read, a is to be flipped in A, as A keeps its stamp.
	a, b      uint32
	fromWrite *row // the carried flow or output dependence, if any
	fromReads []antiRow
}

type antiRow struct {
	*row
	// zone is that of the reads' layer. If it is above the latest read's, they lay in the same iteration, so their distance is known.
	zone uint32
}

// A key has an instruction with the state and tag that it meets, and the labels of the zones.
type key struct{ access, zones uint64 }

// unmatched sets apart the keys of pieces that are not as wide as their access.
// So a cache hit also tells the hot loop that the piece matches.
const unmatched = 1 << 63

// instructionKey is kept in the field for ticks, which the profiler has no use for.
func instructionKey(in *trace.Instruction) uint64 {
	return uint64(in.A)<<42 | uint64(in.Tag&shadow.TagMask)<<38 | uint64(in.Kind)<<32
}

func keyOf(in *trace.Instruction, cell shadow.Cell, written, read *zone) key {
	return key{in.Ticks | stateAndTag(cell), written.ofWrite ^ read.ofRead}
}

func (t *transition) fits(k key, read *zone) bool { return t.key == k && read.index-t.lowest <= t.more }

func (t *transition) read(cell *shadow.Cell, stamp uint64) {
	cell.A, cell.B = cell.A^uint64(t.a), stamp|uint64(t.b)
}

func (t *transition) write(cell *shadow.Cell, stamp uint64) {
	cell.A, cell.B = stamp|uint64(t.a), uint64(t.b)
}

const cacheBits = 17

type transitions [1 << cacheBits]transition

func (c *transitions) at(offset uint32) *transition {
	return (*transition)(unsafe.Add(unsafe.Pointer(c), offset))
}

// offset places a key. Its second place, for a transition that holds at one depth, also depends on that.
func (k key) offset(depth uint32) uint32 {
	const scramble, another = 0x9e3779b97f4a7c15, 0xd1342543de82ef95
	return uint32((k.access*scramble+(k.zones+uint64(depth)<<42)*another)>>(64-cacheBits)) * uint32(unsafe.Sizeof(transition{}))
}

// transition finds what an access does to a cell, and the zones of the cell's write and latest read.
func (d *Profiler) transition(in *trace.Instruction, cell *shadow.Cell) (t *transition, written, read *zone) {
	written, read = d.zoneOf(cell.A, &in.Hints[writeZone]), d.zoneOf(cell.B, &in.Hints[readZone])
	k := keyOf(in, *cell, written, read)
	if !cell.Has(in.Tag) {
		k.access |= unmatched
	}
	in.Hints[lastTransition] = k.offset(0)
	if t = d.cache.at(in.Hints[lastTransition]); !t.fits(k, read) {
		t = d.secondLook(in, k, written, read)
	}
	return t, written, read
}

// secondLook finds or plans a transition that is not in its first place.
func (d *Profiler) secondLook(in *trace.Instruction, k key, written, read *zone) *transition {
	offset := k.offset(read.index + 1)
	if t := d.cache.at(offset); !t.fits(k, read) {
		planned := transition{key: k}
		d.plan(&planned, in, written, read)
		if first := d.cache.at(k.offset(0)); first.access == 0 || planned.more > 0 && (first.key == k || t.access != 0) {
			offset = k.offset(0)
		}
		*d.cache.at(offset) = planned
	}
	in.Hints[lastTransition] = offset
	return d.cache.at(offset)
}

// registerRow finds the row of a carried flow through a register.
func (d *Profiler) registerRow(in *trace.Instruction, source uint32, written *zone) *row {
	k := registerKey(in, source, written)
	in.Hints[lastTransition] = k.offset(0)
	t := d.cache.at(k.offset(0))
	if t.key != k {
		*t = transition{key: k, fromWrite: d.record(link{trace.Flow, source, in.A, written.label})}
	}
	return t.fromWrite
}

func registerKey(in *trace.Instruction, source uint32, written *zone) key {
	return key{in.Ticks | uint64(source), written.ofWrite}
}
