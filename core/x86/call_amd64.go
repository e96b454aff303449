package x86

// This file enters generated code from Go.

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Every processor with BMI2 also has BMI1 and LZCNT.
var runs = cpu.X86.HasBMI2

// HasVectors says that the sinks' AVX2 routines can run.
var HasVectors = cpu.X86.HasAVX2

//go:noescape
func call(code *byte, bx uint64, r14 unsafe.Pointer, r15 int) (newBX uint64, newR15 int)
