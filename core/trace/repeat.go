package trace

// This file finds stretches of a run in which an inner loop takes one path and
// moves each address by a fixed stride. A sink can take such a stretch an
// instruction at a time, for all its iterations, at a fraction of the cost of
// taking it an event at a time. Nothing needs proving: the events are compared.

const (
	maxPeriod  = 48
	minRepeats = 16
	// MaxRepeats keeps what a sink touches between two instructions in the cache.
	MaxRepeats = 512
	// Probes thin out while they find nothing.
	minProbeGap, maxProbeGap = 64, 1024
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
// The body has only instructions that the sink's hot loop takes.
type Repeat struct {
	Iter  *Instruction
	Body  []Column
	Count int
}

// An Interpreter is how a sink carries out its Code. Hot and Repeat may be nil.
type Interpreter struct {
	Step func(in *Instruction, payload uint64) error
	Hot  HotLoop
	// Repeat carries out all of a Repeat, or declines to.
	Repeat func(*Repeat) bool
}

// Run carries out the events.
func (c *Code) Run(events []Event, i *Interpreter) error {
	for probe, gap := minProbeGap, minProbeGap; i.Repeat != nil && probe < len(events); {
		start, end, period := stretchAround(events, probe)
		if period == 0 || end-start < minRepeats*period {
			probe, gap = max(probe, end)+gap, min(2*gap, maxProbeGap)
			continue
		}
		// The first period runs as usual, which translates its ops.
		if err := c.runEach(events[:start+period], i); err != nil {
			return err
		}
		if err := c.runStretch(events[start+period:end], period, i); err != nil {
			return err
		}
		events, probe, gap = events[end:], period+minRepeats, minProbeGap
	}
	return c.runEach(events, i)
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
	for ; length+4 <= len(third); length += 4 {
		a, b, c := (*[4]Event)(first[length:]), (*[4]Event)(second[length:]), (*[4]Event)(third[length:])
		if (a[0]+c[0]-2*b[0])|(a[1]+c[1]-2*b[1])|(a[2]+c[2]-2*b[2])|(a[3]+c[3]-2*b[3]) != 0 {
			break
		}
	}
	for length < len(third) && first[length]+third[length] == 2*second[length] {
		length++
	}
	return length
}

func (c *Code) runStretch(events []Event, period int, i *Interpreter) error {
	first := c.findIter(events[:period])
	if first < 0 {
		return c.runEach(events, i)
	}
	if err := c.runEach(events[:first], i); err != nil {
		return err
	}
	events = events[first:]
	in, r := c.First(events[0]), &c.repeat
	for ; in.Kind != Iter; in = in.Next() {
		if err := i.Step(in, events[0].Payload()); err != nil {
			return err
		}
	}
	for r.Iter = in; len(events) > minRepeats/2*period; events = events[r.Count*period:] {
		r.Count = min((len(events)-1)/period, MaxRepeats)
		if c.describe(r, events, period); !i.Repeat(r) {
			break
		}
	}
	for last := false; !last; {
		if err := i.Step(in, events[0].Payload()); err != nil {
			return err
		}
		if last = in.Last; !last {
			in = in.Next()
		}
	}
	return c.runEach(events[1:], i)
}

// findIter gives the event that has a period's one Iter, or -1 if the period is not a plain iteration.
func (c *Code) findIter(period []Event) int {
	found := -1
	for j, event := range period {
		for in := c.First(event); ; in = in.Next() {
			switch {
			case in.Quick == Slow || in.Kind == Iter && found >= 0:
				return -1
			case in.Kind == Iter:
				found = j
			}
			if in.Last {
				break
			}
		}
	}
	return found
}

// describe lists the instructions from the Iter of the first event round to that of the next period.
func (c *Code) describe(r *Repeat, events []Event, period int) {
	r.Body = r.Body[:0]
	for j, in := 0, r.Iter; ; {
		if in.Last {
			j++
			in = c.First(events[j])
		} else {
			in = in.Next()
		}
		if in == r.Iter {
			return
		}
		address := events[j].Payload()
		r.Body = append(r.Body, Column{in, address, int64(events[j+period].Payload() - address)})
	}
}

// Independent reports whether no iteration touches what another writes. If so,
// sharesReads says whether different columns may read one place in different
// iterations, and inStep whether all that do have the same stride and size.
func (r *Repeat) Independent() (independent, sharesReads, inStep bool) {
	inStep = true
	for i := range r.Body {
		a := &r.Body[i]
		if !a.IsAccess() {
			continue
		}
		if step := max(a.Stride, -a.Stride); step < int64(a.B) && (step != 0 || a.Kind == Write) {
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
	if a.Stride != b.Stride || a.Stride == 0 {
		return true
	}
	if a.Address == b.Address && a.B == b.B {
		return false
	}
	step := max(a.Stride, -a.Stride)
	gap := (int64(b.Address-a.Address)%step + step) % step // members of the elements of one array never meet
	return gap < int64(a.B) || gap > step-int64(b.B)
}
