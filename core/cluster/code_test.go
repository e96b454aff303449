package cluster_test

// These tests schedule C programs.

import (
	"slices"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/cluster"
	"github.com/headroom/headroom/core/focus"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/tracer/tracertest"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/core/vliw/native"
)

const kernels = `
#include <math.h>
#include <stdio.h>
enum { N = 500 };
double x[16 * N], y[N], z[N], rows[16][N];
struct item { struct item *next; int value; } items[N];

void scale(int n) { for (int i = 0; i < n; i++) y[i] = 3 * x[i] + z[i]; }
void strided(int n) { for (int i = 0; i < n; i++) y[i] = 3 * x[16 * i]; }
void paired(int n) { for (int i = 0; i < n; i++) y[i] = x[i] * x[i + 64 * 16]; }
double horner(int n) { double s = 0; for (int i = 0; i < n; i++) s = s * 0.5 + (x[i] * y[i] + z[i]) * x[i]; return s; }
int walk(struct item *p) { int s = 0; for (; p; p = p->next) if (p->value & 1) s += p->value; return s; }
void roots(int n) { for (int i = 0; i < n; i++) z[i] = exp(y[i]); }
void sweep_rows(int n) {
    for (int r = 0; r < 16; r++)
        for (int i = 1; i < n; i++) rows[r][i] = rows[r][i - 1] * 0.5 + 1;
}
void scatter(int n) { for (int i = 0; i < n; i++) x[16 * i] = 2; }
void copy(int n) { for (int i = 0; i < n; i++) x[i + 64 * 16] = x[i]; }

int main(void) {
    for (int i = 0; i < N; i++) { x[i] = 1.0 / (i + 1); items[i].value = i * i / 3; items[i].next = i + 1 < N ? &items[i + 1] : 0; }
    scale(N); scale(7); scale(0); strided(N); paired(N); scatter(N); copy(N); roots(N); sweep_rows(N);
    printf("%g %d\n", horner(N), walk(items));
    return 0;
}`

type program struct {
	t        *testing.T
	run      *tracer.Run
	compiled *tracer.Compiled
}

func build(t *testing.T) program {
	t.Parallel()
	return buildFrom(t, kernels)
}

func buildFrom(t *testing.T, source string) program {
	recipe := tracer.Recipe{Name: tracertest.File, Texts: map[string]string{tracertest.File: source}}
	return program{t, tracertest.Run(t, source), must(tracer.Compile(t.Context(), tracertest.Tools(t), recipe))}
}

// simulate runs one function, or with no name the whole program.
func (p program) simulate(function string, m *machine.Machine, q analysis.Question, o schedule.Options) cluster.Answer {
	subject := analysis.NewSubject(p.run, m)
	if function != "" {
		subject = analysis.NewSubject(must(focus.New(p.run, function, 0)), m)
	}
	defer subject.Close()
	return simulate(p.t, subject, q, &cluster.Code{Compiled: p.compiled, Options: o})
}

func costOf(a cluster.Answer, name string) cluster.Function {
	return a.Functions[slices.IndexFunc(a.Functions, func(f cluster.Function) bool { return f.Name == name })]
}

var (
	doacross = analysis.Question{Strategy: sim.Doacross}
	opt      = schedule.Options{Method: schedule.Opt}
)

func TestOneClusterAgreesWithSchedule(t *testing.T) {
	p := build(t)
	names := []string{"scale", "horner", "walk"}
	var functions []*ir.Function
	for _, name := range names {
		functions = append(functions, must(schedule.Find(p.compiled, name)))
	}
	direct := must(schedule.Open(t.Context(), p.compiled, native.Input{}, functions...))
	defer direct.Close()
	for i, o := range []schedule.Options{{Method: "list"}, {Method: "percolate", Unwind: 4}, {Method: "perfect"}, opt} {
		m := described("like = '%s'\n[cluster]\nprocessors = %d", []string{"cray1", "unit"}[i/2%2], []int{1, 4, 8, 2}[i])
		whole, within := p.simulate("", m, doacross, o), p.simulate(names[i%3], m, doacross, o)
		o.Target = vliw.Target{Machine: m, Procs: m.Clusters.Processors}
		var results []*schedule.Result
		for _, f := range functions {
			results = append(results, must(direct.Schedule(t.Context(), f, o)))
		}
		if err := direct.Run(t.Context(), results); err != nil {
			t.Fatal(err)
		}
		for _, r := range results {
			if got := costOf(whole, r.Name).Cycles; got != r.Cycles || got == 0 {
				t.Errorf("%s by %s: %d cycles, and schedule counts %d", r.Name, o.Method, got, r.Cycles)
			}
		}
		if want := results[i%3].Cycles; within.Parallel != want || within.Fine != want {
			t.Errorf("within %s by %s: %d ticks, and schedule counts %d", names[i%3], o.Method, within.Parallel, want)
		}
	}
}

