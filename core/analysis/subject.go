// Package analysis answers questions about one run of a program. It turns the
// names that users give into scenarios, and plans the passes over the run.
package analysis

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/headroom/headroom/core/census"
	"github.com/headroom/headroom/core/janitor"
	"github.com/headroom/headroom/core/machine"
	"github.com/headroom/headroom/core/sim"
	"github.com/headroom/headroom/core/trace"
	"github.com/headroom/headroom/core/tracefile"
)

// A Subject is one run, on one machine. It must be closed.
//
// A live program runs once, however many passes are made: if more than one is
// expected, the first is recorded in a temporary file, and the rest replay that.
type Subject struct {
	Program *trace.Program
	Machine *machine.Machine
	// Outcome says how the run ended, once there has been a pass.
	Outcome trace.Outcome
	Limits  Limits
	// Progress, if not nil, is told how many passes have begun and how far the latest has got.
	Progress func(pass int, events uint64)

	source    trace.Source
	passes    int
	stop      *stop // nil unless a limit ended the first pass
	expecting bool
	recording *os.File
	pieces    int // the run's footprint, once a clock has seen it
	counts    *census.Census
	profiles  map[trace.Model]*Profile
}

// NewSubject takes a run that has not been played yet.
func NewSubject(source trace.Source, m *machine.Machine) *Subject {
	return &Subject{Program: source.Program(), Machine: m, source: source, profiles: map[trace.Model]*Profile{}}
}

// Close drops the recording.
func (s *Subject) Close() {
	if s.recording != nil {
		_ = s.recording.Close() // it has no name, and is read no more
	}
}

// ExpectPasses must come before the first pass if there may be a second.
func (s *Subject) ExpectPasses() { s.expecting = true }

// Pass feeds the whole run to the sinks.
func (s *Subject) Pass(ctx context.Context, sinks ...trace.Sink) error {
	s.passes++
	if s.Progress != nil {
		sinks = append(slices.Clip(sinks), &progress{subject: s})
	}
	if live := trace.IsLive(s.source); live && s.passes > 1 {
		panic("analysis: a second pass over a live run needs ExpectPasses")
	} else if live && s.expecting {
		return s.record(ctx, sinks)
	}
	return s.play(ctx, sinks)
}

func (s *Subject) record(ctx context.Context, sinks []trace.Sink) (err error) {
	if s.recording, err = janitor.File(); err != nil {
		return err
	}
	if err := os.Remove(s.recording.Name()); err != nil { // it vanishes with headroom, however that ends
		return err
	}
	writer, err := tracefile.NewWriter(s.recording, s.Program)
	if err != nil {
		return err
	}
	if err := s.play(ctx, append(slices.Clip(sinks), writer)); err != nil {
		return err
	}
	if err := writer.Close(s.Outcome); err != nil {
		return fmt.Errorf("cannot record the run; set TMPDIR to a folder with more room: %w", err)
	}
	saved, err := tracefile.Open("the temporary recording", s.recording, int64(writer.Bytes))
	if err == nil {
		s.source = saved
	}
	return err
}

type progress struct {
	subject *Subject
	events  uint64
}

func (p *progress) Consume(events []trace.Event) error {
	return p.ConsumePacked(trace.Packed{Events: events})
}

func (p *progress) ConsumePacked(events trace.Packed) error {
	p.events += events.Len()
	p.subject.Progress(p.subject.passes, p.events)
	return nil
}

func (p *progress) Finish() error { return nil }

// A Timing is a scenario to time, with an observer or nil.
type Timing struct {
	Scenario sim.Scenario
	Observer sim.Observer
}

// The clocks of one pass share this much memory, unless one alone needs more.
const (
	passBytes     = 2 << 30
	widestCell    = 80
	clocksPerPass = 16
)

// ClocksPerPass is how many clocks may follow together a run with so many pieces of memory.
func ClocksPerPass(pieces int) int {
	return min(max(passBytes/(max(pieces, 1)*widestCell), 1), clocksPerPass)
}

// Time runs a clock for each timing, in as few passes as memory allows. The
// first pass also feeds the other sinks.
func (s *Subject) Time(ctx context.Context, timings []Timing, others ...trace.Sink) ([]sim.Result, error) {
	if len(timings) > 1 {
		s.ExpectPasses()
	}
	var results []sim.Result
	for len(timings) > 0 {
		count := 1
		if s.pieces > 0 {
			count = min(ClocksPerPass(s.pieces), len(timings))
		}
		more, err := s.timeTogether(ctx, timings[:count], others)
		if err != nil {
			return nil, err
		}
		results, timings, others = append(results, more...), timings[count:], nil
	}
	return results, nil
}

func (s *Subject) timeTogether(ctx context.Context, timings []Timing, others []trace.Sink) ([]sim.Result, error) {
	var clocks []*sim.Clock
	sinks := slices.Clone(others)
	for _, timing := range timings {
		clock, err := sim.New(s.Program, timing.Scenario, timing.Observer)
		if err != nil {
			return nil, err
		}
		defer clock.Close()
		clocks, sinks = append(clocks, clock), append(sinks, clock)
	}
	if err := s.Pass(ctx, sinks...); err != nil {
		return nil, err
	}
	results := make([]sim.Result, len(clocks))
	for i, clock := range clocks {
		results[i] = clock.Result()
		s.pieces = max(s.pieces, results[i].Pieces, 1)
	}
	return results, nil
}
