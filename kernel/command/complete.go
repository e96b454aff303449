package command

// This file answers an editor: what may be typed at the cursor, and what stands there.

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/kernel/cells"
	"github.com/headroom/headroom/kernel/jupyter"
	"github.com/headroom/headroom/kernel/stale"
	"github.com/headroom/headroom/notebooks/programs"
	"github.com/headroom/headroom/reports/doc"
)

// editorPatience is how long completion waits for a program to compile.
const editorPatience = 3 * time.Second

// A place is where the cursor stands in a command line.
type place struct {
	// word surrounds the cursor. It is empty between words.
	word cells.Word
	// command is the deepest one that the words before name, and rest are those that follow its name.
	command *cobra.Command
	call    *Call
	before  []string
	rest    []string
	after   []string
}

// locate fails in a comment and in a definition's text.
func (n *notebook) locate(code string, cursor int) (p place, ok bool) {
	cell, _ := cells.Parse(code) // an unfinished cell is the usual kind
	if cell.Body != nil && cursor >= cell.Body.Start {
		return p, false
	}
	p.word.Start = cursor
	at := slices.IndexFunc(cell.Lines, func(l cells.Line) bool { return l.Start <= cursor && cursor <= l.End })
	if at < 0 && strings.Contains(code[strings.LastIndexByte(code[:cursor], '\n')+1:cursor], "#") {
		return p, false
	}
	if at >= 0 {
		if line := cell.Lines[at]; line.Variable != "" {
			p.before = []string{line.Variable, "="}
		}
		for _, word := range cell.Lines[at].Words {
			texts, _ := n.variables.Expand([]cells.Word{word}) // a variable may not be set yet
			switch {
			case word.End() < cursor:
				p.before = append(p.before, texts...)
			case word.Start > cursor:
				p.after = append(p.after, texts...)
			default:
				p.word = word
			}
		}
	}
	if len(p.before) > 0 && p.before[0] == kernelName {
		p.before = p.before[1:]
	}
	root, calls := n.session.tree(nil, silence{})
	p.command, p.rest = root, p.before
	for len(p.rest) > 0 && slices.Contains(commandNames(p.command), p.rest[0]) {
		p.command, p.rest = findCommand(p.command, p.rest[:1]), p.rest[1:]
	}
	p.call = calls[p.command]
	return p, true
}

func (p *place) flag(word string) *pflag.Flag {
	if name, long := strings.CutPrefix(word, "--"); long {
		return p.command.Flags().Lookup(name)
	}
	if len(word) == 2 && word[0] == '-' {
		return p.command.Flags().ShorthandLookup(word[1:])
	}
	return nil
}

// valueOf is the flag whose value is the word, or nil.
func (p *place) valueOf() *pflag.Flag {
	if name, _, joined := strings.Cut(p.word.Raw, "="); joined && p.flag(name) != nil {
		return p.flag(name)
	}
	if len(p.rest) > 0 {
		if f := p.flag(p.rest[len(p.rest)-1]); f != nil && f.NoOptDefVal == "" {
			return f
		}
	}
	return nil
}

// Complete implements jupyter.Handler.
func (n *notebook) Complete(ctx context.Context, code string, cursor int) jupyter.Completion {
	p, ok := n.locate(code, cursor)
	if !ok {
		return jupyter.Completion{}
	}
	typed := code[p.word.Start:cursor]
	if at := strings.LastIndexByte(typed, '$'); at >= 0 {
		typed = typed[at:]
	} else if p.valueOf() != nil {
		typed = typed[strings.LastIndexAny(typed, "=,")+1:]
	}
	var matches []string
	seen := map[string]bool{"": true}
	for _, candidate := range n.candidates(ctx, &p, typed) {
		if strings.HasPrefix(candidate, typed) && !seen[candidate] {
			matches, seen[candidate] = append(matches, candidate), true
		}
	}
	return jupyter.Completion{Matches: matches, Start: cursor - len(typed), End: cursor}
}

func (n *notebook) candidates(ctx context.Context, p *place, typed string) (names []string) {
	switch {
	case strings.HasPrefix(typed, "$"):
		return n.variables.Names()
	case len(p.before) == 0 && strings.HasPrefix(typed, "%"):
		return magicNames()
	case p.command.HasSubCommands() && len(p.rest) == 0:
		return commandNames(p.command)
	case p.command.Name() == "help":
		if topic := findCommand(p.command.Root(), p.rest); topic != nil {
			return commandNames(topic)
		}
		return nil
	case p.call == nil || slices.Contains(p.rest, "--"):
		return files(typed, nil)
	case p.valueOf() != nil:
		return n.values(ctx, p, p.valueOf(), typed)
	case strings.HasPrefix(typed, "-"):
		p.command.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		return names
	}
	return n.operands(p, typed)
}

