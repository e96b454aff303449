package instrument

// This file ends the lives of a function's local objects.
//
// The compiler's own lifetime markers are left out, because they route every
// break and continue through shared blocks, which hides induction variables.
// Debug scopes say the same: an object declared inside a loop is a new one in
// each iteration, so it is freed whenever an iteration begins.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

type stack struct {
	// fixed are the allocas that open the function.
	fixed []*ir.Value
	// grows says that there are others: variable-length arrays, or alloca().
	grows bool
	// base names the stack pointer before it grew.
	base string
	// scoped lists the objects that each loop declares.
	scoped map[*ir.Loop][]*ir.Value
}

func newStack(f *ir.Function) *stack {
	entry := f.Reachable[0].Instrs
	count := slices.IndexFunc(entry, func(v *ir.Value) bool {
		return v.Op != "alloca" || len(v.Operands) > 0 && v.Operands[0].Op != ir.OpConstant
	})
	s := &stack{fixed: entry[:count]}
	for _, b := range f.Reachable {
		s.grows = s.grows || slices.ContainsFunc(b.Instrs, func(v *ir.Value) bool { return v.Op == "alloca" && (b.Order > 0 || v.Index >= count) })
	}
	return s
}

func (p *planner) enterStack() {
	if p.stack.grows {
		p.stack.base = p.compute("call i64 @__headroom_stack()")
	}
}

func (p *planner) leaveStack() {
	for _, object := range p.stack.fixed {
		p.free(object)
	}
	for _, param := range p.f.Params {
		if param.Detail != "" {
			p.free(param)
		}
	}
	if p.stack.grows {
		p.pop(p.stack.base)
	}
}

// pop frees the stack from its top back to an earlier top.
func (p *planner) pop(to string) {
	p.helper("call void @__headroom_pop(i32 %d, i64 %s)", p.op(trace.Step{Kind: trace.Free}), to)
}

// sizeOf gives the bytes of a fixed alloca or of a parameter passed by value, and else 0.
func (p *planner) sizeOf(object *ir.Value) uint64 {
	if object.Op != "alloca" && object.Op != ir.OpParam {
		return 0
	}
	count := int64(1)
	if len(object.Operands) > 0 {
		count, _ = object.Operands[0].Int()
	}
	return p.f.Module.StrideOf(object.Detail) * uint64(count)
}

func (p *planner) free(object *ir.Value) {
	if size := p.sizeOf(object); size > 0 {
		p.event(object.Name, trace.Step{Kind: trace.Free, B: uint32(size)})
	}
}

func (p *planner) beginScopes(loop *ir.Loop) {
	if p.stack.scoped == nil {
		p.stack.scoped = map[*ir.Loop][]*ir.Value{}
		for _, object := range p.stack.fixed {
			home := p.loopDeclaring(object)
			p.stack.scoped[home] = append(p.stack.scoped[home], object)
		}
	}
	for _, object := range p.stack.scoped[loop] {
		p.free(object)
	}
}

// loopDeclaring finds the innermost loop whose body declares an object, if any does.
func (p *planner) loopDeclaring(object *ir.Value) (home *ir.Loop) {
	if object.Variable == nil {
		return p.loopOfTemporary(object)
	}
	for _, user := range usersOf(object) {
		for loop := user.Block.Loop; loop != nil && (home == nil || loop.Depth > home.Depth); loop = loop.Parent {
			if object.Variable.IsDeclaredIn(loop) {
				home = loop
			}
		}
	}
	return home
}

// loopOfTemporary handles compound literals and the like, which live no longer
// than the block that holds all their uses. Clang's names show that an object is
// one; in Fortran, any that has no variable is.
func (p *planner) loopOfTemporary(object *ir.Value) *ir.Loop {
	name := strings.TrimLeft(object.Name, `%".`)
	if !p.f.IsFortran() && !hasAnyPrefix(name, "compoundliteral", "agg.tmp", "ref.tmp", "tmp", "coerce", "byval-temp", "indirect-arg-temp", "atomic-temp", "atomictmp") {
		return nil
	}
	users := usersOf(object)
	if len(users) == 0 {
		return nil
	}
	first := slices.MinFunc(users, func(a, b *ir.Value) int { return a.Block.Order - b.Block.Order })
	home := first.Block.Loop
	for _, user := range users {
		// The code that destroys it when an exception passes lies outside the loop.
		for home != nil && !home.Contains(user.Block) && (p.f.IsFortran() || !first.Block.Dominates(user.Block)) {
			home = home.Parent
		}
	}
	return home
}

// usersOf lists the uses of an object that can run. Flang computes offsets into it in the entry block, so it looks through those.
func usersOf(object *ir.Value) (users []*ir.Value) {
	for _, user := range object.Users {
		if user.Op == "getelementptr" && user.Block.Order == 0 {
			users = append(users, usersOf(user)...)
		} else if user.Block.Order >= 0 {
			users = append(users, user)
		}
	}
	return users
}
