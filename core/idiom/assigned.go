package idiom

// This file says what the variables that a loop assigns in registers need.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// rangeIterator stands for the hidden variable of a loop over a range.
const rangeIterator = "the range's iterator"

// RegisterName gives the source's name for a value, or "" if it has none.
func RegisterName(v *ir.Value) string {
	if v.Variable == nil && v.Op == "phi" {
		if named := slices.IndexFunc(v.Operands, func(o *ir.Value) bool { return o.Variable != nil }); named >= 0 {
			v = v.Operands[named]
		}
	}
	if assigned := slices.IndexFunc(v.Users, (*ir.Value).IsCopy); v.Variable == nil && assigned >= 0 {
		v = v.Users[assigned]
	}
	if v.Variable == nil || v.Variable.Addressed {
		return ""
	}
	if strings.HasPrefix(v.Variable.Field("name"), "__begin") { // clang's name, which the source does not have
		return rangeIterator
	}
	return v.Variable.Name()
}

// throughPhis adds every phi, within a loop if one is given, that the values reach through phis alone.
func throughPhis(values []*ir.Value, within *ir.Loop) []*ir.Value {
	web, seen := slices.Clone(values), map[*ir.Value]bool{}
	for i := 0; i < len(web); i++ {
		for _, user := range web[i].Users {
			if user.Op == "phi" && !seen[user] && (within == nil || within.Contains(user.Block)) {
				web, seen[user] = append(web, user), true
			}
		}
	}
	return web
}

// usedBy reports whether an instruction other than a phi, in some of the blocks, uses any of the values.
func usedBy(values []*ir.Value, in func(*ir.Block) bool) bool {
	return slices.ContainsFunc(values, func(v *ir.Value) bool {
		return slices.ContainsFunc(v.Users, func(user *ir.Value) bool { return user.Op != "phi" && in(user.Block) })
	})
}

type variableKey struct {
	node   *ir.Node
	offset int64
}

// Needs assumes that the loop carries no flow but those of its idioms. The run
// then strikes out the variables for which it does.
func (found *Idioms) Needs(loop *ir.Loop) []trace.Need {
	start, _ := loop.Extent()
	assigned := map[variableKey][]*ir.Value{}
	var order []variableKey
	for _, b := range loop.Blocks {
		for _, v := range b.Instrs {
			if v.Variable == nil || v.Variable.Addressed || strings.Contains(v.Variable.Field("flags"), "Artificial") {
				continue
			}
			key := variableKey{v.Variable.Node, v.Variable.Offset}
			if assigned[key] == nil && start.Scope != nil && !v.Variable.IsDeclaredIn(loop) {
				order = append(order, key)
			}
			assigned[key] = append(assigned[key], v)
		}
	}
	var needs []trace.Need
	counter := found.counter(loop)
	for _, key := range order {
		need := found.need(loop, assigned[key], counter)
		if need.Clause != "" {
			needs = append(needs, need)
		}
		if first := assigned[key][0]; found.Inductions[first] == nil && need.Clause != trace.Reduction && readsOldValue(first, loop) {
			needs = trace.AlsoFirstPrivate(needs)
		}
	}
	return needs
}

func (found *Idioms) need(loop *ir.Loop, values []*ir.Value, counter *ir.Value) trace.Need {
	first := values[0]
	need := trace.Need{Variable: RegisterName(first), Clause: trace.Private}
	counts := first == counter || isDoVariable(first, loop)
	if counts && first.IsCopy() { // flang assigns it once more after the loop
		values = append(slices.Clip(values), slices.DeleteFunc(slices.Clone(first.Operands[0].Users), func(v *ir.Value) bool { return loop.Contains(v.Block) })...)
	}
	readAfter := !isDeclaredBy(loop, first.Variable) && usedBy(throughPhis(values, nil), func(b *ir.Block) bool { return !loop.Contains(b) })
	switch update, reduced := found.reductions[first]; {
	case reduced && first.Block == loop.Header:
		need.Clause, need.Operator, need.Position = trace.Reduction, update.Operator, update.Keeps
	case counts && !readAfter:
		need.Clause = ""
	case !counts && first.Block == loop.Header && found.Inductions[first] != nil:
		need.Clause = trace.Linear
	case readAfter && first.Op == "phi" && first.Block == loop.Header && slices.Contains(throughPhis(values[:1], loop)[1:], first):
		need.Clause = trace.ConditionalLast
	case readAfter:
		need.Clause = trace.LastPrivate
	}
	return need
}

// readsOldValue holds for a header phi whose value from before the loop some path may read.
func readsOldValue(v *ir.Value, loop *ir.Loop) bool {
	return v.Op == "phi" && v.Block == loop.Header && usedBy(throughPhis([]*ir.Value{v}, loop), loop.Contains) &&
		slices.ContainsFunc(v.Block.Preds, func(pred *ir.Block) bool { return !loop.Contains(pred) && !v.From(pred).IsUndefined() })
}

// isDoVariable holds for the copy of a header phi with which flang begins each iteration,
// and in a DO with a jump in it for the header phi itself.
func isDoVariable(v *ir.Value, loop *ir.Loop) bool {
	if v.Op == "phi" && v.Block == loop.Header {
		next := v.From(loop.Latches[0])
		return next.Block == loop.Latches[0] && followsCountdown(next)
	}
	return v.IsCopy() && v.Operands[0].Block == loop.Header && v.Operands[0].Variable == nil && loop.Header.Function.IsFortran()
}

// counter finds the induction variable that the loop's first ordinary exit tests.
func (found *Idioms) counter(loop *ir.Loop) *ir.Value {
	exiting := loop.Exiting()
	first := slices.IndexFunc(exiting, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Succs, func(s *ir.Block) bool { return !loop.Contains(s) && !s.IsFatal() })
	})
	if len(exiting) == 0 {
		return nil
	}
	tested, seen := slices.Clone(exiting[max(first, 0)].Terminator().Operands), map[*ir.Value]bool{}
	for ; len(tested) > 0; tested = tested[1:] {
		v := tested[0]
		if v.Block == loop.Header && found.Inductions[v] != nil {
			return v
		}
		if !seen[v] && loop.Contains(v.Block) {
			seen[v], tested = true, append(tested, v.Operands...)
		}
	}
	return nil
}
