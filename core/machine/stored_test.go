package machine

import (
	"slices"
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
