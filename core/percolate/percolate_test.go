package percolate_test

// Each rule of the core transformations and of the checker, on a function small enough to read.
// That legal steps keep a program's meaning is tested on random programs, in core/schedule.

import (
	"strings"
	"testing"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/percolate"
	"github.com/headroom/headroom/core/vliw"
)

const diamond = `define i32 @f(ptr %p, ptr %q, i1 %c, i32 %x) {
top:
  store i32 %x, ptr %p
  %a = load i32, ptr %q
  br i1 %c, label %yes, label %no
yes:
  %b = sdiv i32 %x, %a
  store i32 %b, ptr %q
  br label %join
no:
  %d = sdiv i32 %x, %a
  br label %join
join:
  %e = phi i32 [ %b, %yes ], [ %d, %no ]
  %g = mul i32 %e, 3
  ret i32 %g
}
`

func after(t *testing.T, description string, procs int, steps ...string) (*vliw.Graph, error) {
	t.Helper()
	m, err := ir.Parse(diamond)
	if err != nil {
		t.Fatal(err)
	}
	target, err := machine.Parse("m", []byte("summary = 'm'\n"+description))
	if err != nil {
		t.Fatal(err)
	}
	g, err := vliw.Lower(m.Functions[0], vliw.Target{Machine: target, Procs: procs})
	if err != nil {
		t.Fatal(err)
	}
	g.Serialize()
	for _, text := range steps {
		step, err := percolate.ParseStep(text)
		if err == nil {
			g, err = percolate.Apply(g, step, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	return g, g.Check()
}

func TestLegalSteps(t *testing.T) {
	for steps, want := range map[string]string{
		"move-op 4":                      "3: r2 = x / r1; if c then (goto 4) else goto 6",
		"unify 4":                        "6: r4 ← r6, r3 ← r6, goto 7",
		"move-cj 3":                      "2: r1 = [q]; if c then (goto 3) else goto 9",
		"move-op 7 to 5":                 "5: [q] = r2; r5 = r2 * 3; r3 ← r2, goto 7",
		"move-op 4, delete 4":            "if c then (goto 5) else goto 6",
		"move-op 4, move-op 6":           "6: r4 ← r2, r3 ← r2, goto 7",
		"move-cj 3, move-cj 3":           "1: [p] = x; if c then (goto 2) else goto 10",
		"move-op 7 to 5, move-cj 8 to 7": "7: return r5",
	} {
		if g, err := after(t, "", 0, strings.Split(steps, ", ")...); err != nil || !strings.Contains(g.String(), want) {
			t.Errorf("%s gives %v, and not %q:\n%s", steps, err, want, g)
		}
	}
}

func TestIllegalSteps(t *testing.T) {
	for _, c := range []struct {
		machine     string
		procs       int
		steps, want string
	}{
		{"", 0, "move-op 2", "r1 = [q] may touch the same memory as [p] = x in node 1"},
		{"", 0, "move-op 5", "[q] = r2 reads the result of r2 = x / r1 in node 4"},
		{"", 0, "delete 4", "the node still holds"},
		{"", 0, "move-op 4, move-op 5, move-op 5", "reads the result"},
		{"", 0, "move-op 7", `end the step with "to `},
		{"", 0, "move-op 1", "first node already"},
		{"", 0, "unify 7 to 5", "no other successor"},
		{"", 0, "move-op 3", "is a jump, which move-cj moves"},
		{"", 0, "mov-op 3", "did you mean move-op?"},
		{"", 1, "move-op 4", "node 3 has no free processor"},
		{"[latency]\nload = 2", 0, "delete 9, move-op 4", "reads r1 1 cycle before it is ready"},
		{"[latency]\nload = 3", 0, "delete 9, delete 10", "reads r1 1 cycle before it is ready"},
		{"[[unit]]\nname = 'alu'\nclasses = ['integer_divide', 'integer_multiply']\nbusy = 2", 0, "move-op 7 to 5", "no free alu unit"},
	} {
		if _, err := after(t, c.machine, c.procs, strings.Split(c.steps, ", ")...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v, not %q", c.steps, err, c.want)
		}
	}
}
