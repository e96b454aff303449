//go:build !linux

package tracer

import "os"

func anonymousFile() (*os.File, error) {
	file, err := os.CreateTemp("", "headroom-ring-")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
