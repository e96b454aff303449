package toolchain

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// A counter is a tool whose output cannot be compressed, and follows from its input.
type counter struct {
	*testing.T
	cache Cache
	tool  string
}

func newCounter(t *testing.T, limit int64) counter {
	c := counter{t, Cache{t.TempDir(), limit}, filepath.Join(t.TempDir(), "tool")}
	if err := os.WriteFile(c.tool, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return c
}

// runs reports whether the tool had to run.
func (c counter) runs(input int, args ...string) (ran bool) {
	want := make([]byte, 3000)
	_, _ = rand.NewChaCha8([32]byte{byte(input), byte(input >> 8)}).Read(want)
	got, err := c.cache.through(c.tool, args, strconv.Itoa(input), func() ([]byte, error) { ran = true; return want, nil })
	if err != nil || !bytes.Equal(got, want) {
		c.Fatalf("input %d gave another's output (%v)", input, err)
	}
	return ran
}

func TestEverythingThatGoesInIsInTheKey(t *testing.T) {
	c := newCounter(t, 1<<20)
	if !c.runs(1) || c.runs(1) || !c.runs(2) || !c.runs(1, "-O2") {
		t.Error("the tool must run once for each input and each list of arguments")
	}
	if err := os.Chtimes(c.tool, time.Time{}, time.Now().Add(time.Hour)); err != nil || !c.runs(1) {
		t.Errorf("a tool that was upgraded must run again (%v)", err)
	}
	_, err := c.cache.through(c.tool, nil, "3", func() ([]byte, error) { return []byte("half"), errors.ErrUnsupported })
	if err == nil || !c.runs(3) {
		t.Error("a failure was kept")
	}
}

func TestDamageIsNeverServed(t *testing.T) {
	c := newCounter(t, 1<<20)
	c.runs(1)
	paths, _ := filepath.Glob(filepath.Join(c.cache.Folder, "*", "*"))
	whole, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	flipped := bytes.Clone(whole)
	flipped[len(whole)/2]++
	for _, damaged := range [][]byte{nil, whole[:len(whole)-1], flipped} {
		if err := os.WriteFile(paths[0], damaged, 0o600); err != nil || !c.runs(1) || c.runs(1) {
			t.Errorf("a damaged entry of %d bytes was not made again (%v)", len(damaged), err)
		}
	}
}

func TestTheLeastRecentlyUsedGoFirst(t *testing.T) {
	c := newCounter(t, 4*shelves*blockBytes)
	c.runs(0)
	for input := 1; input < 200; input++ {
		if c.runs(input); c.runs(0) || c.cache.Size() > c.cache.Limit {
			t.Fatalf("after %d entries, the one in use is gone or the cache has %d bytes", input, c.cache.Size())
		}
	}
	if c.cache.Size() < c.cache.Limit/2 {
		t.Errorf("only %d bytes were kept", c.cache.Size())
	}
}

func TestTheLimitComesFromTheEnvironment(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for text, want := range map[string]int64{"": defaultCacheMiB << 20, "0": 0, "7": 7 << 20, "1G": -1, "-1": -1} {
		t.Setenv(CacheVariable, text)
		if cache, err := UserCache(); (err != nil) != (want < 0) || cache.Limit != max(want, 0) {
			t.Errorf("%q gives %+v, %v", text, cache, err)
		}
	}
}
