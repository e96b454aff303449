package cluster_test

// These tests use text traces, whose times can be worked out by hand.

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/cluster"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracefile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func described(format string, args ...any) *machine.Machine {
	return must(machine.Parse("test.toml", fmt.Appendf(nil, format, args...)))
}

func subjectOf(text string, m *machine.Machine) *analysis.Subject {
	return analysis.NewSubject(must(tracefile.ReadText("test.trace", strings.NewReader(strings.ReplaceAll(text, ";", "\n")))), m)
}

func simulate(t *testing.T, subject *analysis.Subject, q analysis.Question, code *cluster.Code) cluster.Answer {
	t.Helper()
	c := subject.Machine.Clusters
	answers, err := cluster.Simulate(t.Context(), subject, q, code, cluster.Shape{Clusters: c.Count, Size: c.Processors})
	if err != nil {
		t.Fatal(err)
	}
	return answers[0]
}

func randomBody(r *rand.Rand, depth int, name string) (text string) {
	for i := range 1 + r.IntN(4) {
		switch kind := r.IntN(7); {
		case kind < 2 && depth > 0:
			loop := fmt.Sprint(name, i)
			text += fmt.Sprintf("loop %s;%s", loop, strings.Repeat("tick 3;", r.IntN(2)))
			for range r.IntN(9) {
				text += "iter;" + randomBody(r, depth-1, loop)
			}
			text += "end;"
		case kind == 2 && depth > 0:
			text += fmt.Sprintf("call f%d;%sreturn;", r.IntN(2), randomBody(r, depth-1, name))
		case kind < 5:
			text += fmt.Sprintf("tick %d;", 1+r.IntN(200))
		default:
			text += fmt.Sprintf("%s %d %d;tick 1;", []string{"read", "write"}[r.IntN(2)], 4*r.IntN(24), 4<<r.IntN(2))
		}
	}
	return text
}

func randomTrace(r *rand.Rand) (text string) {
	for range 4 {
		text += randomBody(r, 3, "L")
	}
	return text
}

func TestAFreeNetworkAgreesWithSimulate(t *testing.T) {
	spread := 0
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 1989))
		text, count := randomTrace(r), 1+r.IntN(6)
		subject := subjectOf(text, described("[cluster]\ncount = %d\nprocessors = 4\nmemory_banks = 2\nbank_busy = 9\n[network]\noverlap = %t", count, seed%2 == 0))
		q := analysis.Question{Strategy: sim.Doacross, Model: trace.Model(r.IntN(2)), Procs: count, Assign: sim.Assignment(seed % 3),
			TaskCost: r.Uint64N(3) * 7, SyncCost: r.Uint64N(3) * 11, Ignore: [][]string{nil, {"anti", "output"}, {"flow"}}[r.IntN(3)]}
		for _, loop := range subject.Program.Loops {
			if seed%4 == 0 && r.IntN(2) == 0 {
				q.Only = append(q.Only, loop.Name)
			}
		}
		want, got := must(subject.Simulate(t.Context(), q))[0], simulate(t, subject, q, nil)
		if got.Sequential != want.Sequential || got.Parallel != want.Parallel || got.Coarse != want.Parallel || got.Fine != want.Sequential {
			t.Errorf("seed %d: %d ticks in %d, and simulate has %d in %d", seed, got.Sequential, got.Parallel, want.Sequential, want.Parallel)
		}
		if got.Parallel < got.Sequential {
			spread++
		}
	}
	if spread < 60 {
		t.Errorf("only %d traces gained anything", spread)
	}
}

func TestMessagesCostTheirHops(t *testing.T) {
	// Iteration k reads what k-1 wrote, and each has a cluster, nearest first.
	const relay = "iter;read 0 8;tick 10;write 0 8;"
	for _, c := range []struct {
		network    string
		count      int
		iterations int
		want       sim.Tick
	}{
		{"topology = 'full'", 8, 8, 8*10 + 8*(100+7)},
		// 0 1 2 4 3 5 6 7, and back to 0.
		{"topology = 'hypercube'", 8, 8, 8*10 + 8*100 + 7*(1+2+2+3+2+2+1+3)},
		// 0 1 3 2 4 6 5 7 8 of three rows, and back.
		{"topology = 'mesh'", 9, 9, 9*10 + 9*100 + 7*(1+2+3+2+2+3+2+1+4)},
		// The task reaches cluster 1 at 107. Its request and the answer take 214 more.
		{"overlap = false", 2, 2, 107 + 214 + 10 + 107},
		{"overlap = true", 2, 2, 10 + 107 + 10 + 107},
	} {
		m := described("[cluster]\ncount = %d\nprocessors = 1\n[network]\nstartup = 100\nhop = 7\n%s", c.count, c.network)
		subject := subjectOf("loop L;"+strings.Repeat(relay, c.iterations)+"end", m)
		if got := simulate(t, subject, analysis.Question{Strategy: sim.Doacross, Only: []string{"L"}, Assign: sim.Cyclic}, nil); got.Parallel != c.want {
			t.Errorf("%s: %d ticks, want %d", c.network, got.Parallel, c.want)
		}
		if left := simulate(t, subject, analysis.Question{Strategy: sim.Doacross}, nil); left.Parallel != left.Sequential || len(left.Spread) > 0 {
			t.Errorf("%s: a chain was spread, in %d ticks", c.network, left.Parallel)
		}
	}
}

