package instrument_test

// These tests hold Settled and Group to what a run does, byte by byte.

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

var programList = flag.String("programs", "", "a file of other programs to check, one a line: SOURCES FLAGS [+ LINKED] [-- ARGUMENTS]")

// A witness is a sink that notes which reads meet a write in a loop, and whose writes each read sees.
type witness struct {
	code  trace.Code
	nest  trace.Nest
	bytes map[uint64]*history
	// invocation counts those of outermost loops, and depth the open loops.
	invocation, depth int

	reads map[uint32]int
	met   map[uint32]bool
	saw   map[[2]uint32]bool // read, write
}

type history struct {
	written bool
	writer  uint32
	// The rest holds for one invocation.
	invocation    int
	writtenInLoop bool
	readers       []uint32
}

func watch(t *testing.T, run *tracer.Run) *witness {
	t.Helper()
	w := &witness{bytes: map[uint64]*history{}, reads: map[uint32]int{}, met: map[uint32]bool{}, saw: map[[2]uint32]bool{}}
	w.code, w.nest = trace.NewCode(run.Program(), nil, func(trace.Step, *trace.Instruction) bool { return true }), trace.NewNest(run.Program(), w)
	if outcome, err := run.Play(t.Context(), w); err != nil || outcome.Failure != "" {
		t.Fatalf("the run failed: %v %+v", err, outcome)
	}
	return w
}

func (w *witness) BeginLoop(uint32) {
	if w.depth++; w.depth == 1 {
		w.invocation++
	}
}

func (w *witness) EndLoop(bool)  { w.depth-- }
func (w *witness) Iterate()      {}
func (w *witness) Enter(uint32)  {}
func (w *witness) Leave()        {}
func (w *witness) Finish() error { return nil }

func (w *witness) Consume(events []trace.Event) error {
	return w.code.Interpret(events, func(in *trace.Instruction, payload uint64) error {
		if in.Kind == trace.Read {
			w.reads[in.A]++
		}
		if in.Kind == trace.Read || in.Kind == trace.Write || in.Kind == trace.Release || in.Kind == trace.Free {
			for i := range w.nest.SizeOf(in) {
				w.touch(in, payload+i)
			}
		}
		return w.nest.Follow(in, payload)
	})
}

func (w *witness) touch(in *trace.Instruction, address uint64) {
	if in.Kind == trace.Free {
		delete(w.bytes, address)
		return
	}
	h := w.bytes[address]
	if h == nil {
		h = &history{}
		w.bytes[address] = h
	}
	if h.invocation != w.invocation || w.depth == 0 {
		h.invocation, h.writtenInLoop, h.readers = w.invocation, false, h.readers[:0]
	}
	if in.Kind != trace.Read {
		h.written, h.writer, h.writtenInLoop = in.Kind == trace.Write, in.A, in.Kind == trace.Write
		for _, reader := range h.readers {
			w.met[reader] = true
		}
		h.readers = h.readers[:0]
		return
	}
	if h.written {
		w.saw[[2]uint32{in.A, h.writer}] = true
	}
	if h.writtenInLoop {
		w.met[in.A] = true
	}
	if !slices.Contains(h.readers, in.A) {
		h.readers = append(h.readers, in.A)
	}
}

// faults lists what the run contradicts.
func (w *witness) faults(sites []trace.Site) (faults []string) {
	for read := range w.met {
		if s := sites[read]; s.Settled {
			faults = append(faults, fmt.Sprintf("%s: %s is settled, but a loop writes it", s.Position, s.Variable))
		}
	}
	for pair := range w.saw {
		if read, write := sites[pair[0]], sites[pair[1]]; read.Settled && (read.Group == 0 || read.Group != write.Group) {
			faults = append(faults, fmt.Sprintf("%s: %s of group %d sees the write at %s, of group %d", read.Position, read.Variable, read.Group, write.Position, write.Group))
		}
	}
	slices.Sort(faults)
	return faults
}

