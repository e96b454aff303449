package trace

// This file runs events through sinks: as Repeats for the stretches that recur,
// in hot loops for the common instructions, and else step by step.

// A Part is one sink's share of an Engine's work.
type Part struct {
	Code *Code
	// Step can carry out any instruction, and defines what the faster ways must do.
	Step StepFunc
	// Hot carries out events, with the common cases of Step written out in its loop. It may be nil.
	Hot func([]Event) error
	// Repeat carries out all of a Repeat, or declines to.
	Repeat func(*Repeat) bool

	repeat Repeat // kept for its buffer
}

func (p *Part) run(events []Event) error {
	if p.Hot == nil {
		return p.Code.Interpret(events, p.Step)
	}
	return p.Hot(events)
}

// An Engine finds each stretch once for all of its parts.
type Engine struct {
	// Warm, if not nil, sees each run of a few hundred events just before the parts do.
	Warm func([]Event)

	parts []*Part
	gap   int // between probes for a stretch
	// rests go roughly by the op that a stretch begins with.
	rests        [251]rest
	head, buffer []Event
}

// WarmEvents is the most that Warm sees at once.
const WarmEvents = 512

// NewEngine joins parts of one program. The others must take any Repeat that the first does.
func NewEngine(parts ...*Part) *Engine { return &Engine{parts: parts} }

func (e *Engine) runEach(events []Event) error {
	for len(events) > 0 {
		some := events
		if e.Warm != nil {
			some = events[:min(WarmEvents, len(events))]
			e.Warm(some)
		}
		for _, part := range e.parts {
			if err := part.run(some); err != nil {
				return err
			}
		}
		events = events[len(some):]
	}
	return nil
}
