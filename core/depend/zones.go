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
	"math/bits"
	"sort"
	"unsafe"

	"github.com/headroom/headroom/core/trace"
)

const (
	// Stamps are kept shifted, which leaves the low bits of a cell's words free.
	stampShift = 16
	stampUnit  = 1 << stampShift
	maxStamp   = 1 << 63
	never      = maxStamp
	// Spacing wastes stamps, by a factor that compounds through nested loops.
	// It may waste this many for each event of the run, and a head start.
	wastePerEvent = 1024 * stampUnit
	freeEvents    = 1 << 28

	// wideShift is the least stride of a loop with others inside, so that short ones need no second segment.
	wideShift = stampShift + 7
	// Up to leapShift a stride grows at once to what an iteration took. Beyond, one long iteration would waste too much.
	leapShift = wideShift + 7

	// near is how many zones a search compares at once.
	near = 8

	// A cache key has the labels of a write's and a read's zone, and this flag.
	labelBits = 20
	isCurrent = 1 << (2 * labelBits)
)

// A label is 2*(loop+1), plus 1 if the loop carries the dependence and does not
// merely hold both accesses in one iteration. 0 means that no loop holds both.
type label uint32

func labelOf(loop uint32) label { return label(2*loop + 2) }

func (l label) loop() uint32  { return uint32(l)/2 - 1 }
func (l label) carried() bool { return l%2 == 1 }

type zone struct {
	from uint64
	// The zone as a term of a cache key, for a write and for a read.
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
	p := past{stamp: stampUnit, budget: freeEvents * wastePerEvent, zones: []zone{{ofRead: isCurrent}}, closed: trace.Apart[closedSegment](0)}
	p.grow()
	return p
}

// allow raises the budget for so many events.
func (p *past) allow(events uint64) { p.budget = min(p.budget+events*wastePerEvent, maxStamp/2) }

// BeginLoop implements trace.Follower.
func (p *past) BeginLoop(loop uint32) {
	p.stamp += stampUnit
	if p.top+2+near >= len(p.zones) {
		p.grow()
	}
	outer := p.current()
	odd := outer.next()
	even := odd.next()
	odd.from, odd.previous, odd.segment = p.stamp, p.stamp, segment{start: p.stamp, shift: stampShift}
	even.from, even.closed = p.stamp, outer.closed
	odd.setLabel(labelOf(loop) + 1)
	even.setLabel(labelOf(loop))
	outer.ofRead, even.ofRead = outer.ofRead&^isCurrent, even.ofRead|isCurrent
	p.top += 2
}

func (p *past) current() *zone { return p.guessed(uint32(p.top) * zoneBytes) }

func (z *zone) isCurrent() bool { return z.ofRead&isCurrent != 0 }

func (p *past) grow() {
	old := p.zones
	p.zones = make([]zone, 2*len(old)+2*near)
	for i := copy(p.zones, old); i < len(p.zones); i++ {
		p.zones[i] = zone{from: never, index: uint32(i)}
	}
}

func (z *zone) setLabel(l label) {
	z.label, z.ofWrite, z.ofRead = l, uint64(l)<<labelBits, uint64(l)
}

// Iterate implements trace.Follower.
func (p *past) Iterate() {
	current := p.current()
	if p.iterateEvenly(current) {
		return
	}
	z := current.before()
	began := current.from
	shift := max(z.shift+1, wideShift, min(uint32(bits.Len64(p.stamp-began)), leapShift))
	if began+1<<z.shift > p.stamp { // too many stamps are wasted
		shift = stampShift
	}
	p.stamp += stampUnit
	if int(current.closed) == len(p.closed) {
		p.closed = append(p.closed, closedSegment{})
	}
	last := z.iterationAt(began)
	p.closed[current.closed] = closedSegment{z.segment, last}
	current.closed++
	z.segment, z.previous, current.from = segment{start: p.stamp, firstIteration: last + 1, shift: shift}, began, p.stamp
}

// iterateEvenly begins an iteration one stride after the last, if it can.
func (p *past) iterateEvenly(current *zone) bool {
	z := current.before()
	next := current.from + 1<<(z.shift&63)
	if next <= p.stamp || next > p.budget {
		return false
	}
	p.stamp, z.previous, current.from = next, current.from, next
	return true
}

func (p *past) endLoop() {
	even := p.current()
	odd := even.before()
	even.from, odd.from = never, never
	odd.before().ofRead |= isCurrent
	p.top -= 2
}

// next is the zone after this one, which always exists.
func (z *zone) next() *zone { return (*zone)(unsafe.Add(unsafe.Pointer(z), unsafe.Sizeof(*z))) }

// before is the zone before this one, which must not be the first.
func (z *zone) before() *zone { return (*zone)(unsafe.Add(unsafe.Pointer(z), -int(zoneBytes))) }

func (z *zone) holds(stamp uint64) bool { return z.from <= stamp && stamp < z.next().from }

// guessed follows a guess, which is a zone's offset in bytes.
func (p *past) guessed(guess uint32) *zone {
	return (*zone)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(p.zones)), guess))
}

// zoneOf finds a stamp's zone, and leaves it as the guess for the next time.
func (p *past) zoneOf(stamp uint64, guess *uint32) *zone {
	if z := p.guessed(*guess); z.holds(stamp) {
		return z
	}
	return p.search(stamp, guess)
}

// search is zoneOf without the guess. It has few branches, since none could be predicted.
func (p *past) search(stamp uint64, guess *uint32) *zone {
	low, count := uint32(max(p.top-near+1, 0)), uint32(near)
	if p.zones[low].from > stamp {
		if low, count = 0, low; p.zones[near].from > stamp {
			count = near
		}
	}
	for ; count > near; count -= count / 2 {
		low += count / 2 & (p.guessed((low+count/2)*zoneBytes).follows(stamp) - 1)
	}
	z := (*[near]zone)(p.zones[low:])
	*guess = zoneBytes * (low + near - 1 - z[1].follows(stamp) - z[2].follows(stamp) - z[3].follows(stamp) -
		z[4].follows(stamp) - z[5].follows(stamp) - z[6].follows(stamp) - z[7].follows(stamp))
	return p.guessed(*guess)
}

// follows is 1 if the zone begins after the stamp, and else 0.
func (z *zone) follows(stamp uint64) uint32 { return uint32((stamp - z.from) >> 63) }

// distance counts the iterations since a stamp that lies in an odd zone.
func (p *past) distance(z *zone, stamp uint64) uint64 {
	if stamp >= z.start {
		return z.evenDistance(stamp)
	}
	if stamp >= z.previous {
		return 1
	}
	s, _ := p.closedAt(z, stamp)
	return z.iterationAt(z.next().from) - min(s.iterationAt(stamp), s.lastIteration)
}

// closedAt finds the segment of a stamp that lies in an odd zone but not in its latest, and where that ends.
func (p *past) closedAt(z *zone, stamp uint64) (s *closedSegment, end uint64) {
	closed := p.closed[:z.next().closed]
	after := sort.Search(len(closed), func(i int) bool { return closed[i].start > stamp })
	if end = z.start; after < len(closed) {
		end = closed[after].start
	}
	return &closed[after-1], end
}

// evenDistance is for a stamp of the latest segment.
func (z *zone) evenDistance(stamp uint64) uint64 { return (z.next().from-1-stamp)>>(z.shift&63) + 1 }

func (s *segment) iterationAt(stamp uint64) uint64 {
	return s.firstIteration + (stamp-s.start)>>(s.shift&63)
}
