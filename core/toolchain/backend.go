package toolchain

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// This file turns IR into objects, and those into an executable.

// Assemble turns IR into an object file. It runs no pass but code generation,
// and that without strength reduction, which is slow on a function with many loops.
// Retyping phis is off too, since LLVM 19 crashes there on the copies that mark assignments.
func (t *Toolchain) Assemble(ctx context.Context, text, object string) error {
	return t.compile(ctx, t.units, text, object, "-w", "-O1", "-Xclang", "-disable-llvm-passes", "-mllvm", "-disable-lsr", "-mllvm", "-cgp-optimize-phi-types=false", "-x", "ir")
}

// AssembleQuickly is Assemble for code whose size matters more than its speed.
func (t *Toolchain) AssembleQuickly(ctx context.Context, text, object string) error {
	return t.compile(ctx, t.units, text, object, "-w", "-O0", "-Xclang", "-disable-llvm-passes", "-x", "ir")
}

// Link makes an executable. The flags follow the objects, as libraries must.
func (t *Toolchain) Link(ctx context.Context, folder string, objects, flags []string, executable string) error {
	_, err := Run(ctx, folder, "", t.Clang, slices.Concat([]string{"-w", "-o", executable}, objects, withoutOpenMP(flags), []string{"-lm", "-pthread"})...)
	return err
}

// RuntimeFlags links the runtimes of the languages that the modules need.
func (t *Toolchain) RuntimeFlags(modules []*ir.Module) (flags []string) {
	needs := func(prefixes ...string) bool {
		return slices.ContainsFunc(modules, func(m *ir.Module) bool {
			for symbol := range m.Globals() {
				if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) }) {
					return true
				}
			}
			return false
		})
	}
	if needs("_Z", "__cxa_", "__gxx_") {
		flags = append(flags, "--driver-mode=g++")
	}
	if needs("_FortranA") {
		libraries := []string{"-lflang_rt.runtime"}
		if t.Major < 21 {
			libraries = []string{"-lFortranRuntime", "-lFortranDecimal"}
		}
		flags = slices.Concat(flags, []string{"-L" + filepath.Join(filepath.Dir(t.Opt), "..", "lib")}, libraries)
	}
	return flags
}
