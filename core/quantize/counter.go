package quantize

// This file finds a loop's inductions, and the test from which its trips follow.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/ir"
)

// An induction is a phi that each iteration moves by times × by, in bytes for a pointer.
type induction struct {
	phi   *ir.Value
	times int64
	// by is nil for a constant step, and else a value that the loop does not change.
	by     *ir.Value
	byType string
	// unit is the size of what a pointer points to.
	unit int64
	// exact says that the source promises no overflow.
	exact bool
}

// A bound says that a loop goes on until moving, which follows an induction, reaches limit.
type bound struct {
	comparison, moving, limit *ir.Value
	follows                   *induction
	// rises is the way that moving goes, and against says that the induction goes the other way.
	rises, against bool
	// order holds of moving and limit while the loop goes on.
	order ir.Relation
}

// largestStep keeps a box's multiple of a step within an int.
const largestStep = 1 << 16

// A steadiness finds the values that are the same all through a loop.
type steadiness struct {
	*Nest
	loop *ir.Loop
	// choices are the blocks whose phis may be steady, as that of a < b ? a : b in a test is.
	choices []*ir.Block
	known   map[*ir.Value]bool
	// load and writer say why a value was not steady, if memory was the reason.
	load, writer *ir.Value
}

func (n *Nest) steadyIn(loop *ir.Loop, choices []*ir.Block) *steadiness {
	return &steadiness{Nest: n, loop: loop, choices: choices, known: map[*ir.Value]bool{}}
}

func (s *steadiness) varies(v *ir.Value) bool {
	if v = s.resolve(v); !s.loop.Contains(v.Block) {
		return false
	}
	if _, seen := s.known[v]; !seen {
		s.known[v] = true
		s.known[v] = s.hasEffect(v) || s.isChosen(v) || slices.ContainsFunc(v.Operands, s.varies) || v.Op == "load" && s.isWritten(v)
	}
	return s.known[v]
}

// isChosen holds for a phi that may take another of its values in another iteration.
func (s *steadiness) isChosen(v *ir.Value) bool {
	return v.Op == "phi" && (v.Block.IsHeader() || !slices.Contains(s.choices, v.Block) || slices.ContainsFunc(s.choices, func(b *ir.Block) bool {
		return b.Order < v.Block.Order && slices.ContainsFunc(b.Terminator().Operands, s.varies)
	}))
}

func (s *steadiness) isWritten(load *ir.Value) bool {
	writer := s.analysis.Writer(load, s.loop)
	if writer != nil {
		s.load, s.writer = load, writer
	}
	return writer != nil
}

func (n *Nest) readCounters(l *Level) (why string) {
	l.inductions = map[*ir.Value]*induction{}
	for _, phi := range l.phis {
		if in := n.inductionOf(l, phi); in != nil {
			l.inductions[phi] = in
		}
	}
	const uncounted = "its test does not compare a counter with a bound, so its trips are not known when it starts; schedule --method perfect takes such loops"
	branch, steady := l.exiting.Terminator(), n.steadyIn(l.loop, l.test)
	test, holds := n.resolve(branch.Operands[0]), branch.Targets[0] == l.body
	for test.Op == "xor" && test.Operands[1].Name == "true" {
		test, holds = n.resolve(test.Operands[0]), !holds
	}
	if test.Op != "icmp" || test.Block == nil || test.OperandTypes[0] == "i128" {
		return uncounted
	}
	for side, moving := range test.Operands {
		b := bound{comparison: test, moving: moving, limit: test.Operands[1-side], order: ir.RelationOf(test.Detail)}
		if b.follows, b.against = l.followed(steady, moving); b.follows == nil || steady.varies(b.limit) {
			continue
		}
		if !holds {
			b.order = b.order.Negated()
		}
		if side == 1 {
			b.order = b.order.Swapped()
		}
		stepRises, isConstant := b.follows.times > 0 != b.against, b.follows.by == nil
		mayMiss := !isConstant || !b.follows.exact && b.follows.phi.Type != test.OperandTypes[0] // a narrow counter may reach its bound by wrapping
		if b.rises = b.order[0] == 'l' || b.order == "ne" && stepRises; b.order == "eq" || isConstant && b.rises != stepRises || mayMiss && b.order == "ne" {
			return "its counter does not plainly move towards its bound; test it with < or >"
		}
		l.bound = b
		l.Counter = idiom.RegisterName(n.counterOf(l).phi)
		if counter, inMemory := idiom.CounterOf(l.loop); inMemory && counter.Object.Variable != nil {
			l.Counter = counter.Object.Variable.Name()
		}
		if l.Counter == "" || strings.ContainsAny(l.Counter, " ()") {
			l.Counter = fmt.Sprintf("at%d", l.loop.Depth)
		}
		return ""
	}
	if steady.load != nil {
		return fmt.Sprintf("its test reads %s, which line %d may change, so its trips are not known when it starts; keep that in a local variable", n.analysis.Text(steady.load), lineOf(steady.writer))
	}
	return uncounted
}

