package disambiguate

// This file puts a proof in the source's terms: its equation and its reason.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// inVariables puts the loops' own variables in place of their counters, where those divide evenly.
func (an *Analysis) inVariables(r *reference) form {
	f := r.address.form
	for loop := r.access.Block.Loop; loop != nil; loop = loop.Parent {
		k := an.counterOf(loop)
		times, rest := an.factor(f, k)
		for _, phi := range loop.Header.Phis() {
			if ir.Bits(phi.Type) == 0 || ir.IsPointer(phi.Type) || variableOf(phi) == nil {
				continue
			}
			step, start := an.factor(an.number(phi, phi.Type).form, k)
			if step.isConstant() && step.constant != 0 && gcd(times.step(), times.constant)%step.constant == 0 {
				variable, _ := an.derived("variable " + phi.Name)
				variable.value, variable.origins = phi, k.origins
				if named := rest.plus(an.multiply(times.divided(step.constant), variable.form().minus(start)), 1); !named.lost {
					f = named
				}
				break
			}
		}
	}
	return f
}

func (an *Analysis) symbolName(s *symbol) string {
	switch {
	case s.kind == counter:
		first, _ := s.loop.Extent()
		return "#" + strconv.Itoa(first.Line)
	case s.value == nil:
		return "…"
	}
	return an.nameOf(s.value).atLeast(bindsTightly)
}

// formText primes the symbols that vary in a loop, if one is given.
func (an *Analysis) formText(f form, primed *ir.Loop) string {
	type part struct {
		times int64
		names []string
		depth int
	}
	var parts []part
	for _, t := range f.terms {
		p := part{times: t.times}
		for _, s := range t.factors() {
			name := an.symbolName(s)
			if primed != nil && s.variesIn(primed) {
				name += "'"
			}
			p.names = append(p.names, name)
		}
		slices.Sort(p.names)
		if p.depth = -len(p.names); t.kind == pointer {
			p.depth = -maxDegree - 1
		}
		parts = append(parts, p)
	}
	slices.SortStableFunc(parts, func(a, b part) int {
		return cmp.Or(a.depth-b.depth, cmp.Compare(b.times, a.times), slices.Compare(a.names, b.names))
	})
	if f.constant != 0 || len(parts) == 0 {
		parts = append(parts, part{times: f.constant})
	}
	var text strings.Builder
	for i, p := range parts {
		if abs(p.times) != 1 || len(p.names) == 0 {
			p.names = slices.Insert(p.names, 0, strconv.FormatInt(abs(p.times), 10))
		}
		switch {
		case p.times < 0 && i == 0:
			text.WriteString("-")
		case p.times < 0:
			text.WriteString(" - ")
		case i > 0:
			text.WriteString(" + ")
		}
		text.WriteString(strings.Join(p.names, "*"))
	}
	return text.String()
}

// equation equates two addresses, in elements where it can.
func (an *Analysis) equation(a, b *reference, loop *ir.Loop) string {
	sides, bases := [2]form{an.inVariables(a), an.inVariables(b)}, [2]form{}
	unit := gcd(a.size, b.size)
	for i, r := range []*reference{a, b} {
		if r.base != nil {
			if sides[i] = sides[i].minus(r.base.form()); a.base != b.base || r.base.variesIn(loop) {
				bases[i] = r.base.form()
			}
		}
		unit = gcd(unit, gcd(sides[i].step(), sides[i].constant))
	}
	if unit == 0 || a.base == b.base && bases[0].isConstant() && sides[0].isConstant() && sides[0].equals(sides[1]) {
		return ""
	}
	text := func(i int, unit int64, primed *ir.Loop) string {
		return an.formText(sides[i].divided(unit).plus(bases[i], 1), primed)
	}
	if unit != a.size || unit != b.size {
		return fmt.Sprintf("%d bytes at %s = %d bytes at %s", a.size, text(0, 1, nil), b.size, text(1, 1, loop))
	}
	return text(0, unit, nil) + " = " + text(1, unit, loop)
}

