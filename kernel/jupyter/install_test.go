// This file tests what Install writes, and where.

package jupyter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func toySpec() Spec {
	return Spec{
		Name: "Toy", DisplayName: "A toy", Language: "toy", Argv: []string{"toy", ConnectionFileArg},
		Resources: map[string][]byte{"chart.js": []byte("old")},
	}
}

func TestInstallReplacesFilesWhole(t *testing.T) {
	prefix, spec := t.TempDir(), toySpec()
	dir, err := Install(spec, prefix)
	must(t, err)
	if want := filepath.Join(prefix, "share/jupyter/kernels/toy"); dir != want {
		t.Fatalf("installed in %s, want %s", dir, want)
	}
	// A link sees the old file change if it is rewritten in place.
	must(t, os.Link(filepath.Join(dir, "chart.js"), filepath.Join(dir, "link")))
	spec.Resources["chart.js"] = []byte("new")
	_, err = Install(spec, prefix)
	must(t, err)

	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		return content
	}
	expectJSON(t, read("kernel.json"),
		`{"display_name":"A toy","language":"toy","argv":["toy","{connection_file}"],"interrupt_mode":"message"}`)
	if files, _ := os.ReadDir(dir); len(files) != 3 || string(read("chart.js")) != "new" || string(read("link")) != "old" {
		t.Errorf("files %v, resource %q, link %q", files, read("chart.js"), read("link"))
	}
}

func TestBadSpecWritesNothing(t *testing.T) {
	for name, spoil := range map[string]func(*Spec){
		"no name":            func(s *Spec) { s.Name = "" },
		"name is a path":     func(s *Spec) { s.Name = ".." },
		"no connection file": func(s *Spec) { s.Argv = []string{"toy"} },
		"resource is a path": func(s *Spec) { s.Resources["../x"] = nil },
		"resource clashes":   func(s *Spec) { s.Resources["kernel.json"] = nil },
	} {
		prefix, spec := t.TempDir(), toySpec()
		spoil(&spec)
		_, err := Install(spec, prefix)
		if files, _ := os.ReadDir(prefix); err == nil || len(files) > 0 {
			t.Errorf("%s: error %v, files %v", name, err, files)
		}
	}
}

func TestUserDataDir(t *testing.T) {
	for _, test := range []struct{ system, environment, want string }{
		{"linux", "", "/home/u/.local/share/jupyter"},
		{"linux", "XDG_DATA_HOME=/xdg", "/xdg/jupyter"},
		{"linux", "XDG_DATA_HOME=/xdg JUPYTER_DATA_DIR=/data", "/data"},
		{"darwin", "XDG_DATA_HOME=/xdg", "/home/u/Library/Jupyter"},
		{"darwin", "JUPYTER_PLATFORM_DIRS=1", "/home/u/Library/Application Support/Jupyter"},
		{"darwin", "JUPYTER_DATA_DIR=/data", "/data"},
	} {
		const base = "HOME=/home/u XDG_DATA_HOME= JUPYTER_DATA_DIR= JUPYTER_PLATFORM_DIRS=Off "
		for setting := range strings.FieldsSeq(base + test.environment) {
			name, value, _ := strings.Cut(setting, "=")
			t.Setenv(name, value)
		}
		if got, err := dataDir("", test.system); err != nil || got != test.want {
			t.Errorf("%s with %q: got %s, %v; want %s", test.system, test.environment, got, err, test.want)
		}
	}
}
