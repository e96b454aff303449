package wrapper

// This file reads a compilation database, which says how to compile each source but not which make up a program.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/toolchain"
)

type entry struct {
	Directory, File, Command string
	Arguments                []string
}

// A member is a source of a database, compiled.
type member struct {
	path string
	line *line
	unit toolchain.Unit
	symbols
	failure error
}

// IsDatabase reports whether a file is a compile_commands.json, by its name.
func IsDatabase(path string) bool { return strings.EqualFold(filepath.Ext(path), ".json") }

// OpenDatabase compiles a database's sources, each with its own flags and then the given ones.
// The program is all of them or, if some are named, those and what they need.
// It also returns the named files that the database does not have.
func OpenDatabase(ctx context.Context, tools *toolchain.Toolchain, path string, named, flags []string) (p *Project, others []string, err error) {
	members, err := readDatabase(path, flags)
	if err != nil {
		return nil, nil, err
	}
	if err := compileAll(ctx, tools, members); err != nil {
		return nil, nil, err
	}
	var chosen []*member
	for _, name := range named {
		if i := slices.IndexFunc(members, func(m *member) bool { return m.path == canonical(name) }); i < 0 {
			others = append(others, name)
		} else if !slices.Contains(chosen, members[i]) {
			chosen = append(chosen, members[i])
		}
	}
	p = &Project{Read: []string{path}}
	if len(chosen) == 0 {
		chosen = members
	} else if chosen, err = withNeeded(chosen, members); err != nil {
		return nil, nil, err
	}
	var mains, broken []string
	for _, m := range members {
		p.Read = append(p.Read, m.unit.Inputs...)
		switch isChosen := slices.Contains(chosen, m); {
		case m.failure != nil && isChosen:
			return nil, nil, m.failure
		case m.failure != nil:
			broken = append(broken, nearby(m.path))
		case isChosen:
			if p.Units = append(p.Units, m.unit); definesMain(m.symbols) {
				mains = append(mains, nearby(m.path))
			}
		}
	}
	switch {
	case len(mains) > 1:
		return nil, nil, fmt.Errorf("%s holds %d programs (%s); name the source of one after it, as in %[1]s %[4]s", path, len(mains), some(mains), mains[0])
	case len(mains) == 0 && len(others) == 0:
		return nil, nil, fmt.Errorf("these sources of %s have no main; name a source that has one after it", path)
	case len(broken) > 0:
		p.Warnings = append(p.Warnings, "left out, for not compiling: "+some(broken))
	}
	return p, others, nil
}

func canonical(path string) string {
	whole, _ := filepath.Abs(path) // without a working folder, nothing matches
	resolved, _ := filepath.EvalSymlinks(whole)
	return cmp.Or(resolved, whole)
}

func nearby(path string) string {
	if relative, err := filepath.Rel(canonical("."), path); err == nil && len(relative) < len(path) {
		return relative
	}
	return path
}

// readDatabase takes the first entry for a source that has several, as for a static and a shared library.
func readDatabase(path string, flags []string) (members []*member, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var entries []entry
	if err := json.NewDecoder(spell.Reader(bytes.NewReader(text))).Decode(&entries); err != nil {
		return nil, fmt.Errorf("%s is not a compilation database, a list of entries with directory, file and command; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", path)
	}
	seen := map[string]bool{}
	for i, e := range entries {
		if e.Arguments == nil {
			e.Arguments = split(e.Command)
		}
		if len(e.Arguments) == 0 || e.File == "" {
			return nil, fmt.Errorf("entry %d of %s needs a file, and a command or arguments", i+1, path)
		}
		folder, language := canonical(toolchain.Within(filepath.Dir(path), e.Directory)), C
		if toolchain.IsFortran(e.File) {
			language = Fortran
		} else if strings.Contains(filepath.Base(e.Arguments[0]), "++") {
			language = CXX
		}
		l, file := parse(language, folder, slices.Concat(e.Arguments[1:], flags)), canonical(toolchain.Within(folder, e.File))
		l.sources = slices.DeleteFunc(l.sources, func(s source) bool { return canonical(toolchain.Within(folder, s.path)) != file })
		if len(l.sources) > 0 && !seen[file] {
			seen[file], members = true, append(members, &member{path: file, line: l})
		}
	}
	if len(members) == 0 {
		return nil, fmt.Errorf("%s has no command that compiles C, C++ or Fortran", path)
	}
	return members, nil
}

func compileAll(ctx context.Context, tools *toolchain.Toolchain, members []*member) error {
	scratch, err := janitor.Folder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	compile := func(m *member, scratch string) {
		m.unit, m.failure = m.line.unit(ctx, tools, m.line.sources[0], scratch)
		m.symbols = symbolsOf(m.unit.IR)
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, m := range members {
		if toolchain.IsFortran(m.path) { // it may use the modules of those before
			compile(m, scratch)
			continue
		}
		group.Go(func() error {
			own, err := os.MkdirTemp(scratch, "")
			if err == nil {
				compile(m, own)
			}
			return err
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// withNeeded adds sources as a linker takes members from an archive, but never guesses between two.
func withNeeded(chosen, members []*member) ([]*member, error) {
	strong, weak := map[string][]*member{}, map[string][]*member{}
	for _, m := range members {
		if definesMain(m.symbols) && !slices.Contains(chosen, m) {
			continue
		}
		for _, name := range m.strong {
			strong[name] = append(strong[name], m)
		}
		for _, name := range m.weak {
			weak[name] = append(weak[name], m)
		}
	}
	isChosen := func(m *member) bool { return slices.Contains(chosen, m) }
	for i := 0; i < len(chosen); i++ {
		for _, name := range chosen[i].needed {
			switch offers := strong[name]; {
			case slices.ContainsFunc(offers, isChosen):
			case len(offers) > 1:
				return nil, fmt.Errorf("%s needs %s, which both %s and %s define; name the right one too",
					nearby(chosen[i].path), name, nearby(offers[0].path), nearby(offers[1].path))
			case len(offers) == 1:
				chosen = append(chosen, offers[0])
			case len(weak[name]) > 0 && !slices.ContainsFunc(weak[name], isChosen):
				chosen = append(chosen, weak[name][0])
			}
		}
	}
	return chosen, nil
}
