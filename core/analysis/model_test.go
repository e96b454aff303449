package analysis_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracefile"
	"github.com/headroom/headroom/core/tracer/tracertest"
	"github.com/headroom/headroom/notebooks/programs"
)

var seeds = flag.Uint64("seeds", 8, "how many random programs each test tries")

func forSeeds(t *testing.T, test func(t *testing.T, seed uint64)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			test(t, seed)
		})
	}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func randomQuestion(random *rand.Rand, p *trace.Program) analysis.Question {
	q := analysis.Question{Model: trace.Model(random.IntN(2)), Strategy: sim.Strategy(1 + random.IntN(15))}
	loop := func() string { return p.Loops[random.IntN(len(p.Loops))].Name }
	for range random.IntN(3) {
		q.Ignore = append(q.Ignore, analysis.IgnoreNames[random.IntN(len(analysis.IgnoreNames)-1)])
	}
	if len(q.Ignore) > 0 && random.IntN(2) == 0 {
		q.Loop = loop()
	}
	if random.IntN(3) == 0 {
		q.Strategy, q.Procs, q.Assign = sim.Doacross, 1+random.IntN(4), sim.Assignment(random.IntN(2))
		q.TaskCost, q.SyncCost = 3*random.Uint64N(2), 7*random.Uint64N(2)
		for range len(p.Loops) {
			q.Only = append(q.Only, loop())
		}
	}
	return q
}

func bruteForce(t *testing.T, subject *analysis.Subject, q analysis.Question) *reference {
	t.Helper()
	r := newReference(subject.Program, subject.Machine, q)
	if err := subject.Pass(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	return r
}

func checkTimes(t *testing.T, subject *analysis.Subject, questions ...analysis.Question) {
	t.Helper()
	for i, got := range must(subject.Simulate(t.Context(), questions...))(t) {
		if want := bruteForce(t, subject, questions[i]); got.Sequential != want.sequential || got.Parallel != want.now {
			t.Errorf("%+v: %d ticks in %d, want %d in %d", questions[i], got.Sequential, got.Parallel, want.sequential, want.now)
		}
	}
}

func checkProfile(t *testing.T, subject *analysis.Subject, model trace.Model) {
	t.Helper()
	profile, want := must(subject.Profile(t.Context(), model))(t), bruteForce(t, subject, analysis.Question{Model: model, Strategy: sim.Doacross})
	if profile.Census.Ticks != want.sequential || profile.Doacross.Parallel != want.now {
		t.Errorf("%d ticks in %d, want %d in %d", profile.Census.Ticks, profile.Doacross.Parallel, want.sequential, want.now)
	}
	missing := maps.Clone(want.rows)
	for id, finding := range profile.Findings {
		for _, d := range finding.Dependences {
			key := refKey{uint32(id), d.Kind, d.Variable, d.Register, d.Source, d.Sink}
			least, greatest, _ := d.Distances.Range()
			if got, want := (refRow{d.Count, least, greatest}), want.rows[key]; want == nil || got != *want {
				t.Errorf("%s carries %+v: %+v, want %+v", subject.Program.Loops[id].Name, key, got, want)
			}
			delete(missing, key)
		}
	}
	for key := range missing {
		t.Errorf("%s should carry %+v", subject.Program.Loops[key.loop].Name, key)
	}
}

// stepped keeps a sink from its Repeats and its hot loop.
type stepped struct{ trace.Sink }

func (s stepped) Consume(events []trace.Event) error {
	return new(trace.Unpacker).Feed(s.Sink, trace.Packed{Events: events, Stepwise: true})
}

// unsettled makes sinks follow every read.
func unsettled(p trace.Program) *trace.Program {
	p.Sites = slices.Clone(p.Sites)
	for i := range p.Sites {
		p.Sites[i].Settled = false
	}
	return &p
}

// everything lists all that a profile holds, as text.
func everything(t *testing.T, p *analysis.Profile) []string {
	lines := []string{fmt.Sprint(p.Doacross.Loops), string(must(json.Marshal(p.Census.Tree))(t))}
	for _, loop := range p.Loops() {
		counts := &p.Census.Loops[loop.ID]
		lines = append(lines, string(must(json.Marshal([]any{loop, counts.Trips.Summarize(), counts.Costs.Summarize()}))(t)))
	}
	return lines
}

// Brute force knows nothing of each loop's own time, its needs or its histograms. Plain steps do.
func TestFastPathsAgreeWithPlainSteps(t *testing.T) {
	sources := map[string][]string{"repeats": {testSource(t, "repeats"), "far"}, "nests": {testSource(t, "nests")}, "settled": {testSource(t, "settled")}, "tour": {bundledSource("tour")}, "flow": {bundledSource("flow"), "40"}}
	for seed := range *seeds {
		sources[fmt.Sprint("seed", seed)] = []string{randomProgram(seed, false)}
	}
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			subject := tracertest.Subject(t, source[0], source[1:]...)
			got := everything(t, must(subject.Profile(t.Context(), trace.Exact))(t))
			p, m := unsettled(*subject.Program), subject.Machine
			counts, profiler, clock := census.NewTaker(p, m), must(depend.New(p, trace.Exact))(t), must(sim.New(p, sim.Scenario{Machine: m, Strategy: sim.Doacross}, nil))(t)
			defer profiler.Close()
			defer clock.Close()
			if err := subject.Pass(t.Context(), stepped{counts}, stepped{profiler}, stepped{clock}); err != nil {
				t.Fatal(err)
			}
			for i, want := range everything(t, &analysis.Profile{Program: p, Census: counts.Census, Findings: profiler.Findings(counts.Census), Doacross: clock.Result()}) {
				if got[i] != want {
					t.Errorf("got  %s\nwant %s", got[i], want)
				}
			}
		})
	}
}

