package schedule_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/pipeline"
	"github.com/headroom/headroom/core/schedule"
)

func scheduleAll(t *testing.T, s *schedule.Subject, functions []*ir.Function, o schedule.Options) (results []*schedule.Result) {
	t.Helper()
	for _, f := range functions {
		r, err := s.Schedule(t.Context(), f, o)
		if err != nil {
			t.Fatalf("%s: %v", f.Symbol, err)
		}
		results = append(results, r)
	}
	return results
}

// A feed says that one statement's value reaches another's so many cycles and iterations later.
type feed struct{ from, to, latency, distance int }

// recurrences writes a loop whose statements each set an array or a scalar, and lists how they feed each other on the Cray-1.
func recurrences(random *rand.Rand) (body string, feeds []feed) {
	statements := 1 + random.IntN(4)
	isScalar := make([]bool, statements)
	for i := range isScalar {
		isScalar[i] = random.IntN(4) == 0
	}
	var expression func(to, depth, latency int) string
	expression = func(to, depth, latency int) string {
		if depth > 0 {
			op := pick(random, "+", "+", "-", "*", "*", "/")
			latency += map[string]int{"+": 6, "-": 6, "*": 7, "/": 35}[op]
			return "(" + expression(to, depth-1, latency) + op + expression(to, random.IntN(depth), latency) + ")"
		}
		from, distance := random.IntN(statements), random.IntN(10)-2
		switch {
		case random.IntN(3) == 0:
			return fmt.Sprintf("input[k+%d]", random.IntN(3))
		case isScalar[from] && from < to:
			distance = 0
		case isScalar[from]:
			distance = 1
		}
		if distance > 0 || distance == 0 && from < to {
			feeds = append(feeds, feed{from, to, latency, distance})
		}
		if isScalar[from] {
			return fmt.Sprint("s", from)
		}
		return fmt.Sprintf("a%d[k+%d]", from, 8-distance)
	}
	for i := range statements {
		target := fmt.Sprintf("a%d[k+8]", i)
		if isScalar[i] {
			target = fmt.Sprint("s", i)
		}
		body += target + " = " + expression(i, 1+random.IntN(3), 0) + "; "
	}
	return body, feeds
}

// slowest tries every simple cycle.
func slowest(feeds []feed) *big.Rat {
	bound := big.NewRat(1, 1)
	var walk func(start, at, visited, latency, distance int)
	walk = func(start, at, visited, latency, distance int) {
		for _, f := range feeds {
			if f.from == at && f.to == start {
				if rate := big.NewRat(int64(latency+f.latency), int64(distance+f.distance)); rate.Cmp(bound) > 0 {
					bound = rate
				}
			} else if f.from == at && visited>>f.to&1 == 0 {
				walk(start, f.to, visited|1<<f.to, latency+f.latency, distance+f.distance)
			}
		}
	}
	for _, f := range feeds {
		walk(f.from, f.from, 1<<f.from, 0, 0)
	}
	return bound
}

// The rate is the difference in counted cycles between two copies of a loop that run for different lengths.
func TestOptMeetsTheIndependentBound(t *testing.T) {
	for file := range uint64(max(*programs/100, 1)) {
		random := rand.New(rand.NewPCG(*firstSeed+file, 0))
		source, calls := "#include <stddef.h>\ndouble input[999], a0[999], a1[999], a2[999], a3[999];\n", ""
		var names, bodies []string
		var bounds []*big.Rat
		for i := range perFile {
			body, feeds := recurrences(random)
			bodies, bounds = append(bodies, body), append(bounds, slowest(feeds))
			counter := pick(random, "int", "long", "size_t")
			for longer := range int64(2) {
				name := fmt.Sprintf("f%d_%d", i, longer)
				source += fmt.Sprintf("double %s(%s n) { double s0 = 1, s1 = 2, s2 = 3, s3 = 4;\nfor (%[2]s k = 0; k < n; k++) { %s}\nreturn s0 + s1 + s2 + s3; }\n", name, counter, body)
				names, calls = append(names, name), calls+fmt.Sprintf("fill(); %s(%d);\n", name, 300+longer*10*bounds[i].Denom().Int64())
			}
		}
		source += "void fill(void) { for (int k = 0; k < 999; k++) input[k] = a0[k] = 1 + k % 7, a1[k] = a2[k] = a3[k] = 1.0 / (k + 3); }\nint main(void) {\n" + calls + "return 0; }\n"
		s, functions := open(t, compile(t, "recurrences.c", source), names...)
		results := scheduleAll(t, s, functions, schedule.Options{Target: target(t, "cray1", 0), Method: schedule.Opt})
		if err := s.Run(t.Context(), results); err != nil {
			t.Fatal(err)
		}
		for i, bound := range bounds {
			short, long := results[2*i].Loops[0], results[2*i+1].Loops[0]
			if got := big.NewRat(int64(long.Cycles-short.Cycles), int64(long.Iterations-short.Iterations)); got.Cmp(bound) != 0 || !long.Pipeline.Optimal {
				t.Errorf("%s takes %s cycles an iteration, want %s: %v %v", bodies[i], got, bound, long.Pipeline.Reasons, long.Pipeline.Limits)
			}
		}
	}
}

