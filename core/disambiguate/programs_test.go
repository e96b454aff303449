package disambiguate

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/tracer/tracertest"
	"github.com/headroom/headroom/notebooks/programs"
)

var (
	everyProgram = flag.Bool("every", false, "take every bundled program, and not just a few")
	polybench    = flag.String("polybench", "", "take the kernels in this PolyBench/C `folder` instead")
)

func eachProgram(t *testing.T, test func(*testing.T, *tracer.Compiled)) {
	if *polybench != "" {
		list, err := os.ReadFile(filepath.Join(*polybench, "utilities", "benchmark_list"))
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range strings.Fields(string(list)) {
			t.Run(filepath.Base(file), func(t *testing.T) {
				utilities := filepath.Join(*polybench, "utilities")
				c, err := tracer.Compile(t.Context(), tracertest.Tools(t), tracer.Recipe{
					Files: []string{filepath.Join(*polybench, file), filepath.Join(utilities, "polybench.c")}, CompileFlags: []string{"-I", utilities, "-DMINI_DATASET"}})
				if err != nil {
					t.Fatal(err)
				}
				test(t, c)
			})
		}
		return
	}
	for _, p := range programs.All() {
		if *everyProgram || slices.Contains([]string{"gauss", "livermore", "fft", "tour"}, p.Name) {
			file, text := p.Source()
			t.Run(p.Name, func(t *testing.T) { test(t, compile(t, file, text)) })
		}
	}
}

// A claim is that b cannot meet an earlier a: within an iteration if the depth is 0, or else
// in the loop at that depth at a distance below least.
type claim struct {
	a, b  *ir.Value
	depth int
	least int64
}

func (c claim) isProved(an *Analysis) bool {
	if c.depth == 0 {
		return an.Within(c.a, c.b) == Never
	}
	least, o := an.Distances(c.a, c.b, loopAt(c.a, c.depth))
	return o == Never || int64(least) >= c.least
}

func (c claim) isRefuted(seen *Observation) bool {
	m := seen.Met(c.a, c.b)
	if c.depth == 0 {
		return m != nil && m.together > 0
	}
	return m.In(c.depth).Count > 0 && m.In(c.depth).Least < c.least
}

// allClaims lists every "never" that could be said of a pair.
func allClaims(a, b *ir.Value) (claims []claim) {
	if a != b {
		claims = append(claims, claim{a: a, b: b})
	}
	for loop := commonLoop(a.Block.Loop, b.Block.Loop); loop != nil; loop = loop.Parent {
		if claims = append(claims, claim{a, b, loop.Depth, Unbounded}); a != b {
			claims = append(claims, claim{b, a, loop.Depth, Unbounded})
		}
	}
	return claims
}

var directions = regexp.MustCompile(`\[([^\]|]*)`)

// claimsOf reads one of opt's answers, such as "none!" or "flow [0 <= *|<]!".
func claimsOf(a, b *ir.Value, answer string) (claims []claim) {
	if strings.HasPrefix(answer, "none") {
		return allClaims(a, b)
	}
	vector := directions.FindStringSubmatch(answer)
	if vector == nil {
		return nil
	}
	entries := strings.Fields(strings.ReplaceAll(vector[1], "p", ""))
	allows := func(entry, direction string) bool {
		if n, err := strconv.Atoi(entry); err == nil {
			return direction == "=" && n == 0 || direction == "<" && n > 0 || direction == ">" && n < 0
		}
		return strings.Contains(entry, direction) || strings.Trim(entry, "<=>") != ""
	}
	for _, c := range allClaims(a, b) {
		outer, direction := entries, "<"
		if c.depth > len(entries) {
			continue
		} else if c.depth > 0 {
			outer = entries[:c.depth-1]
		}
		if c.a != a {
			direction = ">"
		}
		if slices.ContainsFunc(outer, func(entry string) bool { return !allows(entry, "=") }) || c.depth > 0 && !allows(entries[c.depth-1], direction) {
			claims = append(claims, c)
		} else if n, err := strconv.ParseInt(entries[max(c.depth-1, 0)], 10, 64); err == nil && c.depth > 0 && abs(n) > 1 {
			c.least = abs(n)
			claims = append(claims, c)
		}
	}
	return claims
}

