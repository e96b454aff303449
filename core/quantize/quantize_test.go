package quantize_test

// Nests whose boxes are known, in each language, and what an illegal box does.

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/quantize"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw/native"
)

func compileFile(t *testing.T, name string) *tracer.Compiled {
	t.Helper()
	return compile(t, name, string(must(os.ReadFile("testdata/"+name))(t)))
}

func typed(c *tracer.Compiled) *disambiguate.Program {
	whole := trusting(c)
	whole.StrictAliasing = true
	return whole
}

// nestIn reads the nest around a function's last loop.
func nestIn(t *testing.T, c *tracer.Compiled, name string) (*quantize.Nest, error) {
	t.Helper()
	f := must(schedule.Find(c, name))(t)
	return quantize.Read(typed(c).Analyze(f), f.Loops[len(f.Loops)-1], nil)
}

// A known nest has a largest box of at most 8 iterations, and a line in its new bounds.
type known struct{ function, shape, slant, line string }

var knownNests = map[string][]known{
	"nests.c": {
		{"figure7", "2x4", "", "for (j = 1; j+3 <= m; j += 4) {"},
		{"product", "2x2x2", "", "after_k(i, j); after_k(i, j+1); after_k(i+1, j); after_k(i+1, j+1);"},
		{"total", "1x8", "", "for (; j < n; j++) S(i, j);"},
		{"by_rows", "4x2", "", "before_j(i); before_j(i+1); before_j(i+2); before_j(i+3);"},
		{"last", "1x8", "", ""},
		{"counters_after", "4x2", "", "for (j = i; j+5 < n; j += 4) {"},
		{"flat", "2x4", "1", "S(i+1, j-1); S(i+1, j); S(i+1, j+1); S(i+1, j+2);"},
		{"variable", "2x4", "2", "for (jj = 0; jj < 2 && jj < n; jj++) S(i, jj);"},
		{"pointers", "4x2", "", "row += 4"},
		{"walking", "4x2", "", "for (p = &B[i][0]; p+1 < &B[i][0]+24; p += 2) {"},
		{"strided", "4x2", "", "for (j = 0; j+step < n; j += 2*step) {"},
		{"banded", "2x4", "1", "j+3 < min(n, i+9)"},
		{"sparse", "4x2", "", "starts[(i+3)+1]"},
		{"siblings", "4x2", "", ""},
		{"substitute", "1x8", "", ""},
		{"eliminate", "1x4x2", "", ""},
		{"jordan", "4x2", "", "where before_j skips the loop over j"},
		{"printing", "1x8", "", ""},
		{"aliased", "1x8", "", ""},
	},
	"nests.cpp": {
		{"arrays", "2x4", "1", ""},
		{"ranges", "1x8", "", ""},
		{"vectors", "4x2", "", ""},
	},
	"nests.f90": {
		{"fig", "2x4", "", "do i = j, n-7, 8"},
		{"assumed", "4x2", "", "do j = 2, size(x,2)-3, 4"},
		{"cube", "2x2x2", "1,0,0", "do i = n-1, 3, -2"},
		{"fix", "2x4", "1", ""},
		{"mm", "1x4x2", "", "call S(j, i+3, k); call S(j, i+3, k+1)"},
		{"band", "4x2", "", "max(1, j-6)"},
		{"byref", "2x4", "1", ""},
	},
}

func TestKnownNests(t *testing.T) {
	for file, nests := range knownNests {
		t.Run(file, func(t *testing.T) {
			c := compileFile(t, file)
			var boxLoops []int
			for _, k := range nests {
				n := must(nestIn(t, c, k.function))(t)
				b := n.Largest(8, nil)[0].Box
				if source := n.Source(b); b.Shape() != k.shape || b.Slant() != k.slant || !strings.Contains(source, k.line) {
					t.Errorf("%s got %s, want %+v\n%v\n%s", k.function, b, k, n.Dependences, source)
				}
				f, boxes, err := n.Rewrite(b)
				if err != nil {
					t.Fatal(err)
				}
				c, boxLoops = c.Replacing(n.Function.Module, f.Module), append(boxLoops, boxes.Index)
			}
			var functions []*ir.Function
			for _, k := range nests {
				functions = append(functions, must(schedule.Find(c, k.function))(t))
			}
			subject := must(schedule.Open(t.Context(), c, native.Input{}, functions...))(t)
			defer subject.Close()
			subject.Trust(typed(c))
			var results []*schedule.Result
			for _, f := range functions {
				results = append(results, must(subject.Schedule(t.Context(), f, options(t, "percolate", "unit", 0)))(t))
			}
			if err := subject.Run(t.Context(), results); err != nil {
				t.Fatal(err)
			}
			for i, r := range results {
				if !r.Verified() || r.Loops[boxLoops[i]].Iterations == 0 {
					t.Errorf("no box of %s ran", r.Name)
				}
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	c := compileFile(t, "nests.c")
	for function, want := range map[string]string{
		"breaking": "can leave it early", "skipping": "only some of its iterations", "doubling": "does not compare a counter",
		"shrinking": "its test reads *n", "testing_last": "its test does not come first", "wrapping": "does not plainly move",
	} {
		if _, err := nestIn(t, c, function); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", function, err, want)
		}
	}
}

func TestFigure7(t *testing.T) {
	n := must(nestIn(t, compileFile(t, "nests.c"), "figure7"))(t)
	if len(n.Dependences) != 1 || n.Dependences[0].Kind != quantize.Anti || n.Dependences[0].Vector() != "(2, -1)" {
		t.Fatalf("the dependences are %+v", n.Dependences)
	}
	for height := 1; height <= 6; height++ {
		for _, slant := range []string{"0", "1/3", "1/2", "1", "2"} {
			b := must(n.Fit([]int{height, 3}, must(quantize.ParseSlants(slant))(t)))(t)
			if want := height <= 2 || !slices.Contains([]string{"0", "1/3"}, slant); (n.Forbids(b) == nil) != want {
				t.Errorf("%s: legal should be %v", b, want)
			}
		}
	}
}

// Each box is illegal for another kind of dependence.
func TestAnIllegalBoxCorruptsTheResult(t *testing.T) {
	c := compileFile(t, "nests.c")
	subject := must(quantize.Open(t.Context(), c, native.Input{}, nil))(t)
	defer subject.Close()
	subject.Trust(quantize.Rules{OwnDimensions: true})
	for function, kind := range map[string]string{"figure7": quantize.Anti, "total": quantize.Scalar, "substitute": quantize.Flow} {
		n, b := must(nestIn(t, c, function))(t), quantize.Upright(3, 3)
		if d := n.Forbids(b); d == nil || d.Kind != kind {
			t.Fatalf("%s is forbidden by %v", function, d)
		}
		if r := must(subject.Quantize(t.Context(), n, []quantize.Box{b}, options(t, "list", "unit", 0), func(string) {}))(t); r.Corruption == "" || r.Quantized.Verified() {
			t.Errorf("%s came through %s unharmed", function, b)
		}
	}
}
