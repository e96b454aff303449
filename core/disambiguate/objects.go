package disambiguate

// This file finds the objects that a pointer may lie in, and tells objects apart.

import (
	"slices"
	"strings"

	"github.com/headroom/headroom/core/ir"
)

// A class says how an object is known.
type class uint8

const (
	// unplaced is any pointer that was loaded, returned or computed.
	unplaced class = iota
	parameter
	static
	// fresh objects are made during the call, on the stack or by an allocator.
	fresh
)

type object struct {
	root  *ir.Value
	class class
	// size is 0 if unknown.
	size int64
	// private says that only pointers which visibly come from the root can reach it.
	private bool
	// promise is the rule of the language, if any, that keeps other names from what is written through this one.
	promise reason
	// descriptor is the Fortran array whose elements these are.
	descriptor *ir.Value
}

// A place is what an access can tell of itself without any arithmetic.
type place struct {
	access  *ir.Value
	size    int64
	objects []*object
	// restricted is the local restrict pointer that the address comes from.
	restricted *ir.Value
}

func pointerOf(access *ir.Value) *ir.Value { return access.Operands[len(access.Operands)-1] }

func isAccess(v *ir.Value) bool { return v.Op == "load" || v.Op == "store" }

func sizeOf(access *ir.Value) int64 {
	if access.Op == "store" {
		return int64(access.Block.Function.Module.SizeOf(access.OperandTypes[0]))
	}
	return int64(access.Block.Function.Module.SizeOf(access.Type))
}

// rootsOf looks through offsets and choices.
func rootsOf(pointer *ir.Value) (roots []*ir.Value) {
	seen := map[*ir.Value]bool{}
	for queue := []*ir.Value{pointer}; len(queue) > 0; queue = queue[1:] {
		v := queue[0].Object()
		switch {
		case seen[v]:
		case v.Op == "phi" || isThreadLocal(v):
			queue = append(queue, v.Operands...)
		case v.Op == "select":
			queue = append(queue, v.Operands[1:]...)
		case v != queue[0].Original() || v.Name != "null" && !v.IsUndefined():
			roots = append(roots, v)
		}
		seen[v] = true
	}
	if len(roots) == 0 {
		return []*ir.Value{pointer.Object()}
	}
	return roots
}

func (an *Analysis) placeOf(access *ir.Value) *place {
	if p := an.places[access]; p != nil {
		return p
	}
	p, base := &place{access: access, size: sizeOf(access)}, pointerOf(access).Object()
	if an.roots[base] == nil {
		for _, root := range rootsOf(base) {
			an.roots[base] = append(an.roots[base], an.objectAt(root))
		}
	}
	p.objects, p.restricted, an.places[access] = an.roots[base], an.restrictOf(access), p
	return p
}

func (an *Analysis) objectAt(root *ir.Value) *object {
	if o := an.objects[root]; o != nil {
		return o
	}
	const wrappers = 3
	o, p := &object{root: root}, an.program
	switch {
	case root.Op == "alloca" || root.Op == ir.OpParam && root.Detail != "":
		if o.class = fresh; len(root.Operands) == 0 {
			o.size = int64(an.function.Module.StrideOf(root.Detail))
		}
	case p.allocates(root, wrappers):
		o.class = fresh
	case root.Op == ir.OpGlobal && !p.global(root).isAlias:
		g := p.global(root)
		o.class, o.size = static, g.size
		o.private = g.hidden && !g.exposed && !slices.ContainsFunc(g.uses, func(use *ir.Value) bool { return p.leaked(use, true) || isPassed(use) })
	case root.Op == ir.OpParam:
		if o.class = parameter; an.isNoAlias(root) {
			o.promise = byRestrict
		}
	}
	if an.fortran {
		an.applyFortran(o)
	}
	if o.class == fresh || o.promise != unproved && o.descriptor == nil {
		o.private = !p.leaked(root, false)
	}
	an.objects[root] = o
	return o
}

// isPassed holds for a pointer that becomes a parameter of some function of the program.
func isPassed(pointer *ir.Value) bool {
	seen := map[*ir.Value]bool{}
	for queue := slices.Clone(pointer.Users); len(queue) > 0; queue = queue[1:] {
		switch v := queue[0]; {
		case v.IsCall() && bodyOf(v) != nil:
			return true
		case !seen[v] && passesPointer(v):
			seen[v], queue = true, append(queue, v.Users...)
		}
	}
	return false
}

func (an *Analysis) isNoAlias(param *ir.Value) bool {
	header := an.function.Header
	end := max(strings.Index(header, " "+param.Name+","), strings.Index(header, " "+param.Name+")"))
	start := strings.LastIndex(header[:end+1], "ptr ")
	return start >= 0 && strings.Contains(header[start:end+1], " noalias ")
}

