package quantize_test

// This file makes random nests, both as C and as the list of accesses that they make.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// No counter leaves 0 to largest, and no subscript adds more than twice margin.
const largest, margin = 16, 3

var counters = []string{"i", "j", "k", "l"}

// An affine is a constant plus a counter, n or nothing.
type affine struct{ of, constant int }

const none, size = -2, -1

func (a affine) String() string {
	switch a.of {
	case none:
		return fmt.Sprint(a.constant)
	case size:
		return fmt.Sprintf("n%+d", a.constant)
	}
	return fmt.Sprintf("%s%+d", counters[a.of], a.constant)
}

func (a affine) at(n int, values []int) int {
	switch a.of {
	case none:
		return a.constant
	case size:
		return n + a.constant
	}
	return values[a.of] + a.constant
}

// A reference without subscripts is a scalar, which is declared in so many loops.
type reference struct {
	name       string
	subscripts []affine
	within     int
}

func (r reference) String() string {
	text := r.name
	for _, s := range r.subscripts {
		text += "[" + s.String() + "]"
	}
	return text
}

type statement struct {
	target   reference
	sources  []reference
	declares bool
	// sometimes makes it depend on its first source.
	sometimes bool
}

func (s statement) String() string {
	value := "0.375"
	for _, source := range s.sources {
		value = fmt.Sprintf("(%s) * 0.6 + %s * 0.3", value, source)
	}
	switch {
	case s.declares:
		return fmt.Sprintf("double %s = %s;", s.target, value)
	case s.sometimes:
		return fmt.Sprintf("if (%s > 0.4) %s = %s;", s.sources[0], s.target, value)
	}
	return fmt.Sprintf("%s = %s;", s.target, value)
}

// A loop runs from low to below high, or the other way.
type loop struct {
	low, high     affine
	step          int
	down          bool
	header        string
	before, after []statement
	// skips says that every fifth iteration skips the inner loop.
	skips bool
}

