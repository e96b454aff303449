package support

// This file simplifies each region in one walk down its paths. Every result gets a
// register of its own, so only true dependences are left. Copies are propagated,
// repeated work is shared, chains of increments are folded, and a load takes its
// value from an earlier store or load of the same place.

import (
	"slices"

	"github.com/headroom/headroom/core/disambiguate"
	"github.com/headroom/headroom/core/vliw"
)

// rewrites each replace one operation by a cheaper one with the same result.
var rewrites = []func(*vliw.Graph, *vliw.Op){
	multiplyByShifting,
}

// A scoped map can be taken back to how it was, when the walk turns to another path.
type scoped[K comparable, V any] struct {
	entries map[K]V
	undo    *[]func()
}

func newScoped[K comparable, V any](undo *[]func()) scoped[K, V] {
	return scoped[K, V]{map[K]V{}, undo}
}

func (s scoped[K, V]) set(key K, value V) {
	old, had := s.entries[key]
	*s.undo = append(*s.undo, func() {
		if s.entries[key] = old; !had {
			delete(s.entries, key)
		}
	})
	s.entries[key] = value
}

// An expression identifies what a pure operation computes.
type expression struct {
	form   *vliw.Form
	args   [3]vliw.Operand
	offset int64
}

// expressionOf fails for an operation that may touch memory, or has many operands.
func expressionOf(op *vliw.Op) (x expression, ok bool) {
	x = expression{form: op.Form, offset: op.Offset}
	return x, copy(x.args[:], op.Args) == len(op.Args) && op.Kind < vliw.Load
}

type simplifier struct {
	g        *vliw.Graph
	analysis *disambiguate.Analysis
	live     *vliw.Liveness
	undo     []func()
	// current has the value of each register that the path has written. One with several writers is not really written until the region ends.
	current scoped[vliw.Reg, vliw.Operand]
	done    scoped[expression, vliw.Operand]
	makers  scoped[vliw.Reg, *vliw.Op]
	linear
}

// Simplify runs after CountTrips. The analysis may be nil.
func Simplify(g *vliw.Graph, analysis *disambiguate.Analysis) {
	g.Sweep()
	s := &simplifier{g: g, analysis: analysis, live: g.Liveness()}
	s.current, s.done = newScoped[vliw.Reg, vliw.Operand](&s.undo), newScoped[expression, vliw.Operand](&s.undo)
	s.makers, s.linear = newScoped[vliw.Reg, *vliw.Op](&s.undo), newLinear(&s.undo)
	for _, root := range g.Roots() {
		if !root.Final {
			s.visit(root, nil)
			s.rewind(0)
		}
	}
	g.Recount()
	g.Sweep()
}

func (s *simplifier) rewind(length int) {
	for _, undo := range slices.Backward(s.undo[length:]) {
		undo()
	}
	s.undo = s.undo[:length]
}

func (s *simplifier) resolve(o vliw.Operand) vliw.Operand {
	if value, written := s.current.entries[o.Reg]; written {
		return value
	}
	return o
}

func (s *simplifier) visit(n *vliw.Node, accesses *access) {
	for _, op := range n.Issued() {
		for i, arg := range op.Args {
			op.Args[i] = s.resolve(arg)
		}
	}
	var left []vliw.Copy
	if len(n.Ops) > 0 {
		op, wanted := n.Ops[0], n.Ops[0].Dest
		if value, known := s.simplify(op, &accesses); known {
			n.Ops, left = nil, []vliw.Copy{{Dest: wanted, Source: value}}
			s.current.set(wanted, value)
		} else if op.Dest != wanted {
			s.current.set(wanted, op.Dest.Use())
		}
	}
	for _, e := range n.Leaves() {
		mark := len(s.undo)
		s.cross(e, left)
		if !e.To.IsRoot() && e.Seam {
			s.visit(e.To, nil)
		} else if !e.To.IsRoot() {
			s.visit(e.To, accesses)
		}
		s.rewind(mark)
	}
}

// cross keeps the copies to registers with one writer, which other regions may read. The others are made at exits.
func (s *simplifier) cross(e *vliw.Edge, left []vliw.Copy) {
	copies := slices.Clone(e.Copies)
	for i, c := range copies {
		copies[i].Source = s.resolve(c.Source)
	}
	for _, c := range copies {
		s.current.set(c.Dest, c.Source)
	}
	e.Copies = slices.DeleteFunc(append(copies, left...), func(c vliw.Copy) bool { return !s.g.WrittenOnce(c.Dest) })
	if e.To.IsRoot() {
		for _, r := range s.live.At(e.To) {
			if value := s.resolve(r.Use()); value.Reg != r {
				e.Copies = append(e.Copies, vliw.Copy{Dest: r, Source: value})
			}
		}
	}
}

