package plan

// This file compiles the patched program. Clang sees the copies through an overlay,
// in the originals' places, so includes work as before and no source is touched.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracer"
)

// A Build says how to compile the program without tracing.
type Build struct {
	Tools  *toolchain.Toolchain
	Recipe tracer.Recipe
}

// nativeFlags come before the user's. Contraction is off so that both builds round alike.
var nativeFlags = []string{"-O2", "-fopenmp", "-ffp-contract=off", "-fcommon", "-Wno-everything", "-ferror-limit=0"}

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

// stage writes the changed files to a folder, and gives the flags and sources that compile the program with them.
func (b *Build) stage(folder string, changed map[string]string) (flags, sources []string, err error) {
	for _, file := range b.Recipe.Files {
		sources = append(sources, toolchain.Operand(file))
	}
	texts, view := map[string]string{}, overlay{Roots: []overlayFile{}}
	maps.Copy(texts, b.Recipe.Texts)
	maps.Copy(texts, changed)
	for i, name := range slices.Sorted(maps.Keys(texts)) {
		path, text := filepath.Join(folder, strconv.Itoa(i)+filepath.Ext(name)), texts[name]
		if _, fileless := b.Recipe.Texts[name]; fileless {
			text, sources, flags = fmt.Sprintf("#line 1 %q\n%s\n", name, text), append(sources, path), []string{"-iquote", "."}
		} else if name, err = filepath.Abs(name); err != nil {
			return nil, nil, err
		} else {
			view.Roots = append(view.Roots, overlayFile{"file", name, path})
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			return nil, nil, err
		}
	}
	description, _ := json.Marshal(view) // it holds only strings
	path := filepath.Join(folder, "overlay.json")
	return slices.Concat(nativeFlags, b.Recipe.CompileFlags, flags, []string{"-ivfsoverlay", path}), sources, os.WriteFile(path, description, 0o600)
}

func isC(source string) bool { return filepath.Ext(source) == ".c" || filepath.Ext(source) == ".i" }

const installOpenMP = "install LLVM's OpenMP runtime (Debian, Ubuntu: apt install libomp-%d-dev)"

func (b *Build) executable(ctx context.Context, folder, name string, changed map[string]string) (string, error) {
	flags, sources, err := b.stage(folder, changed)
	if err != nil {
		return "", err
	}
	path := filepath.Join(folder, name)
	args := slices.Concat(flags, sources, b.Recipe.LinkFlags, []string{"-lm", "-o", path})
	if slices.ContainsFunc(sources, func(source string) bool { return !isC(source) }) {
		args = append(args, "-lstdc++")
	}
	if _, err = toolchain.Run(ctx, "", "", b.Tools.Clang, args...); err != nil && missingOpenMP.MatchString(err.Error()) {
		return "", fmt.Errorf("--verify cannot build with OpenMP; "+installOpenMP, b.Tools.Major)
	}
	return path, err
}

var (
	missingOpenMP = regexp.MustCompile(`-lomp|libomp|'omp\.h' file not found`)
	diagnostic    = regexp.MustCompile(`(?m)^(.+?):(\d+):\d+: error: (.*)$`)
)

// probe adds clauses that ask about types. One compiles only if the private arrays are small, and
// one only if the bound is no floating-point number, which clang would cut to a whole one in silence.
func (p *planner) probe(l *Loop) string {
	sizes := []string{"0"}
	for _, name := range slices.Sorted(maps.Keys(p.candidates[l.id].memory)) {
		sizes = append(sizes, "sizeof "+name)
	}
	probes := fmt.Sprintf("%s num_threads(sizeof(char[%s <= %d ? 1 : -1]))", l.Pragma, strings.Join(sizes, " + "), maxPrivateBytes)
	nest, tests := []*candidate{p.candidates[l.id]}, []string{"1"}
	if p.bestSchedule(l.id) == collapsed {
		nest = append(nest, p.collapsible(nest[0]))
	}
	for _, c := range nest {
		if len(c.header.bound) > 0 {
			tests = append(tests, fmt.Sprintf(`sizeof(_Generic((%s), float: %s, double: %[2]s, long double: %[2]s, default: "")[0])`, c.header.bound, "(void (*)(void))0"))
		}
	}
	return probes + " if(" + strings.Join(tests, " + ") + ")"
}

// withdrawRejected gives an obstacle to each loop whose pragma does not compile.
func (p *planner) withdrawRejected(ctx context.Context, plan *Plan) (withdrawn bool, err error) {
	folder, err := os.MkdirTemp("", "headroom-plan-")
	if err != nil {
		return false, err
	}
	defer func() { _ = os.RemoveAll(folder) }() // nothing can be done about a temporary folder that stays
	flags, sources, err := p.Build.stage(folder, plan.patched(p.probe))
	if err != nil {
		return false, err
	}
	sources = slices.DeleteFunc(sources, func(source string) bool { return toolchain.IsFortran(source) || filepath.Ext(source) == ".ll" })
	_, err = toolchain.Run(ctx, "", "", p.Build.Tools.Clang, slices.Concat(flags, []string{"-fsyntax-only"}, sources)...)
	failure, failed := errors.AsType[*toolchain.Failure](err)
	if !failed {
		return false, err
	}
	for _, match := range diagnostic.FindAllStringSubmatch(failure.Message, -1) {
		line, _ := strconv.Atoi(match[2])
		for _, loop := range plan.Parallel() {
			c := p.candidates[loop.id]
			if c.obstacle != nil || filepath.Base(match[1]) != filepath.Base(loop.File) || !p.inLoop(loop.id, trace.Position{File: loop.File, Line: line}) {
				continue
			}
			if c.obstacle, withdrawn = obstacle(Rejected, "%s", match[3]), true; strings.Contains(match[3], "negative") {
				c.obstacle = obstacle(ReusedBuffer, "%s %s", strings.Join(slices.Sorted(maps.Keys(c.memory)), " with "), tooLarge)
			} else if strings.Contains(match[3], "pointer to function") {
				c.obstacle = obstacle(Form, "its bound is a floating-point number")
			}
		}
	}
	switch {
	case withdrawn:
		return true, nil
	case missingOpenMP.MatchString(failure.Message):
		return false, fmt.Errorf("the program includes omp.h; "+installOpenMP, p.Build.Tools.Major)
	}
	return false, fmt.Errorf("the program does not compile with -fopenmp: %w", err)
}
