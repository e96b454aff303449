package disambiguate

// This file has the algebra: polynomials with integer coefficients. A product
// of symbols is itself a symbol, so every form is linear in its symbols.

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/headroom/headroom/core/ir"
)

// A symbol is an integer that the analysis does not look into.
type symbol struct {
	id   int
	kind kind
	// origins are the places where it can get a new value.
	origins []origin
	// multiplies lists the factors of a product, and loop is that of a counter or a distance.
	multiplies []*symbol
	loop       *ir.Loop
	span       interval
	// as is the reading of its value that it stands for.
	as reading
	// facts hold wherever the symbol has a value. Tested says that some fact mentions it.
	facts  []fact
	tested bool
	// value names it. A twin is the same symbol as the later of two accesses sees it.
	value          *ir.Value
	twin, original *symbol
}

type kind uint8

const (
	opaque kind = iota
	pointer
	product
	// A counter numbers a loop's iterations from 0, and a distance is the difference of two.
	counter
	distance
	// wrapped is the result of arithmetic that may have overflowed.
	wrapped
	// An extent is the bytes between neighbours along one dimension of a Fortran descriptor.
	extent
)

// An origin is a block, as far as it matters: its loop, and whether it lies on a cycle that is no loop.
type origin struct {
	loop     *ir.Loop
	restless bool
}

func (s *symbol) changesIn(origins ...origin) {
	for _, o := range origins {
		if o != (origin{}) && !slices.Contains(s.origins, o) {
			s.origins = append(s.origins, o)
		}
	}
}

func (s *symbol) variesIn(loop *ir.Loop) bool {
	return slices.ContainsFunc(s.origins, func(o origin) bool { return o.loop != nil && loop.Contains(o.loop.Header) })
}

func (s *symbol) factors() []*symbol {
	if s.kind == product {
		return s.multiplies
	}
	return []*symbol{s}
}

type term struct {
	*symbol
	times int64
}

// A form is a sum of terms, in the order of their symbols. One that grew too large is lost, and means nothing.
type form struct {
	terms    []term
	constant int64
	lost     bool
}

const (
	maxTerms  = 24
	maxDegree = 4
	// infinity is beyond every coefficient and finite bound, and can be negated.
	infinity = math.MaxInt64
)

func constant(n int64) form { return form{constant: n, lost: n == infinity || n <= -infinity} }

func (s *symbol) form() form { return form{terms: []term{{s, 1}}} }

func (f form) isConstant() bool { return len(f.terms) == 0 && !f.lost }

// mulAdd gives a + b*c, unless that overflows.
func mulAdd(a, b, c int64) (int64, bool) {
	high, low := bits.Mul64(uint64(abs(b)), uint64(abs(c)))
	product := b * c
	sum := a + product
	return sum, high == 0 && low < infinity && (sum > a) == (product > 0) && sum != infinity && sum > -infinity
}

func abs(n int64) int64 { return max(n, -n) }

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return abs(a)
}

func floorDiv(a, b int64) int64 {
	if a%b != 0 && (a < 0) != (b < 0) {
		return a/b - 1
	}
	return a / b
}

// plus gives f + times*g.
func (f form) plus(g form, times int64) form {
	total, ok := mulAdd(f.constant, g.constant, times)
	if !ok || f.lost || g.lost {
		return form{lost: true}
	}
	if len(g.terms) == 0 {
		return form{terms: f.terms, constant: total}
	}
	terms, rest := make([]term, 0, len(f.terms)+len(g.terms)), f.terms
	for _, t := range g.terms {
		for len(rest) > 0 && rest[0].id < t.id {
			terms, rest = append(terms, rest[0]), rest[1:]
		}
		var own int64
		if len(rest) > 0 && rest[0].symbol == t.symbol {
			own, rest = rest[0].times, rest[1:]
		}
		if t.times, ok = mulAdd(own, t.times, times); !ok {
			return form{lost: true}
		} else if t.times != 0 {
			terms = append(terms, t)
		}
	}
	return form{terms: append(terms, rest...), constant: total}
}

func (f form) minus(g form) form      { return f.plus(g, -1) }
func (f form) shifted(by int64) form  { return f.plus(constant(by), 1) }
func (f form) scaled(by int64) form   { return form{}.plus(f, by) }
func (f form) equals(other form) bool { return f.constant == other.constant && f.parallels(other) }

func (f form) parallels(other form) bool {
	return !f.lost && !other.lost && slices.Equal(f.terms, other.terms)
}

// divided is for a divisor of every coefficient and of the constant.
func (f form) divided(by int64) form {
	f.terms, f.constant = slices.Clone(f.terms), f.constant/by
	for i := range f.terms {
		f.terms[i].times /= by
	}
	return f
}

// step is the greatest common divisor of the coefficients.
func (f form) step() (divisor int64) {
	for _, t := range f.terms {
		divisor = gcd(divisor, t.times)
	}
	return divisor
}

func (f form) coefficient(s *symbol) int64 {
	for _, t := range f.terms {
		if t.symbol == s {
			return t.times
		}
	}
	return 0
}

