package toolchain

// This file runs the steps whose result follows from their input's text alone, and so can come from the cache.

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Caching returns the toolchain with its prepared IR and its objects kept too, as suits a whole project, whose files seldom all change.
func (t *Toolchain) Caching() *Toolchain {
	caching := *t
	caching.units = t.Cache
	return &caching
}

// Runtime compiles a C runtime into the folder, and returns the object file.
func (t *Toolchain) Runtime(ctx context.Context, source, folder string) (string, error) {
	object := filepath.Join(folder, "runtime.o")
	if err := t.compile(ctx, t.Cache, source, object, "-O1", "-fno-builtin", "-x", "c"); err != nil {
		return "", fmt.Errorf("headroom's runtime does not compile; are the C library's headers installed? %w", err)
	}
	return object, nil
}

func (t *Toolchain) compile(ctx context.Context, cache Cache, text, object string, flags ...string) error {
	if cache.Limit > 0 && (strings.Contains(text, ".incbin") || strings.Contains(text, ".include")) { // its assembly reads other files
		cache = Cache{}
	}
	content, err := cache.through(t.Clang, flags, text, func() ([]byte, error) {
		content, err := Run(ctx, "", text, t.Clang, slices.Concat(flags, []string{"-c", "-", "-o", "-"})...)
		return []byte(content), err
	})
	if err != nil {
		return err
	}
	return os.WriteFile(object, content, 0o600)
}

// optimize runs passes that are built into opt.
func (t *Toolchain) optimize(ctx context.Context, text, passes string) (string, error) {
	args := []string{"-S", "-passes=" + passes}
	result, err := t.units.through(t.Opt, args, text, func() ([]byte, error) {
		result, err := Run(ctx, "", text, t.Opt, args...)
		return []byte(result), err
	})
	return string(result), err
}
