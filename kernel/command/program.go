package command

// This file turns PROGRAM, in any of its forms, into a run to ask questions about.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"

	"github.com/headroom/headroom/core/analysis"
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
	includes, defines, libraries, libraryFolders, cflags []string
	stdin, stdout, machine                               string
}

func (p *programFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(&p.machine, "machine", machine.Default, "take tick costs from this built-in machine or TOML `FILE`")
	flags.StringArrayVarP(&p.includes, "include", "I", nil, "look for headers in this `FOLDER`")
	flags.StringArrayVarP(&p.defines, "define", "D", nil, "define a macro, as `NAME[=VALUE]`")
	flags.StringArrayVarP(&p.libraries, "library", "l", nil, "link this `LIBRARY`; libm always is")
	flags.StringArrayVarP(&p.libraryFolders, "library-path", "L", nil, "look for libraries in this `FOLDER`")
	flags.StringArrayVar(&p.cflags, "cflags", nil, "pass these `FLAGS` to clang")
	flags.StringVar(&p.stdin, "stdin", "", "feed this `FILE` to the program")
	flags.StringVar(&p.stdout, "stdout", "", "save what the program prints in this `FILE`")
}

func prefixed(prefix string, values []string) (flags []string) {
	for _, value := range values {
		flags = append(flags, prefix, value)
	}
	return flags
}

// Subject opens the program that the call names.
func (c *Call) Subject(ctx context.Context) (*analysis.Subject, error) {
	return c.SubjectOf(ctx, c.Operands, c.Args)
}

// SubjectOf opens a program with the call's flags. The call closes it, and reports how its run ended.
func (c *Call) SubjectOf(ctx context.Context, program, args []string) (*analysis.Subject, error) {
	m, err := machine.Open(c.program.machine)
	if err != nil {
		return nil, err
	}
	source, err := c.open(ctx, program, args)
	if err != nil {
		return nil, err
	}
	subject := analysis.NewSubject(source, m)
	subject.Progress = func(pass int, events uint64) {
		c.Screen.Progress(fmt.Sprintf("%s: pass %d, %s million events", subject.Program.Name, pass, display.Integer(int64(events/1e6))))
	}
	c.subjects, c.cleanUps = append(c.subjects, subject), append(c.cleanUps, subject.Close)
	return subject, nil
}

func extensionOf(name string) string { return strings.ToLower(filepath.Ext(name)) }

func isTrace(name string) bool {
	return extensionOf(name) == savedExtension || extensionOf(name) == textExtension
}

func (c *Call) open(ctx context.Context, program, args []string) (trace.Source, error) {
	switch {
	case len(program) == 0:
		return nil, errors.New("name a program: source files, a trace, or a bundled program such as tour")
	case !slices.ContainsFunc(program, isTrace):
		return c.openLive(ctx, program, args)
	case len(program) > 1:
		return nil, fmt.Errorf("a trace is a whole program, so name just one of %s", strings.Join(program, ", "))
	case len(args) > 0 || c.program.stdin != "" || c.program.stdout != "":
		return nil, fmt.Errorf("%s has run already, so it takes no arguments, --stdin or --stdout", program[0])
	}
	file, err := os.Open(program[0])
	if err != nil {
		return nil, explainMissing(program[0], err)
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
	c.Screen.Progress(recipe.Name + ": compiling")
	executable, err := c.Session.build(ctx, recipe)
	if err != nil {
		return nil, err
	}
	run := &tracer.Run{Executable: executable, Args: args, Stdin: c.program.stdin}
	if c.program.stdout != "" {
		if slices.ContainsFunc(append([]string{run.Stdin}, executable.Inputs...), func(input string) bool { return sameFile(input, c.program.stdout) }) {
			return nil, fmt.Errorf("--stdout would overwrite %s, which the program needs; choose another file", c.program.stdout)
		}
		run.Stdout, err = c.Create(c.program.stdout)
	}
	return run, err
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

func (s *Session) build(ctx context.Context, recipe tracer.Recipe) (*tracer.Executable, error) {
	tools, err := s.toolchain(ctx)
	if err != nil {
		return nil, err
	}
	executable, err := tracer.Build(ctx, tools, recipe)
	if err == nil {
		s.executables = append(s.executables, executable)
	}
	return executable, err
}

func (c *Call) recipe(program []string) (tracer.Recipe, error) {
	p := &c.program
	recipe := tracer.Recipe{
		Name: filepath.Base(program[0]), Texts: map[string]string{},
		CompileFlags: slices.Concat(prefixed("-I", p.includes), prefixed("-D", p.defines)),
	}
	for _, text := range p.cflags {
		flags, err := shellwords.Parse(text)
		if err != nil {
			return recipe, fmt.Errorf("--cflags %q has an unclosed quote or bracket", text)
		}
		recipe.CompileFlags = append(recipe.CompileFlags, flags...)
	}
	for _, name := range program {
		if err := addToRecipe(&recipe, name); err != nil {
			return recipe, err
		}
	}
	if len(recipe.Files)+len(recipe.Texts) == 0 {
		return recipe, errors.New("only source files can be traced; name at least one")
	}
	recipe.LinkFlags = slices.Concat(recipe.LinkFlags, prefixed("-L", p.libraryFolders), prefixed("-l", p.libraries))
	return recipe, nil
}

func addToRecipe(recipe *tracer.Recipe, name string) error {
	if bundled, ok := programs.Lookup(name); ok {
		file, text := bundled.Source()
		recipe.Texts[file] = text
		return nil
	}
	switch info, err := os.Stat(name); {
	case err != nil:
		return explainMissing(name, err)
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name its source files, as in %s", name, filepath.Join(name, "*.c"))
	case slices.Contains(toolchain.SourceExtensions, filepath.Ext(name)):
		recipe.Files = append(recipe.Files, name)
	case slices.Contains(libraryExtensions, filepath.Ext(name)):
		recipe.LinkFlags = append(recipe.LinkFlags, toolchain.Operand(name))
	default:
		return fmt.Errorf("%s is not a kind of program that headroom reads (%s, %s or %s); a program's own arguments go after --",
			name, strings.Join(toolchain.SourceExtensions, ", "), savedExtension, textExtension)
	}
	return nil
}

// explainMissing offers the nearest name among the bundled programs and the files beside the missing one.
func explainMissing(name string, cause error) error {
	if !errors.Is(cause, fs.ErrNotExist) {
		return cause
	}
	var known []string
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