func TestPipelinesAreRightForEveryTripCount(t *testing.T) {
	source, err := os.ReadFile("testdata/pipeline.c")
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for line := range strings.Lines(string(source)) {
		if name, _, isFunction := strings.Cut(strings.TrimPrefix(line, "long "), "("); isFunction && strings.HasPrefix(line, "long ") {
			names = append(names, name)
		}
	}
	s, functions := open(t, compile(t, "pipeline.c", string(source)), names...)
	var versions [][]*schedule.Result
	for _, o := range []schedule.Options{
		{Target: target(t, "cray1", 0), Disambiguation: schedule.Runtime, Tests: schedule.All},
		{Target: target(t, "cray1", 3)},
		{Target: target(t, "unit", 0), Unwind: 2},
		{Target: target(t, "scarce", 2), Disambiguation: schedule.None},
	} {
		o.Method = schedule.Opt
		versions = append(versions, scheduleAll(t, s, functions, o))
	}
	if err := s.Run(t.Context(), versions...); err != nil {
		t.Fatal(err)
	}
	for i, version := range versions {
		for _, r := range version {
			for _, l := range r.Loops {
				if l.Pipeline != nil && l.Pipeline.Pattern == nil {
					t.Errorf("%s was not pipelined: %v", describe(r), l.Pipeline.Reasons)
				}
			}
			if p := r.Loops[0].Pipeline; r.Name == "stencil" && (i == 0) != (p.Tests == 1 && p.CyclesPerIteration == 1 && r.Conflicts > 0 && r.Conflicts < r.Calls) {
				t.Errorf("%s: %d tests with %d conflicts, and %g cycles an iteration", describe(r), p.Tests, r.Conflicts, p.CyclesPerIteration)
			}
		}
	}
}

// A written schedule that is accepted must pass the graph's own checker and run right, and a found one must be accepted.
func TestWrittenSchedulesAreJudgedRightly(t *testing.T) {
	s, functions := open(t, compile(t, "written.c", `double x[99], y[99];
		void f(int n) { for (int i = 0; i < n; i++) x[i + 2] = x[i] * y[i] + x[i + 3]; }
		int main(void) { for (int n = 0; n < 20; n++) x[n] = y[n] = n + 0.5; for (int n = 0; n < 20; n++) f(n); return 0; }`), "f")
	o := schedule.Options{Target: target(t, "scarce", 2), Method: schedule.Opt}
	found := scheduleAll(t, s, functions, o)[0].Loops[0].Pipeline.Pattern
	random, refused := rand.New(rand.NewPCG(1, 1)), 0
	var accepted [][]*schedule.Result
	for round := range 150 {
		changed := pipeline.Pattern{Rate: found.Rate, Times: found.Unwound(found.Iterations)}
		if row := pick(random, changed.Times...); round > 0 {
			row[random.IntN(len(row))] = random.IntN(found.Length() + found.Cycles)
		}
		written, err := pipeline.Parse("mine", changed.Text())
		if err != nil {
			t.Fatal(err)
		}
		o.Method, o.Written = schedule.Modulo, written
		r, err := s.Schedule(t.Context(), functions[0], o)
		switch {
		case err == nil:
			accepted = append(accepted, []*schedule.Result{r})
		case round == 0 || !strings.Contains(err.Error(), "cannot run as mine says"):
			t.Fatalf("%s%v", changed.Text(), err)
		default:
			refused++
		}
	}
	if err := s.Run(t.Context(), accepted...); err != nil || len(accepted) < 3 || refused < 50 {
		t.Fatalf("%d accepted, %d refused: %v", len(accepted), refused, err)
	}
	for _, version := range accepted {
		for _, n := range version[0].Graph.Nodes() {
			if n.Loop != nil && !n.Final && version[0].Run.Visits[n] > version[0].Calls {
				t.Errorf("a stall was needed in the kernel of\n%s", version[0].Loops[0].Pipeline.Pattern.Text())
			}
		}
	}
}

func TestRestrictedCasesRunAndAreNoFaster(t *testing.T) {
	source, err := os.ReadFile("testdata/pipeline.c")
	if err != nil {
		t.Fatal(err)
	}
	s, functions := open(t, compile(t, "pipeline.c", string(source)), "sometimes", "leaves", "nest")
	results := scheduleAll(t, s, functions, schedule.Options{Target: target(t, "scarce", 4), Method: schedule.Opt})
	for _, r := range results {
		if err := s.Versus(t.Context(), r); err != nil {
			t.Fatalf("%s: %v", r.Name, err)
		}
		rivals := r.Loops[len(r.Loops)-1].Rivals
		for _, rival := range rivals[1:3] {
			if rival.Cycles == 0 || rival.CyclesPerIteration < rivals[0].CyclesPerIteration {
				t.Errorf("%s: %+v, beside %+v", r.Name, rival, rivals[0])
			}
		}
	}
}
