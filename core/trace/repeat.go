package trace

// This file finds stretches of a run in which an inner loop takes one path and
// moves each address by a fixed stride. A sink can take such a stretch an
// instruction at a time, for all its iterations, at a fraction of the cost of
// taking it an event at a time. Nothing needs proving: the events are compared.

import "github.com/headroom/headroom/core/x86"

const (
	maxPeriod  = 48
	minRepeats = 32
	// MaxRepeats keeps what a sink touches between two instructions in the cache.
	MaxRepeats = 1024
	// Probes thin out while they find nothing.
	minProbeGap, maxProbeGap = 64, 8192
)

// A Column is one instruction of a Repeat. An access has its first address and its stride.
type Column struct {
	*Instruction
	Address uint64
	Stride  int64
}

// IsAccess reports whether the column reads or writes memory.
func (c *Column) IsAccess() bool { return c.Kind == Read || c.Kind == Write }

// At gives the address in an iteration.
func (c *Column) At(iteration int) uint64 { return c.Address + uint64(int64(iteration)*c.Stride) }

// A Repeat is Count iterations of the innermost loop, each of which is an Iter and then the Body.
// The body has only Plain instructions.
type Repeat struct {
	Iter  *Instruction
	Body  []Column
	Count int
}

// Run carries out the events.
func (e *Engine) Run(events []Event) error {
	for probe := minProbeGap; probe < len(events); {
		start, end, period := stretchAround(events, probe)
		if e.gap = min(e.gap+e.gap/2+minProbeGap, maxProbeGap); period == 0 || end-start < minRepeats*period {
			probe = max(probe, end) + e.gap
			continue
		}
		// The first period runs as usual, which translates its ops.
		if err := e.runEach(events[:start+period]); err != nil {
			return err
		}
		if err := e.runStretch(events[start+period:end], period); err != nil {
			return err
		}
		events, probe = events[end:], period+8+e.gap
	}
	return e.runEach(events)
}

// stretchAround finds the longest stretch through an event in which each event
// differs from the one a period earlier as that one did, and only in its payload.
func stretchAround(events []Event, probe int) (start, end, period int) {
	ahead := events[probe:min(probe+2*maxPeriod, len(events))]
	for period = 1; 2*period <= len(ahead) && ahead[period].Op() != ahead[0].Op(); {
		period++
	}
	if 2*period > len(ahead) {
		return probe, probe, 0
	}
	for j := range period {
		if ahead[j].Op() != ahead[j+period].Op() {
			return probe, probe, 0
		}
	}
	length := evenFor(events[probe:], events[probe+period:], events[probe+2*period:])
	for start = probe; start > 0 && events[start-1]+events[start-1+2*period] == 2*events[start-1+period]; {
		start--
	}
	return start, probe + 2*period + length, period
}

// evenFor counts the leading places at which the second event lies midway between the first and the third.
func evenFor(first, second, third []Event) (length int) {
	if x86.HasVectors && len(third) >= 8 {
		length = 8 * evenBlocks(&first[0], &second[0], &third[0], len(third)/8)
	}
	for length < len(third) && first[length]+third[length] == 2*second[length] {
		length++
	}
	return length
}

func (e *Engine) runStretch(events []Event, period int) error {
	first := 0
	for _, part := range e.parts {
		if first = part.findIter(events[:period]); first < 0 {
			return e.runEach(events)
		}
	}
	if err := e.runEach(events[:first]); err != nil {
		return err
	}
	events = events[first:]
	for _, part := range e.parts {
		for in := part.Code.first[events[0].Op()]; in != part.repeat.Iter; in = in.Next() {
			if err := part.Step(in, events[0].Payload()); err != nil {
				return err
			}
		}
	}
	for len(events) > minRepeats/4*period {
		count := min((len(events)-1)/period, MaxRepeats)
		if !e.parts[0].takes(events, period, count) {
			break
		}
		for _, part := range e.parts[1:] {
			part.takes(events, period, count)
		}
		events, e.gap = events[count*period:], 0
	}
	for _, part := range e.parts {
		if err := part.Step.finish(part.repeat.Iter, events[0].Payload()); err != nil {
			return err
		}
	}
	return e.runEach(events[1:])
}

// findIter gives the event that has a period's one Iter, or -1 if the period is not a plain iteration.
func (p *Part) findIter(period []Event) int {
	found := -1
	for j, event := range period {
		for in := p.Code.first[event.Op()]; ; in = in.Next() {
			switch {
			case !in.Plain || in.Kind == Iter && found >= 0:
				return -1
			case in.Kind == Iter:
				found, p.repeat.Iter = j, in
			}
			if in.Last {
				break
			}
		}
	}
	return found
}

// takes offers the sink the instructions from the Iter of the first event round to that of the next period.
func (p *Part) takes(events []Event, period, count int) bool {
	r := &p.repeat
	r.Body, r.Count = r.Body[:0], count
	for j, in := 0, r.Iter; ; {
		if in.Last {
			j++
			in = p.Code.first[events[j].Op()]
		} else {
			in = in.Next()
		}
		if in == r.Iter {
			return p.Repeat(r)
		}
		address := events[j].Payload()
		r.Body = append(r.Body, Column{in, address, int64(events[j+period].Payload() - address)})
	}
}

// IsFixed reports whether the column accesses the same place in every iteration.
func (c *Column) IsFixed() bool { return c.IsAccess() && c.Stride == 0 }

// Independent reports whether no iteration touches what another writes, leaving aside
// fixed columns that access exactly the same bytes, as a sum in memory does. If so,
// sharesReads says whether different columns may read one place in different
// iterations, and inStep whether all that do have the same stride and size.
func (r *Repeat) Independent() (independent, sharesReads, inStep bool) {
	inStep = true
	for i := range r.Body {
		a := &r.Body[i]
		if !a.IsAccess() {
			continue
		}
		if step := max(a.Stride, -a.Stride); step < int64(a.B) && step != 0 {
			return false, false, false
		}
		for j := range r.Body[:i] {
			if b := &r.Body[j]; b.IsAccess() && r.meetAcrossIterations(a, b) {
				if a.Kind == Write || b.Kind == Write {
					return false, false, false
				}
				sharesReads, inStep = true, inStep && a.Stride == b.Stride && a.B == b.B && a.Stride != 0 && int64(a.Address-b.Address)%a.Stride == 0
			}
		}
	}
	return true, sharesReads, inStep
}

// meetAcrossIterations errs towards yes.
func (r *Repeat) meetAcrossIterations(a, b *Column) bool {
	aLast, bLast := a.At(r.Count-1), b.At(r.Count-1)
	if max(a.Address, aLast)+uint64(a.B) <= min(b.Address, bLast) || max(b.Address, bLast)+uint64(b.B) <= min(a.Address, aLast) {
		return false
	}
	if a.Stride == b.Stride && a.Address == b.Address && a.B == b.B {
		return false
	}
	if a.Stride != b.Stride || a.Stride == 0 {
		return true
	}
	step := max(a.Stride, -a.Stride)
	gap := (int64(b.Address-a.Address)%step + step) % step // members of the elements of one array never meet
	return gap < int64(a.B) || gap > step-int64(b.B)
}

// Shares counts the fixed columns that have this one's place, itself included, and says whether any writes it.
func (r *Repeat) Shares(c *Column) (columns int, written bool) {
	for i := range r.Body {
		if other := &r.Body[i]; c.IsFixed() && other.IsFixed() && other.Address == c.Address {
			columns, written = columns+1, written || other.Kind == Write
		}
	}
	return columns, written
}
