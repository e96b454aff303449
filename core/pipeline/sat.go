package pipeline

// This file asks a SAT solver for the times of the operations that lie on a
// recurrence or need a unit. The others fit wherever a processor is idle.

import (
	"math"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/logic"
	"github.com/go-air/gini/z"
)

const (
	// maxClauses bounds a question's size, as estimated before it is built.
	maxClauses = 150_000
	// clauseWork and roundWork are what a clause and a round of the solver cost, in steps of the placer.
	clauseWork, roundWork = 150, 1_500_000
)

// A window has a variable for each time t but its first, which says that the operation issues at t or later.
type window struct {
	first int
	from  []z.Lit
}

func (w window) last() int { return w.first + len(w.from) }

type question struct {
	*placer
	circuit *logic.C
	solver  *gini.Gini
	windows map[int]window
}

// spans gives the first and last time of each operation, if the first of its component issues in the first kernel.
func (s *placer) spans() (first, last []int) {
	first, last = make([]int, s.size()), make([]int, s.size())
	for op := range first {
		if first[op], last[op] = math.MinInt32, math.MaxInt32; s.component[op] == op {
			first[op], last[op] = 0, s.rate.Cycles-1
		}
	}
	for changed := true; changed; {
		changed = false
		for _, a := range s.arcs {
			if s.component[a.from] != s.component[a.to] {
				continue
			}
			if first[a.from] != math.MinInt32 && first[a.from]+a.cycles > first[a.to] {
				first[a.to], changed = first[a.from]+a.cycles, true
			}
			if last[a.to] != math.MaxInt32 && last[a.to]-a.cycles < last[a.from] {
				last[a.from], changed = last[a.to]-a.cycles, true
			}
		}
	}
	return first, last
}

// solve gives times as place does. Without them, refuted says whether there are none, or the budget ran out.
func (s *placer) solve(budget int) (times []int, refuted bool) {
	first, last := s.spans()
	clauses := 0
	for op := range first {
		if !s.isFree(op) {
			clauses += (last[op]-first[op]+1)*(8+len(s.outOf[op])) + 12*s.rate.Cycles*(1+s.busy(op))
		}
	}
	if clauses > maxClauses || clauses*clauseWork > budget {
		return nil, false
	}
	q := question{placer: s, circuit: logic.NewC(), solver: gini.New(), windows: map[int]window{}}
	q.ask(first, last)
	s.work += clauses * clauseWork
	// gini looks at the clock after a fixed number of propagations, so a deadline that has passed makes a round of fixed work.
	for budget -= clauses * clauseWork; budget > 0; budget -= roundWork {
		switch s.work += roundWork; q.solver.Try(time.Nanosecond) {
		case -1:
			return nil, true
		case 1:
			return s.place(0, q.answer()), false
		}
	}
	return nil, false
}

func (q *question) from(op, time int) z.Lit {
	switch w := q.windows[op]; {
	case time <= w.first:
		return q.circuit.T
	case time > w.last():
		return q.circuit.F
	default:
		return w.from[time-w.first-1]
	}
}

func (q *question) implies(a, b z.Lit) {
	if a != q.circuit.F && b != q.circuit.T {
		q.solver.Add(a.Not())
		q.solver.Add(b)
		q.solver.Add(z.LitNull)
	}
}

func (q *question) ask(first, last []int) {
	c, users, capacity := q.circuit, make([][][]z.Lit, 1+len(q.target.Units)), map[int]int{}
	for row := range users {
		users[row] = make([][]z.Lit, q.rate.Cycles)
	}
	for op := range first {
		if q.isFree(op) {
			continue
		}
		w := window{first[op], make([]z.Lit, last[op]-first[op])}
		for i := range w.from {
			w.from[i] = c.Lit()
		}
		q.windows[op] = w
		// A schedule may be turned round the kernel, so one operation's time is ours to choose.
		if len(q.windows) == 1 {
			q.implies(q.from(op, 1), c.F)
		}
		inSlot := make([][]z.Lit, q.rate.Cycles)
		for time := w.first; time <= w.last(); time++ {
			q.implies(q.from(op, time+1), q.from(op, time))
			slot := modulo(time, q.rate.Cycles)
			inSlot[slot] = append(inSlot[slot], c.And(q.from(op, time), q.from(op, time+1).Not()))
		}
		for slot, times := range inSlot {
			issues := c.Ors(times...)
			for _, claim := range q.needs[op] {
				for cycle := range claim.cycles {
					at := (slot + cycle) % q.rate.Cycles
					users[claim.row][at], capacity[claim.row] = append(users[claim.row][at], issues), claim.capacity
				}
			}
		}
	}
	for _, a := range q.arcs {
		if w, asked := q.windows[a.from]; asked && q.component[a.from] == q.component[a.to] {
			for time := w.first; time <= w.last(); time++ {
				q.implies(q.from(a.from, time), q.from(a.to, time+a.cycles))
			}
		}
	}
	for row, slots := range users {
		for _, slot := range slots {
			q.atMost(capacity[row], slot)
		}
	}
	c.ToCnf(q.solver)
}

// atMost is Sinz's sequential counter: more[k] says that more than k of the literals so far hold.
func (q *question) atMost(most int, literals []z.Lit) {
	if len(literals) <= most {
		return
	}
	c, more := q.circuit, make([]z.Lit, most+1)
	for k := range more {
		more[k] = c.F
	}
	for _, literal := range literals {
		for k := most; k > 0; k-- {
			more[k] = c.Or(more[k], c.And(more[k-1], literal))
		}
		more[0] = c.Or(more[0], literal)
	}
	q.implies(more[most], c.F)
}

func (q *question) answer() map[int]int {
	times := map[int]int{}
	for op, w := range q.windows {
		times[op] = w.first
		for _, literal := range w.from {
			if q.solver.Value(literal) {
				times[op]++
			}
		}
	}
	return times
}
