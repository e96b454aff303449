package plan

// This file compiles the program with OpenMP. Clang sees the patched copies through an
// overlay, in the originals' places, so includes work as before and no source is touched.

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/tracer"
)

// The user's flags go between these. Contraction is off so that both builds round alike.
var (
	nativeDefaults = []string{"-O2", "-fopenmp"}
	clangFlags     = []string{"-ffp-contract=off", "-Wno-everything", "-ferror-limit=0"}
	missingOpenMP  = regexp.MustCompile(`-lomp|libomp|'omp\.h' file not found`)
)

const installOpenMP = "install LLVM's OpenMP runtime (Debian, Ubuntu: apt install libomp-%d-dev)"

type overlayFile struct {
	Type     string `json:"type"`
	Name     string `json:"name"`
	Contents string `json:"external-contents"`
}

type overlay struct {
	Version       int           `json:"version"`
	ExternalNames bool          `json:"use-external-names"`
	Roots         []overlayFile `json:"roots"`
}

// A stage is one version of the program, in a temporary folder.
type stage struct {
	*tracer.Compiled
	folder string
	// units have the flags that show them this version. Affected marks those that may read a changed file.
	units    []toolchain.Unit
	affected []bool
}

func newStage(program *tracer.Compiled, changed map[string]string) (*stage, error) {
	folder, err := janitor.Folder()
	if err != nil {
		return nil, err
	}
	s := &stage{Compiled: program, folder: folder}
	if err := s.write(changed); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *stage) close() { _ = os.RemoveAll(s.folder) } // nothing can be done about a temporary folder that stays

func (s *stage) write(changed map[string]string) error {
	for _, file := range s.Recipe.Files {
		s.units = append(s.units, toolchain.Unit{Source: file, Flags: s.Recipe.CompileFlags, Inputs: s.Inputs})
	}
	s.units = append(s.units, s.Recipe.Units...)
	s.affected = make([]bool, len(s.units))
	texts, view := map[string]string{}, overlay{Roots: []overlayFile{}}
	maps.Copy(texts, s.Recipe.Texts)
	maps.Copy(texts, changed)
	for i, name := range slices.Sorted(maps.Keys(texts)) {
		path, text := filepath.Join(s.folder, strconv.Itoa(i)+filepath.Ext(name)), texts[name]
		if _, fileless := s.Recipe.Texts[name]; fileless {
			text = fmt.Sprintf("#line 1 %q\n%s\n", name, text)
			s.units = append(s.units, toolchain.Unit{Source: path, Flags: append(slices.Clip(s.Recipe.CompileFlags), "-iquote", ".")})
			s.affected = append(s.affected, true)
		} else {
			for _, spelling := range s.redirect(name, path) {
				view.Roots = append(view.Roots, overlayFile{"file", spelling, path})
			}
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return err
		}
	}
	description, _ := json.Marshal(view) // it holds only strings
	return os.WriteFile(s.overlay(), description, 0o600)
}

func (s *stage) overlay() string { return filepath.Join(s.folder, "overlay.json") }

// redirect lists the paths by which units read a file. Flang has no overlay, so it is given the copy itself.
func (s *stage) redirect(name, patched string) (spellings []string) {
	wanted, _ := os.Stat(name) // one that is gone matches nothing
	matches := map[string]bool{}
	isIt := func(path string) bool {
		if _, known := matches[path]; !known {
			info, err := os.Stat(path)
			matches[path] = err == nil && wanted != nil && os.SameFile(info, wanted)
			if whole, err := filepath.Abs(path); err == nil && matches[path] {
				spellings = append(spellings, whole)
			}
		}
		return matches[path]
	}
	for i := range s.units {
		unit := &s.units[i]
		for _, input := range unit.Inputs {
			s.affected[i] = isIt(input) || s.affected[i]
		}
		if toolchain.IsFortran(name) && isIt(unit.Path()) {
			unit.Source, unit.Flags = patched, append(slices.Clip(unit.Flags), "-I"+filepath.Dir(unit.Source))
		}
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}

// compile makes objects, or only checks the affected units. Flang finds some faults only as it makes code.
func (s *stage) compile(ctx context.Context, checkOnly bool) (objects []string, err error) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	failures := make([]error, len(s.units))
	for i, unit := range s.units {
		object := filepath.Join(s.folder, strconv.Itoa(i)+".o")
		objects = append(objects, object)
		action := []string{"-c", "-o", object, toolchain.Operand(unit.Source)}
		if toolchain.IsFortran(unit.Source) { // it may use the modules of those before
			flags := slices.Concat(nativeDefaults, toolchain.FortranFlags(unit.Flags, s.folder), action)
			if checkOnly {
				flags = append(flags, "-O0")
			}
			_, failures[i] = toolchain.Run(ctx, unit.Folder, "", s.Tools.Flang, flags...)
			continue
		}
		if checkOnly && (!s.affected[i] || filepath.Ext(unit.Source) == ".ll") {
			continue
		} else if checkOnly {
			action[0] = "-fsyntax-only"
		}
		group.Go(func() error {
			flags := slices.Concat(nativeDefaults, unit.Flags, clangFlags, []string{"-ivfsoverlay", s.overlay()}, action)
			_, failures[i] = s.Tools.CompileLeniently(ctx, unit.Folder, flags)
			return nil
		})
	}
	_ = group.Wait() // the failures are in order
	return objects, cmp.Or(failures...)
}

// buildNative makes an executable of the program with some files changed.
func buildNative(ctx context.Context, program *tracer.Compiled, changed map[string]string, path string) error {
	s, err := newStage(program, changed)
	if err != nil {
		return err
	}
	defer s.close()
	objects, err := s.compile(ctx, false)
	if err == nil {
		link := slices.Concat([]string{"-w", "-fopenmp", "-o", path}, objects, s.Recipe.CompileFlags, s.Recipe.LinkFlags, s.Tools.RuntimeFlags(s.Modules), []string{"-lm"})
		if _, err = toolchain.Run(ctx, "", "", s.Tools.Clang, link...); err != nil && strings.Contains(err.Error(), "__atomic_") {
			_, err = toolchain.Run(ctx, "", "", s.Tools.Clang, append(link, "-latomic")...) // for sums wider than a word
		}
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case missingOpenMP.MatchString(err.Error()):
		return fmt.Errorf("--verify cannot build with OpenMP; "+installOpenMP, s.Tools.Major)
	}
	return fmt.Errorf("--verify cannot build the program from its sources; apply --patch and use your own build: %w", err)
}
