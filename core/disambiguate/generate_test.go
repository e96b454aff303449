package disambiguate

// This file writes random nests: every kind of counter, bound, subscript and guard that the analysis reasons about.

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

type generator struct {
	*rand.Rand
	out strings.Builder
	// integers are the expressions in scope, and pointers the arrays.
	integers, pointers []string
	names              int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }
func (g *generator) printf(format string, args ...any) {
	fmt.Fprintf(&g.out, format+"\n", args...)
}

func (g *generator) name() string {
	g.names++
	return fmt.Sprint("v", g.names)
}

// variable favours the inner ones.
func (g *generator) variable() string {
	return g.integers[max(g.IntN(len(g.integers)), g.IntN(len(g.integers)))]
}

func (g *generator) affine() string {
	text := g.pick("", "", "", "2*", "3*", "-") + g.variable()
	if g.IntN(3) == 0 {
		text += g.pick("+", "-", "+2*") + g.variable()
	}
	return text + g.pick("", "", "+1", "-1", "+2", "-3")
}

func (g *generator) subscript() string {
	x, y := g.affine(), g.variable()
	switch g.IntN(22) {
	case 0, 1, 2:
		return fmt.Sprintf("(int)(%s*%s+%s)", g.variable(), g.pick("n", "n", "m", "(n+1)", "(n-1)", "2*n"), y)
	case 3:
		return fmt.Sprintf("(int)((%s*n+%s)*m+%s)", g.variable(), g.variable(), y)
	case 4, 5:
		return fmt.Sprintf("(int)(%s)%s", x, g.pick("%3", "/2", "/3", ">>1", "&3", "&~1", "|1", "^1", "&5", "%(m+4)", "%2u", "%(unsigned)(m+4)"))
	case 6:
		return fmt.Sprintf("(%s)((%s)*%s)", g.pick("unsigned char", "signed char"), x, g.pick("1", "64", "128", "100"))
	case 7:
		return fmt.Sprintf("%s((int)(%s),(int)%s)", g.pick("MIN", "MAX"), x, y)
	case 8:
		return fmt.Sprintf("(int)((unsigned)%s*%s+%s)%%64", g.variable(), g.pick("2147483648u", "1073741824u", "4294967295u"), y)
	case 9:
		return fmt.Sprintf("(long)((size_t)%s*%s+(int)%s)", "(2*(int)"+g.variable()+")", g.pick("(1ul<<63)", "-1ul"), y)
	case 10:
		return fmt.Sprintf("table[(%s)&7]", x)
	case 11:
		return fmt.Sprint(g.IntN(4))
	}
	return "(int)(" + x + ")"
}

func (g *generator) reference() string {
	array := g.pointers[g.IntN(len(g.pointers))]
	switch g.IntN(14) {
	case 0:
		return fmt.Sprintf("((%s *)%s)[%s]", g.pick("char", "short", "long"), array, g.subscript())
	case 1:
		return fmt.Sprintf("((struct pair *)%s)[%s].%s", array, g.subscript(), g.pick("x", "y", "z"))
	case 2:
		return fmt.Sprintf("((int (*)[%s])%s)[(int)(%s)][(int)(%s)]", g.pick("4", "m+4", "m+4"), array, g.affine(), g.affine())
	case 3:
		return "*" + array
	}
	return fmt.Sprintf("%s[%s]", array, g.subscript())
}

func (g *generator) condition() string {
	test := fmt.Sprintf("%s %s %s", g.affine(), g.pick("<", "<=", ">", "==", "!=", "!="), g.variable())
	if g.IntN(4) == 0 {
		return test + g.pick(" && ", " || ") + g.condition()
	}
	return test
}

