package idiom

// This file finds the integers and pointers that every iteration moves by the
// same loop-invariant step.

import (
	"maps"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// An Induction is a header phi whose values follow from the iteration number.
type Induction struct {
	// Start is its value on entry to the loop, or nil if it has several.
	Start *ir.Value
	// Provisional says that the step comes from memory or from an inner loop's
	// trip count, so the run has to confirm that it does not vary.
	Provisional bool

	// constantStep is 0 if the step is no constant, and steps has the terms that are none.
	constantStep int64
	steps        []*ir.Value
}

// A sum is a linear form over invariant expressions. The key "" is the constant term.
type sum map[string]int64

func (s sum) plus(term string, factor int64) sum {
	total := maps.Clone(s)
	if total[term] += factor; total[term] == 0 {
		delete(total, term)
	}
	return total
}

// A stepper works out how far each value lies from one header phi.
type stepper struct {
	*Induction
	found   *Idioms
	phi     *ir.Value
	loop    *ir.Loop
	offsets map[*ir.Value]sum // nil where a value is no fixed distance away
}

func (found *Idioms) induction(phi *ir.Value) *Induction {
	if !ir.IsInteger(phi.Type) && !ir.IsPointer(phi.Type) || phi.Type == "i1" {
		return nil
	}
	s := stepper{&Induction{}, found, phi, phi.Block.Loop, map[*ir.Value]sum{phi: {}}}
	var starts, ends []*ir.Value
	for _, pred := range phi.Block.Preds {
		if s.loop.Contains(pred) {
			ends = append(ends, phi.From(pred))
		} else {
			starts = append(starts, phi.From(pred))
		}
	}
	step := s.common(ends)
	if step == nil {
		return nil
	}
	if len(step) == 1 {
		s.constantStep = step[""]
	}
	if len(slices.Compact(starts)) == 1 {
		s.Start = starts[0]
	}
	return s.Induction
}

// common gives the offset that all the values share, if they do.
func (s *stepper) common(values []*ir.Value) sum {
	first := s.offset(values[0])
	for _, v := range values[1:] {
		if next := s.offset(v); next == nil || !maps.Equal(first, next) {
			return nil
		}
	}
	return first
}

func (s *stepper) offset(v *ir.Value) sum {
	if offset, known := s.offsets[v]; known || !s.loop.Contains(v.Block) {
		return offset
	}
	s.offsets[v] = nil // for a cycle
	s.offsets[v] = s.derive(v)
	return s.offsets[v]
}

func (s *stepper) derive(v *ir.Value) sum {
	switch v.Op {
	case "bitcast", "sext", "zext", "ptrtoint", "inttoptr":
		return s.offset(v.Operands[0])
	case "trunc": // C widens a char or short counter, adds, and narrows it again
		if v.Type == s.phi.Type {
			return s.offset(v.Operands[0])
		}
	case "load": // flang reads a DO variable back from memory to step it
		if store := doVariableStore(s.loop); store != nil && store.Operands[1] == v.Operands[0] {
			return s.offset(store.Operands[0])
		}
	case "add":
		if moved := s.move(s.offset(v.Operands[0]), v.Operands[1], 1); moved != nil {
			return moved
		}
		return s.move(s.offset(v.Operands[1]), v.Operands[0], 1)
	case "sub":
		return s.move(s.offset(v.Operands[0]), v.Operands[1], -1)
	case "getelementptr":
		moved := s.offset(v.Operands[0])
		if moved == nil {
			return nil
		}
		bytes, terms := v.Block.Function.Module.Steps(v)
		moved = moved.plus("", bytes)
		for _, term := range terms {
			moved = s.move(moved, term.Index, term.Stride)
		}
		return moved
	case "phi":
		if v.Block.IsHeader() {
			return s.throughInnerLoop(v)
		}
		return s.common(v.Operands)
	}
	return nil
}

func (s *stepper) move(from sum, step *ir.Value, factor int64) sum {
	if from == nil {
		return nil
	}
	if n, ok := step.Original().Int(); ok {
		return from.plus("", factor*n)
	}
	term := s.invariant(step, nil, maxExpressionDepth)
	if term == "" {
		return nil
	}
	s.steps = append(s.steps, step)
	return from.plus(term, factor)
}

// throughInnerLoop follows k through for (j = 0; j < n; j++) k++, which moves it by the same amount each time.
func (s *stepper) throughInnerLoop(phi *ir.Value) sum {
	inner, exiting := s.found.Inductions[phi], phi.Block.Loop.Exiting()
	if inner == nil || inner.Start == nil || len(exiting) != 1 || !s.allInvariant(inner.steps, nil) ||
		!s.allInvariant(exiting[0].Terminator().Operands, phi.Block.Loop) {
		return nil
	}
	start := s.offset(inner.Start)
	if start == nil {
		return nil
	}
	s.Provisional, s.steps = true, append(s.steps, inner.steps...)
	return start.plus(phi.Name, 1)
}

func (s *stepper) allInvariant(values []*ir.Value, counted *ir.Loop) bool {
	return !slices.ContainsFunc(values, func(v *ir.Value) bool { return s.invariant(v, counted, maxExpressionDepth) == "" })
}

// invariant spells out a value that is the same in every iteration, unless
// memory changes, and gives "" for any other. The counters of the inner loop
// counted pass too, if they run through the same values each time.
func (s *stepper) invariant(v *ir.Value, counted *ir.Loop, depth int) string {
	if v = v.Original(); !s.loop.Contains(v.Block) {
		return v.Name
	}
	operands := v.Operands
	switch counter := s.found.Inductions[v]; {
	case depth == 0:
		return ""
	case counter != nil && counter.Start != nil && v.Block.Loop == counted:
		operands, counted = append([]*ir.Value{counter.Start}, counter.steps...), nil
	case v.Op == "load":
		s.Provisional = true
	case !v.IsArithmetic():
		return ""
	}
	spelled := []string{v.Op, v.Detail}
	for _, operand := range operands {
		if spelled = append(spelled, s.invariant(operand, counted, depth-1)); spelled[len(spelled)-1] == "" {
			return ""
		}
	}
	return "(" + strings.Join(spelled, " ") + ")"
}
