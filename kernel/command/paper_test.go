package command

import (
	"bytes"
	"slices"
	"testing"

	"github.com/headroom/headroom/kernel/stale"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/render"
	"github.com/headroom/headroom/reports/render/pagetest"
)

func TestPaperReportInABrowser(t *testing.T) {
	session := newSession()
	defer session.Close()
	call := &Call{Session: session, Screen: silence{}, watch: stale.Begin()}
	call.program.declare(newFlags())
	defer call.cleanUp()
	small := map[string][]string{"compiler": {"1"}, "lisp": {"4"}, "minimizer": {"2"}, "gauss": {"6"}, "pcg": {"3"}, "flow": {"10"}, "fft": {"4"}, "invert": {"50"}}
	result, err := (&bench{call: call, asked: exhibits, bundledArgs: small}).report(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var ran []string
	for _, subject := range call.subjects {
		if ran = append(ran, subject.Program.Name); subject.Outcome.Failure != "" {
			t.Errorf("%s %s", subject.Program.Name, subject.Outcome.Failure)
		}
	}
	if want := []string{"compiler", "lisp", "minimizer", "gauss", "pcg", "flow", "sketch"}; !slices.Equal(ran, want) {
		t.Errorf("ran %v, want each of %v once", ran, want)
	}

	d := result.Document(false)
	var page bytes.Buffer
	if err := render.Page(&page, d); err != nil {
		t.Fatal(err)
	}
	browser := pagetest.Start(t)
	for _, view := range []pagetest.View{{}, {Width: 380, Dark: true}, {NoScript: true}} {
		tab := browser.Open(t, page.Bytes(), view)
		tab.Check()
		text := []byte(pagetest.Eval[string](tab, "document.body.innerText"))
		for _, e := range exhibits {
			for _, want := range []string{e.title, e.reading, e.line() + "."} {
				if !bytes.Contains(text, []byte(want)) {
					t.Errorf("%+v: the page lacks %q", view, want)
				}
			}
		}
		if charts := len(slices.Collect(doc.All[doc.Figure](d))); view == (pagetest.View{}) && render.ECharts() != nil && tab.LiveCharts() != charts {
			t.Errorf("%d of %d charts are live", tab.LiveCharts(), charts)
		}
	}
}
