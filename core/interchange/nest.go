// Package interchange swaps two loops of a nest in the trace of the unchanged
// program, as section 5.1.4 of Larus 1990 proposes.
//
// Each invocation of the nest is buffered and cut into pieces: one for each
// iteration of the inner loop, and the heads and tails of the loops around it.
// The pieces are put in the order of the swapped loops, and statements between
// the loops go into loops of their own, before and after. A Checker says whether
// that order computes the same; a Swapped run replays it to ordinary sinks.
//
// A loop's name stays with its place in the nest, as its line would by hand.
package interchange

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/headroom/headroom/core/trace"
)

const maxLevels = 32

// A Refusal says why a swap cannot be judged from the run, and what would help.
type Refusal struct {
	Reason string
	// Dependence is set if one is the cause.
	Dependence *Dependence
}

func (r *Refusal) Error() string { return r.Reason }

func refuse(format string, args ...any) *Refusal {
	return &Refusal{Reason: fmt.Sprintf(format, args...)}
}

// A Nest is a chain of loops, each directly inside the one before. The first and the last are swapped.
type Nest struct {
	Program *trace.Program
	Loops   []uint32
}

func (n *Nest) info(level int) *trace.LoopInfo { return &n.Program.Loops[n.Loops[level]] }

func (n *Nest) innermost() int { return len(n.Loops) - 1 }

// Check finds what the source alone shows to stand in the way.
func (n *Nest) Check() *Refusal {
	if len(n.Loops) > maxLevels {
		return refuse("the two loops are more than %d levels apart; choose closer ones", maxLevels)
	}
	if n.Program.Handwritten {
		return nil
	}
	for level := range n.Loops {
		loop := n.info(level)
		switch l := loop.Level; {
		case loop.ExitsEarly:
			return refuse("%s can exit early, and in another order it would stop elsewhere", loop.Name)
		case l == nil:
			return refuse("%s is not a counted loop; it needs a local counter, tested before each trip", loop.Name)
		case l.Second != "":
			return refuse("%s also advances %s, which would take other values; compute it from the counters", loop.Name, l.Second)
		case level == 0:
		case l.Conditional:
			return refuse("%s runs only under a condition; move the condition into its body", loop.Name)
		case l.VariesIn != 0 && slices.Contains(n.Loops, l.VariesIn-1):
			return refuse("the start or step of %s changes with %s, and not linearly; use fixed bounds and a condition in the body",
				loop.Name, n.Program.Loops[l.VariesIn-1].Name)
		case l.Shared != nil:
			return refuse("%s is made between the loops (%s) and used in %s; move it into that loop, or make it an array outside the nest",
				cmp.Or(l.Shared.Variable, "a value"), l.Shared.Position, loop.Name)
		}
	}
	return nil
}

// step is what a trip adds to a level's counter. One that is unknown counts trips.
func (n *Nest) step(level int) int64 {
	if l := n.info(level).Level; l != nil && l.Step != 0 {
		return l.Step
	}
	return 1
}
