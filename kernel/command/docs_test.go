package command

// This file runs the commands that the docs show in prose without "headroom". They are one notebook's
// cells, so that they share builds, and are given small inputs. The module's docs_test.go runs the others.

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/headroom/headroom/notebooks/programs"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```.*?^```$")
	codeSpan    = regexp.MustCompile("`([^`\n]+)`")
)

// tablePrograms stand in for all those that a table would run, by the start of its name.
var tablePrograms = map[string]string{"larus": "sketch", "nicolau-1": "fft", "nicolau-2": "fft", "nicolau-3": "recurrence", "nicolau-inserts": "treeinsert"}

// shrunk gives a bundled program the argument 4, unless the line sizes it.
func shrunk(line string) string {
	words := strings.Fields(line)
	for start, program := range tablePrograms {
		if len(words) == 2 && words[0] == "table" && strings.HasPrefix(words[1], start) {
			return line + " " + program + " -- 4"
		}
	}
	if _, bundled := programs.Lookup(words[1]); bundled && !slices.Contains(words, "--") && !slices.Contains(words, "--size") {
		return line + " -- 4"
	}
	return line
}

// shownInProse lists the commands that name a program or an exhibit, apart from those that are also shown whole.
func shownInProse(pages string) (lines []string) {
	commands := commandTable()
	for _, span := range codeSpan.FindAllStringSubmatch(fencedBlock.ReplaceAllString(pages, ""), -1) {
		name, rest, _ := strings.Cut(span[1], " ")
		if !slices.ContainsFunc(commands, func(c Command) bool { return c.Name == name && c.TakesProgram }) || rest == "" || !unicode.IsLower(rune(rest[0])) {
			continue
		}
		whole := regexp.MustCompile(`(?m)^(\$ )?headroom ` + regexp.QuoteMeta(span[1]) + `( -o \S+)?( +#.*)?$`)
		if !whole.MatchString(pages) && !slices.Contains(lines, span[1]) {
			lines = append(lines, span[1])
		}
	}
	return lines
}

func TestCommandsInProseRun(t *testing.T) {
	readers, err := txtar.ParseFile("../../testdata/docs.txtar")
	if err != nil {
		t.Fatal(err)
	}
	names, _ := filepath.Glob("../../docs/*.md") // the pattern is well formed
	var pages strings.Builder
	for _, name := range append(names, "../../README.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages.Write(text)
	}
	lines := shownInProse(pages.String())
	if !slices.Contains(lines, "figure larus-4") {
		t.Fatalf("the commands of docs/papers.md are not among %q", lines)
	}
	n := openNotebook(t)
	if err := txtar.Write(readers, "."); err != nil {
		t.Fatal(err)
	}
	for _, line := range lines {
		t.Run(line, func(t *testing.T) {
			if shown := (testNotebook{n.notebook, t}).cell(shrunk(line)); shown.Len() == 0 {
				t.Error("it showed nothing")
			}
		})
	}
}
