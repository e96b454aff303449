package trace

// This file finds stretches of a run in which a loop takes one path, through any loops inside it too, and
// moves each address by a fixed stride. A sink can take such a stretch an
// instruction at a time, for all its iterations, at a fraction of the cost of
// taking it an event at a time. Nothing needs proving: the events are compared.

import "slices"

const (
	// A stretch has at least MinRepeats periods of at most MaxPeriod events.
	MaxPeriod  = 64
	MinRepeats = 48
	// leastCount is where a Repeat begins to repay what it costs to set up.
	leastCount = 40
	// maxRest is the most stretches of a loop that are not offered to a sink that keeps declining them.
	maxRest = 63
	// MaxRepeats keeps what a sink touches between two instructions in the cache.
	MaxRepeats = 1024
	// Probes thin out while they find nothing.
	minProbeGap, maxProbeGap = 64, 8192
)

// A Repeat is Count iterations of the innermost loop, each of which is an Iter and then the Body.
// The body has only Plain instructions. A Loop in it is followed at once by its first Iter, and later by its End.
type Repeat struct {
	Iter  *Instruction
	Body  []Column
	Count int
	// Depth is how deeply loops nest in the body.
	Depth int

	accesses []*Column
}

// Run carries out the events.
func (e *Engine) Run(p Packed) error {
	if p.Stepwise {
		for _, part := range e.parts {
			if err := part.Code.Interpret(p.Events, part.Step); err != nil {
				return err
			}
		}
		return nil
	}
	if !p.Searched {
		return e.search(p.Events)
	}
	var from uint32
	for _, gap := range p.Gaps {
		if err := e.runWithGap(p.Events[from:gap.At], int(gap.Period), int(gap.Length)); err != nil {
			return err
		}
		from = gap.At
	}
	return e.runEach(p.Events[from:])
}

// search finds stretches as the tracer's runtime does for a live run.
func (e *Engine) search(events []Event) error {
	for probe := minProbeGap; probe < len(events); {
		start, end, period := stretchAround(events, probe)
		if e.gap = min(e.gap+e.gap/2+minProbeGap, maxProbeGap); period == 0 {
			probe += e.gap
			continue
		}
		if err := e.runWithGap(events[:start+2*period], period, end-start-2*period); err != nil {
			return err
		}
		events, probe = events[end:], period+8+e.gap
	}
	return e.runEach(events)
}

// stretchAround finds the longest stretch through an event in which each event
// differs from the one a period earlier as that one did, and only in its payload.
// It tries each period with which the event's op comes again, and gives none unless the stretch is long enough.
func stretchAround(events []Event, probe int) (start, end, period int) {
	ahead := events[probe:]
	for period = 1; period <= MaxPeriod && 2*period <= len(ahead); period++ {
		if !slices.EqualFunc(ahead[:period], ahead[period:2*period], func(a, b Event) bool { return a.Op() == b.Op() }) {
			continue
		}
		end = probe + 2*period + evenFor(ahead, ahead[period:], ahead[2*period:])
		for start = probe; start > 0 && events[start-1]+events[start-1+2*period] == 2*events[start-1+period]; {
			start--
		}
		if end-start >= MinRepeats*period {
			return start, end, period
		}
	}
	return probe, probe, 0
}

// evenFor counts the leading places at which the second event lies midway between the first and the third.
func evenFor(first, second, third []Event) (length int) {
	for length < len(third) && first[length]+third[length] == 2*second[length] {
		length++
	}
	return length
}

