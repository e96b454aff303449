package livermore_test

import (
	"math"
	"os"
	"slices"
	"testing"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/livermore"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw/native"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func TestTable3(t *testing.T) {
	ctx, source := t.Context(), must(os.ReadFile("../../notebooks/programs/c/livermore.c"))(t)
	compiled := must(tracer.Compile(ctx, must(toolchain.Find(ctx))(t), tracer.Recipe{Name: "l.c", Texts: map[string]string{"l.c": string(source)}}))(t)
	functions := slices.DeleteFunc(schedule.Functions(compiled), func(f *ir.Function) bool { return !livermore.IsLoop(f.Name()) })
	subject := must(schedule.Open(ctx, compiled, native.Input{}, functions...))(t)
	defer subject.Close()
	table := must(livermore.Measure(ctx, subject, functions, must(machine.Open("cray1"))(t)))(t)

	// Counted from the source: the flops of an iteration, and the cycles of its recurrence.
	ideal := map[string]float64{"ll1": 5, "ll2": 4, "ll3": 2.0 / 6, "ll4": 2.0 / 6, "ll5": 2.0 / 13, "ll6": 2.0 / 6, "ll7": 16,
		"ll8": 36, "ll9": 17, "ll10": 9, "ll11": 1.0 / 6, "ll12": 1, "ll13": 7.0 / 18, "ll14": 11.0 / 20}
	loops, optimal, sum, inverses := 0, 0, 0.0, 0.0
	for _, row := range table.Rows {
		want := 80 * ideal[row.Name]
		if sum, inverses = sum+want, inverses+1/want; math.Abs(row.Mappings[4].Mflops-want) > 1e-6 {
			t.Errorf("%s reaches %g Mflops, want %g", row.Name, row.Mappings[4].Mflops, want)
		}
		for _, m := range row.Mappings[:4] {
			if loops, optimal = loops+m.Loops, optimal+m.Optimal; m.Run > m.Mflops || m.Run < 0.8*m.Mflops {
				t.Errorf("%s on %d processors runs at %g Mflops, and its kernel at %g", row.Name, m.Procs, m.Run, m.Mflops)
			}
		}
	}
	if loops != 64 || 10*optimal < 9*loops {
		t.Errorf("%d of %d schedules meet their bound", optimal, loops)
	}
	if average, harmonic := table.Means[0].Mappings[4].Mflops, table.Means[1].Mappings[4].Mflops; math.Abs(average-sum/14)+math.Abs(harmonic-14/inverses) > 1e-6 {
		t.Errorf("the means are %g and %g, want %g and %g", average, harmonic, sum/14, 14/inverses)
	}
}
