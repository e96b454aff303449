package study

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func anything(string) error { return nil }

var testFlags = Flags{
	"include": {true, anything}, "define": {true, anything}, "ignore": {true, anything}, "stdin": {false, anything}, "task-cost": {false, anything},
	"procs": {false, func(value string) error {
		if value == "many" {
			return errors.New("no number")
		}
		return nil
	}},
}

func parse(t *testing.T, text string) *Study {
	t.Helper()
	s, err := Parse("s.toml", []byte(text), testFlags)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFormatOneStillOpens(t *testing.T) {
	text, err := os.ReadFile("testdata/format1.toml")
	if err != nil {
		t.Fatal(err)
	}
	s := parse(t, string(text))
	if windows := parse(t, "\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")); !reflect.DeepEqual(s, windows) {
		t.Errorf("with CRLF and a byte-order mark it is %+v, not %+v", windows, s)
	}
	if s.Title != "What renaming gains" || s.Timeout != 5*time.Minute || s.Baseline != (Setup{Scenario: "as written"}) ||
		!reflect.DeepEqual(s.Slurm, Slurm{[]string{"--time=30"}, 10}) {
		t.Errorf("got %+v", s)
	}

	folder := filepath.Join(t.TempDir(), "odd [name]*")
	for _, file := range []string{"src/tiled/b.c", "src/tiled/a.c", "src/tiled/a.h"} {
		path := filepath.Join(folder, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	points := s.Points(folder)
	if len(points) != 18 || s.Size() != 18 {
		t.Fatalf("%d points, and a size of %d", len(points), s.Size())
	}
	for index, want := range map[int]string{
		0: "{tour small} {plain as written} [simulate tour -- 12] []",
		6: "{solver --rows 100} {plain as written} [simulate src/plain/*.c --include=include -- --rows 100] [tables/*.dat]",
		17: "{solver piped} {tiled renamed procs=64} [simulate src/tiled/a.c src/tiled/b.c --include=include --stdin=large.txt " +
			"--define=TILED --define=TILE=8 --ignore=anti --ignore=output --procs=64 --task-cost=20] [tables/*.dat]",
	} {
		if p := points[index]; fmt.Sprint(p.Workload, p.Setup, p.Line, p.Reads) != want {
			t.Errorf("point %d is %v, want %s", index, p, want)
		}
	}
}

func TestFaultsHaveTheirPositions(t *testing.T) {
	const tour = "program = 'tour'\n"
	sweep := "[" + strings.Repeat("1,", 400) + "]\n"
	for text, want := range map[string]string{
		"":                                     "s.toml:1:1: the study has no program",
		"title = 'x\n":                         "s.toml:1:11:",
		"\ufefftitel = 'x'\r\n":                `s.toml:1:1: a study has no key "titel"; did you mean title?`,
		"format = 2\nnovelty = 1":              "s.toml:1:1: format 2 is not the one",
		tour + "[[scenarios]]":                 `s.toml:2:3: a study has no key "scenarios"; did you mean scenario?`,
		tour + "timeout = 5":                   "s.toml:2:1: timeout must be a time",
		tour + "[[variant]]\ndefine = 'X'":     "s.toml:2:3: [[variant]] needs a name",
		tour + "variant = ['a', 'a']":          `s.toml:2:17: another [[variant]] is named "a"`,
		tour + "baseline = 'a'":                "s.toml:2:1: baseline must be one table",
		tour + "input = ['100']":               "s.toml:2:1: an input is a table",
		tour + "input.args = '-n 5'":           "s.toml:2:7: write args as a list",
		tour + "scenario.procs = []":           "s.toml:2:10: procs is an empty list",
		tour + "scenario.procs = [1, [2]]":     "s.toml:2:10: procs must be text or a number",
		tour + "scenario.procs = [1,\n'many']": "s.toml:3:1: procs: no number",
		tour + "[slurm]\ntasks = 0":            "s.toml:3:1: tasks must be a whole number",
		tour + "[slurm]\noptions = ['-t', 3]":  "s.toml:3:18: write each of sbatch's options as one word",
		tour + "variant = ['fast']\nbaseline = { variant = 'fats' }":                                        `s.toml:3:14: the study has no variant "fats"; did you mean fast?`,
		tour + "[[scenario]]\r\nname = 'a'\r\n[[scenario]]\r\nname = 'b'\r\n  task_cots = 1":                `s.toml:6:3: [[scenario]] has no key "task_cots"; did you mean task_cost?`,
		"program = ['a', { name = 'é', surces = 'b.c' }]":                                                   `s.toml:1:31: [[program]] has no key "surces"; did you mean sources?`,
		"[[program]]\nname='a'\n[[program.input]]\nargs=1\n[[program]]\nname='b'\n[[program.input]]\narg=1": `s.toml:8:1: [[program.input]] has no key "arg"; did you mean args?`,
		"[[program]]\nname = 'a'\nprocs = [1, 2]":                                                           "s.toml:3:1: procs takes one value here",
		tour + "[scenario]\nprocs = " + sweep + "task_cost = " + sweep:                                      "s.toml:4:1: with task_cost there are more than 100000",
	} {
		if _, err := Parse("s.toml", []byte(text), testFlags); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", text, err, want)
		}
	}
}

// summarize gives each point 1,600 sequential ticks and the parallel ticks listed, where 0 is a failure.
func summarize(t *testing.T, text string, parallel ...uint64) *Summary {
	t.Helper()
	s := parse(t, text)
	var replies []Reply
	for _, ticks := range parallel {
		reply := Reply{Failure: "crashed"}
		if ticks > 0 {
			reply = Reply{Measure: &Measure{Sequential: 1600, Parallel: ticks, Speedup: 1600 / float64(ticks)}}
		}
		replies = append(replies, reply)
	}
	return s.Summarize(s.Points("."), replies)
}

func wantMeans(t *testing.T, s *Summary, want ...float64) {
	t.Helper()
	var got []float64
	for _, m := range s.Means {
		got = append(got, m.Speedup, m.Relative)
	}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("means %v, want %v", got, want)
	}
}

