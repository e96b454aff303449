package interchange_test

// This file checks verdicts: against what both orders really compute, and case by case.

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/interchange"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracefile"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

var ideal = analysis.Question{Strategy: sim.Doacross}

func swap(t *testing.T, s *analysis.Subject, q analysis.Question, outer, inner string) analysis.Swap {
	t.Helper()
	swaps, err := s.Interchange(t.Context(), q, outer, inner)
	if err != nil {
		t.Fatal(err)
	}
	return swaps[0]
}

// Every value is a hash of all that went into it, so any reversed dependence shows in the output.
const hashing = `#include <stdio.h>
typedef unsigned long U;
U a[10][10], v[10], g, out[10][10];
static U mix(U x, U y) { x = (x ^ x >> 29) * 0x9e3779b97f4a7c15u + y; return (x ^ x >> 31) * 0xbf58476d1ce4e5b9u + 1; }
static U digest(U h) {
  h = mix(h, g); g = 0;
  for (int i = 0; i < 100; i++) { h = mix(mix(mix(h, a[i/10][i%10]), out[i/10][i%10]), v[i%10]); a[i/10][i%10] = out[i/10][i%10] = v[i%10] = 0; }
  return h;
}
`

func randomBody(r *rand.Rand) string {
	place := func() string {
		switch r.IntN(9) {
		case 0:
			return "g"
		case 1, 2:
			return "r"
		case 3:
			return fmt.Sprintf("v[%c]", "ij"[r.IntN(2)])
		}
		return fmt.Sprintf("a[i + %d][j + %d]", r.IntN(3), r.IntN(3))
	}
	var body string
	for n := range 1 + r.IntN(2) {
		condition := []string{"", "", "", "if (j == 2) ", "if (i == j) ", "if ((i + j) % 3 == 0) "}[r.IntN(6)]
		body += fmt.Sprintf("%s%s = out[i][j] = mix(mix(%s, out[i][j]), i * 99 + j * 3 + %d); ", condition, place(), place(), n)
	}
	return body
}

func TestLegalSwapsComputeTheSame(t *testing.T) {
	t.Parallel()
	const nests = 120
	shapes := [][2]string{
		{"for (int i = 0; i < 5; i++)\nfor (int j = 0; j < 4; j++)", "for (int j = 0; j < 4; j++)\nfor (int i = 0; i < 5; i++)"},
		{"for (int i = 0; i < 5; i++)\nfor (int j = 4; j > 0; j--)", "for (int j = 4; j > 0; j--)\nfor (int i = 0; i < 5; i++)"},
		{"for (int i = 0; i < 5; i++)\nfor (int j = i; j < 5; j++)", "for (int j = 0; j < 5; j++)\nfor (int i = 0; i <= j; i++)"},
		{"for (int i = 0; i < 5; i++)\nfor (int j = 0; j < 5 - i; j++)", "for (int j = 0; j < 5; j++)\nfor (int i = 0; i < 5 - j; i++)"},
	}
	r := rand.New(rand.NewPCG(1990, 514))
	var texts []string
	source, calls := hashing, ""
	for n := range nests {
		shape, body := shapes[r.IntN(len(shapes))], randomBody(r)
		for order, loops := range shape {
			source += fmt.Sprintf("#line %d\nstatic U f%d_%d(U r) { %s { %s} return digest(r); }\n", 100+4*n+2*order, n, order, loops, body)
		}
		texts, calls = append(texts, shape[0]+" "+body), calls+fmt.Sprintf("putchar(f%d_0(7) == f%[1]d_1(7) ? '=' : '!');\n", n)
	}
	var same bytes.Buffer
	run := tracertest.Run(t, source+"int main(void) {"+calls+"}")
	run.Stdout = &same
	var checkers []trace.Sink
	for id, loop := range run.Program().Loops {
		if loop.Line >= 100 && loop.Line%4 == 1 {
			nest := &interchange.Nest{Program: run.Program(), Loops: []uint32{loop.Parent - 1, uint32(id)}}
			checker, err := interchange.NewChecker(nest)
			if err != nil || nest.Check() != nil {
				t.Fatal(err, nest.Check())
			}
			defer checker.Close()
			checkers = append(checkers, checker)
		}
	}
	if _, err := run.Play(t.Context(), checkers...); err != nil || len(checkers) != nests {
		t.Fatal(err, len(checkers))
	}
	for n, checker := range checkers {
		finding := checker.(*interchange.Checker).Finding()
		if finding.Refusal != nil || (finding.Forbidden == nil) != (same.Bytes()[n] == '=') {
			t.Errorf("%s\nforbidden by %+v, refused for %v, but the outputs are %c", texts[n], finding.Forbidden, finding.Refusal, same.Bytes()[n])
		}
	}
	if legal := strings.Count(same.String(), "="); legal < nests/5 || legal > nests*4/5 {
		t.Errorf("%d of %d nests are legal, which tests too little", legal, nests)
	}
}

