package interchange_test

// This file compares each swapped trace with the same source swapped by hand.

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

// The body is heavy enough for loop overhead to be under this share of any time.
const overhead = 0.02

const prelude = `#include <stdlib.h>
enum { N = 20, M = 12, K = 6 }; int n = N;
double a[64][64], b[64][64], c[24][24][24], v[64], w[64], shared;
#define WORK(x) ((x) / 3 / 5 / 7 / 9 / 11 / 13 / 15 / 17 / 19 / 21 / 23 / 25 / 27 / 29 / 31 / 33)
static double twice(double x) { double t[2]; for (int k = 0; k < 2; k++) t[k] = WORK(x); return t[0] + t[1]; }
int main(void) { double sum = 0; int count = 0;
`

// program puts the first line of the code on line 10.
func program(code string) string {
	return prelude + "#line 10\n" + code + "\nreturn sum > 1e99 || count < 0; }"
}

type handCase struct {
	name, original, byHand string
	// outer and inner are the lines of the swapped loops, and twins those of the outer one's distributed copies.
	outer, inner string
	twins        []string
	verdict      analysis.Legality
}

// lines makes a case by exchanging two lines.
func lines(name string, first, second int, code ...string) handCase {
	c := handCase{name: name, original: strings.Join(code, "\n"), outer: fmt.Sprint(10 + first), inner: fmt.Sprint(10 + second), verdict: analysis.Legal}
	code[first], code[second] = code[second], code[first]
	c.byHand = strings.Join(code, "\n")
	return c
}

func (c handCase) but(verdict analysis.Legality) handCase {
	c.verdict = verdict
	return c
}

const (
	forI   = "for (int i = 1; i < N; i++)"
	forJ   = "for (int j = 1; j < M; j++)"
	forK   = "for (int k = 1; k < K; k++)"
	column = "a[i][j] = WORK(a[i - 1][j]);"
	cube   = "c[i][j][k] = WORK(c[i - 1][j][k]);"
)

var handCases = []handCase{
	lines("the paper's", 0, 1, forI, forJ, "a[j][i + 1] = WORK(a[j][i] * b[j][i]);"),
	lines("for the worse", 0, 1, forI, forJ, "a[i][j] = WORK(a[i][j - 1]);"),
	lines("wavefront", 0, 1, "for (int i = 1; i < n; i++)", forJ, "a[i][j] = WORK(a[i - 1][j] + a[i][j - 1]);"),
	lines("downwards, in strides", 0, 1, "for (int i = 40; i > 0; i -= 2)", "for (int j = 50; j > 0; j -= 5)", "a[i][j] = WORK(a[i + 2][j + 5]);"),
	lines("outer two of three", 0, 1, forI, forJ, forK, cube),
	lines("inner two of three", 1, 2, forJ, forI, forK, cube),
	lines("first and last of three", 0, 2, forI, forJ, forK, cube),
	lines("first and last of four", 0, 3, forI, "for (int t = 0; t < 2; t++)", forJ, forK, "c[i][j + 12 * t][k] = WORK(c[i - 1][j + 12 * t][k]);"),
	lines("several invocations", 1, 2, "for (int t = 0; t < 3; t++)", forI, "for (int j = 1; j < M + t; j++)", column),
	lines("calls and locals", 0, 1, forI, forJ, "{ double t[2] = {a[i - 1][j], 1}, *p = malloc(8); *p = twice(t[0]); a[i][j] = *p + t[1]; free(p); }"),
	lines("a global temporary", 0, 1, forI, forJ, "{ shared = b[i][j]; a[i][j] = WORK(shared + a[i - 1][j]); }"),
	lines("an integer sum", 0, 1, forI, forJ, "{ "+column+" if (i % 3) count += j; }"),
	lines("a floating sum", 0, 1, forI, forJ, "sum += WORK(a[i][j]);").but(analysis.Reorders),
	lines("a floating sum in memory", 0, 1, forI, forJ, "shared += WORK(a[i][j]);").but(analysis.Reorders),
	lines("sums that keep their order", 0, 1, forI, forJ, "v[j] += WORK(a[i][j] + w[i]);"),
	{
		name: "lower triangle", outer: "10", inner: "11", verdict: analysis.Legal,
		original: "for (int i = 1; i < N; i++)\nfor (int j = 1; j <= i; j++)\n" + column,
		byHand:   "for (int j = 1; j < N; j++)\nfor (int i = j; i < N; i++)\n" + column,
	},
	{
		name: "upper triangle", outer: "10", inner: "11", verdict: analysis.Legal,
		original: "for (int i = 1; i < N; i++)\nfor (int j = i + 1; j < N; j++)\n" + column,
		byHand:   "for (int j = 2; j < N; j++)\nfor (int i = 1; i < j; i++)\n" + column,
	},
	{
		name: "tetrahedron", outer: "10", inner: "12", verdict: analysis.Legal,
		original: "for (int i = 1; i < N; i++)\nfor (int j = i; j < N; j++)\nfor (int k = j; k < N; k++)\n" + cube,
		byHand:   "for (int k = 1; k < N; k++)\nfor (int j = 1; j <= k; j++)\nfor (int i = 1; i <= j; i++)\n" + cube,
	},
	{
		name: "imperfect matrix product", outer: "10", inner: "12", twins: []string{"30"}, verdict: analysis.Legal,
		original: forI + "\n" + forJ + " { b[i][j] = WORK(v[i]);\n" + forK + "\nb[i][j] += WORK(a[i][k] * a[k][j]); }",
		byHand: "#line 30\n" + forI + "\n" + forJ + " b[i][j] = WORK(v[i]);\n#line 10\n" + forK + "\n" + forJ + "\n" + forI +
			"\nb[i][j] += WORK(a[i][k] * a[k][j]);",
	},
	{
		name: "imperfect", outer: "10", inner: "11", twins: []string{"30", "40"}, verdict: analysis.Legal,
		original: forI + " { v[i] = WORK(w[i]);\n" + forJ + "\na[i][j] = WORK(a[i - 1][j] + v[i]);\nw[i] = WORK(a[i][3]); }",
		byHand: "#line 30\n" + forI + " v[i] = WORK(w[i]);\n#line 10\n" + forJ + "\n" + forI + "\na[i][j] = WORK(a[i - 1][j] + v[i]);\n#line 40\n" +
			forI + " w[i] = WORK(a[i][3]);",
	},
}

