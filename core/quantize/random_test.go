package quantize_test

// Random nests must verify in every legal box, and a box must be legal only if brute force on the iteration space agrees.

import (
	"cmp"
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/quantize"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/core/vliw/native"
)

var (
	nestCount = flag.Int("nests", 36, "how many random nests to try")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first file of them")
	only      = flag.String("method", "", "schedule by this method alone")
)

const perFile, boxesJudged = 12, 6

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func compile(t *testing.T, file, source string) *tracer.Compiled {
	t.Helper()
	tools := must(toolchain.Find(t.Context()))(t)
	return must(tracer.Compile(t.Context(), tools, tracer.Recipe{Name: file, Texts: map[string]string{file: source}}))(t)
}

func options(t *testing.T, method, name string, procs int) schedule.Options {
	t.Helper()
	return schedule.Options{Target: vliw.Target{Machine: must(machine.Open(name))(t), Procs: procs}, Method: method, Growth: 2}
}

func trusting(c *tracer.Compiled) *disambiguate.Program {
	whole := disambiguate.NewProgram(c)
	whole.OwnDimensions = true
	return whole
}

func floor(a, b int) int { return (a - (a%b+b)%b) / b }

// keepsOrder runs the boxes as the paper does, partial ones and all, and says whether every conflict keeps its order.
// A scalar is in a register, which is renamed, so only its flow counts.
func keepsOrder(accesses []access, b quantize.Box) bool {
	var slants [][2]int
	for _, s := range b.Slants {
		r, _ := new(big.Rat).SetString(s.String())
		slants = append(slants, [2]int{int(r.Num().Int64()), int(r.Denom().Int64())})
	}
	lastWrite, lastRead := map[string][]int{}, map[string][]int{}
	for _, a := range accesses {
		var when, places []int
		next := 0
		for k, t := range a.iterations {
			for _, place := range places {
				t, next = t+floor(place*slants[next][0], slants[next][1]), next+1
			}
			box := floor(t, b.Sides[k])
			when, places = append(when, box, 1), append(places, t-box*b.Sides[k])
		}
		when[len(when)-1] = a.stage
		isEarly := func(than map[string][]int) bool { return slices.Compare(when, than[a.place]) < 0 }
		if !a.writes && isEarly(lastWrite) || a.writes && !a.scalar && (isEarly(lastWrite) || isEarly(lastRead)) {
			return false
		}
		if a.writes {
			lastWrite[a.place] = when
		} else if !isEarly(lastRead) {
			lastRead[a.place] = when
		}
	}
	return true
}

func randomBox(t *testing.T, random *rand.Rand, n *quantize.Nest) quantize.Box {
	t.Helper()
	sides := make([]int, len(n.Levels))
	for b := (quantize.Box{Sides: sides}); b.Iterations() < 2 || b.Iterations() > 12; {
		for k := range sides {
			sides[k] = pick(random, 1, 2, 2, 3, 4)
		}
	}
	b := quantize.Upright(sides...)
	if random.IntN(3) == 0 {
		b, _ = n.Slanted(sides...)
		return b
	}
	for i := range b.Slants {
		b.Slants[i] = must(quantize.ParseSlants(pick(random, "0", "0", "0", "1/2", "1", "1", "2", "2/3", "-1")))(t)[0]
	}
	return b
}

type tally struct{ legal, illegal, exact, several, slanted, inBoxes int }

// judge compares verdicts with brute force, and gives a legal box to run.
func (c *tally) judge(t *testing.T, random *rand.Rand, generated *nest, n *quantize.Nest) quantize.Box {
	t.Helper()
	size := []int{2: 2 * largest, 3: largest + 4, 4: 7}[len(n.Levels)]
	if !generated.plain {
		size = min(size, 12)
	}
	accesses, legal := generated.accesses(size), n.Largest(2+random.IntN(11), nil)[0].Box
	boxes := []quantize.Box{legal}
	for len(boxes) < boxesJudged {
		b := randomBox(t, random, n)
		if boxes = append(boxes, b); n.Check(b) != nil {
			boxes = append(boxes, n.Check(b).Remedy)
		}
	}
	for _, b := range boxes {
		forbidden := n.Forbids(b)
		switch {
		case forbidden == nil && !keepsOrder(accesses, b):
			t.Errorf("%s was called legal for\n%s", b, generated.function())
		case forbidden != nil && generated.plain && keepsOrder(accesses, b):
			t.Errorf("%s was refused for the %s, in\n%s", b, forbidden, generated.function())
		case forbidden != nil:
			if c.illegal++; generated.plain {
				c.exact++
			}
		default:
			if c.legal++; b.Iterations() > b.Sides[len(b.Sides)-1] && random.IntN(2) == 0 {
				legal = b
			}
		}
	}
	return legal
}