func (w *witness) summary(sites []trace.Site) string {
	var all, settled, unmet int
	for site, count := range w.reads {
		if all += count; sites[site].Settled {
			settled += count
		}
		if !w.met[site] {
			unmet += count
		}
	}
	return fmt.Sprintf("of %d reads, %d are settled, and %d are at sites that met no write", all, settled, unmet)
}

// checkMarks holds a file to its comments. On a line marked "settled" every read that ran must be,
// and on one marked "trap" some read must meet a write, so that to settle it would be a fault.
func checkMarks(t *testing.T, w *witness, sites []trace.Site, file string) {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(text), "\n") {
		_, mark, _ := strings.Cut(strings.Replace(line, " ! ", " // ", 1), " // ")
		if mark != "settled" && mark != "trap" {
			continue
		}
		ran, settled, claimed := 0, 0, slices.Clone(sites)
		for id := range w.reads {
			if sites[id].Position == (trace.Position{File: file, Line: i + 1}) {
				if ran++; sites[id].Settled {
					settled++
				}
				claimed[id].Settled = true
			}
		}
		if mark == "settled" && (ran == 0 || settled < ran) {
			t.Errorf("%s:%d: %d of %d reads are settled", file, i+1, settled, ran)
		}
		if mark == "trap" && !strings.Contains(strings.Join(w.faults(claimed), ""), "a loop writes it") {
			t.Errorf("%s:%d: no read meets a write", file, i+1)
		}
	}
}

const cases = `testdata/settled.c testdata/other.c
testdata/settled.cpp
testdata/settled.f90
testdata/malloc.c
testdata/linked.c + -fcommon testdata/other.c`

func TestSettledReadsMeetNoWrite(t *testing.T) {
	list := []byte(cases)
	if *programList != "" {
		var err error
		if list, err = os.ReadFile(*programList); err != nil {
			t.Fatal(err)
		}
	}
	for line := range strings.Lines(string(list)) {
		build, args, _ := strings.Cut(line, " -- ")
		build, linked, _ := strings.Cut(build, " + ")
		recipe := tracer.Recipe{LinkFlags: strings.Fields(linked)}
		for word := range strings.FieldsSeq(build) {
			if word[0] == '-' {
				recipe.CompileFlags = append(recipe.CompileFlags, word)
			} else {
				recipe.Files = append(recipe.Files, word)
			}
		}
		t.Run(filepath.Base(recipe.Files[0]), func(t *testing.T) {
			t.Parallel()
			run := &tracer.Run{Executable: tracertest.Build(t, recipe), Args: strings.Fields(args)}
			w, sites := watch(t, run), run.Program().Sites
			for _, fault := range w.faults(sites) {
				t.Error(fault)
			}
			checkMarks(t, w, sites, recipe.Files[0])
			t.Log(w.summary(sites))
		})
	}
}

func TestGroupsKeepUnrelatedDataApart(t *testing.T) {
	t.Parallel()
	run := tracertest.Run(t, `int a[9], b[9], c[9], d[9];
void fill(int *p) { for (int i = 0; i < 9; i++) p[i] = i; }
int main(void) {
  fill(a), fill(b), c[1] = 1;
  for (int i = 0; i < 9; i++) d[i] += a[i] + b[i] + c[i];
}`)
	sites, groups := slices.Clone(run.Program().Sites), map[string][]uint32{}
	for i, s := range sites {
		if !s.Register {
			groups[s.Variable] = append(groups[s.Variable], s.Group)
		}
		if s.Variable == "p" {
			sites[i].Group = 2
		}
	}
	if got, want := fmt.Sprint(groups), "map[a:[1] b:[1] c:[2 2] d:[0] p:[1]]"; got != want {
		t.Errorf("the groups are %s, want %s", got, want)
	}
	if faults := watch(t, run).faults(sites); len(faults) != 2 {
		t.Errorf("with fill in another group than a and b, the faults are %q", faults)
	}
}
