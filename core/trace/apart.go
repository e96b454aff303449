package trace

// This file keeps the sinks' data on separate cache lines.

import "unsafe"

// Apart makes a slice that shares no cache line with anything else, however it grows.
// Sinks run on different cores, and a line that two of them write costs each a hundred cycles.
func Apart[T any](length int) []T {
	const wholeLines = 512 // Go rounds an allocation of at least so many bytes to whole lines
	var element T
	return make([]T, length, max(length, wholeLines/int(unsafe.Sizeof(element))+1))
}
