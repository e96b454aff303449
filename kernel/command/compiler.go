package command

// This file has the commands that stand in for a compiler.

import (
	"context"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/wrapper"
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

func isCompiler(name string) bool {
	return slices.ContainsFunc(compilerCommands, func(c Command) bool { return c.Name == name })
}

// runCompiler gives the compiler's exit status.
func runCompiler(ctx context.Context, line []string) (int, error) {
	tools, err := toolchain.Find(ctx)
	if err != nil {
		return 0, err
	}
	return wrapper.Compile(ctx, tools, wrapper.Language(line[0]), line[1:])
}