func TestReasons(t *testing.T) {
	t.Parallel()
	const i, j = forI + " {", "\n" + forJ + "\n"
	cases := []struct{ code, want string }{
		{i + j + "{ double t = a[i - 1][j + 1];\na[i][j] = t; } }", "illegal flow a +3 +2 [1 -1]"},
		{i + j + "a[i][j] = a[i + 2][j - 1]; }", "illegal anti a +2 +2 [2 -1]"},
		{i + j + "v[i + j] = i; }", "illegal output v +2 +2 [1 -1]"},
		{i + j + "sum = sum / 2 + a[i][j]; }", "illegal flow sum +2 +2 [1 -10]"},
		{"int at = 0;" + i + j + "if (i + j == 5) at = i; } v[0] = at;", "illegal output at +2 +2 [3 -3]"},
		{i + j + "a[i][j] = rand(); }", "illegal flow"},
		{i + j + "{ shared += 1; a[i][j] = shared; } }", "illegal"},
		{i + j + "if (j % 2) shared += 1; else shared *= 2; }", "illegal"},
		{"int at = 0;" + i + j + "if (i + j > sum) { sum = i + j; at = j; } } v[0] = at;", "reorders"},
		{i + "v[i] = a[i - 1][2];" + j + "a[i][j] = v[i]; }", "refused flow a +2 +0 [1] the statements between"},
		{i + "double s = 0;" + j + "s += a[i][j]; v[i] = s; }", "s is made between"},
		{i + "double t[M];" + j + "a[i][j] = t[j] = j; }", "t is made between"},
		{i + "double t;" + j + "t = a[i][j]; v[i] = t; }", "refused"},
		{"int k = 0;" + i + j + "b[0][k++ % 64] = j; }", "also advances k"},
		{i + "if (i % 2)" + j + "a[i][j] = 1; }", "only under a condition"},
		{i + j + "if (a[i][j] > 0) break; }", "exit early"},
		{i + "\nfor (int j = i * i % 7; j < M; j++) a[i][j] = 1; }", "not linearly"},
		{i + "\nfor (int j = 0; j < n; j++) n = 9 + i % 2; }", "changes what its own loops test"},
		{"int m = 3;" + i + "m = m * 2 % 11;\nfor (int j = 0; j < m; j++) a[i][j] = 1; }", "changes what its own loops test"},
		{i + "\nfor (count = 1; count < 9; count = count * 2) v[i] = 1; }", "not a counted loop"},
		{i + j + "a[i][j] = getloadavg(0, 0); }", "calls getloadavg"},
		{i + j + "if (i == 3) exit(0); }", "in the middle"},
	}
	var source string
	for n, c := range cases {
		source += fmt.Sprintf("#line %d\n{ %s }\n", 10*(n+1), c.code)
	}
	subject := tracertest.Subject(t, program(source))
	for n, c := range cases {
		line := 10 * (n + 1)
		s := swap(t, subject, ideal, fmt.Sprint(line), "")
		got := string(s.Verdict)
		if d := s.Dependence; d != nil {
			got += fmt.Sprintf(" %s %s %+d %+d %v", d.Kind, d.Variable, d.Found.Source.Line-line, d.Found.Sink.Line-line, d.Distance)
		}
		if got += " " + s.Reason; !strings.Contains(got, c.want) || (s.After != nil) != (s.Verdict == analysis.Reorders) {
			t.Errorf("%s\ngot %q, want %q", c.code, got, c.want)
		}
	}
}

// A text trace has no loop overhead, so the two must agree to the tick.
func TestTextTracesAgreeExactly(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(3, 4))
	for range 30 {
		rows, columns, up, left, seed := 2+r.IntN(6), 2+r.IntN(6), r.IntN(3), r.IntN(3), r.IntN(99)
		open := func(outer, inner int, cell func(o, i int) (int, int)) *analysis.Subject {
			text := "tick 5\nloop outer\n"
			for o := range outer {
				text += "iter\nloop inner\n"
				for n := range inner {
					i, j := cell(o, n)
					text += fmt.Sprintf("iter\nread %d 8\ntick %d\nwrite %d 8\n", 8*(100*(i+2-up)+j+2-left), 1+(i*seed+j*j)%40, 8*(100*(i+2)+j+2))
				}
				text += "end\n"
			}
			source, err := tracefile.ReadText("t.trace", strings.NewReader(text+"end\n"))
			if err != nil {
				t.Fatal(err)
			}
			return analysis.NewSubject(source, tracertest.Machine(t))
		}
		q := analysis.Question{Strategy: sim.Doacross, Only: []string{"outer"}, Procs: r.IntN(4), Assign: sim.Assignment(r.IntN(3)), TaskCost: r.Uint64N(9), SyncCost: r.Uint64N(9)}
		got := swap(t, open(rows, columns, func(o, i int) (int, int) { return o, i }), q, "outer", "").After
		want, err := open(columns, rows, func(o, i int) (int, int) { return i, o }).Simulate(t.Context(), q)
		if err != nil || got == nil || got.Parallel != want[0].Parallel || got.Sequential != want[0].Sequential {
			t.Fatalf("got %+v, want %+v (%v)", got, want, err)
		}
	}
}
