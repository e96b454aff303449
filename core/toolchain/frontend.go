package toolchain

// This file turns a source file into the IR that headroom works on.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// SourceExtensions are those of the files that Compile takes.
var SourceExtensions = []string{".c", ".i", ".ll"}

// frontEndFlags keep the IR close to the source: no pass runs, values keep the
// names that say what they were, and libc's headers call plain functions.
var frontEndFlags = []string{
	"-S", "-emit-llvm", "-g", "-O1", "-ffp-contract=off", "-fno-discard-value-names",
	"-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers",
	"-U__OPTIMIZE__", "-D__NO_INLINE__", "-D__NO_CTYPE", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=0",
}

// lenientFlags accept the older C that gcc long did, and keep warnings out of error messages.
var lenientFlags = []string{
	"-w", "-fcommon", "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int", "-Wno-error=int-conversion",
	"-Wno-error=incompatible-function-pointer-types", "-Wno-error=incompatible-pointer-types", "-Wno-error=return-type", "-Wno-return-mismatch",
}

// A Unit is a compiled source file.
type Unit struct {
	*ir.Module
	// Inputs are the source and every header that it included.
	Inputs []string
}

// Compile reads a source, relative to a folder, into IR whose scalars are in
// registers and whose assignments are marked. Scratch is a file that it may write.
func (t *Toolchain) Compile(ctx context.Context, folder, source string, flags []string, scratch string) (*Unit, error) {
	source = Operand(source)
	unit := &Unit{Inputs: []string{source}}
	var text string
	var err error
	if filepath.Ext(source) == ".ll" { // opt checks it, and prints it in the one form that ir reads
		text, err = Run(ctx, folder, "", t.Opt, "-S", source)
	} else {
		// A user's flags come before ours where they could undo the tracing, and after where they choose a dialect.
		text, err = Run(ctx, folder, "", t.Clang, slices.Concat(lenientFlags, flags, frontEndFlags, []string{"-MD", "-MT", "inputs", "-MF", scratch, "-o", "-", source})...)
		if rule, readErr := os.ReadFile(scratch); readErr == nil {
			unit.Inputs = prerequisites(string(rule))
		}
	}
	if err != nil {
		return nil, err
	}
	m, err := ir.Parse(text)
	if err == nil {
		if text, err = Run(ctx, folder, m.MarkAssignments(), t.Opt, "-S", "-passes=always-inline,function(sroa)"); err == nil {
			unit.Module, err = ir.Parse(text)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return unit, nil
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

// Assemble turns IR into an object file. It runs no pass but code generation.
func (t *Toolchain) Assemble(ctx context.Context, text, object string) error {
	_, err := Run(ctx, "", text, t.Clang, "-w", "-c", "-O1", "-Xclang", "-disable-llvm-passes", "-x", "ir", "-", "-o", object)
	return err
}

// Link makes an executable. The flags follow the objects, as libraries must.
func (t *Toolchain) Link(ctx context.Context, folder string, objects, flags []string, executable string) error {
	_, err := Run(ctx, folder, "", t.Clang, slices.Concat([]string{"-w", "-o", executable}, objects, flags, []string{"-lm", "-pthread"})...)
	return err
}
