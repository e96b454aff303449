package analysis_test

// This file writes random C programs: nests over arrays of several widths that
// overlap, with scalars, conditions, calls and library functions among them.

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

const prelude = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
typedef unsigned long word;
static union { word w[700]; unsigned u[1400]; unsigned short h[2800]; unsigned char c[5600]; } x;
static struct { unsigned key; word value; } pairs[700];
static word a[700], b[700], g;
// Nothing writes these inside a nest. Steps stays the same for long, so an access moves and then stands still.
static int shuffled[700], steps[700];
static word twice(word v) { word local[2] = {v, v}; return local[v & 1] * 2; }
static word depth(word n) { return n ? depth(n - 1) + a[n] : g; }
static void descend(int n, word *p) {
  for (int k = 0; k < 60; k++) p[k + n] += a[shuffled[k]];
  for (int k = 0; k < 2 && n; k++) g += p[k], descend(n - 1, p + k);
}
static void bump(word *p, word by) { for (int k = 0; k < 3; k++) p[k] += by; }
static int backwards; // the line of the loop that takes its iterations last to first
#define AT(k, n) (backwards == __LINE__ ? n - 1 - k : k)
int main(int argc, char **argv) {
  word s = 1, t = 2, *heap = calloc(700, sizeof *heap);
  backwards = argc > 1 ? atoi(argv[1]) : 0;
  for (int i = 0; i < 700; i++) a[i] = i * 37 % 101, shuffled[i] = i * i % 89, steps[i] = (i > 1) + i / 100;
`

const postlude = `  word sum = s + 3 * t + 5 * g;
  for (int i = 0; i < 700; i++) sum = sum * 31 + x.w[i] + 3 * a[i] + 5 * b[i] + 7 * heap[i] + pairs[i].key + 11 * pairs[i].value;
  printf("%lu\n", sum);
  free(heap);
}
`

type generator struct {
	*rand.Rand
	strings.Builder
	counters []string
	// reversible leaves out break, and lets any one loop run backwards.
	reversible bool
	inLongLoop bool
}

func randomProgram(seed uint64, reversible bool) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), reversible: reversible}
	g.WriteString(prelude)
	for range 10 {
		g.loop()
	}
	return g.String() + postlude
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) loop() {
	nested := len(g.counters) < 2 && g.IntN(2) == 0
	trips, counter := 60+g.IntN(40), fmt.Sprint("i", len(g.counters))
	// A nest has one long loop, at any level, and its others are short.
	wasLong := g.inLongLoop
	defer func() { g.inLongLoop = wasLong }()
	if wasLong || nested && g.IntN(2) == 0 {
		trips = 1 + g.IntN(4)
	} else {
		g.inLongLoop = true
	}
	if g.reversible {
		fmt.Fprintf(g, "for (int k%[1]s = 0; k%[1]s < %[2]d; k%[1]s++) { int %[1]s = AT(k%[1]s, %[2]d);\n", counter, trips)
	} else {
		fmt.Fprintf(g, "for (int %[1]s = 0; %[1]s < %[2]d; %[1]s++) {\n", counter, trips)
	}
	g.counters = append(g.counters, counter)
	for range 1 + g.IntN(2) {
		if nested && g.IntN(4) > 0 {
			g.loop()
		} else {
			g.WriteString(g.statement() + "\n")
		}
	}
	g.counters = g.counters[:len(g.counters)-1]
	g.WriteString("}\n")
}

func (g *generator) index() string {
	i, outer := g.counters[len(g.counters)-1], g.pick(g.counters...)
	return g.pick(i, i, i, i, i, i+" + 1", i+" + 2", "2 * "+i, "2 * "+i+" + 1", "600 - "+i, i+" + 100 * ("+outer+" % 5)", outer, outer, outer+" + "+i, "4 * "+outer+" + "+i, "7", "a["+i+"] % 600",
		"shuffled["+i+"]", "shuffled["+i+"] % 4", "steps["+i+"]", "50", "601 - "+i, "600 - 3 * "+i)
}

func (g *generator) element() string {
	return fmt.Sprintf(g.pick("a[%s]", "b[%s]", "b[%s]", "heap[%s]", "heap[%s]", "x.w[%s]", "x.u[%s]", "x.h[%s]", "x.c[%s]", "pairs[%s].key", "pairs[%s].value"), g.index())
}

func (g *generator) term() string {
	return g.pick(g.element(), g.element(), g.element(), g.element(), g.element(), g.element(), g.pick(g.counters...), g.pick("s", "t", "g", "twice("+g.element()+")", "depth(3)"))
}

func (g *generator) statement() string {
	value, scalar := g.term()+g.pick("", " + "+g.term(), " ^ "+g.term(), " + "+g.term()+" * "+g.term()), g.pick("s", "t", "g")
	switch g.IntN(20) {
	case 0, 1, 2:
		return scalar + g.pick(" += ", " ^= ", " *= ", " -= ", " = ", " = 3 * "+scalar+" + ") + value + ";"
	case 3:
		return fmt.Sprintf("if ((%s) > %s) %[2]s = (%[1]s);", value, scalar)
	case 4:
		return "if (" + g.term() + " % 3 == 0) " + g.statement()
	case 5:
		return fmt.Sprintf("memmove(x.c + %s, &a[%s], %d);", g.index(), g.index(), 1+g.IntN(20))
	case 6:
		return fmt.Sprintf("bump(&b[%s], %s);", g.index(), value)
	case 7:
		return fmt.Sprintf("{ word *box = malloc(8); *box = %s; %s = *box; free(box); }", value, g.element())
	case 8:
		if !g.reversible {
			return "if (" + g.term() + " % 50 == 49) " + g.pick("break;", "continue;")
		}
	case 12:
		if !g.inLongLoop {
			return "descend(2, " + g.pick("b", "heap", "x.w") + ");"
		}
	case 10, 11: // sums in one place
		sum := g.pick(scalar, "b[7]", "x.u[7]", "heap[699]", "b[steps["+g.pick(g.counters...)+"]]")
		return sum + g.pick(" += ", " = "+sum+" + ") + value + ";"
	case 9:
		return g.pick("{ word swap = s; s = t; t = swap; }", "t = 5;", "t = s;")
	}
	return g.element() + g.pick(" = ", " = ", " += ") + value + ";"
}