// counterOf gives the induction that the source names. Flang tests another, which counts the trips left.
func (n *Nest) counterOf(l *Level) *induction {
	if n.Function.IsFortran() && idiom.RegisterName(l.follows.phi) == "" {
		for _, phi := range l.phis {
			if in := l.inductions[phi]; in != nil && in != l.follows && (len(phi.Users) > 0 && phi.Variable != nil || slices.ContainsFunc(phi.Users, (*ir.Value).IsCopy) ||
				slices.ContainsFunc(phi.Users, func(user *ir.Value) bool { return n.stepping[user] })) {
				return in
			}
		}
	}
	return l.follows
}

func (n *Nest) inductionOf(l *Level, phi *ir.Value) *induction {
	if !ir.IsPointer(phi.Type) && !slices.Contains([]string{"i8", "i16", "i32", "i64"}, phi.Type) {
		return nil
	}
	in, steady := &induction{phi: phi, exact: true, unit: 1}, n.steadyIn(l.loop, nil)
	var constant int64
	add := func(by *ir.Value, typ string, times int64) bool {
		if value, isConstant := n.resolve(by).Int(); isConstant {
			constant += value * times
			return true
		}
		first := in.by == nil
		in.by, in.byType, in.times = by, typ, times
		return first && !steady.varies(by)
	}
	for v, ok := n.resolve(phi.From(l.latch)), true; v != phi; {
		from := 0
		switch {
		case !l.loop.Contains(v.Block):
			return nil
		case v.Op == "add" && !steady.varies(v.Operands[0]):
			from, ok = 1, add(v.Operands[0], v.Type, 1)
		case v.Op == "add":
			ok = add(v.Operands[1], v.Type, 1)
		case v.Op == "sub":
			ok = add(v.Operands[1], v.Type, -1)
		case v.Op == "getelementptr":
			offset, terms := n.Function.Module.Steps(v)
			constant, in.unit = constant+offset, max(int64(n.Function.Module.StrideOf(v.Detail)), 1)
			for _, term := range terms {
				ok = ok && add(term.Index, term.Type, term.Stride)
			}
		case v.Op == "trunc" && v.Type == phi.Type, (v.Op == "sext" || v.Op == "zext") && v.OperandTypes[0] == phi.Type: // C widens a short to add to it
		default:
			return nil
		}
		if !ok {
			return nil
		}
		in.exact, v = in.exact && (v.HasFlag("nsw") || v.HasFlag("inbounds")), n.resolve(v.Operands[from])
	}
	if in.by == nil {
		in.times, in.exact = constant, in.exact && max(constant, -constant) <= largestStep
	}
	if (in.by == nil) == (constant == 0) || in.by != nil && in.byType != phi.Type && !ir.IsPointer(phi.Type) {
		return nil
	}
	return in
}

// followed finds the induction that a value stays a fixed way from, and whether it moves against it.
func (l *Level) followed(steady *steadiness, v *ir.Value) (in *induction, against bool) {
	switch v = steady.resolve(v); {
	case !l.loop.Contains(v.Block) || v.Op == "phi":
		return l.inductions[v], false
	case v.Op == "sext" || v.Op == "zext",
		(v.Op == "add" || v.Op == "sub" || v.Op == "getelementptr") && !slices.ContainsFunc(v.Operands[1:], steady.varies):
		return l.followed(steady, v.Operands[0])
	case (v.Op == "add" || v.Op == "sub") && !steady.varies(v.Operands[0]):
		in, against = l.followed(steady, v.Operands[1])
		return in, against != (v.Op == "sub")
	}
	return nil, false
}
