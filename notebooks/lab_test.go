//go:build notebooks

package notebooks_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/headroom/headroom/reports/render/pagetest"
)

// startLab serves the desk on loopback, and returns the address of a notebook in it.
func (d desk) startLab() func(notebook string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		d.t.Fatal(err)
	}
	address, token := listener.Addr().(*net.TCPAddr), rand.Text()
	_ = listener.Close()
	var log bytes.Buffer
	lab := d.command("jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port="+strconv.Itoa(address.Port), "--ServerApp.port_retries=0",
		"--IdentityProvider.token="+token, "--LabApp.expose_app_in_browser=True",
		// These would ask the network for news, updates and extensions.
		"--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.extension_manager=readonly")
	lab.Stdout, lab.Stderr = &log, &log
	if err := lab.Start(); err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() {
		_ = lab.Process.Signal(syscall.SIGTERM)
		// Having stopped its kernels, JupyterLab may wait for ever on an idle thread of its own.
		defer time.AfterFunc(5*time.Second, func() { _ = lab.Process.Kill() }).Stop()
		if _ = lab.Wait(); d.t.Failed() {
			d.t.Log(log.String())
		}
	})
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		connection, err := net.Dial("tcp", address.String())
		if err == nil {
			_ = connection.Close()
			return func(notebook string) string {
				return fmt.Sprintf("http://%s/lab/tree/%s?token=%s", address, notebook, token)
			}
		}
		if time.Now().After(deadline) {
			d.t.Fatalf("JupyterLab did not start: %v", err)
		}
	}
}

func TestJupyterLab(t *testing.T) {
	d := newDesk(t)
	d.writeNotebook("run.ipynb", "%%c p\nint a[64];\nint main(void) { for (int i = 0; i < 64; i++) a[i] = i; }", "sweep")
	addressOf, browser := d.startLab(), pagetest.Start(t)

	const panel = `window.jupyterapp?.shell.currentWidget`
	page := browser.Visit(t, addressOf("run.ipynb"), pagetest.View{})
	page.Await(panel + `?.sessionContext?.session?.kernel?.status === 'idle'`)
	pagetest.Eval[bool](page, `jupyterapp.commands.execute('notebook:run-all-cells').then(() => true)`)
	page.Await(`document.querySelector('.jp-OutputArea .headroom .live svg path')`)
	// Highlighting gives a keyword an element of its own.
	page.Await(`[...document.querySelectorAll('.jp-CodeCell .cm-line span')].some(span => span.textContent === 'for')`)
	pagetest.Eval[bool](page, panel+`.context.save().then(() => true)`)

	// Jupyter trusts a notebook by a signature of its text, so a changed copy is a stranger's.
	saved, err := os.ReadFile(filepath.Join(d.folder, "run.ipynb"))
	if err != nil {
		t.Fatal(err)
	}
	d.write("foreign.ipynb", bytes.Replace(saved, []byte(`"sweep"`), []byte(`"sweep p"`), 1))
	page = browser.Visit(t, addressOf("foreign.ipynb")+"&reset", pagetest.View{})
	page.Await(panel + `?.context?.path === 'foreign.ipynb' && ` + panel + `.node.querySelector('.jp-OutputArea img')?.naturalWidth`)
	if pagetest.Eval[bool](page, panel+`.content.widgets[1].model.trusted || !!`+panel+`.node.querySelector('.live')`) {
		t.Error("the copy is trusted, so this shows nothing about untrusted notebooks")
	}
	page.Await(panel + `.node.querySelector('.jp-OutputArea img').clientHeight > 100`)
}
