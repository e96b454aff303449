package main

// This file tests the tree itself: the direction of its imports, and the notices of what the executable holds.

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite NOTICES.txt")

const module = "github.com/headroom/headroom/"

// goList gives a line for each package, once for each system that headroom is released for.
func goList(t *testing.T, format string, args ...string) (lines []string) {
	t.Helper()
	for _, system := range []string{"linux/amd64", "darwin/arm64"} {
		name, architecture, _ := strings.Cut(system, "/")
		cmd := exec.CommandContext(t.Context(), "go", append([]string{"list", "-f", format}, args...)...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS="+name, "GOARCH="+architecture, "CGO_ENABLED=0"), os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, strings.FieldsFunc(string(out), func(c rune) bool { return c == '\n' })...)
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

func TestImportsPointOneWay(t *testing.T) {
	forbidden := map[string][]string{
		"core/":          {module + "reports", module + "kernel", "github.com/spf13/", "github.com/go-zeromq/", "github.com/go-echarts/", "html/template"},
		"reports":        {module + "kernel"},
		"kernel/jupyter": {module + "core", module + "reports", module + "kernel/command", module + "kernel/cells"},
	}
	checked := map[string]bool{}
	for _, line := range goList(t, `{{.ImportPath}} {{join .Deps " "}}`, "./...") {
		words := strings.Fields(line)
		for layer, prefixes := range forbidden {
			if !strings.HasPrefix(words[0], module+layer) {
				continue
			}
			checked[layer] = true
			for _, prefix := range prefixes {
				if at := slices.IndexFunc(words[1:], func(path string) bool { return strings.HasPrefix(path, prefix) }); at >= 0 {
					t.Errorf("%s depends on %s", words[0], words[1+at])
				}
			}
		}
	}
	if len(checked) != len(forbidden) {
		t.Errorf("only %v have packages", checked)
	}
}

var (
	licenceFile = regexp.MustCompile(`(?i)^(.*-)?(licen[sc]e|copying|notice|patents)(-\w+)?(\.txt|\.md)?$|^ftl\.txt$`)
	// These are a module's licences for parts that it took from elsewhere.
	licenceFolders = []string{"licenses", "THIRD_PARTY_LICENSES"}
)

const noticesOpening = `The headroom executable holds the following works of others. Its own licence is in LICENSE.
Portions of this software are copyright The FreeType Project, and are used under the FreeType License.
make generate writes this file.
`

// A work is a module, with the folders of it that are linked in.
type work struct {
	root    string
	folders []string
}

func linkedWorks(t *testing.T) map[string]*work {
	works := map[string]*work{"Apache ECharts (in release archives and builds by make)": {root: "reports/render/assets"}}
	for _, line := range goList(t, "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}", "-deps", ".") {
		parts := strings.Split(line, "\t")
		if works[parts[0]] == nil {
			works[parts[0]] = &work{root: parts[1]}
		}
		works[parts[0]].folders = append(works[parts[0]].folders, parts[2])
	}
	// Not every installation of Go has its licence, but this module's is the same one.
	works["Go's runtime and standard library"] = &work{root: works["golang.org/x/sys"].root}
	// The Go fonts' licence is in the README beside their sources.
	works["The Go fonts"] = &work{root: filepath.Join(works["golang.org/x/image"].root, "font/gofont/ttfs")}
	return works
}

// licences finds the files that lie at the root, in a folder that is linked in, or above one.
func (w *work) licences() (paths []string, err error) {
	err = filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == w.root:
			return err
		case !entry.IsDir():
			if licenceFile.MatchString(entry.Name()) || strings.HasSuffix(path, "/ttfs/README") {
				paths = append(paths, path)
			}
		case !slices.Contains(licenceFolders, entry.Name()) && !slices.ContainsFunc(w.folders, func(folder string) bool { return strings.HasPrefix(folder+"/", path+"/") }):
			return fs.SkipDir
		}
		return nil
	})
	return paths, err
}

// notices gives each text once, under the names of all that it covers.
func notices(t *testing.T) string {
	var texts []string
	covered, works := map[string][]string{}, linkedWorks(t)
	for _, name := range slices.Sorted(maps.Keys(works)) {
		paths, err := works[name].licences()
		if err != nil || len(paths) == 0 {
			t.Fatalf("%s has no licence that can be found (%v)", name, err)
		}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			text := strings.Trim(strings.ToValidUTF8(strings.ReplaceAll(string(content), "\r", ""), "?"), "\n")
			if covered[text] == nil {
				texts = append(texts, text)
			}
			covered[text] = append(covered[text], name+": "+strings.TrimPrefix(path, works[name].root+"/"))
		}
	}
	all, rule := noticesOpening, strings.Repeat("=", 79)
	for _, text := range texts {
		all += fmt.Sprintf("\n%s\n%s\n%[1]s\n\n%[3]s\n", rule, strings.Join(covered[text], "\n"), text)
	}
	return all
}

func TestNoticesAreCurrent(t *testing.T) {
	const file = "NOTICES.txt"
	want := notices(t)
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if committed, err := os.ReadFile(file); err != nil || string(committed) != want {
		t.Errorf("%s does not have the licences of what is linked in (%v); run make generate", file, err)
	}
}
