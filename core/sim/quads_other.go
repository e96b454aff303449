//go:build !amd64

package sim

import "unsafe"

func accessQuads(*[4]unsafe.Pointer, int, *Tick, int, uint64, uint64, uint64, bool) int { return 0 }

func latestOfSixteens(*Tick, int, *[4]Tick) {}

func waitQuads(*Tick, int, Tick, Tick) {}

func laterQuads(_, _, _ *Tick, _ int, _, _ Tick) {}
