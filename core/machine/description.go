package machine

// This file reads a description.

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/headroom/headroom/core/spell"
)

const (
	formatVersion = 1
	maxMegahertz  = 1_000_000
	maxLatency    = 1 << 20
)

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

// inherit starts a description from the costs of the built-in machine that it is like.
func (d *description) inherit() error {
	if d.Like == "" {
		return nil
	}
	if !slices.Contains(Names(), d.Like) {
		return fmt.Errorf("like names a built-in machine, and there is no %q%s", d.Like, spell.Hint(d.Like, Names()))
	}
	base, err := Open(d.Like)
	if err != nil {
		return err
	}
	if d.Latency == nil {
		d.Latency = map[string]uint64{}
	}
	for class, name := range classNames {
		if _, given := d.Latency[name]; given {
			continue
		}
		if d.Latency[name] = base.Latency[class]; slices.Contains(base.Assumed, Class(class)) && !slices.Contains(d.Assumed, name) {
			d.Assumed = append(d.Assumed, name)
		}
	}
	d.Megahertz, d.WordBytes = cmp.Or(d.Megahertz, base.Megahertz), cmp.Or(d.WordBytes, &base.WordBytes)
	return nil
}

func valueOr[T int | uint64 | bool](given *T, otherwise T) T {
	if given == nil {
		return otherwise
	}
	return *given
}
