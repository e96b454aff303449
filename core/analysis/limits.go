package analysis

// This file stops a run that passes a limit, and keeps the results so far.
// Every sink, of this pass and of any later one, sees the same events.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/headroom/headroom/core/shadow"
	"github.com/headroom/headroom/core/trace"
)

// Limits bound a run. 0 means no limit.
type Limits struct {
	// Memory is in bytes, of headroom itself and not of the program.
	Memory uint64
	// Depth counts the loops and calls that are open at once.
	Depth uint64
	// Time is that of the first pass.
	Time time.Duration
}

// DefaultMemory is three quarters of the machine's.
func DefaultMemory() uint64 { return shadow.Installed() / 4 * 3 }

const memoryPoll = 10 * time.Millisecond

// A stop says why a run was cut short, and after how many events.
type stop struct {
	reason string
	events uint64
}

// Stopped reports whether a limit cut the run short.
func (s *Subject) Stopped() bool { return s.stop != nil }

// A guard watches one pass.
type guard struct {
	halt func()

	mutex    sync.Mutex
	reason   string
	furthest uint64 // the most events that a sink has been given
	allowed  uint64
}

func (g *guard) stop(reason string, atOnce bool) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.reason = cmp.Or(g.reason, reason); atOnce {
		g.allowed = g.furthest
	}
	g.halt()
}

// admitsAll lets a sink go on to so many events, if it may.
func (g *guard) admitsAll(events uint64) bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if events <= g.allowed {
		g.furthest = max(g.furthest, events)
	}
	return events <= g.allowed
}

// admit says how many more events a sink may have, of those that it is offered.
func (g *guard) admit(seen, offered uint64) uint64 {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if seen+offered > g.allowed {
		offered = g.allowed - seen
		g.halt()
	}
	g.furthest = max(g.furthest, seen+offered)
	return offered
}

func (g *guard) watch(ctx context.Context, limits Limits) {
	poll, deadline := time.NewTicker(memoryPoll), time.After(cmp.Or(limits.Time, math.MaxInt64))
	defer poll.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-deadline:
			g.stop(fmt.Sprintf("the time limit of %v (--max-time)", limits.Time), false)
		case <-poll.C:
			if limits.Memory > 0 && shadow.Resident() > limits.Memory {
				g.stop(fmt.Sprintf("the memory limit of %d MiB (--max-memory)", limits.Memory>>20), true)
				return
			}
		}
	}
}

// play feeds the sinks as much of the run as the limits allow.
func (s *Subject) play(ctx context.Context, sinks []trace.Sink) (err error) {
	g, limits := &guard{allowed: math.MaxUint64}, s.Limits
	if s.passes > 1 {
		limits.Time, limits.Depth = 0, 0
	}
	if s.stop != nil {
		g.allowed = s.stop.events
	}
	ctx, g.halt = trace.WithHalt(ctx)
	guarded := make([]trace.Sink, len(sinks))
	for i, sink := range sinks {
		guarded[i] = newGuarded(s.Program, sink, g, limits)
	}
	var watching sync.WaitGroup
	watch, played := context.WithCancel(ctx)
	watching.Go(func() { g.watch(watch, limits) })
	s.Outcome, err = s.source.Play(ctx, guarded...)
	played()
	watching.Wait()
	switch {
	case err != nil:
		return err
	case g.reason != "" && s.passes > 1:
		return fmt.Errorf("pass %d over the run reached %s; raise it, or try a smaller input", s.passes, g.reason)
	case g.reason != "":
		s.stop = &stop{g.reason, g.furthest}
	}
	if s.stop != nil {
		s.Outcome.Failure, s.Outcome.Stderr = "was stopped at "+s.stop.reason, ""
		s.Outcome.Untrace("the rest of the run")
	}
	return nil
}

// A guardedSink passes on the events that its guard admits.
type guardedSink struct {
	trace.Sink
	guard    *guard
	seen     uint64
	unpacker trace.Unpacker
	gauge    *depthGauge // nil without a limit on depth
}

func newGuarded(p *trace.Program, sink trace.Sink, g *guard, limits Limits) *guardedSink {
	if shadowed, ok := sink.(interface{ LimitMemory(bytes uint64) }); ok && limits.Memory > 0 {
		// The guard acts between batches. This is for a batch that would take far more.
		shadowed.LimitMemory(limits.Memory + max(limits.Memory/8, 512<<20))
	}
	s := &guardedSink{Sink: sink, guard: g}
	if limits.Depth > 0 {
		s.gauge = newDepthGauge(p, limits.Depth)
	}
	return s
}

// ConsumePacked implements trace.PackedSink.
func (s *guardedSink) ConsumePacked(events trace.Packed) error {
	if s.gauge != nil || !s.guard.admitsAll(s.seen+events.Len()) {
		return s.unpacker.Unpack(events, s.Consume)
	}
	s.seen += events.Len()
	return s.unpacker.Feed(s.Sink, events)
}

// Consume implements trace.Sink.
func (s *guardedSink) Consume(events []trace.Event) (err error) {
	if s.gauge != nil {
		if events, err = s.gauge.within(events); err != nil {
			return err
		}
		if s.gauge.passed {
			s.guard.stop(fmt.Sprintf("the limit of %d loops and calls open at once (--max-depth)", s.gauge.limit), false)
		}
	}
	admitted := s.guard.admit(s.seen, uint64(len(events)))
	if s.seen += admitted; admitted == 0 {
		return nil
	}
	return s.Sink.Consume(events[:admitted])
}

// A depthGauge finds the event with which a run nests too deeply.
type depthGauge struct {
	code         trace.Code
	nest         trace.Nest
	depth, limit uint64
	passed       bool
}

func newDepthGauge(p *trace.Program, limit uint64) *depthGauge {
	d := &depthGauge{limit: limit}
	d.code, d.nest = trace.NewCode(p, nil, func(trace.Step, *trace.Instruction) bool { return true }), trace.NewNest(p, d)
	return d
}

// within gives the events before that one.
func (d *depthGauge) within(events []trace.Event) ([]trace.Event, error) {
	for i := range events {
		if d.passed {
			return nil, nil
		}
		if err := d.code.Interpret(events[i:i+1], d.nest.Follow); err != nil || d.passed {
			return events[:i], err
		}
	}
	return events, nil
}

func (d *depthGauge) deepen() {
	d.depth++
	d.passed = d.passed || d.depth > d.limit
}

func (d *depthGauge) BeginLoop(uint32) { d.deepen() }
func (d *depthGauge) Enter(uint32)     { d.deepen() }
func (d *depthGauge) Iterate()         {}
func (d *depthGauge) EndLoop(bool)     { d.depth-- }
func (d *depthGauge) Leave()           { d.depth-- }
