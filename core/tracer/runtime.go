package tracer

// This file compiles the C runtime, once for each clang and each version of its text.

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/headroom/headroom/core/instrument"
	"github.com/headroom/headroom/core/toolchain"
	"github.com/headroom/headroom/core/trace"
)

var (
	//go:embed runtime/ring.h
	ringSource string
	//go:embed runtime/stream.c
	streamSource string
	//go:embed runtime/measure.c
	measureSource string
)

func runtimeSource() string {
	var text strings.Builder
	for _, macro := range []struct {
		name  string
		value uint64
	}{
		{"MAGIC", magic}, {"SLOTS", slots}, {"SLOT_EVENTS", slotEvents}, {"FILE_BYTES", fileBytes}, {"SLACK", instrument.Slack},
		{"OP_BITS", trace.OpBits}, {"SIZE_OP", trace.SizeOp}, {"STATIC_OP", trace.StaticOp}, {"CANNOT_JOIN", cannotJoin},
	} {
		fmt.Fprintf(&text, "#define %s %d\n", macro.name, macro.value)
	}
	return text.String() + ringSource + streamSource + measureSource
}

// compiledRuntime returns the runtime's object file: from the user's cache, or
// else compiled into the folder and copied to the cache if that can be written.
func compiledRuntime(ctx context.Context, tools *toolchain.Toolchain, folder string) (string, error) {
	source := runtimeSource()
	cache, cacheErr := os.UserCacheDir()
	cached := filepath.Join(cache, "headroom", fmt.Sprintf("runtime-%.8x.o", sha256.Sum256(fmt.Append(nil, *tools, source))))
	if _, err := os.Stat(cached); err == nil && cacheErr == nil {
		return cached, nil
	}
	object := filepath.Join(folder, "runtime.o")
	if _, err := toolchain.Run(ctx, "", source, tools.Clang, "-c", "-O1", "-fno-builtin", "-x", "c", "-", "-o", object); err != nil {
		return "", fmt.Errorf("the tracing runtime does not compile; are the C library's headers installed? %w", err)
	}
	if content, err := os.ReadFile(object); err == nil && cacheErr == nil && os.MkdirAll(filepath.Dir(cached), 0o700) == nil {
		_ = renameio.WriteFile(cached, content, 0o600) // without a cache, the next run compiles it again
	}
	return object, nil
}
