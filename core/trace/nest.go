package trace

// This file follows the loops and calls that are open.

import (
	"fmt"
	"slices"
)

// MaxDepth limits how many loops and calls may be open at once.
const MaxDepth = 1 << 23

// A Follower is told each change in a run's structure. The changes are always
// well nested, even where the run left by longjmp, by exit or by a crash.
type Follower interface {
	BeginLoop(loop uint32)
	Iterate()
	EndLoop(failedTest bool)
	Enter(function uint32)
	Leave()
}

// A Nest tracks the open loops and calls for a sink, along with the little
// state that steps pass to each other.
type Nest struct {
	// Size is the payload of the latest Size step.
	Size uint64
	// Base is where the running function's slots begin, in a stack of slots.
	Base uint32

	maxSlots uint32 // of any one function
	program  *Program
	follower Follower
	loops    []uint32
	calls    []frame
	floor    int    // how many of the open loops belong to callers
	top      uint32 // where the running function's slots end
}

type frame struct {
	identity uint64
	floor    int
	base     uint32
}

// NewNest returns the nest at the start of a run.
func NewNest(p *Program, f Follower) Nest {
	n := Nest{program: p, follower: f, loops: Apart[uint32](0), calls: Apart[frame](0)}
	for _, function := range p.Functions {
		n.maxSlots = max(n.maxSlots, function.Slots)
	}
	return n
}

// InLoop reports whether the running function has a loop open.
func (n *Nest) InLoop() bool { return len(n.loops) > n.floor }

// Slots is how many slots the running function has.
func (n *Nest) Slots() uint32 { return n.top - n.Base }

// SizeOf gives the number of bytes that an access covers.
func (n *Nest) SizeOf(in *Instruction) uint64 {
	if in.B != 0 {
		return uint64(in.B)
	}
	return n.Size
}

// Follow carries out a structural instruction, and ignores any other.
func (n *Nest) Follow(in *Instruction, payload uint64) error {
	switch in.Kind {
	case Size:
		n.Size = payload
	case Loop:
		n.begin(in.A)
		return n.checkDepth()
	case Iter:
		if !n.InLoop() {
			return ErrCorrupt
		}
		n.follower.Iterate()
	case End:
		if !n.InLoop() {
			return ErrCorrupt
		}
		n.end(in.A == FailedTest)
	case Call:
		n.calls = append(n.calls, frame{payload, n.floor, n.Base})
		n.floor, n.Base = len(n.loops), n.top
		n.top += n.program.Functions[in.A].Slots
		n.follower.Enter(in.A)
		return n.checkDepth()
	case Return:
		if len(n.calls) == 0 {
			return ErrCorrupt
		}
		n.leave()
	case Unwind:
		n.unwind(payload, in.A)
	}
	return nil
}

// Close ends every open loop and call.
func (n *Nest) Close() { n.unwind(0, 0) }

func (n *Nest) checkDepth() error {
	if len(n.loops)+len(n.calls) > MaxDepth {
		return fmt.Errorf("the run has more than %d loops and calls open at once; try a smaller input, or --max-depth for the results until then", MaxDepth)
	}
	return nil
}

func (n *Nest) begin(loop uint32) {
	n.loops = append(n.loops, loop)
	n.follower.BeginLoop(loop)
}

func (n *Nest) end(failedTest bool) {
	n.loops = n.loops[:len(n.loops)-1]
	n.follower.EndLoop(failedTest)
}

func (n *Nest) leave() {
	for n.InLoop() {
		n.end(false)
	}
	caller := n.calls[len(n.calls)-1]
	n.calls = n.calls[:len(n.calls)-1]
	n.floor, n.Base, n.top = caller.floor, caller.base, n.Base
	n.follower.Leave()
}

// unwind leaves calls until the frame runs, then makes its open loops those
// around the landing place. A longjmp can land in a loop that had ended.
func (n *Nest) unwind(identity uint64, innermost uint32) {
	for len(n.calls) > 0 && (identity == 0 || n.calls[len(n.calls)-1].identity != identity) {
		n.leave()
	}
	var around []uint32
	for next := innermost; next != 0; next = n.program.Loops[next-1].Parent {
		around = append(around, next-1)
	}
	slices.Reverse(around)
	for open := n.loops[n.floor:]; len(open) > len(around) || !slices.Equal(open, around[:len(open)]); open = n.loops[n.floor:] {
		n.end(false)
	}
	for _, loop := range around[len(n.loops)-n.floor:] {
		n.begin(loop)
		n.follower.Iterate()
	}
}

// Slots grows a sink's stack of slots to hold those of the running function.
func Slots[Slot any](n *Nest, slots []Slot) []Slot {
	if slots == nil {
		slots = Apart[Slot](0)
	}
	if need := int(n.Base + n.maxSlots); need > len(slots) {
		return append(slots, make([]Slot, need-len(slots))...)
	}
	return slots
}

// Statics are the ranges of addresses that Static steps have announced.
type Statics [][2]uint64

// Add takes a Static step.
func (s *Statics) Add(address, size uint64) { *s = append(*s, [2]uint64{address, address + size}) }

// Contain reports whether an address is that of a static object.
func (s Statics) Contain(address uint64) bool {
	return slices.ContainsFunc(s, func(r [2]uint64) bool { return r[0] <= address && address < r[1] })
}
