package command

// This file compiles each program once, until something that went into it changes.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/wrapper"
	"github.com/headroom/headroom/kernel/stale"
)

const keptBuilds = 16

type build struct {
	key      string
	compiled *tracer.Compiled
	// executable is nil until the program is traced.
	executable *tracer.Executable
	watch      *stale.Watch
	// user is the watch of the latest call to use it. One call sees one build, whatever changes meanwhile.
	user *stale.Watch
}

// builds are in order of use, the latest last.
type builds []*build

// surroundings are what every compiler and program inherits.
func surroundings() string {
	folder, _ := os.Getwd() // a folder that has gone is as good a key as any
	return fmt.Sprintf("%q %q", folder, os.Environ())
}

func (c *Call) build(ctx context.Context, recipe tracer.Recipe) (*tracer.Executable, error) {
	b, err := c.compile(ctx, recipe)
	if err != nil {
		return nil, err
	}
	if b.executable == nil {
		b.executable, err = tracer.BuildFrom(ctx, b.compiled)
	}
	return b.executable, err
}

func (c *Call) compile(ctx context.Context, recipe tracer.Recipe) (*build, error) {
	kept, key := &c.Session.builds, fmt.Sprintf("%#v %s", recipe, surroundings())
	var b *build
	if i := slices.IndexFunc(*kept, func(b *build) bool { return b.key == key }); i >= 0 {
		b = (*kept)[i]
		*kept = slices.Delete(*kept, i, i+1)
		if b.user != c.watch && (c.rerun || !b.watch.Fresh()) {
			b.close()
			b = nil
		}
	}
	if b == nil {
		c.Screen.Progress(recipe.Name + ": compiling")
		tools, err := c.Session.toolchain(ctx)
		if err != nil {
			return nil, err
		}
		b = &build{key: key, watch: stale.Begin()}
		whole, err := c.withProject(ctx, tools, recipe, b.watch)
		if err != nil {
			return nil, err
		}
		if b.compiled, err = tracer.Compile(ctx, tools, whole); err != nil {
			return nil, err
		}
		for _, warning := range wrapper.IdleFlags(recipe.CompileFlags) {
			c.Screen.Warn(warning)
		}
		b.watch.Words(whole.LinkFlags...)
		watchLibraries(b.watch, whole.LinkFlags)
		watchBuild(b.watch, tools, recipe, b.compiled.Inputs)
	}
	if *kept = append(*kept, b); b.user != c.watch {
		b.user = c.watch
		c.watch.Assume(b.watch.Fresh)
	}
	return b, nil
}

func (b *build) close() {
	if b.executable != nil {
		_ = b.executable.Close() // nothing can be done about a temporary folder that stays
	}
}

// trim must wait until no call is using a build.
func (bs *builds) trim() { bs.keep(keptBuilds) }

func (bs *builds) keep(count int) {
	old := max(len(*bs)-count, 0)
	for _, b := range (*bs)[:old] {
		b.close()
	}
	*bs = slices.Delete(*bs, 0, old)
}

// opaqueFlags begin the flags that make clang or the linker read files that cannot be listed here.
var opaqueFlags = []string{"@", "-Wl,", "-Wp,", "-Wa,", "-X", "-B", "-F", "-T", "--sysroot", "-isysroot", "--config", "-specs", "-iprefix", "-fplugin", "-fpass-plugin", "--include-", "--library-"}

func watchBuild(w *stale.Watch, tools *toolchain.Toolchain, recipe tracer.Recipe, inputs []string) {
	flags := slices.Concat(recipe.CompileFlags, recipe.LinkFlags)
	for _, flag := range flags {
		if slices.ContainsFunc(opaqueFlags, func(prefix string) bool { return strings.HasPrefix(flag, prefix) }) {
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

func watchLibraries(w *stale.Watch, flags []string) {
	libraries := flagValues(flags, "-l")
	if len(libraries) == 0 {
		return
	}
	multiarch, _ := filepath.Glob("/usr/lib/*-linux-*") // the pattern is well formed
	folders := slices.Concat(flagValues(flags, "-L"), searchPath("LIBRARY_PATH", "LD_LIBRARY_PATH"), multiarch,
		[]string{"/usr/local/lib", "/usr/local/lib64", "/usr/lib", "/usr/lib64"})
	w.Files(w.Folders(folders, func(name string) bool {
		return slices.ContainsFunc(libraries, func(library string) bool { return strings.HasPrefix(name, "lib"+library+".") || ":"+name == library })
	})...)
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
