package trace

// This file checks the tables of a program that was read from a file.

import (
	"errors"
	"slices"

	"github.com/headroom/headroom/core/machine"
)

const maxSlots = 1 << 20

// Check makes sure that every index in a program from outside is in range.
func (p *Program) Check() error {
	var slots uint32
	for _, f := range p.Functions {
		slots = max(slots, f.Slots)
	}
	sound := len(p.Ops) >= FirstOp && len(p.Loops) <= MaxLoops && len(p.Sites) <= MaxSites && slots <= maxSlots &&
		!slices.ContainsFunc(p.Sites, func(s Site) bool {
			return int(s.Within) > len(p.Loops) || int(s.Callers) > len(p.Callers) || int(s.Group) > len(p.Sites)
		})
	for i, loop := range p.Loops {
		sound = sound && int(loop.Parent) <= i && !slices.ContainsFunc(loop.Blocks, func(b uint32) bool { return int(b) >= len(p.Blocks) })
	}
	for _, steps := range p.Ops {
		sound = sound && !slices.ContainsFunc(steps, func(s Step) bool { return !p.allows(s, slots) })
	}
	if !sound {
		return errors.New("its tables do not fit together")
	}
	return nil
}

func (p *Program) allows(s Step, slots uint32) bool {
	a := int(s.A)
	switch s.Kind {
	case Work, Bulk:
		return a < int(machine.ClassCount)
	case Read, Write, Release, Opaque:
		return a < len(p.Sites)
	case Use, Define:
		return a < len(p.Sites) && s.B < slots
	case Copy, Clear:
		return s.A < slots && s.B < slots
	case Send, Receive:
		return a < Ports && s.B < slots
	case Loop:
		return a < len(p.Loops)
	case Unwind:
		return a <= len(p.Loops)
	case Call:
		return a < len(p.Functions)
	case Cover:
		return a < len(p.Blocks)
	}
	return s.Kind < kindCount
}
