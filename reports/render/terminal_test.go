// Tests of terminal text.

package render_test

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/render"
)

var colorCode = regexp.MustCompile("\x1b\\[[0-9;]+m")

func TestTerminalBlocks(t *testing.T) {
	for name, c := range map[string]struct {
		block doc.Block
		width int
		want  string
	}{
		"table": {sampleLoops().Top(4), 0, `
loop        function   time  invocations  mean trips  speedup  verdict
heat.c:9    relax     71.4%        1,200         998    1.04×  doacross
  │ Each iteration waits for u[i-1] from the one before.
  │ flow on u: line 12 → 10, 1,196,400 times
  │ anti on t: line 12 → 11, 1,196,400 times
heat.c:20   norm      22.1%        1,200       1,000     412×  reduction
  │ Needs reduction(+:sum).
heat.c:100  smooth     6.0%           12        12.5    12.3×  rename
init.c:4    初期化     0.5%            1       1,000   1,000×  doall
1 more row not shown.
`},
		"narrow table": {&doc.Table{Columns: loopTable().Columns, Rows: sampleLoops().Rows[2:3]}, 44, `
                   mean
loop        time  trips  speedup  verdict
heat.c:100  6.0%   12.5    12.3×  rename
`},
		"listing": {sampleListing().Around(1), 0, `
heat.c
  not run  8              puts("too short"); // for a stencil
 doacross  9          for (int i = 1; i < n - 1; i++) {
          10 ╭──>         double left = u[i - 1];
             │            ^ flow u (line 12 → 10)
          11 │╭─>         t = left + u[i + 1];
             ││           ^ anti t (line 12 → 11)
          12 ╰┴──         u[i] = t / 2;
          13          }
           ⋮
  not run 19              return 0;
reduction 20          for (int i = 0; i < n; i++)
          21  ↻─>         sum += u[i] * u[i];
                          ^ flow sum (this line)
          22          return sum;
`},
		"bars": {sampleFigures()[2], 25, `
Iteration costs.
ticks   iterations
1            0
2–3      1,200 ▎
4–7     14,000 ██▊
8–15    52,000 ██████████
16–31   31,000 ██████
32–63    8,000 █▋
64–127     900 ▎
≥128        12 ▏
`},
		"other figure": {sampleFigures()[3], 0, "\nFigure: Speedup by processor count. (-o FILE.html draws it)\n"},
	} {
		if got := "\n" + rendered(t, render.Terminal{Width: c.width}.Render, doc.New("", c.block)); got != c.want {
			t.Errorf("%s: got%swant%s", name, got, c.want)
		}
	}
}

func TestTerminalFitsItsWidthAndKeepsValues(t *testing.T) {
	d := sampleReport()
	d.Add(awkwardFigures()...)
	for width := 36; width <= 100; width += 4 {
		text := rendered(t, render.Terminal{Width: width}.Render, d)
		for line := range strings.Lines(text) {
			if display.Width(strings.TrimSuffix(line, "\n")) > width {
				t.Errorf("wider than %d: %s", width, line)
			}
		}
		if strings.Count(text, "1,196,400") != 2 {
			t.Errorf("a number was lost at width %d", width)
		}
	}
}

func TestAnyTextSurvivesAnyWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := hostileReport(rapid.String().Draw(t, "text"))
		var out strings.Builder
		err := render.Terminal{Width: rapid.IntRange(1, 60).Draw(t, "width")}.Render(&out, d)
		if text := out.String(); err != nil || !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r\x00") {
			t.Fatalf("got %q, %v", text, err)
		}
	})
}

func TestColorChangesNothingElse(t *testing.T) {
	plain := rendered(t, render.Terminal{Width: 80}.Render, sampleReport())
	colored := rendered(t, render.Terminal{Width: 80, Color: true}.Render, sampleReport())
	if !strings.Contains(colored, "\x1b[31mdoacross\x1b[0m") || colorCode.ReplaceAllString(colored, "") != plain {
		t.Errorf("with colour:\n%s\nwithout:\n%s", colored, plain)
	}
}

func TestCrowdedAndStrayLinksKeepTheirNotes(t *testing.T) {
	listing := doc.Listing{File: "a.c", Source: strings.Repeat("x;\n", 20), Marks: []doc.Mark{{Line: 99, Text: "lost"}}}
	for from := 2; from <= 25; from++ {
		listing.Links = append(listing.Links, doc.Link{From: from, To: 1, Label: "flow"})
	}
	if text := rendered(t, render.Terminal{}.Render, doc.New("", listing)); strings.Count(text, "^ flow") != 24 || strings.Count(text, "╰") != 6 {
		t.Errorf("want 24 notes and 6 arcs:\n%s", text)
	}
}
