package ir

// This file follows debug types, to name the part of an object that an offset reaches.

import (
	"strconv"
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
		if name := part.Type.nameOf(member); name != "" && !part.InLibrary {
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

// storageOf gives the bit at which a bit-field's unit of storage begins, and "" for another member.
func storageOf(member *Node) string {
	if !strings.Contains(member.Field("flags"), "BitField") {
		return ""
	}
	return strings.TrimPrefix(member.Field("extraData"), "i64 ")
}

// nameOf names the bit-fields of one unit together, as in {a,b}, since an access to one is an access to all.
func (n *Node) nameOf(member *Node) string {
	storage := storageOf(member)
	if storage == "" {
		return member.Field("name")
	}
	var names []string
	for _, other := range n.Node("elements").Elements() {
		if name := other.Field("name"); name != "" && storageOf(other) == storage {
			names = append(names, name)
		}
	}
	const mostListed = 4
	switch {
	case len(names) < 2 || n.Field("tag") == "DW_TAG_union_type":
		return member.Field("name")
	case len(names) > mostListed:
		return "{" + names[0] + ",…," + names[len(names)-1] + "}"
	}
	return "{" + strings.Join(names, ",") + "}"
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
			bytes = int64(member.Int("offset")%8+bits+7) / 8
		}
		if unit, err := strconv.ParseInt(storageOf(member), 10, 64); err == nil { // unnamed bit-fields may come first in it
			start, bytes = unit/8, start+bytes-unit/8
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
