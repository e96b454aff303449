package machine

// This file describes the hierarchical machine of Nicolau 1989, section 3:
// clusters of synchronous processors, and the network that joins them.

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/tomlfile"
)

// The limits of a hierarchical machine.
const (
	MaxClusters    = 4096
	MaxClusterSize = 1 << 16
	maxPartitions  = 64
	maxBanks       = 4096
	maxSlack       = 256
	maxFetchBytes  = 1 << 20
)

// The topologies.
const (
	Hypercube = "hypercube"
	Mesh      = "mesh"
	Full      = "full"
)

// What a cluster does when an access finds its bank busy.
const (
	// Freeze stops all its processors until the bank is free.
	Freeze = "freeze"
	// Mask schedules every load Slack cycles early, and freezes only for a longer delay.
	Mask = "mask"
)

// Clusters are the synchronous parts of a hierarchical machine. A count of banks is for one cluster, and 0 means that they never conflict.
type Clusters struct {
	Count int `toml:"count" json:"count"`
	// Processors is how many operations a cluster issues in a cycle.
	Processors int `toml:"processors" json:"processors"`
	// Partitions is the most parts, each with its own control, that a cluster can split into.
	Partitions int `toml:"partitions" json:"partitions"`
	// Each of the RegisterBanks takes one result in a cycle.
	RegisterBanks int `toml:"register_banks" json:"register_banks"`
	// MemoryBanks interleave words, and an access holds its bank for BankBusy cycles.
	MemoryBanks int    `toml:"memory_banks" json:"memory_banks"`
	BankBusy    int    `toml:"bank_busy" json:"bank_busy"`
	Conflicts   string `toml:"conflicts" json:"conflicts"`
	Slack       int    `toml:"slack" json:"slack"`
	// Drift is the share of a tick that each doubling of Processors adds to a cycle, to keep them in step.
	Drift float64 `toml:"drift" json:"drift,omitempty"`
}

// A Network joins clusters. A message takes Startup cycles, and Hop more for each link that it crosses.
type Network struct {
	Topology string `toml:"topology" json:"topology"`
	Startup  uint64 `toml:"startup" json:"startup"`
	Hop      uint64 `toml:"hop" json:"hop"`
	// Overlap says that messages travel while their receivers compute.
	Overlap bool `toml:"overlap" json:"overlap"`
	// FetchBytes is the aligned block that a fetch brings, where messages do not overlap.
	FetchBytes int `toml:"fetch_bytes" json:"fetch_bytes,omitempty"`
}

// clusterDescription has pointers where the default is not the zero value.
type clusterDescription struct {
	Clusters
	Count      *int `toml:"count"`
	Partitions *int `toml:"partitions"`
}

type networkDescription struct {
	Network
	Overlap *bool `toml:"overlap"`
}

func (m *Machine) readClusters(top tomlfile.Place, c *clusterDescription, n *networkDescription) error {
	if c == nil && n != nil {
		return top.Key("network").Errorf("a [network] joins clusters; add a [cluster] table, with lines such as count = 8 and processors = 4")
	} else if c == nil {
		return nil
	}
	n = cmp.Or(n, &networkDescription{})
	m.Clusters, m.Network = &c.Clusters, n.Network
	m.Clusters.Count, m.Clusters.Partitions, m.Clusters.Conflicts = valueOr(c.Count, 1), valueOr(c.Partitions, 1), cmp.Or(c.Conflicts, Freeze)
	m.Network.Topology, m.Network.Overlap = cmp.Or(n.Topology, Full), valueOr(n.Overlap, true)
	if !m.Network.Overlap {
		m.Network.FetchBytes = cmp.Or(n.FetchBytes, int(m.WordBytes))
	}
	return cmp.Or(m.Clusters.check(top.Key("cluster")), m.Network.check(top.Key("network")))
}