// Every fast path, and the pruning of registers and calls, must give what brute force gives.
func TestRandomProgramsAgreeWithBruteForce(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		subject, random := tracertest.Subject(t, randomProgram(seed, false)), rand.New(rand.NewPCG(seed, 2))
		checkProfile(t, subject, trace.Exact)
		checkProfile(t, subject, trace.Larus1990)
		for range 4 {
			checkTimes(t, subject, randomQuestion(random, subject.Program))
		}
	})
}

func testSource(t *testing.T, name string) string {
	return string(must(os.ReadFile("testdata/" + name + ".c"))(t))
}

func TestRepeatsAgreeWithBruteForce(t *testing.T) {
	t.Parallel()
	subject, plain := tracertest.Subject(t, testSource(t, "repeats")), analysis.Question{Strategy: sim.Doacross}
	checkProfile(t, subject, trace.Exact)
	checkProfile(t, subject, trace.Larus1990)
	checkTimes(t, subject, plain.Ignoring("anti"), plain.Ignoring("output"), plain.Ignoring("all"), plain.Ignoring("static"),
		analysis.Question{Strategy: sim.Dataflow | sim.Calls}, analysis.Question{Strategy: sim.Doacross, Procs: 2, Only: []string{subject.Program.Loops[len(subject.Program.Loops)-1].Name}})
}

func bundledSource(name string) string {
	program, _ := programs.Lookup(name)
	_, text := program.Source()
	return text
}

func TestBundledProgramsAgreeWithBruteForce(t *testing.T) {
	for name, size := range map[string]string{"compiler": "1", "lisp": "3", "minimizer": "3", "gauss": "24", "pcg": "4", "flow": "12", "tour": "6"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			subject := tracertest.Subject(t, bundledSource(name), size)
			checkProfile(t, subject, trace.Exact)
			checkTimes(t, subject, analysis.Question{Strategy: sim.Dataflow | sim.Recursive}, analysis.Question{Strategy: sim.Calls})
			if subject.Outcome.Failure != "" {
				t.Errorf("the program %s", subject.Outcome.Failure)
			}
		})
	}
}

func native(t *testing.T, source string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "native")
	must(toolchain.Run(t.Context(), "", source, tracertest.Tools(t).Clang, "-w", "-ffp-contract=off", "-x", "c", "-", "-o", path, "-lm"))(t)
	return path
}

