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

	"dotprod": {"add up to -200010000\n", "3", "add up to 6\n"},
	"ln":      {"ln 2 = 0.693147180560", "1", "ln 2 = 0.693147180560"},
	"matmul":  {"first element 10416\n", "3", "first element 5\n"},
	"sqrt":    {"is 44.721359550", "49", "is 7.000000000"},
	"conduc":  {"hold 1000.000000", "2", "hold 1000.000000"},
	"fft":     {"add up to 523776\n", "3", "add up to 28\n"},
	"trid":    {"order 36", "3", "order 3"},
	"quanc":   {"the first 1.570796327", "300", "300 integrals"},
	// The golden ratio, at order 2.
	"svd":           {"order 16", "2", "norm 1.618034"},
	"solve":         {"unknown 44.000000", "2", "unknown 2.000000"},
	"invert":        {"20000 elements", "1", "0 comes from 0"},
	"binsort":       {"10000 keys, from 0 to 999", "2", "2 keys"},
	"bubblesort":    {"200 keys", "3", "3 keys"},
	"shellsort":     {"1500 keys", "14", "14 keys"},
	"radixsort":     {"4000 keys", "3", "3 keys"},
	"prime":         {"1229 primes", "121", "30 primes"},
	"trcl":          {"56 nodes", "1", "1 pairs"},
	"unions":        {"5000 elements", "1", "in 1 sets"},
	"inserts":       {"10000 keys", "1", "1 keys"},
	"shortestpaths": {"32 nodes", "1", "0 from the first"},
	"livermore":     {"charge of 1000.000000", "37", "charge of 37.000000"},
	"ambiguity":     {"4000 iterations", "100", "100 iterations"},
	"quantum":       {"52274.5 and 200.0", "1", "1537.0 and 2.0"},
	"recurrence":    {"114000 in squares", "4", "3 clipped, 14 in squares"},
	"treeinsert":    {"2000 keys", "1", "1 keys"},
	"treepairs":     {"2000 keys", "7", "7 keys"},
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
		if program.StandsFor != "" || program.Group == Larus {
			got = append(got, program.StandsFor)
		}
	}
	want := []string{"gcc", "xlisp", "espresso", "sgefa", "dcgc", "costScale"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestKernelsAreDefinedAndNotStatic(t *testing.T) {
	if got := len(Kernels.Programs()); got != 20 {
		t.Errorf("%d programs for Table 2", got)
	}
	for _, program := range All() {
		if !slices.Contains(Groups(), string(program.Group)) || program.Group == Kernels && program.Kernel == "" {
			t.Errorf("%s has group %q and kernel %q", program.Name, program.Group, program.Kernel)
		}
		_, text := program.Source()
		for _, kernel := range program.AllKernels() {
			if !regexp.MustCompile(`(?m)^(void|int|long|double) ` + kernel + `\(`).MatchString(text) {
				t.Errorf("%s does not define %s", program.Name, kernel)
			}
		}
	}
}

func TestLookup(t *testing.T) {
	for _, want := range All() {
		if got, ok := Lookup(want.Name); !ok || got.Name != want.Name {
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
