package timeline_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/timeline"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

var doacross = analysis.Question{Strategy: sim.Doacross}

func record(t *testing.T, s *analysis.Subject, q analysis.Question, target timeline.Target) *timeline.Timeline {
	t.Helper()
	timelines, err := s.Timelines(t.Context(), q, target)
	if err != nil {
		t.Fatal(err)
	}
	return &timelines[0]
}

// sketch writes each row as start-end, and each wait as from-until<row@sent.
func sketch(t *timeline.Timeline) string {
	var rows []string
	for _, row := range t.Rows {
		text := fmt.Sprintf("%d-%d", row.Start, row.End)
		for _, w := range row.Waits {
			text += fmt.Sprintf(" %d-%d<%d@%d", w.From, w.Until, w.Row, w.Sent)
		}
		rows = append(rows, text)
	}
	if t.More {
		rows = append(rows, "more")
	}
	return strings.Join(rows, "; ")
}

func TestWorkedExamples(t *testing.T) {
	chain := "loop L;" + strings.Repeat("iter;tick 2;read 8 4;tick 3;write 8 4;tick 5;", 3) + "end"
	calls := "tick 1;call f;tick 4;write 8 4;call g;tick 1;read 8 4;tick 2;return;tick 9;call h;read 8 4;tick 3;return;tick 1;return;tick 2"
	for _, c := range []struct {
		name, text string
		q          analysis.Question
		target     timeline.Target
		want       string
	}{
		{"chain", chain, doacross, timeline.Iterations(0, 3), "0-10; 0-13 2-5<0@5; 0-16 2-8<1@8"},
		{"cut short", chain, doacross, timeline.Iterations(0, 2), "0-10; 0-13 2-5<0@5; more"},
		{"cut shorter", chain, doacross, timeline.Iterations(0, 1), "0-10; more"},
		{"ignored", chain, doacross.Ignoring("all"), timeline.Iterations(0, 3), "0-10; 0-10; 0-10"},
		{"sync cost", chain, analysis.Question{Strategy: sim.Doacross, SyncCost: 1}, timeline.Iterations(0, 2), "0-10; 0-14 2-6<0@5; more"},
		{
			"two processors", chain, analysis.Question{Strategy: sim.Doacross, Procs: 2, Only: []string{"L"}},
			timeline.Iterations(0, 3), "0-10; 0-13 2-5<0@5; 10-20",
		},
		{"one trip is passed over", "loop L;iter;tick 1;end;loop L;iter;tick 2;iter;tick 3;end", doacross, timeline.Iterations(0, 5), "1-3; 1-4"},
		{"unless it is all there is", "loop L;end;loop L;iter;tick 1;end;loop L;end", doacross, timeline.Iterations(0, 5), "0-1"},
		{
			"an inner loop fills part of a wait", "loop L;iter;tick 9;write 8 4;iter;loop M;iter;read 8 4;tick 1;iter;tick 4;end;end",
			doacross, timeline.Iterations(0, 5), "0-9; 0-10 4-9<0@9",
		},
		{"segments of a function", calls, analysis.Question{Strategy: sim.Calls}, timeline.Segments(0, 9), "0-4; 0-6 1-4<0@4; 0-9; 0-7 0-4<0@4; 0-1"},
		{"segments of the run", calls, analysis.Question{Strategy: sim.Calls}, timeline.Segments(timeline.None, 3), "0-1; 0-4; 0-6 1-4<1@4; more"},
	} {
		if got := sketch(record(t, tracertest.TextSubject(t, c.text), c.q, c.target)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// Each iteration reads what a random earlier one wrote, which fixes every time in closed form.
func TestRandomSources(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		text, want, written := "loop L;", []string{}, []int{}
		for i := range 12 {
			now, after := random.IntN(6), random.IntN(6)
			text += fmt.Sprintf("iter;tick %d;", now)
			wait := ""
			if source := random.IntN(i + 2); source < i {
				if text += fmt.Sprintf("read %d 4;", 4*source); written[source] > now {
					wait, now = fmt.Sprintf(" %d-%d<%d@%[2]d", now, written[source], source), written[source]
				}
			}
			text += fmt.Sprintf("tick %d;write %d 4;", after, 4*i)
			written, want = append(written, now+after), append(want, fmt.Sprintf("0-%d%s", now+after, wait))
		}
		if got := sketch(record(t, tracertest.TextSubject(t, text+"end"), doacross, timeline.Iterations(0, 12))); got != strings.Join(want, "; ") {
			t.Fatalf("%s\ngot  %s\nwant %s", text, got, strings.Join(want, "; "))
		}
	}
}

// The first three iterations are alike in every time, so only their marks tell them apart.
func TestProgramWithDistanceThree(t *testing.T) {
	s := tracertest.Subject(t, "int a[12]; int main(void) { for (int i = 3; i < 12; i++) a[i] = a[i-3] * 7 + i; return 0; }")
	got := record(t, s, doacross, timeline.Iterations(0, 9))
	if got.Trips() != 9 || len(got.Rows) != 10 || got.More {
		t.Fatalf("want nine trips and a test, got %s", sketch(got))
	}
	for i, row := range got.Rows[:9] {
		if i < 3 && len(row.Waits) > 0 || i >= 3 && (len(row.Waits) != 1 || row.Waits[0].Row != i-3 || row.Waits[0].Kind != trace.Flow) {
			t.Errorf("iteration %d waits for %+v", i, row.Waits)
		}
	}
}

func TestWaitsAreBounded(t *testing.T) {
	const n = 500
	text := "loop L;iter;"
	for i := range n {
		text += fmt.Sprintf("tick 3;write %d 4;", 4*i)
	}
	text += "iter;"
	for i := range n {
		text += fmt.Sprintf("read %d 4;tick 1;", 4*i)
	}
	row := record(t, tracertest.TextSubject(t, text+"end"), doacross, timeline.Iterations(0, 2)).Rows[1]
	idle := row.Unlisted
	for _, w := range row.Waits {
		idle += w.Until - w.From
	}
	if len(row.Waits) > 32 || row.Ticks != n || row.End != 3*n+1 || idle != row.End-row.Ticks {
		t.Errorf("%d waits, idle for %d, working for %d, ending at %d", len(row.Waits), idle, row.Ticks, row.End)
	}
}
