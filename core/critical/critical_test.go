package critical_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

var ideal = analysis.Question{Strategy: sim.Doacross}

func pathOf(t *testing.T, text string, q analysis.Question) (analysis.Answer, *analysis.CriticalPath) {
	t.Helper()
	answer, path, err := tracertest.TextSubject(t, text).Critical(t.Context(), q, 100)
	if err != nil {
		t.Fatal(err)
	}
	return answer, path
}

// An access comes after some work. Its line is that of its place in the first iteration.
type access struct {
	work          sim.Tick
	write         bool
	address, line int
}

type edge struct {
	kind trace.Dependence
	line int
}

var kinds = map[[2]bool]trace.Dependence{{true, false}: trace.Flow, {false, true}: trace.Anti, {true, true}: trace.Output}

// longestPath times a doacross loop by comparing every access with every earlier one.
func longestPath(accesses []access, perTrip int, counts func(edge) bool) (longest sim.Tick) {
	times := make([]sim.Tick, len(accesses))
	for i, a := range accesses {
		if times[i] = a.work; i%perTrip > 0 {
			times[i] += times[i-1]
		}
		for j, overwritten := i-1, false; j >= 0 && !overwritten; j-- {
			if b := accesses[j]; b.address == a.address && (a.write || b.write) {
				if overwritten = b.write; counts(edge{kinds[[2]bool{b.write, a.write}], a.line}) {
					times[i] = max(times[i], times[j])
				}
			}
		}
		longest = max(longest, times[i])
	}
	return longest
}

func TestAgainstBruteForce(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 1990))
	gained := 0
	for range 60 {
		perTrip, text := 2+r.IntN(4), "loop l\n"
		var accesses []access
		for i := range perTrip * (2 + r.IntN(12)) {
			a := access{1 + r.Uint64N(1000), r.IntN(2) == 0, 8 * r.IntN(4), 4 + 2*(i%perTrip)}
			if i%perTrip == 0 {
				text += "iter\n"
			}
			text += fmt.Sprintf("tick %d\n%s %d 8\n", a.work, map[bool]string{false: "read", true: "write"}[a.write], a.address)
			accesses = append(accesses, a)
		}
		answer, path := pathOf(t, text+"end\n", ideal)
		listed, previous := map[edge]bool{}, sim.Tick(0)
		for _, h := range path.Holdups {
			this := edge{h.Kind, h.To.Line}
			want := longestPath(accesses, perTrip, func(e edge) bool { return e != this })
			if h.Removed.Parallel != want || want < previous {
				t.Fatalf("without %v: got %d after %d, want %d in\n%s", this, h.Removed.Parallel, previous, want, text)
			}
			listed[this], previous = true, want
		}
		// The listed dependences alone must make the whole path, and no other may gain anything.
		if alone := longestPath(accesses, perTrip, func(e edge) bool { return listed[e] }); alone != answer.Parallel || path.Waiting > alone {
			t.Fatalf("the listed dependences take %d ticks and wait %d, but the run takes %d in\n%s", alone, path.Waiting, answer.Parallel, text)
		}
		for _, a := range accesses[:perTrip] {
			for kind := range maps.Values(kinds) {
				this := edge{kind, a.line}
				if longestPath(accesses, perTrip, func(e edge) bool { return e != this }) < answer.Parallel {
					if gained++; !listed[this] {
						t.Fatalf("%v is missing in\n%s", this, text)
					}
				}
			}
		}
	}
	if gained < 60 {
		t.Errorf("only %d dependences mattered, which tests too little", gained)
	}
}

// The second loop's waits fill several blocks of the log, and none is on the path.
func TestPathThroughTheFile(t *testing.T) {
	const trips = 50_000
	chain := func(name string, work int) string {
		return "loop " + name + "\n" + strings.Repeat(fmt.Sprintf("iter\ntick 2\nread %d 8\ntick %[1]d\nwrite %[1]d 8\n", work), trips) + "end\n"
	}
	answer, path := pathOf(t, "loop both\niter\n"+chain("long", 32)+"iter\n"+chain("short", 8)+"end\n", analysis.Question{Strategy: sim.Doacross, SyncCost: 1})
	if len(path.Holdups) != 1 || answer.Parallel != 2+33*trips-1 {
		t.Fatalf("got %+v in %d ticks", path, answer.Parallel)
	}
	if h := path.Holdups[0]; h.Waits != trips-1 || h.Ticks != 33*(trips-1) || h.Removed.Parallel != 2+9*trips-1 {
		t.Errorf("got %+v and %+v", h, h.Removed)
	}
}

func TestWholeVariable(t *testing.T) {
	subject := tracertest.Subject(t, `double t, a[200];
int main(void) {
  for (int i = 0; i < 200; i++) {
    t = a[i] / 7;
    a[i] = t / 3 / 5 + t;
  }
}`)
	_, path, err := subject.Critical(t.Context(), ideal, 10)
	if err != nil {
		t.Fatal(err)
	}
	free, err := subject.Simulate(t.Context(), ideal.Ignoring("all"))
	if err != nil {
		t.Fatal(err)
	}
	h := path.Holdups[0]
	if h.Variable != "t" || h.Kind != trace.Anti || h.Sources[0] != "test.c:5" || h.Removed.Factor > h.VariableRemoved.Factor || h.Sink != "test.c:4" || h.VariableRemoved.Parallel != free[0].Parallel {
		t.Errorf("got %+v and %+v, want t to be all that keeps the loop from %d ticks", h, h.VariableRemoved, free[0].Parallel)
	}
}