func (c *Clusters) check(at tomlfile.Place) error {
	switch err := cmp.Or(
		between(at, "count", c.Count, 1, MaxClusters),
		between(at, "processors", c.Processors, 1, MaxClusterSize),
		between(at, "partitions", c.Partitions, 1, min(c.Processors, maxPartitions)),
		between(at, "register_banks", c.RegisterBanks, 0, maxBanks),
		between(at, "memory_banks", c.MemoryBanks, 0, maxBanks),
		between(at, "bank_busy", c.BankBusy, 0, maxBusy),
		between(at, "slack", c.Slack, 0, maxSlack),
		between(at, "drift", c.Drift, 0, 1),
	); {
	case err != nil:
		return err
	case bits.OnesCount(uint(c.Partitions)) != 1:
		return at.Key("partitions").Errorf("a cluster splits into halves, so partitions must be a power of two")
	case c.Conflicts != Freeze && c.Conflicts != Mask:
		return at.Key("conflicts").Errorf("conflicts cannot be %q%s", c.Conflicts, spell.Hint(c.Conflicts, []string{Freeze, Mask}))
	case c.MemoryBanks > 0 && c.BankBusy == 0:
		return at.Key("memory_banks").Errorf("memory_banks and bank_busy go together; add a line such as bank_busy = 4")
	case c.MemoryBanks == 0 && c.BankBusy > 0:
		return at.Key("bank_busy").Errorf("memory_banks and bank_busy go together; add a line such as memory_banks = 16")
	case c.Conflicts == Mask && c.MemoryBanks == 0:
		return at.Key("conflicts").Errorf(`conflicts = "mask" needs banks to conflict over; add memory_banks and bank_busy`)
	case c.Conflicts == Mask && c.Slack == 0:
		return at.Key("conflicts").Errorf(`conflicts = "mask" and slack go together; slack is how many cycles early each load is issued, such as 8`)
	case c.Conflicts != Mask && c.Slack > 0:
		return at.Key("slack").Errorf(`conflicts = "mask" and slack go together; add the first, or leave slack out`)
	}
	return nil
}

func (n *Network) check(at tomlfile.Place) error {
	if topologies := []string{Hypercube, Mesh, Full}; !slices.Contains(topologies, n.Topology) {
		return at.Key("topology").Errorf("there is no topology %q%s", n.Topology, spell.Hint(n.Topology, topologies))
	}
	if n.FetchBytes != 0 && n.Overlap {
		return at.Key("fetch_bytes").Errorf("fetch_bytes needs overlap = false, since values are otherwise sent before they are asked for")
	}
	return cmp.Or(between(at, "startup", n.Startup, 0, maxLatency), between(at, "hop", n.Hop, 0, maxLatency), between(at, "fetch_bytes", n.FetchBytes, 0, maxFetchBytes))
}

// Resized gives clusters of another size, with as many banks to a processor.
func (c Clusters) Resized(count, processors int) Clusters {
	share := func(banks int) int { return (banks*processors + c.Processors - 1) / c.Processors }
	c.RegisterBanks, c.MemoryBanks = share(c.RegisterBanks), share(c.MemoryBanks)
	c.Count, c.Processors = count, processors
	for c.Partitions > processors {
		c.Partitions /= 2
	}
	return c
}

// Cycle is how many ticks a cycle lasts. A lone processor's lasts one.
func (c Clusters) Cycle() float64 { return 1 + c.Drift*math.Log2(float64(c.Processors)) }

// Part gives one of the equal parts of a cluster.
func (c Clusters) Part(parts int) Clusters {
	part := c.Resized(1, c.Processors/parts)
	part.Partitions = 1
	return part
}

// IsFree reports whether messages take no time.
func (n Network) IsFree() bool { return n.Startup == 0 && n.Hop == 0 }

// Hops counts the links between two of so many clusters. A mesh is the smallest square that holds them, filled by rows.
func (n Network) Hops(clusters, a, b int) int {
	switch {
	case a == b:
		return 0
	case n.Topology == Hypercube:
		return bits.OnesCount(uint(a ^ b))
	case n.Topology == Mesh:
		side := int(math.Ceil(math.Sqrt(float64(clusters))))
		across, down := a%side-b%side, a/side-b/side
		return max(across, -across) + max(down, -down)
	}
	return 1
}

// Latency is how long a message takes between two of so many clusters.
func (n Network) Latency(clusters, a, b int) uint64 {
	if a == b {
		return 0
	}
	return n.Startup + n.Hop*uint64(n.Hops(clusters, a, b))
}
