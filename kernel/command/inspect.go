package command

// This file describes the word at an editor's cursor.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/kernel/jupyter"
	"github.com/headroom/headroom/notebooks/programs"
	"github.com/headroom/headroom/reports"
)

// inspectedLines is how much of a loop is shown.
const inspectedLines = 20

// Inspect implements jupyter.Handler. Where the word means nothing, it describes the line's command.
func (n *notebook) Inspect(ctx context.Context, code string, cursor int, detailed bool) jupyter.Bundle {
	p, ok := n.locate(code, cursor)
	if !ok {
		return nil
	}
	text := n.describe(ctx, &p, detailed)
	if text == "" && p.command.HasParent() {
		text = markdownHelp(p.command)
	}
	if text == "" {
		return nil
	}
	return markdownBundle(text)
}

func (n *notebook) describe(ctx context.Context, p *place, detailed bool) string {
	word := p.word.Raw
	if value, set := n.variables[p.word.Variable()]; set {
		return fenced("", p.word.Variable()+" = "+quoted(value))
	}
	if m, err := findMagic(word); err == nil {
		return m.markdown()
	}
	if len(p.rest) == 0 && slices.Contains(commandNames(p.command), word) {
		return markdownHelp(findCommand(p.command, []string{word}))
	}
	if d, found := n.definitions[word]; found {
		return fenced(d.extension[1:], strings.Trim(d.text, "\n"))
	}
	flag := cmp.Or(p.valueOf(), p.flag(word))
	switch {
	case flag == nil:
		return describeBundled(word, detailed)
	case flag.Name == "machine" && slices.Contains(machine.Names(), word):
		if m, err := machine.Open(word); err == nil {
			return m.Summary + ": " + reports.Costs(m).String()
		}
	case p.valueOf() != nil && strings.Contains(flag.Usage, "`LOOP"):
		if text := describeLoop(n.programAt(ctx, p), word); text != "" {
			return text
		}
	}
	form, meaning := describeFlag(flag)
	return form + ": " + meaning
}

func describeBundled(name string, detailed bool) string {
	bundled, found := programs.Lookup(name)
	if !found {
		return ""
	}
	text := fmt.Sprintf("**`%s`**: %s\n\nIts argument: %s\n\n", bundled.Name, bundled.Summary, bundled.Argument)
	if _, source := bundled.Source(); detailed {
		text += fenced("c", source)
	}
	return text
}

func describeLoop(p *trace.Program, name string) string {
	id, err := analysis.FindLoop(p, name)
	at := slices.IndexFunc(p.Sources, func(s trace.SourceFile) bool { return err == nil && s.File == p.Loops[id].File })
	if at < 0 {
		return ""
	}
	loop, lines := p.Loops[id], strings.Split(p.Sources[at].Text, "\n")
	first := min(max(loop.Line-1, 0), len(lines))
	last := min(max(loop.LastLine, loop.Line), first+inspectedLines, len(lines))
	return fenced("c", fmt.Sprintf("// %s, in %s\n%s", loop.Name, loop.Function, strings.Join(lines[first:last], "\n")))
}

// fenced outruns any fence in the text.
func fenced(language, text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + text + "\n" + fence + "\n"
}
