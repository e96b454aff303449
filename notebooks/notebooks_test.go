//go:build notebooks

// Package notebooks_test runs the built binary under real Jupyter clients: make test-notebooks.
package notebooks_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A desk is a folder with the kernel installed, and none of the user's Jupyter settings.
type desk struct {
	t      *testing.T
	folder string
	env    []string
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	home := t.TempDir()
	d := desk{t, t.TempDir(), append(os.Environ(), "JUPYTER_PATH="+filepath.Join(home, "share", "jupyter"),
		"JUPYTER_DATA_DIR="+home, "JUPYTER_CONFIG_DIR="+home, "JUPYTER_RUNTIME_DIR="+home, "IPYTHONDIR="+home, "PYTHONDONTWRITEBYTECODE=1")}
	d.run(absolute(t, "../bin/headroom"), "kernel", "install", "--prefix", home)
	return d
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func (d desk) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = d.folder, d.env
	return cmd
}

func (d desk) run(name string, args ...string) string {
	d.t.Helper()
	out, err := d.command(name, args...).CombinedOutput()
	if err != nil {
		d.t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return string(out)
}

func (d desk) write(name string, content []byte) {
	d.t.Helper()
	if err := os.WriteFile(filepath.Join(d.folder, name), content, 0o600); err != nil {
		d.t.Fatal(err)
	}
}

func (d desk) writeNotebook(name string, cells ...string) {
	var list []string
	for i, cell := range cells {
		list = append(list, `{"cell_type": "code", "id": "c`+strconv.Itoa(i)+`", "metadata": {}, "outputs": [], "execution_count": null, "source": `+strconv.Quote(cell)+`}`)
	}
	d.write(name, []byte(`{"nbformat": 4, "nbformat_minor": 5, "cells": [`+strings.Join(list, ",")+`],
		"metadata": {"kernelspec": {"name": "headroom", "display_name": "headroom", "language": "headroom"}}}`))
}

// shown gives the text of an executed notebook's results, each of which must have HTML too.
func (d desk) shown(name string) (texts []string) {
	d.t.Helper()
	var notebook struct {
		Cells []struct {
			Outputs []struct{ Data map[string][]string }
		}
	}
	content, err := os.ReadFile(filepath.Join(d.folder, name))
	if err == nil {
		err = json.Unmarshal(content, &notebook)
	}
	if err != nil {
		d.t.Fatal(err)
	}
	for i, cell := range notebook.Cells {
		for _, output := range cell.Outputs {
			if output.Data["text/plain"] == nil || output.Data["text/html"] == nil {
				d.t.Errorf("cell %d of %s has an output that is not both text and HTML: %.200v", i+1, name, output)
			}
			texts = append(texts, strings.Join(output.Data["text/plain"], ""))
		}
	}
	return texts
}

var simulated = regexp.MustCompile(`sequential ticks +parallel ticks +speedup\n +[\d,]+ +([\d,]+)`)

// parallelTicks are the answers of a notebook's simulate commands, in order.
func parallelTicks(text string) (ticks []int) {
	for _, match := range simulated.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", ""))
		ticks = append(ticks, n)
	}
	return ticks
}

