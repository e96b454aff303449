package trace

// This file finds stretches of a run in which a loop takes one path, through any loops inside it too.
// Nothing needs proving: the events are compared.

const (
	// A stretch has at least MinRepeats periods of at most MaxPeriod events.
	MaxPeriod  = 64
	MinRepeats = 48
	// Probes thin out while they find nothing.
	minProbeGap, maxProbeGap = 64, 8192
)

// A stretch is length events whose ops recur with a period.
type stretch struct {
	period, length int
	// head is a copy of the first two periods, as a program can write over its events.
	head []Event
	// listed has all the events, or is nil if they carry on evenly from the head.
	listed []Event
}

func (s *stretch) at(i int) Event {
	if s.listed != nil {
		return s.listed[i]
	}
	turns, j := uint32(i)/uint32(s.period), int(uint32(i)%uint32(s.period))
	return s.head[j] + Event(turns)*(s.head[j+s.period]-s.head[j])
}

// Run carries out the events.
func (e *Engine) Run(p Packed) error {
	if p.Stepwise {
		return e.Code.Interpret(p.Events, e.Step)
	}
	from := 0
	for _, gap := range p.Gaps {
		period, start := int(gap.Period), int(gap.At-2*gap.Period)
		if err := e.search(p.Events[from:start]); err != nil {
			return err
		}
		if err := e.runStretch(p.Events[start:], stretch{period: period, length: 2*period + int(gap.Length)}); err != nil {
			return err
		}
		from = int(gap.At)
	}
	return e.search(p.Events[from:])
}

// search runs events that no gap stands for.
func (e *Engine) search(events []Event) error {
	for probe := min(e.gap, len(events)/2); len(events)-probe >= MinRepeats; probe += e.gap {
		start, end, period := stretchAround(events, probe)
		if e.gap = min(e.gap+e.gap/2+minProbeGap, maxProbeGap); period == 0 {
			continue
		}
		if err := e.runEach(events[:start]); err != nil {
			return err
		}
		if err := e.runStretch(events[start:], stretch{period: period, length: end - start, listed: events[start:end]}); err != nil {
			return err
		}
		events, probe = events[end:], period+8
	}
	return e.runEach(events)
}

// stretchAround finds the stretch through an event that has the shortest period, if any is long enough.
func stretchAround(events []Event, probe int) (start, end, period int) {
	ahead := events[probe:]
	for period = 1; period <= MaxPeriod && 2*period <= len(ahead); period++ {
		same := sameOps(ahead, ahead[period:])
		if same < period {
			continue
		}
		for start, end = probe, probe+period+same; start > 0 && events[start-1].Op() == events[start-1+period].Op(); {
			start--
		}
		if end-start >= MinRepeats*period {
			return start, end, period
		}
	}
	return probe, probe, 0
}

// sameOps counts the leading places at which two runs of events have the same op.
func sameOps(a, b []Event) (length int) {
	for a = a[:len(b)]; length+4 <= len(b); length += 4 {
		x, y := a[length:length+4], b[length:length+4]
		if ((x[0]^y[0])|(x[1]^y[1])|(x[2]^y[2])|(x[3]^y[3]))%MaxOps != 0 {
			break
		}
	}
	for length < len(b) && a[length].Op() == b[length].Op() {
		length++
	}
	return length
}

// runBetween carries out a part of a stretch one event at a time.
func (e *Engine) runBetween(s *stretch, from, to int) error {
	if s.listed != nil {
		return e.runEach(s.listed[from:to])
	}
	const fitsCache = 1024
	for ; from < to; from += len(e.buffer) {
		length := min(to-from, fitsCache)
		e.buffer = e.buffer[:0]
		for i := range min(length, 2*s.period) {
			e.buffer = append(e.buffer, s.at(from+i))
		}
		e.buffer = extend(e.buffer, s.period, length-len(e.buffer))
		if err := e.runEach(e.buffer); err != nil {
			return err
		}
	}
	return nil
}
