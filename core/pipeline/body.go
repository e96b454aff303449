package pipeline

// This file has a loop's body as one straight list of steps, and the dependences among them.

import (
	"github.com/headroom/headroom/core/percolate/support"
	"github.com/headroom/headroom/core/vliw"
)

// A value is the result of a step, a register as the iteration finds it, or else an operand that never changes.
type value struct {
	// step and carried count from 1.
	step, carried int
	fixed         vliw.Operand
}

// A step is an operation of the body. Its own Args and Dest mean nothing.
type step struct {
	*vliw.Op
	args []value
	// conditional says that the source does not run it in every iteration.
	conditional bool
	// exit is set for a jump, since the only jumps left are those that leave.
	exit *exit
}

type exit struct {
	edge   *vliw.Edge
	ifTrue bool
	// values are those of the registers that are needed after it.
	regs   []vliw.Reg
	values []value
}

// A carried register has its own value in the first iteration, and in each other what the one before left.
type carried struct {
	reg  vliw.Reg
	next value
}

type body struct {
	*support.Loop
	steps       []step
	carried     []carried
	dependences []Dependence
}

// The kinds of Dependence. Flow, Anti and Output go through memory.
const (
	Register = "register"
	Flow     = "flow"
	Anti     = "anti"
	Output   = "output"
	Control  = "control"
)

// A Dependence keeps To, Distance iterations later, at least Latency cycles after From. Both index the operations.
type Dependence struct {
	From     int    `json:"from"`
	To       int    `json:"to"`
	Latency  int    `json:"latency"`
	Distance int    `json:"distance"`
	Kind     string `json:"kind"`
}

// producer finds the step that gives a value in the steady state, and how many iterations earlier. It may be -1.
func (b *body) producer(v value) (index, distance int) {
	for ; v.carried > 0 && distance <= len(b.carried); distance++ {
		v = b.carried[v.carried-1].next
	}
	return v.step - 1, distance
}

func (b *body) latency(index int) int { return b.Graph.LatencyOf(b.steps[index].Op) }

// jumpBefore finds the last exit test before a step, which may be in the iteration before. It may be -1.
func (b *body) jumpBefore(index int) (jump, distance int) {
	n := len(b.steps)
	for back := 1; back <= n; back++ {
		if jump = index - back; jump < 0 {
			jump, distance = jump+n, 1
		}
		if b.steps[jump].exit != nil {
			return jump, distance
		}
	}
	return -1, 0
}

func (b *body) findDependences() {
	seen := map[Dependence]bool{}
	add := func(d Dependence) {
		if d.From >= 0 && !seen[d] {
			seen[d], b.dependences = true, append(b.dependences, d)
		}
	}
	for to, s := range b.steps {
		for _, arg := range s.args {
			if from, distance := b.producer(arg); from >= 0 {
				add(Dependence{from, to, b.latency(from), distance, Register})
			}
		}
		// Jumps of one cycle are tried in order, but a store happens whichever way they go.
		if jump, distance := b.jumpBefore(to); s.exit != nil {
			add(Dependence{jump, to, 0, distance, Control})
		} else if !s.MaySpeculate() {
			add(Dependence{jump, to, 1, distance, Control})
		}
		for from, earlier := range b.steps {
			if !s.IsAccess() || !earlier.IsAccess() || s.Kind == vliw.Load && earlier.Kind == vliw.Load {
				continue
			}
			d := Dependence{from, to, 1, 0, Output}
			if s.Kind == vliw.Load {
				d.Kind = Flow
			} else if earlier.Kind == vliw.Load {
				d.Kind, d.Latency = Anti, 0
			}
			if from < to && b.MayMeet(earlier.Op, s.Op) {
				add(d)
			} else if d.Distance = b.Distance(earlier.Op, s.Op); d.Distance > 0 {
				add(d)
			}
		}
	}
}

func (d Dependence) isMemory() bool { return d.Kind != Register && d.Kind != Control }
