package cells

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func expand(t rapid.TB, variables Variables, code string) (lines [][]string) {
	t.Helper()
	cell, err := Parse(code)
	if err != nil {
		t.Fatalf("%q: %v", code, err)
	}
	for _, line := range cell.Lines {
		words, err := variables.Expand(line.Words)
		if err != nil {
			t.Fatalf("%q: %v", code, err)
		}
		if line.Variable != "" {
			variables[line.Variable] = words
		} else {
			lines = append(lines, words)
		}
	}
	return lines
}

func TestWordsAreThoseOfAShell(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.c", "b c.c", "*.h"} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, line := range []string{
		`loops  a.c	--procs=4 # why`, `a#b "c # d" ''`, `"a 'b'" 'c "d"' e\ f`, "one \\\n two", `"\"\\\$n \x" '\$n'`, "'two\nlines'",
		`$n ${n}0 N=$n "$flags" $flags`, `$ a$ "5$"`, `*.c "*.c" \*.c *.none ?.c`, `~/x a~/x "~/x"`, `é"ü"`,
	} {
		out, err := exec.Command("sh", "-c", `n=5 flags='-a -b'; printf '%s\0' `+line).Output()
		if err != nil {
			t.Fatal(err)
		}
		want := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
		if got := expand(t, Variables{}, "n = 5\nflags = -a -b\n"+line); len(got) != 1 || !slices.Equal(got[0], want) {
			t.Errorf("%s gives %q, but a shell gives %q", line, got, want)
		}
	}
}

func TestValuesAsPapermillWritesThem(t *testing.T) {
	for value, want := range map[string]string{
		`1`: "1", `-0.5`: "-0.5", `"my file.c"`: "my file.c", `"a \"b\" \\ \xe9\u20ac"`: `a "b" \ é€`,
		`[1, 2, 4]`: "1,2,4", `["anti", "output"]`: "anti,output", `[]`: "",
	} {
		if got := expand(t, Variables{}, "# Parameters\nv = "+value+"\nuse $v"); !slices.Equal(got[0], []string{"use", want}) {
			t.Errorf("%s gives %q, want %q", value, got[0], want)
		}
	}
}

func TestBodyKeepsTheCellsLineNumbers(t *testing.T) {
	for _, code := range []string{"%%c a\nint x; // don't\n#if 1", "\n# first\n%%c a \\\n -D N # size\nint x; // don't\n#if 1"} {
		cell, err := Parse(code)
		if err != nil || cell.Body == nil {
			t.Fatalf("%q: %v, %v", code, cell, err)
		}
		find := func(text string) int { return slices.Index(strings.Split(text, "\n"), "int x; // don't") }
		if find(cell.Body.Text) != find(code) || !strings.HasPrefix(code[cell.Body.Start:], "int x") {
			t.Errorf("%q has the body %+v", code, *cell.Body)
		}
	}
}

func TestUnfinishedCells(t *testing.T) {
	for _, code := range []string{`a "b`, `a 'b`, `a \`, "a \\\n"} {
		if _, err := Parse(code); !errors.Is(err, ErrUnfinished) {
			t.Errorf("%q: %v", code, err)
		}
	}
}

func TestWordsKnowTheirPlaces(t *testing.T) {
	if err := flag.Set("rapid.seed", "1990"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		code := rapid.StringOf(rapid.RuneFrom([]rune("ab =#$%{}[],'\"\\\n*é"))).Draw(t, "code")
		cell, _ := Parse(code)
		for _, line := range cell.Lines {
			if line.Number != strings.Count(code[:line.Start], "\n")+1 {
				t.Fatalf("%+v has the wrong number", line)
			}
			for _, word := range line.Words {
				if word.Raw == "" || code[word.Start:word.End()] != word.Raw || word.Start < line.Start || word.End() > line.End {
					t.Fatalf("%+v is out of place", word)
				}
			}
		}
	})
}
