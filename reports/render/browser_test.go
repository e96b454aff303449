// Tests of pages and notebook cells in a real browser.

package render_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/render"
	"github.com/headroom/headroom/reports/render/pagetest"
)

func TestInBrowser(t *testing.T) {
	browser := pagetest.Start(t)
	for _, c := range []struct {
		name string
		test func(*testing.T, *pagetest.Browser)
	}{
		{"views", testViews}, {"hostile text", testHostileText}, {"sorting", testSorting}, {"zooming", testZooming},
		{"large page", testLargePage}, {"notebook", testNotebook}, {"checker", testChecker},
	} {
		t.Run(c.name, func(t *testing.T) { c.test(t, browser) })
	}
}

func open(t *testing.T, b *pagetest.Browser, d *doc.Document) *pagetest.Page {
	t.Helper()
	return b.Open(t, []byte(rendered(t, render.Page, d)), pagetest.View{})
}

func needECharts(t *testing.T) {
	t.Helper()
	if render.ECharts() == nil {
		t.Skipf("built without assets/%s", render.EChartsName)
	}
}

// expect compares the value of a JavaScript expression, as a string.
func expect(t *testing.T, p *pagetest.Page, expression, want string) {
	t.Helper()
	if got := pagetest.Eval[string](p, "String(("+expression+"))"); got != want {
		t.Errorf("%s\n\tis %q, want %q", expression, got, want)
	}
}

// pointAt moves the mouse to the middle of the element that an expression gives.
func pointAt(t *testing.T, p *pagetest.Page, element string) (x, y float64) {
	t.Helper()
	at := pagetest.Eval[[]float64](p, `(e => { e.scrollIntoView({block: 'center'}); const r = e.getBoundingClientRect(); return [r.x + r.width / 2, r.y + r.height / 2] })(`+element+`)`)
	if err := chromedp.Do(p.Context(), chromedp.MouseEvent("mouseMoved", at[0], at[1])); err != nil {
		t.Fatal(err)
	}
	return at[0], at[1]
}

const (
	rowsInSight = `[...document.querySelectorAll('.scroll > table > tbody')].filter(row => row.checkVisibility())`
	firstCells  = rowsInSight + `.map(row => row.rows[0].cells[0].textContent)`
)

func sortBy(column int) string {
	return fmt.Sprintf(`document.querySelectorAll('th button')[%d].click(), `, column)
}

func filterBy(text string) string {
	return fmt.Sprintf(`Object.assign(document.querySelector('input'), {value: %q}).oninput(), `, text)
}

func testViews(t *testing.T, b *pagetest.Browser) {
	d := sampleReport()
	d.Add(awkwardFigures()...)
	page := []byte(rendered(t, render.Page, d))
	for _, view := range []pagetest.View{{}, {Dark: true, Width: 380}, {Print: true}, {NoScript: true, Width: 380}} {
		p := b.Open(t, page, view)
		p.Check()
		figures := len(slices.Collect(doc.All[doc.Figure](d)))
		stills := 0
		if view.NoScript || view.Print || render.ECharts() == nil {
			stills = figures
		} else if p.LiveCharts() != figures {
			t.Errorf("%+v: %d of %d charts are live", view, p.LiveCharts(), figures)
		}
		expect(t, p, `[...document.images].filter(still => still.checkVisibility()).length`, fmt.Sprint(stills))
	}
}

func testHostileText(t *testing.T, b *pagetest.Browser) {
	d := hostileReport(hostileTexts[0])
	d.Add(hostileReport(strings.Join(hostileTexts[1:], "")).Blocks...)
	p := open(t, b, d)
	if render.ECharts() != nil {
		pointAt(t, p, `document.querySelectorAll('.live')[2]`)
		p.Await(`[...document.querySelectorAll('.live > div + div')].some(tip => tip.textContent.includes('onerror'))`)
	}
	p.Check()
	expect(t, p, `[window.ran, document.querySelectorAll('.evil').length]`, ",0")
	for _, place := range []string{"title", "h1", "h2", "dt", "summary", "th", "td", "pre", ".v"} {
		expect(t, p, `document.querySelector('`+place+`').textContent`, hostileTexts[0])
	}
}

