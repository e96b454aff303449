package depend

import "unsafe"

// fillPairs is pattern.fill for two different cells at a time, and at least once. It needs x86.HasVectors.
//
//go:noescape
func fillPairs(p *pattern, first unsafe.Pointer, cellStep, pairs int) int
