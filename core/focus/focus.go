// Package focus narrows a long run to one loop or function, and to its first
// invocations. It drops the other events before any sink sees them, and ends
// the run once it has enough.
package focus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/analysis"
	"github.com/headroom/headroom/core/spell"
	"github.com/headroom/headroom/core/trace"
)

// A Source is a narrowed run.
type Source struct {
	whole       trace.Source
	name        string
	invocations uint64
	// opens says which steps begin the region.
	opens func(trace.Step) bool

	program *trace.Program
	// alone has an op for each step by itself, of the ops in which the region can begin or end.
	alone      map[trace.Step]uint32
	structural []bool // by op
}

var unwindAll = trace.Step{Kind: trace.Unwind}

// New narrows a run to a function or a loop. With invocations 0, it keeps them all.
func New(whole trace.Source, name string, invocations uint64) (*Source, error) {
	narrowed := *whole.Program()
	narrowed.Ops = slices.Clone(narrowed.Ops)
	s := &Source{whole: whole, name: name, invocations: invocations, program: &narrowed, alone: map[trace.Step]uint32{}, structural: make([]bool, len(narrowed.Ops))}
	if err := s.find(name); err != nil {
		return nil, err
	}
	s.split([]trace.Step{unwindAll})
	for op, steps := range whole.Program().Ops {
		if s.structural[op] = slices.ContainsFunc(steps, isStructural); s.structural[op] {
			s.split(steps)
		}
	}
	if len(narrowed.Ops) > trace.MaxOps {
		return nil, errors.New("the program is too large for --within; trace fewer source files")
	}
	return s, nil
}

func (s *Source) find(name string) error {
	functions := make([]string, len(s.program.Functions))
	for i, f := range s.program.Functions {
		functions[i] = f.Name
	}
	if slices.Contains(functions, name) {
		s.opens = func(step trace.Step) bool { return step.Kind == trace.Call && functions[step.A] == name }
		return nil
	}
	loop, err := analysis.FindLoop(s.program, name)
	if nearest := spell.HintOr(name, functions, ""); err != nil && nearest != "" {
		return fmt.Errorf("--within: %s has no function or loop %q%s", s.program.Name, name, nearest)
	} else if err != nil {
		return fmt.Errorf("--within takes a function or a loop: %w", err)
	}
	s.opens = func(step trace.Step) bool { return step.Kind == trace.Loop && step.A == loop }
	return nil
}

func isStructural(step trace.Step) bool {
	return slices.Contains([]trace.Kind{trace.Loop, trace.End, trace.Call, trace.Return, trace.Unwind, trace.Static}, step.Kind)
}

func (s *Source) split(steps []trace.Step) {
	for _, step := range steps {
		if _, known := s.alone[step]; !known {
			s.alone[step], s.program.Ops = uint32(len(s.program.Ops)), append(s.program.Ops, []trace.Step{step})
		}
	}
}

// Program implements trace.Source.
func (s *Source) Program() *trace.Program { return s.program }

// IsLive reports whether each Play runs the program again.
func (s *Source) IsLive() bool { return trace.IsLive(s.whole) }

var errEnough = errors.New("the last invocation that was asked for has ended")

// Play implements trace.Source.
func (s *Source) Play(ctx context.Context, sinks ...trace.Sink) (trace.Outcome, error) {
	fanout, _ := trace.NewFanout(ctx, sinks)
	f := &filter{Source: s, fanout: fanout}
	f.nest = trace.NewNest(s.program, f)
	outcome, err := s.whole.Play(ctx, f)
	if sinkErr := fanout.Close(); sinkErr != nil {
		return outcome, sinkErr
	}
	outcome.Untrace(outsidePart + s.name)
	if errors.Is(err, errEnough) {
		outcome.Untrace(fmt.Sprint(laterPart, s.invocations))
		err = nil
	}
	if err == nil && f.begun == 0 && outcome.Failure == "" {
		err = fmt.Errorf("%s never ran with this input; choose another for --within", s.name)
	}
	return outcome, err
}

// These begin the untraced parts that narrowing adds. Saved traces hold them too.
const (
	outsidePart = "everything outside "
	laterPart   = "any invocation of it after the first "
)

// Untraced tells the parts of a run that the user asked to leave out from those that could not be traced.
func Untraced(o trace.Outcome) (asked, unasked []string) {
	for _, part := range o.Untraced {
		if strings.HasPrefix(part, outsidePart) || strings.HasPrefix(part, laterPart) {
			asked = append(asked, part)
		} else {
			unasked = append(unasked, part)
		}
	}
	return asked, unasked
}
