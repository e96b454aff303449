package ir

// This file gives types their sizes, for the 64-bit systems that headroom supports.

import (
	"math/bits"
	"strconv"
	"strings"
)

type layout struct {
	stored, align uint64
	// An array or vector has one member; a structure has an offset for each.
	members []string
	offsets []uint64
}

func (l *layout) stride() uint64 { return roundUp(l.stored, l.align) }

func roundUp(n, multiple uint64) uint64 { return (n + multiple - 1) / multiple * multiple }

var floatBytes = map[string]uint64{"half": 2, "bfloat": 2, "float": 4, "double": 8, "x86_fp80": 10, "fp128": 16, "ppc_fp128": 16}

// SizeOf gives the number of bytes that a load or store of the type touches.
func (m *Module) SizeOf(typ string) uint64 { return m.layoutOf(typ).stored }

// StrideOf gives the distance between the elements of an array of the type.
func (m *Module) StrideOf(typ string) uint64 { return m.layoutOf(typ).stride() }

func (m *Module) layoutOf(typ string) *layout {
	if l := m.layouts[typ]; l != nil {
		return l
	}
	l := &layout{align: 1}
	m.layouts[typ] = l // a type that contains itself ends here
	scalar := func(size uint64) { l.stored, l.align = size, min(uint64(1)<<bits.Len64(max(size, 1)-1), 16) }
	switch {
	case typ == "":
	case typ[0] == '%':
		*l = *m.layoutOf(m.types[typ])
	case typ[0] == '{':
		m.layOutStructure(l, inner(typ), false)
	case strings.HasPrefix(typ, "<{"):
		m.layOutStructure(l, inner(inner(typ)), true)
	case typ[0] == '[' || typ[0] == '<':
		count, element, _ := strings.Cut(inner(typ), " x ")
		n, _ := strconv.ParseUint(count, 10, 64) // a scalable vector has no fixed size
		l.members, l.stored, l.align = []string{element}, n*m.StrideOf(element), m.layoutOf(element).align
		if typ[0] == '<' {
			l.align = 1 << bits.Len64(min(max(l.stored, 1), 1<<32)-1)
		}
	case IsPointer(typ):
		scalar(8)
	case IsInteger(typ):
		width, _ := strconv.ParseUint(typ[1:], 10, 32)
		scalar((width + 7) / 8)
	default:
		scalar(floatBytes[typ])
	}
	return l
}

func (m *Module) layOutStructure(l *layout, members string, packed bool) {
	l.members = fields(members)
	for _, member := range l.members {
		ml := m.layoutOf(member)
		if !packed {
			l.stored, l.align = roundUp(l.stored, ml.align), max(l.align, ml.align)
		}
		l.offsets = append(l.offsets, l.stored)
		l.stored += ml.stride()
	}
	l.stored = roundUp(l.stored, l.align)
}

// A Term is a variable index of a getelementptr, and the bytes that one step of it adds.
type Term struct {
	Index  *Value
	Type   string
	Stride int64
}

// Steps gives what a getelementptr adds to its base: a constant, and each term's index times its stride.
func (m *Module) Steps(gep *Value) (offset int64, terms []Term) {
	typ := gep.Detail
	for i, operand := range gep.Operands[1:] {
		index, constant := operand.Original().Int()
		if l := m.layoutOf(typ); i > 0 && l.offsets != nil && uint64(index) < uint64(len(l.offsets)) {
			offset, typ = offset+int64(l.offsets[index]), l.members[index]
			continue
		} else if i > 0 && len(l.members) == 1 {
			typ = l.members[0]
		}
		stride := int64(m.StrideOf(typ))
		if offset += index * stride; !constant {
			terms = append(terms, Term{operand, gep.OperandTypes[i+1], stride})
		}
	}
	return offset, terms
}

// ConstantOffset gives the bytes that a getelementptr adds if its variable indexes are all 0.
func (m *Module) ConstantOffset(gep *Value) int64 {
	offset, _ := m.Steps(gep)
	return offset
}