func TestAClusterFetchesABlockOnce(t *testing.T) {
	for bytes, fetches := range map[int]sim.Tick{8: 2, 64: 1} {
		m := described("[cluster]\ncount = 2\nprocessors = 1\n[network]\nhop = 50\noverlap = false\nfetch_bytes = %d", bytes)
		subject := subjectOf("tick 1;write 0 8;write 8 8;loop L;iter;tick 5;iter;read 0 8;read 0 8;read 8 8;read 16 8;tick 5;end", m)
		got := simulate(t, subject, analysis.Question{Strategy: sim.Doacross, Only: []string{"L"}, Assign: sim.Cyclic}, nil)
		if got.Messages != fetches*100 || got.Parallel != 1+50+fetches*100+5+50 {
			t.Errorf("%d ticks, %d of them for messages", got.Parallel, got.Messages)
		}
	}
}

func TestListSchedulingLeavesDistantClustersAlone(t *testing.T) {
	// Cluster 1 can start at 25, so it takes the fourth iteration, and reports at 25+10+25.
	subject := subjectOf("loop L;"+strings.Repeat("iter;tick 10;", 4)+"end", described("[cluster]\ncount = 2\nprocessors = 1\n[network]\nhop = 25"))
	if got := simulate(t, subject, analysis.Question{Strategy: sim.Doacross, Only: []string{"L"}}, nil); got.Parallel != 60 {
		t.Errorf("%d ticks", got.Parallel)
	}
	subject = subjectOf("loop L;"+strings.Repeat("iter;tick 10;", 3)+"end", subject.Machine)
	if got := simulate(t, subject, analysis.Question{Strategy: sim.Doacross, Only: []string{"L"}}, nil); got.Parallel != 30 {
		t.Errorf("%d ticks", got.Parallel)
	}
}

func TestPartsOfAClusterNeedNoNetwork(t *testing.T) {
	subject := subjectOf("loop L;"+strings.Repeat("iter;tick 10;", 8)+"end", described("[cluster]\ncount = 2\nprocessors = 4\npartitions = 4\n[network]\nhop = 1000"))
	if got := simulate(t, subject, analysis.Question{Strategy: sim.Doacross}, nil); got.Parallel != 20 || !slices.Equal(got.Spread, []cluster.SpreadLoop{{Name: "L", Parts: 4}}) {
		t.Errorf("%d ticks with %v", got.Parallel, got.Spread)
	}
}

func TestAFutureIsAwaitedOnlyForItsData(t *testing.T) {
	m := described("[cluster]\ncount = 2\nprocessors = 1\n[network]\nhop = 40")
	for rest, want := range map[string]sim.Tick{"tick 1500": 1500, "tick 900": 40 + 1000 + 40, "tick 900;read 0 8;tick 300": 40 + 1000 + 40 + 300} {
		if got := simulate(t, subjectOf("call f;tick 1000;write 0 8;return;"+rest, m), analysis.Question{Strategy: sim.Calls}, nil); got.Parallel != want || got.Futures != 1 {
			t.Errorf("%s: %d ticks and %d futures, want %d", rest, got.Parallel, got.Futures, want)
		}
	}
}

// halves is a recursion whose calls add their two results.
func halves(depth, result int) string {
	if depth == 0 {
		return fmt.Sprintf("call f;tick 5000;write %d 8;return;", 8*result)
	}
	return fmt.Sprintf("call f;%s%sread %d 8;read %d 8;tick 1;write %d 8;return;", halves(depth-1, 2*result), halves(depth-1, 2*result+1), 16*result, 16*result+8, 8*result)
}

func TestRecursionKeepsEveryClusterBusy(t *testing.T) {
	for _, count := range []int{2, 5, 16} {
		got := simulate(t, subjectOf(halves(9, 1), described("[cluster]\ncount = %d\nprocessors = 1\n[network]\nhop = 10", count)), analysis.Question{Strategy: sim.Recursive}, nil)
		if got.Speedup > float64(count) || got.Speedup < 0.9*float64(count) {
			t.Errorf("%d clusters give %.2f", count, got.Speedup)
		}
	}
}

func TestNoMappingBeatsWorkOrDependences(t *testing.T) {
	futures := uint64(0)
	for seed := range uint64(120) {
		r := rand.New(rand.NewPCG(seed, 7))
		count := 2 + r.IntN(3)
		subject := subjectOf(randomTrace(r), described("[cluster]\ncount = %d\nprocessors = 1\n[network]\nhop = %d\noverlap = %t", count, r.IntN(20), seed%2 == 0))
		q := analysis.Question{Strategy: []sim.Strategy{sim.Calls, sim.Calls | sim.Doacross, sim.Recursive | sim.Doacross}[seed%3], Assign: sim.Assignment(r.IntN(3))}
		got := simulate(t, subject, q, nil)
		span := must(subject.Simulate(t.Context(), analysis.Question{Strategy: sim.Calls | sim.Dataflow}))[0].Parallel
		if futures += got.Futures; got.Parallel*sim.Tick(count) < got.Sequential || got.Parallel > got.Sequential || q.Strategy == sim.Calls && got.Parallel < span {
			t.Errorf("seed %d: %d ticks on %d clusters, for work of %d and a span of %d", seed, got.Parallel, count, got.Sequential, span)
		}
	}
	if futures < 200 {
		t.Errorf("only %d futures", futures)
	}
}
