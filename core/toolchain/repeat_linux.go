package toolchain

// This file makes a run the same each time, as far as Linux can.

import (
	"os/exec"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/headroom/headroom/core/janitor"
)

// RunRepeatably runs a program at the same addresses every time, so that one
// which hashes or sorts pointers behaves the same, and has it die with headroom.
// It uses up the calling goroutine, as both settings belong to its thread.
func RunRepeatably(cmd *exec.Cmd) error {
	const addrNoRandomize, query = 0x40000, 0xffffffff
	runtime.LockOSThread()
	persona, _, _ := unix.RawSyscall(unix.SYS_PERSONALITY, query, 0, 0)
	_, _, _ = unix.RawSyscall(unix.SYS_PERSONALITY, persona|addrNoRandomize, 0, 0) // a container may forbid it
	cmd.SysProcAttr.Pdeathsig = unix.SIGKILL
	return janitor.Run(cmd)
}
