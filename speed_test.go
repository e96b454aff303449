package main

// These are the benchmarks of make bench that time whole processes. kernel/command has those of each command.

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/headroom/headroom/core/tracer/tracertest"
)

const speedFolder, bundledFolder = "testdata/speed/", "notebooks/programs/c/"

// timed gives the wall seconds, and the peak MiB of the largest process.
func timed(b *testing.B, command ...string) (seconds, mebibytes float64) {
	b.Helper()
	start, cmd := time.Now(), exec.Command(command[0], command[1:]...)
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %v\n%.2000s", command, err, out)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // it counts bytes
		peak /= 1024
	}
	return time.Since(start).Seconds(), peak
}

// Memcheck takes about a second on each small input, and about ten on most large ones.
var peerRuns = []struct{ source, small, large string }{
	{speedFolder + "alignment.c", "6000", "21000"},
	{speedFolder + "blur.c", "30", "360"},
	{speedFolder + "bodies.c", "4", "50"},
	{speedFolder + "containers.cpp", "3", "50"},
	{speedFolder + "histogram.c", "80", "1500"},
	{speedFolder + "mergesort.c", "1", "14"},
	{speedFolder + "product.c", "300", "700"},
	{speedFolder + "rank.c", "40", "500"},
	{speedFolder + "search.c", "25", "350"},
	{speedFolder + "sieve.c", "10", "130"},
	{speedFolder + "stencil.c", "50", "650"},
	{speedFolder + "strings.c", "200000", "2500000"},
	{bundledFolder + "gauss.c", "250", "600"},
	{bundledFolder + "lisp.c", "8", "9"},
	{bundledFolder + "treeinsert.c", "200000", "1000000"},
}

// BenchmarkMemcheck times loops and simulate beside valgrind's memcheck, each from source text to answer.
func BenchmarkMemcheck(b *testing.B) {
	for _, size := range []string{"small", "large"} {
		b.Run(size, func(b *testing.B) {
			product, count := 1.0, 0.0
			for _, run := range peerRuns {
				b.Run(filepath.Base(run.source), func(b *testing.B) {
					product, count = product*besideMemcheck(b, run.source, map[string]string{"small": run.small, "large": run.large}[size]), count+1
				})
			}
			fmt.Printf("geometric mean on %s inputs: loops has %.2f times memcheck's speed\n", size, math.Pow(product, 1/max(count, 1)))
		})
	}
}

func besideMemcheck(b *testing.B, source, argument string) (ratio float64) {
	native, compiler := filepath.Join(b.TempDir(), "native"), map[string]string{".c": "cc", ".cpp": "c++"}[filepath.Ext(source)]
	for b.Loop() {
		loops, memory := timed(b, "headroom", "loops", source, "--json", "--", argument)
		simulate, _ := timed(b, "headroom", "simulate", source, "--json", "--", argument)
		build, _ := timed(b, compiler, "-w", "-O1", "-g", source, "-o", native, "-lm")
		memcheck, _ := timed(b, "valgrind", "-q", native, argument)
		ratio = (build + memcheck) / loops
		b.ReportMetric(build+memcheck, "memcheck-s")
		b.ReportMetric(loops, "loops-s")
		b.ReportMetric(simulate, "simulate-s")
		b.ReportMetric(memory, "loops-MiB")
	}
	b.ReportMetric(ratio, "x")
	b.ReportMetric(0, "ns/op")
	return ratio
}

// BenchmarkStart times loops on a program of about 50 lines beside clang's build of it.
func BenchmarkStart(b *testing.B) {
	source, native, clang := bundledFolder+"sketch.c", filepath.Join(b.TempDir(), "native"), tracertest.Tools(b).Clang
	var ours, theirs []float64
	for b.Loop() {
		for range 7 {
			loops, _ := timed(b, "headroom", "loops", source)
			build, _ := timed(b, clang, "-O1", source, "-o", native)
			ours, theirs = append(ours, loops), append(theirs, build)
		}
	}
	b.ReportMetric(slices.Min(ours), "loops-s")
	b.ReportMetric(slices.Min(ours)/slices.Min(theirs), "x-clang")
	b.ReportMetric(0, "ns/op")
}

// manyLoops writes a program of so many functions, each with so many loops.
func manyLoops(b *testing.B, functions, loops int) string {
	var text, calls strings.Builder
	text.WriteString("int a[200];\n")
	for f := range functions {
		fmt.Fprintf(&text, "void f%d(void) {\n", f)
		for l := range loops {
			fmt.Fprintf(&text, "  for (int i = 0; i < 100; i++) a[i + %d] += a[i] * %d;\n", l%3, f)
		}
		text.WriteString("}\n")
		fmt.Fprintf(&calls, "  f%d();\n", f)
	}
	path := filepath.Join(b.TempDir(), "many.c")
	if err := os.WriteFile(path, fmt.Appendf(nil, "%sint main(void) {\n%s}\n", &text, &calls), 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

// BenchmarkGrowth reports what ten times as much of something costs.
func BenchmarkGrowth(b *testing.B) {
	for _, growth := range []struct {
		name    string
		program func(b *testing.B, scale int) []string
	}{
		{"trace", func(_ *testing.B, scale int) []string {
			return []string{speedFolder + "blur.c", "--", fmt.Sprint(10 * scale)}
		}},
		{"footprint", func(_ *testing.B, scale int) []string {
			return []string{speedFolder + "footprint.c", "--", fmt.Sprint(20 * scale)}
		}},
		{"functions", func(b *testing.B, scale int) []string { return []string{manyLoops(b, 50*scale, 4)} }},
		{"loops", func(b *testing.B, scale int) []string { return []string{manyLoops(b, 1, 200*scale)} }},
	} {
		for _, command := range []string{"loops", "simulate"} {
			b.Run(growth.name+"/"+command, func(b *testing.B) {
				for b.Loop() {
					small, _ := timed(b, slices.Concat([]string{"headroom", command, "--json"}, growth.program(b, 1))...)
					large, _ := timed(b, slices.Concat([]string{"headroom", command, "--json"}, growth.program(b, 10))...)
					b.ReportMetric(large, "large-s")
					b.ReportMetric(large/small, "x-small")
				}
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}

// BenchmarkHuge makes ten billion accesses, and touches a GiB.
func BenchmarkHuge(b *testing.B) {
	for _, run := range [][]string{{"stencil.c", "5800"}, {"footprint.c", "1024"}} {
		for _, command := range []string{"loops", "simulate"} {
			b.Run(run[0]+"/"+command, func(b *testing.B) {
				for b.Loop() {
					seconds, memory := timed(b, "headroom", command, speedFolder+run[0], "--json", "--", run[1])
					b.ReportMetric(seconds, "s")
					b.ReportMetric(memory, "MiB")
				}
				b.ReportMetric(0, "ns/op")
			})
		}
	}
}
