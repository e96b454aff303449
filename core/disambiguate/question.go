package disambiguate

// This file compares two references. The later one gets its own copy of each
// symbol that can have changed meanwhile, and the difference of the two
// addresses must then fall in the window that their sizes make.

import (
	"slices"

	"github.com/headroom/headroom/core/ir"
)

// A relation says how the later instance stands to the earlier.
type relation struct {
	when when
	loop *ir.Loop
	// distance counts the iterations between, for across.
	distance int64
}

type when uint8

const (
	within when = iota
	// together is within, but cycles that are no loops may lie between.
	together
	across
	// later is across at any distance from 1 up.
	later
	anywhere
)

// A reason is what settled a question, or kept it open.
type reason uint8

const (
	unproved reason = iota
	byObjects
	byConstant
	byPrivacy
	bySize
	byDescriptor
	byRestrict
	byFortran
	byTypes
	byOffset
	byDivisor
	byBounds
	differentBases
	mayWrap
	outOfEffort
)

type answer struct {
	overlap Overlap
	why     reason
	// least is the least distance, for later.
	least int64
}

// A questionKey holds all that an answer depends on, so that the copies in an unwound loop share one.
type questionKey struct {
	relation
	shapes [2]int32
	sizes  [2]int32
	offset int64
	guards [2]*guard
	loops  [2]*ir.Loop
	split  string
}

// window holds the differences of two addresses at which accesses of these sizes overlap.
func window(first, second int64) interval { return interval{1 - second, first - 1} }

func overlapAt(difference form, first, second int64) Overlap {
	switch {
	case !difference.isConstant():
		return Maybe
	case window(first, second).misses(interval{difference.constant, difference.constant}):
		return Never
	case difference.constant == 0 && first == second:
		return Always
	}
	return Maybe
}

func (an *Analysis) ask(first, second *ir.Value, r relation) answer {
	open := answer{least: 1}
	if first.Block.Order < 0 || second.Block.Order < 0 {
		return open
	}
	a, b := an.reference(first), an.reference(second)
	if why := an.apart(a.place, b.place); why != unproved {
		return answer{overlap: Never, why: why}
	}
	if a.base != b.base || a.size == 0 || b.size == 0 || max(a.size, b.size) > ordinary {
		open.why = differentBases
		return open
	}
	offset := constant(b.address.constant).minus(constant(a.address.constant))
	if found, done := r.byConstants(a, b, offset); done {
		return found
	} else if offset.lost {
		open.why = mayWrap
		return open
	}
	key := questionKey{r, [2]int32{int32(a.shape), int32(b.shape)}, [2]int32{int32(a.size), int32(b.size)}, offset.constant,
		[2]*guard{an.guardOf(first.Block), an.guardOf(second.Block)}, [2]*ir.Loop{first.Block.Loop, second.Block.Loop}, a.element.apartFrom(b.element)}
	found, known := an.answers[key]
	if !known {
		const mostAnswers = 1 << 18
		if found = an.question(a, b, r).answer(); len(an.answers) < mostAnswers {
			an.answers[key] = found
		}
	}
	return found
}

// byConstants answers the commonest questions, where the addresses are a fixed number of bytes apart.
func (r relation) byConstants(a, b *reference, offset form) (answer, bool) {
	switch {
	case a.shape != b.shape:
		return answer{}, false
	case r.when == across && a.strides[r.loop.Depth-1].known:
		offset = offset.plus(constant(a.strides[r.loop.Depth-1].bytes), r.distance)
	case r.when != within || a.access.Block.Loop != b.access.Block.Loop:
		return answer{}, false
	}
	return answer{overlap: overlapAt(offset, a.size, b.size), why: byOffset}, true
}

type question struct {
	*Analysis
	relation
	a, b *reference
	// difference is b's address less a's.
	difference form
	goals      []fact
	sys        *system
	spent      int
}

// mostSearches keeps one hard pair from taking the effort of all.
const mostSearches = 3

