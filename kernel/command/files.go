package command

// This file writes files so that each appears whole or not at all.

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/headroom/headroom/core/janitor"
)

// pendingFile replaces a file only once it is whole.
func pendingFile(name string) (*renameio.PendingFile, error) {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	file, err := renameio.NewPendingFile(name, renameio.WithPermissions(0o666), renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(name)))
	if err == nil {
		janitor.Claim(file.Name())
	}
	return file, err
}

// Create opens a file that appears, whole, only if the command succeeds. A device or a pipe is written directly.
func (c *Call) Create(name string) (io.Writer, error) {
	c.wrote = true
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		device, err := os.OpenFile(name, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		c.cleanUps = append(c.cleanUps, func() { _ = device.Close() })
		return device, nil
	}
	file, err := pendingFile(name)
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", name, err)
	}
	finish := func() error {
		if err := checkRoom(file.File); err != nil {
			return fmt.Errorf("cannot write %s: %w", name, err)
		}
		return file.CloseAtomicallyReplace()
	}
	c.afterwards, c.cleanUps = append(c.afterwards, finish), append(c.cleanUps, func() { _ = file.Cleanup() })
	return file.File, nil
}

// checkRoom fails if a file can grow no more. The user's program may have been its writer, and few notice a full disk.
func checkRoom(file *os.File) error {
	info, err := file.Stat()
	if err == nil {
		_, err = file.WriteAt([]byte{0}, info.Size())
	}
	if err != nil {
		return err
	}
	return file.Truncate(info.Size())
}

func sameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}
