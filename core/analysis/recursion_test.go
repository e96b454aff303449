package analysis_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

const recursiveFibonacci = `#include <stdlib.h>
static long fib(int n) {
  if (n < 2) return n;
  return fib(n - 1) + fib(n - 2);
}
int main(int argc, char **argv) { return fib(atoi(argv[1])) < 0; }`

// The merge has no branch, so every element costs the same at every level.
const recursiveMergeSort = `#include <stdlib.h>
static void sort(int *a, int *spare, int n) {
  if (n < 2) return;
  int half = n / 2;
  sort(a, spare, half);
  sort(a + half, spare + half, half);
  for (int k = 0, i = 0, j = half; k < n; k++) {
    int left = a[i], right = a[j - (j == n)], first = (j == n) | ((i < half) & (left <= right));
    spare[k] = right ^ ((left ^ right) & -first), i += first, j += !first;
  }
  for (int k = 0; k < n; k++) a[k] = spare[k];
}
int main(int argc, char **argv) {
  int n = atoi(argv[1]), *a = malloc(n * sizeof *a), *spare = malloc(n * sizeof *a);
  for (int i = 0; i < n; i++) a[i] = rand();
  sort(a, spare, n);
}`

// recursionsBySize also checks that the whole run, under the strategy, saves just what the recursion does.
func recursionsBySize(t *testing.T, source string, sizes ...int) map[int]analysis.Recursion {
	t.Helper()
	executable, found := tracertest.Run(t, source).Executable, map[int]analysis.Recursion{}
	for _, n := range sizes {
		subject := analysis.NewSubject(&tracer.Run{Executable: executable, Args: []string{fmt.Sprint(n)}}, tracertest.Machine(t))
		defer subject.Close()
		all, err := subject.Recursions(t.Context(), trace.Exact)
		if err != nil || len(all) != 1 {
			t.Fatal(all, err)
		}
		whole, err := subject.Simulate(t.Context(), analysis.Question{Strategy: sim.Recursive})
		if err != nil || whole[0].Sequential-whole[0].Parallel != all[0].Work-all[0].Span {
			t.Fatal(whole, all, err)
		}
		found[n] = all[0]
	}
	return found
}

// A leaf compares, branches, widens and returns. Any other call compares, branches,
// subtracts and calls twice, adds and returns. The longest chain goes down
// through the arguments and up through the additions, a fixed time a level.
func TestFibonacciHasItsWorkAndSpan(t *testing.T) {
	found := recursionsBySize(t, recursiveFibonacci, 5, 6, 10, 15, 22)
	for n, r := range found {
		leaves := uint64(math.Round(math.Pow(math.Phi, float64(n+1)) / math.Sqrt(5)))
		perLevel := found[6].Span - found[5].Span
		if r.Calls != 2*leaves-1 || r.Depth != n || r.Work != 4*leaves+8*(leaves-1) ||
			r.Span != found[5].Span+perLevel*uint64(n-5) || perLevel < 2 || perLevel > 8 {
			t.Errorf("fib(%d) has %d leaves, but got %+v", n, leaves, r)
		}
	}
}

// With c ticks an element, the work is c n lg n. The merges on one branch take
// c (2n - 2), and at least the last takes c n, so the parallelism is between lg n / 2 and lg n.
func TestMergeSortHasItsWorkAndSpan(t *testing.T) {
	found := recursionsBySize(t, recursiveMergeSort, 256, 512, 2048, 8192)
	perElement := float64(found[512].Work-2*found[256].Work) / 512
	for n, r := range found {
		size, levels := float64(n), math.Log2(float64(n))
		if work := float64(r.Work) / (perElement * size * levels); r.Calls != uint64(2*n-1) || r.Depth != int(levels)+1 || work < 0.99 || work > 1.15 {
			t.Errorf("%d elements: the work is %.3f of c n lg n in %+v", n, work, r)
		}
		// A merge can overlap its children's copying back, which is the smaller part of c.
		if span := float64(r.Span) / (perElement * 2 * size); span < 0.8 || span > 1.02 {
			t.Errorf("%d elements: the span is %.3f of 2 c n in %+v", n, span, r)
		}
		if r.Holdups[0].Variable != "a" || r.Holdups[0].Kind != trace.Flow {
			t.Errorf("%d elements: it waits for %+v", n, r.Holdups[0])
		}
	}
}

func TestMutualNestedAndLoopedRecursion(t *testing.T) {
	all, err := tracertest.Subject(t, `int visits;
static int pong(int n);
static int ping(int n) { return n ? pong(n - 1) + pong(n - 1) : 1; }
static int pong(int n) { return n ? ping(n - 1) + ping(n - 1) : 1; }
static int alone(int n) { return n ? alone(n - 1) + alone(n - 1) : 1; }
static int inner(int n) { return n ? inner(n - 1) + inner(n - 1) : 1; }
static int outer(int n) { return n ? inner(outer(n - 1) % 2 + 6) : 0; }
static void walk(int n) { for (int i = 0; i < n; i++) walk(n - 1); }
static void count(int n) { visits = visits / 3 + 1; if (n) { count(n - 1); count(n - 1); } }
int main(void) { ping(9); alone(6); outer(5); walk(4); count(7); }`).Recursions(t.Context(), trace.Exact)
	if err != nil {
		t.Fatal(err)
	}
	named := map[string]analysis.Recursion{}
	for _, r := range all {
		named[r.Name] = r
	}
	if r := named["pong, ping"]; r.Calls != 1023 || r.Depth != 10 || r.Entries != 1 || r.Functions[1].Calls != 341 || r.Parallelism < 50 {
		t.Errorf("mutual: %+v", r)
	}
	if r, alone := named["inner"], named["alone"]; r.Entries != 5 || r.Work != 5*alone.Work || r.Span != 5*alone.Span {
		t.Errorf("inside another recursion it is %+v, but alone %+v", r, alone)
	}
	if r := named["walk"]; r.Span != r.Work || len(r.InLoops) != 1 || r.InLoops[0].Loop != "test.c:8" || r.InLoops[0].Calls != 4+12+24+24 {
		t.Errorf("in a loop: %+v", r)
	}
	if r := named["count"]; r.Holdups[0].Variable != "visits" || r.Holdups[0].Waits != 254 || r.Parallelism > 1.5 {
		t.Errorf("through a global: %+v", r)
	}
}
