package disambiguate

// This file counts how often, and how many iterations apart, two references met in a run.

import "math/bits"

// Meetings counts the runs of one reference that met an earlier instance of another.
type Meetings struct {
	// loops are those around both, the outermost first.
	loops []carrier
	// together counts the runs that met one within one iteration of them all.
	together uint64
	// closest counts the others by the bucket of their least distance in the innermost loop.
	closest []uint64

	// The rest is about the current run. Deepest is the depth of the innermost loop that carries a meeting, or 1 more for together.
	deepest int
	listed  bool
}

// A carrier is one loop's part of some Meetings.
type carrier struct {
	// count has the runs that met an instance of an earlier iteration, and deepest those of them that met none in their own.
	count, deepest uint64
	Range
	// nearest is the current run's distance, or 0.
	nearest int64
}

// Carried counts the runs that met an instance from an earlier iteration of a loop. The range is that of each run's nearest.
type Carried struct {
	Count uint64
	Range
	// Inside counts the runs that met one from the same iteration, and Either those that did one or the other.
	Inside, Either uint64
}

// In gives the meetings in the loop at a depth, which lies around both. Nil has none.
func (m *Meetings) In(depth int) Carried {
	if m == nil {
		return Carried{}
	}
	own, inside := m.loops[depth-1], m.together
	for _, inner := range m.loops[depth:] {
		inside += inner.deepest
	}
	return Carried{own.count, own.Range, inside, inside + own.deepest}
}

// within counts the runs that met an instance at most so many iterations of the innermost loop earlier.
func (m *Meetings) within(iterations int) uint64 {
	count := m.together
	for _, runs := range m.closest[:min(bucket(int64(max(iterations, 0)))+1, len(m.closest))] {
		count += runs
	}
	return count
}

// bucket keeps small distances apart, and larger ones by their power of two.
func bucket(distance int64) int {
	const exact = 64
	if distance <= exact {
		return int(distance)
	}
	return exact + bits.Len64(uint64(distance-1)/exact)
}

// meet notes the distances to the current run from the instances of a mark, which has this time and these levels.
func (m *Meetings) meet(time uint64, levels []level, open []openLoop) {
	for i := range m.loops {
		l, loop := levels[i], open[i]
		switch {
		case loop.began > time:
			return
		case l.iteration != loop.iteration:
			m.note(i, loop.iteration-l.iteration)
			return
		case l.earlier != 0:
			m.note(i, loop.iteration-l.earlier)
		}
	}
	m.deepest = len(m.loops) + 1
}

func (m *Meetings) note(index int, distance int64) {
	if c := &m.loops[index]; c.nearest == 0 || distance < c.nearest {
		c.nearest = distance
	}
	m.deepest = max(m.deepest, index+1)
}

// count ends the current run.
func (m *Meetings) count() {
	deepest := m.deepest
	m.deepest, m.listed = 0, false
	if deepest > len(m.loops) {
		m.together, deepest = m.together+1, len(m.loops)
	} else if deepest > 0 {
		if m.loops[deepest-1].deepest++; deepest == len(m.loops) {
			m.countClosest(bucket(m.loops[deepest-1].nearest))
		}
	}
	for i := range m.loops[:deepest] {
		c := &m.loops[i]
		if c.nearest == 0 {
			continue
		}
		if c.count++; c.count == 1 || c.nearest < c.Least {
			c.Least = c.nearest
		}
		c.Most, c.nearest = max(c.Most, c.nearest), 0
	}
}

func (m *Meetings) countClosest(bucket int) {
	for bucket >= len(m.closest) {
		m.closest = append(m.closest, 0)
	}
	m.closest[bucket]++
}
