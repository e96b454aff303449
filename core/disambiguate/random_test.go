package disambiguate

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

var seeds = flag.Uint64("seeds", 2, "how many programs of random nests to try")

func compile(t testing.TB, file, source string, flags ...string) *tracer.Compiled {
	t.Helper()
	tools := tracertest.Tools(t)
	if toolchain.IsFortran(file) && tools.Flang == "" {
		t.Skip("this LLVM has no flang")
	}
	c, err := tracer.Compile(t.Context(), tools, tracer.Recipe{Name: file, Texts: map[string]string{file: source}, CompileFlags: flags})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func traced(t testing.TB, c *tracer.Compiled) *Traced {
	t.Helper()
	built, err := Trace(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = built.Executable.Close() })
	return built
}

// An instance is one run of an access, with the invocation and the iteration of each loop around it.
type instance struct {
	access  *ir.Value
	address int64
	loops   []openLoop
}

// A recorder keeps every instance, and hands those of a call over when it returns.
type recorder struct {
	code     trace.Code
	nest     trace.Nest
	accesses map[uint32]*ir.Value
	loops    []openLoop
	began    uint64
	calls    [][]instance
	check    func([]instance)
}

func newRecorder(built *Traced, check func([]instance)) *recorder {
	r := &recorder{accesses: map[uint32]*ir.Value{}, check: check}
	for access, site := range built.Sites {
		r.accesses[site] = access
	}
	r.code, r.nest = trace.NewCode(built.Program, nil, func(trace.Step, *trace.Instruction) bool { return true }), trace.NewNest(built.Program, r)
	return r
}

func (r *recorder) BeginLoop(uint32) { r.began++; r.loops = append(r.loops, openLoop{began: r.began}) }
func (r *recorder) Iterate()         { r.loops[len(r.loops)-1].iteration++ }
func (r *recorder) EndLoop(bool)     { r.loops = r.loops[:len(r.loops)-1] }
func (r *recorder) Enter(uint32)     { r.calls = append(r.calls, nil) }
func (r *recorder) Finish() error    { return nil }
func (r *recorder) Leave() {
	r.check(r.calls[len(r.calls)-1])
	r.calls = r.calls[:len(r.calls)-1]
}

func (r *recorder) Consume(events []trace.Event) error {
	return r.code.Interpret(events, func(in *trace.Instruction, payload uint64) error {
		if access := r.accesses[in.A]; access != nil && (in.Kind == trace.Read || in.Kind == trace.Write) {
			r.calls[len(r.calls)-1] = append(r.calls[len(r.calls)-1], instance{access, int64(payload), slices.Clone(r.loops)})
		}
		return r.nest.Follow(in, payload)
	})
}

func loopAt(v *ir.Value, depth int) *ir.Loop {
	loop := v.Block.Loop
	for loop.Depth > depth {
		loop = loop.Parent
	}
	return loop
}

// parting gives the depth of the loop in which two instances part, or 0, and their distance there.
func parting(a, b instance) (depth int, distance int64) {
	for i := 0; i < min(len(a.loops), len(b.loops)) && a.loops[i].began == b.loops[i].began; i++ {
		if distance := b.loops[i].iteration - a.loops[i].iteration; distance != 0 {
			return i + 1, distance
		}
	}
	return 0, 0
}

func (a instance) meets(b instance) bool {
	return a.address < b.address+sizeOf(b.access) && b.address < a.address+sizeOf(a.access)
}

// An examiner holds every answer to the instances that it speaks of.
type examiner struct {
	*testing.T
	program  *Program
	analyses map[*ir.Function]*Analysis
	vectors  map[*ir.Loop][]Dependence
	answers  [3]int
	// counts has the meetings by brute force: at depth 0 in one iteration, and at -1 at most one iteration apart.
	counts map[[2]*ir.Value]map[int]Carried
}

