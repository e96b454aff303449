package tracefile_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracefile"
	"github.com/headroom/headroom/core/tracer/tracertest"
	"github.com/headroom/headroom/notebooks/programs"
)

// chain is the model's own example: three iterations, each reading what the one before wrote.
func chain(base uint64) string {
	text := "loop L\n"
	for i := range uint64(3) {
		text += fmt.Sprintf("iter\ntick 2\nread %#x 8 element\ntick 3\nwrite %#x 8\ntick 5\n", base+0xa8*i, base+0xa8*(i+1))
	}
	return text + "end\n"
}

func simulate(t testing.TB, source trace.Source, q analysis.Question) analysis.Answer {
	t.Helper()
	q.Strategy = sim.Doacross
	answers, err := analysis.NewSubject(source, tracertest.Machine(t)).Simulate(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	return answers[0]
}

func readText(t testing.TB, text string) *tracefile.Text {
	t.Helper()
	source, err := tracefile.ReadText("t.trace", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	clean := chain(0x1000)
	for name, text := range map[string]string{
		"clean":            clean,
		"high addresses":   chain(0xffff_ffff_ffff_0000),
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               "# note\r" + strings.ReplaceAll(clean, "\n", "\r"),
		"byte-order mark":  "\ufeff" + clean,
		"UTF-16":           "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"tabs, blanks":     strings.ReplaceAll(strings.ReplaceAll(clean, " ", "\t "), "\n", "  # note\n\n  "),
		"upper case":       strings.ToUpper(clean),
		"no last new line": strings.TrimSpace(clean),
	} {
		source := readText(t, text)
		if a, b := simulate(t, source, analysis.Question{}), simulate(t, source, analysis.Question{Ignore: []string{"flow"}}); a.Sequential != 30 || a.Parallel != 16 || b.Parallel != 10 {
			t.Errorf("%s: %d, %d and %d ticks, want 30, 16 and 10", name, a.Sequential, a.Parallel, b.Parallel)
		}
	}
}

func TestMalformedTextNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"tick 1\nraed 0 8":               `t.trace:2: unknown event "raed"; did you mean read?`,
		"tick 1\r\n\rtick":               "t.trace:3: expected",
		"tick -1":                        `t.trace:1: the count of ticks "-1" is not a whole number`,
		"tick":                           `t.trace:1: expected "tick COUNT"`,
		"read 0x10":                      `t.trace:1: expected "read ADDRESS SIZE"`,
		"read 1f00 4":                    `t.trace:1: the address "1f00" is not a whole number`,
		"read 00001000 4":                "t.trace:1: the address 00001000 could be decimal or hexadecimal",
		"read 0 8 elment":                "did you mean element?",
		"write 0 99999999999":            "t.trace:1: the size 99999999999 is above the limit",
		"read 0xffffffffffffffff 8":      "t.trace:1: the size 8 is above the limit",
		"\n\niter":                       `t.trace:3: "iter" comes outside every loop`,
		"loop a\ncall f\nend":            `t.trace:3: "end" comes inside call f of line 2`,
		"tick 1\nloop a\niter\ntick 1\n": `t.trace:2: loop a is never closed; add "end"`,
		"# nothing\n":                    "t.trace has no events",
	} {
		if _, err := tracefile.ReadText("t.trace", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

// Seven iterations take 1, 2 ... 7 ticks on three processors; the schedules were worked out by hand.
func TestAssignments(t *testing.T) {
	text := "loop L\n"
	for ticks := 1; ticks <= 7; ticks++ {
		text += fmt.Sprintf("iter\ntick %d\n", ticks)
	}
	source := readText(t, text+"end\nloop L\niter\ntick 5\niter\ntick 5\nend")
	for assign, want := range map[sim.Assignment]sim.Tick{sim.Dynamic: 1 + 4 + 7 + 5, sim.Cyclic: 1 + 4 + 7 + 5, sim.Block: 6 + 7 + 5} {
		if got := simulate(t, source, analysis.Question{Procs: 3, Assign: assign}); got.Parallel != want || !slices.Equal(got.Chosen, []string{"L"}) {
			t.Errorf("%s: %d ticks with %v in parallel, want %d", sim.AssignmentNames[assign], got.Parallel, got.Chosen, want)
		}
	}
}

type keeper struct{ events []trace.Event }

func (k *keeper) Consume(events []trace.Event) error {
	k.events = append(k.events, events...)
	return nil
}

func (k *keeper) Finish() error { return nil }

func save(t testing.TB, source trace.Source) (file []byte, events []trace.Event) {
	t.Helper()
	var out bytes.Buffer
	writer, err := tracefile.NewWriter(&out, source.Program())
	if err != nil {
		t.Fatal(err)
	}
	kept := &keeper{}
	outcome, err := source.Play(t.Context(), writer, kept)
	if err == nil {
		err = writer.Close(outcome)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), kept.events
}

func open(file []byte) (*tracefile.Saved, error) {
	return tracefile.Open("run.hrt", bytes.NewReader(file), int64(len(file)))
}

func TestSavedEventsComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var text strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&text, "read %d 4\n", []uint64{uint64(8 * i), random.Uint64() >> 1}[i/1000%2])
		if random.IntN(50) == 0 {
			fmt.Fprintf(&text, "tick %d\n", random.Uint64N(trace.MaxPayload))
		}
	}
	file, want := save(t, readText(t, text.String()))
	saved, err := open(file)
	if err != nil {
		t.Fatal(err)
	}
	if again, got := save(t, saved); !slices.Equal(got, want) || !bytes.Equal(again, file) {
		t.Errorf("%d events came back for %d, or saving them again gave another file", len(got), len(want))
	}
}