func testSorting(t *testing.T, b *pagetest.Browser) {
	p := open(t, b, doc.New("", sampleLoops()))
	for _, column := range []int{0, 2, 3, 4, 5, 6} {
		sorted, err := sampleLoops().Sorted(loopTable().Columns[column].Name, doc.Natural)
		if err != nil {
			t.Fatal(err)
		}
		var want []string
		for _, row := range sorted.Rows {
			want = append(want, row.Cell(0).Raw())
		}
		expect(t, p, sortBy(column)+firstCells, strings.Join(want, ","))
	}
	expect(t, p, sortBy(6)+rowsInSight+`.map(row => row.rows.length)`, "1,2,2,1,1")
	p.Check()
}

func testZooming(t *testing.T, b *pagetest.Browser) {
	needECharts(t)
	p := open(t, b, doc.New("", sampleFigures()[0]))
	const labels = `[...document.querySelectorAll('.live text')]`
	x, y := pointAt(t, p, labels+`.find(label => label.textContent.endsWith(':100'))`)
	if err := chromedp.Do(p.Context(), chromedp.MouseClickXY(x, y)); err != nil {
		t.Fatal(err)
	}
	p.Await(labels + `.some(label => label.textContent.endsWith('a_rather_long_name.c:100'))`)
	p.Check()
}

func testLargePage(t *testing.T, b *pagetest.Browser) {
	page := []byte(rendered(t, render.Page, largeReport(5000)))
	if len(page) > 5e6 {
		t.Errorf("5,000 loops take %d bytes", len(page))
	}
	p := b.Open(t, page, pagetest.View{})
	t.Logf("%d bytes, ready in %.0f ms", len(page), pagetest.Eval[float64](p, "performance.now()"))
	expect(t, p, rowsInSight+".length", "25")
	// Only the details name this variable, and those of so late a row were packed.
	expect(t, p, filterBy("GRID4999 flow")+firstCells, "solver49.c:596")
	expect(t, p, rowsInSight+`[0].querySelectorAll('.d div').length`, "3")
	// A mark in the source leads to its row even when the filter hides that.
	expect(t, p, `document.querySelectorAll('.listing a')[4000].click(), `+firstCells, "solver40.c:2,solver49.c:596")
	expect(t, p, filterBy("")+sortBy(2)+sortBy(2)+firstCells+"[0]", "solver49.c:596")
	p.Check()
}

func testNotebook(t *testing.T, b *pagetest.Browser) {
	needECharts(t)
	cell := rendered(t, render.Fragment, sampleReport())
	routes := http.NewServeMux()
	routes.HandleFunc("/user/kernelspecs/headroom/"+render.EChartsName, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(render.ECharts())
	})
	for path, head := range map[string]string{
		"/lab":      `<script id="jupyter-config-data" type="application/json">{"baseUrl": "/user/"}</script>`,
		"/exported": "",
	} {
		routes.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, `<!DOCTYPE html><meta charset=utf-8><link rel=icon href="data:,">`+head+`<h2>outside</h2>`+cell+cell)
		})
	}
	server := httptest.NewServer(routes)
	defer server.Close()

	lab := b.Visit(t, server.URL+"/lab", pagetest.View{})
	if faults := lab.Faults(); len(faults) != 1 || !strings.HasSuffix(faults[0], render.EChartsName) || lab.LiveCharts() != 2*len(sampleFigures()) {
		t.Errorf("want one request and every chart live; got %q and %d", faults, lab.LiveCharts())
	}
	expect(t, lab, `getComputedStyle(document.querySelector('h2')).fontSize`, "24px")
	expect(t, lab, `(cell => (cell.querySelector('a').click(), cell.querySelectorAll('.found').length))(document.querySelectorAll('.headroom')[1])`, "1")

	exported := b.Visit(t, server.URL+"/exported", pagetest.View{})
	exported.Check()
	if exported.LiveCharts() != 0 {
		t.Error("an exported notebook should keep its stills")
	}
}

func testChecker(t *testing.T, b *pagetest.Browser) {
	p := b.Open(t, []byte(`<div class=headroom><div class=plot><img src=missing.png></div><a href=#nowhere>x</a></div><script>throw Error('oops')</script>`), pagetest.View{})
	faults := strings.Join(p.Faults(), "\n")
	for _, want := range []string{"has no still", "broken link", "oops", "request: file:"} {
		if !strings.Contains(faults, want) {
			t.Errorf("the checker missed %q in:\n%s", want, faults)
		}
	}
}
