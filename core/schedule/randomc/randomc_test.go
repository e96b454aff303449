package randomc

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/headroom/headroom/core/toolchain"
)

var seeds = flag.Uint64("seeds", 1, "how many programs to compile")

// output builds a program with a compiler's command line, and runs it.
func output(t *testing.T, source string, compiler ...string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "random")
	if err := os.WriteFile(binary+".c", []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	arguments := slices.Concat(compiler[1:], []string{"-std=c11", "-w", "-ffp-contract=off", "-o", binary, binary + ".c", "-lm"})
	if said, err := exec.CommandContext(t.Context(), compiler[0], arguments...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", compiler, err, said)
	}
	printed, err := exec.CommandContext(t.Context(), binary).CombinedOutput()
	if err != nil {
		t.Fatalf("built by %s: %v\n%s", compiler, err, printed)
	}
	return string(printed)
}

// trapping makes a NaN or an infinity fail the program.
func trapping(source string) string {
	return source + `
#include <fenv.h>
__attribute__((destructor)) static void check_flags(void) {
    if (fetestexcept(FE_INVALID | FE_OVERFLOW | FE_DIVBYZERO))
        abort();
}
`
}

func TestCompilersAgreeAndFindNothingUndefined(t *testing.T) {
	tools, err := toolchain.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			source, names := Program(seed, 100)
			plain := output(t, trapping(source), "cc", "-O0", "-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all")
			optimized := strings.Split(output(t, source, tools.Clang, "-O2"), "\n")
			hashes := map[string]bool{}
			for at, line := range strings.Split(strings.TrimSpace(plain), "\n") {
				name, hash, _ := strings.Cut(line, " ")
				hashes[hash] = true
				if name != names[at] || line != optimized[at] {
					t.Errorf("%s printed %q, and %q when optimized", names[at], line, optimized[at])
				}
			}
			if len(hashes) != len(names) {
				t.Errorf("%d hashes for %d functions", len(hashes), len(names))
			}
		})
	}
}

func TestAFunctionDependsOnItsSeedAndNumberAlone(t *testing.T) {
	few, _ := Program(7, 3)
	many, _ := Program(7, 30)
	other, _ := Program(8, 3)
	functions, _, _ := strings.Cut(few, "int main(")
	if !strings.HasPrefix(many, functions) || other == few {
		t.Error("more functions changed the first three, or another seed did not")
	}
}

func TestProgramsHoldEveryConstruct(t *testing.T) {
	source, _ := Program(1, 400)
	functions := strings.TrimPrefix(source, harness)
	for _, construct := range []string{
		"else", "switch", "default:", "&&", "||", " ? ", "while (++", "do {", "break;", "continue;", "goto", "restrict", "local[", "grid[",
		"picks[", "any_short", "any_float", "node->next", "if (maybe)", "edge[", "text[", "INT_MIN", "bump(", "u = v; v = t", "-= 2",
	} {
		if !strings.Contains(functions, construct) {
			t.Errorf("no %q in 400 functions", construct)
		}
	}
}
