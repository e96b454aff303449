// Package machine describes what operations cost. A description is a TOML
// file; the built-in ones are embedded, and users' files have the same form.
package machine

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/headroom/headroom/core/spell"
)

// Default names the machine of the 1990 paper.
const Default = "r2000"

const (
	formatVersion = 1
	maxMegahertz  = 1_000_000
	maxLatency    = 1 << 20
)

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

type description struct {
	Format    int               `toml:"format"`
	Name      string            `toml:"name"`
	Summary   string            `toml:"summary"`
	WordBytes *uint64           `toml:"word_bytes"`
	Latency   map[string]uint64 `toml:"latency"`
	Assumed   []string          `toml:"assumed"`
	Megahertz float64           `toml:"megahertz"`
	Units     []unitDescription `toml:"unit"`

	Like    string              `toml:"like"`
	Cluster *clusterDescription `toml:"cluster"`
	Network *networkDescription `toml:"network"`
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

// Parse reads a description; source names it in errors.
func Parse(source string, text []byte) (*Machine, error) {
	d := description{Format: formatVersion, Name: source}
	decoder := toml.NewDecoder(spell.Reader(bytes.NewReader(text))).DisallowUnknownFields()
	if err := decoder.Decode(&d); err != nil {
		return nil, positioned(source, err)
	}
	if err := d.inherit(); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	if d.Latency == nil && d.Units == nil && d.Summary == "" && d.Cluster == nil && d.Network == nil {
		return nil, fmt.Errorf("%s describes no machine; add a [latency] table, with lines such as load = 2", source)
	}
	if d.Format != formatVersion {
		return nil, fmt.Errorf("%s: format %d is not the one this headroom reads (%d); upgrade headroom", source, d.Format, formatVersion)
	}
	wordBytes := valueOr(d.WordBytes, 8)
	if wordBytes == 0 || wordBytes > 4096 {
		return nil, fmt.Errorf("%s: word_bytes must be between 1 and 4096", source)
	}
	if !(d.Megahertz >= 0 && d.Megahertz <= maxMegahertz) {
		return nil, fmt.Errorf("%s: megahertz must be between 0 and %d", source, maxMegahertz)
	}
	m := &Machine{Name: d.Name, Summary: d.Summary, WordBytes: wordBytes, Megahertz: d.Megahertz}
	for class := range m.Latency {
		m.Latency[class] = 1
	}
	for _, key := range slices.Sorted(maps.Keys(d.Latency)) {
		class := slices.Index(classNames[:], key)
		if class < 0 {
			return nil, fmt.Errorf("%s: [latency] has no key %q%s", placeOf(key, source, text), key, spell.Hint(key, classNames[:]))
		}
		if d.Latency[key] > maxLatency {
			return nil, fmt.Errorf("%s: the latency of %s is above the limit of %d", placeOf(key, source, text), key, maxLatency)
		}
		m.Latency[class] = d.Latency[key]
	}
	var err error
	if m.Assumed, err = classesNamed(d.Assumed); err != nil {
		return nil, fmt.Errorf("%s: assumed: %w", source, err)
	}
	if m.Units, err = readUnits(d.Units); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	if err := m.readClusters(d.Cluster, d.Network); err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return m, nil
}

// placeOf adds to a file's name the line that sets a key, which the decoder does not tell of a map's.
func placeOf(key, source string, text []byte) string {
	at := regexp.MustCompile(`(?m)^([^#\n]*\W)?` + regexp.QuoteMeta(key) + `["']?[ \t]*=`).FindIndex(text)
	if at == nil {
		return source
	}
	return fmt.Sprintf("%s:%d", source, 1+bytes.Count(text[:at[1]], []byte("\n")))
}

// mismatch matches the decoder's complaint about a value of the wrong kind, which speaks of Go's types.
var mismatch = regexp.MustCompile(`cannot decode TOML (.+?) into (?:.* of type )?\*?(\S+)`)

func kindOf(goType string) string {
	switch {
	case strings.HasPrefix(goType, "[]"):
		return "a list"
	case strings.HasPrefix(goType, "int"), strings.HasPrefix(goType, "uint"):
		return "a whole number without quotes"
	}
	return cmp.Or(map[string]string{"string": "text in quotes", "float64": "a number without quotes", "bool": "true or false"}[goType], "a table")
}

func positioned(source string, err error) error {
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := strict.Errors[0]
		line, _ := first.Position()
		key := strings.Join(first.Key(), ".")
		known := []string{"format", "name", "summary", "word_bytes", "latency", "assumed", "megahertz", "unit", "unit.name", "unit.count", "unit.classes", "unit.busy"}
		return fmt.Errorf("%s:%d: unknown key %q%s", source, line, key, spell.Hint(key, append(known, clusterKeys...)))
	}
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		if kinds := mismatch.FindStringSubmatch(err.Error()); kinds != nil {
			return fmt.Errorf("%s:%d: this %s should be %s", source, line, kinds[1], kindOf(kinds[2]))
		}
		return fmt.Errorf("%s:%d: %w", source, line, err)
	}
	return fmt.Errorf("%s: %w", source, err)
}

// Bulk is the cost of one operation on each word of so many bytes.
func (m *Machine) Bulk(class Class, bytes uint64) uint64 {
	return (bytes + m.WordBytes - 1) / m.WordBytes * m.Latency[class]
}
