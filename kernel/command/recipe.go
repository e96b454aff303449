package command

// This file turns the operands that name a program's code into a recipe for building it, and compiles that.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/wrapper"
	"github.com/headroom/headroom/kernel/stale"
	"github.com/headroom/headroom/notebooks/programs"
)

// Sources compiles a program with the call's flags, and gives the arguments that it is to run with.
// In a notebook, no program means the last one named.
func (c *Call) Sources(ctx context.Context, program, args []string) (*tracer.Compiled, []string, error) {
	program, args = c.orLast(program, args)
	if len(program) == 0 {
		return nil, nil, errors.New("name a program: source files, or a bundled program such as tour")
	}
	if i := slices.IndexFunc(program, c.namesTrace); i >= 0 {
		return nil, nil, fmt.Errorf("%s is a trace, which holds no code; name the program's sources", program[i])
	}
	compiled, err := c.compileProgram(ctx, program)
	return compiled, args, err
}

func (c *Call) compileProgram(ctx context.Context, program []string) (*tracer.Compiled, error) {
	recipe, err := c.recipe(program)
	if err != nil {
		return nil, err
	}
	b, err := c.compile(ctx, recipe)
	if err != nil {
		return nil, err
	}
	return b.compiled, nil
}

// libraryExtensions are those of files that are linked in but not traced.
var libraryExtensions = []string{".o", ".a", ".so", ".dylib"}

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
	for _, b := range append(builds, c.program.buildFlags) {
		recipe.CompileFlags = append(recipe.CompileFlags, b.words(includeFlag, defineFlag)...)
		recipe.LinkFlags = append(recipe.LinkFlags, b.words(libraryPathFlag, libraryFlag)...)
		passes, recipe.Passes.Plugins = append(passes, b[passesFlag]...), append(recipe.Passes.Plugins, b[pluginFlag]...)
		for _, text := range b[compilerFlag] {
			flags, err := splitWords(text)
			if err != nil {
				return recipe, fmt.Errorf("--cflags %w", err)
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
	case isSource(name):
		recipe.Files = append(recipe.Files, name)
	case slices.Contains(libraryExtensions, filepath.Ext(name)):
		recipe.LinkFlags = append(recipe.LinkFlags, toolchain.Operand(name))
	case isProject(name):
		recipe.Files = append(recipe.Files, name)
	case isSource(strings.ToLower(name)):
		return fmt.Errorf("compilers do not know the suffix of %s; rename it to end in %s", name, extensionOf(name))
	default:
		return fmt.Errorf("%s is not a kind of program that headroom reads (%s, %s, %s, compile_commands.json, or an executable from headroom cc); a program's own arguments go after --",
			name, strings.Join(toolchain.SourceExtensions, ", "), savedExtension, textExtension)
	}
	return nil
}

func isSource(name string) bool {
	return slices.Contains(toolchain.SourceExtensions, filepath.Ext(name))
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
