package audit

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

func TestPragmasGetTheStatusThatTheirCommentsWant(t *testing.T) {
	text, err := os.ReadFile("testdata/cases.c")
	if err != nil {
		t.Fatal(err)
	}
	subject := tracertest.Subject(t, string(text))
	profile, err := subject.Profile(t.Context(), trace.Exact)
	if err != nil {
		t.Fatal(err)
	}
	want := map[int]string{}
	for i, line := range strings.Split(string(text), "\n") {
		if _, status, found := strings.Cut(line, "// want "); found {
			want[i+2] = status
		}
	}
	for _, p := range Audit(profile, subject.Outcome).Pragmas {
		got := []string{string(p.Status)}
		for _, r := range p.Races {
			got = append(got, fmt.Sprintf("%s %s", r.Cause, r.Variable))
		}
		if got := strings.Join(slices.Compact(got), ": "); got != want[p.Line] {
			t.Errorf("line %d is %q, want %q; doubts: %v", p.Line, got, want[p.Line], p.Doubts)
		}
		delete(want, p.Line)
	}
	if len(want) > 0 {
		t.Errorf("not listed: %v", want)
	}
}

// Both branches of an #if are read, so the readers meet text that no compiler would take.
func TestBodiesFollowTheirDirectivesInAnyText(t *testing.T) {
	pieces := []string{
		"\n", "\n#pragma omp parallel for ", "\n#pragma omp ", "\n#if X\n", "\n#else\n", "\n#endif\n", "{", "}", "(", ")", "[", ";", ",", "=", "<", "\\\n", "/*", "*/", `"`,
		"for ", "do ", "if ", "else ", "int ", "x ", "threadprivate", "\n!$omp parallel do ", "\n!$omp end ", "\n!$omp", "&", "atomic ", "end ", "10 ",
	}
	if err := flag.Set("rapid.seed", "1990"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 10, 60).Draw(t, "text"), "")
		for _, s := range []*source{readC("a.c", text), readFortran("a.f90", text), readFortran("a.f", text)} {
			for _, d := range s.directives {
				if d.body != (span{}) && (d.body.first <= d.line || d.body.last < d.body.first) {
					t.Fatalf("%s: the directive on line %d governs %v", s.file, d.line, d.body)
				}
				d.counters(2)
				s.declaresOnly(d.body.first)
			}
		}
	})
}