// runWithGap carries out events, and then so many that carry on evenly from their last two periods.
func (e *Engine) runWithGap(events []Event, period, length int) error {
	// The window is the two periods before the present, and what little is worked out beyond them.
	e.window = append(e.window[:0], events[len(events)-2*period:]...)
	if err := e.runEach(events); err != nil {
		return err
	}
	rest, first := &e.rests[e.window[0].Op()%uint32(len(e.rests))], 0
	if rest.left > 0 {
		rest.left--
		return e.runOn(period, length)
	}
	for _, part := range e.parts {
		if first = part.findIter(e.window, period); first < 0 || length <= leastCount*period {
			return e.runOn(period, length)
		}
	}
	if err := e.runOn(period, first); err != nil {
		return err
	}
	length -= first
	e.window = extend(e.window, period, 1)
	event := e.window[2*period]
	for _, part := range e.parts {
		for in := part.Code.first[event.Op()]; in != part.repeat.Iter; in = in.Next() {
			if err := part.Step(in, event.Payload()); err != nil {
				return err
			}
		}
	}
	for length > leastCount*period {
		count := min((length-1)/period, MaxRepeats)
		if !e.parts[0].takes(e.window, period, count) {
			rest.length = min(2*rest.length+1, maxRest)
			rest.left = rest.length / 2
			break
		}
		rest.length = 0
		for _, part := range e.parts[1:] {
			part.takes(e.window, period, count)
		}
		e.skip(period, count)
		length, e.gap = length-count*period, 0
	}
	for _, part := range e.parts {
		if err := part.Step.finish(part.repeat.Iter, e.window[2*period].Payload()); err != nil {
			return err
		}
	}
	e.window = append(e.window[:0], e.window[1:]...)
	return e.runOn(period, length-1)
}

// runOn carries out the next events one by one.
func (e *Engine) runOn(period, length int) error {
	const fitsCache = 1024
	for ; length > 0; length -= fitsCache {
		e.window = extend(e.window, period, min(length, fitsCache))
		if err := e.runEach(e.window[2*period:]); err != nil {
			return err
		}
		e.window = append(e.window[:0], e.window[len(e.window)-2*period:]...)
	}
	return nil
}

// skip moves the window, which has one event beyond its two periods, so many periods on.
func (e *Engine) skip(period, count int) {
	for j := range period {
		step := (e.window[j+period] - e.window[j]) * Event(count)
		e.window[j], e.window[j+period] = e.window[j]+step, e.window[j+period]+step
	}
	e.window[2*period] = 2*e.window[period] - e.window[0]
}

// findIter gives the event that has the one Iter of a period's outermost loop, or -1 if the period is not a plain iteration.
func (p *Part) findIter(window []Event, period int) int {
	found, depth, least, most, outermost := -1, 0, 0, 0, 0
	for j, event := range window[:period] {
		if event.Op() != window[j+period].Op() || p.Code.First(event) == &untranslated { // the program wrote over them
			return -1
		}
		for in := p.Code.first[event.Op()]; ; in = in.Next() {
			switch {
			case !in.Plain || in.Kind == Loop && (!in.BeginsLoop() || in.Next().Ticks != 0 && p.Code.machine != nil):
				return -1
			case in.Kind == Loop:
				depth++
			case in.Kind == End && depth == least:
				depth, least, outermost = depth-1, least-1, 0
			case in.Kind == End:
				depth--
			case in.Kind == Iter && depth == least:
				found, p.repeat.Iter, outermost = j, in, outermost+1
			}
			if most = max(most, depth); in.Last {
				break
			}
		}
	}
	if p.repeat.Depth = most - least; depth != 0 || outermost != 1 {
		return -1
	}
	return found
}

// takes offers the sink the instructions from the Iter of the window's last event round to that of the next period.
func (p *Part) takes(window []Event, period, count int) bool {
	r := &p.repeat
	r.Body, r.Count = r.Body[:0], count
	for j, in := 0, r.Iter; ; {
		if in.Last {
			j++
			in = p.Code.first[window[j].Op()]
		} else {
			in = in.Next()
		}
		if in == r.Iter {
			return p.Repeat(r)
		}
		step := window[j+period] - window[j]
		r.Body = append(r.Body, Column{Instruction: in, Address: (window[j+period] + step).Payload(), Stride: int64(step) >> OpBits})
	}
}
