package snapshot

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

func sketch(r *Reference) string {
	if r == nil {
		return "none"
	}
	return fmt.Sprint(r.Time, r.Iterations, r.Carried)
}

func TestWorkedStates(t *testing.T) {
	chain := "loop L;" + strings.Repeat("iter;tick 2;read 8 4;tick 3;write 8 4;tick 5;", 3) + "end"
	readers := "loop L;iter;tick 9;read 8 4;iter;tick 1;read 8 4;iter;write 8 4;end"
	freed := "loop L;iter;tick 4;write 8 4;free 8 4;iter;write 8 4;end"
	nested := "write 8 8;loop L;iter;loop M;iter;tick 3;write 16 4;end;read 16 4;iter;loop M;iter;read 12 4;iter;read 16 4;end;end"
	for _, c := range []struct {
		text string
		at   Moment
		want string
	}{
		{chain, Moment{}, "event 5, &{flow 2 8}, written 8 [2] true, read none"},
		{chain, Moment{Event: 4}, "event 4, <nil>, written 5 [1] true, read 5 [2] false"},
		{readers, Moment{Event: 3}, "event 3, &{anti 0 9}, written none, read 9 [1] true"},
		{readers, Moment{Event: 3, Model: trace.Larus1990}, "event 3, &{anti 0 1}, written none, read 1 [2] true"},
		{freed, Moment{Event: 2}, "event 2, <nil>, written none, read none"},
		{freed, Moment{Event: 2, Model: trace.Larus1990}, "event 2, &{output 0 4}, written 4 [1] true, read none"},
		{nested, Moment{Event: 3}, "event 3, <nil>, written 3 [1] false, read none"},
		{nested, Moment{Event: 4}, "event 4, <nil>, written 0 [] false, read none"},
		{nested, Moment{Event: 5}, "event 5, &{flow 0 3}, written 3 [1] true, read 3 [1] true"},
	} {
		s, err := StateAt(t.Context(), tracertest.TextSubject(t, c.text), c.at)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("event %d, %v, written %s, read %s", s.Event, s.Delay, sketch(s.Table[0].Write), sketch(s.Table[0].Read)); got != c.want {
			t.Errorf("%s at %+v:\ngot  %s\nwant %s", c.text, c.at, got, c.want)
		}
	}
	s, err := StateAt(t.Context(), tracertest.TextSubject(t, chain), Moment{})
	if want := []Iteration{{1, 0, 10}, {2, 0, 13}, {3, 0, 8}}; err != nil || !slices.Equal(s.Nest[0].Iterations, want) {
		t.Errorf("got %v (%v), want %v", s.Nest, err, want)
	}
}

// The table is kept apart from the clock's own memory, so it must explain each of the clock's waits.
func TestTableExplainsEveryWait(t *testing.T) {
	subject := tracertest.Subject(t, `int a[8], last;
		int main(void) { for (int i = 1; i < 5; i++) for (int j = 1; j < 5; j++) { last = a[j] / i; a[j] = a[j-1] + a[j+1]; } return 0; }`)
	waits := 0
	for event := uint64(1); event <= 80; event++ {
		s, err := StateAt(t.Context(), subject, Moment{Event: event, Model: trace.Model(event % 2)})
		if err != nil {
			t.Fatal(err)
		}
		var latest uint64
		if c := s.Table[0]; c.Write != nil {
			latest = c.Write.Time
		}
		if c := s.Table[0]; c.Read != nil && s.Write {
			latest = max(latest, c.Read.Time)
		}
		if s.Delay != nil {
			waits++
		}
		if latest > s.Access.Time || s.Delay != nil && (s.Delay.Until != latest || s.Access.Time != latest) {
			t.Errorf("event %d happens at %d after %+v, but the table says %d", event, s.Access.Time, s.Delay, latest)
		}
	}
	if _, err := StateAt(t.Context(), subject, Moment{Event: 81}); err == nil || waits < 10 {
		t.Errorf("16 iterations make 5 accesses each, yet event 81 gave %v; %d waits", err, waits)
	}
}

// Classes are checked against the order of the loops, swapped by sorting, and conflicts against every pair.
func TestSpaceAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		type iteration struct {
			Point
			read, write int
		}
		var traced []iteration
		text := "loop I;"
		for i := range 1 + random.IntN(5) {
			text += "iter;write 999 1;loop J;"
			for j := range 1 + random.IntN(5) {
				it := iteration{Point{i + 1, j + 1}, random.IntN(9), random.IntN(9)}
				traced, text = append(traced, it), text+fmt.Sprintf("iter;read %d 4;call f;loop K;iter;write %d 4;end;return;", 4*it.read, 4*it.write)
			}
			text += "end;"
		}
		swapped := slices.Clone(traced)
		slices.SortStableFunc(swapped, func(a, b iteration) int { return a.Inner - b.Inner })
		current := traced[random.IntN(len(traced))]
		space, err := SpaceAt(t.Context(), tracertest.TextSubject(t, text+"end"), Nest{Outer: 0, Inner: 1, At: current.Point})
		if err != nil || len(space.Cells) != len(traced) {
			t.Fatalf("%s: %+v, %v", text, space, err)
		}
		for n, it := range traced {
			before := [2]bool{n < slices.Index(traced, current), slices.Index(swapped, it) < slices.Index(swapped, current)}
			class := map[[2]bool]Class{{true, true}: Seen, {false, true}: Deferred, {true, false}: Ignored, {false, false}: Later}[before]
			conflicts := it.write == current.write || it.write == current.read || it.read == current.write
			if it == current {
				class, conflicts = Current, false
			}
			if got := space.Cells[n]; got.Point != it.Point || got.Class != class || got.References != 2 || (got.Conflict != nil) != conflicts {
				t.Fatalf("%s\nfrom %v: got %+v, want %s, conflict %v", text, current.Point, got, class, conflicts)
			}
		}
	}
}

// Failing tests are no iterations, and a callee's array is no conflict.
func TestSpaceOfAProgram(t *testing.T) {
	subject := tracertest.Subject(t, `int a[40][40], n = 30;
		int twice(int x) { volatile int t[1] = {0}; t[0] = x; return t[0] * 2; }
		int main(void) { for (int i = 1; i <= 20; i++)
			for (int j = 1; j <= n; j++) a[i][j] = twice(a[i-1][j+1]);
			return 0; }`)
	space, err := SpaceAt(t.Context(), subject, Nest{Outer: 0, Inner: 1, At: Point{8, 10}})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][2]uint64{{8*10 - 1, 0}, {12 * 9, 1}, {7 * 20, 1}, {1, 0}, {13*21 - 1, 0}} {
		if got := space.Totals[i]; got.Iterations != want[0] || got.Conflicts != want[1] {
			t.Errorf("got %+v, want %v", got, want)
		}
	}
}
