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

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/focus"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/toolchain"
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

// libraryExtensions are those of files that are linked in but not traced.
var libraryExtensions = []string{".o", ".a", ".so", ".dylib"}

type programFlags struct {
	buildFlags
	stdin, stdout, machine, within string
	invocations                    uint64
	limits                         analysis.Limits
}

// declare leaves to the command any of these flags that it has itself.
func (p *programFlags) declare(all *pflag.FlagSet) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	defer all.AddFlagSet(flags)
	flags.StringVar(&p.machine, "machine", machine.Default, "take tick costs from this built-in machine or TOML `FILE`")
	p.buildFlags.declare(flags)
	flags.StringVar(&p.stdin, "stdin", "", "feed this `FILE` to the program")
	flags.StringVar(&p.stdout, "stdout", "", "save what the program prints in this `FILE`, or with - show it")
	flags.StringVar(&p.within, "within", "", "analyse only this `FUNCTION` or loop")
	flags.Uint64Var(&p.invocations, "invocations", 0, "end the run after `N` invocations of what --within names")
	limitFlags(flags, &p.limits)
}

type buildFlags struct{ includes, defines, libraries, libraryFolders, cflags, passes, plugins []string }

func (p buildFlags) key() string { return fmt.Sprintf("%q", p) }

func (p *buildFlags) declare(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&p.includes, "include", "I", nil, "look for headers in this `FOLDER`")
	flags.StringArrayVarP(&p.defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	flags.StringArrayVarP(&p.libraries, "library", "l", nil, "link this `LIBRARY`; libm always is")
	flags.StringArrayVarP(&p.libraryFolders, "library-path", "L", nil, "look for libraries in this `FOLDER`")
	flags.StringArrayVar(&p.cflags, "cflags", nil, "pass these `FLAGS` to clang")
	flags.StringArrayVar(&p.passes, "passes", nil, "run this `PIPELINE` of LLVM passes before tracing, written as for opt")
	flags.StringArrayVar(&p.plugins, "pass-plugin", nil, "load passes for --passes from this `LIBRARY`")
}

func prefixed(prefix string, values []string) (flags []string) {
	for _, value := range values {
		flags = append(flags, prefix, value)
	}
	return flags
}

// Subject opens the program that the call names.
func (c *Call) Subject(ctx context.Context) (*analysis.Subject, error) {
	subject, err := c.SubjectOf(ctx, c.Operands, c.Args)
	if err != nil {
		return nil, err
	}
	known := functionNames(subject.Program)
	for _, name := range c.view.functions {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s has no function %q%s", subject.Program.Name, name, spell.Hint(name, known))
		}
	}
	return subject, nil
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
		c.Screen.Progress(fmt.Sprintf("%s: pass %d, %s events", subject.Program.Name, pass, display.Integer(int64(events))))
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

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

func (c *Call) recipe(program []string) (tracer.Recipe, error) {
	recipe := tracer.Recipe{Name: filepath.Base(program[0]), Texts: map[string]string{}}
	var builds []buildFlags
	var passes []string
	for _, name := range program {
		d, found := c.defined(name)
		switch {
		case found && !d.isSource():
			return recipe, d.misused("a program")
		case found:
			recipe.Texts[d.file()], builds = d.text, append(builds, d.build)
		default:
			if err := c.addFile(&recipe, name); err != nil {
				return recipe, err
			}
		}
	}
	if len(recipe.Files)+len(recipe.Texts) == 0 {
		return recipe, errors.New("only source files can be traced; name at least one")
	}
	// The line's flags come after the cells', so its macros win.
	for _, p := range append(builds, c.program.buildFlags) {
		recipe.CompileFlags = slices.Concat(recipe.CompileFlags, prefixed("-I", p.includes), prefixed("-D", p.defines))
		recipe.LinkFlags = slices.Concat(recipe.LinkFlags, prefixed("-L", p.libraryFolders), prefixed("-l", p.libraries))
		passes, recipe.Passes.Plugins = append(passes, p.passes...), append(recipe.Passes.Plugins, p.plugins...)
		for _, text := range p.cflags {
			flags, err := shellwords.Parse(text)
			if err != nil {
				return recipe, fmt.Errorf("--cflags %q has an unclosed quote or bracket", text)
			}
			recipe.CompileFlags = append(recipe.CompileFlags, flags...)
		}
	}
	recipe.Passes.Pipeline = strings.Join(passes, ",")
	return recipe, checkPasses(&recipe.Passes)
}

// checkPasses makes the plugins' paths whole, or the loader would look among the system's libraries.
func checkPasses(passes *toolchain.Passes) (err error) {
	if len(passes.Plugins) > 0 && passes.Pipeline == "" {
		return errors.New("--pass-plugin only loads passes; name those to run with --passes")
	}
	for i, plugin := range passes.Plugins {
		if _, err := os.Stat(plugin); err != nil {
			return fmt.Errorf("--pass-plugin: %w", err)
		}
		if passes.Plugins[i], err = filepath.Abs(plugin); err != nil {
			return err
		}
	}
	return nil
}

func (c *Call) addFile(recipe *tracer.Recipe, name string) error {
	if bundled, ok := programs.Lookup(name); ok {
		file, text := bundled.Source()
		recipe.Texts[file] = text
		return nil
	}
	switch info, err := os.Stat(name); {
	case err != nil:
		return c.explainMissing(name, err)
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name its source files, as in %s", name, filepath.Join(name, "*.c"))
	case slices.Contains(toolchain.SourceExtensions, filepath.Ext(name)):
		recipe.Files = append(recipe.Files, name)
	case slices.Contains(libraryExtensions, filepath.Ext(name)):
		recipe.LinkFlags = append(recipe.LinkFlags, toolchain.Operand(name))
	case isProject(name):
		recipe.Files = append(recipe.Files, name)
	default:
		return fmt.Errorf("%s is not a kind of program that headroom reads (%s, %s, %s, compile_commands.json, or an executable from headroom cc); a program's own arguments go after --",
			name, strings.Join(toolchain.SourceExtensions, ", "), savedExtension, textExtension)
	}
	return nil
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
		if isTrace(entry.Name()) || slices.Contains(toolchain.SourceExtensions, filepath.Ext(entry.Name())) {
			known = append(known, filepath.Join(filepath.Dir(name), entry.Name()))
		}
	}
	hint := spell.Hint(name, known)
	if !strings.HasSuffix(hint, "?") {
		hint = "; headroom programs lists the bundled ones, and a program's own arguments go after --"
	}
	return fmt.Errorf("there is no file or program %q%s", name, hint)
}
