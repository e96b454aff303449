package tracer_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/depend"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/tracer/tracertest"
)

func profile(ctx context.Context, t *testing.T, run *tracer.Run) ([]analysis.Loop, trace.Outcome, error) {
	t.Helper()
	subject := analysis.NewSubject(run, tracertest.Machine(t))
	p, err := subject.Profile(ctx, trace.Exact)
	if err != nil {
		return nil, trace.Outcome{}, err
	}
	return p.Loops(), subject.Outcome, nil
}

func loopsOf(t *testing.T, run *tracer.Run) ([]analysis.Loop, trace.Outcome) {
	t.Helper()
	loops, outcome, err := profile(t.Context(), t, run)
	if err != nil {
		t.Fatal(err)
	}
	return loops, outcome
}

func TestProgramsPrintWhatTheyPrintNatively(t *testing.T) {
	sources, _ := filepath.Glob("testdata/*.c")
	if len(sources) == 0 {
		t.Fatal("there are no programs")
	}
	for _, source := range sources {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			flags, native := []string{"-std=gnu99", "-fexceptions", "-Wno-implicit-int"}, filepath.Join(t.TempDir(), "native")
			if _, err := toolchain.Run(t.Context(), "", "", tracertest.Tools(t).Clang, append(flags, "-w", "-O1", "-ffp-contract=off", source, "-o", native, "-lm")...); err != nil {
				t.Fatal(err)
			}
			want, err := exec.Command(native).Output()
			if err != nil {
				t.Fatal(err)
			}
			var got bytes.Buffer
			loops, outcome := loopsOf(t, &tracer.Run{Executable: tracertest.Build(t, tracer.Recipe{Files: []string{source}, CompileFlags: flags}), Stdout: &got})
			if got.String() != string(want) || outcome.Failure != "" || len(loops) == 0 {
				t.Errorf("%d loops, outcome %+v, output\n%s\nwant\n%s", len(loops), outcome, &got, want)
			}
		})
	}
}

// The failure comes after several slots of the ring, in the middle of another.
func TestAFailedRunKeepsWhatWasTraced(t *testing.T) {
	for statement, want := range map[string]string{
		"*(volatile int *)0 = 0": "was killed by SIGSEGV",
		"abort()":                "was killed by SIGABRT",
		"raise(SIGKILL)":         "was killed by SIGKILL",
		"exit(3)":                "exited with status 3",
		"_exit(4)":               "exited with status 4",
	} {
		t.Run(statement, func(t *testing.T) {
			t.Parallel()
			loops, outcome := loopsOf(t, tracertest.Run(t, `#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int a[2000001];
void step(int i) { a[i + 1] = a[i] + 1; if (i == 1234566) { for (int k = 0; k < 500; k++) fprintf(stderr, "line %d\n", k); `+statement+`; } }
int main(void) { for (int i = 0; i < 2000000; i++) step(i); }`))
			if !strings.HasPrefix(outcome.Failure, want) || !strings.HasPrefix(outcome.Stderr, "line ") || !strings.HasSuffix(outcome.Stderr, "line 499") || len(outcome.Stderr) > 2000 {
				t.Errorf("the outcome is %+v, want %s", outcome, want)
			}
			if loops[0].Iterations != 1234567 || loops[0].Verdict != depend.Doacross {
				t.Errorf("%d iterations, %s", loops[0].Iterations, loops[0].Verdict)
			}
		})
	}
}

func TestEndlessRecursionIsACrash(t *testing.T) {
	_, outcome := loopsOf(t, tracertest.Run(t, `int f(int n) { volatile char pad[200]; pad[0] = n; return f(n + 1) + pad[0]; } int main(void) { return f(0); }`))
	if !strings.Contains(outcome.Failure, "SIGSEGV") {
		t.Errorf("the outcome is %+v", outcome)
	}
}

func TestScribblingIsReported(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the program finds the buffer through /proc")
	}
	executable := tracertest.Run(t, `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int a[100];
static void work(int rounds) { while (rounds--) for (int i = 1; i < 100; i++) a[i] = a[i - 1] + rand() % 2; }
int main(int argc, char **argv) {
  char line[512], *from = 0, *to = 0;
  work(atoi(argv[1]));
  for (FILE *maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof line, maps);)
    if (strstr(line, "headroom-ring")) sscanf(line, "%p-%p", &from, &to);
  from += atoi(argv[2]);
  int fill = atoi(argv[3]);
  if (fill >= 0) memset(from, fill, to - from);
  else fread(from, 1, to - from, fopen("/dev/urandom", "r"));
  work(atoi(argv[1]));
}`).Executable
	for _, rounds := range []string{"1", "3000"} {
		for _, offset := range []string{"0", "65536"} {
			for _, fill := range []string{"0", "1", "255", "-1"} {
				if _, _, err := profile(t.Context(), t, &tracer.Run{Executable: executable, Args: []string{rounds, offset, fill}}); !errors.Is(err, tracer.ErrScribbled) {
					t.Errorf("after %s rounds, filling with %s from %s gives %v", rounds, fill, offset, err)
				}
			}
		}
	}
}

