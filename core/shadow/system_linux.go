package shadow

// This file asks Linux about memory.

import (
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// UseHugePages saves page faults and TLB misses in memory that begins on a page.
func UseHugePages(start unsafe.Pointer, size uintptr) {
	_ = unix.Madvise(unsafe.Slice((*byte)(start), size), unix.MADV_HUGEPAGE) // it is only advice
}

// numberIn gives one of a file's words, or 0 if that is no number.
func numberIn(file string, index int) (number uint64) {
	text, _ := os.ReadFile(file)
	if words := strings.Fields(string(text)); index < len(words) {
		number, _ = strconv.ParseUint(words[index], 10, 64)
	}
	return number
}

// Resident is how many bytes of memory this process occupies.
func Resident() uint64 { return numberIn("/proc/self/statm", 1) * uint64(os.Getpagesize()) }

// Installed is how many bytes of memory the machine has, or the container if it has less.
func Installed() uint64 {
	var info unix.Sysinfo_t
	_ = unix.Sysinfo(&info) // it fails only for a bad pointer
	installed := info.Totalram * uint64(info.Unit)
	if container := numberIn("/sys/fs/cgroup/memory.max", 0); container > 0 {
		return min(installed, container)
	}
	return installed
}
