package main

// This file runs every headroom command that README.md and docs/ show, which
// takes in the commands' own examples, since docs/commands.md has them all.
// Those that prose shows without "headroom" run in kernel/command.

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var (
	fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	// A command may have a prompt, settings of the environment and a comment. If an error is shown under it, it must fail.
	shownLine   = regexp.MustCompile(`(?m)^(?:\$ )?((?:[A-Z_]+=\S+ )*headroom [a-z].*?)(?: +#.*)?$(\nheadroom: )?`)
	shownInline = regexp.MustCompile("`(headroom [a-z][^`]*)`")
	// A word in capitals stands for something of the reader's. Slurm has a test of its own.
	notRunnable = regexp.MustCompile(` [A-Z_]{3,}(\.\w+)?( |$)|\[|--slurm`)
	// These make or use a file that another line of their block does too.
	chained = regexp.MustCompile(`\.hrt|\./|-o \w+( |$)`)
)

// scriptsOf gives a script for each block of a page, and one for each command in its prose.
// A command that cannot run is given --help, which still refuses a wrong name, flag or choice.
// One that was seen before is left out.
func scriptsOf(page string, seen map[string]bool) (scripts []string) {
	script := func(matches ...[]string) {
		var lines string
		for _, match := range matches {
			line := match[1]
			if notRunnable.MatchString(line) || len(strings.Fields(line)) == 2 && match[0][0] == '`' {
				line, _, _ = strings.Cut(line, " -- ")
				line, _, _ = strings.Cut(line, " [")
				line += " --help"
			}
			run := "exec"
			if strings.HasSuffix(match[0], "\nheadroom: ") {
				run = "! exec"
			}
			if !seen[line] || chained.MatchString(line) {
				lines, seen[line] = lines+run+" sh -c '"+strings.ReplaceAll(line, "'", "''")+"'\n", true
			}
		}
		if lines != "" {
			scripts = append(scripts, lines)
		}
	}
	for _, block := range fenced.FindAllStringSubmatch(page, -1) {
		if slices.Contains([]string{"", "sh", "console"}, block[1]) {
			script(shownLine.FindAllStringSubmatch(block[2], -1)...)
		}
	}
	for _, match := range shownInline.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		script(match)
	}
	return scripts
}

func TestShownCommandsRun(t *testing.T) {
	readers, err := txtar.ParseFile("testdata/docs.txtar")
	if err != nil {
		t.Fatal(err)
	}
	pages, _ := filepath.Glob("docs/*.md")
	folder, seen := t.TempDir(), map[string]bool{}
	for _, page := range append(pages, "README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for i, script := range scriptsOf(string(text), seen) {
			name := filepath.Join(folder, fmt.Sprintf("%s-%d.txtar", strings.TrimSuffix(filepath.Base(page), ".md"), i+1))
			whole := &txtar.Archive{Comment: []byte(preparation(string(readers.Comment), script) + script), Files: readers.Files}
			if err := os.WriteFile(name, txtar.Format(whole), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if !seen["headroom version"] {
		t.Error("the commands' examples were not found")
	}
	runScripts(t, folder)
}

// preparation gives those lines of the form "TEXT: LINE" whose text the script has.
func preparation(recipes, script string) (lines string) {
	for recipe := range strings.Lines(recipes) {
		if text, line, found := strings.Cut(recipe, ": "); found && strings.Contains(script, text) {
			lines += line
		}
	}
	return lines
}
