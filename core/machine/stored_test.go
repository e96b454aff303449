package machine

import (
	"slices"
	"strings"
	"testing"
)

func TestFormatOneStillOpens(t *testing.T) {
	m, err := Open("testdata/format1.toml")
	if err != nil {
		t.Fatal(err)
	}
	if m.Name != "sample" || m.WordBytes != 4 || m.Megahertz != 12.5 || m.Latency[Load] != 7 || m.Latency[DoubleDivide] != 15 || m.Latency[Store] != 1 || len(m.Assumed) != 1 {
		t.Errorf("got %+v", m)
	}
	if !slices.ContainsFunc(m.Units, func(u Unit) bool { return u.Name == "memory" && u.Count == 2 && u.Busy == 3 }) {
		t.Errorf("the units are %+v", m.Units)
	}
	if m.Clusters.Count != 4 || m.Clusters.Processors != 2 || m.Network.Startup != 50 || m.Network.Hop != 5 {
		t.Errorf("the clusters are %+v, on %+v", m.Clusters, m.Network)
	}
}

func TestSlipsArePlaced(t *testing.T) {
	for text, want := range map[string]string{
		"# laod = 1\r\n[latency]\r\n\r\nlaod = 2": `m.toml:4: [latency] has no key "laod"; did you mean load?`,
		"[latency]\nload = '2'":                   "m.toml:2: this string should be a whole number without quotes",
		"\nlatency = 3":                           "m.toml:2: this integer should be a table",
		"name = 3":                                "m.toml:1: this integer should be text in quotes",
	} {
		if _, err := Parse("m.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
