package command

// This file turns PROGRAM, in any of its forms, into a run to ask questions about.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/focus"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracefile"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/notebooks/programs"
	"github.com/headroom/headroom/reports/doc/display"
)

const (
	savedExtension = ".hrt"
	textExtension  = ".trace"
)

// Subject opens the program that the call names.
func (c *Call) Subject(ctx context.Context) (*analysis.Subject, error) {
	subject, err := c.SubjectOf(ctx, c.Operands, c.Args)
	if err != nil {
		return nil, err
	}
	for _, name := range c.view.functions {
		if _, err := findFunction(subject.Program, name); err != nil {
			return nil, err
		}
	}
	return subject, nil
}

func functionNames(p *trace.Program) (names []string) {
	for _, function := range p.Functions {
		names = append(names, function.Name)
	}
	return names
}

func findFunction(p *trace.Program, name string) (int, error) {
	names := functionNames(p)
	if id := slices.Index(names, name); id >= 0 {
		return id, nil
	}
	return 0, fmt.Errorf("%s has no function %q%s", p.Name, name, spell.Hint(name, names))
}

// Machine opens a machine description: a cell's, a built-in one or a file.
func (c *Call) Machine(name string) (*machine.Machine, error) {
	switch d, found := c.defined(name); {
	case !found:
		c.watch.Words(name)
		return machine.Open(name)
	case d.extension != machineExtension:
		return nil, d.misused("a machine")
	default:
		return machine.Parse(d.name, []byte(d.text))
	}
}

// SubjectOf opens a program with the call's flags. The call closes it, and reports how its run ended.
// In a notebook, no program means the last one named.
func (c *Call) SubjectOf(ctx context.Context, program, args []string) (*analysis.Subject, error) {
	program, args = c.orLast(program, args)
	m, err := c.Machine(c.program.machine)
	if err != nil {
		return nil, err
	}
	if c.program.invocations > 0 && c.program.within == "" {
		return nil, errors.New("--invocations needs --within, which names the function or loop to count")
	}
	source, err := c.open(ctx, program, args)
	if err == nil && c.program.within != "" {
		source, err = focus.New(source, c.program.within, c.program.invocations)
	}
	if err != nil {
		return nil, err
	}
	return c.adopt(source, m), nil
}

// adopt makes a run one of the call's subjects.
func (c *Call) adopt(source trace.Source, m *machine.Machine) *analysis.Subject {
	subject := analysis.NewSubject(source, m)
	subject.Limits = c.program.limits
	subject.Progress = func(pass int, events uint64) {
		c.Screen.Progress(fmt.Sprintf("%s: pass %d, %s events", subject.Program.Name, pass, display.Integer(events)))
	}
	c.subjects, c.cleanUps = append(c.subjects, subject), append(c.cleanUps, subject.Close)
	return subject
}

func extensionOf(name string) string { return strings.ToLower(filepath.Ext(name)) }

func isTrace(name string) bool {
	return extensionOf(name) == savedExtension || extensionOf(name) == textExtension
}

func (c *Call) namesTrace(name string) bool {
	d, found := c.defined(name)
	return d.extension == textExtension || !found && isTrace(name)
}

func (c *Call) open(ctx context.Context, program, args []string) (trace.Source, error) {
	switch {
	case len(program) == 0:
		return nil, errors.New("name a program: source files, a trace, or a bundled program such as tour")
	case !slices.ContainsFunc(program, c.namesTrace):
		return c.openLive(ctx, program, args)
	case len(program) > 1:
		return nil, fmt.Errorf("a trace is a whole program, so name just one of %s", strings.Join(program, ", "))
	case len(args) > 0 || c.program.stdin != "" || c.program.stdout != "":
		return nil, fmt.Errorf("%s has run already, so it takes no arguments, --stdin or --stdout", program[0])
	}
	if d, found := c.defined(program[0]); found {
		return tracefile.ReadText(d.file(), strings.NewReader(d.text))
	}
	c.watch.Files(program[0])
	file, err := os.Open(program[0])
	if err != nil {
		return nil, c.explainMissing(program[0], err)
	}
	c.cleanUps = append(c.cleanUps, func() { _ = file.Close() })
	if extensionOf(program[0]) == textExtension {
		return tracefile.ReadText(program[0], file)
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return tracefile.Open(program[0], file, info.Size())
}

func (c *Call) openLive(ctx context.Context, program, args []string) (*tracer.Run, error) {
	recipe, err := c.recipe(program)
	if err != nil {
		return nil, err
	}
	executable, err := c.build(ctx, recipe)
	if err != nil {
		return nil, err
	}
	return c.runOf(executable, args)
}

// runOf gives an executable the call's input and output.
func (c *Call) runOf(executable *tracer.Executable, args []string) (run *tracer.Run, err error) {
	run = &tracer.Run{Executable: executable, Args: args, Stdin: c.program.stdin}
	c.runs = append(c.runs, run)
	run.Stdout, err = c.stdout(executable.Inputs)
	return run, err
}

// stdout opens what --stdout names, or gives nil. The sources are the files that the program was built from.
func (c *Call) stdout(sources []string) (io.Writer, error) {
	switch name := c.program.stdout; {
	case name == "":
		return nil, nil
	case name == "-":
		c.printed = cmp.Or(c.printed, &printout{})
		return c.printed, nil
	case slices.ContainsFunc(append([]string{c.program.stdin}, sources...), func(input string) bool { return sameFile(input, name) }):
		return nil, fmt.Errorf("--stdout would overwrite %s, which the program needs; choose another file", name)
	default:
		return c.Create(name)
	}
}

// explainMissing offers the nearest name among the cells, the bundled programs and the files beside the missing one.
func (c *Call) explainMissing(name string, cause error) error {
	if !errors.Is(cause, fs.ErrNotExist) {
		return cause
	}
	var known []string
	if n := c.Session.notebook; n != nil {
		known = n.definedNames(true)
	}
	for _, p := range programs.All() {
		known = append(known, p.Name)
	}
	neighbours, _ := os.ReadDir(filepath.Dir(name)) // they only improve the hint
	for _, entry := range neighbours {
		if isTrace(entry.Name()) || isSource(entry.Name()) {
			known = append(known, filepath.Join(filepath.Dir(name), entry.Name()))
		}
	}
	return fmt.Errorf("there is no file or program %q%s", name,
		spell.HintOr(name, known, "; headroom programs lists the bundled ones, and a program's own arguments go after --"))
}

// givesInput says whether the line has anything that only a run of the program could take.
func (c *Call) givesInput() bool {
	return len(c.Args) > 0 || c.program.stdin != "" || c.program.stdout != ""
}
