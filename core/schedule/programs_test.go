package schedule_test

// Whole programs, with all their functions scheduled at once, and what verification does and does not let pass.

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/core/vliw/native"
	bundled "github.com/headroom/headroom/notebooks/programs"
)

func runAll(t *testing.T, file, source string, options ...schedule.Options) (versions [][]*schedule.Result) {
	t.Helper()
	compiled := compile(t, file, source)
	var symbols []string
	for _, f := range schedule.Functions(compiled) {
		symbols = append(symbols, f.Symbol)
	}
	s, functions := open(t, compiled, symbols...)
	for _, o := range options {
		var version []*schedule.Result
		for _, f := range functions {
			r, err := s.Schedule(t.Context(), f, o)
			if err != nil {
				t.Fatal(f.Symbol, err)
			}
			version = append(version, r)
		}
		versions = append(versions, version)
	}
	if err := s.Run(t.Context(), versions...); err != nil {
		t.Fatal(err)
	}
	return versions
}

func TestAwkwardPrograms(t *testing.T) {
	for _, file := range []string{"awkward.c", "awkward.cpp", "awkward.f90"} {
		t.Run(file, func(t *testing.T) {
			source, err := os.ReadFile("testdata/" + file)
			if err != nil {
				t.Fatal(err)
			}
			versions := runAll(t, file, string(source),
				schedule.Options{Target: target(t, "unit", 0), Method: "percolate", Unwind: 4, Growth: 3, Disambiguation: schedule.Runtime, Tests: schedule.All},
				schedule.Options{Target: target(t, "scarce", 3), Method: schedule.Perfect, Growth: 1},
				schedule.Options{Target: target(t, "cray1", 0), Method: schedule.Opt})
			run := versions[0][0].Run
			if run.Failure != "" || run.Values == 0 {
				t.Errorf("it %s, and %d values were compared", run.Failure, run.Values)
			}
			if timed := file == "awkward.c"; timed && (run.VaryingLines != 1 || !strings.HasPrefix(run.Stdout, "awkward.c 59 ")) {
				t.Errorf("%d lines vary in %q", run.VaryingLines, run.Stdout)
			}
		})
	}
}

func TestEveryFunctionOfTheStandIns(t *testing.T) {
	for _, p := range bundled.Larus.Programs() {
		t.Run(p.Name, func(t *testing.T) {
			file, source := p.Source()
			var before, after uint64
			for _, r := range runAll(t, file, source, schedule.Options{Target: target(t, "cray1", 4), Method: "percolate", Unwind: 2, Growth: 2})[0] {
				if before, after = before+r.SequentialCycles, after+r.Cycles; r.Run.VaryingSites+r.Run.VaryingLines > 0 || r.Run.Failure != "" {
					t.Fatalf("not all of it was compared: %+v", r.Run)
				}
			}
			if after == 0 || after >= before {
				t.Errorf("%d cycles became %d", before, after)
			}
		})
	}
}

const silent = `
int a[8], last;
int f(int n) { for (int i = 0; i < n; i++) a[i] = i + 5; last = 7; return n + 9; }
int main(void) { f(8); return 0; }`

func TestAWrongValueIsFoundThoughNothingIsPrinted(t *testing.T) {
	s, functions := open(t, compile(t, "silent.c", silent), "f")
	for name, change := range map[string]func(*vliw.Op) bool{
		"a stored value":   func(op *vliw.Op) bool { return replace(op, 5, 6) },
		"a returned value": func(op *vliw.Op) bool { return replace(op, 9, 10) },
		"an address": func(op *vliw.Op) bool {
			if op.Kind == vliw.Store && op.Args[0].Reg != 0 {
				op.Args[0], op.Offset = vliw.Operand{Constant: "@a"}, 0
				return true
			}
			return false
		},
	} {
		r, err := s.Schedule(t.Context(), functions[0], schedule.Options{Target: target(t, "unit", 0), Method: "list"})
		if err != nil || !spoil(r, change) {
			t.Fatal(name, err)
		}
		if difference, found := errors.AsType[*native.Difference](s.Run(t.Context(), []*schedule.Result{r})); !found || !strings.Contains(difference.What, "line 3, in f") {
			t.Errorf("%s: %v", name, difference)
		}
	}
}

// spoil changes the first operation that it can.
func spoil(r *schedule.Result, change func(*vliw.Op) bool) bool {
	return slices.ContainsFunc(r.Graph.Nodes(), func(n *vliw.Node) bool { return slices.ContainsFunc(n.Ops, change) })
}

