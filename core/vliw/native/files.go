package native

// This file reads the journal that runtime/files.c keeps of the files that a run changes.
// It gives what the run left in them, and puts them back, so that every run begins alike.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/headroom/headroom/core/printed"
)

const maxPath = 4096

// An entry is a file as it was before the run. Its contents follow it. The Mode is 0 if there was no such file.
type entry struct {
	Mode, Modified uint64
	Path           [maxPath]byte
}

// A journal is a folder of entries.
type journal string

func (j journal) each(visit func(path string, old entry, contents io.Reader) error) error {
	names, err := os.ReadDir(string(j))
	for _, name := range names {
		err = errors.Join(err, readEntry(filepath.Join(string(j), name.Name()), visit))
	}
	return err
}

func readEntry(name string, visit func(string, entry, io.Reader) error) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	var old entry
	if binary.Read(file, binary.NativeEndian, &old) != nil || old.Path[0] == 0 {
		return nil // it was cut short
	}
	path, _, _ := bytes.Cut(old.Path[:], []byte{0})
	return visit(string(path), old, file)
}

// written gives, by path, what the changed files now hold, up to as much in all as a program may print.
func (j journal) written() (map[string]string, error) {
	var paths []string
	err := j.each(func(path string, _ entry, _ io.Reader) error {
		paths = append(paths, path)
		return nil
	})
	files, room := map[string]string{}, int64(printed.MaxBytes)
	for _, path := range slices.Sorted(slices.Values(paths)) {
		if now, err := os.Stat(path); err != nil || !now.Mode().IsRegular() || now.Size() > room {
			continue
		}
		if text, err := os.ReadFile(path); err == nil {
			files[path], room = string(text), room-int64(len(text))
		}
	}
	return files, err
}

// undo puts the files back, and empties the journal.
func (j journal) undo() error {
	if err := j.each(putBack); err != nil {
		return fmt.Errorf("cannot put back a file that the program changed, for its next run: %w", err)
	}
	return errors.Join(os.RemoveAll(string(j)), os.Mkdir(string(j), 0o700))
}

func putBack(path string, old entry, saved io.Reader) error {
	now, err := os.Stat(path)
	switch exists := err == nil; {
	case exists && !now.Mode().IsRegular(), !exists && old.Mode == 0:
		return nil
	case old.Mode == 0:
		return os.Remove(path)
	}
	contents, err := io.ReadAll(saved)
	if err != nil {
		return err
	}
	if current, err := os.ReadFile(path); err != nil || !bytes.Equal(current, contents) {
		if err := os.WriteFile(path, contents, fs.FileMode(old.Mode).Perm()); errors.Is(err, fs.ErrNotExist) {
			return nil // the program removed its folder too
		} else if err != nil {
			return err
		}
	}
	// The next run journals only a file that is older than itself. Nobody but the owner may set the time, so that is no error.
	_ = os.Chtimes(path, time.Time{}, time.Unix(0, int64(old.Modified)))
	return nil
}

// learnFiles drops the files that another untouched run shows to have nothing to compare, and finds the lines that vary in the rest.
func (b *baseline) learnFiles(again map[string]string) {
	for path, want := range b.fileLines {
		first := b.files[path]
		text, written := again[path]
		isBinary := strings.ContainsRune(first, 0)
		if !written || isBinary && text != first || !want.Learn(text) {
			delete(b.fileLines, path)
		}
	}
}

func (b *baseline) compareFiles(v *Verified) (difference string) {
	var tally printed.Tally
	for _, path := range slices.Sorted(maps.Keys(b.fileLines)) {
		text, written := v.files[path]
		if !written {
			return "it does not write " + path
		}
		if difference = b.fileLines[path].Compare(path, text, 0, &tally); difference != "" {
			return difference
		}
	}
	v.Files, v.VaryingFiles, v.VaryingLines = len(b.fileLines), len(b.files)-len(b.fileLines), v.VaryingLines+tally.Varying
	return ""
}
