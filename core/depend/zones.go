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
)

const (
	// Stamps are kept shifted, which leaves the low bits of a cell's words free.
	stampShift = 16
	stampUnit  = 1 << stampShift
	maxStamp   = 1 << 63
	// Spacing wastes stamps, by a factor that compounds through nested loops.
	// It may waste this many for each iteration of the run, and a head start.
	wastePerIteration = 256
	freeIterations    = 1 << 28

	zoneBits  = 24
	labelBits = 20
	// shallow is the depth up to which walking from a guess beats a binary search.
	shallow = 16
)

// A label is 2*(loop+1), plus 1 if the loop carries the dependence and does not
// merely hold both accesses in one iteration. 0 means that no loop holds both.
type label uint32

func (l label) loop() uint32  { return uint32(l)/2 - 1 }
func (l label) carried() bool { return l%2 == 1 }

type zone struct {
	from uint64
	// The zone as part of a cache key, for a write and for a read.
	ofWrite, ofRead uint64
	label           label
}

type invocation struct {
	segment   // the latest
	earlier   []segment
	iteration uint64
}

// A segment is a run of iterations whose stamps are 1<<shift apart.
type segment struct {
	from, firstIteration uint64
	shift                uint8
}

// past is the open loops' view of the past.
type past struct {
	stamp      uint64
	iterations uint64
	// zones ends with zones that begin never, so that a stale guess is harmless.
	zones []zone
	top   int // the current zone
	loops []invocation
}

func newPast() past {
	return past{stamp: stampUnit, iterations: freeIterations, zones: []zone{{}, {from: math.MaxUint64}}}
}

// BeginLoop implements trace.Follower.
func (p *past) BeginLoop(loop uint32) {
	p.stamp += stampUnit
	p.iterations++
	depth := p.top / 2
	if depth == len(p.loops) {
		p.loops = append(p.loops, invocation{})
		p.zones = append(p.zones, zone{}, zone{from: math.MaxUint64})
	}
	l := &p.loops[depth]
	l.segment, l.earlier, l.iteration = segment{from: p.stamp, shift: stampShift}, l.earlier[:0], 0
	p.pushZone(label(2*loop + 3))
	p.pushZone(label(2*loop + 2))
}

func (p *past) pushZone(l label) {
	p.top++
	z := &p.zones[p.top]
	z.from, z.label = p.stamp, l
	z.ofWrite, z.ofRead = uint64(l)<<(zoneBits+labelBits), uint64(l)<<zoneBits|uint64(p.top)
}

// Iterate implements trace.Follower.
func (p *past) Iterate() {
	l, current := &p.loops[p.top/2-1], &p.zones[p.top]
	l.iteration++
	p.iterations++
	next := current.from + 1<<(l.shift&63)
	if next <= p.stamp || next > p.stamp+stampUnit && next/stampUnit > p.iterations*wastePerIteration {
		next = p.newSegment(l, next)
	}
	p.stamp, current.from = next, next
}

func (p *past) newSegment(l *invocation, planned uint64) uint64 {
	shift := l.shift + 1
	if planned > p.stamp {
		shift = stampShift
	}
	l.earlier = append(l.earlier, l.segment)
	l.segment = segment{p.stamp + stampUnit, l.iteration, shift}
	return l.from
}

// EndLoop implements trace.Follower.
func (p *past) EndLoop(bool) {
	p.zones[p.top].from, p.zones[p.top-1].from = math.MaxUint64, math.MaxUint64
	p.top -= 2
}

// zoneOf finds a stamp's zone, starting from a guess, which it improves.
func (p *past) zoneOf(stamp uint64, guess *uint32) *zone {
	if z := p.zones[*guess:][:2]; stamp-z[0].from < z[1].from-z[0].from {
		return &z[0]
	}
	return p.search(stamp, guess)
}

func (p *past) search(stamp uint64, guess *uint32) *zone {
	z := p.top
	if z > 2*shallow {
		z = sort.Search(z, func(i int) bool { return p.zones[i+1].from > stamp })
	}
	for stamp < p.zones[z].from {
		z--
	}
	*guess = uint32(z)
	return &p.zones[z]
}

func (z *zone) index() uint32 { return uint32(z.ofRead % (1 << zoneBits)) }

// distance counts the iterations since a stamp that lies in an odd zone.
func (p *past) distance(z *zone, stamp uint64) uint64 {
	l := &p.loops[z.index()/2]
	if stamp < l.from {
		return l.iteration - l.earlierIteration(stamp)
	}
	return l.iteration - l.iterationAt(stamp)
}

func (s *segment) iterationAt(stamp uint64) uint64 { return s.firstIteration + (stamp-s.from)>>(s.shift&63) }

// The last iteration of an earlier segment may have outgrown the stride.
func (l *invocation) earlierIteration(stamp uint64) uint64 {
	i, next := sort.Search(len(l.earlier), func(i int) bool { return l.earlier[i].from > stamp }), &l.segment
	if i < len(l.earlier) {
		next = &l.earlier[i]
	}
	return min(l.earlier[i-1].iterationAt(stamp), next.firstIteration-1)
}