// mentions reports whether one of the form's symbols, or a factor of one, passes the test.
func (f form) mentions(test func(*symbol) bool) bool {
	return slices.ContainsFunc(f.terms, func(t term) bool { return test(t.symbol) || slices.ContainsFunc(t.multiplies, test) })
}

func (f form) variesIn(loop *ir.Loop) bool {
	return f.lost || f.mentions(func(s *symbol) bool { return s.variesIn(loop) })
}

func (f form) appendKey(key []byte) []byte {
	key = binary.AppendVarint(binary.AppendVarint(key, f.constant), int64(len(f.terms)))
	for _, t := range f.terms {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(t.id)), t.times)
	}
	return key
}

// An algebra makes symbols, one for each distinct expression.
type algebra struct {
	count    int
	interned map[string]*symbol
}

func (al *algebra) fresh(s symbol) *symbol {
	al.count++
	s.id = al.count
	return &s
}

// derived gives the symbol for a function of the operands.
func (al *algebra) derived(function string, operands ...form) (s *symbol, isNew bool) {
	key := append([]byte(function), 0)
	for _, operand := range operands {
		key = operand.appendKey(key)
	}
	if s := al.interned[string(key)]; s != nil {
		return s, false
	}
	s = al.fresh(symbol{span: everything})
	for _, operand := range operands {
		for _, t := range operand.terms {
			s.changesIn(t.origins...)
		}
	}
	al.interned[string(key)] = s
	return s, true
}

// product multiplies symbols, none of which is a product.
func (al *algebra) product(factors []*symbol) form {
	switch {
	case len(factors) == 0:
		return constant(1)
	case len(factors) == 1:
		return factors[0].form()
	case len(factors) > maxDegree:
		return form{lost: true}
	}
	slices.SortFunc(factors, func(a, b *symbol) int { return a.id - b.id })
	key, span := []byte("*"), interval{1, 1}
	for _, factor := range factors {
		key, span = binary.AppendVarint(key, int64(factor.id)), span.times(factor.span)
	}
	if al.interned[string(key)] == nil {
		s := al.fresh(symbol{kind: product, multiplies: factors, span: span})
		for _, factor := range factors {
			s.changesIn(factor.origins...)
		}
		al.interned[string(key)] = s
	}
	return al.interned[string(key)].form()
}

func (al *algebra) multiply(f, g form) form {
	if len(f.terms)*len(g.terms) > maxTerms || g.lost {
		return form{lost: true}
	}
	result := f.scaled(g.constant)
	for _, t := range g.terms {
		part := t.form().scaled(f.constant)
		for _, u := range f.terms {
			part = part.plus(al.product(slices.Concat(t.factors(), u.factors())), u.times)
		}
		result = result.plus(part, t.times)
	}
	return result
}

// substitute replaces each symbol, inside products too.
func (al *algebra) substitute(f form, by func(*symbol) form) form {
	result := form{constant: f.constant, lost: f.lost}
	for _, t := range f.terms {
		if t.kind != product {
			result = result.plus(by(t.symbol), t.times)
			continue
		}
		part := constant(1)
		for _, factor := range t.multiplies {
			part = al.multiply(part, by(factor))
		}
		result = result.plus(part, t.times)
	}
	return result
}

// factor writes f as s*quotient + rest.
func (al *algebra) factor(f form, s *symbol) (quotient, rest form) {
	rest = form{constant: f.constant, lost: f.lost}
	for _, t := range f.terms {
		if at := slices.Index(t.factors(), s); at >= 0 {
			quotient = quotient.plus(al.product(slices.Delete(slices.Clone(t.factors()), at, at+1)), t.times)
		} else {
			rest.terms = append(rest.terms, t)
		}
	}
	return quotient, rest
}

// An interval has both its ends, which may be infinite.
type interval struct{ low, high int64 }

var everything = interval{-infinity, infinity}

func (i interval) holds(inner interval) bool { return i.low <= inner.low && inner.high <= i.high }
func (i interval) misses(other interval) bool {
	return i.high < other.low || other.high < i.low
}

func (i interval) hull(other interval) interval {
	return interval{min(i.low, other.low), max(i.high, other.high)}
}

func (i interval) times(other interval) interval {
	result := interval{infinity, -infinity}
	for _, a := range [2]int64{i.low, i.high} {
		for _, b := range [2]int64{other.low, other.high} {
			corner, ok := mulAdd(0, a, b)
			if !ok && (a < 0) != (b < 0) {
				corner = -infinity
			} else if !ok {
				corner = infinity
			}
			result = result.hull(interval{corner, corner})
		}
	}
	return result
}

func (f form) span() interval {
	if f.lost {
		return everything
	}
	add := func(a, b, unbounded int64) int64 {
		if sum, ok := mulAdd(a, b, 1); ok && abs(a) != infinity {
			return sum
		}
		return unbounded
	}
	total := interval{f.constant, f.constant}
	for _, t := range f.terms {
		part := t.span.times(interval{t.times, t.times})
		total = interval{add(total.low, part.low, -infinity), add(total.high, part.high, infinity)}
	}
	return total
}