func replace(op *vliw.Op, old, with int64) bool {
	at := slices.Index(op.Args, vliw.Integer(old))
	if at >= 0 {
		op.Args[at] = vliw.Integer(with)
	}
	return at >= 0
}

// The counts are worked out by hand. Each of 100 iterations has a comparison, a jump, an address, a load, two additions
// and a store, one after another, and in its two basic blocks the longest chains are 2 and 4 operations.
func TestCyclesAreCounted(t *testing.T) {
	const source = "long a[100]; void f(void) { for (long i = 0; i < 100; i++) a[i] += 2; }\nint main(void) { f(); return a[9] - 2; }"
	r := run(t, "count.c", source, "f", schedule.Options{Target: target(t, "unit", 0), Method: "list"}, schedule.Options{Target: target(t, "cray1", 1), Method: "list"})
	if r[0].SequentialCycles != 100*7+3 || r[0].Cycles != 100*6+3 || r[1].SequentialCycles != 100*(1+1+2+11+3+1+3)+3 {
		t.Errorf("sequential %d, list %d, sequential on cray1 %d", r[0].SequentialCycles, r[0].Cycles, r[1].SequentialCycles)
	}
	if l := r[0].Loops[0]; l.Invocations != 1 || l.Iterations != 100 || l.Cycles != 100*6+2 {
		t.Errorf("%+v", l)
	}
}

func TestAPowerOfTwoIsShifted(t *testing.T) {
	r := run(t, "shift.c", "int f(int x) { return 8 * x; }\nint main(void) { return f(-3) + 24; }", "f", schedule.Options{Target: target(t, "cray1", 0), Method: "list"})[0]
	if r.SequentialCycles != 6+1 || r.Cycles != 2+1 {
		t.Errorf("%d cycles became %d", r.SequentialCycles, r.Cycles)
	}
}

func TestAFalseAssertionCostsOnlyTime(t *testing.T) {
	const source = `#include <stdio.h>
double a[400];
void f(double *x, double *y) {
  for (int i = 0; i < 200; i++) x[i] = y[i] * 0.5 + 1; // %s
}
int main(void) { f(a + %d, a); printf("%%g\n", a[200]); }`
	for _, method := range []string{"percolate", schedule.Perfect, schedule.Opt} {
		o := schedule.Options{Target: target(t, "cray1", 0), Method: method}
		if method == "percolate" {
			o.Unwind = 8
		}
		unmarked := run(t, "a.c", fmt.Sprintf(source, "", 200), "f", o)[0]
		right := run(t, "a.c", fmt.Sprintf(source, "headroom: independent", 200), "f", o)[0]
		wrong := run(t, "a.c", fmt.Sprintf(source, "headroom: independent", 1), "f", o)[0]
		if right.Conflicts != 0 || 2*right.Cycles > unmarked.Cycles || wrong.Conflicts == 0 || wrong.Cycles < 2*right.Cycles {
			t.Errorf("%s: unmarked %d cycles; true %d with %d conflicts; false %d with %d", method, unmarked.Cycles, right.Cycles, right.Conflicts, wrong.Cycles, wrong.Conflicts)
		}
	}
}

// The load reads one byte of what the iteration before stored, so it can be neither forwarded nor moved above that store.
const carried = `#include <stdio.h>
int a[42];
void f(void) { for (long i = 0; i < 40; i++) a[i + 1] = ((unsigned char *)a)[4 * i] + 3; }
int main(void) { f(); printf("%d\n", a[40]); }`

func TestUnwoundIterationsKeepTheirDependences(t *testing.T) {
	unit := target(t, "unit", 0)
	for _, r := range run(t, "carried.c", carried, "f", schedule.Options{Target: unit, Method: "percolate", Unwind: 8}, schedule.Options{Target: unit, Method: schedule.Perfect}) {
		if r.Cycles < 40*4 { // a load, a conversion, an addition and a store
			t.Errorf("%s takes %d cycles", r.Options.Method, r.Cycles)
		}
	}
}

