package cluster

// This file has the banks of a cluster: those of memory, which see the run's
// addresses, and those of registers, which see the schedule.

import (
	"slices"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/vliw"
)

// stackReach is how far from the first frame an address counts as the stack's.
const stackReach = 1 << 30

type bank struct {
	free sim.Tick
	word uint64
}

// banks are the memory banks of all the clusters.
type banks struct {
	// count is the number in one cluster, which is now split into parts.
	count, parts int
	busy, slack  sim.Tick
	wordBytes    uint64
	byCluster    [][]bank
	current      []bank
	// frame is the first call's, near which the stack lies.
	frame uint64
}

func newBanks(c machine.Clusters, wordBytes uint64) banks {
	return banks{count: c.MemoryBanks, busy: sim.Tick(c.BankBusy), slack: sim.Tick(c.Slack), wordBytes: wordBytes, byCluster: make([][]bank, c.Count)}
}

// use turns to the banks of one part of a cluster. Parts share banks only if there are too few to go round.
func (b *banks) use(cluster, part, parts int) {
	if b.parts = parts; b.count == 0 {
		return
	}
	if b.byCluster[cluster] == nil {
		b.byCluster[cluster] = make([]bank, b.count)
	}
	b.current = b.byCluster[cluster][part*b.count/parts:][:max(b.count/parts, 1)]
}

// access gives the time for which it freezes its cluster.
func (b *banks) access(address uint64, now sim.Tick) sim.Tick {
	if fromFrame := address - b.frame + stackReach; fromFrame < 2*stackReach { // the stack moves with the size of the environment
		address = fromFrame
	}
	word := address / b.wordBytes
	own := &b.current[word%uint64(len(b.current))]
	// No queue is longer than the slack and one access. A later time is that of a task that the trace had first.
	if own.free <= now || own.free > now+b.busy+b.slack {
		*own = bank{now + b.busy, word}
		return 0
	}
	if own.word == word { // the bank has it in hand, and a schedule often keeps it in a register
		return 0
	}
	delay := own.free - now
	*own = bank{own.free + b.busy, word}
	return delay - min(delay, b.slack)
}

// registerStalls gives the cycles that a node adds each time it runs, because more
// results arrive in it than there are banks. They were issued along the path that most often leads to it.
func registerStalls(g *vliw.Graph, n *vliw.Node, visits map[*vliw.Node]uint64, banks int) sim.Tick {
	if banks == 0 {
		return 0
	}
	results, slowest := 0, int(max(slices.Max(g.Latency[:]), 1))
	for age := 1; n != nil && age <= slowest; age, n = age+1, usualPredecessor(n, visits) {
		for _, op := range n.Ops {
			if op.Dest != 0 && g.LatencyOf(op) == age {
				results++
			}
		}
	}
	return sim.Tick(max(results-1, 0) / banks)
}

func usualPredecessor(n *vliw.Node, visits map[*vliw.Node]uint64) (usual *vliw.Node) {
	most := 0.0
	for _, e := range n.Preds {
		if e.From == nil {
			continue
		}
		if runs := float64(visits[e.From]) * e.Share(); usual == nil || runs > most {
			usual, most = e.From, runs
		}
	}
	return usual
}
