//go:build !linux

package toolchain

// This file stands in for repeat_linux.go.

import (
	"os/exec"

	"github.com/headroom/headroom/core/janitor"
)

// RunRepeatably cannot fix the program's addresses here.
func RunRepeatably(cmd *exec.Cmd) error { return janitor.Run(cmd) }