func TestRandomNests(t *testing.T) {
	var c tally
	for file := range uint64((*nestCount + perFile - 1) / perFile) {
		t.Run(fmt.Sprint("seed ", *firstSeed+file), func(t *testing.T) { c.try(t, rand.New(rand.NewPCG(*firstSeed+file, 7))) })
	}
	t.Logf("%+v", c)
	if min(c.exact, c.slanted) < *nestCount/18 || min(c.several, c.inBoxes) < *nestCount/3 {
		t.Errorf("too few of the nests were of interest: %+v", c)
	}
}

func (c *tally) try(t *testing.T, random *rand.Rand) {
	var nests []*nest
	for i := range perFile {
		nests = append(nests, randomNest(random, fmt.Sprint("f", i)))
	}
	compiled := compile(t, "nests.c", program(nests))
	find := func(n *nest) *ir.Function { return compiled.Modules[0].Globals()[n.name].Definition }
	var boxes []quantize.Box
	var boxLoops []int
	var shown []string
	for _, generated := range nests {
		f := find(generated)
		n, err := quantize.Read(trusting(compiled).Analyze(f), f.Loops[len(f.Loops)-1], f.Loops[0])
		if err != nil {
			t.Fatalf("%v\n%s", err, generated.function())
		}
		b := c.judge(t, random, generated, n)
		rewritten, loop, err := n.Rewrite(b)
		if err != nil {
			t.Fatalf("%v\n%s", err, generated.function())
		}
		boxes, boxLoops, shown = append(boxes, b), append(boxLoops, loop.Index), append(shown, n.Source(b))
		compiled = compiled.Replacing(f.Module, rewritten.Module)
	}
	checkBounds(t, compiled.Tools, nests, shown)
	var functions []*ir.Function
	for _, n := range nests {
		functions = append(functions, find(n))
	}
	subject := must(schedule.Open(t.Context(), compiled, native.Input{}, functions...))(t)
	defer subject.Close()
	subject.Trust(trusting(compiled))
	var results []*schedule.Result
	for _, f := range functions {
		o := options(t, cmp.Or(*only, pick(random, "list", "percolate", "percolate", "opt", "opt", "perfect")), pick(random, "unit", "unit", "cray1"), pick(random, 0, 0, 4))
		results = append(results, must(subject.Schedule(t.Context(), f, o))(t))
	}
	if err := subject.Run(t.Context(), results); err != nil {
		for i, r := range results {
			if err := subject.Run(t.Context(), results[i:i+1]); err != nil {
				t.Errorf("%s by %s: %v\n%s", boxes[i], r.Options.Method, err, nests[i].function())
			}
		}
		t.Fatal(err)
	}
	for i, r := range results {
		if !r.Verified() {
			t.Errorf("%s did not run", r.Name)
		}
		if b := boxes[i]; r.Loops[boxLoops[i]].Iterations > 0 {
			if c.inBoxes++; b.Iterations() > b.Sides[len(b.Sides)-1] {
				c.several++
			}
			if b.Slant() != "" {
				c.slanted++
			}
		}
	}
}

// checkBounds compiles the source that users are shown, which must visit each iteration of the original once.
func checkBounds(t *testing.T, tools *toolchain.Toolchain, nests []*nest, shown []string) {
	t.Helper()
	text := `#include <stdio.h>
static unsigned long total;
static void visit(const long *at) { unsigned long h = 1; for (int d = 0; d < 4; d++) h = (h ^ h >> 29) * 0x9e3779b97f4a7c15 + at[d]; total += h * (h >> 17); }
#define S(...) visit((long[4]){__VA_ARGS__})
#define nothing(...) (void)0
int main(void) { long i, j, k, l, ii, jj, kk, ll, ui, uj, uk, ul, uiui, ujuj, ukuk, ulul;
for (int n = 0; n < 20; n++) {
`
	for _, name := range counters {
		text = strings.NewReplacer("@", name).Replace("#define before_@ nothing\n#define after_@ nothing\n#define before_u@ nothing\n#define after_u@ nothing\n") + text
	}
	for i, n := range nests {
		original := n.text(false, func(k int, statements []statement) string {
			if k < len(n.loops)-1 || statements == nil {
				return ""
			}
			return "S(" + strings.Join(counters[:k+1], ", ") + ");"
		})
		text += fmt.Sprintf("%stotal = -total;\n%s\nif (total) return printf(\"%d\"), 1;\n", original, shown[i], i)
	}
	folder := t.TempDir()
	source, executable := filepath.Join(folder, "shown.c"), filepath.Join(folder, "shown")
	if err := os.WriteFile(source, []byte(text+"}}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	must(toolchain.Run(t.Context(), "", "", tools.Clang, "-w", source, "-o", executable))(t)
	if out, err := exec.CommandContext(t.Context(), executable).Output(); err != nil {
		var i int
		_, _ = fmt.Sscan(string(out), &i) // a crash is blamed on the first
		t.Errorf("%v: these bounds\n%s\nare not those of\n%s", err, shown[i], nests[i].function())
	}
}
