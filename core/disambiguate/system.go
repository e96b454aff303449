package disambiguate

// This file turns a question about forms into problems for the solver. It
// gathers the facts that bear on it, and splits products and alternatives into cases.

import "slices"

// A fact says that a form lies in an interval or else, if there is an alternative, that this is at least zero.
type fact struct {
	form
	in interval
	or *form
}

func atLeast(f form, n int64) fact { return fact{form: f, in: interval{n, infinity}} }
func atMost(f form, n int64) fact  { return fact{form: f, in: interval{-infinity, n}} }
func equal(f, g form) fact         { return fact{form: f.minus(g)} }

func (f fact) orAtLeast(g form, n int64) fact {
	f.or = new(g.shifted(-n))
	return f
}

func (f fact) mentions(test func(*symbol) bool) bool {
	return f.form.mentions(test) || f.or != nil && f.or.mentions(test)
}

// stated marks the symbols of facts that are to be kept.
func stated(facts ...fact) []fact {
	for _, f := range facts {
		f.mentions(func(s *symbol) bool { s.tested = true; return false })
	}
	return facts
}

const (
	maxFacts        = 48
	maxAlternatives = 5
	// questionWork limits one question, in rows looked at, and problemWork is the price of setting up a problem.
	questionWork = 5000
	problemWork  = 40
	// Bounds beyond this come from types, and matter only where something wraps.
	ordinary = 1 << 30
)

// A system is the facts that bear on some goals.
type system struct {
	*algebra
	solver
	facts []fact
	// wide says that the bounds of types count.
	wide, settled bool
}

// gather takes the facts that are tied to the goals through shared symbols, the nearest first.
func (al *algebra) gather(goals, known []fact, factsOf func(*symbol) []fact) *system {
	sys := &system{algebra: al}
	var symbols []*symbol
	add := func(s *symbol) bool {
		if !slices.Contains(symbols, s) {
			symbols, sys.wide = append(symbols, s), sys.wide || s.kind == wrapped
		}
		return false
	}
	take := func(f fact) {
		if len(sys.facts) < maxFacts && !f.lost && (f.or == nil || !f.or.lost) {
			f.mentions(add)
			sys.facts = append(sys.facts, f)
		}
	}
	for _, goal := range goals {
		goal.mentions(add)
	}
	taken := make([]bool, len(known))
	for next := 0; next < len(symbols); next++ {
		s := symbols[next]
		isIt := func(other *symbol) bool { return other == s }
		bearsOn := func(other *symbol) bool { // as i < n/2 does on n
			return other == s || slices.ContainsFunc(other.facts, func(f fact) bool { return f.mentions(isIt) })
		}
		for i, f := range known {
			if !taken[i] && f.mentions(bearsOn) {
				taken[i] = true
				take(f)
			}
		}
		for _, f := range factsOf(s) {
			take(f)
		}
	}
	return sys
}

// possible reports whether the goals can hold along with the facts. It errs towards yes.
func (sys *system) possible(goals ...fact) bool {
	if sys.work = questionWork; !sys.settled && slices.ContainsFunc(goals[0].terms, func(t term) bool { return t.kind == product }) {
		sys.settle()
	}
	return sys.split(slices.Concat(goals, sys.facts), goals, maxAlternatives)
}

// settle decides the alternatives that the other facts leave no choice in, so that each case of a product need not.
func (sys *system) settle() {
	sys.settled = true
	for i, f := range sys.facts {
		if f.or == nil || sys.work < questionWork/2 {
			continue
		}
		if first, second := (fact{form: f.form, in: f.in}), atLeast(*f.or, 0); !sys.linear(append(slices.Clip(sys.facts), first)) {
			sys.facts[i] = second
		} else if !sys.linear(append(slices.Clip(sys.facts), second)) {
			sys.facts[i] = first
		}
	}
}

// split takes the facts apart. Open are those among them whose products may still be factored.
func (sys *system) split(facts, open []fact, alternatives int) bool {
	if sys.work < 0 {
		return true
	}
	if sys.steep = false; !sys.linear(facts) {
		return false
	}
	for i, goal := range open {
		if strides := sys.strides(goal.form); len(strides) > 0 {
			return !slices.ContainsFunc(strides, func(by stride) bool { return !sys.byRows(facts, open[i+1:], goal, by, alternatives) })
		}
	}
	i := slices.IndexFunc(facts, func(f fact) bool { return f.or != nil })
	if i < 0 || alternatives == 0 {
		return true
	}
	either := facts[i]
	facts = slices.Clone(facts)
	if facts[i].or = nil; sys.split(facts, nil, alternatives-1) {
		return true
	}
	facts[i] = atLeast(*either.or, 0)
	return sys.split(facts, nil, alternatives-1)
}

