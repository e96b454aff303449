package command

// These tests run cells without Jupyter. Package notebooks has those with real clients.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/headroom/headroom/kernel/jupyter"
	"github.com/headroom/headroom/reports/doc"
	"github.com/headroom/headroom/reports/render"
)

// A recorder is a cell's screen, which also notes what work was done.
type recorder struct {
	bytes.Buffer
	mutex         sync.Mutex
	compiled, ran bool
}

func (r *recorder) Show(d *doc.Document) error { return render.Terminal{}.Render(r, d) }
func (r *recorder) Text() io.Writer            { return r }
func (r *recorder) Warn(string)                {}
func (r *recorder) markdown(text string)       { r.WriteString(text) }
func (r *recorder) value(text string)          { r.WriteString(text) }

func (r *recorder) Progress(message string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.compiled, r.ran = r.compiled || strings.HasSuffix(message, "compiling"), r.ran || strings.Contains(message, "pass")
}

type testNotebook struct {
	*notebook
	t *testing.T
}

// openNotebook works in a folder of its own, and checks in the end that the session left no files.
func openNotebook(t *testing.T) testNotebook {
	t.Chdir(t.TempDir())
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	session := newSession()
	t.Cleanup(func() {
		session.Close()
		if left, _ := os.ReadDir(temporary); len(left) > 0 {
			t.Errorf("the session left %v", left)
		}
	})
	return testNotebook{newNotebook(session), t}
}

func (n testNotebook) cell(code string) *recorder {
	n.t.Helper()
	var r recorder
	if err := n.run(n.t.Context(), code, &r); err != nil {
		n.t.Fatalf("%s: %v", code, err)
	}
	return &r
}

func (n testNotebook) fails(code, want string) {
	n.t.Helper()
	failure, ok := errors.AsType[*jupyter.Error](n.run(n.t.Context(), code, &recorder{}))
	if !ok || !strings.Contains(strings.Join(failure.Traceback, "\n"), want) {
		n.t.Errorf("%q: got %+v, want an error with %q", code, failure, want)
	}
}

// write lets a moment pass, since a file that is as new as a run puts that run in doubt.
func (n testNotebook) write(name, text string) {
	n.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		n.t.Fatal(err)
	}
	time.Sleep(30 * time.Millisecond)
}

type loopRow struct {
	Name, Function string
	Iterations     int
	Speedup        float64
}

func (n testNotebook) loopsOf(r *recorder) []loopRow {
	n.t.Helper()
	var answer struct{ Loops []loopRow }
	if err := json.Unmarshal(r.Bytes(), &answer); err != nil {
		n.t.Fatalf("%v in %s", err, r)
	}
	return answer.Loops
}

// trips asks about a program of one loop.
func (n testNotebook) trips(line string, want int) *recorder {
	n.t.Helper()
	r := n.cell(strings.Replace(line, "loops", "loops --json", 1))
	if loops := n.loopsOf(r); len(loops) != 1 || loops[0].Iterations != want {
		n.t.Fatalf("%s: got %+v, want one loop of %d trips", line, loops, want)
	}
	return r
}

// counting is a program whose one loop makes as many trips as an expression says.
func counting(prelude, trips string) string {
	return "#include <stdio.h>\n#include <stdlib.h>\n" + prelude + "\nint a[99];\n" +
		"int number(FILE *f) { int n = 1; if (f) fscanf(f, \"%d\", &n); return n; }\n" +
		"int main(int argc, char **argv) { int n = " + trips + ";\n  for (int i = 0; i < n; i++) a[i] = i;\n}\n"
}

