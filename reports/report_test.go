package reports_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracefile"
	"github.com/headroom/headroom/core/tracer/tracertest"
	"github.com/headroom/headroom/reports"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/render"
	"github.com/headroom/headroom/reports/render/pagetest"
)

const stages = `/* </pre></script><img src=x onerror="console.error(1)"> */
double a[400], b[400], total;
int main(int argc, char **argv) {
  for (int i = 0; i < 400; i++) {
    a[i] = i / 3.0;
    if (argc > 5)
      a[i] = 0;
  }
  for (int step = 0; step < 3; step++)
    for (int i = 2; i < 400; i++) b[i] = b[i - 2] / 7 + a[i];
  for (int i = 0; i < 400; i++) total += b[i];
  if (argc > 5) for (int i = 0; i < 9; i++)
    b[i] = 1;
  return 0;
}
`

func survey(t *testing.T, s *analysis.Subject, loops ...string) *analysis.Survey {
	t.Helper()
	v, err := s.Survey(t.Context(), trace.Exact, loops, 10)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func page(t *testing.T, d *doc.Document) []byte {
	t.Helper()
	var html bytes.Buffer
	if err := render.Page(&html, d); err != nil {
		t.Fatal(err)
	}
	return html.Bytes()
}

func TestReport(t *testing.T) {
	subject := tracertest.Subject(t, stages)
	v := survey(t, subject, "12")
	d := reports.Report(v, false)

	t.Run("speedups are those of simulate", func(t *testing.T) {
		for _, trial := range slices.Concat(v.Scenarios, v.Processors) {
			answers, err := subject.Simulate(t.Context(), trial.Question)
			if err != nil || answers[0].Parallel != trial.Parallel {
				t.Errorf("%s takes %d ticks, but simulate gives %+v, %v", trial.Name, trial.Parallel, answers, err)
			}
		}
	})
	t.Run("summary", func(t *testing.T) {
		summary := reports.Summary(v)
		for i, want := range []string{"on 16 processors", "no dependence, led by test.c:4 in main", "inside it, test.c:10 in main waits for a flow on b (line 10 → 10)"} {
			if !strings.Contains(summary[i].String(), want) {
				t.Errorf("%q lacks %q", summary[i], want)
			}
		}
	})
	t.Run("source", func(t *testing.T) {
		listing, _ := doc.First[doc.Listing](d)
		verdicts := map[int]string{}
		for _, mark := range listing.Marks {
			verdicts[mark.Line] = mark.Text
		}
		if got := fmt.Sprint(verdicts); got != "map[4:doall 9:rename 10:doacross 11:reduction]" {
			t.Errorf("the margin has %s", got)
		}
		slices.SortFunc(listing.NeverRun, func(a, b doc.Range) int { return a.First - b.First })
		if got := fmt.Sprint(listing.NeverRun); got != "[{7 7} {13 13}]" {
			t.Errorf("the lines that never ran are %s", got)
		}
	})
	t.Run("in a browser", func(t *testing.T) {
		browser, figures := pagetest.Start(t), len(slices.Collect(doc.All[doc.Figure](d)))
		if figures < 9 {
			t.Errorf("only %d charts", figures)
		}
		for _, view := range []pagetest.View{{}, {Width: 380, Dark: true}, {NoScript: true}} {
			p := browser.Open(t, page(t, d), view)
			if p.Check(); !view.NoScript && render.ECharts() != nil && p.LiveCharts() != figures {
				t.Errorf("%+v: %d of %d charts are live", view, p.LiveCharts(), figures)
			}
			if text := pagetest.Eval[string](p, "document.body.innerText"); !strings.Contains(text, "<img src=x") || !strings.Contains(text, "test.c:12 made no trip") {
				t.Errorf("%+v: the page reads:\n%s", view, text)
			}
		}
	})
}

// A text trace stands in for the program, and for its own source, which spares a long compilation.
func TestReportOfManyLoops(t *testing.T) {
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, "loop stage_%d\n%send\n", i, strings.Repeat(fmt.Sprintf("iter\ntick %d\nread 8 8\ntick 2\nwrite 8 8\n", 1+i%97), 2))
	}
	source, err := tracefile.ReadText("many.trace", strings.NewReader(text.String()))
	if err != nil {
		t.Fatal(err)
	}
	source.Program().Sources = []trace.SourceFile{{File: "many.trace", Text: text.String()}}
	html := page(t, reports.Report(survey(t, analysis.NewSubject(source, tracertest.Machine(t))), false))
	if len(html) >= 5e6 {
		t.Errorf("the page has %d bytes", len(html))
	}
	p := pagetest.Start(t).Open(t, html, pagetest.View{})
	t.Logf("%d bytes, ready in %.0f ms", len(html), pagetest.Eval[float64](p, "performance.now()"))
	p.Check()
}
