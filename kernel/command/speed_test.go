package command

// This file times every command, from the shell and from a cell, on the lines of testdata/speed/commands.txt.

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const speedFolder = "../../testdata/speed"

func timedLines(b *testing.B) (lines []string) {
	text, err := os.ReadFile(filepath.Join(speedFolder, "commands.txt"))
	if err != nil {
		b.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		form, values, varies := strings.Cut(strings.TrimSpace(line), " | ")
		if !varies && !strings.HasPrefix(form, "#") {
			lines = append(lines, form)
		}
		for value := range strings.FieldsSeq(values) {
			lines = append(lines, strings.ReplaceAll(form, "{}", value))
		}
	}
	return lines
}

// BenchmarkCommands gives each line a new session, and then asks it again in the same one.
func BenchmarkCommands(b *testing.B) {
	headroom, lines := filepath.Join(b.TempDir(), "headroom"), timedLines(b)
	for _, c := range commandTable() {
		if c.TakesProgram && !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, c.Name+" ") }) {
			b.Errorf("testdata/speed/commands.txt has no line for %s", c.Name)
		}
	}
	if out, err := exec.Command("go", "build", "-o", headroom, "../..").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	folder := b.TempDir()
	if err := os.CopyFS(folder, os.DirFS(speedFolder)); err != nil {
		b.Fatal(err)
	}
	b.Chdir(folder)
	for _, line := range lines {
		b.Run(line, func(b *testing.B) {
			for b.Loop() {
				timeLine(b, headroom, line)
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

func timeLine(b *testing.B, headroom, line string) {
	start := time.Now()
	if out, err := exec.Command(headroom, strings.Fields(line)...).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%.2000s", err, out)
	}
	b.ReportMetric(time.Since(start).Seconds(), "shell-s")
	session := newSession()
	defer session.Close()
	n := newNotebook(session)
	for _, unit := range []string{"cell-s", "repeat-s"} {
		start = time.Now()
		if err := n.run(b.Context(), line, &recorder{}); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(time.Since(start).Seconds(), unit)
	}
}