func TestAnswersAreKeptUntilTheirPremisesChange(t *testing.T) {
	rewrite := func(name, text string) func(testNotebook) { return func(n testNotebook) { n.write(name, text) } }
	header := counting(`#include "sub/size.h"`, "SIZE")
	for name, c := range map[string]struct {
		files      map[string]string
		line       string
		change     func(testNotebook)
		recompiles bool
	}{
		"source": {map[string]string{"p.c": counting("", "1")}, "loops p.c", rewrite("p.c", counting("", "7")), true},
		"header": {map[string]string{"p.c": header, "sub/size.h": "#define SIZE 1"}, "loops p.c", rewrite("sub/size.h", "#define SIZE 7"), true},
		"header that shadows another": {map[string]string{"p.c": header, "late/sub/size.h": "#define SIZE 1", "early/sub/other": ""},
			"loops p.c -I early -I late", rewrite("early/sub/size.h", "#define SIZE 7"), true},
		"header in a folder that was missing": {map[string]string{"p.c": header, "late/sub/size.h": "#define SIZE 1"},
			"loops p.c --cflags '-Iearly -Ilate'", rewrite("early/sub/size.h", "#define SIZE 7"), true},
		"header above the source": {map[string]string{"a/src/p.c": counting(`#include "../size.h"`, "SIZE"), "b/size.h": "#define SIZE 1", "b/inc/other": ""},
			"loops a/src/p.c -I b/inc", rewrite("a/size.h", "#define SIZE 7"), true},
		"optional header": {map[string]string{"p.c": counting("", "1;\n#if __has_include(\"big.h\")\nn = 7;\n#endif\n")}, "loops p.c", rewrite("big.h", ""), true},
		"stdin":           {map[string]string{"p.c": counting("", "number(stdin)"), "in": "1"}, "loops p.c --stdin in", rewrite("in", "7"), false},
		"opened file, with its size and time kept": {map[string]string{"p.c": counting("", `number(fopen("in", "r"))`), "in": "1"}, "loops p.c", func(n testNotebook) {
			info, _ := os.Stat("in")
			n.write("in", "7")
			_ = os.Chtimes("in", info.ModTime(), info.ModTime())
		}, false},
		"file that was missing": {map[string]string{"p.c": counting("", `number(fopen("in", "r"))`)}, "loops p.c", rewrite("in", "7"), false},
		"environment": {map[string]string{"p.c": counting("", `getenv("BIG") ? 7 : 1`)}, "loops p.c",
			func(n testNotebook) { n.t.Setenv("BIG", "1") }, true},
		"text trace": {map[string]string{"p.trace": "loop a\niter\ntick 1\nend\n"}, "loops p.trace",
			rewrite("p.trace", "loop a\n"+strings.Repeat("iter\ntick 1\n", 7)+"end\n"), false},
	} {
		t.Run(name, func(t *testing.T) {
			n := openNotebook(t)
			for file, text := range c.files {
				n.write(file, text)
			}
			n.trips(c.line, 1)
			n.write("unrelated.ipynb", "")
			if r := n.trips(c.line, 1); r.ran || r.compiled {
				t.Errorf("nothing changed, but ran is %t and compiled %t", r.ran, r.compiled)
			}
			c.change(n)
			if r := n.trips(c.line, 7); r.compiled != c.recompiles {
				t.Errorf("compiled is %t", r.compiled)
			}
		})
	}
}

func TestALibraryThatChangesIsLinkedAgain(t *testing.T) {
	n := openNotebook(t)
	n.cell("%%c p\n" + counting("extern int size;", "size"))
	for _, size := range []int{1, 7} {
		n.write("lib/size.c", fmt.Sprintf("int size = %d;", size))
		if out, err := exec.Command("sh", "-c", `cd lib && "$0" -fPIC -c size.c && ar rcs libsize.a size.o`, n.session.tools.Clang).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		n.write("pause", "")
		n.trips("loops -L lib -l size", size)
		if n.trips("loops", size).ran {
			t.Error("it ran again")
		}
	}
}

