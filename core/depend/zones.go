package depend

// This file tells which loop carries a dependence, and at what distance, from
// one number: the stamp of its first access.
//
// The stamp grows whenever a loop or an iteration begins. The stamps at which
// each open loop and its current iteration began cut the past into zones. Zone
// 2d+1 holds the earlier iterations of the loop at depth d, so that loop
// carries a dependence from there. An even zone is carried by none.
//
// Distances need no table of iterations either. A loop spaces its iterations'
// stamps evenly, by a power of two, and starts a new segment with twice the
// stride whenever an iteration outgrows it.

import (
	"math"
	"sort"
	"unsafe"
)

const (
	// Stamps are kept shifted, which leaves the low bits of a cell's words free.
	stampShift = 16
	stampUnit  = 1 << stampShift
	maxStamp   = 1 << 63
	// Spacing wastes stamps, by a factor that compounds through nested loops.
	// It may waste this many for each iteration of the run, and a head start.
	wastePerIteration = 1024 * stampUnit
	freeIterations    = 1 << 28

	// wideShift is the least stride of a loop with others inside, so that short ones need no second segment.
	wideShift = stampShift + 7

	zoneBits  = 24
	labelBits = 20
	// scramble is odd, so multiplying by it loses nothing.
	scramble = 0x9e3779b97f4a7c15
)

// A label is 2*(loop+1), plus 1 if the loop carries the dependence and does not
// merely hold both accesses in one iteration. 0 means that no loop holds both.
type label uint32

func labelOf(loop uint32) label { return label(2*loop + 2) }

func (l label) loop() uint32  { return uint32(l)/2 - 1 }
func (l label) carried() bool { return l%2 == 1 }

type zone struct {
	from uint64
	// The zone as a term of a cache key, for a write and for a read. They are scrambled already.
	ofWrite, ofRead uint64
	label           label
	index           uint32

	// An odd zone also holds its loop's latest segment, and where the iteration before this one began.
	segment
	previous uint64
}

const zoneBytes = uint32(unsafe.Sizeof(zone{}))

// A segment is a run of iterations whose stamps are 1<<shift apart.
type segment struct {
	start, firstIteration uint64
	shift                 uint32
	// closed, in an even zone, counts the closed segments of its loop and of those around it.
	closed uint32
}

// A closedSegment is one before its loop's latest. Its last iteration may have outgrown the stride.
type closedSegment struct {
	segment
	lastIteration uint64
}

// past is the open loops' view of the past.
type past struct {
	stamp  uint64
	budget uint64 // the greatest stamp that spacing may lead to
	// zones ends with zones that begin never, so that a stale guess is harmless.
	zones  []zone
	top    int // the current zone
	closed []closedSegment
}

func newPast() past {
	return past{stamp: stampUnit, budget: freeIterations * wastePerIteration, zones: []zone{{}, {from: math.MaxUint64, index: 1}}}
}

// BeginLoop implements trace.Follower.
func (p *past) BeginLoop(loop uint32) {
	p.stamp += stampUnit
	p.budget += wastePerIteration
	if p.top+3 >= len(p.zones) {
		p.grow()
	}
	odd, even := &p.zones[p.top+1], &p.zones[p.top+2]
	odd.from, odd.previous, odd.segment = p.stamp, p.stamp, segment{start: p.stamp, shift: stampShift}
	even.from, even.closed = p.stamp, p.zones[p.top].closed
	odd.setLabel(labelOf(loop) + 1)
	even.setLabel(labelOf(loop))
	p.top += 2
}

func (p *past) grow() {
	old := p.zones
	p.zones = make([]zone, 2*len(old))
	for i := copy(p.zones, old); i < len(p.zones); i++ {
		p.zones[i] = zone{from: math.MaxUint64, index: uint32(i)}
	}
}

func (z *zone) setLabel(l label) {
	z.label, z.ofWrite, z.ofRead = l, uint64(l)<<(zoneBits+labelBits)*scramble, (uint64(l)<<zoneBits+uint64(z.index))*scramble
}

// Iterate implements trace.Follower.
func (p *past) Iterate() {
	z, current := &p.zones[p.top-1], &p.zones[p.top]
	if p.iterateEvenly(z) {
		return
	}
	began := current.from
	shift := max(z.shift+1, wideShift)
	if began+1<<z.shift > p.stamp { // too many stamps are wasted
		shift = stampShift
	}
	p.stamp += stampUnit
	p.budget += wastePerIteration
	if int(current.closed) == len(p.closed) {
		p.closed = append(p.closed, closedSegment{})
	}
	last := z.iterationAt(began)
	p.closed[current.closed] = closedSegment{z.segment, last}
	current.closed++
	z.segment, z.previous, current.from = segment{start: p.stamp, firstIteration: last + 1, shift: shift}, began, p.stamp
}

// iterateEvenly begins an iteration one stride after the last, if it can.
func (p *past) iterateEvenly(z *zone) bool {
	current := z.next()
	next := current.from + 1<<(z.shift&63)
	if next <= p.stamp || next > p.budget {
		return false
	}
	p.budget += wastePerIteration
	p.stamp, z.previous, current.from = next, current.from, next
	return true
}

// EndLoop implements trace.Follower.
func (p *past) EndLoop(bool) {
	p.zones[p.top].from, p.zones[p.top-1].from = math.MaxUint64, math.MaxUint64
	p.top -= 2
}

// next is the zone after this one, which always exists.
func (z *zone) next() *zone { return (*zone)(unsafe.Add(unsafe.Pointer(z), unsafe.Sizeof(*z))) }

// before is the zone before this one, which must not be the first.
func (z *zone) before() *zone { return (*zone)(unsafe.Add(unsafe.Pointer(z), -int(zoneBytes))) }

func (z *zone) holds(stamp uint64) bool { return z.from <= stamp && stamp < z.next().from }

// guessed follows a guess, which is a zone's offset in bytes.
func guessed(first *zone, guess uint32) *zone {
	return (*zone)(unsafe.Add(unsafe.Pointer(first), guess))
}

// zoneOf finds a stamp's zone, and leaves it as the guess for the next time.
func (p *past) zoneOf(stamp uint64, guess *uint32) *zone {
	if z := guessed(&p.zones[0], *guess); z.holds(stamp) {
		return z
	}
	*guess = zoneBytes * uint32(sort.Search(p.top, func(i int) bool { return p.zones[i+1].from > stamp }))
	return guessed(&p.zones[0], *guess)
}

// distance counts the iterations since a stamp that lies in an odd zone.
func (p *past) distance(z *zone, stamp uint64) uint64 {
	if d := z.recentDistance(stamp); d != 0 {
		return d
	}
	closed := p.closed[:z.next().closed]
	s := &closed[sort.Search(len(closed), func(i int) bool { return closed[i].start > stamp })-1]
	return z.iterationAt(z.next().from) - min(s.iterationAt(stamp), s.lastIteration)
}

func (z *zone) isRecent(stamp uint64) bool { return stamp >= z.start || stamp >= z.previous }

// recentDistance gives 0 for a stamp that lies in an earlier segment.
func (z *zone) recentDistance(stamp uint64) uint64 {
	if stamp >= z.start {
		return (z.next().from-1-stamp)>>(z.shift&63) + 1
	}
	if stamp >= z.previous {
		return 1
	}
	return 0
}

func (s *segment) iterationAt(stamp uint64) uint64 {
	return s.firstIteration + (stamp-s.start)>>(s.shift&63)
}
