package stale

import (
	"errors"
	"os"
	"testing"
	"time"
)

// Each change comes once during the work, where the watch sees only its result, and once after it.
func TestChangesDuringAndAfterTheWork(t *testing.T) {
	write := func(name string) error { return os.WriteFile(name, []byte(name), 0o600) }
	for name, change := range map[string]func() error{
		"rewritten":    func() error { return write("a") },
		"removed":      func() error { return os.Remove("link") },
		"link moved":   func() error { return errors.Join(os.Remove("link"), os.Symlink("b", "link")) },
		"swapped":      func() error { return os.Rename("b", "a") },
		"entry added":  func() error { return write("folder/wanted") },
		"nothing else": func() error { return write("folder/other") },
	} {
		for _, during := range []bool{true, false} {
			t.Chdir(t.TempDir())
			err := errors.Join(write("a"), write("b"), os.Symlink("a", "link"), os.Mkdir("folder", 0o700))
			time.Sleep(2 * fineLag)
			w := Begin()
			if during {
				err = errors.Join(err, change())
			}
			w.Files("link")
			w.Folders([]string{"folder"}, func(entry string) bool { return entry == "wanted" })
			if !during {
				err = errors.Join(err, change())
			}
			if want := name == "nothing else"; err != nil || w.Fresh() != want {
				t.Errorf("%s, during the work %t: fresh is %t (%v)", name, during, w.Fresh(), err)
			}
		}
	}
}
