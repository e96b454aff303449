package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// This file runs flang as a front end.

var fortranExtensions = []string{".f", ".f90", ".f95", ".f03", ".f08", ".for", ".F", ".F90", ".F95", ".F03", ".F08", ".FOR"}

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
	files := []string{source}
	for i := 0; i < len(files); i++ {
		text, _ := os.ReadFile(Within(folder, files[i])) // flang reports a file that it cannot read
		for _, match := range includeLine.FindAllStringSubmatch(string(text), -1) {
			for _, place := range append(slices.Clip(places), "") {
				path := filepath.Join(place, match[1])
				if _, err := os.Stat(Within(folder, path)); err == nil && !slices.Contains(files, path) {
					files = append(files, path)
				}
			}
		}
	}
	return files
}

// IsFortran reports whether a source is, by its name. Such sources must be compiled in order, with one scratch folder.
func IsFortran(source string) bool { return slices.Contains(fortranExtensions, filepath.Ext(source)) }
