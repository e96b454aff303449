package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func timed(b *testing.B, command ...string) time.Duration {
	b.Helper()
	start := time.Now()
	if out, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		b.Fatalf("%v: %v\n%.2000s", command, err, out)
	}
	return time.Since(start)
}

// BenchmarkLoops times the loops command beside valgrind's memcheck, each from source text to answer.
func BenchmarkLoops(b *testing.B) {
	runs, _ := filepath.Glob("testdata/speed/*.c")
	for _, bundled := range []string{"compiler.c 200", "lisp.c 8", "minimizer.c 9", "gauss.c 300", "pcg.c 40", "flow.c 2000"} {
		runs = append(runs, "notebooks/programs/c/"+bundled)
	}
	for _, run := range runs {
		source, args := strings.Fields(run)[0], strings.Fields(run)[1:]
		b.Run(filepath.Base(source), func(b *testing.B) {
			native := filepath.Join(b.TempDir(), "native")
			var ours, theirs time.Duration
			for b.Loop() {
				ours += timed(b, append([]string{"headroom", "loops", source, "--json", "--"}, args...)...)
				theirs += timed(b, "cc", "-O1", "-g", source, "-o", native, "-lm") + timed(b, append([]string{"valgrind", "-q", native}, args...)...)
			}
			b.ReportMetric(ours.Seconds()/float64(b.N), "s/loops")
			b.ReportMetric(theirs.Seconds()/float64(b.N), "s/memcheck")
			b.ReportMetric(float64(theirs)/float64(ours), "x")
		})
	}
}
