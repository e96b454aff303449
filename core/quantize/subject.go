package quantize

// This file finds a program's nests, and schedules and runs one with and without its box.

import (
	"cmp"
	"context"
	"errors"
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
	// DefaultBudget is a box's iterations, unless it would then have more than usualOperations.
	DefaultBudget, usualOperations = 16, 600
	// MaxOperations bounds a box, with the copies of loops that run what is left of its rows.
	MaxOperations = 40_000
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
	return name == NameOf(loop) || name == strconv.Itoa(start.Line) || name == fmt.Sprintf("%s:%d", start.Scope.File(), start.Line)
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
			known = append(known, NameOf(innermost.Parent))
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

// Budget is the size of box that a nest gets unless the user gives one.
func (n *Nest) Budget() int {
	budget := DefaultBudget
	for budget > 4 && budget*n.Operations() > usualOperations {
		budget /= 2
	}
	return budget
}

// Fit gives a user's box for the nest. Too few sides are those of the innermost loops, and one slant stands for all. Without sides it gives only the slants.
func (n *Nest) Fit(sides []int, slants []Slant) (Box, error) {
	depth, given := len(n.Levels), cmp.Or(len(sides), len(n.Levels))
	if given > depth {
		return Box{}, errors.Join(fmt.Errorf("the box has %d sides, and the nest at %s has %d loops; give fewer", given, n.Name(), depth), n.Limit)
	}
	if len(slants) > 1 && len(slants) != pairs(given) || len(slants) > 0 && given == 1 {
		return Box{}, fmt.Errorf("a box of %d sides has %d slants, one for each loop and each loop around it; give those, or one for all", given, pairs(given))
	}
	b, outside := Upright(append(slices.Repeat([]int{1}, depth-given), sides...)...), depth-given
	b.Slants = make([]Slant, pairs(depth))
	for k := 1; k < given && len(slants) > 0; k++ {
		for outer := range k {
			b.Slants[pairs(outside+k)+outside+outer] = slants[(pairs(k)+outer)%len(slants)]
		}
	}
	return b, nil
}

// A Result is a function scheduled with a nest in boxes, and by the same method without.
type Result struct {
	Nest *Nest
	Box  Box
	// Unwound has every innermost loop unwound to the box's size. It is nil for a box of 1.
	// The sequential cycles of all three are the untouched function's.
	Plain, Unwound, Quantized *schedule.Result
	// Sequential is the rewritten function before scheduling, and has not run.
	Sequential *schedule.Result
	// Boxes is the place of the loop over the boxes, among the loops of Quantized.
	Boxes int
	// Corruption says how the run of an illegal box differed from the untouched program's. Quantized has then no counts.
	Corruption string
}

// Gain is the cycles without the box over those with it, or 0 if nothing ran.
func (r *Result) Gain() float64 {
	if !r.Quantized.Verified() {
		return 0
	}
	return float64(r.Plain.Cycles) / float64(r.Quantized.Cycles)
}

// InBoxes is the share of the innermost loop's iterations that ran in whole boxes.
func (r *Result) InBoxes() float64 {
	all := r.Plain.Loops[r.Nest.innermost().Index].Iterations
	return float64(r.Quantized.Loops[r.Boxes].Iterations) * float64(r.Box.Iterations()) / float64(max(all, 1))
}

// operations is about how many the rewriting adds.
func (n *Nest) operations(b Box) (total int) {
	rows := 1
	for k, l := range n.Levels {
		total, rows = total+3*rows*operationsIn(l.loop), rows*b.Sides[k]
	}
	return total + rows*n.Operations()
}

// Quantize schedules and runs a nest's function three ways. A legal box must verify; an illegal one runs too, to show what it does.
func (s *Subject) Quantize(ctx context.Context, n *Nest, b Box, o schedule.Options, progress func(string)) (*Result, error) {
	if size := n.operations(b); size > MaxOperations {
		return nil, fmt.Errorf("%s would add about %d operations, and the limit is %d; choose a smaller box", b, size, MaxOperations)
	}
	r := &Result{Nest: n, Box: b}
	progress("scheduling and running it without a box")
	if err := s.without(ctx, r, o); err != nil {
		return nil, err
	}
	progress("scheduling and running it in boxes")
	f, boxes, err := n.Rewrite(b)
	if err != nil {
		return nil, err
	}
	compiled := s.compiled.Replacing(n.Function.Module, f.Module)
	subject, err := schedule.Open(ctx, compiled, s.input, f)
	if err != nil {
		return nil, err
	}
	defer subject.Close()
	subject.Trust(s.rules.of(compiled))
	if r.Sequential, err = subject.Sequential(f, o); err != nil {
		return nil, err
	}
	if r.Quantized, err = subject.Schedule(ctx, f, o); err != nil {
		return nil, err
	}
	r.Boxes, err = boxes.Index, subject.Run(ctx, []*schedule.Result{r.Quantized})
	r.Quantized.SequentialCycles = r.Plain.SequentialCycles
	r.Quantized.Loops[r.Boxes].Name += " (boxes)"
	if difference, differs := errors.AsType[*native.Difference](err); differs && n.Forbids(b) != nil {
		r.Corruption, err = difference.What, nil
	}
	return r, err
}

func (s *Subject) without(ctx context.Context, r *Result, o schedule.Options) (err error) {
	if r.Plain, err = s.plain.Schedule(ctx, r.Nest.Function, o); err != nil {
		return err
	}
	versions := [][]*schedule.Result{{r.Plain}}
	if o.Unwind = min(r.Box.Iterations(), schedule.MaxUnwind); o.Unwind > 1 {
		if r.Unwound, err = s.plain.Schedule(ctx, r.Nest.Function, o); err != nil {
			return err
		}
		versions = append(versions, []*schedule.Result{r.Unwound})
	}
	if err := s.plain.Run(ctx, versions...); err != nil {
		return err
	}
	return s.plain.Undo()
}