func questions(c *handCase, twins []string) map[string]analysis.Question {
	outer := append([]string{c.outer}, twins...)
	return map[string]analysis.Question{
		"ideal":      {Strategy: sim.Doacross},
		"outer only": {Strategy: sim.Doacross, Only: outer},
		"costs":      {Strategy: sim.Doacross, Only: outer, Procs: 4, TaskCost: 500, SyncCost: 100},
		"blocks":     {Strategy: sim.Doacross, Only: outer, Procs: 3, Assign: sim.Block},
		"inner only": {Strategy: sim.Doacross, Only: []string{c.inner}, Procs: 4, TaskCost: 300, Assign: sim.Cyclic},
		"dataflow":   {Strategy: sim.Dataflow, TaskCost: 500},
		"calls":      {Strategy: sim.Doacross | sim.Calls, Only: outer},
		"1990":       {Strategy: sim.Doacross, Model: trace.Larus1990, Only: outer},
		"chosen":     {Strategy: sim.Doacross, Procs: 4, TaskCost: 500, Ignore: []string{"reductions"}},
	}
}

func TestEqualsTheSourceSwappedByHand(t *testing.T) {
	for _, c := range handCases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			original, byHand := tracertest.Subject(t, program(c.original)), tracertest.Subject(t, program(c.byHand))
			for name, q := range questions(&c, nil) {
				swaps, err := original.Interchange(t.Context(), q, c.outer, c.inner)
				if err != nil {
					t.Fatal(err)
				}
				if swaps[0].Verdict != c.verdict || swaps[0].Distributed != (c.twins != nil) {
					t.Fatalf("got %+v, want it %s", swaps[0], c.verdict)
				}
				want, err := byHand.Simulate(t.Context(), questions(&c, c.twins)[name])
				if err != nil {
					t.Fatal(err)
				}
				got := swaps[0].After
				t.Logf("%s: before %.3f, after %.3f, by hand %.3f", name, swaps[0].Before.Speedup, got.Speedup, want[0].Speedup)
				if !near(got.Parallel, want[0].Parallel) || !near(got.Sequential, want[0].Sequential) {
					t.Errorf("%s: %d ticks take %d, but by hand %d take %d", name, got.Sequential, got.Parallel, want[0].Sequential, want[0].Parallel)
				}
			}
		})
	}
}

func near(got, want sim.Tick) bool { return math.Abs(float64(got)/float64(want)-1) <= overhead }
