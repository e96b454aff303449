package analysis_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

func loopsOf(t *testing.T, source string) []analysis.Loop {
	t.Helper()
	return must(tracertest.Subject(t, source).Profile(t.Context(), trace.Exact))(t).Loops()
}

// outermostOn finds the loop that a line begins with.
func outermostOn(loops []analysis.Loop, line int) analysis.Loop {
	for _, loop := range loops {
		if strings.HasSuffix(loop.Name, fmt.Sprint(":", line)) {
			return loop
		}
	}
	return analysis.Loop{Verdict: "no loop"}
}

func summary(loop analysis.Loop, withDistance bool) string {
	var words []string
	for _, need := range loop.Needs {
		variable := strings.TrimPrefix(string(need.Operator)+":"+strings.TrimSuffix(need.Variable+"@"+need.Position, "@"), ":")
		if loop.Verdict != depend.Doacross {
			words = append(words, fmt.Sprintf("%s(%s)", need.Clause, variable))
		}
	}
	slices.Sort(words)
	var distances []uint64
	for _, d := range loop.Dependences {
		if d.Kind == trace.Flow && withDistance {
			distances = append(distances, *d.MinDistance)
		}
	}
	if len(distances) > 0 {
		words = append(words, fmt.Sprint("flow:", slices.Min(distances)))
	}
	return strings.Join(append([]string{string(loop.Verdict)}, words...), " ")
}

func TestVerdictsAndNeeds(t *testing.T) {
	mark := regexp.MustCompile(`\S\s+(?://|!) ((?:doall|rename|reduction|doacross|unknown).*)`)
	for file, leastMarks := range map[string]int{"testdata/verdicts.c": 90, "testdata/settled.c": 4, "testdata/verdicts.cpp": 25, "testdata/verdicts.f90": 10} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			if toolchain.IsFortran(file) && tracertest.Tools(t).Flang == "" {
				t.Skip("this LLVM has no flang")
			}
			subject := analysis.NewSubject(&tracer.Run{Executable: tracertest.Build(t, tracer.Recipe{Files: []string{file}})}, tracertest.Machine(t))
			loops, marks := must(subject.Profile(t.Context(), trace.Exact))(t).Loops(), 0
			for i, line := range strings.Split(string(must(os.ReadFile(file))(t)), "\n") {
				if want := mark.FindStringSubmatch(line); want != nil {
					marks++
					if got := summary(outermostOn(loops, i+1), strings.Contains(want[1], "flow:")); got != want[1] {
						t.Errorf("line %d is %s:\n%s", i+1, got, line)
					}
				}
			}
			if marks < leastMarks || subject.Outcome.Failure != "" || slices.ContainsFunc(loops, func(l analysis.Loop) bool { return l.File != file }) {
				t.Errorf("%d marks were found, the outcome is %+v, or some loop is not the user's", marks, subject.Outcome)
			}
		})
	}
}

func TestTripsLeaveOutTheFailingTest(t *testing.T) {
	loops := loopsOf(t, `int a[9], n = 5;
int main(void) {
  int i;
  for (i = 0; i < n; i++) a[i] = 1;
  for (i = 0; i < 9 && a[i]; i++) {}
  for (i = 0; i < 9; i++) if (!a[i]) break;
  i = 0; do i++; while (i < n);
  i = 0; while (i++ < n) continue;
  i = 0; while (1) if (++i == n) break;
  for (i = 0;; i++) if (i == n) return 0;
}`)
	for line, want := range map[int]uint64{4: 5, 5: 5, 6: 6, 7: 5, 8: 5, 9: 5, 10: 6} {
		if loop := outermostOn(loops, line); loop.Iterations != want || loop.Invocations != 1 || loop.ExitsEarly != (line == 6 || line > 8) {
			t.Errorf("line %d: %d trips in %d invocations, early exit %v; want %d trips", line, loop.Iterations, loop.Invocations, loop.ExitsEarly, want)
		}
	}
}

// The costs are those of the r2000 description, added up by hand.
func TestTicksOfAnIteration(t *testing.T) {
	loop := loopsOf(t, `double x[10], y[10];
int main(void) { for (long i = 0; i < 10; i++) y[i] = x[i] * 3 / 7 + i * 5 % 3; }`)[0]
	const test, step = 1 + 1, 1 + 1
	const body = (1 + 2) + 5 + 19 + (12 + 35 + 1) + 2 + (1 + 1)
	if want := uint64(10*(test+body+step) + test); loop.Ticks != want || loop.Speedup != float64(want)/(test+body+step) {
		t.Errorf("%d ticks and a speedup of %v, want %d ticks", loop.Ticks, loop.Speedup, want)
	}
}

