package cells

import (
	"strings"
	"testing"
)

// FuzzParse holds every offset to the cell, since completion cuts the cell at them.
func FuzzParse(f *testing.F) {
	f.Add("size = [1, 'a b', \"\\u00e9\"]\r\nloops \"$size\" ${size}x \\\n  -- 5 # why\n")
	f.Add("# first\n\n%%c a -I 'x y'\nint main;")
	f.Add("loops 'open\\")
	f.Fuzz(func(t *testing.T, code string) {
		cell, _ := Parse(code)
		for _, line := range cell.Lines {
			if number := strings.Count(code[:line.Start], "\n") + 1; line.Number != number || line.End < line.Start || line.End > len(code) {
				t.Fatalf("line %d is placed as %+v", number, line)
			}
			for _, word := range line.Words {
				if code[word.Start:word.End()] != word.Raw {
					t.Fatalf("%q is not at %d", word.Raw, word.Start)
				}
				if !strings.ContainsAny(word.Raw, "*?[") { // a pattern would read the disk
					_, _ = Variables{"size": {"1", "2"}}.Expand([]Word{word})
				}
			}
		}
		if cell.Body != nil && strings.Count(cell.Body.Text, "\n") != strings.Count(code, "\n") {
			t.Errorf("the body %q has other line numbers than its cell", cell.Body.Text)
		}
	})
}