func (n *notebook) operands(p *place, typed string) (names []string) {
	command := p.call.command
	if command.Names != nil && len(p.rest) == 0 {
		names = command.Names()
	}
	if strings.HasSuffix(command.Operands, "FILE") {
		return files(typed, nil)
	}
	if !command.TakesProgram {
		return names
	}
	names = append(names, n.definedNames(true)...)
	for _, bundled := range programs.All() {
		names = append(names, bundled.Name)
	}
	return append(names, files(typed, slices.Concat(toolchain.SourceExtensions, libraryExtensions, []string{savedExtension, textExtension}))...)
}

// values go by the name that a flag's usage gives its value, so a new flag needs no code here.
func (n *notebook) values(ctx context.Context, p *place, f *pflag.Flag, typed string) (names []string) {
	if choice, ok := f.Value.(interface{ Choices() []string }); ok {
		return choice.Choices()
	}
	if f.Name == "machine" {
		return slices.Concat(n.definedNames(false), machine.Names(), files(typed, []string{machineExtension}))
	}
	switch value, _ := pflag.UnquoteUsage(f); strings.TrimSuffix(value, "S") {
	case "FILE":
		return files(typed, nil)
	case "FOLDER":
		return files(typed, []string{})
	case "LOOP":
		return loopNames(n.programAt(ctx, p))
	case "FUNCTION":
		return functionNames(n.programAt(ctx, p))
	case "VARIABLE":
		for _, site := range n.programAt(ctx, p).Sites {
			names = append(names, site.Variable)
		}
		slices.Sort(names)
	case "COLUMN":
		return n.columns(p.call.command.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.ContainsAny(name, " (") })
}

func (n *notebook) definedNames(ofPrograms bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(n.definitions)), func(name string) bool { return n.definitions[name].isProgram() != ofPrograms })
}

// columns are known once the command has shown a table.
func (n *notebook) columns(command string) (names []string) {
	for _, s := range n.shown.showings {
		if strings.HasPrefix(s.line+" ", command+" ") {
			for t := range doc.All[*doc.Table](s.document) {
				for _, column := range t.Columns {
					names = append(names, strings.ReplaceAll(column.Name, " ", "-"))
				}
			}
		}
	}
	return names
}

// programAt compiles the program that the line means, as running it would. It is empty if that fails.
func (n *notebook) programAt(ctx context.Context, p *place) *trace.Program {
	flags, call := p.command.Flags(), p.call
	words := slices.Concat(p.rest, []string{p.word.Raw}, p.after)
	if p.valueOf() == nil {
		words = slices.Concat(p.rest, p.after)
	}
	_ = flags.ParseAll(words, func(f *pflag.Flag, value string) error { // the line is half written
		_ = f.Value.Set(value)
		return nil
	})
	if call.Operands = flags.Args(); flags.ArgsLenAtDash() >= 0 {
		call.Operands = call.Operands[:flags.ArgsLenAtDash()]
	}
	meant := call.invocation().after(n.last)
	call.program, call.watch = programFlags{buildFlags: meant.build}, stale.Begin()
	defer call.cleanUp()
	ctx, cancel := context.WithTimeout(ctx, editorPatience)
	defer cancel()
	isPipe := func(name string) bool { info, err := os.Stat(name); return err == nil && !info.Mode().IsRegular() }
	if !slices.ContainsFunc(meant.operands, isPipe) {
		if source, err := call.open(ctx, meant.operands, nil); err == nil {
			return source.Program()
		}
	}
	return &trace.Program{}
}

func loopNames(p *trace.Program) (names []string) {
	for _, loop := range p.Loops {
		names = append(names, loop.Name)
	}
	return names
}

// files lists the folders, and the files with these extensions or with nil any, in the folder that has been typed.
// Where a saved trace will do, so will an executable.
func files(typed string, extensions []string) (names []string) {
	folder, base := filepath.Split(typed)
	entries, _ := os.ReadDir(folder + ".") // a folder that cannot be read offers nothing
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, ".") && base == "":
		case entry.IsDir():
			names = append(names, folder+name+"/")
		case extensions == nil || slices.Contains(extensions, filepath.Ext(name)),
			slices.Contains(extensions, savedExtension) && entry.Type().IsRegular() && isProject(folder+name):
			names = append(names, folder+strings.ReplaceAll(name, " ", `\ `))
		}
	}
	return names
}

// silence is the screen of a command line that is only being typed.
type silence struct{}

func (silence) Show(*doc.Document) error { return nil }
func (silence) Text() io.Writer          { return io.Discard }
func (silence) Warn(string)              {}
func (silence) Progress(string)          {}
