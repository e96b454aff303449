package toolchain

// This file compiles a runtime once for each clang and each version of its text.

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Runtime returns the object file of a C runtime: from the user's cache, or
// else compiled into the folder and copied to the cache if that can be written.
func (t *Toolchain) Runtime(ctx context.Context, source, folder string) (string, error) {
	cache, cacheErr := os.UserCacheDir()
	cached := filepath.Join(cache, "headroom", fmt.Sprintf("runtime-%.8x.o", sha256.Sum256(fmt.Append(nil, *t, source))))
	if _, err := os.Stat(cached); err == nil && cacheErr == nil {
		return cached, nil
	}
	object := filepath.Join(folder, "runtime.o")
	if _, err := Run(ctx, "", source, t.Clang, "-c", "-O1", "-fno-builtin", "-x", "c", "-", "-o", object); err != nil {
		return "", fmt.Errorf("headroom's runtime does not compile; are the C library's headers installed? %w", err)
	}
	if content, err := os.ReadFile(object); err == nil && cacheErr == nil && os.MkdirAll(filepath.Dir(cached), 0o700) == nil {
		_ = renameio.WriteFile(cached, content, 0o600) // without a cache, the next run compiles it again
	}
	return object, nil
}
