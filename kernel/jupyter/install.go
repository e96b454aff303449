// This file installs a kernelspec: the directory from which Jupyter learns that a
// kernel exists and how to start it. Jupyter itself need not be installed.

package jupyter

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
)

// ConnectionFileArg stands in [Spec.Argv] for the path to pass to [Serve].
const ConnectionFileArg = "{connection_file}"

const specFile = "kernel.json"

// Spec describes a kernel to Jupyter.
type Spec struct {
	Name        string   `json:"-"` // letters, digits and "._-"
	DisplayName string   `json:"display_name"`
	Language    string   `json:"language"`
	Argv        []string `json:"argv"`
	// Resources are files to put beside kernel.json, by name. A Jupyter server
	// offers them under kernelspecs/NAME/.
	Resources map[string][]byte `json:"-"`
}

// Install writes a kernelspec under prefix/share/jupyter or, if prefix is empty, for
// the current user, and returns its directory.
//
// Each file is replaced atomically, and kernel.json last, so Jupyter never sees half
// a file, nor a kernel without its resources. Other files there are left alone.
func Install(spec Spec, prefix string) (string, error) {
	if err := spec.check(); err != nil {
		return "", fmt.Errorf("kernelspec %q: %w", spec.Name, err)
	}
	// A message reaches the kernel alone, whereas a signal would go to its children too.
	description, err := json.MarshalIndent(struct {
		Spec
		InterruptMode string `json:"interrupt_mode"`
	}{spec, "message"}, "", "  ")
	if err != nil {
		return "", err
	}
	data, err := dataDir(prefix, runtime.GOOS)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(data, "kernels", strings.ToLower(spec.Name))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	write := func(name string, content []byte) error {
		return renameio.WriteFile(filepath.Join(dir, name), content, 0o644, renameio.WithTempDir(dir))
	}
	for name, content := range spec.Resources {
		if err := write(name, content); err != nil {
			return "", err
		}
	}
	if err := write(specFile, append(description, '\n')); err != nil {
		return "", err
	}
	return dir, nil
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9_-][A-Za-z0-9._-]*$`)

func (spec Spec) check() error {
	if !plainName.MatchString(spec.Name) {
		return errors.New(`a name is letters, digits and "._-", and does not start with a dot`)
	}
	if !slices.ContainsFunc(spec.Argv, func(arg string) bool { return strings.Contains(arg, ConnectionFileArg) }) {
		return errors.New("its command line lacks " + ConnectionFileArg)
	}
	for name := range spec.Resources {
		if !plainName.MatchString(name) || strings.EqualFold(name, specFile) {
			return fmt.Errorf("a resource cannot be named %q", name)
		}
	}
	return nil
}

// dataDir is where Jupyter looks for data, by the rules of jupyter_core.
func dataDir(prefix, system string) (string, error) {
	if prefix != "" {
		return filepath.Join(prefix, "share", "jupyter"), nil
	}
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" && system != "darwin" {
		return filepath.Join(dir, "jupyter"), nil
	}
	home, err := os.UserHomeDir()
	switch {
	case err != nil:
		return "", err
	case system != "darwin":
		return filepath.Join(home, ".local", "share", "jupyter"), nil
	case switchedOn("JUPYTER_PLATFORM_DIRS"):
		return filepath.Join(home, "Library", "Application Support", "Jupyter"), nil
	}
	return filepath.Join(home, "Library", "Jupyter"), nil
}

// switchedOn reads an environment variable as Jupyter reads its switches.
func switchedOn(name string) bool {
	value, set := os.LookupEnv(name)
	return set && !slices.Contains([]string{"no", "n", "false", "off", "0", "0.0"}, strings.ToLower(value))
}
