package cluster

// This file carries values between clusters. A value lives where it was last written.

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
)

const copyBytes = unsafe.Sizeof(shadow.Cell{})

type network struct {
	machine.Network
	count int
	// slowest is a latency that no message exceeds.
	slowest sim.Tick
	// nearest has, for the clusters that have been asked about, all clusters by their distance.
	nearest map[int][]uint16
	// copies has, for each block, when it was last fetched and 1 + the cluster that did so. It is nil if messages overlap.
	copies *shadow.Memory
}

func newNetwork(described machine.Network, count int) network {
	n := network{Network: described, count: count, nearest: map[int][]uint16{}}
	for c := range count {
		n.slowest = max(n.slowest, 2*n.latency(0, c))
	}
	return n
}

func (n *network) latency(a, b int) sim.Tick { return n.Latency(n.count, a, b) }

// around lists the clusters, beginning with the given one and its neighbours.
func (n *network) around(home int) []uint16 {
	if n.nearest[home] == nil {
		order := make([]uint16, n.count)
		for c := range order {
			order[c] = uint16(c)
		}
		slices.SortStableFunc(order, func(a, b uint16) int {
			return cmp.Compare(n.Hops(n.count, home, int(a)), n.Hops(n.count, home, int(b)))
		})
		n.nearest[home] = order
	}
	return n.nearest[home]
}

// receive waits for what other clusters wrote. If messages overlap, a value is
// sent as it is written. If not, the reader asks for memory when it needs it, and waits for the answer.
func (r *run) receive(in *trace.Instruction, address uint64) {
	var written, arrives, farthest sim.Tick
	r.clock.Inputs(in, address, r.settled(), sim.Mark(r.cluster), func(ready sim.Tick, writer sim.Mark) {
		latency := r.network.latency(int(writer), r.cluster)
		written, arrives, farthest = max(written, ready), max(arrives, ready+latency), max(farthest, latency)
	})
	if farthest > 0 && in.Kind == trace.Read && r.network.copies != nil && r.network.fetches(address, written, r.now, r.cluster) {
		arrives = max(arrives, r.now+2*farthest)
	}
	if arrives > r.now {
		r.Messages += arrives - max(r.now, written)
		r.stallUntil(arrives)
	}
}

// settled is a time such that every value written until then has arrived here.
func (r *run) settled() sim.Tick {
	if !r.network.Overlap {
		return 0
	}
	long := r.now - min(r.now, r.network.slowest+r.question.SyncCost)
	if r.spread.depth > 0 && r.threads == nil && r.spread.start > 0 { // no message is slower than one that goes through the loop's first cluster
		return max(long, r.spread.start-1)
	}
	return long
}

// fetches reports whether a cluster lacks a block, or has it from before a write, and notes that it has it from now on.
func (n *network) fetches(address uint64, written, now sim.Tick, cluster int) bool {
	last := n.copies.Single(address/uint64(n.FetchBytes), 1)
	if last == nil {
		return true
	}
	if last.B == uint64(cluster)+1 && last.A>>shadow.TagBits >= written {
		return false
	}
	last.A, last.B = max(written, now)<<shadow.TagBits|last.A&shadow.TagMask, uint64(cluster)+1
	return true
}
