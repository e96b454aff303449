package machine

import (
	"strings"
	"testing"
)

func TestAClusteredMachineIsLikeAnother(t *testing.T) {
	m, err := Parse("m.toml", []byte("like = 'r2000'\n[latency]\nload = 9\n[cluster]\nprocessors = 8\nmemory_banks = 12\nbank_busy = 2\npartitions = 4"))
	if err != nil {
		t.Fatal(err)
	}
	if m.Latency[Load] != 9 || m.Latency[IntegerDivide] != 35 || m.WordBytes != 4 || m.Clusters.Count != 1 || !m.Network.IsFree() || !m.Network.Overlap {
		t.Errorf("%+v", m)
	}
	if half := m.Clusters.Resized(3, 2); half.MemoryBanks != 3 || half.RegisterBanks != 0 || half.Partitions != 2 {
		t.Errorf("%+v", half)
	}
}

func TestMistakesInClustersAreNamed(t *testing.T) {
	const cluster = "[cluster]\nprocessors = 4\n"
	for text, want := range map[string]string{
		"like = 'cray'":                           "did you mean cray1?",
		"[network]\nhop = 1":                      "add a [cluster] table",
		"[cluster]\ncount = 2":                    "processors between 1 and",
		cluster + "count = 0":                     "count between 1 and 4096",
		cluster + "partitions = 3":                "power of two",
		cluster + "partitions = 8":                "partitions between 1 and 4",
		cluster + "memory_bank = 8":               "did you mean cluster.memory_banks?",
		cluster + "memory_banks = 8":              "go together",
		cluster + "slack = 8":                     "go together",
		cluster + "conflicts = 'mask'":            "needs banks",
		cluster + "conflicts = 'frieze'":          "did you mean freeze?",
		cluster + "[network]\ntopology = 'mash'":  "did you mean mesh?",
		cluster + "[network]\nfetch_bytes = 64":   "needs overlap = false",
		cluster + "[network]\nstartup = 99999999": "at most",
	} {
		if _, err := Parse("m.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
