package trace

// This file translates ops into the instructions that one sink carries out.

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/headroom/headroom/core/machine"
)

// ErrCorrupt reports events that no run of the program could have produced.
var ErrCorrupt = errors.New("the events do not fit the program")

// An Instruction is a Step made ready for one sink: the work before it is
// priced and folded in.
type Instruction struct {
	Ticks uint64
	A, B  uint32
	Kind  Kind
	Last  bool // of its op
	// The rest is the sink's own. Plain says that it can take the instruction as part of a Repeat.
	Plain bool
	// Quick is the kind that its hot loop goes by.
	Quick Kind
	Tag   uint8
	Hints [3]uint32
}

// Slow is the Quick of an instruction that no hot loop takes.
const Slow = kindCount

// Next gives the following instruction of an op, which this must not be the last of.
func (in *Instruction) Next() *Instruction {
	return (*Instruction)(unsafe.Add(unsafe.Pointer(in), unsafe.Sizeof(*in)))
}

// BeginsLoop holds for a Loop whose first Iter follows at once, as it does in a traced program.
func (in *Instruction) BeginsLoop() bool {
	return in.Kind == Loop && !in.Last && in.Next().Kind == Iter
}

// Code is a program as one sink interprets it. Ops are translated when they
// first occur, so a sink pays only for the code that ran.
type Code struct {
	first   []*Instruction // by op
	spare   []Instruction
	program *Program
	machine *machine.Machine
	adapt   func(Step, *Instruction) bool
}

// spareInstructions are made at once, which keeps a sink's code together and Apart from another's.
const spareInstructions = 256

// NewCode prepares a translation. Adapt sees each step but Work, may change
// its instruction, and says whether to keep it. Without a machine, work is free.
func NewCode(p *Program, m *machine.Machine, adapt func(Step, *Instruction) bool) Code {
	return Code{first: slices.Repeat([]*Instruction{&untranslated}, len(p.Ops)), program: p, machine: m, adapt: adapt}
}

// First gives an event's first instruction. For an op that has not been
// translated, it gives a Slow one that only Take understands.
func (c *Code) First(e Event) *Instruction {
	first := &untranslated
	if op := uint(e % MaxOps); op < uint(len(c.first)) {
		first = c.first[op]
	}
	return first
}

// Accesses reports whether an event is known to read or write memory.
func (c *Code) Accesses(e Event) bool {
	in := c.First(e)
	for !in.Last && !in.Kind.IsAccess() {
		in = in.Next()
	}
	return in.Kind.IsAccess()
}

var untranslated = Instruction{Quick: Slow, Last: true}

func (c *Code) translate(op uint32) (*Instruction, error) {
	if op == 0 || int(op) >= len(c.program.Ops) {
		return nil, ErrCorrupt
	}
	if most := len(c.program.Ops[op]) + 1; len(c.spare) < most {
		c.spare = make([]Instruction, max(most, spareInstructions))
	}
	code := c.spare[:0] // it never moves, so adapt may keep a pointer
	var ticks uint64
	for _, step := range c.program.Ops[op] {
		if step.Kind == Work {
			if c.machine != nil {
				ticks += c.machine.Latency[step.A] * uint64(step.B)
			}
			continue
		}
		code = append(code, Instruction{Ticks: ticks, Kind: step.Kind, Quick: Slow, A: step.A, B: step.B})
		if c.adapt(step, &code[len(code)-1]) {
			ticks = 0
		} else {
			code = code[:len(code)-1]
		}
	}
	if ticks > 0 || len(code) == 0 {
		code = append(code, Instruction{Kind: Work, Quick: Work, Plain: true, Ticks: ticks})
	}
	code[len(code)-1].Last = true
	c.first[op], c.spare = &code[0], c.spare[len(code):]
	return &code[0], nil
}

// A StepFunc carries out one instruction of an event.
type StepFunc func(in *Instruction, payload uint64) error

// finish carries out an instruction and the rest of its op.
func (step StepFunc) finish(in *Instruction, payload uint64) error {
	for ; ; in = in.Next() {
		if err := step(in, payload); err != nil || in.Last {
			return err
		}
	}
}

// Take passes an instruction to step, and returns it. If First could not give the instruction, it translates the event's op.
func (c *Code) Take(in *Instruction, e Event, step StepFunc) (_ *Instruction, err error) {
	if in == &untranslated {
		if in, err = c.translate(e.Op()); err != nil {
			return nil, err
		}
	}
	return in, step(in, e.Payload())
}

// Interpret passes each instruction of each event to step.
func (c *Code) Interpret(events []Event, step StepFunc) (err error) {
	for _, event := range events {
		for in := c.First(event); ; in = in.Next() {
			if in, err = c.Take(in, event, step); err != nil {
				return err
			} else if in.Last {
				break
			}
		}
	}
	return nil
}
