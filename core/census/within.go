package census

// This file answers what ran inside a loop, and what did not.

import (
	"maps"
	"slices"
)

// Within returns a loop and every loop that ran inside it, or inside those.
func (c *Census) Within(loop uint32) map[uint32]bool {
	within := map[uint32]bool{loop: true}
	for queue := []uint32{loop}; len(queue) > 0; queue = queue[1:] {
		for inner := range c.Loops[queue[0]].inner {
			if !within[inner] {
				within[inner], queue = true, append(queue, inner)
			}
		}
	}
	return within
}

// Recurses reports whether a loop began inside itself, given the loops Within it.
func (c *Census) Recurses(loop uint32, within map[uint32]bool) bool {
	for inner := range within {
		if c.Loops[inner].inner[loop] {
			return true
		}
	}
	return false
}

// Unmodelled names the unknown functions that some loops called.
func (c *Census) Unmodelled(loops map[uint32]bool) []string {
	names := map[string]bool{}
	for loop := range loops {
		for site := range c.Loops[loop].opaque {
			names[c.program.Sites[site].Variable] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// NeverRan lists the lines of a loop on which nothing ran, and those that ran
// but for some assignment or call, such as the one in if (rare) x = y.
func (c *Census) NeverRan(loop uint32) (wholly, partly []int) {
	ran, missed := map[int]bool{}, map[int]bool{}
	for _, id := range c.program.Loops[loop].Blocks {
		block := &c.program.Blocks[id]
		for _, line := range block.Lines {
			ran[line] = ran[line] || c.covered[id]
		}
		for _, line := range block.Effects {
			missed[line] = missed[line] || !c.covered[id]
		}
	}
	wholly, partly = []int{}, []int{}
	for _, line := range slices.Sorted(maps.Keys(ran)) {
		if !ran[line] {
			wholly = append(wholly, line)
		} else if missed[line] {
			partly = append(partly, line)
		}
	}
	return wholly, partly
}
