package schedule_test

// The files that a program writes are compared, and every run finds them as the first did.

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/vliw"
	"github.com/headroom/headroom/core/vliw/native"
)

// The result of f depends on a file that each run changes, and goes to files alone.
const writing = `#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
void f(FILE *to, int runs) { fprintf(to, "run %d\n", runs + 5); }
void save(void) { struct { char name[999]; long count; } padded; *padded.name = padded.count = 1; fwrite(&padded, sizeof padded, 1, fopen("record", "w")); }
int main(void) {
  int runs;
  FILE *state = fopen("state", "r+"), *log = fopen("log", "a");
  fscanf(state, "%d", &runs), rewind(state), fprintf(state, "%d", runs + 1), fclose(state);
  f(log, runs), save();
  fprintf(log, "took %ld\n", (long)clock());
  struct timespec now[2] = {0};
  clock_gettime(CLOCK_REALTIME, now);
  write(open("stamp", O_WRONLY | O_CREAT | O_EXCL, 0600), now, sizeof now);
  char temporary[] = "tempXXXXXX";
  write(mkstemp(temporary), "new", 3);
  return rename("result", "backup") || rename(temporary, "result") || unlink("lock");
}`

func TestWrittenFilesAreComparedAndWrittenOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"state": "1", "log": "before\n", "result": "old", "lock": ""} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s, functions := open(t, compile(t, "writing.c", writing), "f")
	results := scheduleAll(t, s, functions, schedule.Options{Target: target(t, "unit", 0), Method: "list"})
	if err := s.Run(t.Context(), results); err != nil {
		t.Fatal(err)
	}
	if run := results[0].Run; run.Failure != "" || run.Files != 5 || run.VaryingFiles != 1 || run.VaryingLines != 1 {
		t.Errorf("%+v, and it %s", run, run.Failure)
	}

	if !spoil(results[0], func(op *vliw.Op) bool { return replace(op, 5, 6) }) {
		t.Fatal("f adds no 5")
	}
	if difference, found := errors.AsType[*native.Difference](s.Run(t.Context(), results)); !found || !strings.Contains(difference.What, `log is "run 7", not "run 6"`) {
		t.Errorf("a wrong file gives %v", difference)
	}

	var left []string
	entries, _ := os.ReadDir(".")
	for _, e := range entries {
		text, _ := os.ReadFile(e.Name())
		if steady, _, _ := strings.Cut(string(text), "took"); !strings.ContainsRune(steady, 0) {
			left = append(left, e.Name()+": "+steady)
		}
	}
	if want := []string{"backup: old", "log: before\nrun 6\n", "result: new", "state: 2"}; !slices.Equal(left, want) {
		t.Errorf("the runs left %q, and one run leaves %q", left, want)
	}
}