// A story is a parameter for papermill to change, and the claims of a notebook's prose.
var stories = map[string]struct {
	parameter, value, effect string
	holds                    func(text string, ticks []int) bool
}{
	"tour.ipynb": {"rows", "37", "37", func(text string, ticks []int) bool {
		return ticks[3] < slices.Min(ticks[:3]) && strings.Contains(text, "distance 8,")
	}},
	"blockers.ipynb": {"words", "53", "53", func(text string, ticks []int) bool {
		printed := regexp.MustCompile(`\d+ misspelt.*`).FindAllString(text, -1)
		near := func(a, b int) bool { return 10*max(a, b) < 11*min(a, b) }
		return len(printed) == 3 && len(slices.Compact(printed)) == 1 && near(ticks[0], ticks[1]) && 3*ticks[2] < 2*ticks[0] && near(ticks[2], ticks[3]) &&
			regexp.MustCompile(`split.c:\d+ +check +9\d.*reduction\n`).MatchString(text)
	}},
	"strategies.ipynb": {"costs", "0,19", "19", func(_ string, ticks []int) bool {
		return slices.Equal(ticks[:4], []int{16, 12, 24, 16})
	}},
	"pipelining.ipynb": {"procs", "7", "7 processors", func(text string, _ []int) bool {
		return regexp.MustCompile(`(?s)3/2 cycles an iteration.*below the 3 set.*below the 3/2 set.*3 cycles an iteration; optimal.*4 cycles an iteration; optimal.*` +
			`interchange +13\.0.*wavefront +1\.00.*Harmonic mean`).MatchString(text)
	}},
	"percolation.ipynb": {"procs", "7", "7", func(text string, _ []int) bool {
		var cycles []int
		for _, match := range regexp.MustCompile(`(?:choose|tally) takes ([\d,]+) cycles`).FindAllStringSubmatch(text, -1) {
			n, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", ""))
			cycles = append(cycles, n)
		}
		falls := func(list ...int) bool { return list[0] > list[1] && list[1] > list[2] }
		return len(cycles) == 7 && falls(cycles[1:]...) && falls(cycles[4:]...) && regexp.MustCompile(`(?s)met [1-9]\d* conflicts.*FFT16`).MatchString(text)
	}},
	"machine.ipynb": {"processors", "96", "96", func(text string, _ []int) bool {
		fine := regexp.MustCompile(`(?m)^fine .* ([\d.]+)×$`).FindAllStringSubmatch(text, -1)
		frozen, _ := strconv.ParseFloat(fine[1][1], 64)
		masked, _ := strconv.ParseFloat(fine[2][1], 64)
		return masked > 1.3*frozen && regexp.MustCompile(`best cluster size is (8|16|32):`).MatchString(text) && regexp.MustCompile(`(?m)^futures .* \d{3}×$`).MatchString(text)
	}},
	"quantization.ipynb": {"box", "2x3", "2x3", func(text string, _ []int) bool {
		var gains []float64
		for _, match := range regexp.MustCompile(`(?m)^in boxes of .* ([\d.]+)× +[\d,]+$`).FindAllStringSubmatch(text, -1) {
			gain, _ := strconv.ParseFloat(match[1], 64)
			gains = append(gains, gain)
		}
		return len(gains) == 2 && 2 < gains[0] && gains[0] < gains[1] && strings.Contains(text, "figure7 is wrong") &&
			regexp.MustCompile(`unwound 16 times .* 1\.00× `).MatchString(text)
	}},
	"larus.ipynb": {"program", "gauss", "Loops of gauss", func(text string, _ []int) bool {
		return len(regexp.MustCompile(`(?m)^Table \d+:`).FindAllString(text, -1)) == 10
	}},
}

func TestEveryNotebook(t *testing.T) {
	t.Parallel()
	names, _ := filepath.Glob("*.ipynb")
	if len(names) != len(stories) {
		t.Errorf("there are %d stories for the notebooks %v", len(stories), names)
	}
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			content, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			d.write(name, content)
			d.run("jupyter", "nbconvert", "--execute", "--to", "notebook", "--output", "converted.ipynb", name)
			text := strings.Join(d.shown("converted.ipynb"), "\n")
			if !story.holds(text, parallelTicks(text)) {
				t.Errorf("the results do not bear out the prose:\n%s", text)
			}
			if testing.Short() && name == "larus.ipynb" { // it takes as long as all the others
				return
			}
			d.run("papermill", "-l", "python", "-p", story.parameter, story.value, name, "milled.ipynb")
			effect := regexp.MustCompile(`(?m)(^| )` + story.effect + `( |$)`)
			if milled := strings.Join(d.shown("milled.ipynb"), "\n"); milled == text || !effect.MatchString(milled) {
				t.Errorf("%s = %s had no effect on:\n%s", story.parameter, story.value, milled)
			}
		})
	}
}

func TestACellAnswersAsTheShellDoes(t *testing.T) {
	d := newDesk(t)
	const line = "loops tour --sort speedup --top 5 -- 10"
	d.writeNotebook("same.ipynb", line)
	d.run("jupyter", "nbconvert", "--execute", "--inplace", "same.ipynb")
	if cell, shell := d.shown("same.ipynb"), d.run(absolute(t, "../bin/headroom"), strings.Fields(line)...); cell[0]+"\n" != shell {
		t.Errorf("the cell shows\n%s\nand the shell\n%s", cell[0], shell)
	}
}

func TestAnErrorStopsTheClients(t *testing.T) {
	d := newDesk(t)
	d.writeNotebook("bad.ipynb", "%%c bad\nint main(void) {\n  oops;\n}", "programs -o later.csv")
	for _, client := range []string{"jupyter nbconvert --execute --to html bad.ipynb", "papermill bad.ipynb out.ipynb"} {
		words := strings.Fields(client)
		if out, err := d.command(words[0], words[1:]...).CombinedOutput(); err == nil || !strings.Contains(string(out), "bad.c:3:3: error") {
			t.Errorf("%s: %v\n%s", client, err, out)
		}
	}
	if _, err := os.Stat(filepath.Join(d.folder, "later.csv")); err == nil {
		t.Error("a later cell ran")
	}
}

func TestProtocol(t *testing.T) {
	t.Log(newDesk(t).run("python", absolute(t, "testdata/protocol.py"), "-v"))
}