func TestMovingRoundABackEdgeKeepsDependences(t *testing.T) {
	s, functions := open(t, compile(t, "carried.c", carried), "f")
	r, err := s.Sequential(functions[0], schedule.Options{Target: target(t, "unit", 0)})
	if err != nil {
		t.Fatal(err)
	}
	// The counter goes up first, which frees the address, and then the load.
	var refused []string
	for _, name := range []string{"add", "mul", vliw.Index, "load"} {
		for _, n := range r.Graph.Nodes() {
			for _, op := range n.Ops {
				if op.Name == name && n.Loop != nil {
					refused = append(refused, pushUp(r, op.ID))
				}
			}
		}
	}
	if !strings.Contains(strings.Join(refused, "\n"), "may touch the same memory") {
		t.Errorf("the load never met the store: %q\n%s", refused, r.Graph)
	}
	if err := s.Run(t.Context(), []*schedule.Result{r}); err != nil {
		t.Error(err)
	}
}

// pushUp moves an operation up, once round its loop at most, and gives the reason that stopped it.
func pushUp(r *schedule.Result, id int32) string {
	for seams := 0; ; {
		nodes := r.Graph.Nodes()
		at := slices.IndexFunc(nodes, func(n *vliw.Node) bool {
			return slices.ContainsFunc(n.Ops, func(op *vliw.Op) bool { return op.ID == id })
		})
		if at < 0 {
			return "" // it was unified with its twin
		}
		n := nodes[at]
		up := n.Preds[max(slices.IndexFunc(n.Preds, func(e *vliw.Edge) bool { return slices.Index(nodes, e.From) > at }), 0)]
		if up.Seam {
			seams++
		}
		if up.From == nil || seams > 1 {
			return ""
		}
		next, err := percolate.Apply(r.Graph, percolate.Step{Transformation: percolate.MoveOp, ID: id, To: up.From.ID}, nil)
		if err != nil {
			return err.Error()
		}
		r.Graph = next
	}
}

// The rates are those of each loop's slowest recurrence on cray1, or of its path through a conditional.
func TestPerfectPipeliningKeepsEachPathsRate(t *testing.T) {
	const source = `#include <stdio.h>
double x[2000], s;
struct cell { struct cell *next; } cells[1001];
void fractional(void) { for (int k = 0; k < 999; k++) x[k + 3] = x[k] * 0.5 + 1; }
void chase(void) { int n = 0; for (struct cell *c = cells; c->next; c = c->next) n++; s = n; }
void seldom(void) { double t = 1; for (int k = 0; k < 1000; k++) if ((k & 255) == 255) t = 3 / t; else t += x[k]; s = t; }
int main(void) {
  for (int i = 0; i < 1000; i++) cells[i].next = cells + i + 1;
  fractional(), chase(), seldom();
  printf("%a %a\n", s, x[1000]);
}`
	want := map[string]float64{"fractional": 13.0 / 3, "chase": 11, "seldom": 6}
	for _, r := range runAll(t, "rates.c", source, schedule.Options{Target: target(t, "cray1", 0), Method: schedule.Perfect})[0] {
		if rate, listed := want[r.Name]; listed {
			l := r.Loops[0]
			if measured := float64(l.Cycles) / float64(l.Iterations); measured < rate-0.05 || measured > rate+0.3 || l.Pattern.Optimal == (r.Name == "seldom") {
				t.Errorf("%s takes %.2f cycles an iteration, not %.2f: %+v", r.Name, measured, rate, l.Pattern)
			}
		}
	}
}

// BenchmarkSize schedules functions of about 2,000 and 20,000 operations.
func BenchmarkSize(b *testing.B) {
	for _, shape := range []struct {
		name, statement string
		operations      int
	}{
		{"straight", "a[%d] = b[%d] * b[%[1]d] + b[%[2]d + 7];", 6},
		{"branches", "if (b[%d] > 0.5) s += a[%d]; else a[%[1]d] = s;", 6},
		{"loops", "for (int i = 0; i < n; i++) a[i + %d] += b[i + %d] * s;", 14},
	} {
		for _, size := range []int{2000, 20000} {
			var body strings.Builder
			for i := range size / shape.operations {
				fmt.Fprintf(&body, shape.statement+"\n", i, i*7919%5000)
			}
			s, functions := open(b, compile(b, "big.c", "double a[9000], b[9000];\ndouble f(int n, double s) {\n"+body.String()+"return s; }"), "f")
			for _, method := range []string{"percolate", schedule.Perfect, schedule.Opt} {
				b.Run(fmt.Sprint(shape.name, "/", method, "/", size), func(b *testing.B) {
					for b.Loop() {
						if _, err := s.Schedule(b.Context(), functions[0], schedule.Options{Target: target(b, "cray1", 4), Method: method}); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
