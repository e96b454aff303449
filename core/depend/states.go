package depend

// This file names the accesses that a piece of memory remembers: its last
// write and every read since, by site.
//
// Only the latest read has a stamp. Earlier ones are grouped by the zone in
// which they lay when the latest happened. That is enough, for a read's zone
// at any later time is the lesser of that zone and the latest read's. So the
// groups form a stack with the lowest zone at the bottom, on top of the write.
// Stacks are interned, and few distinct ones occur.

import (
	"encoding/binary"
	"math"
	"slices"
)

// A state indexes states.layers. 0 remembers nothing.
type state uint32

const (
	latestZone = math.MaxUint32
	maxStates  = 1 << 29
)

// A layer is the top of a stack. The bottom layer has zone 0 and no readers.
type layer struct {
	below   state
	writer  uint32 // 1 + the site of the last write, or 0
	zone    uint32
	label   label
	readers siteSet
}

type states struct {
	layers []layer
	index  map[layer]state
	sets   siteSets
}

func newStates() *states {
	return &states{layers: []layer{{}}, index: map[layer]state{{}: 0}, sets: newSiteSets()}
}

func (s *states) intern(l layer) state {
	id, known := s.index[l]
	if !known {
		id = state(len(s.layers))
		s.layers, s.index[l] = append(s.layers, l), id
	}
	return id
}

// aboveEarlierReads gives the lowest zone that lies above those of all reads but the latest group.
func (s *states) aboveEarlierReads(top state) uint32 {
	if below := &s.layers[s.layers[top].below]; below.readers != 0 {
		return below.zone + 1
	}
	return 0
}

// afterRead adds a read. Previous is the zone in which the latest read now lies, and pinned says that the new state names it.
func (s *states) afterRead(from state, site uint32, previous *zone, keepEarlier bool) (to state, pinned bool) {
	var merged siteSet
	for ; s.layers[from].zone >= max(previous.index, 1); from = s.layers[from].below {
		merged = s.sets.union(merged, s.layers[from].readers)
	}
	writer, readers := s.layers[from].writer, s.sets.single(site)
	later := s.sets.union(merged, readers)
	switch {
	case !keepEarlier || previous.label == 0:
		merged = 0
	case previous.isCurrent(): // no loop can come between those reads and this one
		merged, readers = 0, later
	case previous.label.carried() && s.carries(from, previous.label, merged):
		// In a recursion, an outer invocation of the loop carries these reads already, and it outlasts this one.
		previous = previous.before()
	}
	// A read that no loop carries yet adds nothing to a later one from the same site.
	for s.layers[from].readers != 0 && !s.layers[from].label.carried() && s.sets.includes(later, s.layers[from].readers) {
		from = s.layers[from].below
	}
	if pinned = merged != 0 && (merged != readers || previous.label.carried()); pinned {
		if top := s.layers[from]; top.zone == previous.index {
			from, merged = top.below, s.sets.union(merged, top.readers)
		}
		from = s.intern(layer{from, writer, previous.index, previous.label, merged})
	}
	return s.intern(layer{below: from, writer: writer, zone: latestZone, readers: readers}), pinned
}

// carries looks near the top of a stack for reads from the sites that the loop carries.
func (s *states) carries(top state, loop label, sites siteSet) bool {
	const lookDown = 32
	for range lookDown {
		l := &s.layers[top]
		if l.readers == 0 {
			break
		}
		if l.label == loop && s.sets.includes(l.readers, sites) {
			return true
		}
		top = l.below
	}
	return false
}

// adopt copies a stack from an older table. Moved remembers what was copied.
func (s *states) adopt(old *states, id state, moved []state) state {
	var pending []state
	for next := id; next != 0 && moved[next] == 0; next = old.layers[next].below {
		pending = append(pending, next)
	}
	for _, next := range slices.Backward(pending) {
		l := old.layers[next]
		l.below, l.readers = moved[l.below], s.sets.intern(old.sets.members[l.readers])
		moved[next] = s.intern(l)
	}
	return moved[id]
}

// A siteSet indexes siteSets.members. 0 is empty.
type siteSet uint32

type siteSets struct {
	members [][]uint32
	index   map[string]siteSet
	unions  map[[2]siteSet]siteSet
	singles []siteSet // by site
}

func newSiteSets() siteSets {
	return siteSets{members: [][]uint32{nil}, index: map[string]siteSet{"": 0}, unions: map[[2]siteSet]siteSet{}}
}

func (s *siteSets) intern(sorted []uint32) siteSet {
	key := make([]byte, 0, 4*len(sorted))
	for _, site := range sorted {
		key = binary.LittleEndian.AppendUint32(key, site)
	}
	set, known := s.index[string(key)]
	if !known {
		set = siteSet(len(s.members))
		s.members, s.index[string(key)] = append(s.members, sorted), set
	}
	return set
}

func (s *siteSets) single(site uint32) siteSet {
	if int(site) >= len(s.singles) {
		s.singles = append(s.singles, make([]siteSet, int(site)+1-len(s.singles))...)
	}
	if s.singles[site] == 0 {
		s.singles[site] = s.intern([]uint32{site})
	}
	return s.singles[site]
}

func (s *siteSets) includes(whole, part siteSet) bool { return s.union(part, whole) == whole }

func (s *siteSets) union(a, b siteSet) siteSet {
	if a == 0 || a == b {
		return b
	}
	set, known := s.unions[[2]siteSet{a, b}]
	if !known {
		both := slices.Concat(s.members[a], s.members[b])
		slices.Sort(both)
		set = s.intern(slices.Compact(both))
		s.unions[[2]siteSet{a, b}] = set
	}
	return set
}