func (e *examiner) call(instances []instance) {
	const enough = 60
	if len(instances) == 0 || e.Failed() {
		return
	}
	f := instances[0].access.Block.Function
	if e.analyses[f] == nil {
		e.analyses[f] = e.program.Analyze(f)
	}
	byAddress := map[int64][]instance{}
	for j, b := range instances {
		for _, a := range instances[max(j-enough, 0):j] {
			if j < 2*enough {
				e.pair(e.analyses[f], a, b)
			}
		}
		near := slices.Concat(byAddress[b.address/8-1], byAddress[b.address/8], byAddress[b.address/8+1])
		for _, a := range near {
			if a.meets(b) && j < 10*enough {
				e.pair(e.analyses[f], a, b)
			}
		}
		e.tally(b, near)
		byAddress[b.address/8] = append(byAddress[b.address/8], b)
	}
}

func (e *examiner) tally(b instance, earlier []instance) {
	nearest := map[*ir.Value]map[int]int64{}
	for _, a := range earlier {
		if a.meets(b) && (a.access.Op == "store" || b.access.Op == "store") {
			if nearest[a.access] == nil {
				nearest[a.access] = map[int]int64{}
			}
			depth, distance := parting(a, b)
			if before, seen := nearest[a.access][depth]; !seen || distance < before {
				nearest[a.access][depth] = distance
			}
			if loop := commonLoop(a.access.Block.Loop, b.access.Block.Loop); depth == 0 || depth == loop.Depth && distance == 1 {
				nearest[a.access][-1] = 0
			}
		}
	}
	for a, depths := range nearest {
		key := [2]*ir.Value{a, b.access}
		if e.counts[key] == nil {
			e.counts[key] = map[int]Carried{}
		}
		for depth, distance := range depths {
			c := e.counts[key][depth]
			if c.Count++; c.Count == 1 || distance < c.Least {
				c.Least = distance
			}
			c.Most = max(c.Most, distance)
			e.counts[key][depth] = c
		}
		_, inside := depths[0]
		for loop := commonLoop(a.Block.Loop, b.access.Block.Loop); loop != nil; loop = loop.Parent {
			c := e.counts[key][loop.Depth]
			if inside {
				c.Inside++
			}
			if inside = inside || depths[loop.Depth] != 0; inside {
				c.Either++
			}
			e.counts[key][loop.Depth] = c
		}
	}
}

func (e *examiner) pair(an *Analysis, a, b instance) {
	fail := func(question string) {
		if !e.Failed() {
			e.Errorf("%s: %s is wrong of %s (line %d) at %v and %s (line %d) at %v, %d bytes on", an.function.Symbol, question,
				an.Text(a.access), a.access.Location().Line, a.loops, an.Text(b.access), b.access.Location().Line, b.loops, b.address-a.address)
		}
	}
	hold := func(question string, o Overlap) {
		if e.answers[o]++; o == Never && a.meets(b) || o == Always && (a.address != b.address || sizeOf(a.access) != sizeOf(b.access)) {
			fail(question)
		}
	}
	an.effort = baseEffort
	hold("Anywhere", an.Anywhere(a.access, b.access))
	depth, distance := parting(a, b)
	if depth == 0 {
		if hold("together", an.ask(a.access, b.access, relation{when: together}).overlap); !slices.Contains(an.restless, true) {
			hold("Within", an.Within(a.access, b.access))
		}
		return
	}
	loop := loopAt(a.access, depth)
	hold("Across", an.Across(a.access, b.access, loop, int(distance)))
	if least, o := an.Distances(a.access, b.access, loop); o == Never || int64(least) > distance {
		hold("Distances", Never)
	} else if int64(least) == distance {
		hold("Distances", o)
	}
	if bytes, known := an.Stride(a.access, loop); known && a.access == b.access && b.address-a.address != bytes*distance {
		fail("Stride")
	}
	if nest := loopAt(a.access, 1); a.meets(b) && (a.access.Op == "store" || b.access.Op == "store") {
		if e.vectors[nest] == nil {
			an.effort = baseEffort / 4
			e.vectors[nest] = an.Dependences(nest)
		}
		if !slices.ContainsFunc(e.vectors[nest], func(d Dependence) bool {
			holds := d.From == a.access && d.To == b.access
			for i := 0; holds && i < len(d.Vector); i++ {
				apart := b.loops[i].iteration - a.loops[i].iteration
				holds = d.Vector[i].Least <= apart && apart <= d.Vector[i].Most
			}
			return holds
		}) {
			fail("Dependences")
		}
	}
}

