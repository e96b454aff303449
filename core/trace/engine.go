package trace

// This file runs events through sinks as fast as it can: as machine code for
// the ops that recur, as Repeats for the stretches that do, and else step by step.

import (
	"os"
	"unsafe"
)

// compileAfter is how often an op is interpreted first. That costs less than compiling it.
const compileAfter = 48

// InterpretVariable, if set in the environment, turns machine code off.
const InterpretVariable = "HEADROOM_INTERPRET"

// A Part is one sink's share of an Engine's work.
type Part struct {
	Code *Code
	// Step can carry out any instruction, and defines what the faster ways must do.
	Step StepFunc
	// Repeat carries out all of a Repeat, or declines to.
	Repeat func(*Repeat) bool
	// Templates is called once, before any op is compiled. It is nil for a sink that only steps.
	Templates func(*Builder) Templates
	// Watching is set while Step takes an op that is going to be compiled.
	Watching bool

	repeat Repeat // kept for its buffer
}

// An Engine reads each event once for all of its parts.
type Engine struct {
	parts    []*Part
	builder  *Builder // nil until an op is worth compiling, and where none can be
	runs     []uint8  // by op, until it is compiled
	compiles bool
	gap      int // between probes for a stretch
	// rests count the stretches to pass over, roughly by the op that they begin with.
	rests  [251]struct{ left, length uint8 }
	one    [1]Event
	window []Event
}

// NewEngine joins parts of one program. The others must take any Repeat that the first does.
func NewEngine(parts ...*Part) *Engine {
	return &Engine{parts: parts, runs: make([]uint8, len(parts[0].Code.first)), compiles: parts[0].Templates != nil && os.Getenv(InterpretVariable) == ""}
}

// Recompile drops the compiled code, whose templates may have taken for granted what no longer holds.
func (e *Engine) Recompile() {
	if e.builder != nil {
		e.builder.Close()
		e.builder = nil
		clear(e.runs)
	}
}

func (e *Engine) runEach(events []Event) (err error) {
	if e.builder == nil && !e.compiles && len(e.parts) == 1 {
		return e.parts[0].Code.Interpret(events, e.parts[0].Step)
	}
	for len(events) > 0 && err == nil {
		if b := e.builder; b != nil && b.entries[events[0].Op()] != 0 {
			events, err = b.run(events)
			continue
		}
		e.one[0] = events[0] // a wild program may change it meanwhile
		for _, part := range e.parts {
			part.Watching = e.compiles
			err := part.Code.Interpret(e.one[:], part.Step)
			if part.Watching = false; err != nil {
				return err
			}
		}
		op := e.one[0].Op()
		if e.runs[op]++; e.runs[op] == compileAfter && e.compiles {
			e.compile(events)
		}
		events = events[1:]
	}
	return err
}

func (e *Engine) compile(events []Event) {
	if e.builder == nil {
		e.builder = newBuilder(e.parts)
	}
	if e.compiles = e.builder != nil && e.builder.HasRoom(maxChainBytes); e.compiles {
		e.builder.chain(events)
	}
}

// run returns the events from the first whose op is not compiled.
func (b *Builder) run(events []Event) ([]Event, error) {
	const eventBytes = int(unsafe.Sizeof(events[0]))
	last := len(events) - 1
	for target, offset := b.entries[events[0].Op()], -last*eventBytes; ; {
		var reason uint64
		reason, offset = b.Run(b.enter, uint64(target), unsafe.Pointer(&events[last]), offset)
		at := last + offset/eventBytes
		if reason == 0 {
			return events[at:], nil
		}
		exit := &b.exits[reason]
		for in := exit.first; ; in = in.Next() {
			if err := exit.step(in, events[at].Payload()); err != nil {
				return nil, err
			}
			if in == exit.last {
				break
			}
		}
		target = exit.resume
	}
}