func TestWhatCannotBeWatchedRunsAgain(t *testing.T) {
	n := openNotebook(t)
	n.cell("%%c counter\n" + counting("", `number(fopen("runs", "r")); fprintf(fopen("runs", "w"), "%d", n + 1)`))
	for runs := 1; runs <= 3; runs++ {
		n.trips("loops", runs)
		n.write("pause", "")
	}
	n.cell("%%c eater\n" + counting("", `number(fopen("runs", "r")); remove("runs")`))
	n.trips("loops", 4)
	n.trips("loops", 1)

	n.cell("%%c asker\n" + counting("#include <unistd.h>", `access("big", F_OK) ? 1 : 7`))
	n.trips("loops", 1)
	n.write("big", "")
	n.trips("loops", 7)

	n.cell("%%c pointer\n" + counting("#include <unistd.h>\nint (*ask)(const char *, int) = access;", `ask("bigger", F_OK) ? 1 : 8`))
	n.trips("loops", 1)
	n.write("bigger", "")
	n.trips("loops", 8)
	n.cell("%%c opener\n" + counting("FILE *(*opens)(const char *, const char *) = fopen;", `opens("biggest", "r") ? 9 : 1`))
	n.trips("loops", 1)
	n.write("biggest", "")
	n.trips("loops", 9)
	n.cell("%%c own\n" + counting("int five(void) { return 5; }\nint (*ask)(void) = five;", "ask()"))
	if n.trips("loops", 5); n.cell("loops").ran {
		t.Error("a call of the program's own through a pointer made it run again")
	}

	n.cell("%%c plain\n" + counting("", "number(stdin)"))
	for _, line := range []string{"loops --stdin /dev/null", "loops plain --stdout out.txt", "trace plain -o out.hrt", "loops plain --rerun"} {
		if n.cell(line); !n.cell(line).ran {
			t.Errorf("%s did not run again", line)
		}
	}
}

func TestOneRunServesEveryView(t *testing.T) {
	n := openNotebook(t)
	all := n.loopsOf(n.cell("loops tour --json -- 4"))
	for _, line := range []string{"loops", "loops tour --all -- 4", "loops --csv --top 1", "loops -o out.md --sort trips"} {
		if n.cell(line).ran {
			t.Errorf("%s ran again", line)
		}
	}
	want := slices.DeleteFunc(slices.Clone(all), func(l loopRow) bool { return l.Function != "blur_rows" && l.Function != "expose" })
	slices.SortStableFunc(want, func(a, b loopRow) int { return int(1e6 * (a.Speedup - b.Speedup)) })
	const flags = " --function blur_rows,expose --sort speedup:asc --top 4"
	if got := n.loopsOf(n.cell("loops --json" + flags)); !slices.Equal(got, want[:4]) {
		t.Errorf("got %v, want %v", got, want[:4])
	}
	for i, row := range strings.Split(strings.TrimSpace(n.cell("loops --csv"+flags).String()), "\n")[1:] {
		if !strings.HasPrefix(row, want[i].Name+",") {
			t.Errorf("row %d is %s, want %s", i, row, want[i].Name)
		}
	}
	if again := n.loopsOf(n.cell("loops --json")); !slices.Equal(again, all) {
		t.Errorf("a view changed the kept answer to %v", again)
	}
	if text := n.cell("stats --top 1").String(); strings.Count(text, "not shown") != 1 || !strings.Contains(text, fmt.Sprint(len(all)-1, " more rows")) {
		t.Errorf("only the loops should be cut in:\n%s", text)
	}
	if text := n.cell("sweep --json --sort processors --top 1").String(); strings.Count(text, `"value"`) != 1 || !strings.Contains(text, `"value": 64`) {
		t.Errorf("only the last point should be left in:\n%s", text)
	}
	// The flag's own text holds only its last use.
	if both := n.cell("simulate --ignore flow --ignore anti").String(); n.cell("simulate --ignore anti").String() == both {
		t.Error("two questions got one answer")
	}
}

func TestTheLastProgramIsTheDefault(t *testing.T) {
	n := openNotebook(t)
	n.fails("loops", "name a program")
	n.cell("size = 2")
	n.cell("%%c p -D N=$size\n" + counting("", "N * (argc > 1 ? atoi(argv[1]) : 1)"))
	if n.trips("loops", 2).compiled {
		t.Error("the cell was compiled twice")
	}
	n.trips("loops -- 3", 6)
	n.trips("loops -D N=5", 15)
	n.trips("loops", 15)
	n.trips("loops --", 5)
	n.trips("loops p", 2)
	n.cell("%%trace t\nloop a\n" + strings.Repeat("iter\ntick 1\n", 9) + "end")
	n.trips("loops", 9)
	if n.trips("loops p", 2).ran {
		t.Error("an earlier answer was not kept")
	}
	n.trips("loops", 2)
	n.cell("%%c p\n" + counting("", "4"))
	n.trips("loops", 4)
	n.fails("%%c p\nint main(void) {\n  oops;\n}", "p.c:3:3: error")
	n.fails("loops", "p.c:3:3: error")
}

