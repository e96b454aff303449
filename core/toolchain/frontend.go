package toolchain

// This file turns a source file into the IR that headroom works on.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// SourceExtensions are those of the files that FrontEnd takes.
var SourceExtensions = slices.Concat([]string{".c", ".i", ".ll", ".cpp", ".cc", ".cxx", ".c++", ".C", ".ii"}, fortranExtensions)

var fortranExtensions = []string{".f", ".f90", ".f95", ".f03", ".f08", ".for", ".F", ".F90", ".F95", ".F03", ".F08", ".FOR"}

// frontEndFlags keep the IR close to the source: no pass runs, values keep the
// names that say what they were, and libc's headers call plain functions.
var frontEndFlags = []string{
	"-S", "-emit-llvm", "-g", "-O1", "-ffp-contract=off", "-fno-discard-value-names", "-fdebug-compilation-dir=.",
	"-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers",
	"-U__OPTIMIZE__", "-D__NO_INLINE__", "-D__NO_CTYPE", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=0",
}

// lenientFlags accept the older C that gcc long did, and keep warnings out of error messages.
var lenientFlags = []string{
	"-w", "-fcommon", "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int", "-Wno-error=int-conversion",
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
func (u *Unit) Path() string {
	if filepath.IsAbs(u.Source) {
		return u.Source
	}
	return filepath.Join(u.Folder, u.Source)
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
	unit.IR, err = Run(ctx, folder, "", t.Clang, slices.Concat(lenientFlags, flags, frontEndFlags, []string{"-isystem", scratch, "-MD", "-MT", "inputs", "-MF", rules, "-o", "-", source})...)
	if rule, readErr := os.ReadFile(rules); readErr == nil {
		unit.Inputs = slices.DeleteFunc(prerequisites(string(rule)), func(path string) bool { return strings.HasPrefix(path, scratch) })
	}
	return unit, err
}

func withoutOpenMP(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return strings.HasPrefix(flag, "-fopenmp") })
}

// fortran writes module files in the scratch folder, where a program's later sources find them.
func (t *Toolchain) fortran(ctx context.Context, folder, source string, flags []string, scratch string) (string, error) {
	if t.Flang == "" {
		return "", fmt.Errorf("%s is Fortran, and LLVM %d here has no flang; install it (Debian, Ubuntu: apt install flang-%[2]d)", source, t.Major)
	}
	return Run(ctx, folder, "", t.Flang, append(FortranFlags(flags, scratch), "-S", "-emit-llvm", "-g", "-O0", "-o", "-", source)...)
}

// FortranFlags lets a build's own module files be read, and has new ones written in the scratch folder.
func FortranFlags(flags []string, scratch string) (kept []string) {
	for _, flag := range flags {
		switch dir, joined := strings.CutPrefix(flag, "-J"); {
		case flag == "-J" || flag == "-module-dir" || flag == "-iquote":
			kept = append(kept, "-I")
		case joined:
			kept = append(kept, "-I"+dir)
		default:
			kept = append(kept, flag)
		}
	}
	return append(kept, "-ffp-contract=off", "-module-dir", scratch)
}

var includeLine = regexp.MustCompile(`(?im)^[ \t]*#?[ \t]*include[ \t]*["'<]([^"'>\n]+)`)

// withIncludes lists a Fortran source and every file that it may include, since flang writes no make rule.
func withIncludes(folder, source string, flags []string) []string {
	places := []string{filepath.Dir(source), "."}
	for i, flag := range flags {
		if place, ok := strings.CutPrefix(flag, "-I"); ok {
			places = append(places, cmp.Or(place, flags[min(i+1, len(flags)-1)]))
		}
	}
	inFolder := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(folder, path)
	}
	files := []string{source}
	for i := 0; i < len(files); i++ {
		text, _ := os.ReadFile(inFolder(files[i])) // flang reports a file that it cannot read
		for _, match := range includeLine.FindAllStringSubmatch(string(text), -1) {
			for _, place := range append(slices.Clip(places), "") {
				path := filepath.Join(place, match[1])
				if _, err := os.Stat(inFolder(path)); err == nil && !slices.Contains(files, path) {
					files = append(files, path)
				}
			}
		}
	}
	return files
}

// IsFortran reports whether a source is, by its name. Such sources must be compiled in order, with one scratch folder.
func IsFortran(source string) bool { return slices.Contains(fortranExtensions, filepath.Ext(source)) }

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
	if needs("_FortranA") && t.Major < 21 {
		flags = append(flags, "-L"+filepath.Join(filepath.Dir(t.Opt), "..", "lib"), "-lFortranRuntime", "-lFortranDecimal")
	} else if needs("_FortranA") {
		flags = append(flags, "-L"+filepath.Join(filepath.Dir(t.Opt), "..", "lib"), "-lflang_rt.runtime")
	}
	return flags
}

// Prepare gives a unit's IR with its scalars in registers and its assignments
// marked.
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
