package programs

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// answers holds, for each program, a second size and what it must print at each size.
var answers = map[string]struct{ atDefault, otherSize, atOtherSize string }{
	// What the generated source returns when gcc -fwrapv compiles it.
	"compiler": {"result 80678287\n", "60", "result -1504937458\n"},
	"lisp":     {"7 queens: 40 solutions", "8", "8 queens: 92 solutions"},
	// With one input, 5x + 1 is 0001 or 0110: a row for each.
	"minimizer": {"7 inputs and 10 outputs", "1", "after: 2 cubes, 2 input literals"},
	"gauss":     {peiDeterminant(92), "9", peiDeterminant(9)},
	"pcg":       {"16 solves for 144 unknowns", "30", "16 solves for 900 unknowns"},
	// What NetworkX's network simplex finds on the same networks.
	"flow": {"minimum cost 2127121\n", "40", "minimum cost 406597\n"},
	"tour": {"256 x 100 pixels", "7", "256 x 7 pixels"},
	// 14 choose 6, and 9 choose 1.
	"sketch": {"3003 paths", "2", "9 paths"},
}

// The determinant of the Pei matrix is its order plus one.
func peiDeterminant(order float64) string {
	return fmt.Sprintf("%-16s log10 |det| %9.3f", "Pei", math.Log10(order+1))
}

var statedDefault = regexp.MustCompile(`\(default (\d+)\)$`)

func TestProgramsFindTheirAnswers(t *testing.T) {
	for _, program := range All() {
		t.Run(program.Name, func(t *testing.T) {
			t.Parallel()
			want, ok := answers[program.Name]
			if !ok {
				t.Fatal("no answers are listed")
			}
			binary := build(t, program)
			output := expect(t, binary, nil, 0, want.atDefault, "\nok: ")
			expect(t, binary, []string{want.otherSize}, 0, want.atOtherSize, "\nok: ")

			size := statedDefault.FindStringSubmatch(program.Argument)
			if size == nil {
				t.Fatalf("%q states no default", program.Argument)
			}
			if again := expect(t, binary, size[1:], 0); again != output {
				t.Errorf("with no argument:\n%s\nwith the stated default:\n%s", output, again)
			}

			for _, bad := range [][]string{{""}, {"0"}, {"-3"}, {"5x"}, {"99999999999999999999"}, {"5", "5"}} {
				expect(t, binary, bad, 2, "usage: "+program.Name+" [")
			}
		})
	}
}

func TestTableListsEverySource(t *testing.T) {
	var listed []string
	for _, program := range All() {
		file, _ := program.Source()
		listed = append(listed, "c/"+file)
	}
	slices.Sort(listed)
	embedded, err := fs.Glob(sources, "c/*")
	if err != nil || !slices.Equal(listed, embedded) {
		t.Errorf("listed %v, embedded %v (%v)", listed, embedded, err)
	}
}

func TestStandInsFollowThePaper(t *testing.T) {
	var got []string
	for _, program := range All() {
		got = append(got, program.StandsFor)
	}
	want := []string{"gcc", "xlisp", "espresso", "sgefa", "dcgc", "costScale", "", ""}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLookup(t *testing.T) {
	for _, want := range All() {
		if got, ok := Lookup(want.Name); !ok || got != want {
			t.Errorf("Lookup(%q) = %v, %v", want.Name, got, ok)
		}
	}
	if got, ok := Lookup("lisp.c"); ok {
		t.Errorf("a file name found %v", got)
	}
}

func build(t *testing.T, program Program) (binary string) {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("no C compiler named cc is on PATH")
	}
	dir := t.TempDir()
	file, text := program.Source()
	source, binary := filepath.Join(dir, file), filepath.Join(dir, program.Name)
	if err := os.WriteFile(source, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	cc := exec.CommandContext(t.Context(), "cc", "-std=c11", "-Wall", "-Wextra", "-Werror", "-o", binary, source, "-lm")
	if output, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cc, err, output)
	}
	return binary
}

// expect runs a program, checks its exit status and that it printed each phrase, and returns
// all that it printed.
func expect(t *testing.T, binary string, args []string, status int, phrases ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), binary, args...)
	output, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	if got := command.ProcessState.ExitCode(); got != status {
		t.Errorf("arguments %q: exit status %d, want %d\n%s", args, got, status, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(string(output), phrase) {
			t.Errorf("arguments %q: no %q in\n%s", args, phrase, output)
		}
	}
	return string(output)
}