func TestWhatIsNotTracedIsNamed(t *testing.T) {
	for statement, want := range map[string]string{
		"pthread_t t; pthread_create(&t, 0, work, 0); work(0); pthread_join(t, 0)":                             "threads",
		"if (!fork()) { work(0); _exit(0); } work(0); wait(0)":                                                 "child processes",
		"signal(SIGALRM, tick); ualarm(200, 200); work(0); while (!ticks) {} ualarm(0, 0)":                     "signal handlers",
		"static sigjmp_buf b; back = &b; signal(SIGUSR1, tick); if (!sigsetjmp(b, 1)) raise(SIGUSR1); work(0)": "signal handlers",
	} {
		t.Run(statement, func(t *testing.T) {
			t.Parallel()
			loops, outcome := loopsOf(t, tracertest.Run(t, `#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>
volatile int ticks; sigjmp_buf *back;
void tick(int number) { for (int i = 0; i < 9; i++) ticks++; if (back) siglongjmp(*back, 1); }
void *work(void *unused) { int own[100]; for (int i = 0; i < 3000000; i++) own[i % 100] = i; return 0; }
int main(void) { `+statement+`; }`))
			if len(outcome.Untraced) != 1 || !strings.HasPrefix(outcome.Untraced[0], want) || outcome.Failure != "" {
				t.Errorf("the outcome is %+v, want %s", outcome, want)
			}
			if !slices.ContainsFunc(loops, func(l analysis.Loop) bool {
				return l.Function == "work" && l.Iterations == 3000000 && l.Verdict == depend.Rename
			}) {
				t.Errorf("the traced loop was disturbed: %+v", loops)
			}
		})
	}
}

// A cancelWriter cancels once the program has printed the process numbers.
type cancelWriter struct {
	pids   []string
	cancel context.CancelFunc
}

func (w *cancelWriter) Write(p []byte) (int, error) {
	w.pids = strings.Fields(string(p))
	w.cancel()
	return len(p), nil
}

func TestCancellingEndsTheProgramAndItsChildren(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	out := &cancelWriter{cancel: cancel}
	run := tracertest.Run(t, `#include <stdio.h>
#include <unistd.h>
int main(void) { int child = fork(); if (child) printf("%d %d\n", getpid(), child), fflush(stdout); for (volatile int i;; i++) {} }`)
	run.Stdout = out
	if _, _, err := profile(ctx, t, run); !errors.Is(err, context.Canceled) || len(out.pids) != 2 {
		t.Fatalf("the error is %v, and the processes are %v", err, out.pids)
	}
	for _, word := range out.pids {
		pid, _ := strconv.Atoi(word)
		for deadline := time.Now().Add(10 * time.Second); isRunning(pid); time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("process %d still runs", pid)
			}
		}
	}
}

func isRunning(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) == nil && !bytes.Contains(status, []byte(") Z "))
}

func TestVariablesThatAreSwappedCompile(t *testing.T) {
	outcome, err := tracertest.Run(t, `double plane[12][12], gains[12], kept[2];
void f(int n, double r) {
  double d = r, e = 1.5;
  for (int i = n; i > 0; i -= 2)
    for (long j = i - 1; j > 0; j -= 2) {
      { double old = d; d = e; e = old; }
      plane[j + 3][2] = plane[j][j + 3] + gains[j];
      { double old = d; d = e; e = (old + d) * 0.5; }
    }
  kept[0] = d, kept[1] = e;
}
int main(void) { f(7, 3); return kept[0] != 3; }`).Play(t.Context())
	if err != nil || outcome.Failure != "" {
		t.Errorf("%v, %+v", err, outcome)
	}
}

func TestAddressesRepeat(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lets a parent fix them")
	}
	var printed [2]bytes.Buffer
	for i := range printed {
		run := tracertest.Run(t, "#include <stdio.h>\n#include <stdlib.h>\nint main(void) { printf(\"%p %p\", malloc(1), main); }")
		run.Stdout = &printed[i]
		loopsOf(t, run)
	}
	if printed[0].String() != printed[1].String() || printed[0].Len() == 0 {
		t.Errorf("one run printed %q and the next %q", &printed[0], &printed[1])
	}
}

// IR as clang writes it for anyone, optimized or not, has no names and may have no debug information.
func TestPlainIR(t *testing.T) {
	const source = "int a[99], n = 99; int main(void) { for (int i = 3; i < n; i++) a[i] = a[i - 3] * 5 + 1; return 0; }"
	for _, flags := range [][]string{{"-O0"}, {"-O0", "-g"}, {"-O1", "-fno-unroll-loops", "-g"}} {
		path := filepath.Join(t.TempDir(), "plain.ll")
		if _, err := toolchain.Run(t.Context(), "", source, tracertest.Tools(t).Clang, append(flags, "-S", "-emit-llvm", "-x", "c", "-", "-o", path)...); err != nil {
			t.Fatal(err)
		}
		loops, _ := loopsOf(t, &tracer.Run{Executable: tracertest.Build(t, tracer.Recipe{Files: []string{path}})})
		if len(loops) != 1 || loops[0].Iterations != 96 || len(loops[0].Dependences) != 1 || *loops[0].Dependences[0].MinDistance != 3 {
			t.Errorf("with %v the loops are %+v", flags, loops)
		}
	}
}
