package trace

// evenBlocks is evenFor in blocks of eight events, of which there must be one. It needs x86.HasVectors.
//
//go:noescape
func evenBlocks(first, second, third *Event, blocks int) int