var accessLine = regexp.MustCompile(`^Src:\s*(\S+ = load|store) .* --> Dst:\s*(\S+ = load|store) `)

func sourceOf(t *testing.T, c *tracer.Compiled) string {
	if len(c.Recipe.Files) > 0 {
		return c.Recipe.Files[0]
	}
	path := filepath.Join(t.TempDir(), c.Recipe.Name)
	if err := os.WriteFile(path, []byte(c.Recipe.Texts[c.Recipe.Name]), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// answersOfOpt gives opt's answer for each pair of a function's loads and stores, in order.
func answersOfOpt(t *testing.T, c *tracer.Compiled, analyses string) map[string][]string {
	out := filepath.Join(t.TempDir(), "answers")
	unit, err := c.Tools.FrontEnd(t.Context(), "", sourceOf(t, c), c.Recipe.CompileFlags, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := toolchain.Run(t.Context(), "", unit.IR, "sh", "-c", `"$0" -disable-output -aa-pipeline="$1" -passes='function(sroa),always-inline,function(sroa,print<da>)' 2>"$2"`, c.Tools.Opt, analyses, out); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	answers, function, isAccess := map[string][]string{}, "", false
	for line := range strings.Lines(string(text)) {
		if _, name, found := strings.Cut(line, "' for function '"); found {
			function, _, _ = strings.Cut(name, "'")
		} else if strings.HasPrefix(line, "Src:") {
			isAccess = accessLine.MatchString(line)
		} else if answer, found := strings.CutPrefix(line, "  da analyze - "); found && isAccess && !strings.HasPrefix(answer, "split") {
			answers[function] = append(answers[function], strings.TrimSpace(answer))
		}
	}
	return answers
}

func TestProgramsAgainstTheirRunsAndOpt(t *testing.T) {
	var plain, typed score
	eachProgram(t, func(t *testing.T, c *tracer.Compiled) {
		seen, err := Observe(t.Context(), c, tracer.Run{})
		if err != nil || seen.Failure != "" {
			t.Fatal(err, seen)
		}
		p := NewProgram(c)
		plain.add(t, p, seen, answersOfOpt(t, c, "basic-aa"))
		p.StrictAliasing = true
		typed.add(t, p, seen, answersOfOpt(t, c, "default"))
	})
	if t.Logf("without types %+v; with them %+v", plain, typed); plain.ours <= plain.theirs || typed.ours <= typed.theirs {
		t.Error("opt proves as much")
	}
}

// A score counts claims: all, those that we and opt prove, and those of opt's that a run refutes.
type score struct{ asked, ours, theirs, refuted int }

func (s *score) add(t *testing.T, p *Program, seen *Observation, answers map[string][]string) {
	for _, f := range p.modules[0].Functions {
		an, left := p.Analyze(f), answers[f.Symbol]
		var accesses []*ir.Value
		for _, b := range f.Blocks {
			accesses = append(accesses, slices.DeleteFunc(slices.Clone(b.Instrs), func(v *ir.Value) bool { return !isAccess(v) })...)
		}
		if len(left) != len(accesses)*(len(accesses)+1)/2 {
			t.Fatalf("opt has %d answers for the %d accesses of %s", len(left), len(accesses), f.Symbol)
		}
		for i, a := range accesses {
			for _, b := range accesses[i:] {
				answer := left[0]
				if left = left[1:]; a.Op == "load" && b.Op == "load" || commonLoop(a.Block.Loop, b.Block.Loop) == nil {
					continue
				}
				for _, c := range allClaims(a, b) {
					if s.asked++; c.isProved(an) {
						if s.ours++; c.isRefuted(seen) {
							t.Errorf("%s: %s and %s met at depth %d", f.Symbol, an.Text(c.a), an.Text(c.b), c.depth)
						}
					}
				}
				for _, c := range claimsOf(a, b, answer) {
					if s.theirs++; c.isRefuted(seen) {
						s.refuted++
					} else if !c.isProved(an) {
						t.Errorf("%s: opt says %s of %s (line %d) and %s (line %d), at depth %d", f.Symbol, answer, an.Text(c.a), c.a.Location().Line, an.Text(c.b), c.b.Location().Line, c.depth)
					}
				}
			}
		}
	}
}
