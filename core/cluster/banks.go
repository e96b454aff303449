package cluster

// This file has the banks of a cluster: those of memory, which see the run's
// addresses, and those of registers, which see the schedule.

import (
	"math/bits"
	"slices"

	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/vliw"
)

const (
	// stackReach is how far beyond the frames an address counts as the stack's. Linux maps memory no nearer than 128 MiB to its top.
	stackReach = 64 << 20
	// firstFrame is where the banks see the first frame, wherever it was.
	firstFrame = 1 << 30
	// storeBuffer is how many stores a bank keeps until it is idle. In a pipeline a store comes
	// many cycles after the loads that the trace has beside it, so it must not be made to meet them.
	storeBuffer = 4
)

type bank struct {
	// buffered is the time that its waiting stores need.
	free, buffered sim.Tick
	// loaded and stored are the latest words.
	loaded, stored uint64
}

// banks are the memory banks of all the clusters.
type banks struct {
	// count is the number in one cluster, which is now split into parts.
	count, parts int
	busy, slack  sim.Tick
	wordBytes    divisor
	byCluster    [][]bank
	current      []bank
	// The stack lies around the first call's frame and the deepest.
	frame, deepest uint64
}

// A divisor saves dividing, at every access, where it is a power of two.
type divisor uint64

func (d divisor) divide(n uint64) (quotient, remainder uint64) {
	if d&(d-1) == 0 {
		return n >> (bits.TrailingZeros64(uint64(d)) & 63), n & uint64(d-1)
	}
	return n / uint64(d), n % uint64(d)
}

func newBanks(c machine.Clusters, wordBytes uint64) banks {
	return banks{count: c.MemoryBanks, busy: sim.Tick(c.BankBusy), slack: sim.Tick(c.Slack), wordBytes: divisor(wordBytes), byCluster: make([][]bank, c.Count)}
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

func (b *banks) noteFrame(frame uint64) {
	if b.frame == 0 {
		b.frame, b.deepest = frame, frame
	} else if frame+stackReach > b.deepest { // else it is on a stack of the program's own making
		b.deepest = min(b.deepest, frame)
	}
}

// access gives the time for which a load or a store freezes its cluster.
func (b *banks) access(address uint64, stores bool, now sim.Tick) sim.Tick {
	if b.frame != 0 && b.deepest < address+stackReach && address < b.frame+stackReach { // the stack moves with the size of the environment
		address += firstFrame - b.frame
	}
	word, _ := b.wordBytes.divide(address)
	_, index := divisor(len(b.current)).divide(word)
	own := &b.current[index]
	switch {
	case own.free > now+b.busy+b.slack: // no queue is so long, so that was a task which the trace had first
		*own = bank{free: now}
	case own.free <= now:
		own.free, own.buffered = now, own.buffered-min(own.buffered, now-own.free)
	}
	// A word that the bank has in hand costs nothing more. A schedule often keeps it in a register.
	if own.free > now && own.loaded == word || own.buffered > 0 && own.stored == word {
		return 0
	}
	holds := b.busy
	if stores {
		wanted := own.buffered + b.busy
		own.stored, own.buffered = word, min(wanted, storeBuffer*b.busy)
		if holds = wanted - own.buffered; holds == 0 {
			return 0
		}
	} else {
		own.loaded = word
	}
	delay := own.free - now
	own.free += holds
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
