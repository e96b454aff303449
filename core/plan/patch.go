package plan

// This file puts the pragmas into copies of the sources, and into a diff.

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

const contextLines = 3

// linesOf keeps each line's ending.
func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// insertions gives the text to go before each line of a file that has a pragma, indented and ended as that line is.
func (plan *Plan) insertions(file string, lines []string, text func(*Loop) string) map[int]string {
	before := map[int]string{}
	for _, loop := range plan.Parallel() {
		if loop.File != file {
			continue
		}
		line, ending := lines[loop.Line-1], "\n"
		if strings.HasSuffix(line, "\r\n") {
			ending = "\r\n"
		}
		before[loop.Line-1] = line[:len(line)-len(strings.TrimLeft(line, " \t"))] + text(&loop) + ending
	}
	return before
}

// patched gives the files that change. Their lines keep their numbers, for clang's messages and for __LINE__.
func (plan *Plan) patched(pragma func(*Loop) string) map[string]string {
	texts := map[string]string{}
	for _, source := range plan.planner.program.Sources {
		lines := linesOf(source.Text)
		before := plan.insertions(source.File, lines, func(l *Loop) string { return fmt.Sprintf("%s\n#line %d", pragma(l), l.Line) })
		for i, text := range before {
			lines[i] = text + lines[i]
		}
		if len(before) > 0 {
			texts[source.File] = strings.Join(lines, "")
		}
	}
	return texts
}

func pragmaOf(l *Loop) string { return l.Pragma }

// Patch is a unified diff for patch -p1 or git apply, with paths relative to a folder.
func (plan *Plan) Patch(folder string) string {
	var diff strings.Builder
	for _, source := range plan.planner.program.Sources {
		lines := linesOf(source.Text)
		before := plan.insertions(source.File, lines, pragmaOf)
		if len(before) == 0 {
			continue
		}
		name := filepath.Clean(source.File)
		if relative, err := filepath.Rel(folder, name); err == nil {
			name = relative
		}
		if strings.Contains(name, " ") {
			name += "\t" // which tells patch where the name ends
		}
		fmt.Fprintf(&diff, "--- a/%s\n+++ b/%[1]s\n", name)
		for places, added := slices.Sorted(maps.Keys(before)), 0; len(places) > 0; {
			count := 1
			for count < len(places) && places[count]-places[count-1] <= 2*contextLines {
				count++
			}
			from, to := max(places[0]-contextLines, 0), min(places[count-1]+contextLines, len(lines))
			fmt.Fprintf(&diff, "@@ -%d,%d +%d,%d @@\n", from+1, to-from, from+1+added, to-from+count)
			for i := from; i < to; i++ {
				if text, inserted := before[i]; inserted {
					diff.WriteString("+" + text)
				}
				if diff.WriteString(" " + lines[i]); !strings.HasSuffix(lines[i], "\n") {
					diff.WriteString("\n\\ No newline at end of file\n")
				}
			}
			places, added = places[count:], added+count
		}
	}
	return diff.String()
}
