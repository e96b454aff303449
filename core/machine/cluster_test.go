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
		"\nlike = 'cray'":                         `2:1: like names a built-in machine, and there is no "cray"; did you mean cray1?`,
		"\n[network]\nhop = 1":                    "2:2: a [network] joins clusters; add a [cluster] table",
		"\n[cluster]\ncount = 2":                  "2:2: processors must be between 1 and",
		"\n[Cluster]\nProcessors = -2":            "3:1: processors must be between 1 and",
		"\ncluster = { processors = 0 }":          "2:13: processors must be between 1 and",
		cluster + "count = 0":                     "3:1: count must be between 1 and 4096",
		cluster + "partitions = 3":                "3:1: a cluster splits into halves",
		cluster + "partitions = 8":                "3:1: partitions must be between 1 and 4",
		cluster + "memory_bank = 8":               `3:1: unknown key "cluster.memory_bank"; did you mean cluster.memory_banks?`,
		cluster + "topology = 'mesh'":             `3:1: unknown key "cluster.topology"; did you mean network.topology?`,
		cluster + "like = 'unit'":                 `3:1: unknown key "cluster.like"; put like above the first table`,
		cluster + "memory_banks = 8":              "3:1: memory_banks and bank_busy go together",
		cluster + "bank_busy = 8":                 "3:1: memory_banks and bank_busy go together",
		cluster + "slack = 8":                     `3:1: conflicts = "mask" and slack go together`,
		cluster + "drift = nan":                   "3:1: drift must be between 0 and 1",
		cluster + "conflicts = 'mask'":            `3:1: conflicts = "mask" needs banks`,
		cluster + "conflicts = 'frieze'":          `3:1: conflicts cannot be "frieze"; did you mean freeze?`,
		cluster + "[network]\ntopology = 'mash'":  `4:1: there is no topology "mash"; did you mean mesh?`,
		cluster + "[network]\nfetch_bytes = 64":   "4:1: fetch_bytes needs overlap = false",
		cluster + "[network]\nstartup = 99999999": "4:1: startup must be between 0 and",
	} {
		if _, err := Parse("m.toml", []byte(text)); err == nil || !strings.HasPrefix(err.Error(), "m.toml:"+want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