func (an *Analysis) question(a, b *reference, r relation) *question {
	q := &question{Analysis: an, relation: r, a: a, b: b}
	q.difference = q.asLater(b.address.form).minus(a.address.form)
	if a.size == b.size && an.fortran {
		q.goals = an.bySubscripts(q.difference)
	}
	if q.goals == nil {
		q.goals = q.byDimensions()
	}
	if q.goals == nil {
		q.goals = []fact{{form: q.difference, in: window(a.size, b.size)}}
	}
	return q
}

// shares reports whether a symbol has one value for both.
func (q *question) shares(s *symbol) bool {
	switch q.when {
	case across, later:
		return !s.variesIn(q.loop)
	case anywhere:
		return len(s.origins) == 0
	}
	return !slices.ContainsFunc(s.origins, func(o origin) bool {
		return o.restless && q.when == together || commonLoop(o.loop, q.a.access.Block.Loop) != commonLoop(o.loop, q.b.access.Block.Loop)
	})
}

// distanceIn gives the symbol for how many iterations of a loop lie between the two.
func (an *Analysis) distanceIn(loop *ir.Loop) *symbol {
	if an.distances[loop.Index] == nil {
		s := an.fresh(symbol{kind: distance, loop: loop, span: interval{-mostTrips, mostTrips}})
		s.facts, an.distances[loop.Index] = []fact{atLeast(s.form().plus(an.counterOf(loop).form(), 1), 0)}, s
	}
	return an.distances[loop.Index]
}

func (q *question) asLater(f form) form {
	return q.substitute(f, func(s *symbol) form {
		switch {
		case q.shares(s):
			return s.form()
		case s.kind == counter && s.loop == q.loop && q.when == across:
			return s.form().shifted(q.distance)
		case s.kind == counter && s.loop.Contains(q.a.access.Block) && s.loop.Contains(q.b.access.Block):
			return s.form().plus(q.distanceIn(s.loop).form(), 1)
		case s.twin == nil:
			s.twin = q.fresh(symbol{kind: s.kind, loop: s.loop, span: s.span, original: s})
		}
		return s.twin.form()
	})
}

func (q *question) allAsLater(facts []fact) []fact {
	moved := make([]fact, len(facts))
	for i, f := range facts {
		if moved[i] = (fact{form: q.asLater(f.form), in: f.in}); f.or != nil {
			moved[i].or = new(q.asLater(*f.or))
		}
	}
	return moved
}

func (q *question) factsOf(s *symbol) []fact {
	if s.original != nil {
		return q.allAsLater(s.original.facts)
	}
	return s.facts
}

func (q *question) known() []fact {
	facts := q.guardOf(q.a.access.Block).known()
	for _, f := range q.allAsLater(q.guardOf(q.b.access.Block).known()) {
		if !slices.ContainsFunc(facts, func(have fact) bool { return have.in == f.in && have.or == nil && f.or == nil && have.equals(f.form) }) {
			facts = append(facts, f)
		}
	}
	return facts
}

// possible reports whether the two can meet with these facts holding too.
func (q *question) possible(more ...fact) bool {
	if q.effort <= 0 || q.spent > mostSearches*questionWork {
		return true
	}
	if q.sys == nil {
		q.sys = q.gather(slices.Concat(q.goals, more), q.known(), q.factsOf)
		q.effort -= problemWork
	}
	found := q.sys.possible(slices.Concat(q.goals, more)...)
	q.effort, q.spent = q.effort-(questionWork-q.sys.work), q.spent+questionWork-q.sys.work
	return found
}

// isLoose holds if the difference can be anything that its divisor allows, for a symbol that nothing constrains.
func (q *question) isLoose() bool {
	divisor := q.difference.step()
	return slices.ContainsFunc(q.difference.terms, func(t term) bool {
		s := t.symbol
		if s.original != nil {
			s = s.original
		}
		return s.kind == pointer && t.original != nil || s.kind == opaque && !s.tested && abs(t.times) == divisor && s.span.high >= ordinary
	})
}

// mayWrap holds unless the difference is the true one, and not only equal to it modulo the size of memory.
func (q *question) mayWrap() bool {
	room := safeRange(wordBits, signed)
	if q.a.address.exact&q.b.address.exact != 0 || room.holds(q.difference.span()) {
		return false
	}
	q.effort -= 4 * problemWork
	return q.effort <= 0 || !q.confines(q.difference, room, q.known(), q.factsOf)
}

