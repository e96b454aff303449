package command

// This file has the commands that stand in for a compiler, and opens what other people's builds made.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/wrapper"
	"github.com/headroom/headroom/kernel/stale"
)

var compilerCommands = []Command{
	compilerCommand(wrapper.C, "clang", "CC", "c"),
	compilerCommand(wrapper.CXX, "clang++", "CXX", "cpp"),
	compilerCommand(wrapper.Fortran, "flang", "FC", "f90"),
}

// compilerCommand serves help and notebooks. From a shell, Main takes the line before any flag is parsed.
func compilerCommand(language wrapper.Language, compiler, variable, extension string) Command {
	use := fmt.Sprintf(`make %s="headroom %s"`, variable, language)
	return Command{
		Name: string(language), Operands: "[" + compiler + "'s arguments]", Tableless: true, OwnsOutput: true,
		Summary: fmt.Sprintf("Stand in for %s in a build: %s", compiler, use),
		Help: fmt.Sprintf("The executable runs natively by itself, and is a PROGRAM for every command. "+
			"Where a compiler must be one word, as for CMake, it is `headroom-%s`.", language),
		Example: fmt.Sprintf("%s -O2 solver.%s -o solver\nloops ./solver -- 500", language, extension),
		Setup: withoutFlags(func(context.Context, *Call) (*Result, error) {
			return nil, fmt.Errorf("%s is for a shell, as in %s; then name the executable here", language, use)
		}),
	}
}

// Main runs a process's command line, its own name first, and returns its exit status.
func Main(args []string) int {
	defer janitor.Dismiss()
	line := args[1:]
	isCompiler := func(name string) bool {
		return slices.ContainsFunc(compilerCommands, func(c Command) bool { return c.Name == name })
	}
	if name, found := strings.CutPrefix(filepath.Base(args[0]), "headroom-"); found && isCompiler(name) {
		line = append([]string{name}, line...)
	}
	if len(line) == 0 || !isCompiler(line[0]) {
		return Shell(line)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	status := 0
	tools, err := toolchain.Find(ctx)
	if err == nil {
		status, err = wrapper.Compile(ctx, tools, wrapper.Language(line[0]), line[1:])
	}
	switch {
	case ctx.Err() != nil:
		return interruptedStatus
	case err != nil:
		new(terminal).Warn(err.Error())
		return 1
	}
	return status
}

func isProject(name string) bool { return wrapper.IsDatabase(name) || wrapper.Executable(name) != "" }

// withProject replaces an executable or a compilation database among a recipe's files by its units.
// That is slow, so it waits until a build is needed.
func (c *Call) withProject(ctx context.Context, tools *toolchain.Toolchain, recipe tracer.Recipe, watch *stale.Watch) (tracer.Recipe, error) {
	at := slices.IndexFunc(recipe.Files, isProject)
	if at < 0 {
		return recipe, nil
	}
	path, others := recipe.Files[at], slices.Delete(slices.Clone(recipe.Files), at, at+1)
	var project *wrapper.Project
	var err error
	switch {
	case slices.ContainsFunc(others, isProject), !wrapper.IsDatabase(path) && len(others)+len(recipe.Texts) > 0:
		err = fmt.Errorf("%s is a whole program, so name it alone; a program's own arguments go after --", path)
	case wrapper.IsDatabase(path):
		if project, recipe.Files, err = wrapper.OpenDatabase(ctx, tools, path, others, recipe.CompileFlags); len(others) > 0 {
			recipe.Name = filepath.Base(others[0])
		}
		watch.Doubt() // each source looks for its headers in folders of its own
	case len(recipe.CompileFlags) > 0:
		err = errors.New("-I, -D and --cflags have no effect on " + path + ", which is compiled already; give them to its build")
	default:
		project, err = wrapper.Open(tools, path)
		recipe.Files = nil
	}
	if err != nil {
		return recipe, err
	}
	for _, warning := range project.Warnings {
		c.Screen.Warn(warning)
	}
	watch.Files(project.Read...)
	recipe.Units, recipe.LinkFlags = project.Units, slices.Concat(project.LinkFlags, recipe.LinkFlags)
	return recipe, nil
}
