package trace

// This file runs events through a sink: as Repeats for the stretches that recur,
// in hot loops for the common instructions, and else step by step.

// An Engine feeds one sink. It must not be copied once it has run.
type Engine struct {
	Code Code
	// Step can carry out any instruction, and defines what the faster ways must do.
	Step StepFunc
	// Hot carries out events, with the common cases of Step written out in its loop. It may be nil.
	Hot func([]Event) error
	// Repeat carries out all of a Repeat, or declines to.
	Repeat func(*Repeat) bool

	gap int // between probes for a stretch
	// rests go roughly by the op that a stretch begins with.
	rests [251]rest
	// These are kept for their buffers.
	repeat       Repeat
	head, buffer []Event
}

func (e *Engine) runEach(events []Event) error {
	if e.Hot == nil {
		return e.Code.Interpret(events, e.Step)
	}
	return e.Hot(events)
}
