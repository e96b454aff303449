//go:build !linux

package shadow

// This file asks macOS about memory.

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// UseHugePages does nothing here.
func UseHugePages(unsafe.Pointer, uintptr) {}

// Resident is the most bytes of memory that this process has occupied.
func Resident() uint64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // it fails only for bad arguments
	return uint64(usage.Maxrss)
}

// Installed is how many bytes of memory the machine has, or 0 if it does not say.
func Installed() uint64 {
	installed, _ := unix.SysctlUint64("hw.memsize")
	return installed
}