func (q *question) answer() answer {
	open, d, in := answer{least: 1}, q.difference, window(q.a.size, q.b.size)
	if d.lost {
		open.why = mayWrap
		return open
	}
	if overlap := overlapAt(d, q.a.size, q.b.size); d.isConstant() && (overlap == Never || q.when != later) {
		return answer{overlap: overlap, why: byOffset}
	}
	divisor, wraps := d.step(), q.mayWrap()
	if wraps {
		divisor &= -divisor
	}
	if divisor > 0 && divisor < ordinary && floorDiv(in.high-d.constant%divisor, divisor)*divisor+d.constant%divisor < in.low {
		return answer{overlap: Never, why: byDivisor}
	}
	if wraps {
		open.why = mayWrap
		return open
	}
	if d.span().misses(in) {
		return answer{overlap: Never, why: byBounds}
	}
	if len(q.goals) == 1 && q.isLoose() {
		return open
	}
	if q.when == later {
		return q.leastDistance()
	}
	if !q.possible() {
		return answer{overlap: Never, why: byBounds}
	}
	return q.stillOpen(open)
}

func (q *question) stillOpen(open answer) answer {
	if q.effort <= 0 || q.spent >= questionWork {
		open.why = outOfEffort
	}
	return open
}

func (q *question) leastDistance() answer {
	apart, d := q.distanceIn(q.loop).form(), q.difference
	reach := interval{1, mostTrips}
	if len(d.terms) == 1 && d.parallels(apart.scaled(d.terms[0].times)) && abs(d.constant) < mostTrips {
		in, bytes := window(q.a.size, q.b.size), d.terms[0].times
		if in = (interval{in.low - d.constant, in.high - d.constant}); bytes < 0 {
			in, bytes = interval{-in.high, -in.low}, -bytes
		}
		if reach = (interval{max(-floorDiv(-in.low, bytes), 1), floorDiv(in.high, bytes)}); reach.low > reach.high {
			return answer{overlap: Never, why: byOffset}
		}
	}
	least, found := q.least(apart, reach)
	if !found {
		return answer{overlap: Never, why: byBounds}
	}
	if q.ask(q.a.access, q.b.access, relation{across, q.loop, least}).overlap == Always {
		return answer{Always, byOffset, least}
	}
	return q.stillOpen(answer{least: least})
}

// least finds the least value in an interval that a form can have when the two meet, by doubling and then halving.
func (q *question) least(f form, in interval) (least int64, found bool) {
	reaches := func(low, high int64) bool {
		if high >= mostTrips {
			high = infinity
		}
		return q.possible(fact{form: f, in: interval{low, high}})
	}
	if !reaches(in.low, in.high) {
		return 0, false
	}
	for width := int64(1); in.low+width <= in.high; width *= 2 {
		if reaches(in.low, in.low+width-1) {
			in.high = in.low + width - 1
			break
		}
		in.low += width
	}
	for in.low < in.high {
		if middle := in.low + (in.high-in.low)/2; reaches(in.low, middle) {
			in.high = middle
		} else {
			in.low = middle + 1
		}
	}
	return in.low, true
}

// A Range is the least and the greatest of some distances.
type Range struct {
	Least int64 `json:"least"`
	Most  int64 `json:"most"`
}

// Unbounded, and its negative, end a Range for which no limit is known.
const Unbounded = ordinary

// greatest gives a bound that a form does not exceed when the two meet.
func (q *question) greatest(f form, given ...fact) int64 {
	exceeds := func(n int64) bool { return q.possible(append(slices.Clip(given), atLeast(f, n+1))...) }
	if exceeds(Unbounded / 2) {
		return Unbounded
	}
	// It exceeds low and not high. The gap doubles away from zero, and is then halved.
	low, high := int64(-1), int64(0)
	for gap := int64(1); high < Unbounded && exceeds(high); gap *= 2 {
		low, high = high, high+gap
	}
	for gap := int64(1); high <= 0 && low > -Unbounded && !exceeds(low); gap *= 2 {
		low, high = low-gap, low
	}
	for low+1 < high {
		if middle := low + (high-low)/2; exceeds(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return min(high, Unbounded)
}
