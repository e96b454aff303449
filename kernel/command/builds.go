package command

// This file compiles each program once, until something that went into it changes.

import (
	"context"
	"fmt"
	"os"
	"slices"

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
		b.executable, err = tracer.Build(ctx, b.compiled)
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
