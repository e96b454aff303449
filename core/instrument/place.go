package instrument

// This file names the data that a pointer reaches, as the source would.

import (
	"strings"

	"github.com/headroom/headroom/core/idiom"
	"github.com/headroom/headroom/core/ir"
	"github.com/headroom/headroom/core/trace"
)

// A reach is how far the naming of a pointer has got.
type reach struct {
	// name is an object, or else a pointer to one; typ is that object's debug type.
	name      string
	isPointer bool
	// isReference says that the pointer is written as the object is.
	isReference bool
	typ         *ir.Node
	offset      int64
	// moved says that the pointer was indexed or added to, and element that a subscript or member was taken.
	moved, element bool
	static         bool
}

const maxPointerDepth = 8

// place describes an access. A block access has scalar false, and size 0 if that varies.
func (in *Instrumenter) place(pointer *ir.Value, m *ir.Module, size uint64, scalar bool) trace.Site {
	r := in.reach(pointer, m, maxPointerDepth)
	if !scalar && size == 0 {
		r.moved = true
	}
	name, part := r.spell(int64(size), scalar)
	for strings.HasSuffix(name, "[]") && name[0] != '*' {
		name = strings.TrimSuffix(name, "[]")
	}
	return trace.Site{Variable: name, Object: !r.isPointer && name != "", Element: r.element || part.Element, Static: r.static}
}

func (r reach) spell(size int64, scalar bool) (string, ir.Part) {
	if r.isPointer {
		r.offset = ir.Within(r.offset, r.typ.Bytes())
	}
	part := r.typ.PartAt(r.offset, size, scalar)
	name, path := r.name, part.Path
	if part.InArray {
		path += "[]"
	}
	if name == "" {
		return "", part
	}
	if name[0] == '*' && (r.moved || path != "") {
		name = "(" + name + ")"
	}
	switch {
	case !r.isPointer || r.isReference:
		return name + path, part
	case name == "this" && r.typ.Bare().Field("name") == "" && strings.HasPrefix(path, "."): // what a lambda captured
		return path[1:], part
	case r.moved:
		return name + "[]" + path, part
	case strings.HasPrefix(path, "."):
		return name + "->" + path[1:], part
	case path != "":
		return "(*" + name + ")" + path, part
	}
	return "*" + name, part
}

func (in *Instrumenter) reach(v *ir.Value, m *ir.Module, depth int) reach {
	variable := v.Variable
	if g := in.exported[v.Symbol()]; variable == nil && g != nil {
		variable = g.Variable
	}
	switch {
	case variable != nil && variable.Addressed:
		return reach{name: variable.Field("name"), typ: variable.Node.Node("type"), offset: variable.Offset, static: v.Object().Op == ir.OpGlobal}
	case variable.IsDescribed():
		return elementsOf(variable.Field("name"))
	case variable != nil:
		if strings.HasPrefix(variable.Field("name"), "__") && depth > 0 && v.Block != nil && len(v.Operands) > 0 { // a range-for's own
			return in.reach(v.Operands[0], m, depth-1)
		}
		return pointee(idiom.RegisterName(v), variable.Node.Node("type").PartAt(variable.Offset, 8, true))
	case v.Op == ir.OpGlobal:
		return reach{name: ir.Readable(v.Symbol()), static: true}
	case depth == 0:
	case v.Op == "getelementptr":
		return in.reachThroughOffset(v, m, depth)
	case v.Op == "load":
		r := in.reach(v.Operands[0], m, depth-1)
		if r.typ.Field("dataLocation") != "" {
			return elementsOf(r.name)
		}
		name, part := r.spell(8, true)
		return pointee(name, part)
	case v.IsCall() && strings.HasPrefix(v.Callee.Symbol(), "llvm.threadlocal."), v.IsCast():
		return in.reach(v.Operands[0], m, depth-1)
	case v.IsCall() && isContainersMember(v): // as m[key] is
		return elementsOf(in.reach(v.Operands[0], m, depth-1).container())
	case v.IsCall() && v.Callee.Symbol() != "":
		return reach{name: ir.Readable(v.Callee.Symbol()) + "()", isPointer: true}
	case v.Op == "extractvalue":
		return in.reach(describedBy(v), m, depth-1)
	case v.Op == "phi" || v.Op == "select":
		last := len(v.Operands) - 1
		if r := in.reach(v.Operands[last], m, depth/2); r.name != "" || last == 0 {
			return r
		}
		return in.reach(v.Operands[last-1], m, depth/2)
	}
	return reach{}
}

// isContainersMember holds for a call of one of the standard library's member functions that was too large to inline.
func isContainersMember(call *ir.Value) bool {
	f := call.Callee.Definition
	return f != nil && f.Subprogram.InLibrary() && len(f.Params) > 0 && f.Params[0].Name == "%this" && len(call.Operands) > 0
}

func (r reach) container() string {
	name, _ := r.spell(0, false)
	return strings.TrimSuffix(name, "[]")
}

func elementsOf(name string) reach { return reach{name: name, isPointer: true, moved: true} }

func pointee(name string, pointer ir.Part) reach {
	r := reach{name: name, isPointer: true, moved: pointer.InLibrary}
	if pointer.Type.IsPointer() {
		r.typ, r.isReference = pointer.Type.Node("baseType"), pointer.Type.Field("tag") != "DW_TAG_pointer_type"
	}
	return r
}

// Clang's names tell p[i], which is an element, from *(p + i), which is not.
func (in *Instrumenter) reachThroughOffset(gep *ir.Value, m *ir.Module, depth int) reach {
	r := in.reach(gep.Operands[0], m, depth)
	r.offset += m.ConstantOffset(gep)
	r.moved = r.moved || len(gep.Operands) == 2 && (gep.Detail != "i8" || hasAnyPrefix(gep.Name, "%arrayidx", "%add.ptr", "%incdec.ptr") || gep.Operands[1].Block != nil)
	r.element = r.element || !hasAnyPrefix(gep.Name, "%add.ptr", "%incdec.ptr")
	return r
}
