package plan

// This file puts the pragmas into copies of the sources, and into a diff.

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
)

const contextLines = 3

// An Edit adds lines beside a token, and breaks the token's line if it must.
type Edit struct {
	trace.Position
	Text  string `json:"text"`
	After bool   `json:"after,omitempty"`

	offset int
	// update is the line of the accesses that an atomic covers.
	update trace.Position
	// probe follows the text when clang is asked for its opinion.
	probe string
}

// sentinel begins a directive.
func sentinel(file string) string {
	if toolchain.IsFortran(file) {
		return "!$omp"
	}
	return "#pragma omp"
}

func before(file string, t token, text string) Edit {
	return Edit{Position: trace.Position{File: file, Line: t.Line}, Text: text, offset: t.Offset}
}

func after(file string, t token, text string) Edit {
	return Edit{Position: trace.Position{File: file, Line: t.Line}, Text: text, After: true, offset: t.Offset + len(t.Text)}
}

// linesOf keeps each line's ending.
func linesOf(text string) []string { return slices.Collect(strings.Lines(text)) }

// A purpose is what a patched text is for.
type purpose uint8

const (
	forUser purpose = iota
	// The others keep the lines' numbers, for clang's messages and for __LINE__.
	forRunning
	forProbing
)

// editsOf gives each edit once, though loops may share an atomic update.
func (p *planner) editsOf(loops []Loop, file string, use purpose) (edits []Edit) {
	for _, loop := range loops {
		own := before(loop.File, p.candidates[loop.id].header.keyword, loop.Pragma)
		if use == forProbing && !toolchain.IsFortran(loop.File) {
			own.Text = p.probe(&loop)
		}
		for _, e := range append([]Edit{own}, loop.Edits...) {
			if toolchain.IsFortran(e.File) {
				e.Text = continued(e.Text, e.File)
			} else if use == forProbing {
				e.Text += e.probe
			}
			if e.update = (trace.Position{}); e.File == file && !slices.Contains(edits, e) {
				edits = append(edits, e)
			}
		}
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.offset, b.offset) })
	return edits
}

var restIsBlank = regexp.MustCompile(`^\s*(?://.*[^\\\s]\s*)?$`)

// rewrite gives the lines that replace each edited one, by its index. New lines are indented and ended as the old one is.
func rewrite(lines []string, edits []Edit, use purpose) map[int][]string {
	replaced, start := map[int][]string{}, 0
	for i, line := range lines {
		indent, ending, done := line[:len(line)-len(strings.TrimLeft(line, " \t"))], "\n", 0
		if strings.HasSuffix(line, "\r\n") {
			ending = "\r\n"
		}
		add := func(text string) {
			if done > 0 {
				text = indent + strings.TrimLeft(text, " \t")
			}
			replaced[i] = append(replaced[i], text)
		}
		for ; len(edits) > 0 && edits[0].Line == i+1; edits = edits[1:] {
			e, margin, next := edits[0], indent, i+1
			switch at := e.offset - start; {
			case toolchain.IsFortran(e.File):
				margin = ""
			case done == len(line):
			case e.After && restIsBlank.MatchString(line[at:]):
				add(line[done:])
				done = len(line)
			case strings.TrimSpace(line[done:at]) != "":
				add(strings.TrimRight(line[done:at], " \t") + ending)
				done = at
			}
			for text := range strings.SplitSeq(e.Text, "\n") {
				replaced[i] = append(replaced[i], margin+text+ending)
			}
			if done == len(line) {
				next++
			}
			if use != forUser && !toolchain.IsFortran(e.File) {
				replaced[i] = append(replaced[i], fmt.Sprintf("#line %d\n", next))
			}
		}
		if start += len(line); replaced[i] != nil && done < len(line) {
			add(line[done:])
		}
	}
	return replaced
}

// patched gives the files that change.
func (p *planner) patched(loops []Loop, use purpose) map[string]string {
	texts := map[string]string{}
	for _, source := range p.program.Sources {
		if edits := p.editsOf(loops, source.File, use); len(edits) > 0 {
			lines := linesOf(source.Text)
			for i, replacement := range rewrite(lines, edits, use) {
				lines[i] = strings.Join(replacement, "")
			}
			texts[source.File] = strings.Join(lines, "")
		}
	}
	return texts
}

// Patch is a unified diff for patch -p1 or git apply, with paths relative to a folder.
func (plan *Plan) Patch(folder string) string {
	var diff strings.Builder
	for _, source := range plan.planner.program.Sources {
		edits := plan.planner.editsOf(plan.Parallel(), source.File, forUser)
		if len(edits) == 0 {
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
		lines := linesOf(source.Text)
		writeHunks(&diff, lines, rewrite(lines, edits, forUser))
	}
	return diff.String()
}

func writeHunks(diff *strings.Builder, lines []string, replaced map[int][]string) {
	write := func(mark, line string) {
		if diff.WriteString(mark + line); !strings.HasSuffix(line, "\n") {
			diff.WriteString("\n\\ No newline at end of file\n")
		}
	}
	for places, added := slices.Sorted(maps.Keys(replaced)), 0; len(places) > 0; {
		count, growth := 1, len(replaced[places[0]])-1
		for ; count < len(places) && places[count]-places[count-1] <= 2*contextLines; count++ {
			growth += len(replaced[places[count]]) - 1
		}
		last := places[count-1]
		if replaced[last][len(replaced[last])-1] != lines[last] { // context begins after it
			last++
		}
		from, to := max(places[0]-contextLines, 0), min(last+contextLines, len(lines))
		fmt.Fprintf(diff, "@@ -%d,%d +%d,%d @@\n", from+1, to-from, from+1+added, to-from+growth)
		for i := from; i < to; i++ {
			kept := slices.Index(replaced[i], lines[i])
			if replaced[i] == nil {
				write(" ", lines[i])
			} else if kept < 0 {
				write("-", lines[i])
			}
			for k, line := range replaced[i] {
				if k == kept {
					write(" ", line)
				} else {
					write("+", line)
				}
			}
		}
		places, added = places[count:], added+growth
	}
}
