package ir

// This file reads the types that clang attaches to loads and stores, for C's rule of strict aliasing.

import (
	"strconv"
	"strings"
)

// TypesDiffer reports whether two accesses of one module have types, or are members, that C and C++ forbid to overlap.
func (v *Value) TypesDiffer(other *Value) bool {
	a, b := v.typeTag(), other.typeTag()
	if a.scalar == nil || b.scalar == nil {
		return false
	}
	var common *Node
	for x := a.scalar; x != nil && common == nil; x, _ = x.typeAt(0) {
		for y := b.scalar; y != nil && common == nil; y, _ = y.typeAt(0) {
			if x == y {
				common = x
			}
		}
	}
	return common != nil && !a.mayHold(b, common) && !b.mayHold(a, common)
}

// A typeTag is a scalar at an offset in an object.
type typeTag struct {
	object, scalar *Node
	offset         int64
}

func (n *Node) intAt(i int) int64 {
	value, _ := strconv.ParseInt(strings.TrimPrefix(n.fields[i], "i64 "), 10, 64)
	return value
}

func (v *Value) typeTag() typeTag {
	m := v.Block.Function.Module
	n := m.node(attachment(v.attachments, "tbaa"))
	if parts := n.read(); len(parts) >= 3 && m.node(parts[0]).isTypeNode() {
		return typeTag{m.node(parts[0]), m.node(parts[1]), n.intAt(2)}
	}
	return typeTag{}
}

// isTypeNode holds for a name followed by members and their offsets. A scalar's one member is the type that covers it.
func (n *Node) isTypeNode() bool { return len(n.read()) > 0 && strings.HasPrefix(n.fields[0], `!"`) }

// typeAt gives the member at an offset, and the offset in that.
func (n *Node) typeAt(offset int64) (member *Node, inside int64) {
	for i := 1; i+1 < len(n.read()) && n.intAt(i+1) <= offset; i += 2 {
		member, inside = n.module.node(n.fields[i]), offset-n.intAt(i+1)
	}
	return member, inside
}

func (t typeTag) mayHold(other typeTag, common *Node) bool {
	if t.object == t.scalar && t.scalar == common {
		return true
	}
	for n, offset := t.object, t.offset; n != nil; n, offset = n.typeAt(offset) {
		if n == other.object {
			return offset == other.offset
		}
	}
	return false
}
