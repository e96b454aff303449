// Package tracer builds a program with instrumentation and runs it natively.
// The child process writes events into a ring of shared memory, and the sinks
// consume them meanwhile, so nothing is stored and any length of run fits.
package tracer

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/core/instrument"
	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/core/trace"
)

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

// Build instruments and links a compiled program, and leaves its modules as they are.
func Build(ctx context.Context, compiled *Compiled) (*Executable, error) {
	return BuildWith(ctx, compiled, instrument.New(compiled.Recipe.Name, compiled.Modules))
}

// BuildWith is Build with a new instrumenter of the caller's own.
func BuildWith(ctx context.Context, compiled *Compiled, instrumenter *instrument.Instrumenter) (*Executable, error) {
	folder, err := janitor.Folder()
	if err != nil {
		return nil, err
	}
	e := &Executable{folder: folder, Inputs: compiled.Inputs}
	if err := e.build(ctx, compiled, instrumenter); err != nil {
		_ = e.Close() // the build's error says more
		return nil, err
	}
	return e, nil
}

func (e *Executable) build(ctx context.Context, compiled *Compiled, instrumenter *instrument.Instrumenter) error {
	tools, recipe, modules := compiled.Tools, compiled.Recipe, compiled.Modules
	runtimeObject, err := tools.Runtime(ctx, runtimeSource(), e.folder)
	if err != nil {
		return err
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	objects := []string{runtimeObject}
	for i, m := range modules {
		text, object := instrumenter.Module(m), filepath.Join(e.folder, strconv.Itoa(i)+".o")
		objects = append(objects, object)
		group.Go(func() error { return tools.Assemble(groupCtx, text, object) })
	}
	instrumenter.Closed = compiled.IsClosed()
	e.Program, err = instrumenter.Program() // while clang works
	if err := group.Wait(); err != nil {
		return fmt.Errorf("the instrumented program does not compile, which is a fault in headroom; please report it with your source: %w", err)
	}
	if err != nil {
		return err
	}
	e.callsUnknown = instrumenter.CallsUnknown
	e.keepSources(recipe)
	if main := slices.IndexFunc(e.Program.Functions, func(f trace.Function) bool { return f.Name == "main" && f.Line > 0 }); main >= 0 && len(modules) > 1 && len(recipe.Files) > 0 {
		e.Program.Name = filepath.Base(e.Program.Functions[main].File)
	}
	return compiled.Link(ctx, objects, e.path())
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
