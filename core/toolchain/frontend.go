package toolchain

// This file turns a source file into the IR that headroom works on.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// SourceExtensions are those of the files that FrontEnd takes.
var SourceExtensions = slices.Concat([]string{".c", ".i", ".ll", ".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP", ".CC", ".CXX", ".C++", ".ii"}, fortranExtensions)

// frontEndFlags keep the IR close to the source: no pass runs, values keep the
// names that say what they were, and libc's headers call plain functions.
var frontEndFlags = []string{
	"-S", "-emit-llvm", "-g", "-O1", "-ffp-contract=off", "-fno-discard-value-names", "-fdebug-compilation-dir=.",
	"-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers",
	"-U__OPTIMIZE__", "-D__NO_INLINE__", "-D__NO_CTYPE", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=0",
}

// lenientFlags accept the older C that gcc long did, and keep warnings out of error messages.
var lenientFlags = []string{
	"-w", "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int", "-Wno-error=int-conversion",
	"-Wno-error=incompatible-function-pointer-types", "-Wno-error=incompatible-pointer-types", "-Wno-error=return-type", "-Wno-return-mismatch",
}

// A Unit is a source file as the front end leaves it.
type Unit struct {
	// Source is the file's name, and IR its text in LLVM's language.
	Source, IR string
	// Folder is what the names in it are relative to, if not this one.
	Folder string
	// Inputs are the source and every header that it included.
	Inputs []string
	// Flags are those that another build compiled it with.
	Flags []string
	// Stale says that the source has changed since.
	Stale bool
}

// Path is where the source is, seen from here.
func (u *Unit) Path() string { return Within(u.Folder, u.Source) }

// Within gives the path that a tool means by a name, when it runs in a folder.
func Within(folder, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(folder, name)
}

// FrontEnd compiles a source, in a folder ("" for this one). Scratch is a folder that it may write in.
func (t *Toolchain) FrontEnd(ctx context.Context, folder, source string, flags []string, scratch string) (unit Unit, err error) {
	unit = Unit{Source: source, Folder: folder, Inputs: []string{source}}
	source = Operand(source)
	if filepath.Ext(source) == ".ll" { // opt checks it, and prints it in the one form that ir reads
		unit.IR, err = Run(ctx, folder, "", t.Opt, "-S", source)
		return unit, err
	}
	if flags = withoutOpenMP(flags); IsFortran(source) {
		unit.Inputs = withIncludes(folder, source, flags)
		unit.IR, err = t.fortran(ctx, folder, source, flags, scratch)
		unit.IR = withSequentialOpenMP(unit.IR)
		return unit, err
	}
	if err := os.WriteFile(filepath.Join(scratch, "omp.h"), sequentialOpenMP, 0o600); err != nil {
		return unit, err
	}
	// Ours come after the user's flags where those could undo the tracing, and before where they choose a dialect.
	rules := filepath.Join(scratch, "inputs.d")
	unit.IR, err = t.CompileLeniently(ctx, folder, slices.Concat(flags, frontEndFlags, []string{"-isystem", scratch, "-MD", "-MT", "inputs", "-MF", rules, "-o", "-", source}))
	if rule, readErr := os.ReadFile(rules); readErr == nil {
		unit.Inputs = slices.DeleteFunc(prerequisites(string(rule)), func(path string) bool { return strings.HasPrefix(path, scratch) })
	}
	return unit, err
}

// CompileLeniently runs clang on C or C++ that may have been written for gcc, and returns its standard output.
func (t *Toolchain) CompileLeniently(ctx context.Context, folder string, args []string) (string, error) {
	// Older programs define a variable in several files, and so need it common. Only IR can give such a one an alias.
	output, err := Run(ctx, folder, "", t.Clang, slices.Concat(lenientFlags, []string{"-fcommon"}, args)...)
	if failure, failed := errors.AsType[*Failure](err); failed && strings.Contains(failure.Message, "Common symbol") {
		return Run(ctx, folder, "", t.Clang, slices.Concat(lenientFlags, args)...)
	}
	return output, err
}

func withoutOpenMP(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return strings.HasPrefix(flag, "-fopenmp") })
}

// Prepare gives a unit's IR with its scalars in registers and its assignments marked.
func (t *Toolchain) Prepare(ctx context.Context, unit Unit, passes Passes) (*ir.Module, error) {
	m, err := ir.Parse(unit.IR)
	var text string
	if err == nil {
		text, err = t.optimize(ctx, m.MarkAssignments(), "function(sroa),always-inline,function(sroa)")
	}
	if err == nil && passes.Pipeline != "" { // by itself, so that opt infers its kind as the user expects
		text, err = Run(ctx, "", text, t.Opt, passes.options()...)
	}
	if err == nil {
		m, err = ir.Parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", unit.Source, err)
	}
	m.Folder = unit.Folder
	return m, nil
}

// Passes are a researcher's own transformations, which run before tracing.
type Passes struct {
	// Pipeline is in the syntax of opt -passes.
	Pipeline string
	Plugins  []string
}

func (p Passes) options() []string {
	options := []string{"-S", "-passes=" + p.Pipeline}
	for _, plugin := range p.Plugins {
		options = append(options, "-load-pass-plugin="+plugin)
	}
	return options
}

// Operand keeps clang from taking a path for an option.
func Operand(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		return "./" + path
	}
	return path
}

// prerequisites reads the make rule that clang writes.
func prerequisites(rule string) []string {
	_, list, _ := strings.Cut(rule, ":")
	const space = "\x00"
	paths := strings.Fields(strings.NewReplacer("\\\n", " ", `\ `, space, `\#`, "#", "$$", "$").Replace(list))
	for i, path := range paths {
		paths[i] = strings.ReplaceAll(path, space, " ")
	}
	return paths
}
