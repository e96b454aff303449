// Tests that hold for every format, above all that hostile text stays text.

package render_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"html"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/doc/display"
	"github.com/headroom/headroom/reports/render"
)

var hostileTexts = []string{
	`</script></style></pre>"'><img class=evil src=x onerror="window.ran=1"><!--`,
	`__f__window.ran=1__f__ {a|b} {{.}} %s`,
	"\x1b[2J\x1b]0;title\a\r\x00\u009b\u202e\uffff\xff two\nlines\t",
	`=1+1`, ` @SUM(A1)`, `-2+3,"x"`,
	`[1em]\input{missing}\end{document} $&%#_^~ ^^5c 中é`,
	"# a | b ``` *c* [d](e) <f> www.g.test &amp; \\", "1. x", "---", "",
}

var textFormats = map[string]render.Renderer{
	"terminal": render.Terminal{Width: 60}.Render, "csv": render.CSV, "markdown": render.Markdown,
	"latex": render.LaTeX, "page": render.Page, "fragment": render.Fragment,
}

func TestOutputIsPrintableAndRepeatable(t *testing.T) {
	d := hostileReport(strings.Join(hostileTexts, ""))
	for name, format := range textFormats {
		out := rendered(t, format, d)
		if i := strings.IndexFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); i >= 0 || !utf8.ValidString(out) {
			t.Errorf("%s is not printable at byte %d", name, i)
		}
		if out != rendered(t, format, d) {
			t.Errorf("%s differs from one run to the next", name)
		}
	}
}

func TestCSVHoldsRawValues(t *testing.T) {
	got := rendered(t, render.CSV, doc.New("", doc.Plain("before"), &doc.Table{Columns: loopTable().Columns, Rows: slices.Delete(sampleLoops().Rows, 2, 4)[1:]}))
	want := "loop,function,time,invocations,mean trips,speedup,verdict,details\n" +
		"heat.c:20,norm,0.221,1200,1000,412.3,reduction,Needs reduction(+:sum).\n" +
		"main.c:31,main,0.0001,1,1,,unknown,\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestCSVHasNoFormulas(t *testing.T) {
	for _, s := range hostileTexts {
		records, err := csv.NewReader(strings.NewReader(rendered(t, render.CSV, hostileReport(s)))).ReadAll()
		if err != nil || len(records) != 3 || records[1][2] != "-1" {
			t.Fatalf("%q gave %q, %v", s, records, err)
		}
		for _, field := range slices.Concat(records...) {
			if field != "-1" && strings.IndexAny(strings.TrimSpace(field), "=+-@") == 0 {
				t.Errorf("%q is a formula", field)
			}
		}
	}
}

func TestMarkdownKeepsItsStructure(t *testing.T) {
	tag, inline := regexp.MustCompile(`<[^ >]+`), []string{"<code", "</code", "<strong", "</strong"}
	parse := func(s string) (tags []string, text string) {
		var out bytes.Buffer
		source := rendered(t, render.Markdown, hostileReport(s))
		if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(source), &out); err != nil {
			t.Fatal(err)
		}
		tags = slices.DeleteFunc(tag.FindAllString(out.String(), -1), func(tag string) bool { return slices.Contains(inline, tag) })
		return tags, html.UnescapeString(out.String())
	}
	want, _ := parse("tame")
	for _, s := range slices.DeleteFunc(slices.Clone(hostileTexts), func(s string) bool { return s == "" }) {
		tags, text := parse(s)
		if !slices.Equal(tags, want) || !strings.Contains(text, "<td>"+strings.TrimSpace(display.Line(s))+"</td>") {
			t.Errorf("%q changed the markup:\n%.3000s", s, text)
		}
	}
}

func TestLaTeXEscapesCommands(t *testing.T) {
	out := rendered(t, render.LaTeX, hostileReport(`\input{missing}\end{document}`))
	if strings.Contains(out, `\input`) || strings.Count(out, `\end{document}`) != 1 {
		t.Error("a command in a name reached the LaTeX")
	}
}

func TestLaTeXCompiles(t *testing.T) {
	if exec.Command("kpsewhich", "pgf.sty", "booktabs.sty", "lmodern.sty").Run() != nil {
		t.Skip("this test needs pdflatex with pgf, booktabs and lmodern")
	}
	d := sampleReport()
	d.Add(awkwardFigures()...)
	d.Add(hostileReport(strings.Join(hostileTexts, "")).Blocks...)
	compile := exec.Command("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "-draftmode", "report.tex")
	compile.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(compile.Dir, "report.tex"), []byte(rendered(t, render.LaTeX, d)), 0o600); err != nil {
		t.Fatal(err)
	}
	if log, err := compile.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, log[max(0, len(log)-1500):])
	}
}

func TestHighlighting(t *testing.T) {
	for _, c := range []struct{ file, source, want string }{
		{"a.c", `for (;;) fork("if /*"); // do`, `<b>for</b> (;;) fork(<span>"if /*"</span>); <em>// do</em>`},
		{"a.c", "/* open\nif */ if", "<em>if */</em> <b>if</b>"},
		{"a.cpp", "#pragma omp for", "<b>#pragma omp for</b>"},
		{"a.f90", "call f ! Do", "<b>call</b> f <em>! Do</em>"},
		{"a.f", "      DO 10\nC     do", "<em>C     do</em>"},
		{"a.trace", "for <x>", "for &lt;x&gt;"},
	} {
		if out := rendered(t, render.Fragment, doc.New("", doc.Listing{File: c.file, Source: c.source})); !strings.Contains(out, "</i>"+c.want+"\n") {
			_, listing, _ := strings.Cut(out, "<pre")
			t.Errorf("%s: want %s in %s", c.file, c.want, listing)
		}
	}
}

func TestForFile(t *testing.T) {
	for name, want := range map[string]string{"a.HTML": "<!DOCTYPE", "a.md": "# ", "a.tex": `\documentclass`, "a.csv": "loop,", "a.svg": "<?xml"} {
		format, err := render.ForFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if out := rendered(t, format, sampleReport()); !strings.HasPrefix(out, want) {
			t.Errorf("%s starts %.20q", name, out)
		}
	}
	for name, want := range map[string]error{"a.csv": render.ErrNoTable, "a.png": render.ErrNoFigure} {
		if format, _ := render.ForFile(name); !errors.Is(format(io.Discard, doc.New("")), want) {
			t.Errorf("an empty document as %s should give %q", name, want)
		}
	}
	if _, err := render.ForFile("a.doc"); err == nil || !strings.Contains(err.Error(), ".html") {
		t.Errorf("an unknown extension gave %v, which should list the known ones", err)
	}
}
