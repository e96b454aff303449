//go:build !amd64

package x86

// This file stands in on other processors, where New returns nil.

import "unsafe"

const runs = false

// HasVectors says that the sinks' AVX2 routines can run.
const HasVectors = false

func call(*byte, uint64, unsafe.Pointer, int) (uint64, int) { panic("x86: not this processor") }