func TestVariablesAreNamedAsInTheSource(t *testing.T) {
	for statement, want := range map[string]struct {
		name    string
		element bool
	}{
		"g = i":                    {"g", false},
		"*p = i":                   {"*p", false},
		"*(p + 1) = i":             {"p", false},
		"p[0] = i":                 {"p", true},
		"row[0] = i":               {"row", true},
		"rows[1][2] = i":           {"rows", true},
		"s.first = i":              {"s.first", true},
		"n->first = i":             {"n->first", true},
		"n->next->list[1] = i":     {"n->next->list", true},
		"all[1].next = n":          {"all[].next", true},
		"s.either.small = i":       {"s.either.small", true},
		"s.either.pair.second = i": {"s.either.pair.second", true},
		"s.either.real = i":        {"s.either", true},
	} {
		t.Run(statement, func(t *testing.T) {
			t.Parallel()
			subject := tracertest.Subject(t, `typedef struct node { int first, list[3]; struct node *next; union { char small; float real; struct { int first, second; } pair; } either; } node;
int g, row[4], *rows[2] = {row, row}; node s = {.next = &s}, all[2];
void f(int *p, node *n) { for (int i = 0; i < 3; i++) `+statement+`; }
int main(void) { f(row, &s); }`)
			d := must(subject.Profile(t.Context(), trace.Exact))(t).Loops()[0].Dependences[0]
			if site := subject.Program.Sites[d.Found.Sinks()[0]]; d.Variable != want.name || site.Element != want.element {
				t.Errorf("it is %q, element %v; want %+v", d.Variable, site.Element, want)
			}
		})
	}
}

func TestLoopsNameWhatWasNotSeen(t *testing.T) {
	loops := loopsOf(t, `#include <stdlib.h>
int a[9];
void load(double *average) { getloadavg(average, 1); }
int main(int argc, char **argv) {
  int (*call)(double *, int) = getloadavg;
  for (int i = 1; i < 9; i++) {
    if (argc > 5)
      a[i] = a[i - 1];
    if (argc > 6) a[0] = i;
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) { double average; load(&average); }
  for (int i = 0; i < 2; i++) { double average; call(&average, 1); }
}`)
	if loop := outermostOn(loops, 6); !slices.Equal(loop.NeverRan, []int{8}) || !slices.Equal(loop.PartlyRan, []int{9}) || len(loop.Unmodelled) > 0 {
		t.Errorf("never ran %v, partly ran %v, unmodelled %v", loop.NeverRan, loop.PartlyRan, loop.Unmodelled)
	}
	for line, want := range map[int]string{11: "getloadavg", 12: "getloadavg", 13: "a library function called through a pointer"} {
		if got := outermostOn(loops, line).Unmodelled; !slices.Equal(got, []string{want}) {
			t.Errorf("line %d calls %v, want %s", line, got, want)
		}
	}
}

func TestALoopEnteredInTheMiddleIsNamed(t *testing.T) {
	p := tracertest.Subject(t, `int a[9];
int main(int argc, char **argv) {
  int i = 0;
  if (argc > 1) goto middle;
  for (; i < 9; i++) { a[i] = 1; middle: a[i]++; }
  for (i = 0; i < 9; i++) a[i] = 0;
}`).Program
	if len(p.Unlisted) != 1 || p.Unlisted[0].Line != 5 || len(p.Loops) != 1 {
		t.Errorf("unlisted are %v, and listed %+v", p.Unlisted, p.Loops)
	}
}

// A nested loop's speedup is its own: waits for the loop around it are left out.
func TestSpeedupOfANestedLoop(t *testing.T) {
	subject := tracertest.Subject(t, `double a[50][50];
int main(void) {
  for (int i = 1; i < 50; i++)
    for (int j = 0; j < 50; j++) a[i][j] = a[i - 1][j] / 3;
  for (int i = 1; i < 50; i++)
    for (int j = 1; j < 50; j++) a[i][j] = a[i - 1][j] + a[i][j - 1] / 3;
}`)
	profile := must(subject.Profile(t.Context(), trace.Exact))(t)
	for _, line := range []int{4, 6} {
		loop := outermostOn(profile.Loops(), line)
		alone := must(subject.Simulate(t.Context(), analysis.Question{Strategy: sim.Doacross, Only: []string{loop.Name}}))(t)[0]
		if want := float64(loop.Ticks) / float64(loop.Ticks-(alone.Sequential-alone.Parallel)); loop.Speedup < 0.99*want || loop.Speedup > 1.01*want {
			t.Errorf("line %d has a speedup of %.2f, and of %.2f by itself", line, loop.Speedup, want)
		}
	}
}