// restrictOf finds the assignment of a local restrict pointer. It must run at most once a call, as the promise is new each time.
func (an *Analysis) restrictOf(access *ir.Value) *ir.Value {
	for v := pointerOf(access); v.IsCopy() || v.Op == "getelementptr"; v = v.Operands[0] {
		if v.Variable == nil || v.Variable.Addressed || v.Variable.Piece || v.Variable.Field("arg") != "" || an.originOf(v.Block) != (origin{}) {
			continue
		}
		for typ := v.Variable.Node.Node("type"); typ.Kind() == "DIDerivedType" && !typ.IsPointer(); typ = typ.Node("baseType") {
			if typ.Field("tag") == "DW_TAG_restrict_type" {
				return v
			}
		}
	}
	return nil
}

// excludes reports whether a local restrict pointer's promise covers another access, which comes from an older or another such pointer.
func (an *Analysis) excludes(a, b *place) bool {
	p := a.restricted
	if p == nil || p.Block == nil || len(b.objects) != 1 || slices.Contains(a.objects, b.objects[0]) {
		return false
	}
	comesFirst := func(x, y *ir.Value) bool {
		return x.Block == nil || x.Block == y.Block && x.Index < y.Index || x.Block != y.Block && x.Block.Dominates(y.Block)
	}
	scope := p.Variable.Node.Node("scope")
	return comesFirst(b.objects[0].root, p) && comesFirst(p, b.access) && scope.Encloses(a.access.Location().Scope) && scope.Encloses(b.access.Location().Scope)
}

// maxObjects limits the pairs of objects that one question compares.
const maxObjects = 256

// apart gives the reason why two accesses lie in different objects, if there is one.
func (an *Analysis) apart(a, b *place) reason {
	why := an.objectsApart(a, b)
	if why == unproved && an.program.StrictAliasing && !an.fortran && (a.access.Op == "store" || b.access.Op == "store") && a.access.TypesDiffer(b.access) {
		return byTypes
	}
	return why
}

func (an *Analysis) objectsApart(a, b *place) (why reason) {
	writes := a.access.Op == "store" || b.access.Op == "store"
	if len(a.objects)*len(b.objects) > maxObjects {
		return unproved
	} else if an.sparesDescriptor(a, b) || an.sparesDescriptor(b, a) {
		return byDescriptor
	}
	for _, x := range a.objects {
		for _, y := range b.objects {
			one := x.differs(y, b, writes)
			if other := y.differs(x, a, writes); one == unproved || other != unproved && other < one {
				one = other
			}
			if one == unproved && writes && (an.excludes(a, b) || an.excludes(b, a)) {
				return byRestrict
			} else if one == unproved {
				return unproved
			}
			why = max(why, one)
		}
	}
	return why
}

// differs gives what x can say against an access to y. Promises hold only for what is written.
func (x *object) differs(y *object, access *place, writes bool) reason {
	switch {
	case x == y || x.descriptor != nil && x.descriptor == y.descriptor:
		return unproved
	case x.class >= static && y.class >= static, x.class == fresh && y.class == parameter:
		return byObjects
	case x.root.ReadOnly && access.access.Op == "store":
		return byConstant
	case x.class >= static && x.private:
		return byPrivacy
	case x.class >= static && x.size > 0 && access.size > x.size:
		return bySize
	case x.descriptor != nil && (y.class == fresh || y.class == parameter && x.descriptor.Op == ir.OpGlobal): // its own allocation, or a target
		return unproved
	case writes && x.promise != unproved && (y.class != unplaced || y.descriptor != nil || x.private):
		return x.promise
	}
	return unproved
}

// mayChange reports whether a call, an atomic operation or a fence can write a value of some type in an object.
func (an *Analysis) mayChange(write *ir.Value, o *object, typ string) bool {
	isGiven := func(pointers []*ir.Value) bool {
		return slices.ContainsFunc(pointers, func(pointer *ir.Value) bool {
			return pointer.Op != ir.OpConstant && slices.Contains(rootsOf(pointer), o.root)
		})
	}
	switch effect := an.program.effectOf(write); {
	case o.root.ReadOnly || effect == writesNothing:
		return false
	case effect == writesErrno:
		return typ == "i32" && o.class < static && !an.fortran
	case o.private && o.class != static:
		return isGiven(write.Operands)
	case write.IsCall() && hasAnyPrefix(write.Callee.Symbol(), "llvm.memcpy", "llvm.memmove", "llvm.memset"):
		return slices.ContainsFunc(rootsOf(write.Operands[0]), func(root *ir.Value) bool {
			target, unsized := an.objectAt(root), &place{access: write}
			return o.differs(target, unsized, true) == unproved && target.differs(o, unsized, true) == unproved
		})
	}
	return true
}
