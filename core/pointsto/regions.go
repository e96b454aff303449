package pointsto

// This file has sets of places in memory.

import (
	"cmp"
	"math/bits"
	"slices"
)

// An Object is a global, a local, a function, or all that one call allocates. Its number is even.
type Object uint32

const (
	outside Object = 0
	// distance is added to an object in a number that was computed from its address.
	// Only such a number, as a subscript, can lead a pointer from one object to another.
	distance Object = 1
)

// Offsets has a bit for each offset in an object, modulo Period.
type Offsets uint64

// Period is how many offsets are told apart.
const Period = 64

const (
	wordBytes          = 8
	atStart    Offsets = 1
	anyOffsets         = ^Offsets(0)
)

func (o Offsets) moved(by int64) Offsets {
	return Offsets(bits.RotateLeft64(uint64(o), int(by%Period)))
}

// stepped adds any multiple of a stride.
func (o Offsets) stepped(stride int64) Offsets {
	for step := stride & -stride; step > 0 && step < Period; step *= 2 {
		o |= o.moved(step)
	}
	return o
}

// spread gives the bytes of an access that starts at one of the offsets. A size of 0 is any.
func (o Offsets) spread(size uint64) Offsets {
	if size == 0 || size >= Period {
		return anyOffsets
	}
	for range size - 1 {
		o |= o.moved(1)
	}
	return o
}

// A Region is part of an object.
type Region struct {
	Object  Object
	Offsets Offsets
}

var anywhereOutside = Region{outside, anyOffsets}

func (r Region) object() Object { return r.Object &^ distance }

// Regions are in the order of their objects, each of which is there once.
type Regions []Region

func (rs Regions) find(o Object) (int, bool) {
	return slices.BinarySearchFunc(rs, o, func(r Region, o Object) int { return cmp.Compare(r.Object, o) })
}

// add returns the offsets that are new.
func (rs *Regions) add(r Region) Offsets {
	i, found := rs.find(r.Object)
	if !found {
		*rs = slices.Insert(*rs, i, Region{Object: r.Object})
	}
	added := r.Offsets &^ (*rs)[i].Offsets
	(*rs)[i].Offsets |= added
	return added
}

func (rs Regions) meet(r Region) bool {
	i, found := rs.find(r.Object)
	return found && rs[i].Offsets&r.Offsets != 0
}
