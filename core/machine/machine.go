// Package machine describes what operations cost. A description is a TOML
// file; the built-in ones are embedded, and users' files have the same form.
package machine

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/headroom/headroom/core/spell"
)

// Default names the machine of the 1990 paper.
const Default = "r2000"

//go:embed *.toml
var builtIn embed.FS

// A Machine gives each class of operation a latency in ticks.
type Machine struct {
	Name    string
	Summary string
	// WordBytes is how much one load or store of a library routine moves.
	WordBytes uint64
	Latency   [ClassCount]uint64
	// Assumed are the classes whose latency has no source.
	Assumed []Class
	// Megahertz is the clock rate, or 0 if the machine has none.
	Megahertz float64
	Units     []Unit
	// Clusters is nil unless the machine is hierarchical.
	Clusters *Clusters
	Network  Network
}

// Names lists the built-in machines.
func Names() []string {
	files, _ := fs.Glob(builtIn, "*.toml") // the pattern is well formed
	for i, file := range files {
		files[i] = strings.TrimSuffix(file, ".toml")
	}
	return files
}

// Open reads a built-in machine by name, or else a description file.
func Open(nameOrFile string) (*Machine, error) {
	text, err := builtIn.ReadFile(nameOrFile + ".toml")
	if err != nil {
		text, err = os.ReadFile(nameOrFile)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%q is neither a built-in machine nor a file%s", nameOrFile, spell.Hint(nameOrFile, Names()))
	}
	if err != nil {
		return nil, err
	}
	return Parse(nameOrFile, text)
}

// Bulk is the cost of one operation on each word of so many bytes.
func (m *Machine) Bulk(class Class, bytes uint64) uint64 {
	return (bytes + m.WordBytes - 1) / m.WordBytes * m.Latency[class]
}
