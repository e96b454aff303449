// Package randomc writes random C programs for testing instruction schedulers.
//
// A program has no undefined behaviour, makes no NaN or infinity, and always ends, so any two correct compilations of it print the same,
// given -ffp-contract=off and a little-endian machine. Three invariants see to that:
//   - integers are computed unsigned, or signed on operands too narrow to overflow;
//   - an assignment adds at most a constant to the largest floating-point magnitude in the program;
//   - only its loop changes a counter, which stays between 0 and MOST of harness.h while the body runs.
package randomc

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"strings"
)

//go:embed harness.h
var harness string

// Program returns a C file with that many independent functions, and their names. Its main calls each on many inputs and prints one line
// a function: the name, and a hash of the results and of all the memory that the function could write.
//
// A function's text and line depend on the seed and its number alone. Those with even numbers have an innermost counted loop whose body is
// straight code without calls.
func Program(seed uint64, functions int) (source string, names []string) {
	var text, main strings.Builder
	text.WriteString(harness)
	for number := range functions {
		f := newFunction(fmt.Sprintf("f%d", number), rand.New(rand.NewPCG(seed, uint64(number))))
		text.WriteString("\n" + f.define(number%2 == 0))
		fmt.Fprintf(&main, "    for (begin(%du); next();)\n        %s;\n    report(%q);\n", f.random.Uint32(), f.call(), f.name)
		names = append(names, f.name)
	}
	fmt.Fprintf(&text, "\nint main(void) {\n    map_pages();\n%s    return 0;\n}\n", main.String())
	return text.String(), names
}