func TestMachinesFromCellsAndFiles(t *testing.T) {
	n := openNotebook(t)
	n.cell("%%c p\n" + counting("", "10"))
	ticks := func(machine string) int {
		var answer struct {
			Ticks int `json:"sequential_ticks"`
		}
		if err := json.Unmarshal(n.cell("simulate --json --machine "+machine).Bytes(), &answer); err != nil {
			t.Fatal(err)
		}
		return answer.Ticks
	}
	base := ticks("unit")
	for _, store := range []int{5, 9} {
		text := fmt.Sprintf("[latency]\nstore = %d\n", store)
		n.cell("%%machine slow\n" + text)
		n.write("slow.toml", text)
		if cell, file, want := ticks("slow"), ticks("slow.toml"), base+10*(store-1); cell != want || file != want {
			t.Errorf("ten stores of %d ticks: the cell gives %d and the file %d, want %d", store, cell, file, want)
		}
	}
	n.fails("loops slow", "slow is a %%machine cell")
	n.fails("loops p --machine p", "p is a %%c cell")
}

func TestAProgramOfSeveralCells(t *testing.T) {
	n := openNotebook(t)
	if said := n.cell("%%c size\nint size(void) { return 6; }").String(); !strings.Contains(said, "whatever defines main.") {
		t.Errorf("a part was announced as %q", said)
	}
	n.cell("%%c main\n" + counting("int size(void);", `size(); puts("six")`))
	n.trips("loops main size", 6)
	for range 2 {
		if said := n.cell("loops --stdout -").String(); !strings.Contains(said, "six") {
			t.Errorf("the program's output is not in %q", said)
		}
	}
}

func TestBadCells(t *testing.T) {
	n := openNotebook(t)
	for code, want := range map[string]string{
		"%%study x\n":                       "the study has no program",
		"%%trac x\n":                        "did you mean %%trace?",
		"%%c\nint x;":                       "needs one name",
		"%%c ../x\n":                        "cannot be a name",
		"%%trace t\ntick 1\ntock":           "t.trace:3:",
		"%%machine m\n\nload = 1":           "m:3:",
		"version\n%%c x":                    "of its own",
		"int main(void) {}":                 "%%c NAME",
		"size = 1\n\nloops tour -- $sise":   "line 3: loops tour -- $sise",
		"loops 'tour":                       "not closed",
		"help lops":                         "did you mean loops?",
		"kernel serve file.json":            "only Jupyter",
		"loops tour --function blur":        "has no function",
		"programs --sort size":              "choose from: name",
		"programs --sort name:up":           "COLUMN:asc",
		"simulate tour --function main":     "neither functions nor loops",
		"simulate tour --json --top 1 -- 1": "--csv",
	} {
		n.fails(code, want)
	}
}

func TestAnInterruptKeepsDefinitions(t *testing.T) {
	n := openNotebook(t)
	n.cell("%%c p\n" + counting("", "3; while (argc > 1) a[0]++"))
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if err := n.run(ctx, "loops -- forever\nlater = 1", &recorder{}); err == nil || n.variables["later"] != nil {
		t.Fatalf("the cell went on: %v", err)
	}
	if r := n.cell("simulate p"); r.compiled || !r.ran {
		t.Errorf("afterwards, compiled is %t and ran %t", r.compiled, r.ran)
	}
}

func TestWhatIsKeptIsBounded(t *testing.T) {
	n := openNotebook(t)
	for i := range keptShowings + 1 {
		n.cell(fmt.Sprintf("%%%%trace t\ntick %d", i+1))
		n.cell("simulate")
	}
	for i := range keptBuilds + 2 {
		n.cell(fmt.Sprintf("%%%%c p\nint main(void) { return %d; }", i))
	}
	folders, _ := os.ReadDir(os.TempDir())
	if len(n.answers) != keptAnswers || len(n.shown.showings) != keptShowings || len(folders) != keptBuilds {
		t.Errorf("kept %d answers, %d showings and %d builds", len(n.answers), len(n.shown.showings), len(folders))
	}
}

