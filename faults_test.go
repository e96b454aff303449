package main

// This file kills headroom and its program at awkward moments, and looks at what is left.

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

// endless starts a child, says who they both are, and never ends.
const endless = `#include <stdio.h>
#include <unistd.h>
int a[99];
int main(void) {
  int child = fork();
  while (!child) pause();
  FILE *f = fopen("../pids.new", "w");
  fprintf(f, "%d %d", getpid(), child);
  fclose(f);
  rename("../pids.new", "../pids");
  for (;; usleep(1000))
    for (int i = 0; i < 99; i++) a[i]++;
}`

// A sandbox has its own folders for the work, the temporary files and the cache.
type sandbox struct {
	*testing.T
	root string
}

func newSandbox(t *testing.T) sandbox {
	s := sandbox{t, t.TempDir()}
	for _, folder := range []string{"work", "temporary", "cache"} {
		s.must(os.Mkdir(s.path(folder), 0o700))
	}
	s.must(os.WriteFile(s.path("endless.c"), []byte(endless), 0o600))
	return s
}

func (s sandbox) path(name string) string { return filepath.Join(s.root, name) }

func (s sandbox) must(err error) {
	if s.Helper(); err != nil {
		s.Fatal(err)
	}
}

func (s sandbox) headroom(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), "headroom", args...)
	cmd.Dir, cmd.Env = s.path("work"), append(os.Environ(), "TMPDIR="+s.path("temporary"), "XDG_CACHE_HOME="+s.path("cache"))
	return cmd
}

// await waits until nothing is wrong any more.
func (s sandbox) await(wrong func() string) {
	s.Helper()
	for start := time.Now(); wrong() != ""; time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			s.Fatal(wrong())
		}
	}
}

// started gives the endless program and its child.
func (s sandbox) started() (pids []int) {
	text, _ := os.ReadFile(s.path("pids")) // they may not have begun
	for word := range strings.FieldsSeq(string(text)) {
		pid, err := strconv.Atoi(word)
		s.must(err)
		pids = append(pids, pid)
	}
	return pids
}

func (s sandbox) notStarted() string {
	if s.started() == nil {
		return "the program has not started"
	}
	return ""
}

func (s sandbox) leftovers() string {
	var left []string
	for _, pattern := range []string{"work/*", "temporary/*", "cache/*/*/.*"} {
		paths, _ := filepath.Glob(s.path(pattern))
		left = append(left, paths...)
	}
	for _, pid := range s.started() {
		// An orphan that has died stays a zombie where nothing adopts it.
		if state, err := exec.Command("ps", "-o", "stat=", "-p", strconv.Itoa(pid)).Output(); err == nil && !bytes.Contains(state, []byte("Z")) {
			left = append(left, "process "+strconv.Itoa(pid))
		}
	}
	return strings.Join(left, ", ")
}

func TestAnEndedHeadroomLeavesNothing(t *testing.T) {
	_, err := exec.LookPath("ps")
	newSandbox(t).must(err)
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 8 {
		s, signal := newSandbox(t), []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM}[i%2]
		cmd := s.headroom("trace", "../endless.c", "-o", "run.hrt", "--stdout", "printed.txt")
		s.must(cmd.Start())
		if i < 2 {
			s.await(s.notStarted)
		} else {
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		}
		s.must(cmd.Process.Signal(signal))
		if cmd.Wait() == nil {
			t.Errorf("headroom succeeded though it got %v", signal)
		}
		s.await(s.leftovers)
	}
}

func TestAKilledProgramIsReported(t *testing.T) {
	s := newSandbox(t)
	var out bytes.Buffer
	cmd := s.headroom("loops", "../endless.c")
	cmd.Stdout, cmd.Stderr = &out, &out
	s.must(cmd.Start())
	s.await(s.notStarted)
	s.must(syscall.Kill(s.started()[0], syscall.SIGKILL))
	if err := cmd.Wait(); err != nil || !strings.Contains(out.String(), "endless.c was killed by SIGKILL") {
		t.Errorf("%v: %s", err, &out)
	}
	s.await(s.leftovers)
}

func TestEightAtOnceShareACacheThatThenRots(t *testing.T) {
	s := newSandbox(t)
	s.must(os.WriteFile(s.path("sum.c"), []byte("int a[9], s;\nint main(void) { for (int i = 0; i < 9; i++) s += a[i]; }"), 0o600))
	s.must(s.headroom("cc", "../sum.c", "-o", "../sum").Run())
	ask := func() error {
		out, err := s.headroom("loops", "../sum").CombinedOutput()
		if !bytes.Contains(out, []byte("reduction")) {
			t.Errorf("got %s", out)
		}
		return err
	}
	var group errgroup.Group
	for range 8 {
		group.Go(ask)
	}
	s.must(group.Wait())
	entries, _ := filepath.Glob(s.path("cache/headroom/*/*"))
	if len(entries) != 3 {
		t.Errorf("the cache should hold the runtime, the IR and the object, not %q", entries)
	}
	for _, entry := range entries {
		s.must(os.Truncate(entry, 100))
	}
	s.must(ask())
	s.await(s.leftovers)
}
