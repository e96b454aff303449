//go:build !linux

package tracer

import (
	"os"
	"os/exec"
)

func anonymousFile() (*os.File, error) {
	file, err := os.CreateTemp("", "headroom-ring-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

// runRepeatably cannot fix the program's addresses here.
func runRepeatably(cmd *exec.Cmd) error { return cmd.Run() }
