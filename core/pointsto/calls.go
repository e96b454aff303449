package pointsto

// This file joins calls to functions: their values, and the loops that are open around them.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// These limit, in instructions, the functions that are analyzed anew for each call, with their callees that are too.
const (
	largestClone          = 60
	largestAllocatorClone = 3000
	leastCloning          = 50000 // for all of them together
)

type body struct {
	*ir.Function
	address   *node
	instances []*instance
	// shared serves the calls that get no instance of their own.
	shared *instance

	size                                      int
	measuring, measured, recursive, allocates bool
}

// A context is a function, or an outermost loop of one.
type context struct {
	// writes is all that it writes, with its callees, and around all that the loops which are open in it write.
	writes, around *node
}

// An instance is a function as some of its calls see it.
type instance struct {
	*analysis
	context
	module *ir.Module
	values map[*ir.Value]*node
	result *node
	loops  map[*ir.Loop]context
	// reached holds what a library call can touch through no pointer among its arguments.
	reached map[*ir.Value]*node
}

func (a *analysis) newInstance(m *ir.Module) *instance {
	return &instance{analysis: a, context: context{&node{}, &node{}}, module: m, result: &node{},
		values: map[*ir.Value]*node{}, loops: map[*ir.Loop]context{}, reached: map[*ir.Value]*node{}}
}

func (in *instance) contextOf(v *ir.Value) context {
	loop := v.Block.Loop
	if loop == nil {
		return in.context
	}
	for loop.Parent != nil {
		loop = loop.Parent
	}
	c, known := in.loops[loop]
	if !known {
		c = context{&node{}, &node{}}
		in.nest(in.context, c)
		in.flow(c.writes, c.around)
		in.loops[loop] = c
	}
	return c
}

func (a *analysis) nest(outer, inner context) {
	a.flowOnce(inner.writes, outer.writes)
	a.flowOnce(outer.around, inner.around)
}

func instructionsIn(f *ir.Function) (count int) {
	for _, b := range f.Reachable {
		count += len(b.Instrs)
	}
	return count
}

// isCloned reports whether each direct call of a function should get an instance of its own.
func (a *analysis) isCloned(b *body) bool {
	b.recursive = b.recursive || b.measuring
	if !b.measured {
		b.measured, b.measuring, b.size = true, true, instructionsIn(b.Function)
		for _, block := range b.Reachable {
			for _, v := range block.Instrs {
				if v.IsCall() && v.Callee.Op == ir.OpGlobal {
					a.measureCall(b, v.Callee.Symbol())
				}
			}
		}
		b.measuring = false
	}
	return !b.recursive && (b.size <= largestClone || b.allocates && b.size <= largestAllocatorClone)
}

func (a *analysis) measureCall(caller *body, name string) {
	caller.allocates = caller.allocates || a.routines[name].allocates
	for _, callee := range a.symbol(caller.Module, name).bodies {
		if a.isCloned(callee) {
			caller.size, caller.allocates = caller.size+callee.size, caller.allocates || callee.allocates
		}
	}
}

func (a *analysis) instantiate(b *body, directly bool) *instance {
	anew := directly && a.cloning > 0 && a.isCloned(b)
	if !anew && b.shared != nil {
		return b.shared
	}
	in := a.newInstance(b.Module)
	if b.instances = append(b.instances, in); anew {
		a.cloning -= instructionsIn(b.Function)
	} else {
		b.shared = in
	}
	for _, param := range b.Params {
		if param.Detail != "" {
			in.values[param] = a.allocate(&object{})
		}
	}
	for _, block := range b.Reachable {
		for _, v := range block.Instrs {
			if v.IsCopy() {
				continue
			}
			if result := in.follow(v); result != nil && v.Name != "" {
				a.flow(result, in.value(v))
			}
		}
	}
	return in
}

// pass gives a parameter its argument, or a copy of what that points to.
func (in *instance) pass(argument *node, param *ir.Value) {
	if param.Detail != "" {
		in.copy(in.value(param), argument, in.module.SizeOf(param.Detail))
	} else {
		in.flow(argument, in.value(param))
	}
}

// enter calls a function from unseen code.
func (a *analysis) enter(b *body, caller *instance) {
	callee := a.instantiate(b, false)
	a.nest(caller.context, callee.context)
	a.flow(callee.result, a.escaped)
	for _, param := range b.Params {
		callee.pass(a.unknown, param)
	}
}

func (in *instance) call(v *ir.Value) *node {
	if v.Callee.Op == ir.OpAsm {
		if !strings.Contains(v.Callee.Name, ` "", `) { // it may name any symbol, and jump anywhere
			in.giveUp()
		}
		return in.callUnseen(v)
	}
	result := &node{}
	if v.Callee.Op == ir.OpGlobal {
		s := in.symbol(in.module, v.Callee.Symbol())
		if !s.defined {
			return in.callLibrary(v)
		}
		if len(s.bodies) > 0 && !s.isAlias {
			for _, b := range s.bodies {
				in.callBody(v, b, result)
			}
			return result
		}
	}
	called := map[*body]bool{}
	in.watch(in.value(v.Callee), func(r Region) {
		if b := in.objectAt(r.Object).body; b != nil && !called[b] {
			called[b] = true
			in.callBody(v, b, result)
		} else if r.object() == outside && !called[nil] {
			called[nil] = true
			in.flow(in.callUnseen(v), result)
		}
	})
	return result
}

func (in *instance) callBody(v *ir.Value, b *body, result *node) {
	callee := in.instantiate(b, v.Callee.Op == ir.OpGlobal && !in.symbol(in.module, v.Callee.Symbol()).isAlias)
	in.nest(in.contextOf(v), callee.context)
	in.flow(callee.result, result)
	fixed := min(len(b.Params), len(v.Operands))
	for i, param := range b.Params[:fixed] {
		callee.pass(in.value(v.Operands[i]), param)
	}
	in.flow(in.union(v.Operands[fixed:]), in.escaped) // va_arg finds them outside

	// Where the types disagree, an argument may arrive as any parameter. A weak function may give way to an unseen one.
	agree := slices.EqualFunc(b.Params, v.Arguments[:fixed], func(param *ir.Value, argument string) bool {
		return param.Type == v.OperandTypes[param.Index] && (param.Detail == "") == (ir.ByValueType(argument) == "")
	})
	if !agree || !in.Closed && strings.HasPrefix(b.Header, "define weak ") {
		in.flow(b.address, in.escaped)
		in.flow(in.callUnseen(v), result)
	}
}

func (in *instance) callUnseen(v *ir.Value) *node {
	in.flow(in.union(v.Operands), in.escaped)
	in.nest(in.contextOf(v), in.unseen.context)
	return in.input()
}
