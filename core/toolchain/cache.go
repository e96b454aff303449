package toolchain

// This file keeps what LLVM's tools made, under a digest of all that went in.
// Processes share the cache without locks: an entry appears whole or not at all,
// has a checksum, and is copied out, so that another process may evict it at any time.

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/google/renameio/v2"
	"github.com/klauspost/compress/zstd"

	"github.com/headroom/headroom/core/janitor"
)

// CacheVariable names the environment variable that limits the cache, in MiB. With 0 nothing is kept.
const CacheVariable = "HEADROOM_CACHE_MB"

const (
	defaultCacheMiB = 512
	// The first hexadecimal digit of a digest picks a shelf. Each has an equal share of the limit, so that trimming reads few names.
	shelves = 16
	// blockBytes is the least room that a file takes.
	blockBytes    = 4096
	maxEntryBytes = 1 << 30
)

// Both fail only on options that are wrong.
var (
	packer = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		return e
	})
	unpacker = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxEntryBytes))
		return d
	})
)

// A Cache is a folder with a limit in bytes. The zero Cache keeps nothing.
type Cache struct {
	Folder string
	Limit  int64
}

// UserCache returns the cache that the environment asks for.
func UserCache() (Cache, error) {
	text := cmp.Or(os.Getenv(CacheVariable), strconv.Itoa(defaultCacheMiB))
	mebibytes, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return Cache{}, fmt.Errorf("%s is %q; set it to a whole number of MiB, or to 0 for no cache", CacheVariable, text)
	}
	if home, err := os.UserCacheDir(); err == nil && mebibytes > 0 {
		return Cache{filepath.Join(home, "headroom"), int64(mebibytes) << 20}, nil
	}
	return Cache{}, nil
}

// Size gives the room that the entries take.
func (c Cache) Size() (bytes int64) {
	for shelf := range shelves {
		for _, entry := range entriesOn(filepath.Join(c.Folder, fmt.Sprintf("%x", shelf))) {
			bytes += roomOf(entry.Size())
		}
	}
	return bytes
}

// through gives what a tool makes of its input: from the cache, or else from produce. A cache that fails is only slower.
func (c Cache) through(tool string, args []string, input string, produce func() ([]byte, error)) ([]byte, error) {
	installed, err := os.Stat(tool)
	if c.Limit == 0 || err != nil {
		return produce()
	}
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %d %d %q\n%s", tool, installed.Size(), installed.ModTime().UnixNano(), args, input)
	name := fmt.Sprintf("%x", digest.Sum(nil))
	path := filepath.Join(c.Folder, name[:1], name[1:])
	if packed, err := os.ReadFile(path); err == nil {
		if content, err := unpacker().DecodeAll(packed, nil); err == nil && len(content) > 0 {
			_ = os.Chtimes(path, time.Time{}, time.Now())
			return content, nil
		}
	}
	content, err := produce()
	if err == nil {
		c.keep(path, packer().EncodeAll(content, nil))
	}
	return content, err
}

func (c Cache) keep(path string, packed []byte) {
	shelf, share := filepath.Dir(path), c.Limit/shelves
	if roomOf(int64(len(packed))) > share || os.MkdirAll(shelf, 0o700) != nil {
		return
	}
	if file, err := renameio.NewPendingFile(path, renameio.WithTempDir(shelf)); err == nil {
		janitor.Claim(file.Name())
		if _, err := file.Write(packed); err == nil {
			_ = file.CloseAtomicallyReplace()
		}
		_ = file.Cleanup()
	}
	entries := entriesOn(shelf)
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries {
		if share -= roomOf(entry.Size()); share < 0 {
			_ = os.Remove(filepath.Join(shelf, entry.Name()))
		}
	}
}

func roomOf(bytes int64) int64 { return (bytes + blockBytes - 1) / blockBytes * blockBytes }

func entriesOn(shelf string) (entries []fs.FileInfo) {
	names, _ := os.ReadDir(shelf) // a shelf that is not there is empty
	for _, name := range names {
		if info, err := name.Info(); err == nil {
			entries = append(entries, info)
		}
	}
	return entries
}
