package printed

import "testing"

func TestToleranceCoversOnlyFractions(t *testing.T) {
	for _, c := range []struct {
		a, b string
		near bool
	}{
		{"sum 1.0000001", "sum 1.0000002", true},
		{"sum 1e+20", "sum 1.0000001e+20", true},
		{"sum 1.01", "sum 1.02", false},
		{"count 100000000", "count 100000001", false},
		{"sum 1.0", "sum nan", false},
		{"sum 1.0", "sum -1.0", false},
		{"sum 1.0", "sum 1.0 1.0", false},
	} {
		if nearlyEqual(c.a, c.b, 1e-6) != c.near {
			t.Errorf("%q and %q: want %t", c.a, c.b, c.near)
		}
	}
}

func TestLinesThatVaryAreLeftOut(t *testing.T) {
	var want Expectation
	want.Learn(Streams{"sum 7\ntook 1 s\n", ""})
	want.Learn(Streams{"sum 7\ntook 2 s\n", ""})
	if tally, difference := want.Compare(Streams{"sum 7\ntook 9 s\n", ""}, 0); difference != "" || tally != (Tally{Compared: 1, Varying: 1}) {
		t.Errorf("%+v, %s", tally, difference)
	}
	for run, named := range map[Streams]string{
		{"sum 8\ntook 1 s\n", ""}:     `line 1 of standard output is "sum 8", not "sum 7"`,
		{"sum 7\ntook 1 s\n", "oops"}: "standard error has 1 lines, not 0",
	} {
		if _, difference := want.Compare(run, 0); difference != named {
			t.Errorf("%q gives %q", run, difference)
		}
	}
}
