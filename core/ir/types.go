package ir

// This file follows debug types, to name the part of an object that an offset reaches.

import (
	"fmt"
	"strings"
)

// Bare looks through typedefs and qualifiers.
func (n *Node) Bare() *Node {
	for range maxNesting {
		if n.Kind() != "DIDerivedType" || n.IsPointer() {
			break
		}
		n = n.Node("baseType")
	}
	return n
}

// IsPointer reports whether a bare type is a pointer or a reference.
func (n *Node) IsPointer() bool {
	tag := n.Field("tag")
	return tag == "DW_TAG_pointer_type" || tag == "DW_TAG_reference_type" || tag == "DW_TAG_rvalue_reference_type"
}

// Bytes gives a type's size, or 0 if it has none that is fixed.
func (n *Node) Bytes() int64 { return int64(n.Bare().Int("size") / 8) }

// A Part is the innermost member or element of an object that holds an access.
type Part struct {
	// Path leads from the object to the last member, as in "[].next". It leaves out the subscripts after that.
	Path string
	// Element says that the part is a member or an element at all, and InArray that a subscript follows Path.
	Element, InArray bool
	// InLibrary says that it lies inside a std::vector or the like, whose members Path leaves out.
	InLibrary bool
	Type      *Node
}

// PartAt finds the part of a type that an access reaches. A scalar access goes
// down to a scalar; a block access stops at a part of its size or less.
func (n *Node) PartAt(offset, size int64, scalar bool) Part {
	part := Part{Type: n.Bare()}
	for range maxNesting {
		if part.Type.Kind() != "DICompositeType" || !scalar && offset == 0 && part.Type.Bytes() > 0 && (size == 0 || part.Type.Bytes() <= size) {
			break
		}
		if part.Type.Field("tag") == "DW_TAG_array_type" {
			part.Type, part.Element, part.InArray = part.Type.Node("baseType").Bare(), true, true
			offset = Within(offset, part.Type.Bytes())
			continue
		}
		member := part.Type.memberAt(offset, size)
		if member == nil {
			part.Element = true
			break
		}
		part.InLibrary = part.InLibrary || member.InLibrary()
		if name := member.Field("name"); name != "" && !part.InLibrary {
			if part.InArray {
				part.Path += "[]"
			}
			part.Path, part.InArray = part.Path+"."+name, false
		}
		part.Type, part.Element = member.Node("baseType").Bare(), true
		offset = max(offset-int64(member.Int("offset")/8), 0)
	}
	return part
}

// Within reduces an offset into an array to one into an element.
func Within(offset, elementBytes int64) int64 {
	if elementBytes <= 0 {
		return 0
	}
	return (offset%elementBytes + elementBytes) % elementBytes
}

// memberAt gives nil where several members of a union could be meant.
func (n *Node) memberAt(offset, size int64) (found *Node) {
	isUnion := n.Field("tag") == "DW_TAG_union_type"
	for _, member := range n.Node("elements").Elements() {
		if tag := member.Field("tag"); tag != "DW_TAG_member" && tag != "DW_TAG_inheritance" || strings.Contains(member.Field("flags"), "Static") {
			continue
		}
		start, bytes := int64(member.Int("offset")/8), member.Bytes()
		if bits := member.Int("size"); bits > 0 {
			bytes = int64(bits+7) / 8
		}
		switch {
		case offset < start || bytes > 0 && offset >= start+bytes:
		case !isUnion:
			return member
		case bytes != size && member.PartAt(offset, size, true).Type.Bytes() != size:
		case found != nil:
			return nil
		default:
			found = member
		}
	}
	return found
}

// Name gives a register variable's name, with the member or element if it is a piece.
func (v *Variable) Name() string {
	part := v.Node.Node("type").PartAt(v.Offset, 0, true)
	if part.InArray && !part.InLibrary && part.Path == "" && part.Type.Bytes() > 0 {
		return fmt.Sprintf("%s[%d]", v.Field("name"), v.Offset/part.Type.Bytes())
	}
	return v.Field("name") + part.Path
}

// PassesConst reports whether a call's callee is declared to take a pointer to const there.
func (v *Value) PassesConst(argument int) bool {
	types := v.Block.Function.Module.node(attachment(v.Callee.attachments, "dbg")).Node("type").Node("types").Elements()
	if len(types) != len(v.Operands)+1 { // the first is the result's
		return false
	}
	target := types[argument+1].Bare().Node("baseType")
	for depth := 0; depth < maxNesting && target.Kind() == "DIDerivedType" && !target.IsPointer(); depth++ {
		if target.Field("tag") == "DW_TAG_const_type" {
			return true
		}
		target = target.Node("baseType")
	}
	return false
}
