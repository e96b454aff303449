package focus_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/focus"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

const program = `#include <setjmp.h>
#include <stdlib.h>
int a[64], b[64]; jmp_buf out;
static int step(int v) { int s = 0; for (int k = 0; k < v % 4; k++) s += a[k]; return s; }
static void kernel(int n) {
  int last = 1;
  for (int i = 1; i < n; i++) { b[i] = b[i - 1] + step(i) + last; last = a[i]; if (n == 9 && i == 5) longjmp(out, 1); }
}
int main(int argc, char **argv) {
  for (volatile int round = 0; round < 12 || argc > 1; round++) {
    for (int i = 0; i < 64; i++) a[i] += i;
    if (!setjmp(out)) kernel(round % 12);
  }
}`

func loopsOf(t *testing.T, source trace.Source) ([]analysis.Loop, trace.Outcome) {
	t.Helper()
	subject := analysis.NewSubject(source, tracertest.Machine(t))
	profile, err := subject.Profile(t.Context(), trace.Exact)
	if err != nil {
		t.Fatal(err)
	}
	return profile.Loops(), subject.Outcome
}

func narrowed(t *testing.T, whole trace.Source, name string, invocations uint64) trace.Source {
	t.Helper()
	source, err := focus.New(whole, name, invocations)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func described(loops []analysis.Loop) string {
	for i := range loops {
		loops[i].Share, loops[i].Speedup = 0, 0
	}
	text, _ := json.Marshal(loops)
	return string(text)
}

func TestTheRegionsLoopsAreThoseOfTheWholeRun(t *testing.T) {
	run := tracertest.Run(t, program)
	all, _ := loopsOf(t, run)
	want := described(slices.DeleteFunc(all, func(l analysis.Loop) bool { return l.Function == "main" }))
	for _, name := range []string{"kernel", "test.c:7"} {
		loops, outcome := loopsOf(t, narrowed(t, run, name, 0))
		if got := described(loops); got != want || len(outcome.Untraced) != 1 {
			t.Errorf("within %s, with %v untraced:\n%s\nwant\n%s", name, outcome.Untraced, got, want)
		}
	}
}

// With an argument the program never ends.
func TestTheRunEndsAfterTheLastInvocation(t *testing.T) {
	loops, outcome := loopsOf(t, narrowed(t, tracertest.Run(t, program, "forever"), "kernel", 5))
	if loops[0].Invocations != 5 || loops[0].Iterations != 1+2+3 || outcome.Failure != "" || !strings.Contains(outcome.Untraced[1], "first 5") {
		t.Errorf("%+v, %+v", loops[0], outcome)
	}
}

func TestAWrongNameGetsTheNearest(t *testing.T) {
	if _, err := focus.New(tracertest.Run(t, program), "kernal", 0); err == nil || !strings.Contains(err.Error(), "did you mean kernel?") {
		t.Error(err)
	}
}
