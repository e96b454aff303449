package pipeline

// This file is iterative modulo scheduling, after Rau. It only picks each operation's
// cycle in the kernel. A dependence that lies on no cycle can then always be met by
// starting its sink some whole kernels later, so only the others ever evict anything.

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
)

// placements is how often, on average, one attempt may place each operation.
const placements = 8

// A table is the modulo reservation table. Row 0 counts processors, and each other row a unit.
type table struct {
	*problem
	used [][]int
}

func (p *problem) newTable() *table {
	t := &table{problem: p, used: make([][]int, 1+len(p.target.Units))}
	for row := range t.used {
		t.used[row] = make([]int, p.rate.Cycles)
	}
	return t
}

// A claim is a row of the table, for so many cycles from an operation's issue.
type claim struct{ row, cycles, capacity int }

func (p *problem) claims(op int) (claims []claim) {
	if p.target.Procs > 0 {
		claims = append(claims, claim{0, 1, p.target.Procs})
	}
	if unit := p.target.UnitOf(p.step(op).Class); unit >= 0 {
		claims = append(claims, claim{1 + unit, p.target.Units[unit].Busy, p.target.Units[unit].Count})
	}
	return claims
}

// book adds to what an operation's claims use. It gives a row and slot that are then too full, or a row of -1.
func (t *table) book(claims []claim, time, amount int) (row, slot int) {
	row = -1
	for _, c := range claims {
		for cycle := range c.cycles {
			at := modulo(time+cycle, t.rate.Cycles)
			if t.used[c.row][at] += amount; t.used[c.row][at] > c.capacity {
				row, slot = c.row, at
			}
		}
	}
	return row, slot
}

func (t *table) fits(claims []claim, time int) bool {
	row, _ := t.book(claims, time, 1)
	t.book(claims, time, -1)
	return row < 0
}

func (t *table) holds(claims []claim, time, row, slot int) bool {
	return slices.ContainsFunc(claims, func(c claim) bool { return c.row == row && modulo(slot-time, t.rate.Cycles) < c.cycles })
}

// components names each operation's strongly connected component by its first member, and counts their members.
func (p *problem) components() (component, members []int) {
	g := simple.NewDirectedGraph()
	for op := range p.size() {
		g.AddNode(simple.Node(op))
	}
	for _, a := range p.arcs {
		if a.from != a.to {
			g.SetEdge(simple.Edge{F: simple.Node(a.from), T: simple.Node(a.to)})
		}
	}
	component, members = make([]int, p.size()), make([]int, p.size())
	for _, nodes := range topo.TarjanSCC(g) {
		first := p.size()
		for _, n := range nodes {
			first = min(first, int(n.ID()))
		}
		for _, n := range nodes {
			component[n.ID()], members[n.ID()] = first, len(nodes)
		}
	}
	return component, members
}

type placer struct {
	*problem
	component, members, soonest []int
	needs                       [][]claim
	into, outOf                 [][]arc
	// work counts the steps taken.
	work int
}

func (p *problem) newPlacer() *placer {
	s := &placer{problem: p, soonest: p.earliest(nil), into: make([][]arc, p.size()), outOf: make([][]arc, p.size()), work: 50 * len(p.arcs)}
	s.component, s.members = p.components()
	for op := range p.size() {
		s.needs = append(s.needs, p.claims(op))
	}
	for _, a := range p.arcs {
		if a.from != a.to {
			s.into[a.to], s.outOf[a.from] = append(s.into[a.to], a), append(s.outOf[a.from], a)
		}
	}
	return s
}

// busy gives the cycles for which an operation holds a unit, or 0.
func (s *placer) busy(op int) int {
	if at := slices.IndexFunc(s.needs[op], func(c claim) bool { return c.row > 0 }); at >= 0 {
		return s.needs[op][at].cycles
	}
	return 0
}

// isFree reports whether any cycle with an idle processor will do for an operation.
func (s *placer) isFree(op int) bool { return s.members[op] == 1 && s.busy(op) == 0 }

// order puts recurrences first, then what needs a unit, and each kind by time. Later attempts shake the times.
func (s *placer) order(attempt int) []int {
	random, order, keys := rand.New(rand.NewPCG(uint64(attempt), 0)), make([]int, s.size()), make([]int, s.size())
	for op := range order {
		if order[op], keys[op] = op, s.soonest[op]; attempt > 1 && !s.isFree(op) {
			keys[op] += random.IntN(s.rate.Cycles + 1)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		recurrent, busy := min(s.members[b], 2)-min(s.members[a], 2), s.busy(b)-s.busy(a)
		if attempt%2 == 1 {
			return cmp.Or(busy, recurrent, keys[a]-keys[b])
		}
		return cmp.Or(recurrent, busy, keys[a]-keys[b])
	})
	return order
}

// place makes one attempt, and gives times that are right modulo the kernel, or nil. The given times, if any, stay.
func (s *placer) place(attempt int, given map[int]int) []int {
	t, order := s.newTable(), s.order(attempt)
	times, placed, tried := make([]int, s.size()), make([]bool, s.size()), make([]bool, s.size())
	for op, time := range given {
		times[op], placed[op] = time, true
		t.book(s.needs[op], time, 1)
	}
	evict := func(op int) {
		placed[op] = false
		t.book(s.needs[op], times[op], -1)
	}
	for range placements * s.size() {
		at := slices.IndexFunc(order, func(op int) bool { return !placed[op] })
		if at < 0 {
			return times
		}
		op, first := order[at], s.soonest[order[at]]
		for _, a := range s.into[op] {
			if placed[a.from] && (s.members[op] == 1 || s.component[a.from] == s.component[op]) {
				first = max(first, times[a.from]+a.cycles)
			}
		}
		time, stride := first, 1
		// A unit that is held for long packs best if every operation starts at a multiple of that time.
		if busy := s.busy(op); busy > 1 && attempt%4 == 1 {
			stride = busy
		}
		for time < first+s.rate.Cycles && (modulo(time, s.rate.Cycles)%stride != 0 || !t.fits(s.needs[op], time)) {
			time++
		}
		if s.work += at + (time-first)*(4+s.busy(op)) + len(s.into[op]) + len(s.outOf[op]); time == first+s.rate.Cycles {
			if time = first; tried[op] {
				time = max(first, times[op]+1)
			}
		}
		for {
			row, slot := t.book(s.needs[op], time, 1)
			if row < 0 {
				break
			}
			t.book(s.needs[op], time, -1)
			for _, other := range slices.Backward(order) {
				if s.work += 2; placed[other] && t.holds(s.needs[other], times[other], row, slot) {
					evict(other)
					break
				}
			}
		}
		times[op], placed[op], tried[op] = time, true, true
		for _, a := range s.outOf[op] {
			if placed[a.to] && s.component[a.to] == s.component[op] && times[a.to] < time+a.cycles {
				evict(a.to)
			}
		}
	}
	return nil
}