func (g *generator) loop(depth int) {
	v, from, to := g.name(), g.pick("0", "0", "1", "(int)"+g.variable()+"+1"), g.pick("n", "n", "m", "4", "n-1", "limit", "(int)"+g.variable(), "MIN(n,m)")
	counter, step := g.pick("int", "int", "int", "long", "short"), g.pick("1", "1", "1", "2", "(m&1)+1")
	g.printf("{")
	if g.IntN(3) == 0 {
		walker := g.name()
		g.printf("int *%s = %s;", walker, g.pick("p", "q"))
		g.pointers, step = append(g.pointers, walker, walker), step+", "+walker+g.pick("++", "--", "+=2", "+=n")
	}
	closing := "}"
	switch g.IntN(10) {
	case 0:
		g.printf("for (%s %s = %s; %[2]s >= %[4]s; %[2]s -= %[5]s) {", counter, v, to, from, step)
	case 1:
		g.printf("for (%s %s = 0; %[2]s < (unsigned)(m+3); %[2]s += %[3]s) {", g.pick("unsigned", "size_t", "unsigned char"), v, step)
	case 2:
		g.printf("for (%s %s = %s; %[2]s != 2; %[2]s++) {", g.pick("unsigned char", "signed char"), v, g.pick("254", "255"))
	case 3:
		g.printf("for (unsigned %s = m+3; %[1]s%s;) {", v, g.pick("--", "-- > 0"))
	case 4:
		g.printf("int %s = %s; do {", v, from)
		closing = fmt.Sprintf("} while (++%s < %s);", v, to)
	default:
		g.printf("for (%s %s = %s; %[2]s %[4]s %[5]s; %[2]s += %[6]s) {", counter, v, from, g.pick("<", "<", "<="), to, step)
	}
	g.integers = append(g.integers, v)
	g.block(depth+1, true)
	g.printf("%s}", closing)
}

func (g *generator) block(depth int, inLoop bool) {
	for range 1 + g.IntN(3) {
		integers, pointers := g.integers, g.pointers
		switch choice := g.IntN(20); {
		case choice < 7 && depth < 3 || depth == 0:
			g.loop(depth)
		case choice < 9 && depth < 4:
			g.printf("if (%s) {", g.condition())
			g.block(depth+1, inLoop)
			g.printf("}")
		case choice == 9 && inLoop:
			g.printf("if (%s) %s;", g.condition(), g.pick("break", "continue"))
		case choice == 10:
			g.printf("%s;", g.pick("limit = (limit+1)%5", "poke()", "table[2] = (table[2]+1)&3", "*alias = (*alias+2)%5", "k = (k+1)%4", "k++"))
		case choice == 11 && depth > 1:
			a, b, count := g.name(), g.name(), g.name()
			g.printf("{ int %s = 0; if (n&1) goto %s; %s: %[1]s++; %[2]s: p[%[1]s] = p[%[1]s+1]; if (%[1]s < 2) goto %[3]s; }", count, a, b)
		default:
			g.printf("%s %s %s;", g.reference(), g.pick("=", "=", "^="), g.reference())
		}
		g.integers, g.pointers = integers, pointers
	}
}

const nestPrelude = `#include <stddef.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
struct pair { short x, y; int z; };
static int memory[1 << 20], table[8] = {3, 1, 0, 2, 1, 1, 0, 2}, limit = 3;
void poke(void) { limit = (limit + 2) % 5; }
`

// randomNests gives a program whose main calls each nest with a few sizes and overlaps.
func randomNests(seed uint64, count int) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1989))}
	g.out.WriteString(nestPrelude)
	for i := range count {
		g.integers, g.pointers = []string{"limit", "(k&15)", "m", "n"}, []string{"p", "p", "p", "q", "(memory+500000)"}
		g.printf("void f%d(int n, int m, int *p, int *q, int *alias) { int k = 0;", i)
		g.block(0, false)
		g.printf("}")
	}
	g.printf("int main(void) { int *middle = memory + 500000, other = 1;")
	for i := range count {
		for range 4 {
			g.printf("f%d(%d, %d, middle+%d, middle+%d, %s);", i, g.IntN(8)-2, g.IntN(7)-2, 2*g.IntN(2), 2*g.IntN(2), g.pick("&limit", "&other", "table+2"))
		}
	}
	g.printf("}")
	return g.out.String()
}