func (an *Analysis) objectsName(p *place) string {
	var names []string
	for _, o := range p.objects {
		names = append(names, an.nameOf(o.root).text)
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " or ")
}

// whyApart words what apart found.
func (an *Analysis) whyApart(a, b *place, why reason) string {
	if a.restricted != nil && why == byRestrict && an.excludes(a, b) {
		return a.restricted.Variable.Name() + " is restrict"
	} else if why == byRestrict && an.excludes(b, a) {
		return b.restricted.Variable.Name() + " is restrict"
	}
	if why != byObjects && !slices.ContainsFunc(a.objects, func(o *object) bool { return o.differs(b.objects[0], b, true) == why }) {
		a, b = b, a
	}
	switch name := an.objectsName(a); why {
	case byConstant:
		return name + " is constant"
	case byDescriptor:
		return "a descriptor is no element of an array"
	case byTypes:
		return "strict aliasing keeps their types apart"
	case byPrivacy:
		return "no other pointer can reach " + name
	case bySize:
		return name + " is smaller than the other access"
	case byRestrict:
		return name + " is restrict"
	case byFortran:
		return "Fortran lets no other name overlap " + name
	default:
		return name + " and " + an.objectsName(b) + " are different objects"
	}
}

func whyNever(why reason) string {
	switch why {
	case byDivisor:
		return "no solution in integers"
	case byBounds:
		return "no solution within the bounds and conditions"
	}
	return "the addresses never come close enough"
}

// whyOpen names what is not known.
func (q *question) whyOpen(why reason) string {
	switch why {
	case differentBases:
		return q.baseName(q.a) + " and " + q.baseName(q.b) + " may point into one object"
	case mayWrap:
		return "the address arithmetic may wrap around"
	case outOfEffort:
		return "the solver's work limit was reached"
	}
	var varying, fixed []string
	wraps := false
	q.difference.mentions(func(s *symbol) bool {
		if s.original != nil {
			s = s.original
		}
		if s.kind != counter && s.kind != distance && s.kind != product {
			if wraps = wraps || s.kind == wrapped && s.variesIn(q.loop); s.variesIn(q.loop) {
				varying = append(varying, q.symbolName(s))
			} else {
				fixed = append(fixed, q.symbolName(s))
			}
		}
		return false
	})
	list := func(names []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", ")
	}
	switch {
	case wraps:
		return "the subscript's arithmetic may wrap around"
	case len(varying) > 0:
		return list(varying) + " can change in the loop, in a way that only a run shows"
	case q.needsOverrun():
		return "other iterations meet only if a subscript leaves its dimension, which the bounds do not rule out"
	case len(fixed) > 0:
		return "it depends on " + list(fixed)
	}
	return "it has solutions at many distances"
}

func (an *Analysis) baseName(r *reference) string {
	if r.base == nil {
		return "an absolute address"
	}
	return an.symbolName(r.base)
}

// needsOverrun holds if the distance would be fixed, were each subscript inside its dimension.
func (q *question) needsOverrun() bool {
	inside := slices.Concat(q.dimensions(q.a), q.allAsLater(q.dimensions(q.b)))
	if len(inside) == 0 {
		return false
	}
	apart := q.distanceIn(q.loop).form()
	q.spent, q.sys = 0, q.gather(q.goals, slices.Concat(inside, q.known()), q.factsOf)
	const near = 64
	return !q.possible(atLeast(apart, near)) && !q.possible(atMost(apart, -near))
}

func (an *Analysis) dimensions(r *reference) (inside []fact) {
	m := an.function.Module
	for gep := pointerOf(r.access).Original(); gep.Op == "getelementptr"; gep = gep.Operands[0].Original() {
		if _, terms := m.Steps(gep); len(gep.Operands) == 3 && gep.Detail[0] == '[' && len(terms) == 1 && terms[0].Index == gep.Operands[2] && terms[0].Stride > 0 {
			inside = append(inside, fact{form: an.number(terms[0].Index, terms[0].Type).form, in: interval{0, int64(m.StrideOf(gep.Detail))/terms[0].Stride - 1}})
		}
	}
	return inside
}