func TestShownReport(t *testing.T) {
	n := openNotebook(t)
	n.fails("report --shown", "shown nothing")
	for _, code := range []string{"%%trace t\ntick 41", "simulate", "simulate", "%%trace t\ntick 43", "simulate", "report --shown"} {
		n.cell(code)
	}
	var report struct{ Shown []struct{ Line, Text string } }
	if err := json.Unmarshal(n.cell("report --shown --json").Bytes(), &report); err != nil || len(report.Shown) != 4 {
		t.Fatalf("%v, %+v", err, report)
	}
	for i, want := range []string{"tick 41", "41", "tick 43", "43"} {
		if !strings.Contains(report.Shown[i].Text, want) {
			t.Errorf("part %d lacks %q: %+v", i, want, report.Shown[i])
		}
	}
}

func TestEditing(t *testing.T) {
	n := openNotebook(t)
	n.session.commands = append(n.session.commands, Command{Name: "novel", Summary: "Newly added", TakesProgram: true, Setup: func(flags *pflag.FlagSet) Action {
		flags.String("nest", "", "take this `LOOP`")
		return nil
	}})
	n.write("src/solver.c", "")
	n.write("src/notes.txt", "")
	n.cell("%%machine slow\n[latency]\nload = 9")
	n.cell("%%c mine\n" + counting("", "3"))
	n.cell("size = 4\nloops")
	for code, want := range map[string]string{
		"sim|": "simulate", "nov|": "novel", "kernel i|": "install", "help lo|": "loops", "%%t|": "%%trace", "version\nheadroom doc|": "doctor",
		"simulate --pro|": "--procs", "simulate --ignore anti,out|": "output", "loops --model=1|": "1990", "loops --machine sl|": "slow",
		"loops mine|": "mine", "loops gau|": "gauss", "table larus-r|": "larus-renaming", "loops src/|": "src/solver.c", "loops -- $s|": "$size", "loops --sort inv|": "invocations",
		"novel --nest |": "mine.c:8", "simulate --only tour.c:1| tour": "tour.c:15 tour.c:16", "loops tour --function b|": "blur_rows brightness",
		"simulate tour --variable scr|": "scratch", "loops # sim|": "", "%%c x\nsim|": "",
	} {
		cursor := strings.Index(code, "|")
		got := n.Complete(t.Context(), strings.Replace(code, "|", "", 1), cursor).Matches
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%q completes to %q, want %q", code, got, want)
		}
	}
	for code, want := range map[string]string{
		"nov|el": "Newly added", "simulate --pro|cs 4": "processors", "loops mi|ne": "int a[99]", "loops -- $si|ze": "size = 4", "%%tra|ce": "tick N",
		"novel --nest 8|": "for (int i", "loops tou|r": "argument", "loops --machine r20|00": "MIPS", "simulate |": "upper bound",
	} {
		if got := n.Inspect(t.Context(), strings.Replace(code, "|", "", 1), strings.Index(code, "|"), false)["text/markdown"]; !strings.Contains(got, want) {
			t.Errorf("%q is described as %q, without %q", code, got, want)
		}
	}
	n.trips("loops", 3) // asking about other programs did not change the default
	for _, command := range n.session.commands {
		if !strings.Contains(n.cell("help").String(), command.Summary) || !strings.Contains(n.cell("help "+command.Name).String(), command.Help) {
			t.Errorf("help leaves out %s", command.Name)
		}
	}
}

func TestCellsInOtherLanguages(t *testing.T) {
	n := openNotebook(t)
	n.cell("%%cpp sums\n#include <vector>\nint main() { std::vector<int> v(9); int s = 0;\n  for (int x : v) s += x;\n  return s; }")
	if out := n.cell("loops").String(); !strings.Contains(out, "sums.cpp:4") || !strings.Contains(out, "reduction(+: s)") {
		t.Error(out)
	}
	if n.session.tools.Flang == "" {
		t.Skip("this LLVM has no flang")
	}
	n.cell("%%fortran shift\nprogram shift\n  real :: a(9) = 1\n  do i = 2, 9\n    a(i) = a(i - 1)\n  end do\nend")
	if out := n.cell("loops").String(); !strings.Contains(out, "shift.F90:4") || !strings.Contains(out, "flow on a: line 5") {
		t.Error(out)
	}
}