func TestSettledSitesComeBackIfTheirGroupsFit(t *testing.T) {
	for group, fits := range map[uint32]bool{1: true, 2: false} {
		source := readText(t, "read 8 4")
		site := &source.Program().Sites[0]
		site.Settled, site.Group = true, group
		file, _ := save(t, source)
		if saved, err := open(file); fits != (err == nil) || fits && saved.Program().Sites[0] != *site {
			t.Errorf("group %d of one site: the error is %v, or the site has changed", group, err)
		}
	}
}

func TestEveryCutAndEveryFlippedByteIsRefused(t *testing.T) {
	file, _ := save(t, readText(t, chain(0)))
	for i := range file {
		if _, err := open(file[:i]); err == nil || !strings.HasPrefix(err.Error(), "run.hrt is cut short") {
			t.Errorf("cut to %d bytes: %v", i, err)
		}
		damaged := slices.Clone(file)
		damaged[i] ^= 0x10
		if _, err := open(damaged); err == nil || !strings.HasPrefix(err.Error(), "run.hrt ") {
			t.Errorf("byte %d flipped: %v", i, err)
		}
	}
}

func TestNumericProgramsTakeUnderAByteAnAccess(t *testing.T) {
	for _, name := range []string{"gauss", "pcg"} {
		program, _ := programs.Lookup(name)
		_, source := program.Source()
		file, _ := save(t, tracertest.Run(t, source))
		saved, err := open(file)
		if err != nil {
			t.Fatal(err)
		}
		counts := census.NewTaker(saved.Program(), tracertest.Machine(t))
		_, err = saved.Play(t.Context(), counts)
		if err != nil || uint64(len(file)) > counts.Accesses {
			t.Errorf("%s: %d bytes for %d accesses (%v)", name, len(file), counts.Accesses, err)
		}
	}
}

// What users saved must open in every later headroom. The sample's loops carry a flow at distance 4, and a sum.
func TestEveryFormatVersionOpens(t *testing.T) {
	for version := 1; version <= tracefile.Version; version++ {
		t.Run(fmt.Sprint(version), func(t *testing.T) { checkSample(t, fmt.Sprintf("testdata/version%d.hrt", version)) })
	}
}

func checkSample(t *testing.T, path string) {
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	saved, err := open(file)
	if err != nil {
		t.Fatal(err)
	}
	profile, err := analysis.NewSubject(saved, tracertest.Machine(t)).Profile(t.Context(), trace.Exact)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, loop := range profile.Loops() {
		got = append(got, fmt.Sprint(loop.Name, " ", loop.Iterations, " ", loop.Verdict, " ", loop.Dependences[0].Variable, " ", *loop.Dependences[0].MinDistance))
	}
	slices.Sort(got)
	if want := []string{"sample.c:6 96 doacross a 4", "sample.c:7 100 reduction sum 1"}; !slices.Equal(got, want) || !strings.Contains(saved.Program().Sources[0].Text, "a[i - 4]") {
		t.Errorf("the loops are %q, want %q, with their source", got, want)
	}
}

func FuzzText(f *testing.F) {
	f.Add(chain(0))
	f.Add("call f\nloop a\nwrite 3 30 static\niter\nread 5 1 register\nfree 0 7\nend\nreturn")
	f.Fuzz(func(t *testing.T, text string) {
		source, err := tracefile.ReadText("t.trace", strings.NewReader(text))
		if err != nil {
			return
		}
		if a := simulate(t, source, analysis.Question{}); a.Parallel > a.Sequential {
			t.Errorf("%d ticks take %d in parallel", a.Sequential, a.Parallel)
		}
	})
}
