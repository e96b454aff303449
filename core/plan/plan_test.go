package plan

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

func subjectOf(t *testing.T, recipe tracer.Recipe) *analysis.Subject {
	subject := analysis.NewSubject(&tracer.Run{Executable: tracertest.Build(t, recipe)}, tracertest.Machine(t))
	t.Cleanup(subject.Close)
	return subject
}

func planOf(t *testing.T, name, source string, procs int) *Plan {
	t.Helper()
	recipe := tracer.Recipe{Name: name, Texts: map[string]string{name: source}}
	compiled, err := tracer.Compile(t.Context(), tracertest.Tools(t), recipe)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := Make(t.Context(), []*analysis.Subject{subjectOf(t, recipe)}, Options{Procs: procs, ForkCost: 20, Build: compiled})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// Each marked loop of a sample says what it must get: its clauses and other pragmas, or "no" and a pattern.
// The patched sample must then print what the untouched one does.
func TestSamples(t *testing.T) {
	t.Setenv("OMP_WAIT_POLICY", "passive")
	opening := regexp.MustCompile(`^.* parallel (?:for|do) `)
	for _, name := range []string{"loops.c", "loops.cpp", "loops.f90"} {
		if toolchain.IsFortran(name) && tracertest.Tools(t).Flang == "" {
			t.Skip("this LLVM has no flang")
		}
		source, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		plan, got := planOf(t, name, string(source), 4), map[int]string{}
		for _, c := range plan.planner.candidates {
			if c.obstacle != nil && c.info.File == name {
				got[c.info.Line] = "no: " + string(c.obstacle.Pattern) + " (" + c.obstacle.Reason + ")"
			}
		}
		for _, loop := range plan.Parallel() {
			got[loop.Line] = opening.ReplaceAllString(loop.Pragma, "")
			for _, edit := range loop.Edits {
				if _, pragma, _ := strings.Cut(edit.Text, "omp "); !strings.Contains(pragma, "(source)") {
					got[loop.Line] += " + " + strings.Fields(pragma)[0]
				}
			}
		}
		for i, line := range strings.Split(string(source), "\n") {
			_, want, marked := strings.Cut(line, "//> ")
			if answer, _, _ := strings.Cut(got[i+1], " ("); marked && answer != want {
				t.Errorf("%s:%d gets %q, not %q", name, i+1, got[i+1], want)
			}
		}
		v, err := plan.Verify(t.Context(), Checks{Inputs: []Input{{}}, Threads: []int{2, 5}, Repeats: 2, Progress: func(string) {}})
		if err != nil || v.Status != Verified {
			t.Errorf("%s: verifying gives %+v, %v", name, v, err)
		}
	}
}

func TestPredictionFollowsAmdahl(t *testing.T) {
	plan := planOf(t, "halves.c", `double a[4000];
int main(void) {
	double x = 1;
	for (int i = 0; i < 4000; i++) a[i] = i / 3.0 / 5.0;
	for (int i = 0; i < 4000; i++) x = a[i] / x / 7.0 + 1;
	return x < 0;
}`, 4)
	share := plan.Loops[0].Share
	if want := 1 / (1 - share + share/4); len(plan.Parallel()) != 1 || plan.Speedup > want || plan.Speedup < 0.99*want {
		t.Errorf("%+v: the speedup should be just under %v", plan, want)
	}
}

// Flang 19 has no ordered depend, so this plans as from a saved trace, with no compiler to ask.
func TestFortranWavefront(t *testing.T) {
	if tracertest.Tools(t).Flang == "" {
		t.Skip("this LLVM has no flang")
	}
	const source = `      REAL A(40, 30)
      A = 1
      DO 20 J = 2, 30
      DO 10 I = 2, 39
      A(I, J) = A(I - 1, J) / 3
     &  + A(I + 1, J - 1) / SHARE(J)
   10 CONTINUE
   20 CONTINUE
      END
      FUNCTION SHARE(K)
      SHARE = K
      END
`
	subject := subjectOf(t, tracer.Recipe{Name: "wave.f", Texts: map[string]string{"wave.f": source}})
	plan, err := Make(t.Context(), []*analysis.Subject{subject}, Options{Procs: 4, ForkCost: 20})
	if err != nil {
		t.Fatal(err)
	}
	want := strings.NewReplacer(
		"      DO 20", "!$omp parallel do ordered(2) schedule(static, 1) private(i)\n      DO 20",
		"      A(I, J)", "!$omp ordered depend(sink: j - 1, i) depend(sink: j - 1, i + 1)\n      A(I, J)",
		"   10 C", "!$omp ordered depend(source)\n   10 C").Replace(source)
	if got := plan.planner.patched(plan.Parallel(), forUser)["wave.f"]; got != want {
		t.Errorf("the plan gives\n%s\nnot\n%s", got, want)
	}
}
