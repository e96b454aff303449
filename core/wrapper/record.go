package wrapper

// This file keeps records in ELF files. Each is a note, which a linker joins to
// the others, never loads, and keeps under --gc-sections.

import (
	"bytes"
	"context"
	"debug/elf"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/headroom/headroom/core/toolchain"
)

const (
	section = ".note.headroom"
	owner   = "headroom\x00\x00\x00\x00"
	// format is the notes' type. It must change whenever older records would be misread.
	format        = 0x48520002
	largestRecord = 1 << 30
)

// A record is of one source or one link.
type record struct {
	// LLVM is the major version that wrote the IR.
	LLVM int
	Unit *toolchain.Unit
	// Digest is of the source's text.
	Digest []byte
	// Failure is why the front end refused a source that the compiler took.
	Failure string
	Link    *link
}

type noteHeader struct{ OwnerSize, Size, Type uint32 }

func padding(size int) int { return -size & 3 }

func (r record) note() ([]byte, error) {
	var packed bytes.Buffer
	packer, err := zstd.NewWriter(&packed, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<19))
	if err != nil {
		return nil, err
	}
	if err := errors.Join(gob.NewEncoder(packer).Encode(r), packer.Close()); err != nil {
		return nil, err
	}
	note, err := binary.Append(nil, binary.NativeEndian, noteHeader{uint32(len("headroom\x00")), uint32(packed.Len()), format})
	return append(append(append(note, owner...), packed.Bytes()...), make([]byte, padding(packed.Len()))...), err
}

var (
	errDamaged = errors.New("its records are damaged, or from another version of headroom; build it again from clean")
	unpacker   = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(largestRecord)) })
)

func notesOf(file *elf.File) ([]byte, error) {
	if s := file.Section(section); s != nil {
		return s.Data()
	}
	return nil, nil
}

func decode(notes []byte) (records []record, err error) {
	decoder, err := unpacker()
	if err != nil {
		return nil, err
	}
	for len(notes) > 0 {
		var header noteHeader
		start, err := binary.Decode(notes, binary.NativeEndian, &header)
		start += len(owner)
		end := start + int(header.Size)
		if err != nil || header.Type != format || end+padding(end) > len(notes) {
			return nil, errDamaged
		}
		var r record
		if plain, err := decoder.DecodeAll(notes[start:end], nil); err != nil || gob.NewDecoder(bytes.NewReader(plain)).Decode(&r) != nil {
			return nil, errDamaged
		}
		records, notes = append(records, r), notes[end+padding(end):]
	}
	return records, nil
}

// attach adds notes to those that a file has. What is not ELF, such as /dev/null, is left alone.
func attach(ctx context.Context, tools *toolchain.Toolchain, path string, notes []byte, scratch string) error {
	if !isELF(path) {
		return nil
	}
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	gathered, err := notesOf(file)
	if err != nil {
		return err
	}
	action, content := "--add-section", filepath.Join(scratch, "notes")
	if gathered != nil {
		action = "--update-section"
	}
	if err := os.WriteFile(content, append(gathered, notes...), 0o600); err != nil {
		return err
	}
	// GNU's starts sooner, and LLVM's knows every target.
	for _, objcopy := range []string{"objcopy", filepath.Join(filepath.Dir(tools.Opt), "llvm-objcopy")} {
		if _, err = toolchain.Run(ctx, "", "", objcopy, action, section+"="+content, toolchain.Operand(path)); err == nil {
			return nil
		}
	}
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%w; install binutils, which has objcopy", err)
	}
	return err
}

// isELF reports whether a file is an executable, a shared library or an object.
func isELF(path string) bool {
	if !isRegular(path) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic := make([]byte, len(elf.ELFMAG))
	_, err = file.ReadAt(magic, 0)
	return err == nil && string(magic) == elf.ELFMAG
}
