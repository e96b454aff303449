//go:build !amd64

package trace

func evenBlocks(_, _, _ *Event, _ int) int { return 0 }
