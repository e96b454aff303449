package plan

import (
	"math"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
)

// The simulator's clock, which knows nothing of dealing, must give each loop the same time as its only parallel one.
func TestDealingAgreesWithTheClock(t *testing.T) {
	subject := subjectOf(t, tracer.Recipe{Name: "deal.c", Texts: map[string]string{"deal.c": `#include <string.h>
double a[300][300];
int depth(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += depth(n - 1) + 1; return sum; }
int main(void) {
	for (int i = 0; i < 300; i++)
		for (int j = 0; j < i; j++) a[i][j] = j / 3.0;
	for (int i = 0; i < 200; i++)
		for (int j = 0; j < 3; j++) a[i][j] *= 2;
	for (int i = 0; i < 299; i++)
		if (i * i % 17 < 5) memset(a[i], 0, 8 * i);
	for (int i = 0;; i++)
		if (a[i][0] = 1, i == 99) break;
	return depth(4) == 0;
}`}})
	subject.ExpectPasses()
	for _, procs := range []int{0, 1, 3, 64} {
		d := newDealer(subject.Program, subject.Machine, procs)
		if err := subject.Pass(t.Context(), d); err != nil {
			t.Fatal(err)
		}
		for id, loop := range subject.Program.Loops {
			if procs == 0 && loop.Function == "depth" { // the clock would run it in parallel inside itself too, and OpenMP does not
				continue
			}
			blocks := analysis.Question{Model: trace.Larus1990, Strategy: sim.Doacross, Ignore: []string{"all"}, Only: []string{loop.Name}, Procs: procs, Assign: sim.Block}
			demand := blocks
			demand.Assign = sim.Dynamic
			answers, err := subject.Simulate(t.Context(), blocks, demand)
			if err != nil {
				t.Fatal(err)
			}
			got, static, dynamic := d.loops[id], float64(answers[0].Result.Loops[id].Parallel), float64(answers[1].Result.Loops[id].Parallel)
			if got.onDemand != dynamic || procs > 0 && got.inBlocks != static {
				t.Errorf("%s on %d processors takes %+v, and by the clock %v and %v", loop.Name, procs, got, static, dynamic)
			}
		}
	}
}

func TestALongInvocationIsKeptSmall(t *testing.T) {
	var in invocation
	var whole []stretch
	for i := range 5 * maxStretches {
		whole = append(whole, stretch{1, float64(1 + i/1000 + i*i%23)})
		in.add(whole[i])
	}
	d := &dealer{procs: 7}
	static, dynamic := inBlocks(in.stretches, 0, 7)/inBlocks(whole, 0, 7), d.onDemand(in.stretches)/d.onDemand(whole)
	if len(in.stretches) > maxStretches || max(math.Abs(static-1), math.Abs(dynamic-1)) > 1e-4 {
		t.Errorf("%d stretches give %v and %v of the times", len(in.stretches), static, dynamic)
	}
}
