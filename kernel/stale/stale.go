// Package stale tells whether what a piece of work depended on has changed.
//
// What the work read is often known only when it is over, so files are looked
// at afterwards. A file that changed after the work began may have been read
// in either state; the work is then in doubt, and never counts as fresh.
package stale

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// File times lag the clock by a tick of the system's timer, or by up to two
// seconds on a file system that keeps whole seconds.
const (
	fineLag   = 20 * time.Millisecond
	coarseLag = 2 * time.Second
)

// deepestFolder bounds Folders, where links may form a cycle.
const deepestFolder = 8

// A Watch collects the premises of one piece of work.
type Watch struct {
	began    time.Time
	premises []func() bool
	doubtful bool
}

// Begin must come before the work reads anything.
func Begin() *Watch { return &Watch{began: time.Now()} }

// Fresh reports whether the work would read the same today.
func (w *Watch) Fresh() bool {
	return !w.doubtful && !slices.ContainsFunc(w.premises, func(holds func() bool) bool { return !holds() })
}

// Doubt records that the work depended on something that cannot be watched.
func (w *Watch) Doubt() { w.doubtful = true }

// Assume adds a premise.
func (w *Watch) Assume(holds func() bool) { w.premises = append(w.premises, holds) }

// A stamp includes the time of the inode's change, which no program can set back.
type stamp struct {
	exists        bool
	kind          uint32
	device, inode uint64
	size          int64
	changed       unix.Timespec
}

func stampOf(path string, stat func(string, *unix.Stat_t) error) stamp {
	var s unix.Stat_t
	if stat(path, &s) != nil {
		return stamp{}
	}
	return stamp{true, uint32(s.Mode) & unix.S_IFMT, uint64(s.Dev), s.Ino, s.Size, s.Ctim} //nolint:unconvert // the widths differ between systems
}

// settle doubts the work if the file, or the link to it, changed meanwhile.
func (w *Watch) settle(path string) {
	for _, s := range []stamp{stampOf(path, unix.Stat), stampOf(path, unix.Lstat)} {
		lag := fineLag
		if s.changed.Nsec == 0 {
			lag = coarseLag
		}
		if s.exists && !time.Unix(s.changed.Unix()).Before(w.began.Add(-lag)) {
			w.Doubt()
		}
	}
}

// Files watches files that the work read, or looked for and did not find.
func (w *Watch) Files(paths ...string) {
	for _, path := range paths {
		if s := w.file(path); !s.exists {
			w.settle(filepath.Dir(path)) // it may have been read and then removed
		}
	}
}

// Words watches words that may or may not name files.
func (w *Watch) Words(words ...string) {
	for _, word := range words {
		if stampOf(word, unix.Stat).kind != unix.S_IFDIR {
			w.file(word)
		}
	}
}

func (w *Watch) file(path string) stamp {
	s := stampOf(path, unix.Stat)
	if s.exists && (s.kind != unix.S_IFREG || synthetic(path)) {
		w.Doubt()
	}
	w.settle(path)
	w.Assume(func() bool { return stampOf(path, unix.Stat) == s })
	return s
}

// synthetic files look regular, but change without a sign.
func synthetic(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	return err != nil || strings.HasPrefix(resolved, "/proc/") || strings.HasPrefix(resolved, "/sys/")
}

// Folders watches for entries with wanted names to appear or vanish, in the
// folders and in their wanted subfolders. Other entries may come and go. It
// returns the paths of the wanted files.
func (w *Watch) Folders(folders []string, wanted func(name string) bool) (files []string) {
	type identity struct{ device, inode uint64 }
	seen := map[identity]bool{}
	for depth := 0; depth < deepestFolder && len(folders) > 0; depth++ {
		var deeper []string
		for _, folder := range folders {
			s := stampOf(folder, unix.Stat)
			if s.exists && seen[identity{s.device, s.inode}] {
				continue
			}
			seen[identity{s.device, s.inode}] = true
			names := list(folder, wanted)
			w.Assume(func() bool { return slices.Equal(list(folder, wanted), names) })
			for _, name := range names {
				if path := folder + "/" + name; stampOf(path, unix.Stat).kind == unix.S_IFDIR {
					deeper = append(deeper, path)
				} else {
					w.settle(path)
					files = append(files, path)
				}
			}
		}
		folders = deeper
	}
	return files
}

func list(folder string, wanted func(string) bool) []string {
	f, err := os.OpenFile(folder, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(0) // a partial list differs from the whole one, which errs on the safe side
	names = slices.DeleteFunc(append(names, ".."), func(name string) bool { return !wanted(name) })
	slices.Sort(names)
	return names
}
