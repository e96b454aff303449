package trace

// This file has batches from which the stretches have been left out. A live run
// sends those, since moving an event between cores costs more than taking it in a Repeat.

import "slices"

// A Gap stands for Length events before Events[At], which carry on evenly from the two Periods before.
type Gap struct{ At, Period, Length uint32 }

// Packed is a batch of events with gaps.
type Packed struct {
	Events []Event
	Gaps   []Gap
	// Stepwise asks for the general step alone, which the faster ways are tested against. There must be no gaps.
	Stepwise bool
}

// A PackedSink takes a batch as it is. Other sinks get the gaps filled in.
type PackedSink interface {
	Sink
	ConsumePacked(Packed) error
}

// Check makes sure that the gaps of a batch from outside can be filled.
func (p Packed) Check() error {
	var from uint32
	for _, gap := range p.Gaps {
		if gap.Period == 0 || gap.Period > MaxPeriod || gap.At < from+2*gap.Period || int(gap.At) > len(p.Events) || gap.Length > maxGap {
			return ErrCorrupt
		}
		from = gap.At
	}
	return nil
}

// Len counts the events, those of the gaps too.
func (p Packed) Len() uint64 {
	length := uint64(len(p.Events))
	for _, gap := range p.Gaps {
		length += uint64(gap.Length)
	}
	return length
}

const (
	maxGap = 1 << 15
	// unpackedEvents is how many events an Unpacker gathers before it hands them on.
	unpackedEvents = 1 << 14
)

// An Unpacker fills in gaps. Its zero value is ready.
type Unpacker struct{ buffer []Event }

// Feed gives a batch to a sink of either kind.
func (u *Unpacker) Feed(sink Sink, p Packed) error {
	if packed, ok := sink.(PackedSink); ok {
		return packed.ConsumePacked(p)
	}
	return u.Unpack(p, sink.Consume)
}

// Unpack passes on all of a batch's events, in one piece or several.
func (u *Unpacker) Unpack(p Packed, consume func([]Event) error) error {
	if len(p.Gaps) == 0 {
		return consume(p.Events)
	}
	var from uint32
	u.buffer = u.buffer[:0]
	for _, gap := range p.Gaps {
		if len(u.buffer) >= unpackedEvents {
			if err := consume(u.buffer); err != nil {
				return err
			}
			u.buffer = u.buffer[:0]
		}
		u.buffer, from = extend(append(u.buffer, p.Events[from:gap.At]...), int(gap.Period), int(gap.Length)), gap.At
	}
	u.buffer = append(u.buffer, p.Events[from:]...)
	return consume(u.buffer)
}

// extend appends events that carry on evenly from the last two periods.
func extend(events []Event, period, length int) []Event {
	done := len(events)
	events = slices.Grow(events, length)[:done+length]
	for ; done < len(events); period *= 2 { // with a longer period, the sums need not wait for each other
		count := len(events) - done
		if period < 16 {
			count = min(count, 2*period)
		}
		next := events[done:][:count]
		last, before := events[done-period:][:count], events[done-2*period:][:count]
		for i := range next {
			next[i] = 2*last[i] - before[i]
		}
		done += count
	}
	return events
}