// A loop that is called parallel must give the same output with its iterations
// in reverse order. The scalars that need the last iteration's value cannot.
func TestParallelLoopsRunBackwards(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		source := randomProgram(seed, true)
		run, printed := tracertest.Run(t, source), &bytes.Buffer{}
		run.Stdout = printed
		loops := must(analysis.NewSubject(run, tracertest.Machine(t)).Profile(t.Context(), trace.Exact))(t).Loops()
		program, lines := native(t, source), strings.Split(source, "\n")
		if want := must(exec.Command(program).Output())(t); !bytes.Equal(printed.Bytes(), want) {
			t.Fatalf("traced, it prints %q; natively, %q", printed, want)
		}
		for _, loop := range loops {
			orderless := loop.Verdict == depend.Doall || loop.Verdict == depend.Reduction &&
				!slices.ContainsFunc(loop.Dependences, func(d analysis.Dependence) bool { return d.Reduction == "" })
			if !orderless || !strings.Contains(lines[loop.Line-1], "AT(") || slices.ContainsFunc(loop.Needs, func(n trace.Need) bool { return n.Clause != trace.Reduction }) {
				continue
			}
			if got := must(exec.Command(program, strconv.Itoa(loop.Line)).Output())(t); !bytes.Equal(got, printed.Bytes()) {
				t.Errorf("line %d is called %s, but its order matters:\n%s", loop.Line, loop.Verdict, strings.Join(lines[loop.Line-1:run.Program().Loops[loop.ID].LastLine], "\n"))
			}
		}
	})
}

func TestIgnoringMoreNeverSlows(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		subject, random := tracertest.Subject(t, randomProgram(seed, false)), rand.New(rand.NewPCG(seed, 3))
		q := analysis.Question{Model: trace.Model(seed % 2), Strategy: sim.Strategy(1 + random.IntN(15))}
		questions := []analysis.Question{q}
		for _, class := range random.Perm(len(analysis.IgnoreNames)) {
			q = q.Ignoring(append(q.Ignore, analysis.IgnoreNames[class])...)
			questions = append(questions, q)
		}
		answers := must(subject.Simulate(t.Context(), questions...))(t)
		for i := 1; i < len(answers); i++ {
			if answers[i].Parallel > answers[i-1].Parallel {
				t.Errorf("ignoring %v takes %d ticks, and ignoring less took %d", questions[i].Ignore, answers[i].Parallel, answers[i-1].Parallel)
			}
		}
	})
}

func TestSavedTracesGiveTheLiveResults(t *testing.T) {
	forSeeds(t, func(t *testing.T, seed uint64) {
		run, m, random := tracertest.Run(t, randomProgram(seed, false)), tracertest.Machine(t), rand.New(rand.NewPCG(seed, 4))
		var saved, text bytes.Buffer
		writer := must(tracefile.NewWriter(&saved, run.Program()))(t)
		if err := writer.Close(must(run.Play(t.Context(), writer, tracefile.NewTextWriter(&text, run.Program(), m)))(t)); err != nil {
			t.Fatal(err)
		}
		sources := []trace.Source{run, must(tracefile.Open("run.hrt", bytes.NewReader(saved.Bytes()), int64(saved.Len())))(t), must(tracefile.ReadText("run.trace", &text))(t)}
		for range 3 {
			q, times := randomQuestion(random, run.Program()), []sim.Tick{}
			if q.Loop != "" || q.Only != nil { // text names only the loops that ran
				q = analysis.Question{Model: q.Model, Strategy: q.Strategy, Ignore: q.Ignore}
			}
			for _, source := range sources {
				times = append(times, must(analysis.NewSubject(source, m).Simulate(t.Context(), q))(t)[0].Parallel)
			}
			if len(slices.Compact(slices.Clone(times))) != 1 {
				t.Errorf("%+v: live, saved and as text it takes %v ticks", q, times)
			}
		}
		live := must(analysis.NewSubject(sources[0], m).Profile(t.Context(), trace.Exact))(t).Loops()
		replayed := must(analysis.NewSubject(sources[1], m).Profile(t.Context(), trace.Exact))(t).Loops()
		if !bytes.Equal(must(json.Marshal(live))(t), must(json.Marshal(replayed))(t)) {
			t.Error("the saved trace gives other loops")
		}
	})
}
