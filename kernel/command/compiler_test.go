package command

import (
	"strings"
	"testing"
	"time"
)

func TestARebuiltSharedLibraryIsTracedAgain(t *testing.T) {
	n := openNotebook(t)
	compile := func(line string) {
		if status := Main(strings.Fields(line)); status != 0 {
			t.Fatalf("%s: status %d", line, status)
		}
		time.Sleep(30 * time.Millisecond) // a file as new as a run puts that run in doubt
	}
	n.write("size.c", "int size(void) { return SIZE; }")
	n.write("main.c", "int size(void), a[99];\nint main(void) { int n = size();\n  for (int i = 0; i < n; i++) a[i] = i;\n}\n")
	compile("/bin/headroom-cc -shared -fPIC -DSIZE=5 size.c -o libsize.so")
	compile("headroom cc main.c -L. -lsize -o app")
	n.trips("loops app", 5)
	if n.trips("loops app", 5).compiled {
		t.Error("an unchanged executable was compiled again")
	}
	compile("headroom cc -shared -fPIC -DSIZE=7 size.c -o libsize.so")
	n.trips("loops app", 7)
	if !n.trips("loops --passes function(sroa)", 7).compiled {
		t.Error("--passes was given the build without them")
	}
}