func TestEachProgramCountsOnce(t *testing.T) {
	s := summarize(t, "program = ['a', {name = 'b', input = [{args = 1}, {args = 2}]}]\nscenario = ['x', 'y']", 1600, 100, 800, 800, 200, 200)
	// b's speedups are 2 and 8 under both, so 4; a's are 1, then 16.
	wantMeans(t, s, 2, 1, 8, 4)
}

func TestMeansCoverTheSameWorkloads(t *testing.T) {
	s := summarize(t, "program = ['a', 'b']\nscenario = ['x', 'y', 'broken']", 800, 400, 0, 16, 0, 0)
	wantMeans(t, s, 2, 1, 4, 2, 0, 0)
	if !slices.Equal(s.LeftOut, []Workload{{"b", Default}}) || s.Failures() != 3 {
		t.Errorf("left out %v, with %d failures", s.LeftOut, s.Failures())
	}
	wantMeans(t, summarize(t, "program = 'a'\nscenario = ['broken', 'y']", 0, 400), 0, 0, 4, 0)
}

func TestABaselineFixesOnlyWhatItNames(t *testing.T) {
	const study = "program = 'a'\nvariant = ['u', 'v']\nscenario = ['x', 'y']\n"
	wantMeans(t, summarize(t, study, 800, 400, 200, 50), 2, 1, 4, 2, 8, 4, 32, 16)
	wantMeans(t, summarize(t, study+"baseline.variant = 'v'", 800, 400, 200, 50), 2, 0.25, 4, 0.125, 8, 1, 32, 1)
	wantMeans(t, summarize(t, study+"baseline.scenario = 'x'", 800, 400, 200, 50), 2, 1, 4, 2, 8, 1, 32, 4)
}

func TestAWorkerThatDiesTakesOneResultWithIt(t *testing.T) {
	const worker = `while read -r request; do case $request in *fatal*) echo last words >&2; kill -KILL $$ ;; esac; echo '{"Reused": true}'; done`
	var requests []Request
	for i, word := range []string{"a", "fatal", "b", "c", "fatal", "d", "e"} {
		requests = append(requests, Request{Line: []string{word}, Build: fmt.Sprint(i / 5), Timeout: time.Minute})
	}
	answered := map[int]int{}
	err := Pool{Worker: []string{"sh", "-c", worker}, Size: 2}.Run(t.Context(), requests, func(index int, reply Reply) error {
		answered[index]++
		died := strings.Contains(reply.Failure, "SIGKILL") && strings.HasSuffix(reply.Failure, "last words")
		if fatal := requests[index].Line[0] == "fatal"; died != fatal || reply.Reused == fatal || answered[index] > 1 {
			t.Errorf("reply %d to request %d is %+v", answered[index], index, reply)
		}
		return nil
	})
	if err != nil || len(answered) != len(requests) {
		t.Errorf("%d replies, and %v", len(answered), err)
	}
}

func TestWorkersRunAtOnce(t *testing.T) {
	// Each of three waits for the other two, though all share one build.
	const worker = `read -r request; : >$$; until [ "$(ls | wc -l)" -eq 3 ]; do sleep 0.01; done; echo '{}'; read -r request`
	requests := slices.Repeat([]Request{{Timeout: 10 * time.Second}}, 3)
	err := Pool{Worker: []string{"sh", "-c", worker}, Folder: t.TempDir(), Size: 3}.Run(t.Context(), requests, func(_ int, reply Reply) error {
		if reply.Failure != "" {
			return errors.New(reply.Failure)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}