// simplify gives the operation's result if that is known already, and else improves the operation.
func (s *simplifier) simplify(op *vliw.Op, accesses **access) (result vliw.Operand, known bool) {
	if op.Dest != 0 && !s.g.WrittenOnce(op.Dest) {
		op.Dest = s.g.Like(op.Dest)
	}
	if result, known = s.fold(op); known {
		return result, true
	}
	for _, rewrite := range rewrites {
		rewrite(s.g, op)
	}
	switch key, isPure := expressionOf(op); {
	case op.Kind == vliw.Load:
		if result, known = s.forward(op, *accesses); !known {
			*accesses = &access{op: op, value: op.Dest.Use(), earlier: *accesses}
		}
	case op.Kind == vliw.Store:
		*accesses = &access{op: op, value: op.Args[1], earlier: *accesses}
	case op.Kind == vliw.Call:
		*accesses = nil
	case isPure:
		if result, known = s.done.entries[key]; !known {
			s.done.set(key, op.Dest.Use())
			s.makers.set(op.Dest, op)
		}
	}
	return result, known
}

func (s *simplifier) forward(load *vliw.Op, a *access) (vliw.Operand, bool) {
	for seen := 0; a != nil && seen < lookBack; a, seen = a.earlier, seen+1 {
		overlap := disambiguate.Always
		if a.op.Args[0] != load.Args[0] || a.op.Offset != load.Offset {
			if a.op.Kind == vliw.Load {
				continue
			}
			overlap = relate(s.analysis, a.op, load, false)
		}
		if overlap == disambiguate.Always && a.op.Type == load.Type && len(a.op.Args) < 3 {
			return a.value, true
		}
		if overlap != disambiguate.Never && a.op.Kind == vliw.Store {
			break
		}
	}
	return vliw.Operand{}, false
}

// fold gives a result that needs no operation, or makes the operation wait for less.
func (s *simplifier) fold(op *vliw.Op) (vliw.Operand, bool) {
	if earlier, apart, found := s.note(op); found {
		op.Form, op.Args, op.Offset = s.g.DisplaceForm(), []vliw.Operand{earlier}, apart
	}
	switch {
	case op.IsAccess() || op.Name == vliw.Displace:
		op.Offset += s.undisplace(&op.Args[0])
		return op.Args[0], op.Name == vliw.Displace && op.Offset == 0
	case op.Name == vliw.Overlap:
		op.Offset += s.undisplace(&op.Args[0]) - s.undisplace(&op.Args[1])
	case op.Name == "mul" && op.Args[1] == vliw.Integer(1):
		return op.Args[0], true
	case op.Name == "add" || op.Name == "sub":
		return s.foldIncrement(op)
	}
	return vliw.Operand{}, false
}

// undisplace takes a pointer back to the one that it is a constant away from.
func (s *simplifier) undisplace(pointer *vliw.Operand) int64 {
	maker := s.makers.entries[pointer.Reg]
	if maker == nil || maker.Name != vliw.Displace {
		return 0
	}
	*pointer = maker.Args[0]
	return maker.Offset
}

// foldIncrement makes (x + 1) + 1 into x + 2, so that the counters of an unwound loop do not wait for each other.
func (s *simplifier) foldIncrement(op *vliw.Op) (vliw.Operand, bool) {
	if _, isConstant := op.Args[0].Int(); isConstant && op.Name == "add" {
		op.Args[0], op.Args[1] = op.Args[1], op.Args[0]
	}
	step, isConstant := op.Args[1].Int()
	if !isConstant || linearWidth(op.Type) == 0 {
		return vliw.Operand{}, false
	}
	if op.Name == "sub" {
		step = -step
	}
	if maker := s.makers.entries[op.Args[0].Reg]; maker != nil && maker.Name == "add" {
		if more, isConstant := maker.Args[1].Int(); isConstant {
			op.Args[0], step = maker.Args[0], step+more
		}
	}
	if start, isConstant := op.Args[0].Int(); isConstant {
		return wrappedInteger(start+step, op.Type), true
	}
	op.Form, op.Args[1] = s.g.BinaryForm("add", op.Type), wrappedInteger(step, op.Type)
	return op.Args[0], op.Args[1] == vliw.Integer(0)
}
