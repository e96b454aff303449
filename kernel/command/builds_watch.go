package command

// This file finds what a build rests on besides its sources: the headers and libraries that it would find.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/kernel/stale"
)

// opaqueFlags begin the flags that make clang or the linker read files that cannot be listed here.
var opaqueFlags = []string{"@", "-Wl,", "-Wp,", "-Wa,", "-X", "-B", "-F", "-T", "--sysroot", "-isysroot", "--config", "-specs", "-iprefix", "-fplugin", "-fpass-plugin", "--include-", "--library-"}

func isOpaque(flag string) bool {
	return slices.ContainsFunc(opaqueFlags, func(prefix string) bool { return strings.HasPrefix(flag, prefix) })
}

func watchBuild(w *stale.Watch, tools *toolchain.Toolchain, recipe tracer.Recipe, inputs []string) {
	flags := slices.Concat(recipe.CompileFlags, recipe.LinkFlags)
	for _, flag := range flags {
		if isOpaque(flag) {
			w.Doubt()
		}
		_, value, _ := strings.Cut(flag, "=")
		w.Words(flag, value)
	}
	w.Files(slices.Concat(inputs, recipe.Files, recipe.Passes.Plugins, []string{tools.Clang, tools.Opt})...)
	watchHeaders(w, flags, inputs)
	watchLibraries(w, flags)
}

// watchHeaders looks out for a new header that clang would find first, or that
// __has_include would now find, in every folder that clang may search.
func watchHeaders(w *stale.Watch, flags, inputs []string) {
	folders := slices.Concat([]string{".", "/usr/local/include"},
		flagValues(flags, "-I", "-iquote", "-isystem", "-idirafter"), searchPath("CPATH", "C_INCLUDE_PATH"))
	names := map[string]bool{}
	for _, input := range inputs {
		folder, _ := filepath.Split(input) // cleaning would lose a ".." that follows a link
		folders = append(folders, folder+".")
		for name := range strings.SplitSeq(input, "/") {
			names[name] = true
		}
	}
	w.Folders(folders, func(name string) bool { return names[name] || filepath.Ext(name) == ".h" })
}

// watchLibraries gives the files that the linker may take for the -l flags.
func watchLibraries(w *stale.Watch, flags []string) []string {
	libraries := flagValues(flags, "-l")
	if len(libraries) == 0 {
		return nil
	}
	multiarch, _ := filepath.Glob("/usr/lib/*-linux-*") // the pattern is well formed
	folders := slices.Concat(flagValues(flags, "-L"), searchPath("LIBRARY_PATH", "LD_LIBRARY_PATH"), multiarch,
		[]string{"/usr/local/lib", "/usr/local/lib64", "/usr/lib", "/usr/lib64"})
	files := w.Folders(folders, func(name string) bool {
		return slices.ContainsFunc(libraries, func(library string) bool { return strings.HasPrefix(name, "lib"+library+".") || ":"+name == library })
	})
	w.Files(files...)
	return files
}

// flagValues reads both "-Ifolder" and "-I folder".
func flagValues(flags []string, names ...string) (values []string) {
	for i, flag := range flags {
		for _, name := range names {
			if flag == name && i+1 < len(flags) {
				values = append(values, flags[i+1])
			} else if value, joined := strings.CutPrefix(flag, name); joined {
				values = append(values, value)
			}
		}
	}
	return values
}

func searchPath(variables ...string) (folders []string) {
	for _, variable := range variables {
		folders = append(folders, filepath.SplitList(os.Getenv(variable))...)
	}
	return folders
}
