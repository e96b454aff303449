package disambiguate

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/tracer"
)

var expectation = regexp.MustCompile(`^\s*(?://|!) (\S+) \| (\S+) \| (\S+)`)

func TestCases(t *testing.T) {
	for _, file := range []string{"cases.c", "cases.cpp", "cases.f90"} {
		t.Run(file, func(t *testing.T) { checkCases(t, file) })
	}
}

func checkCases(t *testing.T, file string) {
	source, err := os.ReadFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	c := compile(t, file, string(source))
	described, err := Describe(c)
	if err != nil {
		t.Fatal(err)
	}
	var loops []*ir.Loop
	for _, f := range c.Modules[0].Functions {
		loops = append(loops, f.Loops...)
	}
	surveys, err := Surveyor{Program: NewProgram(c), Traced: described}.Survey(t.Context(), loops)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(source), "\n") {
		want := expectation.FindStringSubmatch(line)
		if want == nil {
			continue
		}
		var got []string
		for _, p := range surveys[slices.IndexFunc(surveys, func(s LoopSurvey) bool { return s.Line > i })].Pairs {
			verdict := string(p.Verdict)
			if r := p.Distances; p.Verdict == AtDistances && len(r) == 1 && r[0].Least == r[0].Most {
				verdict = fmt.Sprint(r[0].Least)
			}
			got = append(got, p.First.Text+" | "+p.Second.Text+" | "+verdict)
		}
		if !slices.Contains(got, strings.Join(want[1:], " | ")) {
			t.Errorf("%s:%d: want %s among %q", file, i+1, want[0], got)
		}
	}
}

func function(c *tracer.Compiled, symbol string) *ir.Function {
	return c.Modules[0].Globals()[symbol].Definition
}

func TestDistanceVectors(t *testing.T) {
	c := compile(t, "a.c", `void f(int n, double a[n][n]) {
		for (int i = 0; i < n - 2; i++) for (int j = 1; j < n; j++) a[i][j] = a[i+2][j-1] + a[i][j-1]; }`)
	f := function(c, "f")
	an := NewProgram(c).Analyze(f)
	var got []string
	for _, d := range an.Dependences(f.Loops[0]) {
		vector, _ := d.Constant()
		got = append(got, fmt.Sprint(an.Text(d.From), " ", an.Text(d.To), " ", vector))
	}
	if want := []string{"a[i+2][j-1] a[i][j] [2 -1]", "a[i][j] a[i][j-1] [0 1]"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAssertions(t *testing.T) {
	c := compile(t, "a.c", `void f(int n, int *a, int *b, int *c) {
		// headroom: independent a, b

		for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[j] = b[j] + c[j];
		for (int i = 0; i < n; i++) /* headroom: independent */
			a[i] = c[i];
		for (int i = 0; i < n; i++) a[i] = b["// headroom: independent"[i]];
	}`)
	as, err := NewProgram(c).Assertions()
	if err != nil {
		t.Fatal(err)
	}
	var got []bool
	for _, loop := range function(c, "f").Loops[1:] {
		accesses := accessesIn(loop)
		for _, load := range accesses[:len(accesses)-1] {
			got = append(got, as.Covers(load, accesses[len(accesses)-1]))
		}
	}
	if want := []bool{true, false, true, false, false}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestMarkers(t *testing.T) {
	for _, test := range []struct{ file, text, want string }{
		{"a.c", "x;\n// headroom: indepenxent\nfor", "a.c:2: cannot read"},
		{"a.c", "// headrom: independent\nfor", "a.c:1: cannot read"},
		{"a.c", "// headroom independent a\nfor", "a.c:1: cannot read"},
		{"a.c", "// headroom: parallel\nfor", "a.c:1: cannot read"},
		{"a.c", "// headroom: says that these are independent\n// independent of x\nfor", "[] <nil>"},
		{"a.c", "// headroom: independent p->x\n#pragma omp for\nfor", "[p->x] 3 true"},
		{"a.f90", "! HEADROOM: independent A\nouter: DO i = 1, n", "[a] 2 true"},
		{"a.f", "C headroom: independent\n      DO 10 I = 1, N", "[] 2 true"},
	} {
		markers, err := markersIn(test.file, test.text)
		got := fmt.Sprint(markers, err)
		if len(markers) == 1 {
			got = fmt.Sprint(markers[0].names, markers[0].statement, markers[0].atLoop)
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%q: got %s, want %s", test.text, got, test.want)
		}
	}
}

// The callee's own calls and the freed block must not hide or invent a meeting.
const lifetimes = `#include <stdlib.h>
int cells[2000];
void walk(int depth) { for (int i = 0; i < 10; i++) { cells[i % 5] = i; if (depth) walk(depth - 1); } }
void churn(void) { for (int i = 0; i < 10; i++) { int *p = malloc(4); *p = i; free(p); } }
void sweep(void) { for (int i = 0; i < 4000; i++) cells[i % 2000] = i; }
int main(void) { walk(1); churn(); sweep(); }`

func TestObservation(t *testing.T) {
	c := compile(t, "a.c", lifetimes)
	built := traced(t, c)
	store := func(name string) *ir.Value { return accessesIn(function(c, name).Loops[0])[0] }
	sink, seen := built.Watch()
	small := newWatcher(built.Program, built.Links, func(*ir.Function) bool { return true })
	small.limit = 20_000
	if _, err := (&tracer.Run{Executable: built.Executable}).Play(t.Context(), sink, small); err != nil {
		t.Fatal(err)
	}
	walk, churn, sweep := store("walk"), store("churn"), store("sweep")
	got := []float64{seen.Rate(walk, walk, 4), seen.Rate(walk, walk, 5), seen.Rate(churn, churn, 9), seen.Rate(sweep, sweep, 1024), seen.Rate(sweep, sweep, 2000)}
	if want := []float64{0, 0.5, 0, 0, 0.5}; !slices.Equal(got, want) || seen.Runs(walk) != 110 {
		t.Errorf("got rates %v, want %v; %d runs", got, want, seen.Runs(walk))
	}
	if seen.Partial || !small.Partial {
		t.Errorf("partial: %v with room, %v without", seen.Partial, small.Partial)
	}
}

// BenchmarkEveryPair asks what a scheduler would of a long loop.
func BenchmarkEveryPair(b *testing.B) {
	for _, statements := range []int{100, 1000} {
		var source strings.Builder
		source.WriteString("void f(int n, int *a, int *b, int *x) { for (int i = 0; i < n; i++) {\n")
		for k := range statements {
			fmt.Fprintf(&source, []string{"a[i+%d] = b[i] + a[2*i];\n", "a[x[i+%d]] += 1;\n", "if (i > %d) b[(i*n+%[1]d) & 255] = a[i*n];\n"}[k%3], k)
		}
		c := compile(b, "a.c", source.String()+"} }")
		f := function(c, "f")
		accesses := accessesIn(f.Loops[0])
		b.Run(fmt.Sprint(len(accesses), "-accesses"), func(b *testing.B) {
			for b.Loop() {
				an := NewProgram(c).Analyze(f)
				for i, x := range accesses {
					for _, y := range accesses[i:min(i+300, len(accesses))] {
						an.Within(x, y)
						an.Distances(y, x, f.Loops[0])
					}
				}
			}
		})
	}
}
