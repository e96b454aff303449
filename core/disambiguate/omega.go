package disambiguate

// This file decides whether linear constraints have a solution in integers, by
// Pugh's Omega test. Whatever cuts it short, the work limit or an overflow,
// only ever turns "no" into "yes".

import "slices"

// A row is a constant followed by a coefficient for each variable.
type row []int64

// A problem asks for its equalities to be zero and its inequalities to be at least zero. Solving it uses it up.
type problem struct{ equalities, inequalities []row }

const (
	maxRows      = 120
	maxSplinters = 24
)

// A solver counts down the rows that it may still look at.
type solver struct {
	work int
	// steep says that it gave up for a large coefficient.
	steep bool
}

// combine gives m*a + n*b, or nil.
func combine(m int64, a row, n int64, b row) row {
	sum := make(row, len(a))
	for i := range a {
		part, ok := mulAdd(0, m, a[i])
		if !ok {
			return nil
		}
		if sum[i], ok = mulAdd(part, n, b[i]); !ok {
			return nil
		}
	}
	return sum
}

// add adds times*other in place, and reports whether that fits.
func (r row) add(other row, times int64) bool {
	for i, c := range other {
		if c != 0 {
			sum, ok := mulAdd(r[i], c, times)
			if r[i] = sum; !ok {
				return false
			}
		}
	}
	return true
}

// reduce divides by the coefficients' common divisor, which it returns with what the constant left over.
func (r row) reduce() (divisor, remainder int64) {
	for _, c := range r[1:] {
		if c != 0 {
			if divisor = gcd(divisor, c); divisor == 1 {
				return 1, 0
			}
		}
	}
	if divisor == 0 {
		return 0, r[0]
	}
	remainder = r[0] % divisor
	for i := range r {
		r[i] = floorDiv(r[i], divisor)
	}
	return divisor, remainder
}

func cloneRows(rows []row) []row {
	clones := make([]row, len(rows))
	for i, r := range rows {
		clones[i] = slices.Clone(r)
	}
	return clones
}

func (s *solver) solvable(p problem) bool {
	for {
		if s.work -= len(p.inequalities) + 1; s.work < 0 || len(p.inequalities) > maxRows {
			return true
		}
		if !p.removeEqualities() || !p.tighten() {
			return false
		}
		if len(p.equalities) > 0 {
			continue
		}
		if len(p.inequalities) == 0 {
			return true
		}
		x, exact := p.choose()
		if !exact {
			return s.solvable(p.shadow(x, false)) && (s.solvable(p.shadow(x, true)) || s.splinters(p, x))
		}
		p = p.shadow(x, false)
	}
}

// removeEqualities runs Euclid's algorithm on each, by changes of variable, until one variable can be solved for.
func (p *problem) removeEqualities() bool {
	for len(p.equalities) > 0 {
		e := p.equalities[0]
		divisor, remainder := e.reduce()
		if remainder != 0 {
			return false
		}
		if divisor == 0 {
			p.equalities = p.equalities[1:]
			continue
		}
		x := 0
		for i := 1; i < len(e); i++ {
			if e[i] != 0 && (x == 0 || abs(e[i]) < abs(e[x])) {
				x = i
			}
		}
		change := make(row, len(e))
		for i := range e {
			change[i] = -(e[i] / e[x])
		}
		if abs(e[x]) != 1 {
			change[x] = 0
		}
		overflows := func(r row) bool { return r[x] != 0 && !r.add(change, r[x]) }
		p.equalities, p.inequalities = slices.DeleteFunc(p.equalities, overflows), slices.DeleteFunc(p.inequalities, overflows)
	}
	return true
}

// tighten keeps the strongest of parallel inequalities, and finds the opposite ones that clash or make an equality.
func (p *problem) tighten() bool {
	kept := p.inequalities[:0]
rows:
	for _, r := range p.inequalities {
		if divisor, _ := r.reduce(); divisor == 0 && r[0] < 0 {
			return false
		} else if divisor == 0 {
			continue
		}
		for _, other := range kept {
			if slices.Equal(r[1:], other[1:]) {
				if r[0] >= other[0] {
					continue rows
				}
				other[0] = r[0]
			} else if slices.EqualFunc(r[1:], other[1:], func(a, b int64) bool { return a == -b }) {
				if r[0] < -other[0] {
					return false
				} else if r[0] == -other[0] {
					p.equalities = append(p.equalities, slices.Clone(r))
				}
			}
		}
		if !slices.ContainsFunc(kept, func(other row) bool { return slices.Equal(r, other) }) {
			kept = append(kept, r)
		}
	}
	p.inequalities = kept
	return true
}

// choose picks the variable whose elimination is exact, if any is, and makes the fewest rows.
func (p *problem) choose() (best int, exact bool) {
	var least int64
	for x := 1; x < len(p.inequalities[0]); x++ {
		var lowers, uppers, steepestLower, steepestUpper int64
		for _, r := range p.inequalities {
			if r[x] > 0 {
				lowers, steepestLower = lowers+1, max(steepestLower, r[x])
			} else if r[x] < 0 {
				uppers, steepestUpper = uppers+1, max(steepestUpper, -r[x])
			}
		}
		cost, isExact := lowers*uppers, min(steepestLower, steepestUpper) <= 1
		if !isExact {
			cost = max(steepestLower, steepestUpper)
		}
		if lowers+uppers > 0 && (best == 0 || isExact && !exact || isExact == exact && cost < least) {
			best, exact, least = x, isExact, cost
		}
	}
	return best, exact
}

// shadow eliminates a variable. Every solution lies over the real shadow, and every point of the dark one has one over it.
func (p *problem) shadow(x int, dark bool) (result problem) {
	for _, lower := range p.inequalities {
		if lower[x] == 0 {
			result.inequalities = append(result.inequalities, slices.Clone(lower))
		}
		for _, upper := range p.inequalities {
			if lower[x] <= 0 || upper[x] >= 0 {
				continue
			}
			a, b, common := lower[x], -upper[x], int64(1)
			if !dark {
				common = gcd(a, b)
			}
			r := combine(b/common, lower, a/common, upper)
			fits := r != nil
			if fits && dark {
				r[0], fits = mulAdd(r[0], 1-a, b-1)
			}
			if fits {
				result.inequalities = append(result.inequalities, r)
			}
		}
	}
	return result
}

// splinters looks between the two shadows, where a solution lies close to one of the lower bounds.
func (s *solver) splinters(p problem, x int) bool {
	var steepest int64
	for _, r := range p.inequalities {
		steepest = max(steepest, -r[x])
	}
	for _, lower := range p.inequalities {
		if lower[x] > maxSplinters {
			s.steep = true
			return true
		}
		for gap := int64(0); lower[x] > 0 && gap <= lower[x]-1+floorDiv(-lower[x], steepest); gap++ {
			equality := slices.Clone(lower)
			if equality[0] < gap-infinity+1 {
				return true
			}
			if equality[0] -= gap; s.solvable(problem{[]row{equality}, cloneRows(p.inequalities)}) {
				return true
			}
		}
	}
	return false
}