type nest struct {
	name  string
	loops []loop
	// plain says that it is perfect and rectangular, and that every distance is a constant.
	plain bool
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func randomNest(random *rand.Rand, name string) *nest {
	n := &nest{name: name, plain: random.IntN(3) == 0}
	depth := pick(random, 2, 2, 2, 3, 3, 4)
	if n.plain {
		depth = min(depth, 3)
	}
	scalars := []reference{{name: "s"}, {name: "t"}}
	some := func(k, count int) (statements []statement) {
		for range count {
			statements = append(statements, n.randomStatement(random, k, depth, scalars))
		}
		return statements
	}
	for k := range depth {
		l := n.randomLoop(random, k)
		if k == depth-1 {
			l.before = some(k, 1+random.IntN(2))
		} else if !n.plain && random.IntN(2) == 0 {
			own := reference{name: "p" + counters[k], within: k + 1}
			l.before = []statement{{target: own, sources: []reference{n.randomElement(random, k, depth)}, declares: true}}
			scalars = append(scalars, own, own, own)
			l.before, l.after = append(l.before, some(k, random.IntN(2))...), some(k, random.IntN(3))
		}
		l.skips = k < depth-1 && !n.plain && random.IntN(3) == 0 && !slices.ContainsFunc(l.before, func(s statement) bool { return s.target.subscripts != nil })
		n.loops = append(n.loops, l)
	}
	return n
}

func (n *nest) randomLoop(random *rand.Rand, k int) loop {
	l := loop{low: affine{none, random.IntN(2)}, high: affine{size, -random.IntN(2)}, step: 1, down: random.IntN(4) == 0}
	if !n.plain {
		l.step = pick(random, 1, 1, 1, 2, 3)
		if outer := random.IntN(4 * max(k, 1)); outer < k && random.IntN(2) == 0 {
			l.low = affine{outer, random.IntN(2)}
		} else if outer < k {
			l.high = affine{outer, random.IntN(2)}
		} else if random.IntN(8) == 0 {
			l.high = affine{none, 5 + random.IntN(8)}
		}
	}
	c, typ, last := counters[k], pick(random, "int", "int", "int", "long", "short"), affine{l.high.of, l.high.constant - 1}
	switch form := random.IntN(4); {
	case l.down && form < 2:
		l.header = fmt.Sprintf("for (%s %s = %s; %[2]s >= %[4]s; %[2]s -= %[5]d)", typ, c, last, l.low, l.step)
	case l.down:
		l.header = fmt.Sprintf("for (%s %s = %s; %s < %[2]s + 1; %[2]s -= %[5]d)", typ, c, last, l.low, l.step)
	case form == 0:
		l.header = fmt.Sprintf("for (%s %s = %s; %[2]s <= %[4]s; %[2]s += %[5]d)", typ, c, l.low, last, l.step)
	case form == 1 && l.step == 1 && l.low == affine{none, 0} && l.high == affine{size, 0} && !n.plain:
		l.header = fmt.Sprintf("for (%s %s = 0; %[2]s %s n; %[2]s++)", pick(random, "unsigned", "unsigned long", "int"), c, pick(random, "!=", "<"))
		if strings.Contains(l.header, "unsigned") { // inner bounds must not become unsigned
			l.header = strings.ReplaceAll(strings.Replace(l.header, c+" = 0", "u"+c+" = 0", 1), "; "+c, "; u"+c) + fmt.Sprintf(" { long %s = u%[1]s;", c)
			return l
		}
	default:
		l.header = fmt.Sprintf("for (%s %s = %s; %[2]s < %[4]s; %[2]s += %[5]d)", typ, c, l.low, l.high, l.step)
	}
	if n.plain {
		l.header = strings.Replace(l.header, "short", "int", 1)
	}
	l.header += " {"
	return l
}

// randomElement mostly has one subscript for each loop, in order.
func (n *nest) randomElement(random *rand.Rand, k, depth int) reference {
	rank := min(depth, 3)
	r := reference{name: pick(random, "A", "A", "A", "B") + fmt.Sprint(rank)}
	if k < depth-1 && random.IntN(3) > 0 {
		r.name = "C" + fmt.Sprint(rank)
	}
	for d := range rank {
		s := affine{d + depth - rank, margin + pick(random, 0, 0, 0, 1, -1, 2, -2, 3, -3)}
		if s.of > k {
			s.of = none
		} else if !n.plain && random.IntN(25) == 0 {
			s.of = random.IntN(k + 1)
		}
		r.subscripts = append(r.subscripts, s)
	}
	return r
}

func (n *nest) randomStatement(random *rand.Rand, k, depth int, scalars []reference) statement {
	either := func() reference {
		if !n.plain && random.IntN(5) == 0 {
			return pick(random, scalars...)
		}
		return n.randomElement(random, k, depth)
	}
	s := statement{target: either(), sources: []reference{either()}, sometimes: !n.plain && random.IntN(6) == 0}
	if s.target.subscripts == nil && random.IntN(3) > 0 {
		s.sources = append(s.sources, s.target)
	} else if random.IntN(2) == 0 {
		s.sources = append(s.sources, either())
	}
	return s
}

// text gives the loops, with the lines that a function makes of each group of statements.
func (n *nest) text(skipping bool, lines func(k int, statements []statement) string) string {
	text := ""
	for k, l := range slices.Backward(n.loops) {
		if skipping && l.skips {
			text = fmt.Sprintf("if ((%s + n) %% 5) %s", counters[k], text)
		}
		text = l.header + "\n" + lines(k, l.before) + text + lines(k, l.after) + "}\n"
	}
	return text
}

func (n *nest) function() string {
	return fmt.Sprintf("double %s(int n) {\ndouble s = 1, t = 2;\n%sreturn s + t;\n}\n", n.name, n.text(true, func(_ int, statements []statement) (text string) {
		for _, s := range statements {
			text += s.String() + "\n"
		}
		return text
	}))
}

// program calls each nest with sizes from 0 up, and prints a hash of every array after each.
func program(nests []*nest) string {
	text := fmt.Sprintf(`#include <stdio.h>
#include <string.h>
enum { N = %d };
double A2[N][N], B2[N][N], C2[N][N], A3[N][N][N], B3[N][N][N], C3[N][N][N];
static unsigned long state = 1;
static unsigned long renew(void *array, int count) {
  unsigned long hash = 0, bits;
  for (double *at = array; count--; at++) {
    memcpy(&bits, at, sizeof bits);
    hash = hash * 31 + bits + (bits >> 32);
    *at = ((state = state * 6364136223846793005 + 1) >> 40) / 16777216.0;
  }
  return hash;
}
static void try(double f(int), int flat) {
  static const int sizes[] = {0, 1, 2, 5, 11, %d};
  for (int i = 0; i < 6; i++) {
    double result = f(sizes[i]);
    printf("%%a %%lx\n", result, flat ? renew(A2, N*N) + renew(B2, N*N) + renew(C2, N*N) : renew(A3, N*N*N) + renew(B3, N*N*N) + renew(C3, N*N*N));
  }
}
`, largest+2*margin+1, largest)
	calls := ""
	for _, n := range nests {
		text, calls = text+n.function(), calls+fmt.Sprintf("try(%s, %d == 2);\n", n.name, len(n.loops))
	}
	return text + "int main(void) {\n" + calls + "}\n"
}

// An access is one that a nest may make.
type access struct {
	place          string
	writes, scalar bool
	// iterations counts from 0 in each loop around it, and stage is 0 before the next loop or 2 after it.
	iterations []int
	stage      int
}

func (n *nest) accesses(size int) (all []access) {
	var walk func(values, iterations []int)
	walk = func(values, iterations []int) {
		l := n.loops[len(values)]
		low, high := l.low.at(size, values), l.high.at(size, values)
		for t := 0; low+t*l.step < high; t++ {
			value := low + t*l.step
			if l.down {
				value = high - 1 - t*l.step
			}
			values, iterations := append(slices.Clip(values), value), append(slices.Clip(iterations), t)
			run := func(statements []statement, stage int) {
				for _, s := range statements {
					for i, r := range append(slices.Clip(s.sources), s.target) {
						at := slices.Clone(iterations[:r.within])
						for _, subscript := range r.subscripts {
							at = append(at, subscript.at(size, values))
						}
						all = append(all, access{fmt.Sprint(r.name, at), i == len(s.sources), r.subscripts == nil, iterations, stage})
					}
				}
			}
			if run(l.before, 0); len(values) < len(n.loops) && (!l.skips || (value+size)%5 != 0) {
				walk(values, iterations)
			}
			run(l.after, 2)
		}
	}
	walk(nil, nil)
	return all
}
