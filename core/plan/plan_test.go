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

func planOf(t *testing.T, name, source string, procs int) *Plan {
	t.Helper()
	recipe := tracer.Recipe{Name: name, Texts: map[string]string{name: source}}
	compiled, err := tracer.Compile(t.Context(), tracertest.Tools(t), recipe)
	if err != nil {
		t.Fatal(err)
	}
	subject := analysis.NewSubject(&tracer.Run{Executable: tracertest.Build(t, recipe)}, tracertest.Machine(t))
	t.Cleanup(subject.Close)
	plan, err := Make(t.Context(), []*analysis.Subject{subject}, Options{Procs: procs, ForkCost: 20, Build: compiled})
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
				if _, pragma, _ := strings.Cut(edit.Text, "#pragma omp "); !strings.Contains(pragma, "(source)") {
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
