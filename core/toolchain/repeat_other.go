//go:build !linux

package toolchain

import "os/exec"

// RunRepeatably cannot fix the program's addresses here.
func RunRepeatably(cmd *exec.Cmd) error { return cmd.Run() }
