package schedule_test

// Random programs must do the same under every method, machine and width, and under random sequences of core transformations.

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/schedule/randomc"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/core/vliw/native"
)

var (
	programs  = flag.Int("programs", 200, "how many random functions to try")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first file of them")
	only      = flag.String("method", "", "try this method alone, or hand")
	dump      = flag.Bool("dump", false, "write the source of a failure to failed.c in the temporary folder, and print its graph")
)

const perFile = 25

const scarceMachine = `
[latency]
load = 3
float_add = 2
double_multiply = 4
integer_divide = 6
call = 2
[[unit]]
name = "memory"
classes = ["load", "store"]
count = 2
[[unit]]
name = "multiplier"
classes = ["double_multiply", "integer_multiply", "integer_divide"]
busy = 3
`

func target(tb testing.TB, name string, procs int) vliw.Target {
	tb.Helper()
	m, err := machine.Open(name)
	if name == "scarce" {
		m, err = machine.Parse(name, []byte(scarceMachine))
	}
	if err != nil {
		tb.Fatal(err)
	}
	return vliw.Target{Machine: m, Procs: procs}
}

func compile(tb testing.TB, file, source string) *tracer.Compiled {
	tb.Helper()
	tools, err := toolchain.Find(tb.Context())
	if err != nil {
		tb.Fatal(err)
	} else if toolchain.IsFortran(file) && tools.Flang == "" {
		tb.Skip("this LLVM has no flang")
	}
	compiled, err := tracer.Compile(tb.Context(), tools, tracer.Recipe{Name: file, Texts: map[string]string{file: source}})
	if err != nil {
		tb.Fatal(err)
	}
	return compiled
}

func open(tb testing.TB, compiled *tracer.Compiled, names ...string) (*schedule.Subject, []*ir.Function) {
	tb.Helper()
	var functions []*ir.Function
	for _, name := range names {
		functions = append(functions, compiled.Modules[0].Globals()[name].Definition)
	}
	s, err := schedule.Open(tb.Context(), compiled, native.Input{}, functions...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(s.Close)
	return s, functions
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

func randomOptions(t *testing.T, random *rand.Rand, method string) schedule.Options {
	t.Helper()
	return schedule.Options{
		Target: target(t, pick(random, "unit", "unit", "cray1", "scarce"), pick(random, 0, 0, 1, 2, 3, 4, 8)),
		Method: method, Unwind: pick(random, 1, 2, 3, 4, 8), Overlap: pick(random, 0, 0, 1, 2), Growth: pick(random, 1, 2, 2, 3),
		Guidance: pick(random, schedule.RuleNames()...), Disambiguation: pick(random, schedule.None, schedule.Static, schedule.Runtime, schedule.Runtime),
		Tests: pick(random, schedule.All, schedule.All, schedule.Useful, schedule.Merged, schedule.Hot),
	}
}

func describe(r *schedule.Result) string {
	o := r.Options
	return fmt.Sprintf("%s: %s on %s, procs %d, unwind %d, overlap %d, growth %d, %s, %s, %s",
		r.Name, o.Method, o.Name, o.Procs, o.Unwind, o.Overlap, o.Growth, o.Guidance, o.Disambiguation, o.Tests)
}

// byHand tries random steps, and counts those of each kind that were legal.
func byHand(t *testing.T, random *rand.Rand, r *schedule.Result, log *percolate.Log) {
	t.Helper()
	var last *vliw.Op
	for range 150 {
		nodes := r.Graph.Nodes()
		n := pick(random, nodes...)
		// Staying with one operation takes it far, and staying near forks finds work for unify.
		if at := slices.IndexFunc(nodes, func(n *vliw.Node) bool {
			return slices.ContainsFunc(n.Issued(), func(op *vliw.Op) bool { return last != nil && op.ID == last.ID })
		}); at >= 0 {
			n = nodes[at]
		} else if last = nil; !n.IsEmpty() {
			last = pick(random, n.Issued()...)
		}
		step, from := percolate.Step{Transformation: percolate.Delete, ID: n.ID}, pick(random, n.Preds...).From
		if last != nil && from != nil {
			step = percolate.Step{Transformation: percolate.MoveOp, ID: last.ID, To: from.ID}
			if last.Kind >= vliw.Jump {
				step.Transformation = percolate.MoveJump
			} else if from.Tree.Then != nil && random.IntN(2) == 0 {
				step.Transformation = percolate.Unify
			}
		}
		next, err := percolate.Apply(r.Graph, step, log)
		if _, illegal := errors.AsType[*percolate.Illegal](err); illegal {
			if step.Transformation != percolate.Unify {
				last = nil
			}
			continue
		}
		if err == nil {
			err = next.Check()
		}
		if err != nil {
			t.Fatalf("%s, %s: %v\n%s", describe(r), step, err, r.Graph)
		}
		r.Graph = next
	}
}

func TestRandomPrograms(t *testing.T) {
	var hand percolate.Log
	var conflicts uint64
	for file := range uint64(*programs / perFile) {
		t.Run(fmt.Sprint("seed ", *firstSeed+file), func(t *testing.T) { conflicts += tryFile(t, *firstSeed+file, &hand) })
	}
	t.Logf("by hand: %v; run-time tests found %d conflicts", hand.Counts, conflicts)
	if *only == "" && (len(hand.Counts) < 4 || conflicts == 0) {
		t.Error("the programs leave a transformation, or the way out of a failed test, untried")
	}
}

func tryFile(t *testing.T, seed uint64, hand *percolate.Log) (conflicts uint64) {
	t.Helper()
	source, names := randomc.Program(seed, perFile)
	s, functions := open(t, compile(t, "random.c", source), names...)
	var versions [][]*schedule.Result
	for i, method := range append([]string{"hand"}, schedule.MethodNames()...) {
		if *only != "" && method != *only {
			continue
		}
		random := rand.New(rand.NewPCG(seed, uint64(i)))
		var version []*schedule.Result
		for _, f := range functions {
			version = append(version, scheduleRandomly(t, s, f, randomOptions(t, random, method), random, hand))
		}
		versions = append(versions, version)
	}
	err := s.Run(t.Context(), versions...)
	if failed, ok := errors.AsType[*schedule.RunError](err); ok {
		for _, r := range failed.Version {
			if alone := s.Run(t.Context(), []*schedule.Result{r}); alone != nil {
				if *dump {
					t.Log(r.Graph, os.WriteFile(os.TempDir()+"/failed.c", []byte(source), 0o600))
				}
				t.Fatalf("%s: %v", describe(r), alone)
			}
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range slices.Concat(versions...) {
		if conflicts += r.Conflicts; !r.Verified() {
			t.Errorf("%s did not run", describe(r))
		}
	}
	return conflicts
}

func scheduleRandomly(t *testing.T, s *schedule.Subject, f *ir.Function, o schedule.Options, random *rand.Rand, hand *percolate.Log) *schedule.Result {
	t.Helper()
	if o.Method == "hand" {
		r, err := s.Sequential(f, o)
		if err != nil {
			t.Fatal(err)
		}
		byHand(t, random, r, hand)
		return r
	}
	// Checking after every transformation takes quadratic time, so it is done while the graph is small.
	o.Watch = func(g *vliw.Graph) {
		if g.Size < 150 {
			if err := g.Check(); err != nil {
				t.Fatalf("%s by %s: %v\n%s", f.Symbol, o.Method, err, g)
			}
		}
	}
	r, err := s.Schedule(t.Context(), f, o)
	if err != nil {
		t.Fatalf("%s: %v", describe(&schedule.Result{Name: f.Symbol, Options: o}), err)
	}
	return r
}
