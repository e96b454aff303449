package trace

import (
	"errors"

	"github.com/headroom/headroom/core/machine"
)

// ErrCorrupt reports events that no run of the program could have produced.
var ErrCorrupt = errors.New("the events do not fit the program")

// Untranslated is the kind of the instruction that stands for every op that a
// Code has not met yet.
const Untranslated = kindCount

// An Instruction is a Step made ready for one sink: the work before it is
// priced and folded in.
type Instruction struct {
	Ticks uint64
	A, B  uint32
	Kind  Kind
	Last  bool // of its op
	// Tag and Hints are the sink's own.
	Tag   uint8
	Hints [2]uint32
}

// Code is a program as one sink interprets it. Ops are translated when they
// first occur, so a sink pays only for the code that ran.
type Code struct {
	Instructions []Instruction

	start   []uint32
	program *Program
	machine *machine.Machine
	adapt   func(Step, *Instruction) bool
}

// NewCode prepares a translation. Adapt sees each step but Work, may change
// its instruction, and says whether to keep it. Without a machine, work is free.
func NewCode(p *Program, m *machine.Machine, adapt func(Step, *Instruction) bool) Code {
	return Code{
		Instructions: []Instruction{{Kind: Untranslated}},
		start:        make([]uint32, len(p.Ops)),
		program:      p,
		machine:      m,
		adapt:        adapt,
	}
}

// Start gives the index of an event's first instruction.
func (c *Code) Start(e Event) uint32 {
	if op := e.Op(); uint(op) < uint(len(c.start)) {
		return c.start[op]
	}
	return 0
}

// Translate appends the instructions of an event's op, and gives their index.
func (c *Code) Translate(e Event) (uint32, error) {
	op := e.Op()
	if op == 0 || int(op) >= len(c.start) {
		return 0, ErrCorrupt
	}
	start, ticks := len(c.Instructions), uint64(0)
	for _, step := range c.program.Ops[op] {
		if step.Kind == Work {
			if c.machine != nil {
				ticks += c.machine.Latency[step.A] * uint64(step.B)
			}
			continue
		}
		in := Instruction{Ticks: ticks, Kind: step.Kind, A: step.A, B: step.B}
		if c.adapt(step, &in) {
			c.Instructions, ticks = append(c.Instructions, in), 0
		}
	}
	if ticks > 0 || len(c.Instructions) == start {
		c.Instructions = append(c.Instructions, Instruction{Kind: Work, Ticks: ticks})
	}
	c.Instructions[len(c.Instructions)-1].Last = true
	c.start[op] = uint32(start)
	return uint32(start), nil
}

// Interpret passes each instruction of each event to step. The sinks that every
// question needs have this loop written out, with their common cases inside it.
func (c *Code) Interpret(events []Event, step func(in *Instruction, payload uint64) error) (err error) {
	for _, event := range events {
		pc := c.Start(event)
		if pc == 0 {
			if pc, err = c.Translate(event); err != nil {
				return err
			}
		}
		for last := false; !last; pc++ {
			in := &c.Instructions[pc]
			if err := step(in, event.Payload()); err != nil {
				return err
			}
			last = in.Last
		}
	}
	return nil
}