func (e *examiner) compare(seen *Observation) {
	for b, s := range seen.watched {
		pairs := 0
		for a := range seen.watched {
			want, m := e.counts[[2]*ir.Value{a, b}], (*Meetings)(nil)
			if want == nil {
				continue
			} else if pairs, m = pairs+1, seen.Met(a, b); m == nil {
				e.Fatalf("the observation misses lines %d and %d", a.Location().Line, b.Location().Line)
			}
			same := m.together == want[0].Count && seen.Rate(a, b, 1) == float64(want[-1].Count)/float64(seen.Runs(b))
			for i := range m.loops {
				same = same && m.In(i+1) == want[i+1]
			}
			if !same {
				e.Fatalf("lines %d and %d: observed %+v, and by brute force %+v", a.Location().Line, b.Location().Line, m, want)
			}
		}
		if pairs != len(s.after) {
			e.Fatalf("line %d met %d references, and by brute force %d", b.Location().Line, len(s.after), pairs)
		}
	}
}

func TestRandomNestsAgainstEveryPairOfInstances(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source := randomNests(seed, 16)
			c := compile(t, "nests.c", source, []string{"-fno-strict-aliasing", "-fwrapv"}[seed%4/3])
			built := traced(t, c)
			e := &examiner{T: t, program: NewProgram(c), analyses: map[*ir.Function]*Analysis{}, vectors: map[*ir.Loop][]Dependence{}, counts: map[[2]*ir.Value]map[int]Carried{}}
			sink, seen := built.Watch()
			if outcome, err := (&tracer.Run{Executable: built.Executable}).Play(t.Context(), sink, newRecorder(built, e.call)); err != nil || outcome.Failure != "" {
				t.Fatal(err, outcome)
			}
			if t.Failed() {
				t.Fatal("in\n", source)
			}
			e.compare(seen)
			t.Log(e.answers)
			if e.answers[Never] < e.answers[Maybe]/100 || e.answers[Always] == 0 {
				t.Errorf("too little was proved to test anything: %v", e.answers)
			}
		})
	}
}

func TestOmegaAgainstEnumeration(t *testing.T) {
	const variables, reach = 3, 5
	random := rand.New(rand.NewPCG(1, 2))
	unsolvable := 0
	for range 3000 {
		var p problem
		for x := 1; x <= variables; x++ {
			low, high := row{reach, 0, 0, 0}, row{reach, 0, 0, 0}
			low[x], high[x] = 1, -1
			p.inequalities = append(p.inequalities, low, high)
		}
		for range 1 + random.IntN(4) {
			r := row{random.Int64N(41) - 25, random.Int64N(11) - 5, random.Int64N(11) - 5, random.Int64N(11) - 5}
			if random.IntN(6) == 0 {
				p.equalities = append(p.equalities, r)
			} else if p.inequalities = append(p.inequalities, r); random.IntN(2) == 0 {
				p.inequalities = append(p.inequalities, row{random.Int64N(3) - r[0], -r[1], -r[2], -r[3]})
			}
		}
		want := false
		for i := int64(0); i < 11*11*11 && !want; i++ {
			at := func(r row) int64 { return r[0] + r[1]*(i%11-reach) + r[2]*(i/11%11-reach) + r[3]*(i/121-reach) }
			want = !slices.ContainsFunc(p.equalities, func(r row) bool { return at(r) != 0 }) && !slices.ContainsFunc(p.inequalities, func(r row) bool { return at(r) < 0 })
		}
		got := (&solver{work: 1 << 20}).solvable(problem{cloneRows(p.equalities), cloneRows(p.inequalities)})
		if got != want {
			t.Fatalf("%v: solvable is %v", p, got)
		} else if !want {
			unsolvable++
		}
	}
	if unsolvable < 1000 {
		t.Errorf("only %d problems had no solution", unsolvable)
	}
}
