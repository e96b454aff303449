package machine

// This file reads a description.

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/tomlfile"
)

const (
	formatVersion = 1
	maxWordBytes  = 4096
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
	file, err := tomlfile.Read(source, text)
	if err != nil {
		return nil, err
	}
	top, d := file.Top(), description{Name: source}
	// This comes first, since another format may have other keys.
	if format, given := file.Values["format"].(int64); given && format != formatVersion {
		return nil, top.Key("format").Errorf("format %d is not the one this headroom reads (%d); upgrade headroom", format, formatVersion)
	}
	if err := toml.NewDecoder(bytes.NewReader(file.Text)).DisallowUnknownFields().Decode(&d); err != nil {
		return nil, explain(file, err)
	}
	if err := d.inherit(top.Key("like")); err != nil {
		return nil, err
	}
	if d.Latency == nil && d.Units == nil && d.Summary == "" && d.Cluster == nil && d.Network == nil {
		return nil, top.Errorf("this describes no machine; add a [latency] table, with lines such as load = 2")
	}
	m := &Machine{Name: d.Name, Summary: d.Summary, WordBytes: valueOr(d.WordBytes, 8), Megahertz: d.Megahertz}
	if err := cmp.Or(
		between(top, "word_bytes", m.WordBytes, 1, maxWordBytes),
		between(top, "megahertz", m.Megahertz, 0, maxMegahertz),
		m.readLatencies(top.Key("latency"), d.Latency),
	); err != nil {
		return nil, err
	}
	if m.Assumed, err = classesNamed(top.Key("assumed"), d.Assumed); err != nil {
		return nil, err
	}
	if err := cmp.Or(m.readUnits(top.Key("unit"), d.Units), m.readClusters(top, d.Cluster, d.Network)); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Machine) readLatencies(at tomlfile.Place, latencies map[string]uint64) error {
	for class := range m.Latency {
		m.Latency[class] = 1
	}
	for _, key := range slices.Sorted(maps.Keys(latencies)) {
		class := slices.Index(classNames[:], key)
		if class < 0 {
			return at.Key(key).Errorf("[latency] has no key %q%s", key, classHint(key))
		}
		if latencies[key] > maxLatency {
			return at.Key(key).Errorf("the latency of %s is above the limit of %d", key, maxLatency)
		}
		m.Latency[class] = latencies[key]
	}
	return nil
}

// inherit starts a description from the costs of the built-in machine that it is like.
func (d *description) inherit(at tomlfile.Place) error {
	if d.Like == "" {
		return nil
	}
	if !slices.Contains(Names(), d.Like) {
		return at.Errorf("like names a built-in machine, and there is no %q%s", d.Like, spell.Hint(d.Like, Names()))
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
