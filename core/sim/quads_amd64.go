package sim

// These need x86.HasVectors, and a count of at least 1.

import "unsafe"

// accessQuads is readLane or writeLane for four iterations at a time. It returns how many quads it took.
//
//go:noescape
func accessQuads(cells *[4]unsafe.Pointer, cellStep int, times *Tick, quads int, ticks, tag, earlierReads uint64, writes bool) int

// waitQuads is waitAll.
//
//go:noescape
func waitQuads(times *Tick, quads int, ticks, until Tick)

// laterQuads is laterOf.
//
//go:noescape
func laterQuads(times, a, b *Tick, quads int, aTicks, bTicks Tick)

// latestOfSixteens leaves the greatest of the times somewhere in latest.
//
//go:noescape
func latestOfSixteens(times *Tick, sixteens int, latest *[4]Tick)
