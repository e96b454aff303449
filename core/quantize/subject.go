package quantize

// This file finds a program's nests.

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/schedule"
	"github.com/headroom/headroom/core/tracer"
	"github.com/headroom/headroom/core/vliw/native"
)

const (
	// namesOffered is how many nests an error lists.
	namesOffered = 8
	withoutNest  = "for a nest that spans a call, name the caller with --function and add --inline; schedule --unwind unwinds a single loop"
)

// A Subject is a program, its input, and its innermost loops that lie in others. It must be closed.
type Subject struct {
	compiled *tracer.Compiled
	input    native.Input
	plain    *schedule.Subject
	rules    Rules
	// innermost has the busiest first.
	innermost []*ir.Loop
}

// Innermost lists a function's loops that lie in another and hold none.
func Innermost(f *ir.Function) []*ir.Loop {
	return slices.DeleteFunc(slices.Clone(f.Loops), func(l *ir.Loop) bool {
		return l.Parent == nil || slices.ContainsFunc(l.Blocks, func(b *ir.Block) bool { return b.Loop != l })
	})
}

// Open runs a program once, to count the trips in one function, or in all if that is nil.
func Open(ctx context.Context, compiled *tracer.Compiled, input native.Input, function *ir.Function) (_ *Subject, err error) {
	s := &Subject{compiled: compiled, input: input}
	var functions []*ir.Function
	for _, f := range schedule.Functions(compiled) {
		if nested := Innermost(f); len(nested) > 0 && (function == nil || f == function) {
			functions, s.innermost = append(functions, f), append(s.innermost, nested...)
		}
	}
	if len(functions) == 0 && function != nil {
		return nil, fmt.Errorf("%s has no loop inside another; %s", function.Name(), withoutNest)
	} else if len(functions) == 0 {
		return nil, fmt.Errorf("no function of %s has a loop inside another; %s", compiled.Recipe.Name, withoutNest)
	}
	if s.plain, err = schedule.Open(ctx, compiled, input, functions...); err != nil {
		return nil, err
	}
	slices.SortStableFunc(s.innermost, func(a, b *ir.Loop) int { return cmp.Compare(s.work(b), s.work(a)) })
	return s, nil
}

// Rules are those of the language that a program is trusted to keep.
type Rules struct {
	// OwnDimensions says that each subscript stays in its own dimension, and StrictAliasing that objects of different types do not overlap.
	OwnDimensions, StrictAliasing bool
}

func (r Rules) of(compiled *tracer.Compiled) *disambiguate.Program {
	whole := disambiguate.NewProgram(compiled)
	whole.OwnDimensions, whole.StrictAliasing = r.OwnDimensions, r.StrictAliasing
	return whole
}

// Trust sets the rules for the nests that are found from now on, and for their schedules with and without a box.
func (s *Subject) Trust(rules Rules) {
	s.rules = rules
	s.plain.Trust(rules.of(s.compiled))
}

// needsDimensions reports whether a nest would have other dependences if subscripts could leave their dimensions.
func (s *Subject) needsDimensions(n *Nest) bool {
	wary, err := Read(Rules{StrictAliasing: s.rules.StrictAliasing}.of(s.compiled).Analyze(n.Function), n.innermost(), n.Levels[0].loop)
	return err != nil || !reflect.DeepEqual(wary.Dependences, n.Dependences)
}

// Close removes the subject's files.
func (s *Subject) Close() { s.plain.Close() }

func (s *Subject) work(loop *ir.Loop) uint64 {
	_, iterations := s.plain.Trips(loop)
	return iterations * uint64(operationsIn(loop))
}

func isNamed(loop *ir.Loop, name string) bool {
	start, _ := loop.Extent()
	return name == schedule.NameOf(loop) || name == strconv.Itoa(start.Line) || name == fmt.Sprintf("%s:%d", start.Scope.File(), start.Line)
}

// Find gives the busiest nest that can be quantized, and why no busier one can. A name, unless it is "", is the line or
// file:line of the nest's outermost loop, or of its innermost.
func (s *Subject) Find(name string) (nest *Nest, refused []error, err error) {
	var known []string
	whole, analyses := s.rules.of(s.compiled), map[*ir.Function]*disambiguate.Analysis{}
	for _, innermost := range s.innermost {
		var outermost *ir.Loop
		for loop := innermost.Parent; loop != nil; loop = loop.Parent {
			if isNamed(loop, name) {
				outermost = loop
			}
		}
		if name != "" && outermost == nil && !isNamed(innermost, name) {
			known = append(known, schedule.NameOf(innermost.Parent))
			continue
		}
		if len(refused) > 0 && s.work(innermost) == 0 && s.work(s.innermost[0]) > 0 {
			break
		}
		f := innermost.Header.Function
		if analyses[f] == nil {
			analyses[f] = whole.Analyze(f)
		}
		if nest, err = Read(analyses[f], innermost, outermost); err != nil {
			refused = append(refused, err)
			continue
		}
		for _, l := range nest.Levels {
			if invocations, iterations := s.plain.Trips(l.loop); invocations > 0 {
				l.Trips = float64(iterations) / float64(invocations)
			}
		}
		nest.TrustsDimensions = s.needsDimensions(nest)
		return nest, refused, nil
	}
	if len(refused) > 0 {
		return nil, nil, refused[0]
	}
	return nil, nil, fmt.Errorf("no loop of a nest is at %q; choose one of %s", name, strings.Join(slices.Compact(known[:min(len(known), namesOffered)]), ", "))
}
