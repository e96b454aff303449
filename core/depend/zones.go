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

// An invocation holds a loop's segments before the latest.
type invocation struct{ earlier []segment }

// A segment is a run of iterations whose stamps are 1<<shift apart.
type segment struct {
	start, firstIteration uint64
	shift                 uint8
}

// past is the open loops' view of the past.
type past struct {
	stamp  uint64
	budget uint64 // the greatest stamp that spacing may lead to
	// zones ends with zones that begin never, so that a stale guess is harmless.
	zones []zone
	top   int // the current zone
	loops []invocation
}

func newPast() past {
	return past{stamp: stampUnit, budget: freeIterations * wastePerIteration, zones: []zone{{}, {from: math.MaxUint64}}}
}

// BeginLoop implements trace.Follower.
func (p *past) BeginLoop(loop uint32) {
	p.stamp += stampUnit
	p.budget += wastePerIteration
	depth := p.top / 2
	if depth == len(p.loops) {
		p.loops = append(p.loops, invocation{})
		p.zones = append(p.zones, zone{}, zone{from: math.MaxUint64})
	}
	l := &p.loops[depth]
	l.earlier = l.earlier[:0]
	p.pushZone(label(2*loop + 3))
	p.zones[p.top].segment = segment{start: p.stamp, shift: stampShift}
	p.pushZone(label(2*loop + 2))
}

func (p *past) pushZone(l label) {
	p.top++
	z := &p.zones[p.top]
	z.from, z.label, z.index = p.stamp, l, uint32(p.top)
	z.ofWrite, z.ofRead = uint64(l)<<(zoneBits+labelBits)*scramble, (uint64(l)<<zoneBits|uint64(p.top))*scramble
}

// Iterate implements trace.Follower.
func (p *past) Iterate() {
	z, l := &p.zones[p.top-1], &p.loops[p.top/2-1]
	if p.iterateEvenly(z) {
		return
	}
	began := z.next().from
	shift := max(z.shift+1, wideShift)
	if began+1<<z.shift > p.stamp { // too many stamps are wasted
		shift = stampShift
	}
	p.stamp += stampUnit
	p.budget += wastePerIteration
	l.earlier = append(l.earlier, z.segment)
	z.segment, z.previous, z.next().from = segment{p.stamp, z.iterationAt(began) + 1, shift}, began, p.stamp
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
	earlier, next := p.loops[z.index/2].earlier, &z.segment
	i := sort.Search(len(earlier), func(i int) bool { return earlier[i].start > stamp })
	if i < len(earlier) {
		next = &earlier[i]
	}
	// The last iteration of an earlier segment may have outgrown the stride.
	return z.iterationAt(z.next().from) - min(earlier[i-1].iterationAt(stamp), next.firstIteration-1)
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
