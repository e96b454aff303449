package analysis_test

import (
	"strconv"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

const knownLaws = `#include <stdlib.h>
int a[129][129], b[129][129], c[129][129], v[1 << 14];
int main(int argc, char **argv) {
  int n = atoi(argv[2]);
  switch (argv[1][0]) {
  case 'd': for (int i = 0; i < n; i++) v[i] = i * 3; break;
  case 'w': for (int i = 1; i <= n; i++) for (int j = 1; j <= n; j++) a[i][j] = a[i-1][j] + a[i][j-1]; break;
  case 'm': for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j]; break;
  case 't': for (int half = n / 2; half > 0; half /= 2) for (int i = 0; i < half; i++) v[i] = v[i] * 3 + v[i + half]; break;
  case 'c': for (int i = 1; i < n; i++) v[i] = v[i-1] + i / 3; break;
  }
  return 0;
}`

func TestGrowthOfKnownPrograms(t *testing.T) {
	run := tracertest.Run(t, knownLaws)
	small, large := []uint64{8, 16, 32, 64, 128}, []uint64{1 << 10, 1 << 11, 1 << 12, 1 << 13, 1 << 14}
	for _, c := range []struct {
		kernel              string
		sizes               []uint64
		work, span, speedup string
	}{
		{"doall", large, "n", "constant", "n"},
		{"wavefront", small, "n²", "n", "n"},
		{"matrix product", small, "n³", "n", "n²"},
		{"tree sum", large, "n", "log n", "n / log n"},
		{"chain", large, "n", "n", "constant"},
	} {
		w := analysis.Sweep{Base: analysis.Question{Strategy: sim.Doacross}, Over: analysis.Range{Quantity: analysis.Size, Values: c.sizes}}
		for _, size := range c.sizes {
			run.Args = []string{c.kernel, strconv.FormatUint(size, 10)}
			if err := w.Add(t.Context(), analysis.NewSubject(run, tracertest.Machine(t)), size); err != nil {
				t.Fatal(err)
			}
		}
		w.Fit()
		if g := w.Curves[0].Growth; g.Sequential.Law != c.work || g.Parallel.Law != c.span || g.Speedup.Law != c.speedup || !g.Speedup.Good {
			t.Errorf("%s: work %+v\nspan %+v\nspeedup %+v", c.kernel, g.Sequential, g.Parallel, g.Speedup)
		}
	}
}
