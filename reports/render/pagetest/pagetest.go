// Package pagetest opens pages in a real browser, for tests.
//
//	pagetest.Start(t).Open(t, html, pagetest.View{}).Check()
package pagetest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const patience = 2 * time.Minute

// A Browser is a headless Chromium that ends with the test that started it.
type Browser struct{ ctx context.Context }

// Start starts a browser, or skips the test if there is none on PATH.
func Start(t testing.TB) *Browser {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	found := slices.IndexFunc(names, func(name string) bool {
		_, err := exec.LookPath(name)
		return err == nil
	})
	if found < 0 {
		t.Skipf("this test needs a browser: none of %s is on PATH", strings.Join(names, ", "))
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(names[found]), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Chromium refuses to start as root with its sandbox.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	// The test's own context ends before cleanups run, which would kill the browser rather than close it.
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(release)
	ctx, closeBrowser := chromedp.NewContext(allocator)
	t.Cleanup(closeBrowser)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting %s: %v", names[found], err)
	}
	return &Browser{ctx}
}

// A View is a reader's circumstances. The zero View is a light, wide screen.
type View struct {
	Width    int // in CSS pixels
	Dark     bool
	Print    bool
	NoScript bool
}

// A Page is an open tab. Its methods fail the test if the browser does.
type Page struct {
	t   testing.TB
	ctx context.Context

	mu         sync.Mutex
	complaints []string // from the console
	requests   []string
}

// Open shows html from a file, as a reader would.
func (b *Browser) Open(t testing.TB, html []byte, view View) *Page {
	t.Helper()
	file := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(file, html, 0o600); err != nil {
		t.Fatal(err)
	}
	return b.Visit(t, (&url.URL{Scheme: "file", Path: file}).String(), view)
}

// Visit loads an address, and waits until its charts and tables are ready.
func (b *Browser) Visit(t testing.TB, address string, view View) *Page {
	t.Helper()
	tab, closeTab := chromedp.NewContext(b.ctx)
	t.Cleanup(closeTab)
	ctx, cancel := context.WithTimeout(tab, patience)
	t.Cleanup(cancel)
	p := &Page{t: t, ctx: ctx}
	p.must(chromedp.Listen(ctx, p.record))

	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "light"}}}
	if view.Dark {
		media.Features[0].Value = "dark"
	}
	if view.Print {
		media.Media = "print"
	}
	if view.Width == 0 {
		view.Width = 1100
	}
	_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, media)
	p.must(err)
	_, err = chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: view.NoScript})
	p.must(err)
	p.must(chromedp.Do(ctx, chromedp.EmulateViewport(int64(view.Width), 900), chromedp.Navigate(address)))
	p.Await(`!document.querySelector('.headroom [aria-busy]')`)
	return p
}

func (p *Page) record(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		p.complaints = append(p.complaints, (&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
	case *runtime.EventConsoleAPICalled:
		if e.Type == "error" || e.Type == "warning" {
			text := string(e.Type)
			for _, arg := range e.Args {
				text += " " + string(arg.Value) + arg.Description
			}
			p.complaints = append(p.complaints, text)
		}
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" {
			p.complaints = append(p.complaints, e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, "data:") {
			p.requests = append(p.requests, e.Request.URL)
		}
	}
}

func (p *Page) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("browser: %v", err)
	}
}

// Eval returns the value of a JavaScript expression. It works in a NoScript view too.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("evaluating %s: %v", expression, err)
	}
	return value
}

// Await waits until a JavaScript condition holds.
func (p *Page) Await(condition string) {
	p.t.Helper()
	for !Eval[bool](p, "!!("+condition+")") {
		time.Sleep(10 * time.Millisecond)
	}
}

// Context drives the tab with chromedp, for what Eval cannot do.
func (p *Page) Context() context.Context { return p.ctx }

// A chart that is in sight must be a picture that loaded, or a live drawing with something in it.
const findLayoutFaults = `(() => {
	const faults = [], page = document.documentElement;
	document.querySelectorAll('.headroom .plot').forEach((plot, i) => {
		const still = plot.querySelector('img'), live = plot.querySelector('.live');
		if (!still?.naturalWidth) faults.push('chart ' + (i + 1) + ' has no still');
		if (!plot.checkVisibility()) return;
		const blank = live?.checkVisibility() && !live.querySelector('svg path, svg text');
		if (blank || plot.clientHeight < 20) faults.push('chart ' + (i + 1) + ' is empty');
	});
	for (const link of document.querySelectorAll('.headroom a'))
		if (!document.getElementById(link.hash.slice(1))) faults.push('broken link: ' + link.textContent);
	if (page.scrollWidth > page.clientWidth) faults.push('the page scrolls sideways');
	return faults;
})()`

// Faults lists what is wrong so far: console errors, requests after the page's
// own, empty charts, broken links, and a page wider than its window.
func (p *Page) Faults() []string {
	p.t.Helper()
	faults := Eval[[]string](p, findLayoutFaults)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, complaint := range p.complaints {
		faults = append(faults, "console: "+complaint)
	}
	for _, request := range p.requests[min(1, len(p.requests)):] {
		faults = append(faults, fmt.Sprintf("request: %.200s", request))
	}
	return faults
}

// Check fails the test for each of the page's Faults.
func (p *Page) Check() {
	p.t.Helper()
	for _, fault := range p.Faults() {
		p.t.Error(fault)
	}
}

// LiveCharts is how many stills have been replaced by live charts.
func (p *Page) LiveCharts() int {
	p.t.Helper()
	return Eval[int](p, `document.querySelectorAll('.headroom .live').length`)
}
