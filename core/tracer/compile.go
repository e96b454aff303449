package tracer

// This file turns a program's sources into modules, which both papers work on.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/core/toolchain"
)

// A Recipe says what to build.
type Recipe struct {
	// Name gives way to that of the file with main, if there are several files.
	Name string
	// Files are paths of sources, and Texts are sources that have no file, by the name that they go by.
	Files []string
	Texts map[string]string
	// Units are sources that have been through the front end already.
	Units  []toolchain.Unit
	Passes toolchain.Passes
	// CompileFlags go to every compilation and to the link, LinkFlags to the link alone.
	CompileFlags, LinkFlags []string
}

// Compiled is a program as IR. It needs no main, and holds no files.
type Compiled struct {
	Tools   *toolchain.Toolchain
	Recipe  Recipe
	Modules []*ir.Module
	// Inputs are the files that it was built from, headers included.
	Inputs []string
}

// Compile reports the first source's error, whichever failed first, so that messages do not vary.
func Compile(ctx context.Context, tools *toolchain.Toolchain, recipe Recipe) (*Compiled, error) {
	folder, err := janitor.Folder()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	sources, flags, err := writeTexts(recipe, folder)
	if err != nil {
		return nil, err
	}
	if len(recipe.Units) > 0 {
		tools = tools.Caching()
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	units := append(make([]toolchain.Unit, len(sources)), recipe.Units...)
	c := &Compiled{Tools: tools, Recipe: recipe, Modules: make([]*ir.Module, len(units))}
	failures := make([]error, len(units))
	for i := range units {
		inOrder := i < len(sources) && toolchain.IsFortran(sources[i])
		if inOrder { // it may use the modules of those before
			units[i], failures[i] = tools.FrontEnd(ctx, "", sources[i], flags, folder)
		}
		group.Go(func() error {
			if i < len(sources) && !inOrder {
				units[i], failures[i] = frontEnd(ctx, tools, folder, sources[i], flags)
			}
			if failures[i] == nil {
				c.Modules[i], failures[i] = tools.Prepare(ctx, units[i], recipe.Passes)
			}
			return nil
		})
	}
	_ = group.Wait() // the failures are in order
	for i, unit := range units {
		if failures[i] != nil {
			return nil, explained(failures[i], folder)
		}
		c.Inputs = append(c.Inputs, unit.Inputs...)
	}
	slices.Sort(c.Inputs)
	c.Inputs = slices.DeleteFunc(slices.Compact(c.Inputs), func(path string) bool { return strings.HasPrefix(path, folder) })
	return c, nil
}

// Replacing gives the program with one module in place of another.
func (c *Compiled) Replacing(old, m *ir.Module) *Compiled {
	changed := *c
	changed.Modules = slices.Clone(c.Modules)
	changed.Modules[slices.Index(c.Modules, old)] = m
	return &changed
}

// HasMain reports whether the program can run.
func (c *Compiled) HasMain() bool {
	return slices.ContainsFunc(c.Modules, func(m *ir.Module) bool {
		return slices.ContainsFunc(m.Functions, func(f *ir.Function) bool { return f.Symbol == "main" || f.Symbol == "_QQmain" })
	})
}

// addsNoCode matches flags, each followed by a newline, that bring no code into the link but the library of mathematics.
var addsNoCode = regexp.MustCompile(`^((-[DUI]\n.*|-i(quote|system|nclude)\n.*|-l\n?m|-[DUIOgwmf].*|-std=.*|-W[^l].*|-pedantic|-pthread)\n)*$`)

// IsClosed reports whether the modules, with the languages' own libraries, are the whole program.
func (c *Compiled) IsClosed() bool {
	return c.HasMain() && addsNoCode.MatchString(strings.Join(slices.Concat(c.Recipe.CompileFlags, c.Recipe.LinkFlags, []string{""}), "\n"))
}

// Link makes an executable of objects that were made from the modules.
func (c *Compiled) Link(ctx context.Context, objects []string, executable string) error {
	flags := slices.Concat(c.Recipe.CompileFlags, c.Recipe.LinkFlags, c.Tools.RuntimeFlags(c.Modules))
	return explained(c.Tools.Link(ctx, "", objects, flags, executable), filepath.Dir(executable))
}

var lacksMain = regexp.MustCompile(`undefined (reference to .|symbol: )main\b`)

// explained takes the temporary folder out of a tool's message, since its name differs from run to run.
func explained(err error, folder string) error {
	if failure, ok := errors.AsType[*toolchain.Failure](err); ok {
		failure.Message = strings.ReplaceAll(failure.Message, folder+string(filepath.Separator), "")
		if lacksMain.MatchString(failure.Message) {
			failure.Message = "the program has no main; name the file that has it too, or write a main that calls this code\n" + failure.Message
		}
	}
	return err
}

func frontEnd(ctx context.Context, tools *toolchain.Toolchain, folder, source string, flags []string) (toolchain.Unit, error) {
	scratch, err := os.MkdirTemp(folder, "")
	if err != nil {
		return toolchain.Unit{}, err
	}
	return tools.FrontEnd(ctx, "", source, flags, scratch)
}

// writeTexts gives files to the sources that have none. A #line keeps the
// temporary folder out of messages and positions, and includes are looked for here.
func writeTexts(recipe Recipe, folder string) (sources, flags []string, err error) {
	sources, flags = slices.Clone(recipe.Files), recipe.CompileFlags
	for _, name := range slices.Sorted(maps.Keys(recipe.Texts)) {
		path := filepath.Join(folder, filepath.Base(name))
		if err := os.WriteFile(path, fmt.Appendf(nil, "#line 1 %q\n%s\n", name, recipe.Texts[name]), 0o600); err != nil {
			return nil, nil, err
		}
		sources, flags = append(sources, path), append(slices.Clip(recipe.CompileFlags), "-iquote", ".")
	}
	return sources, flags, nil
}