func TestUnscheduledProgramsAgreeWithSimulate(t *testing.T) {
	p := build(t)
	subject := analysis.NewSubject(p.run, described("like = 'r2000'\n[cluster]\ncount = 6\nprocessors = 2"))
	defer subject.Close()
	subject.ExpectPasses()
	for assign := range sim.AssignmentNames {
		q := analysis.Question{Strategy: sim.Doacross, Procs: 6, Assign: sim.Assignment(assign), TaskCost: 5, SyncCost: 3, Ignore: []string{"reductions"}[:assign%2]}
		want, got := must(subject.Simulate(t.Context(), q))[0], simulate(t, subject, q, nil)
		if got.Parallel != want.Parallel || got.Sequential != want.Sequential || got.Speedup < 2 {
			t.Errorf("%s: %d ticks, and simulate has %d of %d", sim.AssignmentNames[assign], got.Parallel, want.Parallel, want.Sequential)
		}
	}
}

func TestBanksSeeAddressesAndSchedules(t *testing.T) {
	p := build(t)
	on := func(options string) cluster.Answer {
		return p.simulate("", described("like = 'cray1'\n[cluster]\nprocessors = 8\n%s", options), doacross, opt)
	}
	const banks = "memory_banks = 16\nbank_busy = 4\n"
	clean, frozen, masked, narrow := on(""), on(banks), on(banks+"conflicts = 'mask'\nslack = 12"), on("register_banks = 1")
	// A stride of 16 words stays in one bank, which serves an access in 4 cycles, whatever the slack.
	if got := costOf(clean, "strided").Cycles; got > 2*500 || min(costOf(frozen, "strided").Cycles, costOf(masked, "strided").Cycles) < 4*500 {
		t.Errorf("one bank takes %d cycles, and no banks %d", costOf(frozen, "strided").Cycles, got)
	}
	if got := costOf(frozen, "scatter").Cycles; got < 4*490 || costOf(frozen, "copy").Frozen > 20 {
		t.Errorf("stores to one bank take %d cycles, and stores that follow loads freeze for %d", got, costOf(frozen, "copy").Frozen)
	}
	// Two loads meet in a bank and then move on, which slack can hide.
	if got := costOf(frozen, "paired").Frozen; got < 3*500 || costOf(masked, "paired").Frozen > 20 {
		t.Errorf("pairs of loads freeze for %d cycles, and masked for %d", got, costOf(masked, "paired").Frozen)
	}
	// Masking is paid for where a load is on the critical path.
	if got, want := costOf(masked, "walk").Cycles, costOf(frozen, "walk").Cycles+12*500; got < want-100 {
		t.Errorf("a masked list takes %d cycles, want about %d", got, want)
	}
	// Each iteration has two loads, a product and a sum, and one bank takes one result in a cycle.
	if f := costOf(narrow, "scale"); f.Cycles < 4*500 || f.Cycles != costOf(clean, "scale").Cycles+f.RegisterStalls {
		t.Errorf("with one register bank: %+v", f)
	}
	if f := costOf(clean, "roots"); f.Cycles < f.Sequential/2 {
		t.Errorf("exp lost its cost: %+v", f)
	}
}

// A large block is mapped just below the stack, and must not seem to move when a longer environment moves that.
func TestBanksDoNotDependOnTheEnvironment(t *testing.T) {
	p := buildFrom(t, `#include <stdlib.h>
_Alignas(32) double near[400];
int main(void) { double *far = calloc(1 << 20, 8), s = 0; for (int i = 0; i < 400; i += 4) s += near[i] * far[i]; return s; }`)
	m := described("like = 'unit'\n[cluster]\nprocessors = 8\nmemory_banks = 4\nbank_busy = 4")
	t.Setenv("PADDING", "")
	short := p.simulate("", m, doacross, opt).Frozen
	t.Setenv("PADDING", "sixteen bytes ..")
	long := p.simulate("", m, doacross, opt).Frozen
	if short != long {
		t.Errorf("the banks froze for %d cycles, and then for %d", short, long)
	}
}

func TestTheGrainsCombine(t *testing.T) {
	p := build(t)
	m := described("like = 'cray1'\n[cluster]\ncount = 4\nprocessors = 8")
	if a := p.simulate("sweep_rows", m, doacross, opt); a.FineSpeedup < 2 || a.CoarseSpeedup < 3.9 || a.Speedup < 3.9*a.FineSpeedup || a.Speedup > 4.01*a.FineSpeedup {
		t.Errorf("independent rows: fine %.2f, coarse %.2f, combined %.2f", a.FineSpeedup, a.CoarseSpeedup, a.Speedup)
	}
	// A multiplication and an addition, 13 cycles, lie between one iteration's sum and the next's, on any number of clusters.
	m.Clusters.Count = 64
	if a := p.simulate("horner", m, analysis.Question{Strategy: sim.Doacross, Only: []string{"test.c:11"}}, opt); a.Parallel < 13*500 {
		t.Errorf("a recurrence takes %d ticks", a.Parallel)
	}
}

func TestAClusterSplitsWhereWidthIsWasted(t *testing.T) {
	p := build(t)
	m := described("like = 'cray1'\n[cluster]\nprocessors = 8\npartitions = 4")
	if a := p.simulate("sweep_rows", m, doacross, opt); !slices.Equal(a.Spread, []cluster.SpreadLoop{{Name: "test.c:15", Parts: 4}}) || a.Speedup < 3.5*a.FineSpeedup {
		t.Errorf("%v gives %.2f, and the whole cluster %.2f", a.Spread, a.Speedup, a.FineSpeedup)
	}
}