// A stride writes a form as length*rows + rest, as i*n + j is i rows of n and j more.
type stride struct{ length, rows, rest form }

// strides proposes row lengths: each symbol that multiplies others, and that plus the constant that takes most from the rest.
func (sys *system) strides(f form) (found []stride) {
	var tried []*symbol
	for _, t := range f.terms {
		for _, s := range t.multiplies {
			if s.kind == counter || s.kind == distance || slices.Contains(tried, s) || len(tried) == maxDegree {
				continue
			}
			tried = append(tried, s)
			quotient, rest := sys.factor(f, s)
			if quotient.lost {
				continue
			}
			scale := gcd(quotient.step(), quotient.constant)
			by := stride{s.form().scaled(scale), quotient.divided(scale), rest}
			first := by.rows.terms[0]
			if more := rest.coefficient(first.symbol) / first.times; more != 0 {
				found = append(found, stride{by.length.shifted(more), by.rows, rest.plus(by.rows, -more)})
			}
			found = append(found, by)
		}
	}
	if len(found) == 0 && sys.steep {
		return fixedStride(f)
	}
	return found
}

// fixedStride takes the largest coefficient for the length of a row, or that of a distance, which no other subscript blurs.
func fixedStride(f form) []stride {
	var length, ofDistance int64
	for _, t := range f.terms {
		if length = max(length, abs(t.times)); t.kind == distance {
			ofDistance = max(ofDistance, abs(t.times))
		}
	}
	if ofDistance > length/2 {
		length = ofDistance
	}
	if length == 0 || length > mostTrips || length <= maxSplinters*f.step() {
		return nil
	}
	rows := constant(floorDiv(f.constant%mostTrips+length/2, length))
	for _, t := range f.terms {
		rows = rows.plus(t.form(), floorDiv(t.times+length/2, length))
	}
	return []stride{{constant(length), rows, f.plus(rows, -length)}}
}

// byRows tries the same row, and then another: that lies at least one length away, in a direction that the signs tell.
func (sys *system) byRows(facts, open []fact, goal fact, by stride, alternatives int) bool {
	with := func(more ...fact) []fact { return slices.Concat(more, facts) }
	sameRow := []fact{{form: by.rows}, {form: by.rest, in: goal.in}}
	if sys.split(with(sameRow...), slices.Concat(sameRow, open), alternatives) {
		return true
	}
	for _, sign := range []int64{1, -1} {
		away, nearest := atLeast(by.rows.scaled(sign), 1), by.rest.plus(by.length, sign)
		if sys.split(with(away, atLeast(by.length.scaled(sign), 0), atMost(nearest, goal.in.high)), open, alternatives) ||
			sys.split(with(away, atMost(by.length.scaled(sign), -1), atLeast(nearest, goal.in.low)), open, alternatives) {
			return true
		}
	}
	return false
}

// linear takes each product for a variable of its own, and leaves out the facts that have alternatives.
func (sys *system) linear(facts []fact) bool {
	sys.work -= problemWork
	var variables []*symbol
	for _, f := range facts {
		for _, t := range f.terms {
			if f.or == nil && !slices.Contains(variables, t.symbol) {
				variables = append(variables, t.symbol)
			}
		}
	}
	var p problem
	bound := func(f form, sign, limit int64) row {
		r := make(row, len(variables)+1)
		for _, t := range f.terms {
			r[slices.Index(variables, t.symbol)+1] = sign * t.times
		}
		var fits bool
		if r[0], fits = mulAdd(sign*f.constant, limit, -sign); !fits {
			clear(r)
		}
		return r
	}
	add := func(f form, in interval, limit int64) {
		if in.low == in.high {
			p.equalities = append(p.equalities, bound(f, 1, in.low))
			return
		}
		if in.low > -limit {
			p.inequalities = append(p.inequalities, bound(f, 1, in.low))
		}
		if in.high < limit {
			p.inequalities = append(p.inequalities, bound(f, -1, in.high))
		}
	}
	for _, f := range facts {
		if f.or == nil && !f.lost {
			add(f.form, f.in, infinity)
		}
	}
	limit := int64(ordinary)
	if sys.wide {
		limit = infinity
	}
	for _, s := range variables {
		add(s.form(), s.span, limit)
	}
	return sys.solvable(p)
}

// confines reports whether the facts keep a form inside an interval.
func (al *algebra) confines(f form, in interval, known []fact, factsOf func(*symbol) []fact) bool {
	span := f.span()
	if f.lost || in.holds(span) {
		return !f.lost
	}
	sys := al.gather([]fact{{form: f}}, known, factsOf)
	sys.wide = true
	return (span.low >= in.low || !sys.possible(atMost(f, in.low-1))) && (span.high <= in.high || !sys.possible(atLeast(f, in.high+1)))
}
