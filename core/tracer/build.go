// Package tracer builds a program with instrumentation and runs it natively.
// The child process writes events into a ring of shared memory, and the sinks
// consume them meanwhile, so nothing is stored and any length of run fits.
package tracer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/core/instrument"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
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

// An Executable is an instrumented program. It must be closed.
type Executable struct {
	Program *trace.Program
	// Inputs are the files that it was built from, headers included.
	Inputs []string

	folder string
	// callsUnknown says that it may read files through calls that have no model.
	callsUnknown bool
}

// Close removes the executable's files.
func (e *Executable) Close() error { return os.RemoveAll(e.folder) }

func (e *Executable) path() string { return filepath.Join(e.folder, "program") }

var lacksMain = regexp.MustCompile("undefined (reference to .|symbol: )main\\b")

// Build compiles, instruments and links a program.
func Build(ctx context.Context, tools *toolchain.Toolchain, recipe Recipe) (*Executable, error) {
	folder, err := os.MkdirTemp("", "headroom-")
	if err != nil {
		return nil, err
	}
	e := &Executable{folder: folder}
	if err := e.build(ctx, tools, recipe); err != nil {
		if failure, ok := errors.AsType[*toolchain.Failure](err); ok { // the folder's name differs from run to run
			failure.Message = strings.ReplaceAll(failure.Message, folder+string(filepath.Separator), "")
			if lacksMain.MatchString(failure.Message) {
				failure.Message = "the program has no main; name the file that has it too, or write a main that calls this code\n" + failure.Message
			}
		}
		_ = e.Close() // the build's error says more
		return nil, err
	}
	return e, nil
}

func (e *Executable) build(ctx context.Context, tools *toolchain.Toolchain, recipe Recipe) error {
	modules, runtimeObject, err := e.compile(ctx, tools, recipe)
	if err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	instrumenter, objects := instrument.New(recipe.Name, modules), []string{runtimeObject}
	for i, m := range modules {
		text, object := instrumenter.Module(m), filepath.Join(e.folder, strconv.Itoa(i)+".o")
		objects = append(objects, object)
		group.Go(func() error { return tools.Assemble(groupCtx, text, object) })
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("the instrumented program does not compile, which is a fault in headroom; please report it with your source: %w", err)
	}
	if e.Program, err = instrumenter.Program(); err != nil {
		return err
	}
	e.callsUnknown = instrumenter.CallsUnknown
	e.keepSources(recipe)
	if main := slices.IndexFunc(e.Program.Functions, func(f trace.Function) bool { return f.Name == "main" && f.Line > 0 }); main >= 0 && len(modules) > 1 && len(recipe.Files) > 0 {
		e.Program.Name = filepath.Base(e.Program.Functions[main].File)
	}
	return tools.Link(ctx, "", objects, slices.Concat(recipe.CompileFlags, recipe.LinkFlags, tools.RuntimeFlags(modules)), e.path())
}

// compile reports the first source's error, whichever failed first, so that messages do not vary.
func (e *Executable) compile(ctx context.Context, tools *toolchain.Toolchain, recipe Recipe) (modules []*ir.Module, runtimeObject string, err error) {
	sources, flags, err := e.writeTexts(recipe)
	if err != nil {
		return nil, "", err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	group.Go(func() (err error) {
		runtimeObject, err = compiledRuntime(ctx, tools, e.folder)
		return err
	})
	units := append(make([]toolchain.Unit, len(sources)), recipe.Units...)
	modules, failures := make([]*ir.Module, len(units)), make([]error, len(units))
	for i := range units {
		inOrder := i < len(sources) && toolchain.IsFortran(sources[i])
		if inOrder { // it may use the modules of those before
			units[i], failures[i] = tools.FrontEnd(ctx, "", sources[i], flags, e.folder)
		}
		group.Go(func() error {
			if i < len(sources) && !inOrder {
				units[i], failures[i] = e.frontEnd(ctx, tools, sources[i], flags)
			}
			if failures[i] == nil {
				modules[i], failures[i] = tools.Prepare(ctx, units[i], recipe.Passes)
			}
			return nil
		})
	}
	runtimeErr := group.Wait()
	for i, unit := range units {
		if failures[i] != nil {
			return nil, "", failures[i]
		}
		e.Inputs = append(e.Inputs, unit.Inputs...)
	}
	slices.Sort(e.Inputs)
	e.Inputs = slices.DeleteFunc(slices.Compact(e.Inputs), func(path string) bool { return strings.HasPrefix(path, e.folder) })
	return modules, runtimeObject, runtimeErr
}

func (e *Executable) frontEnd(ctx context.Context, tools *toolchain.Toolchain, source string, flags []string) (toolchain.Unit, error) {
	scratch, err := os.MkdirTemp(e.folder, "")
	if err != nil {
		return toolchain.Unit{}, err
	}
	return tools.FrontEnd(ctx, "", source, flags, scratch)
}

// writeTexts gives files to the sources that have none. A #line keeps the
// temporary folder out of messages and positions, and includes are looked for here.
func (e *Executable) writeTexts(recipe Recipe) (sources, flags []string, err error) {
	sources, flags = slices.Clone(recipe.Files), recipe.CompileFlags
	for _, name := range slices.Sorted(maps.Keys(recipe.Texts)) {
		path := filepath.Join(e.folder, filepath.Base(name))
		if err := os.WriteFile(path, fmt.Appendf(nil, "#line 1 %q\n%s\n", name, recipe.Texts[name]), 0o600); err != nil {
			return nil, nil, err
		}
		sources, flags = append(sources, path), append(slices.Clip(recipe.CompileFlags), "-iquote", ".")
	}
	return sources, flags, nil
}

func isSystemFile(path string) bool {
	return strings.HasPrefix(path, "/usr/") || strings.Contains(path, "/c++/")
}

// keepSources puts the text of each file that has code or OpenMP pragmas into the
// program, so that a saved trace can show it. System headers are left out.
func (e *Executable) keepSources(recipe Recipe) {
	files := map[string]bool{}
	for _, loop := range e.Program.Loops {
		files[loop.File] = true
	}
	for _, site := range e.Program.Sites {
		files[site.File] = true
	}
	for _, function := range e.Program.Functions {
		files[function.File] = true
	}
	for _, input := range e.Inputs {
		if !isSystemFile(input) && !files[input] {
			if text, _ := os.ReadFile(input); bytes.Contains(text, []byte("omp ")) { // a header that cannot be read has no pragma to audit
				files[input] = true
			}
		}
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		text, known := recipe.Texts[file]
		if !known && (!isSystemFile(file) || slices.Contains(recipe.Files, file)) {
			content, err := os.ReadFile(file)
			text, known = string(content), err == nil
		}
		if known {
			e.Program.Sources = append(e.Program.Sources, trace.SourceFile{File: file, Text: text})
		}
	}
}
