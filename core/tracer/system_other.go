//go:build !linux

package tracer

// This file makes the ring's file where there is no memfd.

import "os"

func anonymousFile() (*os.File, error) {
	file, err := os.CreateTemp("", "headroom-ring-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
